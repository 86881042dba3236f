"""Correlated equilibria: ways to draw a cell so that nobody gains by ignoring their own part of it (Aumann).

There is a condition for each action that a player may be told and each that they might play in its place. Few of them
bind, so a program starts with none and takes in those that are broken: first in floats, and then exactly.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.table import Integers, Table, compact
from zermelo.tables.linear_program import LinearProgram, Vector, floats, prove, to_flint
from zermelo.tables.profiles import own_first

Swap = tuple[int, int, int]  # a player, the action that they are told, and another
_FEW_CELLS = 64  # floats are not asked about so few
_BROKEN = 1e-9


class Draw(NamedTuple):
    shares: dict[int, Fraction]  # by the number of the cell

    def mean(self, grid: Integers, denominator: int) -> Fraction:
        return sum((share * int(grid.flat[cell]) for cell, share in self.shares.items()), Fraction(0)) / denominator


class Polytope:
    def __init__(self, table: Table, clock: Limits) -> None:
        self._shape, self._clock, players = table.shape, clock, range(len(table.shape))
        self._size = int(np.prod(table.shape))
        self._payoffs = [own_first(table, player) for player in players]
        numbers = np.arange(self._size).reshape(table.shape)
        self._cells = [np.moveaxis(numbers, player, 0).reshape(table.shape[player], -1) for player in players]

    def best(self, gains: Integers) -> Draw:
        """The equilibrium with the greatest mean of `gains`, which has a number for each cell."""
        # With every gain positive, shares that may add up to less than 1 do not.
        positive = gains.ravel().astype(object) - int(gains.min()) + 1
        cells, swaps = self._proposed(positive) if self._size > _FEW_CELLS else (list(range(self._size)), [])
        while True:
            self._clock.check("proving a correlated equilibrium")
            shares, prices = self._solved(cells, swaps, positive)
            broken, better = self._broken(cells, shares), self._underpriced(swaps, prices, positive)
            if not broken and not better:
                return Draw({cell: share for cell, share in sorted(zip(cells, shares.fractions())) if share})
            cells, swaps = cells + better, swaps + broken

    def _solved(self, cells: list[int], swaps: list[Swap], gains: Any) -> tuple[Vector, Vector]:
        matrix, row = np.ones((1 + len(swaps), len(cells)), object), np.zeros(self._size, object)
        for place, (player, told, other) in enumerate(swaps, 1):
            row[:] = 0
            row[self._cells[player][told]] = self._payoffs[player][other] - self._payoffs[player][told]
            matrix[place] = row[cells]
        matrix, limits, own = compact(matrix), [1] + [0] * len(swaps), gains[cells].tolist()
        proved = prove(matrix, limits, own, (list(range(len(cells))), list(range(len(matrix)))))
        return proved or LinearProgram(matrix, limits, self._clock).maximize(own)

    def _broken(self, cells: list[int], shares: Vector) -> list[Swap]:
        """For each action that is told, the most tempting other, if any is better."""
        spread, found = np.zeros(self._size, object), []
        spread[cells] = shares.tops
        for player, (payoffs, own) in enumerate(zip(self._payoffs, self._cells)):
            for told, earned in enumerate((to_flint(spread[own]) * to_flint(payoffs.T)).tolist()):
                if max(earned) > earned[told]:
                    found.append((player, told, earned.index(max(earned))))
        return found

    def _underpriced(self, swaps: list[Swap], prices: Vector, gains: Any) -> list[int]:
        """Some of the cells that gain more than the prices charge. If there are none, the prices prove the optimum."""
        charges = np.full(self._size, prices.tops[0], object)
        for (player, told, other), price in zip(swaps, prices.tops[1:]):
            temptation = self._payoffs[player][other] - self._payoffs[player][told]
            charges[self._cells[player][told]] += temptation.astype(object) * price
        profits = gains * prices.bottom - charges
        return sorted(np.flatnonzero(profits > 0).tolist(), key=lambda cell: -profits[cell])[: sum(self._shape)]

    def _proposed(self, gains: Any) -> tuple[list[int], list[Swap]]:
        """The cells in use and the conditions that bind, by floats."""
        import highspy

        from zermelo.tables.highs import run, simplex

        highs, size, swaps = simplex(_BROKEN), self._size, list[Swap]()
        highs.setOptionValue("presolve", "off")
        highs.addVars(size, np.zeros(size), np.full(size, np.inf))
        highs.changeColsCost(size, np.arange(size), -floats(gains, gains.max()))
        highs.addRow(-np.inf, 1, size, np.arange(size), np.ones(size))
        scaled = [floats(one - one.min(), int(one.max()) - int(one.min()) or 1) for one in self._payoffs]
        while True:
            run(highs, self._clock)
            shares, before, known = np.array(highs.getSolution().col_value), len(swaps), set(swaps)
            for player, (payoffs, own) in enumerate(zip(scaled, self._cells)):
                earned = shares[own] @ payoffs.T
                for told, other in enumerate(earned.argmax(axis=1).tolist()):
                    if earned[told, other] > earned[told, told] + _BROKEN and (player, told, other) not in known:
                        swaps.append((player, told, other))
                        highs.addRow(-np.inf, 0, own.shape[1], own[told], payoffs[other] - payoffs[told])
            if len(swaps) == before:
                break
        basis, basic = highs.getBasis(), highspy.HighsBasisStatus.kBasic
        cells = [cell for cell, status in enumerate(basis.col_status) if status == basic]
        return cells or [0], [swap for swap, status in zip(swaps, basis.row_status[1:]) if status != basic]
