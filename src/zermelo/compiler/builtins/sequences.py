"""Reading sequences: looping, indexing, slicing, searching."""

import enum
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from types import GeneratorType
from typing import Any, cast

from zermelo.compiler.builtins.comparisons import each_case, equal, ordered, range_length, truth
from zermelo.compiler.builtins.hashes import is_simple, require_hashable
from zermelo.compiler.builtins.integers import arithmetic
from zermelo.compiler.builtins.lists import collect, is_words, letters, position, words_cell
from zermelo.compiler.classes import MAPPINGS, is_collection, model_fields
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import MANY, Merge, cases, choose
from zermelo.compiler.frontend.protocols import ask, invoke, special, started
from zermelo.compiler.frontend.values import (
    NONE,
    UNKNOWN,
    Array,
    Body,
    Box,
    Const,
    Display,
    Lazy,
    Lst,
    Num,
    Opt,
    Rec,
    Seq,
    Value,
    as_int,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_open,
    is_text,
    keep,
    lift,
    record,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.builder import Dead
from zermelo.compiler.ir.operands import I64, Operand, Parameter
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.failures import Failure
from zermelo.compiler.lowering.storage import item_at, length_now, new_list, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.runtime.generators import each_of
from zermelo.compiler.runtime.stepping import by_index, stepped
from zermelo.compiler.shapes import INT, NEVER, Unsupported, size_of

MAX_UNROLLED = 64
MAX_CHAIN = 32  # keys; a longer constant dict is searched by halving or by hash
_CHANGEABLE = ("dict", "set", "Counter", "defaultdict", "OrderedDict", "deque", "bytearray")


def settled(code: Code, value: Value) -> Value:
    """Whatever can be looped over as a tuple, list, string, range or iterator."""
    if isinstance(value, Num) and is_text(value):
        return view(code, value)
    if isinstance(value, Opt) and not any(map(_may_be_iterable(code), value.tag.atoms)):
        code.require(value.present, "TypeError")
        return settled(code, value.payload)
    if is_open(value):
        one = cases(code, value, lambda one: _as_row(code, one)) if not isinstance(value, Box) else value
        one = cases(code, one, lambda each: _row_or_coroutine(code, each)) if is_open(one) else one
        return invoke(code, stepped, one) if is_open(one) else settled(code, one)
    if isinstance(value, Const) and is_collection(value.thing):
        return _as_row(code, value)
    if method := special(value, "__iter__"):
        return settled(code, invoke(code, method, value))
    if special(value, "__getitem__") and not hasattr(class_of(value), "__iter__"):
        return invoke(code, by_index, value)
    if isinstance(value, Const) and isinstance(value.thing, Iterable):
        raise Unsupported(f"looping over {described(value)}")
    if not isinstance(value, Lazy) and not issubclass(class_of(value), tuple | list | str | range | Array):
        code.fail("TypeError")
    return value


def _may_be_iterable(code: Code) -> Any:
    return lambda atom: isinstance(code.alphabet.things[atom], Iterable)


def _as_row(code: Code, value: Value) -> Value:
    """A constant collection as a tuple. Anything else that can be looped over stays as it is."""
    if isinstance(value, Const) and is_collection(value.thing) and not isinstance(value.thing, tuple | list | range):
        return fold(code, tuple, cast(Any, value.thing))
    if not issubclass(class_of(value), Iterable) and not special(value, "__getitem__"):
        code.fail("TypeError")
    return value


def _row_or_coroutine(code: Code, value: Value) -> Value:
    row = _as_row(code, value)
    if issubclass(class_of(row), tuple | list | str | range | GeneratorType):
        return row
    return started(code, each_of, row, site=class_of(row))


def length(code: Code, value: Value) -> Operand:
    if isinstance(value, Const):
        return exact(code, fold(code, len, value.thing))
    if is_open(value):
        return exact(code, cases(code, value, lambda one: integer(length(code, one))))
    if method := special(value, "__len__"):
        return exact(code, invoke(code, method, value))
    if class_of(value) is range:
        return range_length(code, value)
    if not issubclass(class_of(value), tuple | list | str | Array):
        code.fail("TypeError")
    return length_now(code, value)


def iterate(code: Code, value: Value, body: Body) -> None:
    """Emit `body` for each item. The body leaves early by jumping to a label of its own."""
    if value is UNKNOWN:
        code.repeat(Parameter(I64, "unknown"), lambda _: body(UNKNOWN))
        return
    value = settled(code, value)
    cls, fields = class_of(value), fields_of(value)
    if isinstance(value, Lazy):
        _draw(code, value, body)
    elif isinstance(value, Lst):
        slot = code.counter()
        with code.looping() as done:  # the list may change under the loop, as in Python
            items, index = view(code, value), code.get(slot)
            code.exit_if(code.test("sge", index, items.length), done)
            code.put(slot, code.add(index, 1))
            body(item_at(code, items, index))
    elif fields is not None and issubclass(cls, tuple | list) and len(fields) <= min(8, MAX_UNROLLED // code.copies):
        copies, code.copies = code.copies, code.copies * max(1, len(fields))
        for field in fields:
            code.run(body, field)
        code.copies = copies
    else:
        source = value if cls is range else view(code, value)
        code.repeat(length(code, source), lambda index: body(nth(code, source, index)))
    if not code.live:
        raise Dead


def _draw(code: Code, items: Lazy, body: Body) -> None:
    """The body is written inside the iterator's code, but is outside its `try` and its calls."""
    if items in code.spent or items.loops != code.loops:
        keep(code, items)
    code.spent |= {items}
    outer = code.context

    def visit(item: Value) -> None:
        with code.inside(outer):
            code.run(body, item)

    with code.inside(outer.uncaught(StopIteration)):
        items.emit(visit)


def nth(code: Code, value: Value, index: Operand) -> Value:
    """An item whose index is known to be in range."""
    fields = fields_of(value)
    if fields is not None and class_of(value) is range:
        return Num("int", code.add(exact(code, fields[0]), code.mul(index, exact(code, fields[2]))))
    if fields is not None and isinstance(index, int):
        return fields[index]
    if isinstance(value, Rec) and len(value.fields) == 2:
        return choose(code, code.test("eq", index, 0), lambda: value.fields[0], lambda: value.fields[1])
    items = view(code, value)
    if items.cls is str:
        return Seq(str, items.item, code.at(items.pointer, index, size_of(items.item)), 1)
    return item_at(code, items, index)


def indexable(code: Code, value: Value, site: Hashable) -> Value:
    value = settled(code, value)
    if isinstance(value, Lazy):
        return gathered(code, value, site)
    return value if class_of(value) is range or isinstance(value, Lst) else view(code, value)


def gathered(code: Code, value: Value, site: Hashable) -> Lst:
    """A new list of the items."""
    value = settled(code, value)
    if isinstance(value, Lazy) or class_of(value) in (range, str):
        return collect(code, site, lambda body: iterate(code, value, body))
    return new_list(code, code.cell(site), value)


def subscript(code: Code, value: Value, key: Value) -> Value:
    if isinstance(value, Const) and type(value.thing) in MAPPINGS:
        return looked_up(code, value.thing, key, None)
    if isinstance(value, Const) and isinstance(key, Const):
        return fold(code, operator.getitem, value.thing, key.thing)
    if is_open(value):
        many = MANY if isinstance(key, Const) else 2
        return cases(code, value, lambda one: subscript(code, one, key), many)
    if class_of(value) is Array or is_words(code, value):
        return item_at(code, view(code, value), exact(code, key))
    if method := special(value, "__getitem__"):
        return invoke(code, method, value, key)
    if isinstance(value, Const) and isinstance(value.thing, enum.EnumMeta):
        return looked_up(code, fold(code, dict, value.thing.__members__).thing, key, None)  # type: ignore[union-attr]
    if not issubclass(class_of(value), tuple | list | range | str):
        if not hasattr(class_of(value), "__getitem__"):
            code.fail("TypeError")
        raise Unsupported(f"indexing {described(value)}")
    if class_of(key) is slice:
        return sliced(code, value, *fields_of(thawed(code, key)) or ())
    if isinstance(value, Rec) and value.cls is not range and isinstance(key, Const):
        return nth(code, value, exact(code, fold(code, operator.getitem, range(len(value.fields)), key.thing)))
    value = settled(code, value)
    return nth(code, value, position(code, key, length(code, value)))


def looked_up(
    code: Code, table: Mapping[Any, Any], key: Value, default: Value | None, absent: Failure = KeyError
) -> Value:
    """A long constant dict is searched. A short one is a chain of tests, which LLVM may make a jump table."""
    if is_open(key):
        return cases(code, key, lambda one: looked_up(code, table, one, default, absent))
    if isinstance(key, Const):
        if truth(code, fold(code, operator.contains, table, key.thing)) is True:
            return lift(table[key.thing])
        return _missing(code, table, default, absent)
    require_hashable(code, key)
    if len(table) > MAX_CHAIN:
        place, values = _place_in(code, table, key)
        found = code.test("sge", place, 0)
        return choose(code, found, lambda: nth(code, values, place), lambda: _missing(code, table, default, absent))
    merge = Merge(code)
    for known, entry in table.items():
        code.when(equal(code, lift(known), key), lambda: merge.add(lift(entry)))  # noqa: B023 - called at once
    code.run(lambda: merge.add(_missing(code, table, default, absent)))
    return merge.finish()


def _place_in(code: Code, table: Mapping[Any, Any], key: Value) -> tuple[Operand, Value]:
    """A key's place in a constant dict, or -1, and the values in that order."""
    if (in_order := code.tables.in_order(table)) and _is_like(key, in_order[0][0]):
        return _place_among(code, view(code, Const(in_order[0])), key), Const(in_order[1])
    plain = thawed(code, fold(code, dict, table))
    assert isinstance(plain, Rec)
    return exact(code, ask(code, plain, "_place", key)), plain.fields[1]


def _is_like(key: Value, thing: Any) -> bool:
    """Whether a key is sure to be ordered among integers, or tuples of them, such as this."""
    if type(thing) is not tuple:
        return class_of(key) in (int, bool)
    fields = fields_of(key) if issubclass(class_of(key), tuple) else None
    return fields is not None and all(map(_is_like, fields, thing))


def _place_among(code: Code, keys: Seq, key: Value) -> Operand:
    """By halving. -1 if the key is not there."""
    low, high, place = code.counter(), code.counter(keys.length), code.counter(-1)
    with code.looping() as done:
        first, end = code.get(low), code.get(high)
        code.exit_if(code.test("sge", first, end), done)
        middle = code.binary(ops.LSHR, code.add(first, end), 1)
        there = item_at(code, keys, middle)
        same = equal(code, there, key)
        code.put(place, code.pick(same, middle, -1))
        code.exit_if(same, done)
        before = ordered(code, "Lt", there, key)
        code.put(low, code.pick(before, code.add(middle, 1), first))
        code.put(high, code.pick(before, end, middle))
    return code.get(place)


def _missing(code: Code, table: Mapping[Any, Any], default: Value | None, absent: Failure) -> Value:
    """A defaultdict would gain a key, which is for the interpreter to do."""
    if default is None and type(table) is not Counter:
        code.fail("a new key in a constant defaultdict" if hasattr(table, "__missing__") else absent)
    return default or Const(0)


def sliced(code: Code, value: Value, lower: Value, upper: Value, step: Value) -> Value:
    site = code.site
    if is_open(value):
        many = MANY if all(isinstance(part, Const) for part in (lower, upper, step)) else 0
        return cases(code, value, lambda one: sliced(code, one, lower, upper, step), many)
    known = [part.thing for part in (lower, upper, step) if isinstance(part, Const)]
    if len(known) == 3 and isinstance(value, Const):
        return fresh(code, fold(code, operator.getitem, value.thing, slice(*known)), site)
    if len(known) == 3 and isinstance(value, Rec) and issubclass(value.cls, tuple) and step.thing != 0:  # type: ignore[union-attr]
        return record(tuple, list(value.fields[slice(*known)]))
    if method := special(value, "__getitem__"):
        return invoke(code, method, value, Rec(slice, (lower, upper, step)))
    if class_of(value) is range:
        places = slice_indices(code, length(code, value), lower, upper, step)
        start, stop, stride = (exact(code, field) for field in places.fields)
        stride = exact(code, arithmetic(code, "Mult", integer(stride), (fields_of(value) or ())[2]))
        return Rec(range, (nth(code, value, start), nth(code, value, stop), integer(stride)))
    if not issubclass(class_of(value), tuple | list | str | Array):
        code.fail("TypeError")
    items = view(code, value)
    indices = slice_indices(code, items.length, lower, upper, step)
    if indices.fields[2] == Const(1):
        start = code.at(items.pointer, exact(code, indices.fields[0]), size_of(items.item))
        part = Seq(items.cls, items.item, start, length(code, indices))
        return new_list(code, code.cell(site), part) if items.cls is list else part
    picked = collect(
        code, site, lambda body: iterate(code, indices, lambda i: body(item_at(code, letters(items), exact(code, i))))
    )
    return picked if items.cls is list else frozen(code, picked, items.cls)


def slice_indices(code: Code, size: Operand, lower: Value, upper: Value, step: Value) -> Rec:
    """The range of the places that a slice picks."""

    def given(end: Value, read: Any, default: Operand) -> Operand:
        return exact(code, cases(code, end, lambda one: integer(default if one == NONE else read(exact(code, one)))))

    stride = given(step, lambda operand: operand, 1)
    code.require(code.test("ne", stride, 0), ValueError)
    rising = code.test("sgt", stride, 0)
    least, most = code.pick(rising, 0, -1), code.pick(rising, size, code.add(size, -1))

    def clamped(index: Operand) -> Operand:
        index = code.pick(code.test("slt", index, 0), code.add(index, size), index)
        return code.pick(code.test("slt", index, least), least, code.pick(code.test("sgt", index, most), most, index))

    start = given(lower, clamped, code.pick(rising, least, most))
    stop = given(upper, clamped, code.pick(rising, most, least))
    return Rec(range, (integer(start), integer(stop), integer(stride)))


def frozen(code: Code, items: Value, cls: type = tuple) -> Seq:
    """A list that will not change any more, as a tuple, or as the string that has those code points."""
    now = view(code, items)
    return Seq(cls, INT if cls is str and now.item == NEVER else now.item, now.pointer, now.length)


def fresh(code: Code, value: Value, site: Hashable) -> Value:
    """A list, dict or set that folding made is a new one each time it runs, so it may be changed."""
    if not isinstance(value, Const):
        return value
    if type(value.thing) is list:
        return new_list(code, code.cell(site), value)
    if not model_fields(type(value.thing)) or type(value.thing).__name__ not in _CHANGEABLE:
        return value
    fields = fields_of(thawed(code, value)) or ()
    cells = [words_cell(code) if isinstance(one, Seq) else code.cell((site, at)) for at, one in enumerate(fields)]
    own = (new_list(code, cell, one) if class_of(one) is list else one for cell, one in zip(cells, fields))
    return Rec(type(value.thing), tuple(own))


def contains(code: Code, container: Value, item: Value) -> Operand:
    if isinstance(container, Display) and is_simple(code, item):
        container = Rec(tuple, container.members)
    if isinstance(container, Const) and isinstance(item, Const):
        return truth(code, fold(code, operator.contains, container.thing, item.thing))
    if is_open(container):
        return each_case(code, container, lambda one: contains(code, one, item), MANY if isinstance(item, Const) else 0)
    if isinstance(container, Const) and isinstance(container.thing, type):
        raise Unsupported("`in` on an enum")
    if isinstance(container, Const) and type(container.thing) in (str, set, frozenset, *MAPPINGS):
        if (found := _in_constant(code, container, item)) is not None:
            return found
    elif method := special(container, "__contains__"):
        return truth(code, invoke(code, method, container, item))
    fields = fields_of(container)
    if fields and class_of(container) is range and fields[2] == Const(1) and class_of(item) is int:
        number = exact(code, item)
        return code.both(
            code.test("sge", number, exact(code, fields[0])), code.test("slt", number, exact(code, fields[1]))
        )
    merge = Merge(code)
    code.run(iterate, code, container, lambda one: code.when(equal(code, one, item), lambda: merge.add(Const(True))))
    merge.add(Const(False))
    return truth(code, merge.finish())


def _in_constant(code: Code, container: Const, item: Value) -> Operand | None:
    """None if it is as quick to try each member."""
    if is_open(item):
        return each_case(code, item, lambda one: contains(code, container, one), MANY)
    if type(container.thing) is str:
        return truth(code, ask(code, container, "__contains__", item))
    require_hashable(code, item)
    if len(container.thing) <= 8:
        return None
    if isinstance(container.thing, Mapping):
        return code.test("sge", _place_in(code, container.thing, item)[0], 0)
    if (in_order := code.tables.in_order(container.thing)) and _is_like(item, in_order[0][0]):
        return code.test("sge", _place_among(code, view(code, Const(in_order[0])), item), 0)
    return truth(code, ask(code, container, "__contains__", item))


def index_of(code: Code, container: Value, item: Value, *ends: Value) -> Value:
    if ends:
        indices = slice_indices(code, length(code, container), ends[0], (*ends, NONE)[1], NONE)
        found = index_of(code, sliced(code, container, ends[0], (*ends, NONE)[1], NONE), item)
        return Num("int", code.add(exact(code, found), exact(code, indices.fields[0])))
    merge, slot = Merge(code), code.counter()

    def visit(one: Value) -> None:
        index = code.get(slot)
        code.put(slot, code.add(index, 1))
        code.when(equal(code, one, item), lambda: merge.add(Num("int", index)))

    code.run(iterate, code, container, visit)
    code.run(code.fail, ValueError)
    return merge.finish()


def count_of(code: Code, container: Value, item: Value) -> Value:
    slot = code.counter()

    def visit(one: Value) -> None:
        code.put(slot, code.add(code.get(slot), as_int(code, Num("bool", equal(code, one, item))).operand))

    iterate(code, container, visit)
    return Num("int", code.get(slot))


def unpacked(code: Code, value: Value, count: int, star: int | None = None) -> list[Value]:
    """The values for `count` targets, of which the one at `star` takes a list of the rest."""
    site = code.site
    if value is UNKNOWN:
        return [UNKNOWN] * count
    if isinstance(value, Box | Opt):
        merged = cases(code, value, lambda one: Rec(tuple, tuple(unpacked(code, one, count, star))))
        return list(fields_of(merged) or ())
    value = settled(code, value)
    if not issubclass(class_of(value), tuple | list | str):
        value = indexable(code, value, (site, "unpacked"))
    size, needed = length(code, value), count - (star is not None)
    code.require(code.test("eq" if star is None else "sge", size, needed), ValueError)
    if star is None:
        return [nth(code, value, index) for index in range(count)]
    code.site = (site, "rest")
    rest = sliced(code, value, Const(star), Const(star + 1 - count or None), NONE)
    after = [nth(code, value, code.add(size, index)) for index in range(star + 1 - count, 0)]
    return [*(nth(code, value, index) for index in range(star)), gathered(code, rest, site), *after]
