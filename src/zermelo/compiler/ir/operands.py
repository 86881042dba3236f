"""The IR's types, and what an instruction can be given.

Python's own bool, int and float are the literals of one bit, of a word and of a double, so what is known during
translation is told from what is not by its class.
"""

import functools
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    bits: int = 64


@functools.cache
def integer_of(size: int) -> Type:
    """The integer type of so many bytes. Each operation says whether it is signed."""
    return Type(f"i{8 * size}", 8 * size)


I1, F64, PTR, VOID = Type("i1", 1), Type("double"), Type("ptr"), Type("void", 0)
F32, LANES = Type("float", 32), Type("<16 x float>", 512)
I8, I32, I64, I128 = map(integer_of, (1, 4, 8, 16))


class Typed:
    """An operand that is not a bare literal. Each is equal only to itself."""

    __slots__ = ()
    type: Type


@dataclass(eq=False, slots=True)
class Literal(Typed):
    """An integer of another width than a word's, or the null pointer."""

    type: Type
    value: int


@dataclass(eq=False, slots=True)
class Parameter(Typed):
    type: Type
    name: str
    alone: bool = False  # whether no other pointer reaches its memory


@dataclass(eq=False, slots=True)
class Slot(Typed):
    """The address of memory that lasts for one call of a function."""

    size: int
    type: Type = PTR


@dataclass(eq=False, slots=True)
class Data(Typed):
    """The address of constant bytes. Those that are `linked` are no part of the cached code."""

    content: bytes
    linked: bool = False
    type: Type = PTR


@dataclass(eq=False, slots=True)
class Label(Typed):
    """The start of a block."""

    used: bool = False
    type: Type = Type("label", 0)


Operand = Typed | bool | int | float
NULL = Literal(PTR, 0)


def type_of(operand: Operand) -> Type:
    if isinstance(operand, Typed):
        return operand.type
    if isinstance(operand, bool):
        return I1
    return I64 if isinstance(operand, int) else F64


def as_type(operand: Operand, wanted: Type) -> Operand:
    """An operand of this type. A bare integer can be of any width, and all else has to have the type already."""
    found = type_of(operand)
    if found is wanted:
        return operand
    if found is not I64 or not isinstance(operand, int) or wanted in (I1, F64, PTR):
        raise TypeError(f"{found.name} where {wanted.name} belongs")
    return Literal(wanted, operand)


def alike(left: Operand, right: Operand) -> tuple[Operand, Operand]:
    """Both operands, in the one type that they share."""
    if isinstance(left, Typed):
        return left, as_type(right, left.type)
    return as_type(left, type_of(right)), right


def wrapped(number: int) -> int:
    """The signed word that has a number's low 64 bits."""
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)
