"""A mixed equilibrium of three or more players. It can be irrational, so floats find it and exact regret grades it."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.results import Equilibrium
from zermelo.model.table import Table
from zermelo.tables.linear_program import Vector, floats
from zermelo.tables.profiles import assessed, vector

_CLOSE = 1e-11


class _Grade(NamedTuple):
    """The least is the best."""

    is_far: bool
    is_pure: bool
    error: float


def mixed_equilibrium(table: Table, attempts: int, clock: Limits) -> Equilibrium:
    """The best fit, in short fractions if they have no more regret than long ones."""
    mixes = _best_fit(table, attempts, clock)
    tries = [[Vector.near(np.where(mix < _CLOSE, 0, mix)) for mix in mixes]]
    simple = [[Fraction(max(share, 0)).limit_denominator(10_000) for share in mix] for mix in mixes]
    if all(map(any, simple)):
        tries.insert(0, [vector(mix).normalized() for mix in simple])
    return min((assessed(table, exact) for exact in tries), key=lambda found: found.regret)


def _best_fit(table: Table, attempts: int, clock: Limits) -> list[Any]:
    """By least squares, from seeded random starts."""
    from scipy.optimize import least_squares

    grids = [floats(grid - grid.min(), int(grid.max()) - int(grid.min()) or 1) for grid in table.numerators]
    cuts = np.cumsum(table.shape)
    chooser = np.random.default_rng(clock.seed)

    fits: list[tuple[_Grade, list[Any]]] = []
    for _ in range(attempts):
        mixes = [chooser.dirichlet(np.ones(count)) for count in table.shape]
        start = np.concatenate([*mixes, np.full(len(grids), 0.5)])
        fit = least_squares(_residuals, start, xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=60, args=(grids, cuts))

        *mixes, _ = np.split(fit.x, cuts)
        error = float(np.abs(fit.fun).max())
        grade = _Grade(error > _CLOSE, all(mix.max() > 1 - 1e-6 for mix in mixes), error)
        fits.append((grade, mixes))
        if not (grade.is_far or grade.is_pure) or clock.stop("looking for a mixed equilibrium"):
            break
    return min(fits, key=lambda one: one[0])[1]


def _residuals(point: Any, grids: list[Any], cuts: Any) -> Any:
    """Complementarity, in Fischer and Burmeister's smooth form. A point has every mix, then each player's payoff."""
    *mixes, levels = np.split(point, cuts)
    found = []
    for player, mix in enumerate(mixes):
        earned = np.moveaxis(grids[player], player, 0)
        for other in reversed([*mixes[:player], *mixes[player + 1 :]]):
            earned = earned @ other
        slack = levels[player] - earned
        found += [mix + slack - np.hypot(mix, slack), [mix.sum() - 1]]
    return np.concatenate(found)
