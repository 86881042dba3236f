"""Mixes for the table of a simultaneous turn, by regret matching. They are near an equilibrium, with no proof."""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import compiled_as, kernel


class Mixes(NamedTuple):
    """Each has every player's picks, one player after another."""

    shares: Floats
    worths: Floats  # against the others' shares
    regrets: Floats
    totals: Floats

    @classmethod
    def blank(cls, cells: int) -> "Mixes":
        return cls(*(np.zeros(cells + 128) for _ in range(4)))


class Grid(NamedTuple):
    """Where a table is: its cells in an array of worths, and its sides in an array of sizes."""

    first: int
    cells: int
    sides: int
    players: int
    outputs: int  # with 1, player 1 gets what player 0 loses


@kernel
def cell_odds(mixes: Mixes, sizes: Ints, grid: Grid, cell: int, but: int) -> float:
    """The chance that every player but one picks this cell's part."""
    odds, stride, base = 1.0, grid.cells, 0
    for player in range(grid.players):
        size = sizes[grid.sides + player]
        stride //= size
        if player != but:
            odds *= mixes.shares[base + cell // stride % size]
        base += size
    return odds


@kernel
def _weigh(mixes: Mixes, worths: Floats, sizes: Ints, grid: Grid, player: int, base: int, stride: int) -> None:
    size = sizes[grid.sides + player]
    for pick in range(base, base + size):
        mixes.worths[pick] = 0.0
    output, sign = min(player, grid.outputs - 1), -1.0 if player >= grid.outputs else 1.0
    for cell in range(grid.cells):
        worth = sign * worths[(grid.first + cell) * grid.outputs + output]
        mixes.worths[base + cell // stride % size] += worth * cell_odds(mixes, sizes, grid, cell, player)


@kernel
def _regret(mixes: Mixes, base: int, size: int, weight: float) -> None:
    mean, total = 0.0, 0.0
    for pick in range(base, base + size):
        mean += mixes.shares[pick] * mixes.worths[pick]
    for pick in range(base, base + size):
        mixes.regrets[pick] = max(mixes.regrets[pick] + mixes.worths[pick] - mean, 0.0)
        total += mixes.regrets[pick]
    for pick in range(base, base + size):
        if total > 0.0:
            mixes.shares[pick] = mixes.regrets[pick] / total
        mixes.totals[pick] += weight * mixes.shares[pick]


@kernel
def _match(mixes: Mixes, worths: Floats, sizes: Ints, grid: Grid, rounds: int) -> None:
    picks = 0
    for player in range(grid.players):
        for _ in range(sizes[grid.sides + player]):
            mixes.shares[picks], mixes.regrets[picks], mixes.totals[picks] = 1.0 / sizes[grid.sides + player], 0.0, 0.0
            picks += 1
    for number in range(1, rounds + 2):
        if rounds and number > rounds:
            for pick in range(picks):
                mixes.shares[pick] = mixes.totals[pick] / (rounds * (rounds + 1) / 2)
        base, stride = 0, grid.cells
        for player in range(grid.players):
            size = sizes[grid.sides + player]
            stride //= size
            _weigh(mixes, worths, sizes, grid, player, base, stride)
            if number <= rounds:
                _regret(mixes, base, size, 1.0 * number)
            base += size


@compiled_as(_match)
def match_regrets(mixes: Mixes, worths: Floats, sizes: Ints, grid: Grid, rounds: int) -> None:
    """With no rounds, every mix is even."""
    native(_match)(mixes, worths, sizes, grid, rounds)
