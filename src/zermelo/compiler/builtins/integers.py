"""Python's integers on machine words. In rules, a result is either right or a fault, never wrapped.

They have 64 bits, or 128 where an operand has or the target asks for it.
"""

from collections.abc import Callable
from dataclasses import replace

from zermelo.compiler.frontend.values import Const, Num, Value, as_int, as_num, class_of, exact
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import as_long, converted
from zermelo.compiler.shapes import FLOAT, LONG, Scalar

_RING = {"Add": "add", "Sub": "sub", "Mult": "mul"}
_BITS = {"BitAnd": "and", "BitOr": "or", "BitXor": "xor"}
_WRAPPING = {**_RING, **_BITS, "LShift": "shl", "RShift": "ashr"}


def _is_long(value: Value) -> bool:
    if isinstance(value, Const):
        return type(value.thing) is int and not -(1 << 63) <= value.thing < 1 << 63
    return isinstance(value, Num) and value.kind == "long"


def common(code: Code, left: Value, right: Value) -> tuple[Scalar, str, str] | None:
    """Both operands as floats or as wider integers, if either is one."""
    for one in (left, right):
        if isinstance(one, Num) and one.kind in ("float", "wide"):
            shape = Scalar(one.kind, one.size)
            return shape, converted(code, as_num(code, left), shape), converted(code, as_num(code, right), shape)
    return (LONG, as_long(code, left), as_long(code, right)) if _is_long(left) or _is_long(right) else None


def arithmetic(code: Code, name: str, left: Value, right: Value, wrapping: bool = False) -> Value:
    """`wrapping` is for kernels, which hash with overflow and may use floats."""
    if name == "Div":
        left = Num("float", converted(code, as_num(code, left), FLOAT))
    if any(isinstance(one, Num) and one.kind in ("float", "wide") for one in (left, right)):
        shape, first, second = common(code, left, right) or (FLOAT, "", "")
        if shape.kind == "float":
            return Num("float", code.op(f"f{(_RING | {'Div': 'div'})[name]} double {first}, {second}"))
        return Num("wide", code.op(f"{_WRAPPING[name]} i{8 * shape.size} {first}, {second}"), size=shape.size)
    if name in _BITS and class_of(left) is bool and class_of(right) is bool:
        return Num("bool", code.op(f"{_BITS[name]} i1 {as_num(code, left).operand}, {as_num(code, right).operand}"))
    if wrapping and name in _WRAPPING:
        return Num("int", code.op(f"{_WRAPPING[name]} i64 {exact(code, left)}, {exact(code, right)}"))
    if name not in _CHECKED:
        code.fail("TypeError")
    result = _CHECKED[name](code, name, *_operands(code, name, left, right, wrapping))
    blurred = name in _BITS and all(class_of(one) is bool or getattr(one, "blurred", False) for one in (left, right))
    return replace(result, blurred=True) if blurred else result


def _operands(code: Code, name: str, left: Value, right: Value, wrapping: bool) -> tuple[Num, Num]:
    """A constant past 64 bits is cut short unless the target is long, since it may only be a mask."""
    asked = (
        code.target.long and not wrapping and (name in ("LShift", "Mult", "Pow") or _is_long(left) or _is_long(right))
    )
    if asked or any(isinstance(one, Num) and one.kind == "long" for one in (left, right)):
        return _lengthened(code, left), _lengthened(code, right)
    return as_int(code, left), as_int(code, right)


def _lengthened(code: Code, value: Value) -> Num:
    if isinstance(value, Num) and value.kind == "long":
        return value
    if isinstance(value, Const) and type(value.thing) is int:
        low = (value.thing + (1 << 127)) % (1 << 128) - (1 << 127)
        return Num("long", str(low), spilled=str(low != value.thing).lower(), size=LONG.size)
    return Num("long", as_long(code, value), size=LONG.size)


def _type(number: Num) -> str:
    return f"i{8 * number.size}"


def _whole(code: Code, number: Num) -> str:
    return as_long(code, number) if number.kind == "long" else exact(code, number)


def _test(code: Code, relation: str, like: Num, left: str, right: str | int) -> str:
    return code.op(f"icmp {relation} {_type(like)} {left}, {right}")


def _like(number: Num, operand: str, spilled: str = "false") -> Num:
    return Num(number.kind, operand, spilled=spilled, size=number.size)


def _ring(code: Code, name: str, left: Num, right: Num) -> Num:
    kind = _type(left)
    pair = f"{{{kind}, i1}}"
    both = code.llvm(f"s{_RING[name]}.with.overflow.{kind}", pair, f"{kind} {left.operand}", f"{kind} {right.operand}")
    spilled = code.either(code.op(f"extractvalue {pair} {both}, 1"), code.either(left.spilled, right.spilled))
    return _like(left, code.op(f"{_RING[name]} {kind} {left.operand}, {right.operand}"), spilled)


def _bits(code: Code, name: str, left: Num, right: Num) -> Num:
    spilled = code.either(left.spilled, right.spilled)
    if name == "BitAnd" and spilled != "false":
        # An exact mask that is not negative clears every bit past the word, which is how bitboards stay exact.
        for mask in (left, right):
            spilled = code.both(spilled, code.either(mask.spilled, _test(code, "slt", mask, mask.operand, 0)))
    return _like(left, code.op(f"{_BITS[name]} {_type(left)} {left.operand}, {right.operand}"), spilled)


def _shift(code: Code, name: str, left: Num, right: Num) -> Num:
    kind, last, count = _type(left), 8 * left.size - 1, _whole(code, right)
    code.require(_test(code, "sge", left, count, 0), ValueError)
    far = _test(code, "sgt", left, count, last)
    count = code.pick(far, last, count, kind)
    if name == "RShift":
        return _like(left, code.op(f"ashr {kind} {_whole(code, left)}, {count}"))
    low = code.pick(far, 0, code.op(f"shl {kind} {left.operand}, {count}"), kind)
    lost = _test(code, "ne", left, code.op(f"ashr {kind} {low}, {count}"), left.operand)
    return _like(left, low, code.either(lost, left.spilled))


def _divide(code: Code, name: str, left: Num, right: Num) -> Num:
    kind, top, bottom = _type(left), _whole(code, left), _whole(code, right)
    code.require(_test(code, "ne", left, bottom, 0), ZeroDivisionError)
    least = _test(code, "eq", left, top, -(1 << 8 * left.size - 1))
    code.require(code.negate(code.both(least, _test(code, "eq", left, bottom, -1))), f"an integer past {kind[1:]} bits")
    quotient = code.op(f"sdiv i64 {top}, {bottom}") if left.kind == "int" else _long_quotient(code, top, bottom)
    rest = code.op(f"sub {kind} {top}, {code.op(f'mul {kind} {quotient}, {bottom}')}")
    # The machine rounds toward zero, and Python toward minus infinity.
    opposite = _test(code, "slt", left, code.op(f"xor {kind} {rest}, {bottom}"), 0)
    adjust = code.both(_test(code, "ne", left, rest, 0), opposite)
    start, step = (rest, bottom) if name == "Mod" else (quotient, "-1")
    return _like(left, code.op(f"add {kind} {start}, {code.pick(adjust, step, 0, kind)}"))


def _long_quotient(code: Code, top: str, bottom: str) -> str:
    """LLVM leaves a 128-bit division to a library that may not be loaded, but writes a wider one out itself."""
    wider = [code.op(f"sext i128 {operand} to i192") for operand in (top, bottom)]
    slots = [code.local("i192") for _ in wider]
    for slot, operand in zip(slots, wider):
        code.do(f"store volatile i192 {operand}, ptr {slot}")  # or the optimiser narrows it again
    first, second = (code.op(f"load volatile i192, ptr {slot}") for slot in slots)
    return code.op(f"trunc i192 {code.op(f'sdiv i192 {first}, {second}')} to i128")


def _power(code: Code, name: str, left: Num, right: Num) -> Num:
    kind, bits, count = _type(left), 8 * left.size, exact(code, right)
    base = _like(left, _whole(code, left))
    code.require(code.test("sge", count, 0), "a negative power of an integer")
    # With more factors than bits only 0, 1 and -1 still fit, and for them only the parity matters.
    count = code.pick(code.test("sgt", count, bits + 1), code.add(code.op(f"and i64 {count}, 1"), bits), count)
    total = code.counter("1", kind)

    def multiply(_: str) -> None:
        code.put(total, _whole(code, _ring(code, "Mult", _like(left, code.get(total, kind)), base)), kind)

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
        return Num("float", code.llvm("fabs.f64", "double", f"double {value.operand}"))
    number = whole_number(code, value)
    kind, operand = _type(number), _whole(code, number)
    found = code.llvm(f"abs.{kind}", kind, f"{kind} {operand}", "i1 false")
    return _like(number, found, _test(code, "slt", number, found, 0))


def count_bits(code: Code, value: Value, significant: bool) -> Value:
    """`bit_length` if `significant`, or else `bit_count`."""
    number = magnitude(code, value)
    kind = _type(number)
    operand = f"{kind} {_whole(code, number)}"
    if significant:
        found = code.op(f"sub {kind} {kind[1:]}, {code.llvm(f'ctlz.{kind}', kind, operand, 'i1 false')}")
    else:
        found = code.llvm(f"ctpop.{kind}", kind, operand)
    return Num("int", exact(code, _like(number, found)))
