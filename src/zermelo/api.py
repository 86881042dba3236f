"""The library's five verbs: check the options, read any files that they name, and call one solver."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, listed
from zermelo.model.findings import Balance, Cost, Sweep
from zermelo.model.game import DataGame, Game
from zermelo.model.limits import Limits, amended
from zermelo.model.numbers import Number, exact
from zermelo.model.numbers import whole as whole_number
from zermelo.model.playtests import Playtest
from zermelo.model.results import Detail, GameSolution, Result, TableSolution, distinct
from zermelo.model.table import Table
from zermelo.pictures import require_a_picture, write_picture

if TYPE_CHECKING:
    from zermelo.analysis.playtest.lineup import Entrant
    from zermelo.model.outcomes import Outcome
    from zermelo.model.walk import Walk
    from zermelo.solving.questions import Question
    from zermelo.solving.solver import Solver

File = str | os.PathLike[str]
_CONCEPTS = ("nash", "subgame", "sequential")
_OF_TABLES = ("correlated", "stable", "quantal")
Found = TypeVar("Found", bound=Result)
Player = str | Callable[[Any, Any, list[Any]], Any]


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
    game, limits = _playable(game, moves), Limits.of(seconds, budget, seed, threads, memory, gap)
    if rationality is not None and concept != "quantal":
        raise InputError("--rationality goes with --concept quantal.")
    if draw is not None:
        require_a_picture(draw)
    solution: GameSolution | TableSolution
    if isinstance(game, Table):
        _need_rules(each=each, fastest=fastest, whole=whole, save=save, saved=saved)
        with enforced(limits):
            solution = _table_solved(game, limits, concept, rationality, all, steps)
    else:
        from zermelo.solving.questions import Question

        if saved is not None and (save is not None or steps):
            raise InputError(f"--saved solves nothing, so it cannot go with --{'steps' if steps else 'save'}.")
        detail, limits = Detail.VALUE if value_only else Detail.LINE, limits_for(concept, limits)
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
    return solve_by_concept(table, str(concept), _rationality(rationality), limits, steps)


def _rationality(given: Number | None) -> Fraction | None:
    rationality = None if given is None else Fraction(exact(given, "--rationality"))
    if rationality is not None and rationality < 0:
        raise InputError(f"--rationality is {given}; it must be 0 or more.")
    return rationality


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
    return _in_own_words(solution if weaker == solution.concept else amended(solution, concept=weaker), game)


def _in_own_words(result: Found, game: object) -> Found:
    if not isinstance(game, DataGame):
        return result
    return amended(result, _words=game.words, notes=(*game.notes, *result.notes))


def _need_rules(**flags: object) -> None:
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
    limits = Limits.of(seconds, budget, seed, threads, memory)
    with enforced(limits):
        return _in_own_words(costed(game, table, branching, depth, settings, place, limits), game)


def balance(
    game: Game | Table,
    *,
    slack: Number | None = None,
    rationality: Number | None = None,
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
    the values of rules from a saved solution. `rationality` adds the shares that imperfect players pick.
    """
    from zermelo.formats.sheets.usage import read_field

    if columns and (field is None or isinstance(field, Mapping)):
        raise InputError("--columns names the share column of a --field file, but none is given.")
    usage, notes = (field, ()) if field is None or isinstance(field, Mapping) else read_field(Path(field), columns)
    game, limits = _playable(game, moves), Limits.of(seconds, budget, seed, threads, memory)
    sharpness = _rationality(rationality)
    with enforced(limits):
        if isinstance(game, Table):
            from zermelo.analysis.balance.options import table_balance

            _need_rules(saved=saved)
            report = table_balance(game, slack, usage, limits)
        else:
            from zermelo.analysis.balance.openings import rules_balance

            report = rules_balance(solver_for(game, limits, saved), slack, usage, moves)
        if sharpness is not None:
            from zermelo.analysis.balance.imperfect import with_quantal_shares

            report = with_quantal_shares(report, sharpness, limits.afresh())
    return _in_own_words(replace(report, notes=(*report.notes, *notes)), game)


def playtest(
    game: Game | type[Game],
    *,
    player: Player | Iterable[Player] = (),
    games: Number | None = None,
    ladder: bool = False,
    scheduler: str | None = None,
    seconds: Number | None = None,
    budget: Number | None = None,
    seed: Number = 0,
    threads: Number | None = None,
    memory: Number | None = None,
) -> Playtest:
    """Play many games, 1,000 by default, and report on the seats, the moves and the players.

    `player` has one for each seat, or one for all: "random", "greedy", "learnt", "best" (the default),
    "file.py:function", or a function of `(game, view, moves)` that returns a move. `ladder` measures skill against
    luck. `seconds` and `budget` are for solving and for learning; all the games are always played.
    """
    from zermelo.analysis.playtest.trial import REVIEW_SECONDS, Trial

    rules = _with_seats(_playable(game), "A playtest")
    entrants = _entrants(player, rules)
    only_reviews = entrants and not ladder and "best" not in entrants and "learnt" not in entrants
    limits, workers = Limits.of(seconds, budget, seed, threads, memory), Limits.of(threads=threads).threads
    if only_reviews and seconds is None and budget is None:
        limits = replace(limits, seconds=REVIEW_SECONDS)
    with enforced(limits):
        solver = solver_for(rules, limits, None)
        trial = Trial(solver, solver.walk(), entrants, _game_count(games), workers, scheduler)
        return _in_own_words(trial.run(ladder), rules)


def _with_seats(game: Game | Table, what: str) -> Game:
    if isinstance(game, Table):
        raise InputError(f"{what} needs rules to play by, but this game is a table.")
    return game


def _game_count(games: Number | None) -> int:
    from zermelo.analysis.playtest.trial import DEFAULT_GAMES, MAX_GAMES

    return DEFAULT_GAMES if games is None else whole_number(games, "--games", 1, MAX_GAMES)


def _entrants(players: Player | Iterable[Player], game: Game) -> "list[Entrant]":
    """A function that is given twice is one player, and two of one name are told apart."""
    from zermelo.analysis.playtest.lineup import NAMES
    from zermelo.analysis.playtest.written import Written
    from zermelo.formats.loading import load_player

    given = list(players) if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    if strays := [one for one in given if not isinstance(one, str) and not callable(one)]:
        raise InputError(f"A player is a name or a function, not a {type(strays[0]).__name__}.")
    own = [one for at, one in enumerate(given) if one not in given[:at] and (callable(one) or ":" in one or "." in one)]
    titles = [one if isinstance(one, str) else getattr(one, "__name__", type(one).__name__) for one in own]
    names = distinct([f"own {title}" if title in NAMES else title for title in titles])
    written = [Written(name, load_player(one, game) if isinstance(one, str) else one) for name, one in zip(names, own)]
    return [written[own.index(one)] if one in own else str(one) for one in given]


def sweep(
    game: Game | Table,
    *,
    vary: Mapping[str, str | Iterable[Any]],
    target: Number | None = None,
    player: Player | Iterable[Player] = (),
    games: Number | None = None,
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

    `target` ranks the points by how near player 0's value is to it. With `player`, each point is measured by so many
    `games` of a playtest, and not solved.
    """
    from zermelo.analysis.sweep.grid import Grid
    from zermelo.analysis.sweep.points import Testers
    from zermelo.compiler.backend.cache import cache_folder
    from zermelo.formats.journal import Journal
    from zermelo.formats.settings import swept

    game = _playable(game)
    rules = type(game) if isinstance(game, Game) else None
    axes = {name: swept(rules, name, values) if isinstance(values, str) else values for name, values in vary.items()}
    if games is not None and not player:
        raise InputError("--games counts the games of a playtest, so it needs --player.")
    testers = Testers(_entrants(player, _with_seats(game, "--player")), _game_count(games)) if player else None
    limits, workers = Limits.of(seconds, budget, seed, threads, memory), Limits.of(threads=threads).threads
    with enforced(limits):
        grid = Grid(game, axes, limits, workers, testers, None if target is None else exact(target, "--target"))
    if out is not None:
        with Journal(Path(out) / "sweep.jsonl", grid.identity, scratch=False) as journal:
            return grid.run(journal, scheduler)
    name = hashlib.sha256(repr((os.getcwd(), type(game).__name__, grid.outline, *grid.tested_by)).encode()).hexdigest()[
        :24
    ]
    with Journal(cache_folder(writable=True) / "sweeps" / f"{name}.jsonl", grid.identity, scratch=True) as journal:
        return grid.run(journal, scheduler)
