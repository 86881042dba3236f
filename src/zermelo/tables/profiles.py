"""What holds for any number of players: pure equilibria, guarantees, and the payoffs and regret of any mixes."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.model.results import Equilibrium, Mix
from zermelo.model.table import Integers, Table, best_replies
from zermelo.tables.linear_program import Vector, times


def own_first(table: Table, player: int) -> Integers:
    """A player's payoffs, with a row for each of their actions and a column for each profile of the others'."""
    return np.moveaxis(table.numerators[player], player, 0).reshape(table.shape[player], -1)


def pure_equilibria(table: Table) -> Any:
    return np.argwhere(functools.reduce(np.logical_and, best_replies(table)))


def pure_guarantees(table: Table) -> tuple[Mix, Mix]:
    """Each player's maximin and minimax over single actions."""
    grids = [own_first(table, player) for player in range(len(table.shape))]
    maximin = tuple(Fraction(int(grid.min(axis=1).max()), table.denominator) for grid in grids)
    return maximin, tuple(Fraction(int(grid.max(axis=0).min()), table.denominator) for grid in grids)


def vector(mix: Sequence[Fraction]) -> Vector:
    bottom = math.lcm(*(share.denominator for share in mix))
    return Vector([share.numerator * (bottom // share.denominator) for share in mix], bottom)


def earnings(table: Table, player: int, mixes: Sequence[Vector]) -> list[Fraction]:
    """What each of a player's actions earns against the others' mixes."""
    joint = Vector([1], 1)
    for mix in (*mixes[:player], *mixes[player + 1 :]):
        joint = Vector([one * other for one in joint.tops for other in mix.tops], joint.bottom * mix.bottom)
    return list(Vector(times(own_first(table, player), joint), joint.bottom * table.denominator).fractions())


def assessed(table: Table, mixes: Sequence[Vector]) -> Equilibrium:
    """The mixes with their exact payoffs and regret, which is the proof that they are an equilibrium, or how near."""
    strategies = tuple(mix.fractions() for mix in mixes)
    earned = [earnings(table, player, mixes) for player in range(len(mixes))]
    payoffs = tuple(sum((s * e for s, e in zip(*pair) if s), Fraction(0)) for pair in zip(strategies, earned))
    regret = max(max(options) - payoff for options, payoff in zip(earned, payoffs))
    return Equilibrium(strategies, payoffs, regret, "estimated" if regret else "exact")
