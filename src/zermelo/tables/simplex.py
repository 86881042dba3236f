"""The exact simplex method, on integers, for `A x <= b, x >= 0`."""

from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpz, fmpz_mat

from zermelo.model.limits import Limits

Basis = tuple[list[int], list[int]]  # the variables in use, and the constraints that bind
_MOST_STALLED = 20  # pivots in a row that gain nothing


class Tableau:
    """Row i reads `basic[i] = (cells[i, -1] - sum(cells[i, j] * free[j])) / scale`; the last row is the objective.

    Variables 0 to n - 1 are x, and n + i is the slack of constraint i. Every cell is a determinant of the input,
    so each division is exact (Edmonds' integer pivoting).
    """

    def __init__(self, matrix: Sequence[Sequence[Any]], limits: Sequence[Any], gains: Sequence[Any]) -> None:
        self.height, self.width = len(limits), len(gains)
        self.cells = fmpz_mat([*([*row, limit] for row, limit in zip(matrix, limits)), [*(-gain for gain in gains), 0]])
        self.scale = fmpz(1)
        self.free = list(range(self.width))
        self.basic = list(range(self.width, self.width + self.height))

    def row(self, index: int) -> list[Any]:
        return [self.cells[index, column] for column in range(self.width + 1)]

    def column(self, index: int) -> list[Any]:
        return [self.cells[row, index] for row in range(self.height + 1)]

    def pivot(self, row: int, column: int) -> None:
        across, down, pivot = self.row(row), self.column(column), self.cells[row, column]
        # With these two entries moved, one rank-one update also gets the pivot's own row and column right.
        across[column] += self.scale
        down[row] -= self.scale
        update = fmpz_mat(len(down), 1, down) * fmpz_mat(1, len(across), across)
        self.cells = (self.cells * pivot - update) / (self.scale if pivot > 0 else -self.scale)
        self.scale = abs(pivot)
        self.basic[row], self.free[column] = self.free[column], self.basic[row]

    def leaving(self, column: int) -> int | None:
        """The row that limits a rising variable first. Ties go by the lexicographic rule, so no basis repeats."""
        down = self.column(column)
        rows = [row for row in range(self.height) if down[row] > 0]
        for variable in (None, *range(self.width, self.width + self.height)):
            if len(rows) < 2:
                break
            if variable is None or variable in self.free:
                source = self.width if variable is None else self.free.index(variable)
                rows = _least_ratios(rows, [self.cells[row, source] for row in rows], down)
            else:
                rows = [row for row in rows if self.basic[row] != variable]
        return rows[0] if rows else None

    def enter(self, columns: Iterable[int], tight: Iterable[int], clock: Limits) -> None:
        """Pivot toward a proposed basis, as far as it is one."""
        leavers = {self.width + row for row in tight}
        for variable in columns:
            clock.check("repairing the proposed answer")
            column = self.free.index(variable)
            rows = (row for row in range(self.height) if self.basic[row] in leavers and self.cells[row, column] != 0)
            if (row := next(rows, None)) is not None:
                self.pivot(row, column)

    def optimize(self, clock: Limits | None = None) -> None:
        """Reach the optimum from any basis. The program must be feasible and bounded."""
        self._restore(clock)
        stalled = 0
        while True:
            costs = self.row(self.height)
            rising = [column for column in range(self.width) if costs[column] < 0]
            if not rising:
                return
            # Dantzig's rule is quick but can cycle on ties; Bland's cannot.
            ranks = self.free if stalled > _MOST_STALLED else costs
            column = min(rising, key=ranks.__getitem__)

            down = self.column(column)
            rows = [row for row in range(self.height) if down[row] > 0]
            rows = _least_ratios(rows, [self.cells[row, self.width] for row in rows], down)
            row = min(rows, key=self.basic.__getitem__)
            stalled = stalled + 1 if self.cells[row, self.width] == 0 else 0
            self.pivot(row, column)
            if clock:
                clock.check("pivoting exactly")

    def _restore(self, clock: Limits | None) -> None:
        """Reach a feasible basis by the dual form of Bland's rule."""
        while short := [row for row in range(self.height) if self.cells[row, self.width] < 0]:
            row = min(short, key=self.basic.__getitem__)
            across = self.row(row)
            self.pivot(row, min((j for j in range(self.width) if across[j] < 0), key=self.free.__getitem__))
            if clock:
                clock.check("pivoting exactly")

    def basis(self) -> Basis:
        used = sorted(variable for variable in self.basic if variable < self.width)
        binding = sorted(variable - self.width for variable in self.free if variable >= self.width)
        return used, binding

    def primal(self) -> list[Any]:
        """x, times `scale`."""
        found = dict(zip(self.basic, self.column(self.width)))
        return [found.get(variable, fmpz(0)) for variable in range(self.width)]

    def dual(self) -> list[Any]:
        """The constraints' prices, times `scale`."""
        found = dict(zip(self.free, self.row(self.height)))
        return [found.get(self.width + row, fmpz(0)) for row in range(self.height)]


def _least_ratios(rows: list[int], tops: list[Any], bottoms: list[Any]) -> list[int]:
    best, least = [rows[0]], tops[0]
    for row, top in zip(rows[1:], tops[1:]):
        gap = top * bottoms[best[0]] - least * bottoms[row]
        if gap < 0:
            best, least = [row], top
        elif gap == 0:
            best.append(row)
    return best
