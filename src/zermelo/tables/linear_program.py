"""Exact linear programs. Floats propose a basis; exact arithmetic proves it, or repairs it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from zermelo.model.limits import Limits
from zermelo.model.table import Integers
from zermelo.tables.lifting import lifted
from zermelo.tables.simplex import Basis, Tableau

SMALL_PROGRAM = 400  # cells; up to here, exact pivoting from scratch is quicker than asking floats


class Vector(NamedTuple):
    """Fractions over one positive denominator."""

    tops: list[Any]
    bottom: Any

    @classmethod
    def near(cls, weights: Any) -> "Vector":
        """An exact mix near some rough weights."""
        weights = np.nan_to_num(weights, posinf=0).clip(0) + 1e-300
        return cls(np.rint(weights / weights.max() * 2.0**40).astype(np.int64).tolist(), 1).normalized()

    def fractions(self) -> tuple[Fraction, ...]:
        zero, bottom = Fraction(0), int(self.bottom)
        return tuple(Fraction(int(top), bottom) if top else zero for top in self.tops)

    def normalized(self) -> "Vector":
        return Vector(self.tops, sum(self.tops))

    def support(self) -> list[int]:
        return [index for index, top in enumerate(self.tops) if top]


def to_flint(matrix: Integers) -> Any:
    return fmpz_mat(*matrix.shape, matrix.ravel().tolist())


def times(matrix: Integers, vector: Vector) -> list[Any]:
    """`matrix @ vector`, over the vector's denominator."""
    used = vector.support()
    found: list[Any] = (to_flint(matrix[:, used]) * fmpz_mat(len(used), 1, [vector.tops[j] for j in used])).entries()
    return found


def solved(square: Any, targets: Sequence[Any], places: Sequence[int], size: int) -> Vector | None:
    """The solution of a square system, spread over `places` in a longer vector. None if it is singular."""
    if not places:
        return _spread([], fmpz(1), places, size)
    try:
        found, bottom = square.solve(fmpz_mat(len(places), 1, list(targets))).numer_denom()
    except ZeroDivisionError:
        return None
    return _spread(found.entries(), bottom, places, size)


def _spread(tops: list[Any], bottom: Any, places: Sequence[int], size: int) -> Vector:
    known, zero = dict(zip(places, tops)), fmpz(0)
    return Vector([known.get(place, zero) for place in range(size)], bottom)


def prove(matrix: Integers, limits: list[int], gains: list[int], basis: Basis) -> tuple[Vector, Vector] | None:
    """The basis's solution and prices, if both are feasible: then weak duality makes them optimal."""
    x, y = _solution_and_prices(matrix, limits, gains, basis)
    if x is None or y is None or min(x.tops) < 0 or min(y.tops) < 0:
        return None

    columns, rows = basis
    loose = sorted(set(range(len(limits))) - set(rows))
    if any(got > limits[row] * x.bottom for row, got in zip(loose, times(matrix[loose], x))):
        return None
    unused = sorted(set(range(len(gains))) - set(columns))
    if any(got < gains[column] * y.bottom for column, got in zip(unused, times(matrix.T[unused], y))):
        return None
    return x, y


def _solution_and_prices(
    matrix: Integers, limits: list[int], gains: list[int], basis: Basis
) -> tuple[Vector | None, Vector | None]:
    """Both are None where it is no basis."""
    columns, rows = basis
    if len(columns) != len(rows):
        return None, None
    square = matrix[np.ix_(rows, columns)]
    exact = to_flint(square)
    own_limits, own_gains = [limits[row] for row in rows], [gains[column] for column in columns]

    if quick := lifted(square, exact, own_limits, own_gains):
        tops, prices, bottom = quick
        return _spread(tops, bottom, columns, len(gains)), _spread(prices, bottom, rows, len(limits))
    return solved(exact, own_limits, columns, len(gains)), solved(exact.transpose(), own_gains, rows, len(limits))


def floats(matrix: Integers, by: Any) -> Any:
    """`matrix / by`, which is right even where the integers are past the floats' range."""
    return (matrix / by).astype(np.float64)


class LinearProgram:
    """`matrix @ x <= limits / over, x >= 0`, feasible and bounded. Each new objective starts from the last basis."""

    def __init__(self, matrix: Integers, limits: list[int], clock: Limits, over: int = 1) -> None:
        self.matrix, self.limits, self.clock, self.over = matrix, limits, clock, over

    def maximize(self, gains: list[int]) -> tuple[Vector, Vector]:
        """An optimal x, and the constraints' prices."""
        basis = self._propose(gains) if self.matrix.size > SMALL_PROGRAM else None
        if basis and (proved := prove(self.matrix, self.limits, gains, basis)):
            x, prices = proved
            return Vector(x.tops, x.bottom * self.over), prices

        tableau = Tableau(self.matrix.tolist(), self.limits, gains)
        if basis:
            tableau.enter(*basis, self.clock)
        tableau.optimize(self.clock)
        return Vector(tableau.primal(), tableau.scale * self.over), Vector(tableau.dual(), tableau.scale)

    def _propose(self, gains: list[int]) -> Basis | None:
        from zermelo.tables.highs import last_basis, run

        self.clock.check("solving a linear program")
        largest = max(map(abs, gains)) or 1
        self._highs.changeColsCost(len(gains), np.arange(len(gains)), np.array([-gain / largest for gain in gains]))
        run(self._highs, self.clock)
        return last_basis(self._highs) if self._highs.getBasis().valid else None

    @cached_property
    def _highs(self) -> Any:
        """The constraints in floats, each divided by its largest number."""
        from zermelo.tables.highs import with_constraints

        tops = np.abs(self.matrix).max(axis=1)
        sizes = [max(int(top), abs(limit) // self.over, 1) for top, limit in zip(tops, self.limits)]
        divisors = np.array(sizes, dtype=self.matrix.dtype if max(sizes) < 1 << 62 else object)
        limits = np.array([limit / (size * self.over) for limit, size in zip(self.limits, sizes)])
        return with_constraints(floats(self.matrix, divisors[:, None]), limits, 1e-9)
