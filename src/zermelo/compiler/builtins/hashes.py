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
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import as_long, copied, item_at, view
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


def hashed(code: Code, value: Value) -> str:
    if isinstance(value, Const):
        return _of_constant(code, value.thing)
    if isinstance(value, Num):
        return _of_scalar(code, value)
    if isinstance(value, Opt):
        return exact(code, cases(code, value, lambda one: integer(hashed(code, one))))
    cls = class_of(value)
    if isinstance(value, Box | Obj) or cls is str:
        return exact(code, specialised(code, "hash", [value], lambda one: _of_any(code, one)))
    return _of_aggregate(code, value)


def _of_any(code: Code, value: Value) -> Value:
    if isinstance(value, Box):
        return cases(code, value, lambda one: integer(hashed(code, one)))
    return integer(_of_text(code, value) if isinstance(value, Seq) else _of_aggregate(code, value))


def _of_aggregate(code: Code, value: Value) -> str:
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


def _of_constant(code: Code, thing: Any) -> str:
    found = _hash_or_minus_one(thing)
    if found == -1:
        code.fail("TypeError")
    return str(found) if type(thing) in (int, bool) else code.get(code.constant(struct.pack("q", found), linked=True))


def _not_minus_one(code: Code, number: str) -> str:
    return code.pick(code.test("eq", number, -1), -2, number)


def _of_scalar(code: Code, value: Num) -> str:
    if value.kind == "mixed":
        number, odd = code.op(f"ashr i64 {value.operand}, 1"), code.op(f"trunc i64 {value.operand} to i1")
        atom, whole = Num("atom", number, value.atoms), Num("int", number)
        return exact(code, choose(code, odd, *(functools.partial(_hash_value, code, one) for one in (atom, whole))))
    if value.kind == "atom":
        things, count = code.alphabet.things, max(value.atoms, default=0) + 1
        hashes = [_hash_or_minus_one(things[atom]) if atom in value.atoms else 0 for atom in range(count)]
        found = code.get(code.at(code.constant(struct.pack(f"{count}q", *hashes), linked=True), value.operand, WORD))
        code.require(code.test("ne", found, -1) if -1 in hashes else "true", "TypeError")
        return found
    if value.kind == "long":
        return _not_minus_one(code, _long_remainder(code, as_long(code, value)))
    number = exact(code, value)
    small = code.llvm("expect.i1", "i1", f"i1 {code.test('ult', number, MODULUS)}", "i1 true")

    def reduced() -> Value:
        return Num("int", _not_minus_one(code, code.op(f"srem i64 {number}, {MODULUS}")))

    return exact(code, choose(code, small, lambda: Num("int", number), reduced))


def _hash_value(code: Code, value: Value) -> Value:
    return integer(hashed(code, value))


def _long_remainder(code: Code, number: str) -> str:
    """By adding the 61-bit digits, since a 128-bit division would be a call to a library."""
    size = code.llvm("abs.i128", "i128", f"i128 {number}", "i1 false")
    total = "0"
    for shift in (0, 61, 122):
        digit = code.op(f"trunc i128 {code.op(f'lshr i128 {size}, {shift}')} to i64")
        total = code.add(total, code.op(f"and i64 {digit}, {MODULUS}"))
    rest = code.op(f"urem i64 {total}, {MODULUS}")
    return code.pick(code.op(f"icmp slt i128 {number}, 0"), code.op(f"sub i64 0, {rest}"), rest)


def _of_tuple(code: Code, value: Value) -> str:
    first, second, fifth = _PRIMES
    total, fields = code.counter(str(fifth)), fields_of(value)

    def mix(item: Value) -> None:
        added = code.add(code.op(f"mul i64 {hashed(code, item)}, {second}"), code.get(total))
        turned = code.llvm("fshl.i64", "i64", f"i64 {added}", f"i64 {added}", "i64 31")
        code.put(total, code.op(f"mul i64 {turned}, {first}"))

    if fields is None:
        items = view(code, value)
        code.repeat(count := items.length, lambda index: mix(item_at(code, items, index)))
    else:
        count = str(len(fields))
        for field in fields:
            mix(field)
    found = code.add(code.get(total), code.op(f"xor i64 {count}, {fifth ^ 3527539}"))
    return code.pick(code.test("eq", found, -1), 1546275796, found)


@functools.cache
def _string_hasher() -> bytes:
    """The address of the interpreter's own hash of bytes. It reads only its arguments and a fixed secret."""
    definition = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyHash_GetFuncDef", ctypes.pythonapi))()
    return ctypes.string_at(definition, WORD)


def _of_text(code: Code, text: Seq) -> str:
    """CPython hashes a string's own bytes, which are one, two or four a letter."""
    letters, most = Seq(tuple, text.item, text.pointer, text.length), code.counter()
    code.repeat(
        text.length,
        lambda at: code.put(most, code.op(f"or i64 {code.get(most)}, {exact(code, item_at(code, letters, at))}")),
    )
    widest = code.get(most)
    step = code.pick(code.test("ult", widest, 1 << 8), 1, code.pick(code.test("ult", widest, 1 << 16), 2, 4))
    data = copied(code, tuple, INTEGERS[4], [letters], spare=1).pointer

    def narrow(at: str) -> None:
        code.put(code.at(data, code.op(f"mul i64 {at}, {step}")), code.get(code.at(data, at, 4), "i32"), "i32")

    code.repeat(text.length, narrow)
    hasher = code.get(code.constant(_string_hasher(), linked=True), "ptr")
    found = code.op(f"call i64 {hasher}(ptr {data}, i64 {code.op(f'mul i64 {text.length}, {step}')})")
    return code.pick(code.test("eq", text.length, 0), 0, _not_minus_one(code, found))


def is_simple(code: Code, value: Value) -> bool:
    """Whether it is sure to be hashable, and to have the hash of whatever it equals."""
    if isinstance(value, Const):
        return _hash_or_minus_one(value.thing) != -1 and not special(value, "__eq__") or type(value.thing) is str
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
