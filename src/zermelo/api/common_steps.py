"""What several verbs do before and after their solver."""

import os
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from zermelo.model.errors import InputError
from zermelo.model.game import DataGame, Game
from zermelo.model.limits import Limits, amended
from zermelo.model.numbers import Number, exact
from zermelo.model.results import Result
from zermelo.model.table import Table

if TYPE_CHECKING:
    from zermelo.solving.solver import Solver

File = str | os.PathLike[str]
Found = TypeVar("Found", bound=Result)


def playable(game: object, moves: object = ()) -> Game | Table:
    if isinstance(game, type) and issubclass(game, Game):
        return game()
    if not isinstance(game, Game | Table):
        hint = (
            "zermelo.load(...) reads a file or a built-in name"
            if isinstance(game, str | Path)
            else "wrap payoffs in zermelo.Table(...)"
        )
        raise InputError(f"Expected a Game or a Table, not a {type(game).__name__}; {hint}.")
    if moves and isinstance(game, Table):
        raise InputError("--moves needs rules to play them by, but this game is a table.")
    return game


def checked_rationality(given: Number | None) -> Fraction | None:
    rationality = None if given is None else Fraction(exact(given, "--rationality"))
    if rationality is not None and rationality < 0:
        raise InputError(f"--rationality is {given}; it must be 0 or more.")
    return rationality


def in_own_words(result: Found, game: object) -> Found:
    if not isinstance(game, DataGame):
        return result
    return amended(result, _words=game.words, notes=(*game.notes, *result.notes))


def need_rules(**flags: object) -> None:
    if given := [name for name, value in flags.items() if value]:
        raise InputError(f"--{given[0]} is for the positions of rules, but this game is a table.")


def solver_for(game: Game, limits: Limits, saved: File | None) -> "Solver":
    from zermelo.solving.solver import Solver

    solver = Solver(game, limits)
    if saved is not None:
        from zermelo.formats.saved_solutions import SolutionFile
        from zermelo.solving import saved_strategies, saving

        (saved_strategies if solver.rules.hidden else saving).reopen(SolutionFile(Path(saved)), solver)
    return solver
