"""What an expression stands for during translation: a known Python object, or registers of a known shape."""

import numbers
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from zermelo.compiler.backend.code import Code, Dead
from zermelo.compiler.classes import acts_as_integer, is_integer
from zermelo.compiler.constant_tables import LONG
from zermelo.compiler.shapes import (
    WORD,
    Cell,
    Inline,
    ListOf,
    Maybe,
    Record,
    Scalar,
    Shape,
    Slice,
    Struct,
    Unsupported,
    by_pointer,
    bytes_for,
    observe,
    parts_of,
)


@dataclass
class Const:
    thing: Any


@dataclass
class Num:
    """A scalar. Where `spilled` is true the low 64 bits are right but the number is larger; a mask may yet cure it."""

    kind: str
    operand: str
    atoms: frozenset[int] = frozenset()
    spilled: str = "false"
    size: int = WORD


@dataclass
class Rec:
    cls: type
    fields: tuple["Value", ...]


@dataclass
class Seq:
    """A run of items in memory. Read-only, unless `cls` is `Array`."""

    cls: type
    item: Shape
    pointer: str
    length: str


@dataclass
class Lst:
    """A list. Its header holds the items' address, the length and the capacity."""

    cell: Cell
    header: str


@dataclass
class Opt:
    present: str
    tag: Num
    payload: "Value"


@dataclass
class Ref:
    struct: Struct
    pointer: str


Body = Callable[["Value"], object]


@dataclass
class Lazy:
    """An iterator. It exists only as a way to emit a loop around a body, once."""

    emit: Callable[[Body], object]
    loops: int
    spent: bool = False
    steady: bool = False  # its items are the same whenever they are drawn


@dataclass
class Fn:
    """Something to call, which is inlined at each call."""

    apply: Callable[[list["Value"], dict[str, "Value"]], "Value"]
    thing: Any = None


class Array:
    """Marks a kernel's own mutable array, whose indices are not checked."""


Value = Const | Num | Rec | Seq | Lst | Opt | Ref | Lazy | Fn
NONE = Const(None)


def lift(thing: Any, floats: bool = False) -> Value:
    """A Python object as a value. Only kernels compute with floats; in rules a float is an atom."""
    if floats and type(thing) is float:
        return Num("float", f"0x{struct.unpack('Q', struct.pack('d', thing))[0]:016X}")
    return Const(thing)


def integer(operand: str) -> Value:
    return Num("int", operand) if operand.startswith("%") else Const(int(operand))


def boolean(operand: str) -> Value:
    return Num("bool", operand) if operand.startswith("%") else Const(operand == "true")


def record(cls: type, fields: list[Value]) -> Value:
    if cls is tuple and all(isinstance(field, Const) for field in fields):
        return Const(tuple(field.thing for field in fields if isinstance(field, Const)))
    return Rec(cls, tuple(fields))


def fields_of(value: Value) -> tuple[Value, ...] | None:
    if isinstance(value, Rec):
        return value.fields
    parts = parts_of(value.thing) if isinstance(value, Const) and not _is_long(value.thing) else None
    return None if parts is None else tuple(map(lift, parts))


def _is_long(thing: Any) -> bool:
    return type(thing) in (tuple, list) and len(thing) > LONG


def class_of(value: Value) -> type:
    """The value's Python class, or `object` where that is not known or has no name."""
    match value:
        case Const(thing):
            return type(thing)
        case Rec(cls) | Seq(cls):
            return cls
        case Lst():
            return list
        case Num(kind):
            return {"bool": bool, "int": int, "wide": int, "float": float}.get(kind, object)
    return object


def described(value: Value) -> str:
    names: dict[type, str] = {Lazy: "an iterator", Fn: "a function"}
    return names.get(type(value)) or f"a value of type {class_of(value).__name__}"


def is_open(value: Value) -> bool:
    """Whether only run time can tell which of several constants or kinds this is."""
    return isinstance(value, Opt) or (isinstance(value, Num) and value.kind in ("atom", "mixed"))


def is_scalar(value: Value) -> bool:
    if isinstance(value, Const):
        return not _is_long(value.thing) and parts_of(value.thing) is None
    return isinstance(value, Num)


def shape_of(code: Code, value: Value) -> Shape:
    match value:
        case Const(thing) if _is_long(thing):
            return Slice(type(thing), code.tables.packed(thing).item)
        case Const(thing):
            return by_pointer(observe(thing, code.alphabet))
        case Num(kind, atoms=atoms):
            size = {"bool": 1, "atom": bytes_for(max(atoms, default=0))}.get(kind, value.size)
            return Scalar(kind, size, atoms)
        case Rec(cls, fields):
            return Record(cls, tuple(shape_of(code, field) for field in fields))
        case Seq(cls, item):
            return Slice(cls, item)
        case Lst(cell):
            return ListOf(cell)
        case Opt(tag=tag, payload=payload):
            return Maybe(Scalar(tag.kind, WORD, tag.atoms), shape_of(code, payload))
    raise Unsupported(f"keeping {described(value)} in a variable or container that changes")


def as_num(code: Code, value: Value) -> Num:
    if isinstance(value, Num):
        return value
    if not isinstance(value, Const) or not is_scalar(value):
        raise Unsupported(f"using {described(value)} as a number")
    if isinstance(value.thing, bool):
        return Num("bool", "true" if value.thing else "false")
    if is_integer(value.thing):
        low = (value.thing + (1 << 63)) % (1 << 64) - (1 << 63)
        return Num("int", str(low), spilled="false" if low == value.thing else "true")
    number = code.alphabet.number(value.thing)
    return Num("atom", str(number), frozenset([number]))


def _as_integer(thing: Any) -> int | None:
    if acts_as_integer(thing):
        return int(thing)
    if isinstance(thing, numbers.Integral):
        raise Unsupported(f"arithmetic with a value of type {type(thing).__name__}")
    return None


def as_int(code: Code, value: Value) -> Num:
    """The value as a 64-bit integer that may have spilled."""
    if isinstance(value, Const) and (constant := _as_integer(value.thing)) is not None:
        value = Const(constant)
    if isinstance(value, Opt):
        code.require(code.negate(value.present), "a sequence used as a number")
        value = value.tag
    number = as_num(code, value)
    if number.kind == "int":
        return number
    if number.kind == "bool":
        return Num("int", code.op(f"zext i1 {number.operand} to i64"))
    if number.kind not in ("atom", "mixed"):
        raise Unsupported(f"using a {number.kind} as an integer")
    found = "0" if number.kind == "atom" else code.op(f"ashr i64 {number.operand}, 1")
    known = "false" if number.kind == "atom" else code.test("eq", code.op(f"and i64 {number.operand}, 1"), 0)
    for atom in sorted(number.atoms):
        if (thing := _as_integer(code.alphabet.things[atom])) is not None:
            here = code.test("eq", number.operand, atom if number.kind == "atom" else 2 * atom + 1)
            found, known = code.pick(here, thing, found), code.either(here, known)
    code.require(known, "a number that is not an integer")
    return Num("int", found)


def exact(code: Code, value: Value) -> str:
    """The operand of an integer that is known, from here on, to fit 64 bits."""
    number = as_int(code, value)
    code.require(code.negate(number.spilled), "an integer past 64 bits")
    return number.operand


def require_hashable(code: Code, value: Value) -> None:
    """A key or a set's member may hold no list. Where only some values of its shape would, the interpreter decides."""

    def mutable(shape: Shape) -> bool:
        match shape:
            case Record(fields=fields):
                return any(map(mutable, fields))
            case Slice(cls, item) | Inline(cls, item):
                return cls is not tuple or mutable(item)
            case Maybe(payload=payload):
                return mutable(payload)
        return isinstance(shape, ListOf)

    if mutable(shape_of(code, value)):
        code.fail("TypeError")


def unreachable(code: Code) -> Dead:
    """For reading a value of no shape: no run can get here, since nothing was ever put there."""
    try:
        code.fail("an item of an empty sequence")
    except Dead as dead:
        return dead
