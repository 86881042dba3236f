"""Exact linear programs. Floats propose a basis; exact arithmetic proves it, or repairs it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from zermelo.model.limits import Limits
from zermelo.model.table import Integers
from zermelo.tables.lifting import lifted
from zermelo.tables.simplex import Tableau

Basis = tuple[list[int], list[int]]  # the variables in use, and the constraints that bind
SMALL_PROGRAM = 400  # cells; up to here, exact pivoting from scratch is quicker than asking floats


class Vector(NamedTuple):
    """Fractions over one positive denominator."""

    tops: list[Any]
    bottom: Any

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
    columns, rows = basis
    if len(columns) != len(rows):
        return None
    square, targets = matrix[np.ix_(rows, columns)], ([limits[row] for row in rows], [gains[one] for one in columns])
    exact = to_flint(square)
    x: Vector | None
    y: Vector | None
    if quick := lifted(square, exact, *targets):
        x, y = _spread(quick[0], quick[2], columns, len(gains)), _spread(quick[1], quick[2], rows, len(limits))
    else:
        x, y = solved(exact, targets[0], columns, len(gains)), solved(exact.transpose(), targets[1], rows, len(limits))
    if x is None or y is None or min(x.tops) < 0 or min(y.tops) < 0:
        return None
    loose, unused = (sorted(set(range(count)) - set(used)) for count, used in zip(matrix.shape, (rows, columns)))
    if any(got > limits[row] * x.bottom for row, got in zip(loose, times(matrix[loose], x))):
        return None
    if any(got < gains[column] * y.bottom for column, got in zip(unused, times(matrix.T[unused], y))):
        return None
    return x, y


def floats(matrix: Integers, by: Any) -> Any:
    """`matrix / by`, which is right even where the integers are past the floats' range."""
    return (matrix / by).astype(np.float64)


class LinearProgram:
    """`matrix @ x <= limits / over, x >= 0`, feasible and bounded. Each new objective starts from the last basis."""

    def __init__(self, matrix: Integers, limits: list[int], clock: Limits, over: int = 1) -> None:
        self.matrix, self.limits, self.clock, self.over = matrix, limits, clock, over
        self._highs: Any = None

    def maximize(self, gains: list[int]) -> tuple[Vector, Vector]:
        """An optimal x, and the constraints' prices."""
        basis = self._propose(gains) if self.matrix.size > SMALL_PROGRAM else None
        if basis and (proved := prove(self.matrix, self.limits, gains, basis)):
            return Vector(proved[0].tops, proved[0].bottom * self.over), proved[1]
        tableau = Tableau(self.matrix.tolist(), self.limits, gains)
        if basis:
            tableau.enter(*basis, self.clock)
        tableau.optimize(self.clock)
        return Vector(tableau.primal(), tableau.scale * self.over), Vector(tableau.dual(), tableau.scale)

    def _propose(self, gains: list[int]) -> Basis | None:
        import highspy

        from zermelo.tables.highs import run, simplex

        self.clock.check("solving a linear program")
        height, width = self.matrix.shape
        if self._highs is None:
            sizes = [
                max(int(top), abs(limit) // self.over, 1)
                for top, limit in zip(np.abs(self.matrix).max(axis=1), self.limits)
            ]
            dense = floats(
                self.matrix, np.array(sizes, dtype=self.matrix.dtype if max(sizes) < 1 << 62 else object)[:, None]
            )
            rows, columns = np.nonzero(dense)
            self._highs = highs = simplex(1e-9)
            highs.setOptionValue("presolve", "off")
            highs.addVars(width, np.zeros(width), np.full(width, np.inf))
            uppers = np.array([limit / (size * self.over) for limit, size in zip(self.limits, sizes)])
            starts = np.searchsorted(rows, np.arange(height))
            highs.addRows(height, np.full(height, -np.inf), uppers, len(rows), starts, columns, dense[rows, columns])
        highs, largest = self._highs, max(map(abs, gains)) or 1
        highs.changeColsCost(width, np.arange(width), np.array([-gain / largest for gain in gains]))
        run(highs, self.clock)
        basis, basic = highs.getBasis(), highspy.HighsBasisStatus.kBasic
        if not basis.valid:
            return None
        return (
            [column for column, status in enumerate(basis.col_status) if status == basic],
            [row for row, status in enumerate(basis.row_status) if status != basic],
        )
