"""Solves a large integer system, and its transpose, by Wan's numeric lifting: floats find the digits a few at a time.

Nothing here is trusted. A solution is returned only after it has been multiplied back exactly.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat

from zermelo.model.table import Integers

LEAST_SIZE = 120
_SPARE = 96  # bits
_MISSED = math.lcm(*range(1, 41))  # small factors of the denominator, which may cancel in the blend


def lifted(
    square: Integers, exact: Any, targets: list[int], transposed_targets: list[int]
) -> tuple[Any, Any, Any] | None:
    """The two solutions' numerators and their denominator. `exact` is `square` as a FLINT matrix."""
    size = len(square)
    if size < LEAST_SIZE or square.dtype == object or max(map(abs, targets + transposed_targets)) > 1:
        return None
    cells = square.astype(np.float64)
    sign, logarithm = np.linalg.slogdet(cells)
    if not sign:
        return None
    inverse, bits = np.linalg.inv(cells), max(logarithm / math.log(2), 0)

    # A step must be short enough for floats to get its digits right, and to multiply them back without rounding.
    error = np.abs(inverse @ cells - np.eye(size)).sum(axis=1).max() + 1e-18
    step = int(min(-math.log2(error) - 4, 50 - math.log2(size * np.abs(cells).max())))
    if step < 8:
        return None

    # Finding the denominator takes twice the determinant's digits. The second solution shares it, so needs only half.
    first, shift = _digits(cells, inverse, targets, step, 2 * bits + _SPARE)
    bottom = _denominator(first, shift, bits)
    tops = _numerators(first, shift, bottom)
    transposed_tops = _numerators(*_digits(cells.T, inverse.T, transposed_targets, step, bits + _SPARE), bottom)

    if _solves(exact, tops, bottom, targets) and _solves(
        exact.transpose(), transposed_tops, bottom, transposed_targets
    ):
        return tops, transposed_tops, bottom
    return None


def _denominator(scaled: list[int], shift: int, bits: float) -> Any:
    """A likely common denominator of some numbers, which are given times `2 ** shift`: that of a blend of them."""
    blend = Fraction(sum((place % 7 + 1) * top for place, top in enumerate(scaled)), 1 << shift)
    return fmpz(blend.limit_denominator(2 << math.ceil(bits)).denominator * _MISSED)


def _numerators(scaled: list[int], shift: int, bottom: Any) -> list[Any]:
    half = 1 << (shift - 1)
    return [(bottom * top + half) >> shift for top in scaled]


def _solves(matrix: Any, tops: list[Any], bottom: Any, targets: list[int]) -> bool:
    return bool((matrix * fmpz_mat(len(tops), 1, tops)).entries() == [bottom * target for target in targets])


def _digits(cells: Any, inverse: Any, targets: list[int], step: int, bits: float) -> tuple[list[int], int]:
    """The solution times a power of two, rounded; and that power's exponent."""
    residual, rows = np.array(targets, np.float64), []
    for _ in range(math.ceil(bits / step)):
        residual *= 2.0**step
        rows.append(np.rint(inverse @ residual).clip(-(2.0**60), 2.0**60))
        residual = (residual - cells @ rows[-1]).clip(-(2.0**60), 2.0**60)

    # Neighbours are joined in pairs, so that few of the sums are long.
    parts, width = np.array(rows[::-1]).astype(np.int64).astype(object), step
    while len(parts) > 1:
        parts = np.vstack([parts, 0 * parts[: len(parts) % 2]])
        parts, width = parts[::2] + (parts[1::2] << width), 2 * width
    return parts[0].tolist(), step * len(rows)
