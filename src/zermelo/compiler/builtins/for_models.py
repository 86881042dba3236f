"""The rewrites of `runtime/primitives.py`."""

import ctypes
import functools
import struct
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.hashes import is_simple
from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.builtins.sequences import frozen
from zermelo.compiler.folding import remembered
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.routines import ENDED, RUNNING, YIELDED
from zermelo.compiler.frontend.values import (
    NONE,
    Const,
    Lst,
    Num,
    Rec,
    Value,
    as_num,
    boolean,
    class_of,
    exact,
    is_text,
    shape_of,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import F64, I64, PTR, Data, Operand, Slot
from zermelo.compiler.joins import by_pointer, join
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import ARENA, Code
from zermelo.compiler.lowering.storage import converted, load, new_list, store, view
from zermelo.compiler.lowering.words import letters
from zermelo.compiler.regex_programs import program_for
from zermelo.compiler.runtime import primitives
from zermelo.compiler.runtime.sets import require_checked
from zermelo.compiler.shapes import FLOAT, NEVER, WORD, Boxed, ListOf, Shape, Unsupported, size_of, within

_ENTRY = 5 * WORD  # a remembered answer: the function, two arguments, and two words of result
_ENTRIES = 1 << (arena.ANSWER_BYTES // _ENTRY).bit_length() - 1
_RESULTS: dict[type, Callable[[Any], bytes]] = {
    float: lambda result: struct.pack("dq", result, 0),
    int: lambda result: struct.pack("qq", result, 0),
    Fraction: lambda result: struct.pack("qq", result.numerator, result.denominator),
}


@rewrites(primitives.made)
def _made(code: Code, cls: Const, *fields: Value) -> Value:
    if cls.thing in (set, frozenset):
        require_checked()
    return Rec(cls.thing, fields)


@rewrites(primitives.letters)
def _letters(code: Code, text: Value) -> Value:
    def points(one: Value) -> Value:
        return letters(view(code, one)) if is_text(one) else code.fail("TypeError")

    return points(text) if is_text(text) else cases(code, text, points, many=0)


@rewrites(primitives.spelt)
def _spelt(code: Code, points: Value) -> Value:
    return frozen(code, points, str)


@rewrites(primitives.viewed)
def _viewed(code: Code, items: Value) -> Value:
    return frozen(code, items)


@rewrites(primitives.zeros)
def _zeros(code: Code, count: Value) -> Value:
    return lists.zeros(code, exact(code, count))


@rewrites(primitives.same_words)
def _same_words(code: Code, numbers: Value) -> Value:
    return new_list(code, lists.words_cell(code), numbers)


@rewrites(primitives.fitted)
def _fitted(code: Code, target: Value, item: Value) -> Value:
    if not isinstance(target, Lst):
        return item
    target.cell.widen(shape_of(code, item))
    return _converted(code, item, target.cell.shape)


@rewrites(primitives.take_over)
def _take_over(code: Code, target: Value, source: Value) -> Value:
    old, new = lists.changeable(code, target), lists.changeable(code, source)
    old.cell.unite(new.cell)
    code.move(old.header, new.header, 3 * WORD)
    return NONE


@rewrites(primitives.same_items)
def _same_items(code: Code, one: Value, other: Value) -> Value:
    first, second = view(code, one), view(code, other)
    same = code.test("eq", first.pointer, second.pointer)
    return boolean(code.both(same, code.test("eq", first.length, second.length)))


@rewrites(primitives.is_simple)
def _is_simple(code: Code, key: Value) -> Value:
    return Const(is_simple(code, key))


@rewrites(primitives.pairs)
def _pairs(code: Code, named: Rec) -> Value:
    return Rec(tuple, named.fields)


@rewrites(primitives.resumed)
def _resumed(code: Code, address: Value) -> Value:
    control = code.reinterpreted(exact(code, address), PTR)

    def resume() -> None:
        code.put(control, RUNNING)
        code.do(ops.RESUME, code.get(code.at(control, WORD), PTR))
        status = code.get(control)
        failed = code.test("slt", status, 0)
        code.put(control, code.pick(failed, ENDED, status))
        with code.inside(code.context.uncaught(StopIteration)):
            code.pass_on(code.pick(failed, status, 0))

    code.require(code.test("ne", code.get(control), RUNNING), "a generator that draws from itself")
    code.when(code.test("eq", code.get(control), YIELDED), resume)
    return boolean(code.test("eq", code.get(control), YIELDED))


@rewrites(primitives.program_of)
def _program_of(code: Code, pattern: Value) -> Value:
    def translated(one: Value) -> Value:
        if not isinstance(one, Const):
            raise Unsupported("a regular expression that varies")
        return Const(remembered(code, program_for, one.thing))

    return cases(code, pattern, translated)


@rewrites(primitives.like)
def _like(code: Code, items: Value, item: Value) -> Value:
    shape, own = view(code, items).item, shape_of(code, item)
    if any(isinstance(part, ListOf | Boxed) for one in (shape, own) for part in within(one)) or shape == NEVER:
        return item
    if type(join(shape, own)) is not type(own):
        return item
    return _converted(code, item, join(by_pointer(shape), own))


def _converted(code: Code, item: Value, shape: Shape) -> Value:
    place = Slot(size_of(shape))
    store(code, place, shape, item)
    return load(code, place, shape)


@rewrites(primitives.real)
def _real(code: Code, number: Value) -> Num:
    if not isinstance(number, Num) or number.kind != "float":
        number = Num("int", exact(code, number))
    return Num("float", converted(code, number, FLOAT))


@functools.cache
def _callback(function: Callable[..., Any], result: type, formats: str) -> tuple[bytes, Any]:
    """The address of a C function that fills in an entry's result and says if it could, and what keeps it alive."""

    def answer(entry: int) -> int:
        try:
            numbers = struct.unpack(formats, ctypes.string_at(entry + WORD, len(formats) * WORD))
            found = function(*numbers)
            ctypes.memmove(entry + 3 * WORD, _RESULTS[result](found), 2 * WORD)
        except Exception:
            return 0
        return int(found == found)

    pointer = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(answer)
    return struct.pack("P", ctypes.cast(pointer, ctypes.c_void_p).value), pointer


@rewrites(primitives.asked)
def asked(code: Code, function: Const, result: Const, *numbers: Value) -> Value:
    """Each thread remembers the last few thousand answers, so Python is seldom asked."""
    floats = [isinstance(one, Num) and one.kind == "float" for one in numbers]
    if not all(bare or class_of(one) is int for bare, one in zip(floats, numbers)):
        raise Unsupported(f"this call to {function.thing.__name__}()")
    address = _callback(function.thing, result.thing, "".join("d" if bare else "q" for bare in floats))[0]
    key = [code.get(Data(address, linked=True)), 0, 0]
    for place, (bare, one) in enumerate(zip(floats, numbers), 1):
        key[place] = code.reinterpreted(as_num(code, one).operand, I64) if bare else exact(code, one)
    entry = _entry_for(code, key)

    def ask_python() -> None:
        for place, word in enumerate((0, *key[1:])):
            code.put(code.at(entry, place, WORD), word)
        done = code.emit(ops.CALL, I64, code.reinterpreted(key[0], PTR), entry)
        code.require(code.test("ne", done, 0), f"a result of {function.thing.__name__}() that is no 64-bit number")
        code.put(entry, key[0])

    differences = (code.test("ne", code.get(code.at(entry, place, WORD)), word) for place, word in enumerate(key))
    code.when(functools.reduce(code.either, differences), ask_python)
    if result.thing is float:
        return Rec(float, (Num("float", code.get(code.at(entry, 3, WORD), F64)),))
    top, bottom = (Num("int", code.get(code.at(entry, place, WORD))) for place in (3, 4))
    return top if result.thing is int else Rec(Fraction, (top, bottom))


def _entry_for(code: Code, key: list[Operand]) -> Operand:
    stirred: Operand = 0
    for word in key:
        stirred = code.mul(code.binary(ops.XOR, stirred, word), 0x1E3779B97F4A7C15)
        stirred = code.binary(ops.XOR, stirred, code.binary(ops.LSHR, stirred, 40))
    return code.at(code.at(ARENA, arena.ANSWERS), code.masked(stirred, _ENTRIES - 1), _ENTRY)
