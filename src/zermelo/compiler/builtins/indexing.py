"""Reading by place: indexing, slicing and unpacking."""

import enum
import operator
from collections.abc import Hashable
from typing import Any

from zermelo.compiler.builtins.comparisons import equal
from zermelo.compiler.builtins.integers import arithmetic
from zermelo.compiler.builtins.lists import collect, is_words, position
from zermelo.compiler.builtins.searching import looked_up
from zermelo.compiler.builtins.sequences import fresh, frozen, gathered, indexable, iterate, length, nth, settled
from zermelo.compiler.classes import MAPPINGS
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import MANY, Merge, cases
from zermelo.compiler.frontend.protocols import invoke, special
from zermelo.compiler.frontend.values import (
    NONE,
    UNKNOWN,
    Array,
    Box,
    Const,
    Num,
    Opt,
    Rec,
    Seq,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_open,
    record,
)
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import item_at, new_list, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.lowering.words import letters
from zermelo.compiler.shapes import Unsupported, size_of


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


def sliced(code: Code, value: Value, lower: Value, upper: Value, step: Value) -> Value:
    site = code.site
    if is_open(value):
        many = MANY if all(isinstance(part, Const) for part in (lower, upper, step)) else 0
        return cases(code, value, lambda one: sliced(code, one, lower, upper, step), many)
    known = [part.thing for part in (lower, upper, step) if isinstance(part, Const)]
    if len(known) == 3 and isinstance(value, Const):
        return fresh(code, fold(code, operator.getitem, value.thing, slice(*known)), site)
    if len(known) == 3 and isinstance(value, Rec) and issubclass(value.cls, tuple) and known[2] != 0:
        return record(tuple, list(value.fields[slice(*known)]))
    if method := special(value, "__getitem__"):
        return invoke(code, method, value, Rec(slice, (lower, upper, step)))
    if class_of(value) is range:
        return _sliced_range(code, value, slice_indices(code, length(code, value), lower, upper, step))
    if not issubclass(class_of(value), tuple | list | str | Array):
        code.fail("TypeError")
    items = view(code, value)
    return _sliced_row(code, items, slice_indices(code, items.length, lower, upper, step), site)


def _sliced_range(code: Code, value: Value, indices: Rec) -> Value:
    start, stop, stride = (exact(code, field) for field in indices.fields)
    stride = exact(code, arithmetic(code, "Mult", integer(stride), (fields_of(value) or ())[2]))
    return Rec(range, (nth(code, value, start), nth(code, value, stop), integer(stride)))


def _sliced_row(code: Code, items: Seq, indices: Rec, site: Hashable) -> Value:
    """With a step of 1, a tuple or a string shares its memory."""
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


def index_of(code: Code, container: Value, item: Value, *ends: Value) -> Value:
    if ends:
        lower, upper = (*ends, NONE)[:2]
        indices = slice_indices(code, length(code, container), lower, upper, NONE)
        found = index_of(code, sliced(code, container, lower, upper, NONE), item)
        return Num("int", code.add(exact(code, found), exact(code, indices.fields[0])))
    merge, slot = Merge(code), code.counter()

    def visit(one: Value) -> None:
        index = code.get(slot)
        code.put(slot, code.add(index, 1))
        code.when(equal(code, one, item), lambda: merge.add(Num("int", index)))

    code.run(iterate, code, container, visit)
    code.run(code.fail, ValueError)
    return merge.finish()
