"""Looks at a game, picks the method, and falls back to sampling when a limit is reached."""

from collections.abc import Iterable
from typing import Any

from zermelo.model.errors import InputError
from zermelo.model.game import Game
from zermelo.model.limits import Limits
from zermelo.model.results import Detail
from zermelo.model.table import Table


def solve_within(
    game: Game | Table,
    limits: Limits,
    moves: str | Iterable[object] = (),
    value_only: bool = False,
    every: bool = False,
    steps: bool = False,
) -> Any:
    # Each branch imports its own solvers, so that a table never waits for the compiler to load.
    if isinstance(game, Table):
        from zermelo.tables.equilibria import solve_table

        if moves:
            raise InputError("--moves needs rules to play them by, but this game is a table.")
        return solve_table(game, limits, every, steps)
    from zermelo.solving.solver import Solver

    solver = Solver(game, limits)
    return solver.solve(solver.walk(moves), Detail.VALUE if value_only else Detail.LINE, every, steps)
