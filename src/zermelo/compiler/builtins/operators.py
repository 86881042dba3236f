"""Python's operators, on whatever their operands turn out to be."""

import operator
from collections.abc import Callable
from typing import Any

from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.integers import arithmetic
from zermelo.compiler.builtins.sequences import fresh, frozen, iterate
from zermelo.compiler.classes import acts_as_integer, has_known_equality
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.protocols import ask, by_either, invoke, special
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import (
    Box,
    Const,
    Display,
    Num,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    is_open,
    is_scalar,
    is_text,
    lift,
    record,
)
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.joins import join_all
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import copied, item_shape, new_list, view
from zermelo.compiler.lowering.words import letters
from zermelo.compiler.runtime.floats import quotient
from zermelo.compiler.shapes import Unsupported

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "MatMult": operator.matmul,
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
UNARY: dict[str, tuple[Callable[[Any], Any], str, int]] = {  # with the same for integers, as `number operator operand`
    "USub": (operator.neg, "Sub", 0),
    "UAdd": (operator.pos, "Add", 0),
    "Invert": (operator.invert, "BitXor", -1),
}


def _word(name: str) -> str:
    return OPERATORS[name].__name__.rstrip("_")


def binary(code: Code, name: str, left: Value, right: Value, wrapping: bool = False) -> Value:
    site = code.site
    if isinstance(left, Const) and isinstance(right, Const):
        result = fold(code, OPERATORS[name], left.thing, right.thing)
        return lift(result.thing, True) if wrapping and isinstance(result, Const) else fresh(code, result, site)
    if isinstance(right, Display) and len(right.members) == 1 and class_of(left) in (set, frozenset):
        if method := {"BitOr": "_with", "Sub": "_less"}.get(name):
            return ask(code, left, method, right.members[0])
    if name == "Mod" and isinstance(left, Const) and type(left.thing) is str:
        from zermelo.compiler.builtins.formatting import interpolated  # which joins its pieces with `+`

        return interpolated(code, left.thing, right)
    if isinstance(left, Box) and isinstance(right, Box):
        return specialised(code, name, [left, right], lambda *pair: _by_cases(code, name, pair[0], pair[1], wrapping))
    if is_open(left) or is_open(right):
        return _by_cases(code, name, left, right, wrapping)
    for one in (left, right):
        if isinstance(one, Const) and is_scalar(one) and not _has_known_operators(one.thing):
            raise Unsupported(f"arithmetic with {described(one)}")
    answer = by_either(code, f"__{_word(name)}__", f"__r{_word(name)}__", left, right, compares=False)
    if answer is not None:
        return answer
    code.site = site
    if _is_number(left) and _is_number(right):
        if name == "Div" and not wrapping:
            return invoke(code, quotient, left, right)
        return arithmetic(code, name, left, right, wrapping)
    return _on_sequences(code, name, left, right)


def _by_cases(code: Code, name: str, left: Value, right: Value, wrapping: bool) -> Value:
    """Constants of a built-in type are not folded one by one here, since in a loop that could make more without end."""
    if is_open(left):
        return cases(code, left, lambda one: binary(code, name, one, right, wrapping), many=0)
    return cases(code, right, lambda one: binary(code, name, left, one, wrapping), many=0)


def _has_known_operators(thing: Any) -> bool:
    if acts_as_integer(thing):
        return True
    return has_known_equality(thing) and not isinstance(thing, int) and not hasattr(thing, "_flag_mask_")


def _is_number(value: Value) -> bool:
    return isinstance(value, Num) or (isinstance(value, Const) and acts_as_integer(value.thing))


def _sequence_class(value: Value) -> type | None:
    cls = str if is_text(value) else class_of(value)
    if issubclass(cls, tuple):
        return tuple
    return cls if cls in (list, str) else None


def _on_sequences(code: Code, name: str, left: Value, right: Value) -> Value:
    first, second = _sequence_class(left), _sequence_class(right)
    if name == "Add" and first and first is second:
        return joined(code, first, [left, right])
    items, times = (left, right) if first else (right, left)
    if name == "Mult" and (cls := first or second) and _is_number(times):
        return _repeated(code, cls, items, exact(code, times))
    if first is str and name == "Mod":
        raise Unsupported("`%` with a format that varies")
    code.fail("TypeError")


def joined(code: Code, cls: type, parts: list[Value]) -> Value:
    if cls is list:
        return new_list(code, code.cell(code.site), *parts)
    fields = [fields_of(part) for part in parts]
    if cls is tuple and all(one is not None for one in fields):
        return record(tuple, [field for one in fields for field in one or ()])
    return copied(code, cls, join_all(item_shape(code, part) for part in parts), parts)


def _repeated(code: Code, cls: type, items: Value, count: Operand) -> Value:
    row = letters(view(code, items)) if cls is str else items
    result = lists.collect(code, code.site, lambda body: code.repeat(count, lambda _: iterate(code, row, body)))
    return result if cls is list else frozen(code, result, cls)


def unary(code: Code, name: str, operand: Value, wrapping: bool) -> Value:
    function, plain, number = UNARY[name]

    def apply(one: Value) -> Value:
        if isinstance(one, Const):
            return fresh(code, fold(code, function, one.thing), code.site)
        if method := special(one, f"__{function.__name__}__"):
            return invoke(code, method, one)
        if not isinstance(one, Num):
            code.fail("TypeError")
        return arithmetic(code, plain, Const(number), one, wrapping)

    return cases(code, operand, apply, many=0)


def updated(code: Code, name: str, old: Value, change: Value, wrapping: bool) -> Value:
    """`old += change` and the like, which change a list or a set in place."""

    def apply(one: Value) -> Value:
        in_place = f"__i{_word(name)}__"
        if method := special(one, in_place):
            return invoke(code, method, one, change)
        if hasattr(class_of(one), in_place):
            raise Unsupported(f"changing {described(one)} in place")
        return binary(code, name, one, change, wrapping)

    return cases(code, old, apply, many=0)
