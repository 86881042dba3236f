"""`solve`: looks at the game, picks the method, and falls back to sampling when a limit is reached."""

from collections.abc import Iterable
from typing import Any

from zermelo.model.errors import InputError
from zermelo.model.game import Game
from zermelo.model.limits import Limits
from zermelo.model.numbers import Number
from zermelo.model.table import Table


def solve(
    game: Game | Table,
    *,
    moves: str | Iterable[object] = (),
    value_only: bool = False,
    all: bool = False,
    steps: bool = False,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> Any:
    """Find best play. Gives a `TableSolution` for a `Table`, and a `GameSolution` for rules.

    `moves` are played first, by label. `value_only` skips the best moves and line. `all` lists every extreme
    equilibrium, and `steps` adds the working. `seconds` defaults to 60, and 0 lifts the limit; `budget` counts nodes
    in place of the clock, so that the answer repeats. Past a limit, `status` is "bounded" or "estimated".
    """
    limits = Limits.of(seconds, budget, seed, threads, memory)
    return solve_within(game, limits, moves, value_only, all, steps)


def solve_within(
    game: Game | Table,
    limits: Limits,
    moves: str | Iterable[object] = (),
    value_only: bool = False,
    every: bool = False,
    steps: bool = False,
) -> Any:
    # Each branch imports its own solvers, so that a table never waits for the compiler to load.
    if isinstance(game := playable(game), Table):
        from zermelo.tables.solver import solve_table

        if moves:
            raise InputError("--moves needs rules to play them by, but this game is a table.")
        return solve_table(game, limits, every, steps)
    from zermelo.solving.positions import Solver

    solver = Solver(game, limits)
    return solver.solve(solver.walk(moves), value_only, every, steps)


def playable(game: object) -> Game | Table:
    if isinstance(game, type) and issubclass(game, Game):
        return game()
    if not isinstance(game, Game | Table):
        hint = "zermelo.load(...) reads a file or a built-in game" if isinstance(game, str) else "wrap payoffs in zermelo.Table(...)"
        raise InputError(f"Expected a Game or a Table, not a {type(game).__name__}; {hint}.")
    return game
