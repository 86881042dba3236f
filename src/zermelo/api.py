"""The library's four verbs: check the options, read any files that they name, and call one solver."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from zermelo.model.errors import InputError
from zermelo.model.findings import Balance, Cost, Sweep
from zermelo.model.game import Game
from zermelo.model.limits import Limits
from zermelo.model.numbers import Number
from zermelo.model.results import Detail, GameSolution, TableSolution
from zermelo.model.table import Table

if TYPE_CHECKING:
    from zermelo.model.outcomes import Outcome
    from zermelo.model.rules import Walk
    from zermelo.solving.questions import Question
    from zermelo.solving.solver import Solver

File = str | os.PathLike[str]


def _playable(game: object, moves: object = ()) -> Game | Table:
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


@overload
def solve(
    game: Game | type[Game],
    *,
    moves: str | Iterable[object] = ...,
    value_only: bool = ...,
    all: bool = ...,
    steps: bool = ...,
    each: bool = ...,
    fastest: bool = ...,
    whole: bool = ...,
    save: File | None = ...,
    saved: File | None = ...,
    seconds: Number | None = ...,
    budget: Number | None = ...,
    seed: Number = ...,
    threads: Number | None = ...,
    memory: Number | None = ...,
) -> GameSolution: ...
@overload
def solve(
    game: Table,
    *,
    moves: str | Iterable[object] = ...,
    value_only: bool = ...,
    all: bool = ...,
    steps: bool = ...,
    seconds: Number | None = ...,
    budget: Number | None = ...,
    seed: Number = ...,
    threads: Number | None = ...,
    memory: Number | None = ...,
) -> TableSolution: ...
def solve(
    game: Game | type[Game] | Table,
    *,
    moves: str | Iterable[object] = (),
    value_only: bool = False,
    all: bool = False,
    steps: bool = False,
    each: bool = False,
    fastest: bool = False,
    whole: bool = False,
    save: File | None = None,
    saved: File | None = None,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> GameSolution | TableSolution:
    """Find best play, by whichever method the game calls for.

    `moves` are played first, by label. `value_only` skips the best moves and line. `all` lists every extreme
    equilibrium, and `steps` adds the working. `seconds` defaults to 60, and 0 lifts the limit; `budget` counts nodes
    in place of the clock, so that the answer repeats. Past a limit, `status` is "bounded" or "estimated".

    For rules: `each` gives the value and distance after every move, and `fastest` keeps only the best moves that end
    the game as the side that is ahead would have it. `whole` solves every position, `save` also writes them to a file,
    and `saved` answers from such a file.
    """
    game, limits = _playable(game, moves), Limits.of(seconds, budget, seed, threads, memory)
    if isinstance(game, Table):
        from zermelo.solving.table_solver import solve_table

        _need_rules(each=each, fastest=fastest, whole=whole, save=save, saved=saved)
        return solve_table(game, limits, all, steps)
    from zermelo.solving.questions import Question, answer

    if saved is not None and (save is not None or steps):
        raise InputError(f"--saved solves nothing, so it cannot go with --{'steps' if steps else 'save'}.")
    solver = solver_for(game, limits, saved)
    question = Question(Detail.VALUE if value_only else Detail.LINE, steps, each, fastest, whole or save is not None)
    walk = solver.walk(moves)

    def solved() -> GameSolution:
        outcome = answer(solver, walk, question) if save is None else _saved_to(Path(save), solver, walk, question)
        assert outcome.solution
        return outcome.solution

    if all:
        from zermelo.solving.every_equilibrium import solve_and_list

        return solve_and_list(solver, solved, steps)
    return solved()


def _need_rules(**flags: object) -> None:
    if given := [name for name, value in flags.items() if value]:
        raise InputError(f"--{given[0]} is for the positions of rules, but this game is a table.")


def solver_for(game: Game, limits: Limits, saved: File | None) -> "Solver":
    from zermelo.solving.solver import Solver

    solver = Solver(game, limits)
    if saved is not None:
        from zermelo.formats.saved_solutions import SolutionFile
        from zermelo.solving.saving import reopen

        reopen(SolutionFile(Path(saved)), solver)
    return solver


def _saved_to(path: Path, solver: "Solver", walk: "Walk", question: "Question") -> "Outcome[GameSolution]":
    from zermelo.engine.signature import Signature
    from zermelo.formats.files import ensure_file
    from zermelo.formats.saved_solutions import require_replaceable, write_solution
    from zermelo.solving.questions import answer
    from zermelo.solving.saving import contents

    if solver.rules.hidden:
        raise InputError(
            f"{solver.rules.name} has hidden information, which --save cannot hold. --out writes its play."
        )
    ensure_file(path)
    require_replaceable(path)
    signature = Signature(solver.workspace.frozen_rules.game)
    outcome = answer(solver, walk, question)
    write_solution(path, *contents(outcome, walk, signature, solver.limits))
    return outcome


def cost(
    game: Game | Table | None = None,
    *,
    branching: Number | None = None,
    depth: Number | None = None,
    matrix: Table | File | None = None,
    config: Mapping[str, Any] | File | None = None,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> Cost:
    """What best play costs: in computation, from rules or `branching` and `depth`; in variety, from a table."""
    from zermelo.analysis.cost.counting import costed
    from zermelo.formats.loading import load
    from zermelo.formats.settings import read_config

    game = None if game is None else _playable(game)
    table = _playable(load(matrix) if isinstance(matrix, str | os.PathLike) else matrix) if matrix is not None else None
    if isinstance(table, Game):
        raise InputError("--matrix takes a payoff table, not rules.")
    if isinstance(game, Table):
        if table:
            raise InputError("The game is a table already, so --matrix would be a second one. Give one of them.")
        game, table = None, game
    place = "The config" if config is None or isinstance(config, Mapping) else os.fspath(config)
    settings = config if config is None or isinstance(config, Mapping) else read_config(Path(config))
    return costed(game, table, branching, depth, settings, place, Limits.of(seconds, budget, seed, threads, memory))


def balance(
    game: Game | Table,
    *,
    slack: Number | None = None,
    field: Mapping[str, Number] | File | None = None,
    columns: str | Mapping[str, str] | None = None,
    moves: str | Iterable[object] = (),
    saved: File | None = None,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> Balance:
    """Which options are a must, viable or dead, and what to change.

    `slack` adds the ranges over strategies that guarantee within that much of the value. `field` gives the column
    player's usage by name, to find what beats it. `columns` names the `share` column of a field's file. `saved` reads
    the values of rules from a saved solution.
    """
    from zermelo.formats.sheets.usage import read_field

    if columns and (field is None or isinstance(field, Mapping)):
        raise InputError("--columns names the share column of a --field file, but none is given.")
    usage, notes = (field, ()) if field is None or isinstance(field, Mapping) else read_field(Path(field), columns)
    game, limits = _playable(game, moves), Limits.of(seconds, budget, seed, threads, memory)
    if isinstance(game, Table):
        from zermelo.analysis.balance.options import table_balance

        _need_rules(saved=saved)
        report = table_balance(game, slack, usage, limits)
    else:
        from zermelo.analysis.balance.openings import rules_balance

        report = rules_balance(solver_for(game, limits, saved), slack, usage, moves)
    return replace(report, notes=(*report.notes, *notes))


def sweep(
    game: Game | Table,
    *,
    vary: Mapping[str, str | Iterable[Any]],
    scheduler: str | None = None,
    out: File | None = None,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> Sweep:
    """Solve every combination of parameters, or of a table's cells named "row:column".

    A value of `vary` is an iterable, or text such as "1..9". Each finished point is saved, in the folder `out` or
    else in the cache, so that the same call resumes. `seconds` and `budget` are for each point; `threads` counts the
    workers, who share `memory`.
    """
    from zermelo.analysis.sweep.grid import Grid
    from zermelo.compiler.backend.cache import cache_folder
    from zermelo.formats.journal import Journal
    from zermelo.formats.settings import swept

    game = _playable(game)
    rules = type(game) if isinstance(game, Game) else None
    axes = {name: swept(rules, name, values) if isinstance(values, str) else values for name, values in vary.items()}
    grid = Grid(game, axes, Limits.of(seconds, budget, seed, threads, memory), Limits.of(threads=threads).threads)
    if out is not None:
        with Journal(Path(out) / "sweep.jsonl", grid.identity, scratch=False) as journal:
            return grid.run(journal, scheduler)
    name = hashlib.sha256(repr((os.getcwd(), type(game).__name__, grid.outline)).encode()).hexdigest()[:24]
    with Journal(cache_folder(writable=True) / "sweeps" / f"{name}.jsonl", grid.identity, scratch=True) as journal:
        return grid.run(journal, scheduler)
