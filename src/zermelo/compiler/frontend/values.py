"""What an expression stands for during translation: a known Python object, or registers of a known shape."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from zermelo.compiler.alphabet import words_in
from zermelo.compiler.classes import acts_as_integer, is_integer, is_string
from zermelo.compiler.constant_shapes import observe, parts_of
from zermelo.compiler.constant_tables import LONG
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.builder import Dead
from zermelo.compiler.ir.operands import I64, I128, Operand, wrapped
from zermelo.compiler.joins import Cell, by_pointer
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.failures import OVERFLOW
from zermelo.compiler.shapes import (
    ANY,
    WORD,
    Instance,
    ListOf,
    Maybe,
    Record,
    Scalar,
    Shape,
    Slice,
    Struct,
    Unsupported,
    bytes_for,
)


@dataclass(eq=False)
class Const:
    thing: Any

    def __eq__(self, other: object) -> bool:
        """For telling a default such as None or 0, so it never asks the thing."""
        if not isinstance(other, Const) or type(self.thing) is not type(other.thing):
            return False
        return self.thing is other.thing or (type(self.thing) is int and self.thing == other.thing)


@dataclass
class Num:
    """A scalar. Where `spilled` is true the low 64 bits are right but the number is larger; a mask may yet cure it."""

    kind: str
    operand: Operand
    atoms: frozenset[int] = frozenset()
    spilled: Operand = False
    size: int = WORD
    blurred: bool = False


@dataclass
class Rec:
    cls: type
    fields: tuple["Value", ...]


@dataclass
class Seq:
    """A run of items in memory. Read-only, unless `cls` is `Array`."""

    cls: type
    item: Shape
    pointer: Operand
    length: Operand


@dataclass
class Lst:
    """A list. Its header holds the items' address, the length, the capacity and a mark."""

    cell: Cell
    header: Operand


@dataclass
class Obj:
    """An instance of a class of the user's."""

    cls: type
    pointer: Operand


@dataclass
class Box:
    """A value of the shape `ANY`."""

    kind: Operand
    word: Operand


class Unknown:
    """What an expression that cannot be compiled stands for, while the search for more obstacles goes on."""


@dataclass
class Opt:
    present: Operand
    tag: Num
    payload: "Value"


@dataclass
class Ref:
    struct: Struct
    pointer: Operand


Body = Callable[["Value"], object]


@dataclass(eq=False)
class Lazy:
    """An iterator. It exists only as a way to emit a loop around a body, once."""

    emit: Callable[[Body], object]
    loops: int
    steady: bool = False  # its items are the same whenever they are drawn
    name: int | None = None  # if it can be made a coroutine instead


@dataclass
class Fn:
    """Something to call, which is inlined at each call."""

    apply: Callable[[list["Value"], dict[str, "Value"]], "Value"]
    source: Any = field(default=None, repr=False)  # the `Closure`, if the rules defined it
    signature: Any = None
    name: int | None = None  # if it can be made data instead


@dataclass(eq=False)
class Display:
    """A set display that has not been built, as it is only searched or compared. To ask its class is to `keep` it."""

    code: Code
    members: tuple["Value", ...]
    name: int


@dataclass
class Spread:
    """A call's last argument, `*items`, where only run time knows how many there are."""

    items: "Value"


class Keywords:
    """Marks a record of the names and values that a function's `**` took."""


class Array:
    """Marks a kernel's own mutable array, whose indices are not checked."""


Value = Const | Num | Rec | Seq | Lst | Obj | Opt | Box | Ref | Lazy | Fn | Display | Spread | Unknown
Named = dict[str, Value]  # a call's keyword arguments
NONE, UNKNOWN = Const(None), Unknown()
INT_KIND, BOOL_KIND, ATOM_KIND = range(3)  # of a box whose word is the number itself


def iterator(
    code: Code, emit: Callable[[Body], object], coroutine: Callable[[], Value] | None, steady: bool = False
) -> Value:
    """An iterator that is inlined into its one loop, unless an earlier pass found that it is `kept`."""
    name = code.visit((code.site, "iterator"))
    if coroutine and name in code.inference.listed("kept"):
        return coroutine()
    return Lazy(emit, code.loops, steady, name if coroutine else None)


def keep(code: Code, items: Lazy | Fn | Display) -> NoReturn:
    """Have the next pass make this iterator a coroutine, this function a record of what it reads, or this set real."""
    if items.name is None:
        raise Unsupported(f"keeping {described(items)} of this kind, or using it in several places")
    code.inference.number("kept", items.name)
    code.fail("an iterator that is kept")


def lift(thing: Any, floats: bool = False) -> Value:
    """A Python object as a value. With `floats` a float is a kernel's bare number, and otherwise an atom."""
    if floats and type(thing) is float:
        return Num("float", thing)
    return Const(thing)


def integer(operand: Operand) -> Value:
    return Const(int(operand)) if isinstance(operand, int) else Num("int", operand)


def boolean(operand: Operand) -> Value:
    return Const(operand) if isinstance(operand, bool) else Num("bool", operand)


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
        case Rec(cls) | Seq(cls) | Obj(cls):
            return cls
        case Lst():
            return list
        case Display(code):
            keep(code, value)
        case Num(kind):
            return {"bool": bool, "int": int, "long": int, "wide": int, "float": float}.get(kind, object)
    return object


def described(value: Value) -> str:
    names: dict[type, str] = {Lazy: "an iterator", Fn: "a function"}
    return names.get(type(value)) or f"a value of type {class_of(value).__name__}"


def is_open(value: Value) -> bool:
    """Whether only run time can tell which of several constants or kinds this is."""
    return isinstance(value, Opt | Box) or (isinstance(value, Num) and value.kind in ("atom", "mixed"))


def is_text(value: Value) -> bool:
    """Whether it is sure to be a string."""
    if isinstance(value, Num):
        return value.kind == "atom" and len(words_in(value.atoms)) == len(value.atoms)
    return is_string(value.thing) if isinstance(value, Const) else class_of(value) is str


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
            return Scalar(kind, size, atoms, value.blurred)
        case Rec(cls, fields):
            return Record(cls, tuple(shape_of(code, field) for field in fields))
        case Seq(cls, item):
            return Slice(cls, item)
        case Lst(cell):
            return ListOf(cell)
        case Obj(cls):
            return Instance(cls)
        case Box() | Opt(payload=Box()) | Opt(tag=Num(kind="long")):
            return ANY
        case Opt(tag=tag, payload=payload):
            return Maybe(Scalar(tag.kind, WORD, tag.atoms, tag.blurred), shape_of(code, payload))
        case Lazy() | Fn() | Display():
            keep(code, value)
    raise Unsupported(f"keeping {described(value)} in a variable or container that changes")


def as_num(code: Code, value: Value) -> Num:
    if isinstance(value, Num):
        return value
    if not isinstance(value, Const) or not is_scalar(value):
        raise Unsupported(f"using {described(value)} as a number")
    if isinstance(value.thing, bool):
        return Num("bool", value.thing)
    if is_integer(value.thing):
        low = wrapped(value.thing)
        return Num("int", low, spilled=low != value.thing)
    number = code.alphabet.number(value.thing)
    return Num("atom", number, frozenset([number]))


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
    if isinstance(value, Box):
        return _unboxed_integer(code, value)
    if isinstance(value, Rec | Seq | Lst) and class_of(value).__module__ in ("builtins", "collections", "fractions"):
        code.fail("TypeError")
    number = as_num(code, value)
    if number.kind == "int":
        return number
    if number.kind == "long":
        low = code.resized(number.operand, I64)
        lost = code.test("ne", code.resized(low, I128), number.operand)
        return Num("int", low, spilled=code.either(lost, number.spilled))
    if number.kind == "bool":
        return Num("int", code.resized(number.operand, I64, signed=False))
    if number.kind not in ("atom", "mixed"):
        raise Unsupported(f"using a {number.kind} as an integer")
    return _open_integer(code, number)


def _open_integer(code: Code, number: Num) -> Num:
    """Some atoms act as integers. A mixed word is twice an integer, or one more than twice an atom."""
    found: Operand = 0
    known: Operand = False
    if number.kind == "mixed":
        found = code.binary(ops.ASHR, number.operand, 1)
        known = code.test("eq", code.masked(number.operand, 1), 0)
    for atom in sorted(number.atoms):
        if (thing := _as_integer(code.alphabet.things[atom])) is not None:
            here = code.test("eq", number.operand, atom if number.kind == "atom" else 2 * atom + 1)
            found, known = code.pick(here, thing, found), code.either(here, known)
    code.require(known, "a number that is not an integer")
    return Num("int", found)


def _unboxed_integer(code: Code, box: Box) -> Num:
    found = code.counter(box.word)

    def narrow() -> None:
        from zermelo.compiler.lowering.boxes import each_kind  # boxes are defined in terms of values

        each_kind(
            code, box, lambda one: code.put(found, exact(code, one)) if is_scalar(one) else code.fail("TypeError")
        )

    code.when(code.test("ugt", box.kind, BOOL_KIND), narrow)
    return Num("int", code.get(found))


def exact(code: Code, value: Value) -> Operand:
    """The operand of an integer that is known, from here on, to fit 64 bits."""
    number = as_int(code, value)
    code.require(code.negate(number.spilled), OVERFLOW)
    return number.operand


def unreachable(code: Code) -> Dead:
    """For reading a value of no shape: no run can get here, since nothing was ever put there."""
    try:
        code.fail("an item of an empty sequence")
    except Dead as dead:
        return dead
