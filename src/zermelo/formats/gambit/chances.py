"""A chance node's probabilities, which other programs print as floats."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from zermelo.formats.gambit.tokens import Tokens
from zermelo.model.numbers import simplest_between, written

_ROUNDED, _SCALED, _FULL = 3, 6, 12  # significant digits; a shorter decimal is taken at its word
_PRECISION = Fraction(1, 2**51)
_AS_FRACTIONS = "Chances that were printed as floats are read as the simple fractions beside them, such as 1/3."
_AS_SCALED = "Chances that were printed as floats, and added up to nearly 1, are scaled to add up to 1."


class Printed(NamedTuple):
    number: Fraction
    digits: int = 0  # significant ones, in a decimal
    unit: Fraction = Fraction(0)  # of its last place

    def slack(self, digits: int) -> Fraction:
        """How far the number that was printed may be, if it has so many digits."""
        if self.digits < digits:
            return Fraction(0)
        return max(self.unit, self.number * _PRECISION) if self.digits >= _SCALED else self.unit / 2


def printed(tokens: Tokens) -> Printed:
    text, number = tokens.ahead, Fraction(tokens.number())
    if "/" in text or not 0 < number < 1:
        return Printed(number)
    _, digits, exponent = Decimal(text).normalize().as_tuple()
    return Printed(number, len(digits), Fraction(10) ** int(exponent))


def chances(given: list[Printed], tokens: Tokens) -> tuple[tuple[Fraction, ...], str]:
    """With a note, if they are not just as they were written."""
    numbers = tuple(one.number for one in given)
    total = sum(numbers, Fraction(0))
    if all(number >= 0 for number in numbers):
        for digits in (_FULL,) if total == 1 else (_FULL, _SCALED, _ROUNDED):
            simple = tuple(_simplest(one.number, one.slack(digits)) for one in given)
            if simple != numbers and sum(simple) == 1:
                return simple, _AS_FRACTIONS
        if total == 1 or not given:
            return numbers, ""
        if abs(total - 1) <= sum(one.slack(_SCALED) for one in given):
            return tuple(number / total for number in numbers), _AS_SCALED
    tokens.fail(f"chance's probabilities must be 0 or more and add up to 1, but they add up to {written(total)}")


def _simplest(number: Fraction, slack: Fraction) -> Fraction:
    """Any number has some fraction near it, so one counts only where it is much simpler than luck would give."""
    simple = Fraction(simplest_between(number - slack, number + slack)) if slack else number
    return simple if simple.denominator**2 * slack * 10 <= 1 else number
