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
    first, shift = _digits(cells, inverse, targets, step, 2 * bits + _SPARE)
    blend = Fraction(sum((place % 7 + 1) * top for place, top in enumerate(first)), 1 << shift)
    factor = blend.limit_denominator(2 << math.ceil(bits)).denominator
    bottom = fmpz(factor * _MISSED)
    second = _digits(cells.T, inverse.T, transposed_targets, step, bits + _SPARE)
    found = [
        [(bottom * top + (1 << places - 1)) >> places for top in tops] for tops, places in ((first, shift), second)
    ]
    for matrix, tops, wanted in zip((exact, exact.transpose()), found, (targets, transposed_targets)):
        if (matrix * fmpz_mat(size, 1, tops)).entries() != [bottom * one for one in wanted]:
            return None
    return found[0], found[1], bottom


def _digits(cells: Any, inverse: Any, targets: list[int], step: int, bits: float) -> tuple[list[int], int]:
    """The solution times a power of two, rounded; and that power's exponent."""
    residual, rows = np.array(targets, np.float64), []
    for _ in range(math.ceil(bits / step)):
        residual *= 2.0**step
        rows.append(np.rint(inverse @ residual).clip(-(2.0**60), 2.0**60))
        residual = (residual - cells @ rows[-1]).clip(-(2.0**60), 2.0**60)
    parts, width = np.array(rows[::-1]).astype(np.int64).astype(object), step
    while len(parts) > 1:
        parts = np.vstack([parts, 0 * parts[: len(parts) % 2]])
        parts, width = parts[::2] + (parts[1::2] << width), 2 * width
    return parts[0].tolist(), step * len(rows)
