"""Operations that kernels need and Python lacks. Each function's own body is what the interpreter runs."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from zermelo.compiler.builtins.for_models import asked
from zermelo.compiler.builtins.integers import arithmetic
from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.values import NONE, Const, Num, Rec, Ref, Seq, Value, as_num, exact, integer
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import F64, I1, I64, Literal, Operand, Slot, integer_of
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import OUTGROWN, converted
from zermelo.compiler.runtime.primitives import real as real
from zermelo.compiler.shapes import FLOAT, INT, WORD, size_of
from zermelo.model.numbers import exact as read
from zermelo.model.numbers import odds

_HALF = integer_of(4)


def each(function: Callable[..., Iterable[Any]], *arguments: Any) -> Iterable[Any]:
    """Loop over what a function returns. Compiled, each `return` feeds the loop itself, whatever its type."""
    return function(*arguments)


def forget() -> None:
    """Free every list and tuple that the rules have built. Nothing may still refer to one."""


@rewrites(forget)
def _forget(code: Code) -> Value:
    arena.free_all(code)
    return NONE


def scaled(number: Any, scale: int) -> Any:
    """`number * scale` as an integer, for a score that may be a constant such as 0.5."""
    if number in (math.inf, -math.inf):
        return (1 << 62) * (1 if number > 0 else -1)
    product = read(number) * scale
    if product.denominator != 1:
        raise ValueError(OUTGROWN)
    return int(product)


@rewrites(scaled)
def _scaled(code: Code, number: Value, scale: Const) -> Value:
    def convert(one: Value) -> Value:
        if isinstance(one, Const):
            return fold(code, scaled, one.thing, scale.thing)
        if isinstance(one, Rec) and one.cls is float:
            return asked(code, Const(scaled), Const(int), one.fields[0], scale)
        if not isinstance(one, Rec) or one.cls is not Fraction:
            return arithmetic(code, "Mult", Num("int", exact(code, one)), scale)
        top, bottom = one.fields
        code.require(code.test("eq", exact(code, arithmetic(code, "Mod", scale, bottom)), 0), OUTGROWN)
        return arithmetic(code, "Mult", top, arithmetic(code, "FloorDiv", scale, bottom))

    return cases(code, number, convert)


def as_odds(weight: Any) -> tuple[int, int]:
    """A weight's numerator and denominator."""
    found = _odds(weight)
    return found.numerator, found.denominator


def _odds(weight: Any) -> Fraction:
    return Fraction(odds(weight))  # type: ignore[arg-type]  # None, for what is no number, is a fault


@rewrites(as_odds)
def _as_odds(code: Code, weight: Value) -> Value:
    def convert(one: Value) -> Value:
        if isinstance(one, Const):
            return fold(code, as_odds, one.thing)
        if isinstance(one, Rec) and one.cls is float:
            one = asked(code, Const(_odds), Const(Fraction), one.fields[0])
        if isinstance(one, Rec) and one.cls is Fraction:
            return Rec(tuple, one.fields)
        return Rec(tuple, (integer(exact(code, one)), Const(1)))

    return cases(code, weight, convert)


def words(struct: Any) -> Any:
    """What tells a struct from another, as a tuple of 64-bit integers. Compiled code only."""


@rewrites(words)
def _words(code: Code, struct: Ref) -> Value:
    return Seq(tuple, INT, struct.pointer, struct.struct.key_words)


def signed_at(struct: Any, offset: int, size: int) -> Any:
    """The integer of 1 to 8 bytes at an offset in a struct. A whole word is read, so one must follow the struct."""


@rewrites(signed_at)
def _signed_at(code: Code, struct: Ref, offset: Value, size: Value) -> Value:
    spare = code.sub(64, code.mul(exact(code, size), 8))
    word = code.get(code.at(struct.pointer, exact(code, offset)))
    return Num("int", code.binary(ops.ASHR, code.binary(ops.SHL, word, spare), spare))


def prefetch(struct: Any) -> None:
    """Start fetching a struct from memory."""


@rewrites(prefetch)
def _prefetch(code: Code, struct: Ref) -> Value:
    code.do(ops.PREFETCH, struct.pointer)
    return NONE


def version(struct: Any) -> Any:
    """A sequence lock's counter, in the struct's first word. No other read moves across this one."""


@rewrites(version)
def _version(code: Code, struct: Ref) -> Value:
    return Num("int", code.emit(ops.ACQUIRE, I64, struct.pointer))


def claim(struct: Any, seen: int) -> Any:
    """Move the counter from `seen` to the next, odd, number. False if another thread got there first."""


@rewrites(claim)
def _claim(code: Code, struct: Ref, seen: Value) -> Value:
    old = exact(code, seen)
    return Num("bool", code.emit(ops.SWAP_IF, I1, struct.pointer, old, code.add(old, 1)))


def publish(struct: Any, counter: int) -> None:
    """Set the counter, after every earlier write."""


@rewrites(publish)
def _publish(code: Code, struct: Ref, counter: Value) -> Value:
    code.do(ops.RELEASE, struct.pointer, exact(code, counter))
    return NONE


def prefetch_item(items: Any, index: int) -> None:
    """Start fetching an item from memory. The index may be past the end."""


@rewrites(prefetch_item)
def _prefetch_item(code: Code, items: Seq, index: Value) -> Value:
    code.do(ops.PREFETCH, _address(code, items, index))
    return NONE


def _address(code: Code, items: Seq, index: Value) -> Operand:
    return code.at(items.pointer, exact(code, index), size_of(items.item))


def acquired(items: Any, index: int) -> Any:
    """An item of 32 bits. What another thread wrote before it `release`d that item can be read after this."""
    return items[index]


@rewrites(acquired)
def _acquired(code: Code, items: Seq, index: Value) -> Value:
    return Num("int", code.resized(code.emit(ops.ACQUIRE_HALF, _HALF, _address(code, items, index)), I64))


def claimed(items: Any, index: int, mark: int) -> Any:
    """Change an item of 32 bits from 0 to `mark`. False if another thread got there first."""


@rewrites(claimed)
def _claimed(code: Code, items: Seq, index: Value, mark: Const) -> Value:
    return Num("bool", code.emit(ops.CLAIM_HALF, I1, _address(code, items, index), Literal(_HALF, mark.thing)))


def release(items: Any, index: int, number: int) -> None:
    """Set an item of 32 bits, after every earlier write."""


@rewrites(release)
def _release(code: Code, items: Seq, index: Value, number: Value) -> Value:
    code.do(ops.RELEASE_HALF, _address(code, items, index), code.resized(exact(code, number), _HALF))
    return NONE


def bits_of(number: float) -> Any:
    """A float's 64 bits as an integer. Compiled code only."""


@rewrites(bits_of)
def _bits_of(code: Code, number: Num) -> Value:
    place = Slot(WORD)
    code.put(place, number.operand)
    return Num("int", code.get(place))


def float_of(bits: int) -> Any:
    """The float that has these bits. Compiled code only."""


@rewrites(float_of)
def _float_of(code: Code, bits: Value) -> Value:
    return Num("float", code.get(code.counter(exact(code, bits)), F64))


def root(number: float) -> float:
    return math.sqrt(number)


@rewrites(root)
def _root(code: Code, number: Value) -> Value:
    return Num("float", code.unary(ops.SQRT, converted(code, as_num(code, number), FLOAT)))
