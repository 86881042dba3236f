"""`hash`, just as CPython has it, since the order of a set follows from it."""

import ctypes
import functools
import struct
from collections.abc import Hashable
from typing import Any

from zermelo.compiler.frontend.flow import cases, choose
from zermelo.compiler.frontend.protocols import invoke, special
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import (
    Box,
    Const,
    Num,
    Obj,
    Opt,
    Seq,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    shape_of,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I1, I32, I64, PTR, Data, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import as_long, copied, item_at, view
from zermelo.compiler.lowering.words import letters
from zermelo.compiler.shapes import (
    INTEGERS,
    WORD,
    Boxed,
    Inline,
    Instance,
    ListOf,
    Record,
    Scalar,
    Slice,
    Unsupported,
    within,
)

MODULUS = (1 << 61) - 1
_PRIMES = 11400714785074694791, 14029467366897019727, 2870177450012600261  # xxHash's first, second and fifth


def hashed(code: Code, value: Value) -> Operand:
    if isinstance(value, Const):
        return _of_constant(code, value.thing)
    if isinstance(value, Num):
        return _of_scalar(code, value)
    if isinstance(value, Opt):
        return exact(code, cases(code, value, lambda one: _hash_value(code, one)))
    if isinstance(value, Box | Obj) or class_of(value) is str:
        return exact(code, specialised(code, "hash", [value], lambda one: _of_any(code, one)))
    return _of_aggregate(code, value)


def _of_any(code: Code, value: Value) -> Value:
    if isinstance(value, Box):
        return cases(code, value, lambda one: _hash_value(code, one))
    return integer(_of_text(code, value) if isinstance(value, Seq) else _of_aggregate(code, value))


def _of_aggregate(code: Code, value: Value) -> Operand:
    cls = class_of(value)
    if cls.__hash__ is None:
        code.fail("TypeError")
    if method := special(value, "__hash__"):
        return _not_minus_one(code, exact(code, invoke(code, method, value)))
    if not issubclass(cls, tuple):
        raise Unsupported(f"the hash of {described(value)}")
    return _of_tuple(code, value)


def _hash_or_minus_one(thing: Any) -> int:
    try:
        return hash(thing)
    except TypeError:
        return -1


def _of_constant(code: Code, thing: Any) -> Operand:
    found = _hash_or_minus_one(thing)
    if found == -1:
        code.fail("TypeError")
    return found if type(thing) in (int, bool) else code.get(Data(struct.pack("q", found), linked=True))


def _not_minus_one(code: Code, number: Operand) -> Operand:
    return code.pick(code.test("eq", number, -1), -2, number)


def _of_scalar(code: Code, value: Num) -> Operand:
    if value.kind == "mixed":
        number, odd = code.binary(ops.ASHR, value.operand, 1), code.resized(value.operand, I1)
        atom, whole = Num("atom", number, value.atoms), Num("int", number)
        return exact(code, choose(code, odd, lambda: _hash_value(code, atom), lambda: _hash_value(code, whole)))
    if value.kind == "atom":
        things, count = code.alphabet.things, max(value.atoms, default=0) + 1
        hashes = [_hash_or_minus_one(things[atom]) if atom in value.atoms else 0 for atom in range(count)]
        found = code.get(code.at(Data(struct.pack(f"{count}q", *hashes), linked=True), value.operand, WORD))
        if -1 in hashes:
            code.require(code.test("ne", found, -1), "TypeError")
        return found
    if value.kind == "long":
        return _not_minus_one(code, _long_remainder(code, as_long(code, value)))
    number = exact(code, value)
    small = code.unary(ops.USUALLY, code.test("ult", number, MODULUS))

    def reduced() -> Value:
        return Num("int", _not_minus_one(code, code.binary(ops.REM, number, MODULUS)))

    return exact(code, choose(code, small, lambda: Num("int", number), reduced))


def _hash_value(code: Code, value: Value) -> Value:
    return integer(hashed(code, value))


def _long_remainder(code: Code, number: Operand) -> Operand:
    """By adding the 61-bit digits, since a 128-bit division would be a call to a library."""
    size = code.unary(ops.ABS, number)
    total: Operand = 0
    for shift in (0, 61, 122):
        digit = code.resized(code.binary(ops.LSHR, size, shift), I64)
        total = code.add(total, code.masked(digit, MODULUS))
    rest = code.binary(ops.UREM, total, MODULUS)
    return code.pick(code.test("slt", number, 0), code.sub(0, rest), rest)


def _of_tuple(code: Code, value: Value) -> Operand:
    first, second, fifth = _PRIMES
    total, fields = code.counter(fifth), fields_of(value)

    def mix(item: Value) -> None:
        added = code.add(code.mul(hashed(code, item), second), code.get(total))
        turned = code.binary(ops.ROTATE, added, 31)
        code.put(total, code.mul(turned, first))

    if fields is None:
        items = view(code, value)
        count = items.length
        code.repeat(count, lambda index: mix(item_at(code, items, index)))
    else:
        count = len(fields)
        for field in fields:
            mix(field)
    found = code.add(code.get(total), code.binary(ops.XOR, count, fifth ^ 3527539))
    return code.pick(code.test("eq", found, -1), 1546275796, found)


@functools.cache
def _string_hasher() -> bytes:
    """The address of the interpreter's own hash of bytes. It reads only its arguments and a fixed secret."""
    definition = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyHash_GetFuncDef", ctypes.pythonapi))()
    return ctypes.string_at(definition, WORD)


def _of_text(code: Code, text: Seq) -> Operand:
    """CPython hashes a string's own bytes, which are one, two or four a letter."""
    points, most = letters(text), code.counter()
    code.repeat(
        text.length,
        lambda at: code.put(most, code.binary(ops.OR, code.get(most), exact(code, item_at(code, points, at)))),
    )
    widest = code.get(most)
    step = code.pick(code.test("ult", widest, 1 << 8), 1, code.pick(code.test("ult", widest, 1 << 16), 2, 4))
    data = copied(code, tuple, INTEGERS[4], [points], spare=1).pointer

    def narrow(at: Operand) -> None:
        code.put(code.at(data, code.mul(at, step)), code.get(code.at(data, at, 4), I32), I32)

    code.repeat(text.length, narrow)
    hasher = code.get(Data(_string_hasher(), linked=True), PTR)
    found = code.emit(ops.CALL, I64, hasher, data, code.mul(text.length, step))
    return code.pick(code.test("eq", text.length, 0), 0, _not_minus_one(code, found))


def is_simple(code: Code, value: Value) -> bool:
    """Whether it is sure to be hashable, and to have the hash of whatever it equals."""
    if isinstance(value, Const):
        return type(value.thing) is str or (_hash_or_minus_one(value.thing) != -1 and not special(value, "__eq__"))
    for shape in within(shape_of(code, value)):
        if isinstance(shape, ListOf | Instance | Boxed):
            return False
        if isinstance(shape, Slice | Inline | Record) and not issubclass(shape.cls, Hashable):
            return False
        if isinstance(shape, Scalar) and not all(
            is_simple(code, Const(code.alphabet.things[one])) for one in shape.atoms
        ):
            return False
    return True


def require_hashable(code: Code, value: Value) -> None:
    if not is_simple(code, value):
        hashed(code, value)
