"""Changing lists in place."""

from collections.abc import Callable, Hashable

from zermelo.compiler.backend.code import Code
from zermelo.compiler.backend.storage import copied, item_at, item_shape, new_list, refill, store, view
from zermelo.compiler.builtins.comparisons import ordered
from zermelo.compiler.frontend.values import Body, Lst, Num, Rec, Seq, Value, described, exact, shape_of
from zermelo.compiler.shapes import WORD, Unsupported, size_of

_GROWTH = 256  # memory comes from an arena, where spare room costs nothing until it is used


def changeable(value: Value) -> Lst:
    if not isinstance(value, Lst):
        raise Unsupported(f"changing {described(value)} that the function did not build as a list")
    return value


def position(code: Code, key: Value, length: str) -> str:
    """An index, counted from the end if negative, that is known from here on to be in range."""
    index = exact(code, key)
    index = code.pick(code.test("slt", index, 0), code.add(index, length), index)
    code.require(code.test("ult", index, length), "IndexError")
    return index


def _put(code: Code, items: Seq, index: str, value: Value) -> None:
    store(code, code.at(items.pointer, index, size_of(items.item)), items.item, value)


def assign(code: Code, target: Lst, key: Value, value: Value) -> None:
    target.cell.widen(shape_of(code, value))
    items = view(code, target)
    _put(code, items, position(code, key, items.length), value)


def append(code: Code, target: Lst, value: Value) -> None:
    target.cell.widen(shape_of(code, value))
    full = code.test("eq", view(code, target).length, code.get(code.at(target.header, 2 * WORD)))
    code.when(code.llvm("expect.i1", "i1", f"i1 {full}", "i1 false"), lambda: refill(code, target, [target], _GROWTH))
    items = view(code, target)
    _put(code, items, items.length, value)
    code.put(code.at(target.header, WORD), code.add(items.length, 1))


def extend(code: Code, target: Lst, more: Value) -> None:
    target.cell.widen(item_shape(code, more))
    refill(code, target, [target, more], 16)


def collect(code: Code, site: Hashable, produce: Callable[[Body], object]) -> Lst:
    target = new_list(code, code.cell(site))
    produce(lambda item: append(code, target, item))
    return target


def pop(code: Code, target: Lst, key: Value) -> Value:
    items = view(code, target)
    index = position(code, key, items.length)
    taken, last = item_at(code, items, index), code.add(items.length, -1)

    def close_up(step: str) -> None:
        place = code.add(index, step)
        _put(code, items, place, item_at(code, items, code.add(place, 1)))

    code.repeat(code.op(f"sub i64 {last}, {index}"), close_up)
    code.put(code.at(target.header, WORD), last)
    return taken


def _swap(code: Code, items: Seq, first: str, second: str) -> None:
    one, other = item_at(code, items, first), item_at(code, items, second)
    _put(code, items, first, other)
    _put(code, items, second, one)


def reverse(code: Code, target: Lst) -> None:
    items = view(code, target)
    last = code.add(items.length, -1)
    code.repeat(
        code.op(f"lshr i64 {items.length}, 1"), lambda i: _swap(code, items, i, code.op(f"sub i64 {last}, {i}"))
    )


def sort_by(code: Code, target: Lst, key: Callable[[Value], Value], descending: bool) -> None:
    """As in Python, each key is worked out once and in order, while the list looks empty."""
    site, items = code.site, copied(code, tuple, target.cell.shape, [target])
    code.put(code.at(target.header, WORD), "0")

    def ranked(index: str) -> Value:
        return Rec(tuple, (key(item_at(code, items, index)), Num("int", index)))

    pairs = collect(code, (site, "ranked"), lambda body: code.repeat(items.length, lambda index: body(ranked(index))))
    code.require(code.test("eq", view(code, target).length, 0), "ValueError")
    sort(code, pairs, descending, lambda pair: _part(pair, 0))

    def put_back(index: str) -> None:
        source = exact(code, _part(item_at(code, view(code, pairs), index), 1))
        append(code, target, item_at(code, items, source))

    code.repeat(items.length, put_back)


def _part(pair: Value, index: int) -> Value:
    assert isinstance(pair, Rec)
    return pair.fields[index]


def sort(code: Code, target: Lst, descending: bool, key: Callable[[Value], Value] = lambda item: item) -> None:
    """Insertion sort: stable, as Python's sort is, and the quickest on a hand of cards."""
    items = view(code, target)

    def sink(start: str) -> None:
        slot = code.counter(start)
        with code.looping() as done:
            index = code.get(slot)
            code.exit_if(code.test("eq", index, 0), done)
            before = code.add(index, -1)
            pair = key(item_at(code, items, index)), key(item_at(code, items, before))
            code.exit_if(code.negate(ordered(code, "Gt" if descending else "Lt", *pair)), done)
            _swap(code, items, index, before)
            code.put(slot, before)

    code.repeat(items.length, sink)
