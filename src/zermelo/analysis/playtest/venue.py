"""Where a playtest's games are played: here on every thread, in processes where Python would hold threads up, or on a
cluster. A game depends only on its number, so the results are the same.
"""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from zermelo.analysis.cluster import on_cluster
from zermelo.analysis.parcels import CannotSend, Job
from zermelo.analysis.playtest.written import Written
from zermelo.analysis.workers import locally
from zermelo.engine.picking import Engine
from zermelo.engine.program import Program
from zermelo.model.enforcing import enforced
from zermelo.model.errors import RulesError
from zermelo.model.game import Game
from zermelo.model.limits import CTRL_C, Limits
from zermelo.model.results import EngineName
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk
from zermelo.sampling.match import Cast
from zermelo.sampling.players import Player, Senses
from zermelo.sampling.referee import Batch, Fixture, joined
from zermelo.sampling.tournament import Tournament

_WATCHED, _WORTH_SENDING = 0.5, 3.0  # seconds
_PARTS = 32  # tasks, about
Part = tuple[int, range]  # a fixture's number, and some of its games


class Court:
    """Plays games in this process."""

    def __init__(self, engine: Engine | None, walk: Walk, cast: Cast, senses: Senses, limits: Limits) -> None:
        """With no engine, the rules are interpreted."""
        self.engine, self.walk, self.cast, self.senses, self._limits = engine, walk, cast, senses, limits
        self._interpreted = Program(walk.rules)
        self._ready: tuple[Program, Tournament] | None = None

    @property
    def engine_name(self) -> EngineName:
        return self.engine.name if self.engine else "interpreted"

    def using(self, work: Callable[[Tournament], Any]) -> Any:
        def on(program: Program) -> Any:
            if not self._ready or self._ready[0] is not program:
                self._ready = program, Tournament(program.for_play(), self.walk, self.cast, self.senses, self._limits)
            return work(self._ready[1])

        return self.engine.run(self.walk, on) if self.engine else on(self._interpreted)

    def at(self, walk: Walk) -> "Court":
        return Court(self.engine, walk, self.cast, self.senses, self._limits)

    def played(self, fixture: Fixture, games: range, gives_up: Callable[[], object] = lambda: False) -> list[Batch]:
        found: list[Batch] = self.using(lambda tournament: list(tournament.batches(fixture, games, gives_up)))
        return found


class _Visitor:
    """A court that is set up again on a worker."""

    def __init__(self, court: Court, limits: Limits, fixtures: Sequence[Fixture]) -> None:
        self._game: Game = court.walk.rules.game
        self._moves, self._compiles, self._fixtures = court.walk.labels(), court.engine is not None, fixtures
        self._limits = Limits(seconds=0, memory=limits.memory // limits.threads, patience=limits.patience)
        self._setting = court.cast, court.senses, self._limits
        self._court: Court | None = None

    def __call__(self, part: Part) -> Batch:
        with enforced(self._limits):
            if self._court is None:
                walk = Walk(Rules(self._game)).follow(self._moves)
                self._court = Court(Engine(walk.rules) if self._compiles else None, walk, *self._setting)
            return joined(self._court.played(self._fixtures[part[0]], part[1]))


class Venue:
    def __init__(self, court: Court, limits: Limits, scheduler: str | None, travels: bool) -> None:
        """`travels` says that it is cheap to send the players to another process."""
        self._court, self._limits, self._scheduler = court, replace(limits, seconds=0, budget=None), scheduler
        self._travels = travels and limits.threads > 1

    def played(self, fixtures: Sequence[Fixture], games: range, doing: str) -> list[Batch]:
        """The same games of each fixture. After Ctrl-C, only the first of them."""
        none = Batch(np.zeros((0, len(fixtures[0].players))), np.zeros(0, np.int32), 0, {})
        found = [[none] for _ in fixtures]
        try:
            waiting = list(enumerate([games] * len(fixtures)))
            if self._scheduler:
                self._away(fixtures, waiting, found, doing)
            elif self._travels and self._is_held_up(fixtures):
                self._here_or_away(fixtures, waiting, found, doing)
            else:
                self._here(fixtures, waiting, found, doing)
        except KeyboardInterrupt:
            self._limits.ctrl_c.pressed = True
        return [joined(batches) for batches in found]

    def _is_stopped(self, doing: str) -> bool:
        return self._limits.stop(doing) is CTRL_C

    def _is_held_up(self, fixtures: Sequence[Fixture]) -> bool:
        return self._court.engine_name == "interpreted" or bool(_deciders(fixtures))

    def _here(self, fixtures: Sequence[Fixture], parts: list[Part], found: list[list[Batch]], doing: str) -> None:
        for number, games in parts:
            if games and not self._limits.ctrl_c.pressed:
                found[number] += self._court.played(fixtures[number], games, lambda: self._is_stopped(doing))

    def _here_or_away(
        self, fixtures: Sequence[Fixture], parts: list[Part], found: list[list[Batch]], doing: str
    ) -> None:
        """The first games show whether the rest are worth the start of other processes."""
        games, done, seconds = parts[0][1], 1, 0.0
        self._here(fixtures, [(0, games[:1])], found, doing)  # compiles
        while done < len(games) and seconds < _WATCHED:
            began = time.monotonic()
            self._here(fixtures, [(0, games[done : 2 * done])], found, doing)
            done, seconds = 2 * done, seconds + time.monotonic() - began

        parts = [(0, games[done:]), *parts[1:]]
        if seconds / min(done, len(games)) * sum(len(games) for _, games in parts) > _WORTH_SENDING:
            with contextlib.suppress(CannotSend):
                return self._away(fixtures, parts, found, doing)
        self._here(fixtures, parts, found, doing)

    def _away(self, fixtures: Sequence[Fixture], parts: list[Part], found: list[list[Batch]], doing: str) -> None:
        size = -(-sum(len(games) for _, games in parts) // max(_PARTS, 8 * self._limits.threads))
        pieces = [(number, games[at : at + size]) for number, games in parts for at in range(0, len(games), size)]
        functions = tuple(one.function for one in _deciders(fixtures) if isinstance(one, Written))
        job = Job(_Visitor(self._court, self._limits, fixtures), self._court.walk.rules.game, functions)
        tasks = dict(enumerate(pieces))
        results = (
            on_cluster(job, tasks, self._scheduler) if self._scheduler else locally(job, tasks, self._limits.threads)
        )

        early, due = dict[int, Batch](), 0
        with contextlib.closing(results):
            for index, batch in results:
                if batch is None:
                    raise RulesError("A worker died while playing. --threads 1 plays in this process, to show why.")
                early[index] = batch
                while due in early:
                    found[pieces[due][0]].append(early.pop(due))
                    due += 1
                if self._is_stopped(doing):
                    return


def _deciders(fixtures: Sequence[Fixture]) -> list[Any]:
    players: dict[Player, None] = dict.fromkeys(player for fixture in fixtures for player in fixture.players)
    return [player.decider for player in players if player.decider]
