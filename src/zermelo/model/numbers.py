"""Exact numbers, from and to the forms that people write."""

import functools
import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from zermelo.model.errors import InputError

Exact = int | Fraction
Number = int | float | Fraction | Decimal | str

MAX_EXPONENT = 10_000
_ROUNDING, _SIMPLE = Fraction(1, 10**13), 10**10  # by chance, one float in a thousand is so near so simple a fraction
_DECIMAL = r"[+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,9})?"
_SHORT = re.compile(r"(-?[0-9]{1,99})(?:\.([0-9]{1,99}))?")
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?\s*(%?)")


def parse(text: str) -> Exact | None:
    """Read `3`, `-.5`, `1e7`, `10_000`, `1/3` or `90%` exactly. None if the text is no such number."""
    if short := _SHORT.fullmatch(text):
        return _ratio(int(short[1] + short[2]), 10 ** len(short[2])) if short[2] else int(text)
    match = _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if not match:
        return None
    top, bottom = Decimal(match[1]), Decimal(match[2] or 1)
    if not bottom or any(abs(int(part.as_tuple().exponent)) > MAX_EXPONENT for part in (top, bottom)):
        return None
    value = Fraction(top)
    if match[2] or match[3]:
        value /= Fraction(bottom) * (100 if match[3] else 1)
    return value.numerator if value.denominator == 1 else value


def _ratio(top: int, bottom: int) -> Exact:
    return Fraction(top, bottom) if top % bottom else top // bottom


def exact(value: object, what: str = "The value") -> Exact:
    """The number that `value` means. A float means its shortest decimal, so 0.1 is 1/10."""
    if type(value) is int or type(value) is Fraction:
        return value
    if isinstance(value, numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    found = parse(str(value)) if isinstance(value, str | Decimal | numbers.Real) else None
    if found is None:
        raise InputError(f"{what} is {clipped(repr(value))}, which is not a finite number.")
    return found


def odds(value: object) -> Exact | None:
    """A weight. A float with a long decimal means the simple fraction beside it if there is one, so `1 / 6` is 1/6."""
    if isinstance(value, float) and 0 < value < math.inf:
        return _meant(float(value))
    try:
        return None if isinstance(value, str) else exact(value)
    except InputError:
        return None


@functools.lru_cache(maxsize=4096)
def _meant(weight: float) -> Exact:
    decimal = Fraction(exact(weight))
    if len(Decimal(repr(weight)).normalize().as_tuple().digits) <= 12:
        return decimal
    if weight < 0.5 and 1 - (1 - weight) == weight and _is_simple(rest := 1 - _meant(1 - weight)):
        return rest  # `1 - p` keeps the rounding of p, which is large beside a small result
    simple = simplest_between(decimal * (1 - _ROUNDING), decimal * (1 + _ROUNDING))
    return simple if _is_simple(simple) else decimal


def _is_simple(number: Exact) -> bool:
    return 0 < number.numerator * number.denominator <= _SIMPLE


def whole(value: object, what: str, least: int = 0, most: int | None = None) -> int:
    """A whole number within limits, or an error that names `what`."""
    number = exact(value, what)
    if number.denominator != 1 or number < least:
        raise InputError(f"{what} is {_shown(value)}; it must be a whole number, {least} or more.")
    if most is not None and number > most:
        raise InputError(f"{what} is {_shown(value)}; the limit is {most:,}.")
    return int(number)


def _shown(value: object) -> str:
    return clipped(written(value) if isinstance(value, int | Fraction) else str(value))


def clipped(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def written(value: Exact) -> str:
    """`str(value)` without Python's limit on the digits of an integer."""
    top = f"{Decimal(value.numerator):f}"
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator):f}"


def can_be_averaged(size: Any) -> Any:
    """Whether floats can square and add numbers of this size, or of each in an array."""
    return (size == 0) | ((size >= 1e-100) & (size <= 1e100))


def approximate(value: Exact | float) -> float:
    """The nearest float, which is infinite past the floats' range."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def rounded(value: Exact | float, style: str) -> str:
    """As `format` gives a float, and past the floats' range too."""
    if isinstance(value, float) or not value or 1e-300 < max(value, -value) < 1e300:
        return format(float(value), style)
    return format((Decimal(value.numerator) / value.denominator).normalize(), style)


def brief(value: Exact) -> str:
    """For reading: the exact number where it is short, else a decimal marked with `~`."""
    if max(abs(value.numerator), value.denominator) < 10**9 or (value.denominator == 1 and -(10**40) < value < 10**40):
        return str(value)
    return f"~{Decimal(value.numerator) / Decimal(value.denominator):.9g}"


def plain(value: Exact) -> str:
    """As `brief`, but a short terminating decimal stays a decimal, as it would stand in a sheet."""
    if value.denominator > 1 and 10**4 % value.denominator == 0 and -(10**9) < value < 10**9:
        return str(Decimal(value.numerator) / value.denominator)
    return brief(value)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in [low, high]."""
    if low <= 0 <= high:
        return Fraction(0)
    # Follow the two continued fractions for as long as they agree.
    (low_top, low_bottom), (high_top, high_bottom) = low.as_integer_ratio(), high.as_integer_ratio()
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while (ceiling := -(-low_top // low_bottom)) * high_bottom > high_top:
        floor = ceiling - 1
        top, bottom, last_top, last_bottom = floor * top + last_top, floor * bottom + last_bottom, top, bottom
        low_rest, high_rest = low_top - floor * low_bottom, high_top - floor * high_bottom
        low_top, low_bottom, high_top, high_bottom = high_bottom, high_rest, low_bottom, low_rest
    return Fraction(ceiling * top + last_top, ceiling * bottom + last_bottom)
