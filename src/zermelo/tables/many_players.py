"""A mixed equilibrium of three or more players. It can be irrational, so floats find it and exact regret grades it."""

from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.results import Equilibrium
from zermelo.model.table import Table
from zermelo.tables.linear_program import floats
from zermelo.tables.profiles import assessed, vector
from zermelo.tables.zero_sum import rounded

_CLOSE = 1e-11


def mixed_equilibrium(table: Table, attempts: int, clock: Limits) -> Equilibrium:
    """Solve the complementarity conditions, in Fischer and Burmeister's smooth form, from seeded random starts."""
    from scipy.optimize import least_squares

    grids = [floats(grid - grid.min(), int(grid.max()) - int(grid.min()) or 1) for grid in table.numerators]
    cuts, chooser = np.cumsum(table.shape), np.random.default_rng(clock.seed)

    def residuals(point: Any) -> Any:
        *mixes, levels = np.split(point, cuts)
        found = []
        for player, mix in enumerate(mixes):
            earned = np.moveaxis(grids[player], player, 0)
            for other in reversed([*mixes[:player], *mixes[player + 1 :]]):
                earned = earned @ other
            slack = levels[player] - earned
            found += [mix + slack - np.hypot(mix, slack), [mix.sum() - 1]]
        return np.concatenate(found)

    best: tuple[tuple[bool, bool, float], list[Any]] | None = None
    for _ in range(attempts):
        start = np.concatenate(
            [*(chooser.dirichlet(np.ones(count)) for count in table.shape), np.full(len(grids), 0.5)]
        )
        fit = least_squares(residuals, start, xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=60)
        *mixes, _ = np.split(fit.x, cuts)
        error = float(np.abs(fit.fun).max())
        grade = error > _CLOSE, all(mix.max() > 1 - 1e-6 for mix in mixes), error
        best = (grade, mixes) if best is None or grade < best[0] else best
        if not any(grade[:2]) or clock.stop("looking for a mixed equilibrium"):
            break
    assert best
    simple = [[Fraction(max(share, 0)).limit_denominator(10_000) for share in mix] for mix in best[1]]
    tries = [[rounded(np.where(mix < _CLOSE, 0, mix)) for mix in best[1]]]
    if all(map(any, simple)):
        tries.insert(0, [vector(mix).normalized() for mix in simple])
    return min((assessed(table, mixes) for mixes in tries), key=lambda found: found.regret)
