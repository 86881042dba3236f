"""Floats, bit for bit. The machine does what IEEE 754 defines, and Python itself is asked for the rest."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from zermelo.compiler.marks import STAND_INS, kernel, models, stands_in_for
from zermelo.compiler.runtime.primitives import asked, made, real

_EXACT = 1 << 53


@kernel
def wrapped(bare: float) -> Any:
    assert bare == bare, "a float that is not a number"
    return made(float, bare)


@kernel
def _bare(number: Any) -> Any:
    return number._value if isinstance(number, float) else real(number)


@kernel
def _exactly(number: Any) -> Any:
    assert isinstance(number, float) or -_EXACT <= number <= _EXACT, "an integer that no float is equal to"
    return _bare(number)


@kernel
def _divided(top: float, bottom: float) -> Any:
    if bottom == 0:
        raise ZeroDivisionError
    return top / bottom


@kernel
def quotient(top: int, bottom: int) -> Any:
    return wrapped(_divided(_exactly(top), _exactly(bottom)))


def _by_python(function: Callable[[float, float], Any], divides: bool) -> Callable[[float, float], Any]:
    @kernel
    def operation(left: float, right: float) -> Any:
        if divides and right == 0:
            raise ZeroDivisionError
        return asked(function, float, left, right)._value

    return operation


def _both_ways(operation: Callable[[float, float], Any]) -> tuple[Callable[[Any, Any], Any], ...]:
    def forward(self: Any, other: Any) -> Any:
        return wrapped(operation(_bare(self), _bare(other))) if isinstance(other, int | float) else NotImplemented

    def backward(self: Any, other: Any) -> Any:
        return wrapped(operation(_bare(other), _bare(self))) if isinstance(other, int | float) else NotImplemented

    return forward, backward


def _comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        return relation(_bare(self), _exactly(other)) if isinstance(other, int | float) else NotImplemented

    return compare


@kernel
def _sum(left: float, right: float) -> float:
    return left + right


@kernel
def _difference(left: float, right: float) -> float:
    return left - right


@kernel
def _product(left: float, right: float) -> float:
    return left * right


@models(float)
@kernel
class Float:
    _value: float

    __add__, __radd__ = _both_ways(_sum)
    __sub__, __rsub__ = _both_ways(_difference)
    __mul__, __rmul__ = _both_ways(_product)
    __truediv__, __rtruediv__ = _both_ways(_divided)
    __floordiv__, __rfloordiv__ = _both_ways(_by_python(operator.floordiv, True))
    __mod__, __rmod__ = _both_ways(_by_python(operator.mod, True))
    __pow__, __rpow__ = _both_ways(_by_python(operator.pow, False))
    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.lt, operator.le, operator.gt, operator.ge)
    )

    def __neg__(self) -> Any:
        return wrapped(self._value * -1.0)

    def __pos__(self) -> Any:
        return self

    def __float__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return wrapped(abs(self._value))

    def __bool__(self) -> bool:
        return self._value != 0

    def __hash__(self) -> Any:
        return asked(hash, int, self._value)

    def __int__(self) -> int:
        assert abs(self._value) < 1e18, "an integer past 64 bits"
        return int(self._value)

    __trunc__ = __int__

    def __floor__(self) -> int:
        return int(self) - (real(int(self)) > self._value)

    def __ceil__(self) -> int:
        return int(self) + (real(int(self)) < self._value)

    def __round__(self, digits: Any = None) -> Any:
        if digits is not None:
            return asked(round, float, self._value, digits + 0)
        below = self.__floor__()
        rest = self._value - real(below)
        return below + (rest > 0.5 or (rest == 0.5 and below & 1 == 1))

    def is_integer(self) -> bool:
        return real(int(self)) == self._value


def whole_if_possible(number: Any) -> Any:
    return int(number) if abs(number) < _EXACT and int(number) == number else number


def as_float(number: Any, /) -> Any:
    """`float`."""
    return wrapped(real(number)) if isinstance(number, int) else number.__float__()


def _of_one(function: Callable[[float], float]) -> Callable[[Any], Any]:
    def stand_in(number: Any, /) -> Any:
        return asked(function, float, _bare(as_float(number)))

    return stand_in


def _of_two(function: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    def stand_in(first: Any, second: Any, /) -> Any:
        return asked(function, float, _bare(as_float(first)), _bare(as_float(second)))

    return stand_in


STAND_INS.update({one: _of_one(one) for one in (math.sqrt, math.exp, math.log2, math.log10, math.tanh, math.fabs)})
STAND_INS.update({one: _of_two(one) for one in (math.pow, math.hypot, math.copysign, math.atan2, math.fmod)})


@stands_in_for(math.log)
def log(number: Any, base: Any = None, /) -> Any:
    bare = _bare(as_float(number))
    return asked(math.log, float, bare) if base is None else asked(math.log, float, bare, _bare(as_float(base)))


@stands_in_for(math.floor)
def floor(number: Any, /) -> Any:
    return number + 0 if isinstance(number, int) else number.__floor__()


@stands_in_for(math.ceil)
def ceil(number: Any, /) -> Any:
    return number + 0 if isinstance(number, int) else number.__ceil__()


@stands_in_for(math.trunc)
def trunc(number: Any, /) -> Any:
    return number + 0 if isinstance(number, int) else number.__trunc__()


@stands_in_for(math.isinf)
def isinf(number: Any, /) -> Any:
    return abs(as_float(number)) == math.inf


@stands_in_for(math.isclose)
def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    assert rel_tol >= 0 and abs_tol >= 0
    if float(a) == float(b) or isinf(a) or isinf(b):
        return float(a) == float(b)
    gap = abs(float(b) - float(a))
    return gap <= abs(rel_tol * float(b)) or gap <= abs(rel_tol * float(a)) or gap <= abs_tol


@stands_in_for(math.fsum)
def fsum(numbers: Any, /) -> Any:
    """The exact sum is kept as floats that do not overlap (Shewchuk), and then rounded once."""
    parts: list[float] = []
    for number in numbers:
        carried, kept = float(number), []
        for part in parts:
            carried, lost = _added_exactly(carried, part)
            if lost:
                kept.append(lost)
        parts = [*kept, carried] if carried else kept
    total, lost = parts.pop() if parts else 0.0, 0.0
    while parts and not lost:
        total, lost = _added_exactly(total, parts.pop())
    leaning = len(parts) > 0 and (lost < 0) == (parts[-1] < 0)
    return total + 2 * lost if leaning and total + 2 * lost - total == 2 * lost else total


def _added_exactly(first: float, second: float) -> tuple[float, float]:
    total = first + second
    assert not isinf(total), "a sum that is infinite"
    share = total - first
    return total, (first - (total - share)) + (second - share)


def corrected_sum(numbers: Any, start: Any) -> Any:
    """`sum` from Python 3.12 on, which makes up for the rounding of each float that it adds (Neumaier).

    From 3.14 on it does so for integers too.
    """
    total, lost, plain = start, 0.0, type(start) is int or type(start) is float
    for number in numbers:
        is_corrected = type(number) is float or (sys.version_info >= (3, 14) and isinstance(number, int))
        if plain and type(total) is float and is_corrected:
            addend = float(number)
            larger, smaller = (total, addend) if abs(total) >= abs(addend) else (addend, total)
            assert not isinf(total + number), "a sum that is infinite"
            lost += (larger - (total + number)) + smaller
        elif not isinstance(number, int | float):
            assert not lost, "a sum of floats and other numbers"
            plain = False
        total = total + number
    return total + lost if lost else total


@stands_in_for(round)
def rounded(number: Any, ndigits: Any = None) -> Any:
    if isinstance(number, int):
        return number + 0 if ndigits is None else asked(round, int, number + 0, ndigits + 0)
    return number.__round__() if ndigits is None else number.__round__(ndigits)
