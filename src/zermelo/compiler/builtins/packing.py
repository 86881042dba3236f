"""Stores a state's lists, dicts, sets and objects in place, and builds them again when it is read."""

from collections.abc import Hashable
from fractions import Fraction
from functools import partial

from zermelo.compiler.builtins import lists, objects
from zermelo.compiler.builtins.comparisons import equal
from zermelo.compiler.builtins.ownership import anchor, is_watched, last_walk, meet_once, new_walk
from zermelo.compiler.builtins.sequences import frozen
from zermelo.compiler.classes import is_plain_class, model_member
from zermelo.compiler.frontend.attributes import attribute
from zermelo.compiler.frontend.flow import by_option, choose
from zermelo.compiler.frontend.protocols import ask, invoke
from zermelo.compiler.frontend.values import Const, Lst, Obj, Rec, Value, class_of, exact, unreachable
from zermelo.compiler.ir.operands import I8, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.sorting import sort_records
from zermelo.compiler.lowering.storage import (
    LOADERS,
    OUTGROWN,
    STORERS,
    each_form,
    lend,
    load,
    new_list,
    places,
    store,
    view,
)
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.runtime.floats import whole_if_possible
from zermelo.compiler.shapes import (
    LENT,
    NEVER,
    Bag,
    Either,
    Inline,
    Maybe,
    Number,
    Packed,
    Record,
    Shape,
    Whole,
    length_of,
    rounded,
    size_of,
    within,
)
from zermelo.model.contents import cached_names, uncompared_names

TANGLED = "a state that holds a list or object twice, or holds one that is a constant or a move"


def _store_whole(code: Code, pointer: Operand, shape: Whole, value: Value) -> None:
    if shape.value != NEVER:
        new_walk(code)
        store(code, code.at(pointer, rounded(size_of(shape.key))), shape.value, value)
    if shape.key != NEVER:
        store(code, pointer, shape.key, value)


def _store_packed(code: Code, pointer: Operand, shape: Packed, value: Value) -> None:
    def pack(one: Value) -> None:
        if class_of(one) is not shape.cls:
            code.fail(OUTGROWN)
        if shape.owner == LENT:
            _require_alone(code, one)
        store(code, pointer, shape.parts, _parts(code, shape, one))

    each_form(code, shape, value, pack)


def _require_alone(code: Code, value: Value) -> None:
    held = anchor(value)
    if held and is_watched(code, held):
        meet_once(code, held, last_walk(code), TANGLED)
    elif not held and (not is_plain_class(class_of(value)) or class_of(value) in code.inference.listed("watched")):
        code.fail(TANGLED)


def _parts(code: Code, shape: Packed, value: Value) -> Value:
    if shape.cls is list:
        return frozen(code, value)
    if shape.cls is float:
        return attribute(code, thawed(code, value), "_value")
    if is_plain_class(shape.cls):
        _require_attributes(code, shape, value)
        return Rec(tuple, tuple(attribute(code, value, name) for name in shape.names or ()))
    if shape.names is None:
        return ask(code, value, "_parts")
    return ask(code, value, "_named_parts", _keys(code, shape))


def _keys(code: Code, shape: Packed) -> Value:
    names = shape.names or ()
    return Const(code.tables.derived("names", names, lambda: tuple(name.text for name in names)))


def _require_attributes(code: Code, shape: Packed, value: Value) -> None:
    """An object has to have the shape's attributes, and no others that count."""
    names, cls = set(shape.names or ()), shape.cls
    if not isinstance(value, Obj):
        own = set(getattr(value.thing, "__dict__", names)) if isinstance(value, Const) else names
        code.require(own - cached_names(cls) - uncompared_names(cls) <= names, OUTGROWN)
        return
    for name in sorted(cached_names(cls)):
        code.when(objects.has(code, value, name), partial(_require_current, code, value, name))
    for name in sorted({*objects.attributes(code, cls), *names} - cached_names(cls)):
        if name in names or name not in uncompared_names(cls) or shape.owner is not None:
            there = objects.has(code, value, name)
            code.require(there if name in names else code.negate(there), OUTGROWN)


def _require_current(code: Code, value: Obj, name: str) -> None:
    afresh = invoke(code, getattr(value.cls, name).func, value)
    code.require(equal(code, objects.get(code, value, name), afresh), "a cached_property that is out of date")


def _store_number(code: Code, pointer: Operand, shape: Number, value: Value) -> None:
    def write(one: Value) -> None:
        number = invoke(code, whole_if_possible, one) if class_of(one) in (float, Fraction) else one
        store(code, pointer, shape.either, number)

    each_form(code, shape.either, value, write)


def _store_bag(code: Code, pointer: Operand, shape: Bag, value: Value) -> None:
    def pack(one: Value) -> None:
        if class_of(one) is not shape.cls:
            code.fail(OUTGROWN)
        members = view(code, ask(code, one, "_members"))
        store(code, pointer, shape.items, members)
        start = code.at(pointer, size_of(length_of(shape.items)))
        sort_records(code, start, members.length, size_of(shape.items.item), shape.items.capacity)

    each_form(code, shape, value, pack)


def _load_whole(code: Code, pointer: Operand, shape: Whole) -> Value:
    return _built(code, code.at(pointer, rounded(size_of(shape.key))), shape.value, code.visit(code.site))


def _built(code: Code, pointer: Operand, shape: Shape, site: Hashable) -> Value:
    code.site = site
    if not any(isinstance(part, Packed | Either) for part in within(shape)):
        return load(code, pointer, shape)
    match shape:
        case Record(cls, fields):
            spots = enumerate(zip(places(code, pointer, fields), fields))
            return Rec(cls, tuple(_built(code, at, field, (site, index)) for index, (at, field) in spots))
        case Inline():
            return frozen(code, _built_row(code, pointer, shape, site))
        case Maybe(tag, payload):
            present, inner = code.test("ne", code.get(pointer, I8), 0), code.at(pointer, 1 + tag.size)
            return choose(
                code, present, lambda: _built(code, inner, payload, site), lambda: load(code, code.at(pointer, 1), tag)
            )
        case Either():
            return by_option(code, pointer, shape, lambda _, at, option: _built(code, at, option, code.site))
        case Packed():
            return _unpacked(code, shape, _built(code, pointer, shape.parts, (site, "parts")), site)
    raise unreachable(code)


def _built_row(code: Code, pointer: Operand, shape: Inline, site: Hashable) -> Lst:
    row, start = new_list(code, code.cell(site)), code.at(pointer, size_of(length_of(shape)))
    count = shape.capacity if shape.fixed else exact(code, load(code, pointer, length_of(shape)))

    def build(index: Operand) -> None:
        lists.append(code, row, _built(code, code.at(start, index, size_of(shape.item)), shape.item, (site, "item")))

    code.repeat(count, build)
    return row


def _unpacked(code: Code, shape: Packed, parts: Value, site: Hashable) -> Value:
    code.site, cls = site, shape.cls
    if cls is float:
        return Rec(float, (parts,))
    value: Value
    if cls is list:
        value = new_list(code, code.cell(site), parts)
    elif is_plain_class(cls):
        value = objects.blank(code, cls)
        for name, part in zip(shape.names or (), parts.fields):  # type: ignore[union-attr]
            objects.put(code, value, name, part)
    elif shape.names is None:
        value = invoke(code, model_member(cls, "_rebuilt").__func__, Const(cls), parts)
    else:
        value = invoke(code, model_member(cls, "_rebuilt_named").__func__, Const(cls), parts, _keys(code, shape))
    if shape.owner is not None:
        for held in value.fields[:2] if isinstance(value, Rec) and issubclass(cls, dict) else [anchor(value)]:
            assert isinstance(held, Lst | Obj)
            lend(code, held, shape.owner)
    return value


LOADERS[Whole] = _load_whole
STORERS.update({Whole: _store_whole, Packed: _store_packed, Bag: _store_bag, Number: _store_number})
