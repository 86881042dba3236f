"""Correlated equilibria: ways to draw a cell so that nobody gains by ignoring their own part of it (Aumann).

There is a condition for each action that a player may be told and each that they might play in its place. Few of them
bind, so a program starts with none and takes in those that are broken: first in floats, and then exactly.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.table import Integers, Table, compact
from zermelo.tables.linear_program import LinearProgram, Vector, floats, prove, solved, to_flint
from zermelo.tables.profiles import own_first

Swap = tuple[int, int, int]  # a player, the action that they are told, and another
_FEW_CELLS = 64  # floats are not asked about so few
_BROKEN, _FAR = 1e-9, 10**9
_MOST_REFINEMENTS = 40


class Draw(NamedTuple):
    shares: dict[int, Fraction]  # by the number of the cell

    def mean(self, grid: Integers, denominator: int) -> Fraction:
        return sum((share * int(grid.flat[cell]) for cell, share in self.shares.items()), Fraction(0)) / denominator


class Polytope:
    def __init__(self, table: Table, clock: Limits) -> None:
        self._shape, self._clock = table.shape, clock
        self._size = int(np.prod(table.shape))
        players = range(len(table.shape))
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

    def _matrix(self, cells: list[int], swaps: list[Swap]) -> Integers:
        """The shares' sum, and then each swap's gain."""
        matrix = np.ones((1 + len(swaps), len(cells)), object)
        row = np.zeros(self._size, object)
        for place, (player, told, other) in enumerate(swaps, 1):
            row[:] = 0
            row[self._cells[player][told]] = self._payoffs[player][other] - self._payoffs[player][told]
            matrix[place] = row[cells]
        return compact(matrix)

    def _solved(self, cells: list[int], swaps: list[Swap], gains: Any) -> tuple[Vector, Vector]:
        matrix = self._matrix(cells, swaps)
        limits, own = [1] + [0] * len(swaps), gains[cells].tolist()
        proved = prove(matrix, limits, own, (list(range(len(cells))), list(range(len(matrix)))))
        return proved or LinearProgram(matrix, limits, self._clock).maximize(own)

    def _temptations(self, tops: Any) -> list[Any]:
        """For each player, by the action told and the action played: the gain, when the cells have these weights."""
        products = (to_flint(tops[own]) * to_flint(payoffs.T) for payoffs, own in zip(self._payoffs, self._cells))
        return [_over_obeying(np.array(product.tolist(), object)) for product in products]

    def _broken(self, cells: list[int], shares: Vector) -> list[Swap]:
        tops = np.zeros(self._size, object)
        tops[cells] = shares.tops
        return list(_most_tempting(self._temptations(tops), 0))

    def _underpriced(self, swaps: list[Swap], prices: Vector, gains: Any) -> list[int]:
        """Some of the cells that gain more than the prices charge. If there are none, the prices prove the optimum."""
        charges = np.full(self._size, prices.tops[0], object)
        for (player, told, other), price in zip(swaps, prices.tops[1:]):
            temptation = self._payoffs[player][other] - self._payoffs[player][told]
            charges[self._cells[player][told]] += temptation.astype(object) * price
        profits = gains * prices.bottom - charges
        return sorted(np.flatnonzero(profits > 0).tolist(), key=lambda cell: -profits[cell])[: sum(self._shape)]

    def _proposed(self, gains: Any) -> tuple[list[int], list[Swap]]:
        """The cells in use and the conditions that bind, by floats.

        Shares can be far too small for floats to see beside the others. So each basis is solved exactly, and the floats
        are shown what is still wrong with it, magnified (iterative refinement; Gleixner, Steffy and Wolter).
        """
        program = _InFloats(self._payoffs, self._cells, gains)
        for _ in range(_MOST_REFINEMENTS):
            cells, swaps = program.basis(self._clock)
            if len(cells) != len(swaps) + 1:
                break
            shares = solved(to_flint(self._matrix(cells, swaps)), [1] + [0] * len(swaps), cells, self._size)
            if shares is None:
                break
            tops = np.array(shares.tops, object)
            if not program.magnify(tops, self._temptations(tops)):
                break
        return cells or [0], swaps


def _over_obeying(earned: Any) -> Any:
    return earned - earned.diagonal()[:, None]


def _most_tempting(temptations: list[Any], least: float) -> Iterator[Swap]:
    """For each action that is told, the most tempting other, if it gains more than `least`."""
    for player, gains in enumerate(temptations):
        for told, other in enumerate(gains.argmax(axis=1).tolist()):
            if gains[told, other] > least:
                yield player, told, other


class _InFloats:
    """The program for HiGHS. Once it is magnified, its variables are changes to some exact shares."""

    def __init__(self, payoffs: list[Integers], cells: list[Any], gains: Any) -> None:
        from zermelo.tables.highs import with_constraints

        self._spans = [int(one.max()) - int(one.min()) or 1 for one in payoffs]
        self._payoffs = [floats(one - one.min(), span) for one, span in zip(payoffs, self._spans)]
        self._cells, self._swaps = cells, list[Swap]()
        self._given = [np.zeros((len(one), len(one))) for one in payoffs]  # the temptations before any change

        size = len(gains)
        self._highs = with_constraints(np.ones((1, size)), np.ones(1), _BROKEN)
        self._highs.changeColsCost(size, np.arange(size), -floats(gains, gains.max()))

    def basis(self, clock: Limits) -> tuple[list[int], list[Swap]]:
        from zermelo.tables.highs import last_basis, run

        run(self._highs, clock)
        while self._took_in_broken():
            run(self._highs, clock)
        cells, binding = last_basis(self._highs)
        return cells, [self._swaps[row - 1] for row in binding if row]  # row 0 is the shares' sum

    def _took_in_broken(self) -> bool:
        changes, known = np.array(self._highs.getSolution().col_value), set(self._swaps)
        sides = zip(self._payoffs, self._cells, self._given)
        temptations = [given + _over_obeying(changes[own] @ payoffs.T) for payoffs, own, given in sides]
        for player, told, other in _most_tempting(temptations, _BROKEN):
            if (player, told, other) not in known:
                own, gains = self._cells[player][told], self._payoffs[player][other] - self._payoffs[player][told]
                self._highs.addRow(-np.inf, -self._given[player][told, other], len(own), own, gains)
                self._swaps.append((player, told, other))
        return len(self._swaps) > len(known)

    def magnify(self, tops: Any, temptations: list[Any]) -> bool:
        """Make the worst fault of some exact shares as large as 1. False if they have none."""
        faults = (-(-int(gains.max()) // span) for gains, span in zip(temptations, self._spans))
        worst = max(-int(tops.min()), *faults)
        if worst <= 0:
            return False
        self._given = [_magnified(gains, worst * span) for gains, span in zip(temptations, self._spans)]
        self._highs.changeColsBounds(
            len(tops), np.arange(len(tops)), _magnified(-tops, worst), np.full(len(tops), np.inf)
        )
        self._highs.changeRowBounds(0, -np.inf, 0)
        for row, (player, told, other) in enumerate(self._swaps, 1):
            self._highs.changeRowBounds(row, -np.inf, -self._given[player][told, other])
        return True


def _magnified(faults: Any, worst: int) -> Any:
    """What is far from being a fault stays out of the floats' way."""
    return np.array([int(one) / worst if one > -_FAR * worst else -np.inf for one in faults.flat]).reshape(faults.shape)
