"""`solve`, for rules and for tables."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, overload

from zermelo.api.common_steps import File, checked_rationality, in_own_words, need_rules, playable, solver_for
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, listed
from zermelo.model.game import Game
from zermelo.model.limits import Limits, amended
from zermelo.model.numbers import Number
from zermelo.model.results import Detail, GameSolution, TableSolution
from zermelo.model.table import Table
from zermelo.pictures import require_a_picture, write_picture

if TYPE_CHECKING:
    from zermelo.model.outcomes import Outcome
    from zermelo.model.walk import Walk
    from zermelo.solving.questions import Question
    from zermelo.solving.solver import Solver

_CONCEPTS = ("nash", "subgame", "sequential")
_OF_TABLES = ("correlated", "stable", "quantal")


@overload
def solve(
    game: Game | type[Game],
    *,
    moves: str | Iterable[object] = ...,
    value_only: bool = ...,
    all: bool = ...,
    steps: bool = ...,
    concept: str | None = ...,
    gap: Number | None = ...,
    draw: File | None = ...,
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
    concept: str | None = ...,
    rationality: Number | None = ...,
    gap: Number | None = ...,
    draw: File | None = ...,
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
    concept: str | None = None,
    rationality: Number | None = None,
    gap: Number | None = None,
    draw: File | None = None,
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

    `concept` is "sequential" (the default for rules), "subgame" or "nash"; or for a table "correlated", "stable" or
    "quantal", the last at a `rationality`. `gap` stops once the proved bounds are that close. `draw` writes a picture
    to an SVG or PNG file.
    """
    game = playable(game, moves)
    limits = Limits.of(seconds, budget, seed, threads, memory, gap)
    if rationality is not None and concept != "quantal":
        raise InputError("--rationality goes with --concept quantal.")
    if draw is not None:
        require_a_picture(draw)

    solution: GameSolution | TableSolution
    if isinstance(game, Table):
        need_rules(each=each, fastest=fastest, whole=whole, save=save, saved=saved)
        with enforced(limits):
            solution = _table_solved(game, limits, concept, rationality, all, steps)
    else:
        from zermelo.solving.questions import Question

        if saved is not None and (save is not None or steps):
            raise InputError(f"--saved solves nothing, so it cannot go with --{'steps' if steps else 'save'}.")
        limits = limits_for(concept, limits)
        detail = Detail.VALUE if value_only else Detail.LINE
        question = Question(detail, steps, each, fastest, whole or save is not None)
        with enforced(limits):
            solution = _rules_solved(game, solver_for(game, limits, saved), moves, question, concept, all, save)

    if draw is not None:
        write_picture(draw, solution, game, limits)
    return solution


def _table_solved(
    table: Table, limits: Limits, concept: str | None, rationality: Number | None, every: bool, steps: bool
) -> TableSolution:
    if concept not in _OF_TABLES:
        from zermelo.solving.table_solver import solve_table

        return amended(solve_table(table, limits_for(concept, limits), every, steps), concept=concept or "nash")
    from zermelo.solving.other_concepts import solve_by_concept

    if every and concept != "stable":
        raise InputError(f"--all lists Nash equilibria, so it cannot go with --concept {concept}.")
    return solve_by_concept(table, str(concept), checked_rationality(rationality), limits, steps)


def _rules_solved(
    game: Game,
    solver: "Solver",
    moves: str | Iterable[object],
    question: "Question",
    concept: str | None,
    every: bool,
    save: File | None,
) -> GameSolution:
    from zermelo.solving.questions import answer

    walk = solver.walk(moves)

    def solved() -> GameSolution:
        outcome = answer(solver, walk, question) if save is None else _saved_to(Path(save), solver, walk, question)
        assert outcome.solution
        return amended(as_asked(outcome.solution, game, concept), opening=tuple(walk.labels()))

    if every:
        from zermelo.solving.every_equilibrium import solve_and_list

        return solve_and_list(solver, solved, question.steps, concept == "subgame")
    return solved()


def limits_for(concept: str | None, limits: Limits) -> Limits:
    if concept in _OF_TABLES:
        raise InputError(
            f"--concept {concept} is for a payoff table, but this game is not one. `zermelo convert GAME out.nfg` "
            "writes its table."
        )
    if concept not in (None, *_CONCEPTS):
        raise InputError(
            f'--concept is "{concept}"; it must be nash, subgame or sequential, or for a table {listed(_OF_TABLES)}.'
        )
    return replace(limits, refined=concept in (None, "sequential"))


def as_asked(solution: GameSolution, game: Game, concept: str | None) -> GameSolution:
    """An answer that is more than was asked for is also what was asked for."""
    weaker = min(solution.concept, concept or "sequential", key=_CONCEPTS.index)
    return in_own_words(solution if weaker == solution.concept else amended(solution, concept=weaker), game)


def _saved_to(path: Path, solver: "Solver", walk: "Walk", question: "Question") -> "Outcome[GameSolution]":
    from zermelo.engine.signature import Signature
    from zermelo.formats.files import ensure_file
    from zermelo.formats.saved_solutions import require_replaceable, write_solution, write_strategy
    from zermelo.solving import saved_strategies, saving
    from zermelo.solving.questions import answer

    ensure_file(path)
    require_replaceable(path)
    signature = Signature(solver.workspace.frozen_rules.game)
    outcome = answer(solver, walk, question)
    if solver.rules.hidden:
        write_strategy(path, *saved_strategies.contents(outcome, signature))
    else:
        write_solution(path, *saving.contents(outcome, walk, signature, solver.limits))
    return outcome
