"""Actions that are always worse than some other action, or than some mix."""

import itertools

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.results import Elimination, distinct, shares
from zermelo.model.table import Integers, Table
from zermelo.tables.linear_program import SMALL_PROGRAM, Vector, times
from zermelo.tables.zero_sum import propose, solve_zero_sum, unit

MAX_ACTIONS, MAX_CELLS = 200, 20_000


def dominator(payoffs: Integers, action: int, clock: Limits) -> Vector | None:
    """A row or mix of rows that does strictly better than `action` in every column."""
    gaps = payoffs - payoffs[action]
    if (gaps.max(axis=0) == 0).any():  # it is a best reply to some column
        return None
    if (gaps.min(axis=1) > 0).any():
        return unit(int(gaps.min(axis=1).argmax()), len(payoffs))
    others = np.delete(gaps, action, axis=0)
    if others.size > SMALL_PROGRAM and max(times(others, propose(others, clock).columns)) <= 0:
        return None  # it is a best reply to some mix
    value, mix, _ = solve_zero_sum(others, clock)
    return Vector([*mix.tops[:action], 0, *mix.tops[action:]], mix.bottom) if value > 0 else None


def eliminations(table: Table) -> tuple[Elimination, ...] | None:
    """Remove strictly dominated actions, round by round, until none is left. The survivors do not depend on order."""
    if sum(table.shape) > MAX_ACTIONS or table.numerators[0].size > MAX_CELLS:
        return None
    clock = Limits(seconds=0)
    alive = [list(range(count)) for count in table.shape]
    found: list[Elimination] = []
    for round_ in itertools.count(1):
        doomed = []
        for player, actions in enumerate(alive):
            payoffs = np.moveaxis(table.numerators[player][np.ix_(*alive)], player, 0).reshape(len(actions), -1)
            names = [name for action, name in enumerate(distinct(table.actions[player])) if action in actions]
            for index, action in enumerate(actions):
                if mix := dominator(payoffs, index, clock):
                    doomed.append((player, action))
                    found.append(Elimination(round_, player, names[index], shares(names, mix.fractions())))
        if not doomed:
            break
        for player, action in doomed:
            alive[player].remove(action)
    return tuple(found)
