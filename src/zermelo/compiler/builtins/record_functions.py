"""What takes all the fields of a record or an object at once: `replace`, `vars`, `astuple` and the like."""

import copy
import dataclasses
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from zermelo.compiler.builtins import objects
from zermelo.compiler.builtins.ownership import require_no_lost_cache, require_own, watch
from zermelo.compiler.builtins.registry import method, rewrites
from zermelo.compiler.classes import field_names
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.attributes import attribute
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.values import NONE, Const, Obj, Rec, Value, class_of, described, fields_of, shape_of
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import lend
from zermelo.compiler.shapes import ANY, COPIED, ListOf, Shape, Unsupported, within
from zermelo.model.contents import cached_names, slot_names


@method("_replace", tuple)
@rewrites(dataclasses.replace)
def _replaced(code: Code, value: Value, /, **changes: Value) -> Value:
    def remake(one: Value) -> Value:
        cls: Any = class_of(one)
        if dataclasses.is_dataclass(cls):
            kept = [field.name for field in dataclasses.fields(cls) if field.init and field.name not in changes]
        elif (names := field_names(cls)) is not None:
            kept = [name for name in names if name not in changes]
        else:
            raise Unsupported(f"replacing fields of {described(one)}")
        return invoke(code, cls, **{name: attribute(code, one, name) for name in kept}, **changes)

    return cases(code, value, remake)


def copy_attributes(code: Code, target: Value, source: Value) -> Value:
    """`target.__dict__.update(source.__dict__)`."""

    def carry(to: Value, one: Value) -> Value:
        if not isinstance(to, Obj) or not isinstance(one, Obj) or slot_names(one.cls):
            raise Unsupported(f"`.__dict__` of {described(one)}")
        require_own(code, to)
        require_no_lost_cache(code, one)
        for name in objects.attributes(code, one.cls):
            code.when(objects.has(code, one, name), partial(_copy_attribute, code, to, one, name))
        watch(code, to.cls)
        return NONE

    return cases(code, target, lambda to: cases(code, source, lambda one: carry(to, one)))


def _copy_attribute(code: Code, target: Obj, source: Obj, name: str) -> None:
    objects.put(code, target, name, objects.get(code, source, name))


def attribute_pairs(code: Code, value: Value) -> list[tuple[Value, Value]]:
    """`vars(value)` in any order. It is a fault if the object lacks an attribute that others of its class have."""
    found: list[str] = []

    def row(one: Value) -> Value:
        if slot_names(class_of(one)) or cached_names(class_of(one)) or found:
            raise Unsupported(f"`.__dict__` of {described(one)}")
        if isinstance(one, Obj):
            names = objects.attributes(code, one.cls)
            for name in names:
                code.require(objects.has(code, one, name), "objects of one class with different attributes")
        else:
            names = _field_names(one)
        values = tuple(attribute(code, one, name) for name in names)
        found.extend(names)
        return Rec(tuple, values)

    values = fields_of(cases(code, value, row)) or ()
    return list(zip(map(Const, found), values))


def _field_names(value: Value) -> list[str]:
    cls = class_of(value)
    if not dataclasses.is_dataclass(cls):
        raise Unsupported(f"the fields of {described(value)}")
    return [field.name for field in dataclasses.fields(cls)]


def _table_of(code: Code, names: Iterable[str], values: Iterable[Value]) -> Value:
    return invoke(code, dict, Rec(tuple, tuple(Rec(tuple, (Const(name), value)) for name, value in zip(names, values))))


@rewrites(vars)
def _vars(code: Code, value: Value) -> Value:
    """Only of a dataclass, whose attributes are sure to be in one order. It is a copy, which may not be changed."""
    names = _field_names(value)
    cls = class_of(value)
    extra = set(objects.attributes(code, cls)) - set(names) if isinstance(value, Obj) else cached_names(cls)
    if extra or slot_names(cls) or not all(field.init for field in dataclasses.fields(cls)):
        raise Unsupported(f"`.__dict__` of {described(value)}")
    table = _table_of(code, names, (attribute(code, value, name) for name in names))
    for column in (fields_of(table) or ())[:2]:
        lend(code, column, COPIED)  # type: ignore[arg-type]
    return table


@rewrites(dataclasses.fields)
def _fields(code: Code, value: Value) -> Value:
    return fold(code, dataclasses.fields, value.thing if isinstance(value, Const) else class_of(value))


def _plain_fields(code: Code, value: Value, convert: Any) -> list[Value]:
    """The fields for `astuple` or `asdict`, which go on into each dataclass that they meet."""

    def plain(part: Value) -> Value:
        if dataclasses.is_dataclass(class_of(part)):
            return invoke(code, convert, part)
        if any(_may_be_a_dataclass(code, inner) for inner in _all_within(shape_of(code, part))):
            raise Unsupported(f"{convert.__name__}() of a dataclass with others in its containers")
        return invoke(code, copy.deepcopy, part)

    return [cases(code, attribute(code, value, name), plain) for name in _field_names(value)]


def _all_within(shape: Shape) -> Iterator[Shape]:
    for part in within(shape):
        yield from _all_within(part.cell.shape) if isinstance(part, ListOf) else [part]


def _may_be_a_dataclass(code: Code, shape: Shape) -> bool:
    things = [code.alphabet.things[atom] for atom in getattr(shape, "atoms", ())]
    return shape == ANY or any(map(dataclasses.is_dataclass, [getattr(shape, "cls", None), *things]))


@rewrites(dataclasses.astuple)
def _astuple(code: Code, value: Value) -> Value:
    return cases(code, value, lambda one: Rec(tuple, tuple(_plain_fields(code, one, dataclasses.astuple))))


@rewrites(dataclasses.asdict)
def _asdict(code: Code, value: Value) -> Value:
    return cases(
        code, value, lambda one: _table_of(code, _field_names(one), _plain_fields(code, one, dataclasses.asdict))
    )


@method("_asdict", tuple)
def _as_dict(code: Code, value: Rec) -> Value:
    return _table_of(code, field_names(value.cls) or (), value.fields)
