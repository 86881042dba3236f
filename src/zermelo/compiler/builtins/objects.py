"""Instances of the user's classes: a mark, a word that says which attributes are set, and then the attributes."""

import dataclasses
import inspect
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from zermelo.compiler.builtins.ownership import require_own, watch
from zermelo.compiler.classes import lookup
from zermelo.compiler.frontend.protocols import ask, invoke, method_among
from zermelo.compiler.frontend.values import NONE, Obj, Value, lift, shape_of
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.joins import Cell
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import load, store
from zermelo.compiler.shapes import OWN, WORD, Unsupported, size_of

MAX_ATTRIBUTES = 63
_HEADER = 2 * WORD


def attributes(code: Code, cls: type) -> list[str]:
    """Every attribute that the rules give any instance."""
    return code.inference.listed(("attributes", cls))


def cell_of(code: Code, cls: type, name: str) -> Cell:
    return code.cell(("attribute", cls, name))


def _offsets(code: Code, cls: type) -> Iterator[int]:
    offset = _HEADER
    for name in attributes(code, cls):
        yield offset
        offset += size_of(cell_of(code, cls, name).shape)
    yield offset


def size(code: Code, cls: type) -> int:
    return max(_offsets(code, cls))


def _place(code: Code, target: Obj, name: str) -> Operand:
    return code.at(target.pointer, list(_offsets(code, target.cls))[attributes(code, target.cls).index(name)])


def blank(code: Code, cls: type) -> Obj:
    pointer = arena.allocate(code, 1, size(code, cls))
    code.put(pointer, OWN)
    code.put(code.at(pointer, WORD), 0)
    return Obj(cls, pointer)


def _bit(code: Code, cls: type, name: str) -> int:
    return 1 << attributes(code, cls).index(name)


def has(code: Code, target: Obj, name: str) -> Operand:
    if name not in attributes(code, target.cls):
        return False
    return code.test("ne", code.masked(code.get(code.at(target.pointer, WORD)), _bit(code, target.cls, name)), 0)


def get(code: Code, target: Obj, name: str) -> Value:
    """An attribute that is known to be set."""
    return load(code, _place(code, target, name), cell_of(code, target.cls, name).shape)


def put(code: Code, target: Obj, name: str, value: Value) -> None:
    """Set an attribute, with no check that the object may be changed."""
    if code.inference.number(("attributes", target.cls), name) >= MAX_ATTRIBUTES:
        raise Unsupported(f"an object with more than {MAX_ATTRIBUTES} attributes")
    cell = cell_of(code, target.cls, name)
    cell.widen(shape_of(code, value))
    store(code, _place(code, target, name), cell.shape, value)
    bits = code.at(target.pointer, WORD)
    code.put(bits, code.binary(ops.OR, code.get(bits), _bit(code, target.cls, name)))


def change(code: Code, target: Obj, name: str, value: Value) -> None:
    """`object.__setattr__`."""
    member = lookup(target.cls.__mro__, name)[1]
    if isinstance(member, property):
        if member.fset is None:
            code.fail("AttributeError")
        invoke(code, member.fset, target, value)
        return
    if not inspect.ismemberdescriptor(member) and not target.cls.__dictoffset__:
        code.fail("AttributeError")
    if target.pointer not in code.building:
        watch(code, target.cls)
        require_own(code, target)
    put(code, target, name, value)


def assign(code: Code, target: Obj, name: str, value: Value) -> None:
    if lookup(target.cls.__mro__, "__setattr__")[0] not in (object, SimpleNamespace):
        code.fail("AttributeError")  # a frozen dataclass
    change(code, target, name, value)


def constructed(code: Code, cls: type, arguments: list[Value], named: dict[str, Value]) -> Value:
    if inspect.isabstract(cls):
        code.fail("TypeError")
    target, outer = blank(code, cls), code.building
    code.building = (*outer, target.pointer)
    try:
        if method := method_among(cls.__mro__, "__init__"):
            invoke(code, method, target, *arguments, **named)
        elif issubclass(cls, SimpleNamespace) and not arguments:
            for name, value in named.items():
                put(code, target, name, value)
        elif arguments or named:
            code.fail("TypeError")
    finally:
        code.building = outer
    return target


def field_values(code: Code, cls: Any, arguments: list[Value], named: dict[str, Value]) -> dict[str, Value]:
    """What a dataclass's own `__init__` has for each field and `InitVar`, in order."""
    try:
        given = inspect.signature(cls.__init__).bind(NONE, *arguments, **named).arguments
    except TypeError:
        code.fail("TypeError")
    site, values = code.site, {}
    for name, field in cls.__dataclass_fields__.items():
        code.site = site, name
        if name in given:
            values[name] = given[name]
        elif field.default_factory is not dataclasses.MISSING:
            values[name] = invoke(code, field.default_factory)
        elif field.default is not dataclasses.MISSING and (field.init or field in dataclasses.fields(cls)):
            values[name] = lift(field.default)
    taken = {*inspect.signature(cls.__init__).parameters, *(field.name for field in dataclasses.fields(cls))}
    return {name: value for name, value in values.items() if name in taken}


def initialised(code: Code, cls: Any, target: Obj, arguments: list[Value], named: dict[str, Value]) -> Value:
    values = field_values(code, cls, arguments, named)
    for field in dataclasses.fields(cls):
        if field.name in values:
            change(code, target, field.name, values.pop(field.name))
    if hasattr(cls, "__post_init__"):
        ask(code, target, "__post_init__", *values.values())
    return NONE
