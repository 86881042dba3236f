"""Python's integers on machine words. In rules, a result is either right or a fault, never wrapped.

They have 64 bits, or 128 where an operand has or the target asks for it.
"""

from collections.abc import Callable
from dataclasses import replace

from zermelo.compiler.frontend.values import Const, Num, Value, as_int, as_num, class_of, exact
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I64, I128, Literal, Operand, as_type, type_of
from zermelo.compiler.lowering.code import Code, Lengthened
from zermelo.compiler.lowering.failures import OVERFLOW
from zermelo.compiler.lowering.storage import as_long, converted
from zermelo.compiler.shapes import FLOAT, LONG, Scalar

_RING = {"Add": ops.ADD, "Sub": ops.SUB, "Mult": ops.MUL}
_BITS = {"BitAnd": ops.AND, "BitOr": ops.OR, "BitXor": ops.XOR}
_WRAPPING = {**_RING, **_BITS, "LShift": ops.SHL, "RShift": ops.ASHR}
_OF_FLOATS = {**_RING, "Div": ops.DIV}


def _is_long(value: Value) -> bool:
    if isinstance(value, Const):
        return type(value.thing) is int and not -(1 << 63) <= value.thing < 1 << 63
    return isinstance(value, Num) and value.kind == "long"


def common(code: Code, left: Value, right: Value) -> tuple[Operand, Operand] | None:
    """Both operands as floats or as wider integers, if either is one."""
    for one in (left, right):
        if isinstance(one, Num) and one.kind in ("float", "wide"):
            shape = Scalar(one.kind, one.size)
            return converted(code, as_num(code, left), shape), converted(code, as_num(code, right), shape)
    return (as_long(code, left), as_long(code, right)) if _is_long(left) or _is_long(right) else None


def arithmetic(code: Code, name: str, left: Value, right: Value, wrapping: bool = False) -> Value:
    """`wrapping` is for kernels, which hash with overflow and may use floats."""
    if name == "Div":
        left = Num("float", converted(code, as_num(code, left), FLOAT))
    for one in (left, right):
        if isinstance(one, Num) and one.kind in ("float", "wide") and (pair := common(code, left, right)):
            return _like(one, code.binary((_OF_FLOATS if one.kind == "float" else _WRAPPING)[name], *pair))
    if name in _BITS and class_of(left) is bool and class_of(right) is bool:
        return Num("bool", code.binary(_BITS[name], as_num(code, left).operand, as_num(code, right).operand))
    if wrapping and name in _WRAPPING:
        return Num("int", code.binary(_WRAPPING[name], exact(code, left), exact(code, right)))
    if name not in _CHECKED:
        code.fail("TypeError")
    result = _CHECKED[name](code, name, *_operands(code, name, left, right, wrapping))
    blurred = name in _BITS and all(class_of(one) is bool or getattr(one, "blurred", False) for one in (left, right))
    return replace(result, blurred=True) if blurred else result


def _operands(code: Code, name: str, left: Value, right: Value, wrapping: bool) -> tuple[Num, Num]:
    """A constant past 64 bits is cut short unless the target is long, since it may only be a mask."""
    grows_fast = name in ("LShift", "Mult", "Pow") or _is_long(left) or _is_long(right)
    asked = not wrapping and code.target.long >= (Lengthened.PRODUCTS if grows_fast else Lengthened.EVERYTHING)
    if asked or any(isinstance(one, Num) and one.kind == "long" for one in (left, right)):
        return _lengthened(code, left), _lengthened(code, right)
    return as_int(code, left), as_int(code, right)


def _lengthened(code: Code, value: Value) -> Num:
    if isinstance(value, Num) and value.kind == "long":
        return value
    if isinstance(value, Const) and type(value.thing) is int:
        low = (value.thing + (1 << 127)) % (1 << 128) - (1 << 127)
        return Num("long", Literal(I128, low), spilled=low != value.thing, size=LONG.size)
    return Num("long", as_long(code, value), size=LONG.size)


def _whole(code: Code, number: Num) -> Operand:
    return as_long(code, number) if number.kind == "long" else exact(code, number)


def _like(number: Num, operand: Operand, spilled: Operand = False) -> Num:
    return Num(number.kind, operand, spilled=spilled, size=number.size)


def _ring(code: Code, name: str, left: Num, right: Num) -> Num:
    overflows = code.overflows(_RING[name], left.operand, right.operand)
    spilled = code.either(overflows, code.either(left.spilled, right.spilled))
    return _like(left, code.binary(_RING[name], left.operand, right.operand), spilled)


def _bits(code: Code, name: str, left: Num, right: Num) -> Num:
    spilled = code.either(left.spilled, right.spilled)
    if name == "BitAnd" and spilled is not False:
        # An exact mask that is not negative clears every bit past the word, which is how bitboards stay exact.
        for mask in (left, right):
            spilled = code.both(spilled, code.either(mask.spilled, code.test("slt", mask.operand, 0)))
    return _like(left, code.binary(_BITS[name], left.operand, right.operand), spilled)


def _shift(code: Code, name: str, left: Num, right: Num) -> Num:
    last, count = 8 * left.size - 1, _whole(code, right)
    code.require(code.test("sge", count, 0), ValueError)
    far = code.test("sgt", count, last)
    count = code.pick(far, last, count)
    if name == "RShift":
        return _like(left, code.binary(ops.ASHR, _whole(code, left), count))
    low = code.pick(far, 0, code.binary(ops.SHL, left.operand, count))
    lost = code.test("ne", code.binary(ops.ASHR, low, count), left.operand)
    return _like(left, low, code.either(lost, left.spilled))


def _divide(code: Code, name: str, left: Num, right: Num) -> Num:
    top, bottom = _whole(code, left), _whole(code, right)
    code.require(code.test("ne", bottom, 0), ZeroDivisionError)
    overflows = code.both(code.test("eq", top, -(1 << 8 * left.size - 1)), code.test("eq", bottom, -1))
    code.require(code.negate(overflows), OVERFLOW if left.kind == "int" else "an integer past 128 bits")
    quotient = code.binary(ops.DIV, top, bottom)
    rest = code.sub(top, code.mul(quotient, bottom))

    # The machine rounds toward zero, and Python toward minus infinity.
    opposite = code.test("slt", code.binary(ops.XOR, rest, bottom), 0)
    adjust = code.both(code.test("ne", rest, 0), opposite)
    start, step = (rest, bottom) if name == "Mod" else (quotient, as_type(-1, type_of(top)))
    return _like(left, code.add(start, code.pick(adjust, step, 0)))


def _power(code: Code, name: str, left: Num, right: Num) -> Num:
    kind, count = type_of(left.operand), exact(code, right)
    base = _like(left, _whole(code, left))
    code.require(code.test("sge", count, 0), "a negative power of an integer")
    # With more factors than bits only 0, 1 and -1 still fit, and for them only the parity matters.
    count = code.pick(code.test("sgt", count, kind.bits + 1), code.add(code.masked(count, 1), kind.bits), count)
    total = code.counter(as_type(1, kind))

    def multiply(_: Operand) -> None:
        code.put(total, _whole(code, _ring(code, "Mult", _like(left, code.get(total, kind)), base)))

    code.repeat(count, multiply)
    return _like(left, code.get(total, kind))


_CHECKED: dict[str, Callable[[Code, str, Num, Num], Num]] = {
    **dict.fromkeys(_RING, _ring),
    **dict.fromkeys(_BITS, _bits),
    **dict.fromkeys(("LShift", "RShift"), _shift),
    **dict.fromkeys(("FloorDiv", "Mod"), _divide),
    "Pow": _power,
}


def whole_number(code: Code, value: Value) -> Num:
    """`int` of what already acts as an integer."""
    return replace(value if isinstance(value, Num) and value.kind == "long" else as_int(code, value), blurred=False)


def magnitude(code: Code, value: Value) -> Num:
    if isinstance(value, Num) and value.kind == "float":
        return Num("float", code.unary(ops.ABS, value.operand))
    number = whole_number(code, value)
    if code.target.long is Lengthened.EVERYTHING:
        number = _lengthened(code, number)
    found = code.unary(ops.ABS, _whole(code, number))
    return _like(number, found, code.test("slt", found, 0))


def count_bits(code: Code, value: Value, significant: bool) -> Value:
    """`bit_length` if `significant`, or else `bit_count`."""
    operand = _whole(code, magnitude(code, value))
    counted = code.resized(code.unary(ops.LEADING_ZEROS if significant else ops.ONES, operand), I64)
    return Num("int", code.sub(type_of(operand).bits, counted) if significant else counted)
