"""`complex`, as far as it is used for the squares of a board."""

import sys
from typing import Any

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import asked, made

Number = int | float | complex


def _stays_real(number: Any) -> bool:
    """From Python 3.14 on, a real number gets no imaginary 0, which shows in the sign of a zero."""
    return sys.version_info >= (3, 14) and not isinstance(number, complex)


def _as_complex(number: Any) -> Any:
    return number if isinstance(number, complex) else made(complex, float(number), 0.0)


def _hash_of(real: float, imag: float) -> int:
    return hash(complex(real, imag))


def _size_of(real: float, imag: float) -> float:
    return abs(complex(real, imag))


@models(complex)
class Complex:
    real: Any
    imag: Any

    @staticmethod
    def _fields_of(thing: complex) -> tuple[Any, ...]:
        return thing.real, thing.imag

    _parts_of = _fields_of

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return complex(*parts)

    def _parts(self) -> Any:
        return self.real, self.imag

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        return made(cls, *parts)

    @staticmethod
    def _new(cls: Any, real: Any = 0, imag: Any = 0) -> Any:
        assert isinstance(real, int | float) and isinstance(imag, int | float), "this form of complex()"
        return made(cls, float(real), float(imag))

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Number):
            return NotImplemented
        if _stays_real(other):
            return made(complex, self.real + _as_complex(other).real, self.imag)
        return made(complex, self.real + _as_complex(other).real, self.imag + _as_complex(other).imag)

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, Number):
            return NotImplemented
        return made(complex, self.real - _as_complex(other).real, self.imag - _as_complex(other).imag)

    def __rsub__(self, other: Any) -> Any:
        if not isinstance(other, Number):
            return NotImplemented
        if _stays_real(other):
            return made(complex, _as_complex(other).real - self.real, -self.imag)
        return _as_complex(other) - self

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Number):
            return NotImplemented
        real, imag = _as_complex(other).real, _as_complex(other).imag
        assert self.real.is_integer() and self.imag.is_integer() and real.is_integer() and imag.is_integer(), (
            "a product of complex numbers that are not whole, which a processor may round in its own way"
        )
        if _stays_real(other):
            return made(complex, self.real * real, self.imag * real)
        return made(complex, self.real * real - self.imag * imag, self.real * imag + self.imag * real)

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, complex):
            return self.real == other.real and self.imag == other.imag
        return self.imag == 0 and self.real == other

    def __neg__(self) -> Any:
        return made(complex, -self.real, -self.imag)

    def __bool__(self) -> Any:
        return self.real != 0 or self.imag != 0

    def __abs__(self) -> Any:
        return asked(_size_of, float, self.real._value, self.imag._value)

    def __hash__(self) -> Any:
        return asked(_hash_of, int, self.real._value, self.imag._value)

    def conjugate(self) -> Any:
        return made(complex, self.real, -self.imag)
