"""Sums and means in floats that are never above the true ones."""

import math
from fractions import Fraction

from zermelo.compiler.marks import kernel

HUGE = 1e300
_ROUNDING = 2.0**-52


@kernel
def mean_below(total: float, mass: float, least: float, most: float, terms: int) -> float:
    return max(least, total / mass - (terms + 2) * _ROUNDING * max(most, -least) - 1.0 / HUGE)


@kernel
def sum_below(floor: float, gain: float) -> float:
    """`gain` may itself have been rounded, twice."""
    return floor + gain - 3.0 * _ROUNDING * (abs(floor) + abs(gain)) if gain != 0.0 else floor


def below(number: Fraction) -> float:
    nearest = float(number)
    return nearest if nearest <= number else math.nextafter(nearest, -math.inf)
