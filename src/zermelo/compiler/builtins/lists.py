"""Changing lists in place."""

from collections.abc import Callable, Hashable
from typing import Any

from zermelo.compiler.builtins.comparisons import ordered
from zermelo.compiler.builtins.ownership import require_own
from zermelo.compiler.classes import own_members
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.values import Body, Const, Lst, Num, Rec, Seq, Value, class_of, exact, shape_of
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.joins import Cell
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import copied, item_at, new_list, store, view
from zermelo.compiler.runtime.merge_sort import require_one_order, sort_long
from zermelo.compiler.shapes import ANY, INT, WORD, ListOf, Record, Scalar, Shape, Unsupported, family, size_of, within

_SHORT = 64
_GROWTH = 32  # memory comes from an arena, where spare room costs nothing until it is used


def changeable(code: Code, value: Value) -> Lst:
    if class_of(value) is not list:
        code.fail("TypeError")
    if not isinstance(value, Lst):
        raise Unsupported("changing a list, dict or set that is a constant")
    if not is_words(code, value):  # a copy of its own, even in a set that is lent
        require_own(code, value)
    return value


def position(code: Code, key: Value, length: Operand) -> Operand:
    """An index, counted from the end if negative, that is known from here on to be in range."""
    index = exact(code, key)
    index = code.pick(code.test("slt", index, 0), code.add(index, length), index)
    code.require(code.test("ult", index, length), IndexError)
    return index


def _put(code: Code, items: Seq, index: Operand, value: Value) -> None:
    store(code, code.at(items.pointer, index, size_of(items.item)), items.item, value)


def assign(code: Code, target: Lst, key: Value, value: Value) -> None:
    target.cell.widen(shape_of(code, value))
    items = view(code, target)
    _put(code, items, exact(code, key) if is_words(code, target) else position(code, key, items.length), value)


def append(code: Code, target: Lst, value: Value) -> None:
    target.cell.widen(shape_of(code, value))
    has_room = code.test("ne", view(code, target).length, code.get(code.at(target.header, 2 * WORD)))
    code.when(code.negate(code.unary(ops.USUALLY, has_room)), lambda: _grow(code, target))
    items = view(code, target)
    _put(code, items, items.length, value)
    code.put(code.at(target.header, WORD), code.add(items.length, 1))


def _grow(code: Code, target: Lst) -> None:
    items = view(code, target)
    room, step = code.add(code.add(items.length, items.length), _GROWTH), size_of(items.item)
    pointer = arena.allocate(code, room, step)
    code.move(pointer, items.pointer, code.mul(items.length, step))
    code.put(target.header, pointer)
    code.put(code.at(target.header, 2 * WORD), room)


def extend(code: Code, target: Lst, more: Seq) -> None:
    code.repeat(more.length, lambda index: append(code, target, item_at(code, more, index)))


def words_cell(code: Code) -> Cell:
    """The one cell of all the lists of integers that the models keep for themselves."""
    cell = code.cell("words")
    cell.widen(INT)
    return cell


def is_words(code: Code, value: Value) -> bool:
    return isinstance(value, Lst) and value.cell.root is words_cell(code).root


def zeros(code: Code, count: Operand) -> Lst:
    target = new_list(code, words_cell(code))
    if count == 0:
        return target
    pointer = arena.allocate(code, count, WORD)
    code.fill(pointer, code.mul(count, WORD))
    code.put(target.header, pointer)
    for field in (1, 2):
        code.put(code.at(target.header, field * WORD), count)
    return target


def truncate(code: Code, target: Lst, length: Operand) -> None:
    code.put(code.at(target.header, WORD), length)


def collect(code: Code, site: Hashable, produce: Callable[[Body], object]) -> Lst:
    target = new_list(code, code.cell(site))
    produce(lambda item: append(code, target, item))
    return target


def pop(code: Code, target: Lst, key: Value) -> Value:
    items = view(code, target)
    index = position(code, key, items.length)
    taken = item_at(code, items, index)
    last = code.add(items.length, -1)
    step = size_of(items.item)

    def close_up() -> None:
        size = code.mul(code.sub(last, index), step)
        code.move(code.at(items.pointer, index, step), code.at(items.pointer, code.add(index, 1), step), size)

    def move_the_front() -> None:
        code.put(target.header, code.at(items.pointer, 1, step))
        room = code.at(target.header, 2 * WORD)
        code.put(room, code.add(code.get(room), -1))

    if key != Const(-1):
        code.fork(code.test("eq", index, 0), move_the_front, close_up)
    truncate(code, target, last)
    return taken


def _swap(code: Code, items: Seq, first: Operand, second: Operand) -> None:
    one, other = item_at(code, items, first), item_at(code, items, second)
    _put(code, items, first, other)
    _put(code, items, second, one)


def reverse(code: Code, target: Lst) -> None:
    items = view(code, target)
    last = code.add(items.length, -1)
    code.repeat(code.binary(ops.LSHR, items.length, 1), lambda i: _swap(code, items, i, code.sub(last, i)))


def sort_by(code: Code, target: Lst, key: Callable[[Value], Value], descending: Operand) -> None:
    """As in Python, each key is worked out once and in order, while the list looks empty."""
    site, items = code.site, copied(code, tuple, target.cell.shape, [target])
    truncate(code, target, 0)

    def ranked(index: Operand) -> Value:
        return Rec(tuple, (key(item_at(code, items, index)), Num("int", index)))

    pairs = collect(code, (site, "ranked"), lambda body: code.repeat(items.length, lambda index: body(ranked(index))))
    code.require(code.test("eq", view(code, target).length, 0), "a list that changed while it was sorted")
    code.when(descending, lambda: reverse(code, pairs))
    sort(code, pairs, ranked=True)
    code.when(descending, lambda: reverse(code, pairs))

    def put_back(index: Operand) -> None:
        source = exact(code, _part(item_at(code, view(code, pairs), index), 1))
        append(code, target, item_at(code, items, source))

    code.repeat(items.length, put_back)


def _part(pair: Value, index: int) -> Value:
    assert isinstance(pair, Rec)
    return pair.fields[index]


def _may_lack_an_order(code: Code, shape: Shape) -> bool:
    """Whether `<` may be other than that of numbers, strings and rows of them."""
    for part in within(shape):
        if isinstance(part, ListOf) and _may_lack_an_order(code, part.cell.shape):
            return True
        if isinstance(part, Scalar):
            classes: list[Any] = [type(code.alphabet.things[atom]) for atom in part.atoms]
        else:
            classes = [family(part)]
        if part == ANY or any(map(_has_own_order, classes)):
            return True
    return False


def _has_own_order(cls: Any) -> bool:
    if not isinstance(cls, type):
        return False
    if issubclass(cls, set | frozenset | dict):
        return True
    return not own_members(cls).keys().isdisjoint(("__lt__", "__gt__", "__eq__"))


def sort(code: Code, target: Lst, ranked: bool = False) -> None:
    """Stable, as Python's sort is. Insertion is the quickest on a hand of cards."""
    items = view(code, target)
    mark = Const(... if ranked else None)  # a routine is compiled apart for each of these, and not for each bool
    compared = items.item.fields[0] if ranked and isinstance(items.item, Record) else items.item

    def key(item: Value) -> Value:
        return _part(item, 0) if ranked else item

    def sink(start: Operand) -> None:
        slot = code.counter(start)
        with code.looping() as done:
            index = code.get(slot)
            code.exit_if(code.test("eq", index, 0), done)
            before = code.add(index, -1)
            pair = key(item_at(code, items, index)), key(item_at(code, items, before))
            code.exit_if(code.negate(ordered(code, "Lt", *pair)), done)
            _swap(code, items, index, before)
            code.put(slot, before)

    is_short = code.test("ule", items.length, _SHORT)
    code.fork(is_short, lambda: code.repeat(items.length, sink), lambda: invoke(code, sort_long, target, mark))
    if _may_lack_an_order(code, compared):
        invoke(code, require_one_order, target, mark)
