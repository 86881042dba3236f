"""`cost`, `balance`, `playtest` and `sweep`."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zermelo.api.common_steps import File, checked_rationality, in_own_words, need_rules, playable, solver_for
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError
from zermelo.model.findings import Balance, Cost, Sweep
from zermelo.model.game import Game
from zermelo.model.limits import Limits
from zermelo.model.numbers import Number, exact, whole
from zermelo.model.playtests import Playtest
from zermelo.model.results import distinct, noted
from zermelo.model.table import Table

if TYPE_CHECKING:
    from zermelo.analysis.playtest.lineup import Entrant
    from zermelo.analysis.sweep.grid import Grid

Player = str | Callable[[Any, Any, list[Any]], Any]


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

    game = None if game is None else playable(game)
    given = load(matrix) if isinstance(matrix, str | os.PathLike) else matrix
    table = None if given is None else playable(given)
    if isinstance(table, Game):
        raise InputError("--matrix takes a payoff table, not rules.")
    if isinstance(game, Table):
        if table:
            raise InputError("The game is a table already, so --matrix would be a second one. Give one of them.")
        game, table = None, game

    if config is None or isinstance(config, Mapping):
        settings, place = config, "The config"
    else:
        settings, place = read_config(Path(config)), os.fspath(config)
    limits = Limits.of(seconds, budget, seed, threads, memory)
    with enforced(limits):
        return in_own_words(costed(game, table, branching, depth, settings, place, limits), game)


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
    game = playable(game, moves)
    limits = Limits.of(seconds, budget, seed, threads, memory)
    sharpness = checked_rationality(rationality)

    with enforced(limits):
        if isinstance(game, Table):
            from zermelo.analysis.balance.options import table_balance

            need_rules(saved=saved)
            report = table_balance(game, slack, usage, limits)
        else:
            from zermelo.analysis.balance.openings import rules_balance

            report = rules_balance(solver_for(game, limits, saved), slack, usage, moves)
        if sharpness is not None:
            from zermelo.analysis.balance.imperfect import with_quantal_shares

            report = with_quantal_shares(report, sharpness, limits.afresh())
    return in_own_words(noted(report, *notes), game)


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

    rules = _with_seats(playable(game), "A playtest")
    entrants = _entrants(player, rules)
    only_reviews = entrants and not ladder and "best" not in entrants and "learnt" not in entrants
    limits = Limits.of(seconds, budget, seed, threads, memory)
    workers = Limits.of(threads=threads).threads  # a budget holds each to one thread, but not their number
    if only_reviews and seconds is None and budget is None:
        limits = replace(limits, seconds=REVIEW_SECONDS)
    with enforced(limits):
        solver = solver_for(rules, limits, None)
        trial = Trial(solver, solver.walk(), entrants, _game_count(games), workers, scheduler)
        return in_own_words(trial.run(ladder), rules)


def _with_seats(game: Game | Table, what: str) -> Game:
    if isinstance(game, Table):
        raise InputError(f"{what} needs rules to play by, but this game is a table.")
    return game


def _game_count(games: Number | None) -> int:
    from zermelo.analysis.playtest.trial import DEFAULT_GAMES, MAX_GAMES

    return DEFAULT_GAMES if games is None else whole(games, "--games", 1, MAX_GAMES)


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
    from zermelo.formats.journal import Journal
    from zermelo.formats.settings import swept

    game = playable(game)
    rules = type(game) if isinstance(game, Game) else None
    axes = {name: swept(rules, name, values) if isinstance(values, str) else values for name, values in vary.items()}
    if games is not None and not player:
        raise InputError("--games counts the games of a playtest, so it needs --player.")
    testers = Testers(_entrants(player, _with_seats(game, "--player")), _game_count(games)) if player else None
    limits = Limits.of(seconds, budget, seed, threads, memory)
    workers = Limits.of(threads=threads).threads  # a budget holds each to one thread, but not their number
    with enforced(limits):
        grid = Grid(game, axes, limits, workers, testers, None if target is None else exact(target, "--target"))

    path = _scratch_journal(game, grid) if out is None else Path(out) / "sweep.jsonl"
    with Journal(path, grid.identity, scratch=out is None) as journal:
        return grid.run(journal, scheduler)


def _scratch_journal(game: Game | Table, grid: "Grid") -> Path:
    """The same sweep, from the same folder, finds the same file."""
    from zermelo.compiler.backend.cache import cache_folder

    sweep_key = repr((os.getcwd(), type(game).__name__, grid.outline, *grid.tested_by))
    return cache_folder(writable=True) / "sweeps" / f"{hashlib.sha256(sweep_key.encode()).hexdigest()[:24]}.jsonl"
