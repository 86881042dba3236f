"""Python's arithmetic on machine numbers. In rules, a result is either right or a fault, never wrapped."""

import operator
from collections.abc import Callable
from typing import Any

from zermelo.compiler.backend.code import Code, literal
from zermelo.compiler.backend.storage import converted
from zermelo.compiler.frontend.values import Num, Value, as_int, as_num, class_of, exact
from zermelo.compiler.shapes import FLOAT, Scalar, Unsupported

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
}
_RING = {"Add": "add", "Sub": "sub", "Mult": "mul"}
_BITS = {"BitAnd": "and", "BitOr": "or", "BitXor": "xor"}
_WRAPPING = {**_RING, **_BITS, "LShift": "shl", "RShift": "ashr"}


def common(code: Code, left: Value, right: Value) -> tuple[Scalar, str, str] | None:
    """Both operands as floats or as wide integers, if either is one."""
    for one in (left, right):
        if isinstance(one, Num) and one.kind in ("float", "wide"):
            shape = Scalar(one.kind, one.size)
            return shape, converted(code, as_num(code, left), shape), converted(code, as_num(code, right), shape)
    return None


def arithmetic(code: Code, name: str, left: Value, right: Value, wrapping: bool = False) -> Value:
    """`wrapping` is for kernels, which hash with overflow and may use floats."""
    if name == "Div" and wrapping:
        left = Num("float", converted(code, as_num(code, left), FLOAT))
    if pair := common(code, left, right):
        shape, first, second = pair
        if shape.kind == "float":
            return Num("float", code.op(f"f{(_RING | {'Div': 'div'})[name]} double {first}, {second}"))
        return Num("wide", code.op(f"{_WRAPPING[name]} i{8 * shape.size} {first}, {second}"), size=shape.size)
    if name in _BITS and class_of(left) is bool and class_of(right) is bool:
        return Num("bool", code.op(f"{_BITS[name]} i1 {as_num(code, left).operand}, {as_num(code, right).operand}"))
    if wrapping and name in _WRAPPING:
        return Num("int", code.op(f"{_WRAPPING[name]} i64 {exact(code, left)}, {exact(code, right)}"))
    if name not in _CHECKED:
        raise Unsupported("`/`, which gives a float" if name == "Div" else f"the operator {name}")
    return _CHECKED[name](code, name, as_int(code, left), as_int(code, right))


def _ring(code: Code, name: str, left: Num, right: Num) -> Num:
    pair = code.llvm(f"s{_RING[name]}.with.overflow.i64", "{i64, i1}", f"i64 {left.operand}", f"i64 {right.operand}")
    spilled = code.either(code.op(f"extractvalue {{i64, i1}} {pair}, 1"), code.either(left.spilled, right.spilled))
    return Num("int", code.op(f"{_RING[name]} i64 {left.operand}, {right.operand}"), spilled=spilled)


def _bits(code: Code, name: str, left: Num, right: Num) -> Num:
    spilled = code.either(left.spilled, right.spilled)
    if name == "BitAnd" and spilled != "false":
        # An exact mask that is not negative clears every bit past 63, which is how bitboards stay exact.
        for mask in (left, right):
            known = literal(mask.operand)
            negative = code.test("slt", mask.operand, 0) if known is None else str(known < 0).lower()
            spilled = code.both(spilled, code.either(mask.spilled, negative))
    return Num("int", code.op(f"{_BITS[name]} i64 {left.operand}, {right.operand}"), spilled=spilled)


def _shift(code: Code, name: str, left: Num, right: Num) -> Num:
    count = exact(code, right)
    code.require(code.test("sge", count, 0), "a negative shift")
    far = code.test("sgt", count, 63)
    count = code.pick(far, 63, count)
    if name == "RShift":
        return Num("int", code.op(f"ashr i64 {exact(code, left)}, {count}"))
    low = code.pick(far, 0, code.op(f"shl i64 {left.operand}, {count}"))
    lost = code.test("ne", code.op(f"ashr i64 {low}, {count}"), left.operand)
    return Num("int", low, spilled=code.either(lost, left.spilled))


def _divide(code: Code, name: str, left: Num, right: Num) -> Num:
    top, bottom = exact(code, left), exact(code, right)
    code.require(code.test("ne", bottom, 0), "division by zero")
    code.require(code.either(code.test("ne", bottom, -1), code.test("ne", top, -(1 << 63))), "an integer past 64 bits")
    rest = code.op(f"srem i64 {top}, {bottom}")
    # The machine rounds toward zero, and Python toward minus infinity.
    adjust = code.both(code.test("ne", rest, 0), code.test("slt", code.op(f"xor i64 {rest}, {bottom}"), 0))
    if name == "Mod":
        return Num("int", code.add(rest, code.pick(adjust, bottom, 0)))
    return Num("int", code.add(code.op(f"sdiv i64 {top}, {bottom}"), code.pick(adjust, -1, 0)))


def _power(code: Code, name: str, left: Num, right: Num) -> Num:
    base, count = Num("int", exact(code, left)), exact(code, right)
    code.require(code.test("sge", count, 0), "a negative power")
    # Past 64 factors only 0, 1 and -1 still fit, and for them only the parity matters.
    count = code.pick(code.test("sgt", count, 65), code.add(code.op(f"and i64 {count}, 1"), 64), count)
    total = code.counter("1")
    code.repeat(count, lambda _: code.put(total, exact(code, _ring(code, "Mult", Num("int", code.get(total)), base))))
    return Num("int", code.get(total))


_CHECKED: dict[str, Callable[[Code, str, Num, Num], Num]] = {
    **dict.fromkeys(_RING, _ring),
    **dict.fromkeys(_BITS, _bits),
    **dict.fromkeys(("LShift", "RShift"), _shift),
    **dict.fromkeys(("FloorDiv", "Mod"), _divide),
    "Pow": _power,
}


def magnitude(code: Code, value: Value) -> Num:
    if isinstance(value, Num) and value.kind == "float":
        return Num("float", code.llvm("fabs.f64", "double", f"double {value.operand}"))
    operand = exact(code, value)
    found = code.llvm("abs.i64", "i64", f"i64 {operand}", "i1 false")
    return Num("int", found, spilled=code.test("eq", operand, -(1 << 63)))
