"""The library's five verbs: check the options, read any files that they name, and call one solver."""

from zermelo.api.analyses import balance, cost, playtest, sweep
from zermelo.api.common_steps import solver_for
from zermelo.api.solve_verb import as_asked, limits_for, solve

__all__ = ["as_asked", "balance", "cost", "limits_for", "playtest", "solve", "solver_for", "sweep"]
