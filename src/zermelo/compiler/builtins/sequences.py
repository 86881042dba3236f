"""Reading sequences: looping, indexing, slicing, searching."""

import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, cast

from zermelo.compiler.backend.code import Code, Dead
from zermelo.compiler.backend.storage import item_at, length_now, new_list, view
from zermelo.compiler.builtins.comparisons import equal, ordered, range_length, truth
from zermelo.compiler.builtins.lists import collect, position
from zermelo.compiler.classes import MAPPINGS, is_collection
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import Merge, cases, choose
from zermelo.compiler.frontend.values import (
    NONE,
    Array,
    Body,
    Const,
    Lazy,
    Lst,
    Num,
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
    is_scalar,
    lift,
    record,
    require_hashable,
)
from zermelo.compiler.shapes import Unsupported, size_of

MAX_UNROLLED = 64
MAX_CHAIN = 1000


def settled(code: Code, value: Value) -> Value:
    """A constant collection of any kind as a tuple of its items, and an open value as the sequence that it holds."""
    if is_open(value):
        return cases(code, value, lambda one: settled(code, one))
    if isinstance(value, Const) and is_collection(value.thing):
        return value if isinstance(value.thing, tuple | list | range) else Const(tuple(cast(Any, value.thing)))
    if isinstance(value, Const) and isinstance(value.thing, Iterable):
        raise Unsupported(f"looping over {described(value)}")
    if is_scalar(value):
        code.fail("TypeError")
    return value


def length(code: Code, value: Value) -> str:
    if isinstance(value, Const):
        return exact(code, fold(code, len, value.thing))
    if is_open(value):
        return exact(code, cases(code, value, lambda one: integer(length(code, one))))
    value = settled(code, value)
    if class_of(value) is range:
        return range_length(code, value)
    if isinstance(value, Rec) and not issubclass(value.cls, tuple):
        raise Unsupported(f"the length of {described(value)}")
    return length_now(code, value)


def iterate(code: Code, value: Value, body: Body, any_order: bool = False) -> None:
    """Emit `body` for each item. The body leaves early by jumping to a label of its own."""
    value = settled(code, value)
    cls, fields = class_of(value), fields_of(value)
    if isinstance(value, Lazy):
        if value.spent or value.loops != code.loops:
            raise Unsupported("an iterator that is used more than once")
        value.spent = True
        value.emit(lambda item: code.run(body, item))
    elif cls is set and not any_order:
        raise Unsupported("looping over a set, whose order is Python's own; use sorted()")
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


def nth(code: Code, value: Value, index: str) -> Value:
    """An item whose index is known to be in range."""
    fields = fields_of(value)
    if fields is not None and class_of(value) is range:
        return Num("int", code.add(exact(code, fields[0]), code.op(f"mul i64 {index}, {exact(code, fields[2])}")))
    if fields is not None and not index.startswith("%"):
        return fields[int(index)]
    if isinstance(value, Rec) and len(value.fields) == 2:
        return choose(code, code.test("eq", index, 0), lambda: value.fields[0], lambda: value.fields[1])
    return item_at(code, view(code, value), index)


def indexable(code: Code, value: Value, site: Hashable) -> Value:
    value = settled(code, value)
    if isinstance(value, Lazy) or class_of(value) is set:
        return gathered(code, value, site)
    return value if class_of(value) is range or isinstance(value, Lst) else view(code, value)


def gathered(code: Code, value: Value, site: Hashable, any_order: bool = False) -> Lst:
    """A new list of the items."""
    value = settled(code, value)
    if isinstance(value, Lazy) or class_of(value) in (range, set):
        return collect(code, site, lambda body: iterate(code, value, body, any_order))
    return new_list(code, code.cell(site), value)


def subscript(code: Code, value: Value, key: Value) -> Value:
    if isinstance(value, Const) and type(value.thing) in MAPPINGS:
        return looked_up(code, value.thing, key, None)
    if isinstance(value, Const) and isinstance(key, Const):
        return fold(code, operator.getitem, value.thing, key.thing)
    if is_open(value):
        return cases(code, value, lambda one: subscript(code, one, key))
    if class_of(value) is Array:
        return item_at(code, view(code, value), exact(code, key))
    if not issubclass(class_of(value), tuple | list | range | str):
        if isinstance(value, Num) or (isinstance(value, Const) and not hasattr(value.thing, "__getitem__")):
            code.fail("TypeError")
        raise Unsupported(f"indexing {described(value)}")
    if isinstance(value, Rec) and value.cls is not range and isinstance(key, Const):
        return value.fields[int(exact(code, fold(code, operator.getitem, range(len(value.fields)), key.thing)))]
    value = settled(code, value)
    return nth(code, value, position(code, key, length(code, value)))


def looked_up(code: Code, table: Mapping[Any, Any], key: Value, default: Value | None) -> Value:
    """A long constant dict is searched. A short one is a chain of tests, which LLVM may make a jump table."""
    if is_open(key):
        return cases(code, key, lambda one: looked_up(code, table, one, default))
    if isinstance(key, Const):
        if truth(code, fold(code, operator.contains, table, key.thing)) == "true":
            return lift(table[key.thing])
        return _missing(code, table, default)
    require_hashable(code, key)
    if in_order := code.tables.in_order(table):
        keys, values = (view(code, Const(column)) for column in in_order)
        place = _place_among(code, keys, key)
        found = code.test("sge", place, 0)
        return choose(code, found, lambda: item_at(code, values, place), lambda: _missing(code, table, default))
    if len(table) > MAX_CHAIN:
        raise Unsupported(f"a dict of more than {MAX_CHAIN:,} keys that are not integers or tuples of them")
    merge = Merge(code)
    for known, found in table.items():
        code.when(equal(code, key, lift(known)), lambda: merge.add(lift(found)))  # noqa: B023 - called at once
    code.run(lambda: merge.add(_missing(code, table, default)))
    return merge.finish()


def _place_among(code: Code, keys: Seq, key: Value) -> str:
    """By halving. -1 if the key is not there."""
    low, high, place = code.counter(), code.counter(keys.length), code.counter("-1")
    with code.looping() as done:
        first, end = code.get(low), code.get(high)
        code.exit_if(code.test("sge", first, end), done)
        middle = code.op(f"lshr i64 {code.add(first, end)}, 1")
        there = item_at(code, keys, middle)
        same = equal(code, there, key)
        code.put(place, code.pick(same, middle, -1))
        code.exit_if(same, done)
        before = ordered(code, "Lt", there, key)
        code.put(low, code.pick(before, code.add(middle, 1), first))
        code.put(high, code.pick(before, end, middle))
    return code.get(place)


def _missing(code: Code, table: Mapping[Any, Any], default: Value | None) -> Value:
    """A defaultdict would gain a key, which is for the interpreter to do."""
    if default is None and type(table) is not Counter:
        code.fail("KeyError")
    return default or Const(0)


def sliced(code: Code, value: Value, lower: Value, upper: Value, step: Value) -> Value:
    site = code.site
    if is_open(value):
        return cases(code, value, lambda one: sliced(code, one, lower, upper, step))
    known = [part.thing for part in (lower, upper, step) if isinstance(part, Const)]
    if len(known) == 3 and isinstance(value, Const):
        return fresh(code, fold(code, operator.getitem, value.thing, slice(*known)), site)
    if len(known) == 3 and isinstance(value, Rec) and issubclass(value.cls, tuple) and step.thing != 0:  # type: ignore[union-attr]
        return record(tuple, list(value.fields[slice(*known)]))
    if not isinstance(step, Const) or step.thing == 0:
        raise Unsupported("a slice whose step varies")
    if (is_scalar(value) and class_of(value) is not str) or class_of(value) is set:
        code.fail("TypeError")
    items, stride = view(code, value), step.thing or 1
    least, most = ("0", items.length) if stride > 0 else ("-1", code.add(items.length, -1))

    def clamped(end: Value, default: str) -> str:
        if isinstance(end, Const) and end.thing is None:
            return default
        index = exact(code, end)
        index = code.pick(code.test("slt", index, 0), code.add(index, items.length), index)
        return code.pick(code.test("slt", index, least), least, code.pick(code.test("sgt", index, most), most, index))

    start, stop = clamped(lower, least if stride > 0 else most), clamped(upper, most if stride > 0 else least)
    indices = Rec(range, (integer(start), integer(stop), Const(stride)))
    if stride == 1:
        part = Seq(items.cls, items.item, code.at(items.pointer, start, size_of(items.item)), length(code, indices))
        return new_list(code, code.cell(site), part) if items.cls is list else part
    picked = collect(
        code, site, lambda body: iterate(code, indices, lambda i: body(item_at(code, items, exact(code, i))))
    )
    return picked if items.cls is list else frozen(code, picked)


def frozen(code: Code, items: Lst, cls: type = tuple) -> Seq:
    """A list that nothing else refers to, as a tuple."""
    now = view(code, items)
    return Seq(cls, now.item, now.pointer, now.length)


def fresh(code: Code, value: Value, site: Hashable) -> Value:
    """A list that folding made is a new list each time it runs, so it may be changed."""
    return new_list(code, code.cell(site), value) if isinstance(value, Const) and type(value.thing) is list else value


def contains(code: Code, container: Value, item: Value) -> str:
    if isinstance(container, Const) and isinstance(item, Const):
        return truth(code, fold(code, operator.contains, container.thing, item.thing))
    if is_open(container):
        return truth(code, cases(code, container, lambda one: Num("bool", contains(code, one, item))))
    if class_of(container) is str:
        if not is_open(item):
            code.fail("TypeError")
        return truth(code, cases(code, item, lambda one: Num("bool", contains(code, container, one))))
    if isinstance(container, Const) and isinstance(container.thing, type):
        raise Unsupported("`in` on an enum")
    if issubclass(class_of(container), Set | Mapping):
        require_hashable(code, item)
    if isinstance(container, Const) and type(container.thing) in (set, frozenset, *MAPPINGS):
        if is_open(item):
            return truth(code, cases(code, item, lambda one: Num("bool", contains(code, container, one))))
        if in_order := code.tables.in_order(container.thing):
            return code.test("sge", _place_among(code, view(code, Const(in_order[0])), item), 0)
    fields = fields_of(container)
    if fields and class_of(container) is range and fields[2] == Const(1) and class_of(item) is int:
        number = exact(code, item)
        return code.both(
            code.test("sge", number, exact(code, fields[0])), code.test("slt", number, exact(code, fields[1]))
        )
    merge = Merge(code)
    code.run(
        iterate, code, container, lambda one: code.when(equal(code, one, item), lambda: merge.add(Const(True))), True
    )
    merge.add(Const(False))
    return truth(code, merge.finish())


def index_of(code: Code, container: Value, item: Value) -> Value:
    merge, slot = Merge(code), code.counter()

    def visit(one: Value) -> None:
        index = code.get(slot)
        code.put(slot, code.add(index, 1))
        code.when(equal(code, one, item), lambda: merge.add(Num("int", index)))

    code.run(iterate, code, container, visit)
    code.run(code.fail, "ValueError")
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
    value = settled(code, value)
    if not issubclass(class_of(value), tuple | list):
        value = indexable(code, value, (site, "unpacked"))
    size, needed = length(code, value), count - (star is not None)
    if not size.startswith("%") and (int(size) < needed or (star is None and int(size) > needed)):
        code.fail("ValueError")
    code.require(code.test("eq" if star is None else "sge", size, needed), "ValueError")
    if star is None:
        return [nth(code, value, str(index)) for index in range(count)]
    code.site = (site, "rest")
    rest = sliced(code, value, Const(star), Const(star + 1 - count or None), NONE)
    after = [nth(code, value, code.add(size, index)) for index in range(star + 1 - count, 0)]
    return [*(nth(code, value, str(index)) for index in range(star)), gathered(code, rest, site), *after]
