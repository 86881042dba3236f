"""`Fraction`, in lowest terms and within checked 64 bits."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from zermelo.compiler.marks import models, routine
from zermelo.compiler.runtime.primitives import asked, made


@routine
def _lowest(top: int, bottom: int) -> Any:
    if bottom == 0:
        raise ZeroDivisionError
    factor = math.gcd(top, bottom) * (1 if bottom > 0 else -1)
    return made(Fraction, top // factor, bottom // factor)


def _terms(number: Any) -> Any:
    return (number + 0, 1) if isinstance(number, int) else (number.numerator, number.denominator)


def _sum(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    shared = math.gcd(bottom, other_bottom)
    return _lowest(top * (other_bottom // shared) + other_top * (bottom // shared), bottom // shared * other_bottom)


def _difference(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    return _sum(top, bottom, -other_top, other_bottom)


def _product(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    return _lowest(top * other_top, bottom * other_bottom)


def _quotient(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    return _lowest(top * other_bottom, bottom * other_top)


def _whole_times(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    return (top * other_bottom) // (bottom * other_top)


def _remainder(top: int, bottom: int, other_top: int, other_bottom: int) -> Any:
    return _lowest((top * other_bottom) % (bottom * other_top), bottom * other_bottom)


def _both_ways(exact: Callable[..., Any], inexact: Callable[[Any, Any], Any]) -> tuple[Callable[[Any, Any], Any], ...]:
    def forward(self: Any, other: Any) -> Any:
        if isinstance(other, int | Fraction):
            return exact(*_terms(self), *_terms(other))
        return inexact(float(self), other) if isinstance(other, float) else NotImplemented

    def backward(self: Any, other: Any) -> Any:
        if isinstance(other, int | Fraction):
            return exact(*_terms(other), *_terms(self))
        return inexact(other, float(self)) if isinstance(other, float) else NotImplemented

    return forward, backward


def _comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        if not isinstance(other, int | float | Fraction):
            return NotImplemented
        if isinstance(other, float) and float(self) != other:  # rounding never turns an order round
            return relation(float(self), other)
        top, bottom = _terms(Fraction(other))
        return relation(self.numerator * bottom, top * self.denominator)

    return compare


def _hash_of(top: int, bottom: int) -> int:
    return hash(Fraction(top, bottom))


@models(Fraction)
class Rational:
    numerator: int
    denominator: int

    @staticmethod
    def _fields_of(thing: Fraction) -> tuple[Any, ...]:
        return thing.numerator, thing.denominator

    _parts_of = _fields_of

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return Fraction(*parts)

    def _parts(self) -> Any:
        return self.numerator, self.denominator

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        return made(cls, *parts)

    @staticmethod
    def _new(cls: Any, numerator: Any = 0, denominator: Any = None) -> Any:
        if denominator is not None:
            return _quotient(*_terms(numerator), *_terms(denominator))
        if isinstance(numerator, float):
            return asked(Fraction, Fraction, numerator._value)
        return made(Fraction, *_terms(numerator))

    __add__, __radd__ = _both_ways(_sum, operator.add)
    __sub__, __rsub__ = _both_ways(_difference, operator.sub)
    __mul__, __rmul__ = _both_ways(_product, operator.mul)
    __truediv__, __rtruediv__ = _both_ways(_quotient, operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(_whole_times, operator.floordiv)
    __mod__, __rmod__ = _both_ways(_remainder, operator.mod)
    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.lt, operator.le, operator.gt, operator.ge)
    )

    def __pow__(self, power: Any) -> Any:
        assert isinstance(power, int), "a Fraction to a power that is no integer"
        top, bottom = self.numerator ** abs(power), self.denominator ** abs(power)
        return made(Fraction, top, bottom) if power >= 0 else _lowest(bottom, top)

    def __neg__(self) -> Any:
        return made(Fraction, -self.numerator, self.denominator)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return made(Fraction, abs(self.numerator), self.denominator)

    def __bool__(self) -> bool:
        return self.numerator != 0

    def __hash__(self) -> Any:
        return asked(_hash_of, int, self.numerator, self.denominator)

    def __float__(self) -> float:
        return self.numerator / self.denominator

    def __floor__(self) -> int:
        return self.numerator // self.denominator

    def __ceil__(self) -> int:
        return -(-self.numerator // self.denominator)

    def __int__(self) -> int:
        return self.__floor__() if self.numerator > 0 else self.__ceil__()

    __trunc__ = __int__

    def __round__(self) -> int:
        below, rest = divmod(self.numerator, self.denominator)
        return below + (2 * rest > self.denominator or (2 * rest == self.denominator and below % 2 == 1))

    def as_integer_ratio(self) -> Any:
        return self.numerator, self.denominator
