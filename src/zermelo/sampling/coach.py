"""Finds the strongest player for a game with nothing hidden: trains the network, and plays it against tree search."""

import time
from dataclasses import dataclass

from zermelo.engine.picking import Engine
from zermelo.engine.program import Compiled, Program
from zermelo.model.limits import Limits
from zermelo.model.outcomes import Method
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.networks.network import Network
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.duel import lead
from zermelo.sampling.glancing import Glance, glance
from zermelo.sampling.learner import STAGES, Learner
from zermelo.sampling.match import Cast
from zermelo.sampling.players import RANDOM, Champion, Kind, Player, Senses
from zermelo.sampling.recall import recalled
from zermelo.sampling.referee import Fixture, seed_of
from zermelo.sampling.tournament import Tournament

# Shares of the limits. What is left over is for the caller's own move.
_GLANCE, TRAINING, _PACING, DUEL, PLAY = 0.02, 0.57, 0.01, 0.08, 0.27
_MOST_EFFORT = 1 << 22
_TRIAL_EFFORT, _TRIAL_GAMES, _ENOUGH_GAMES = 100, 2000, 4  # the effort is in usual positions


@dataclass(frozen=True)
class _Training:
    seen: Glance
    networks: tuple[Network, ...]  # each has twice the training of the one before
    games: int
    length: float  # of its games, in decisions


@dataclass(frozen=True)
class _UnderWay:
    setting: object  # if this changes, the learner has to start again
    seen: Glance
    learner: Learner


def rivals(walk: Walk) -> Cast:
    """Tree search has simultaneous turns only between two players."""
    return Cast(thinks=True, searches=walk.rules.players == 2 or not walk.rules.simultaneous)


def warm_up(engine: Engine, walk: Walk) -> None:
    """Build the kernels, which is not time spent learning."""

    def build(program: Program) -> None:
        tournament = Tournament(program.for_play(), walk, rivals(walk), Senses(), Limits())
        tournament.referee.play(Fixture((RANDOM,) * walk.rules.players, 0), range(0), lambda: True)
        Learner.warm_up(tournament.program, walk)

    engine.run(walk, build)


class Coach:
    def __init__(self, engine: Engine, walk: Walk, limits: Limits, loops: bool = False) -> None:
        """The limits need a clock or a budget. `loops` says that a position has been seen to repeat."""
        self._engine, self._walk, self._limits = engine, walk, limits
        self._loops, self._chance = loops or engine.loops, DICE in engine.turns
        self._under_way: _UnderWay | None = None

    def champion(self, games: int) -> Champion:
        """It thinks for as long as lets so many games fit in the share `PLAY` of the limits."""

        def work(program: Program) -> Champion:
            program, walk, limits = program.for_play(), self._walk, self._limits
            setting = program.engine, self._engine.totals.paths, self._loops
            training = recalled(walk, limits, setting, lambda: self._trained(program, setting), self._useful)
            subject = *setting, training.games, games
            return recalled(walk, limits, subject, lambda: self._chosen(program, training, games))

        return self._engine.run(self._walk, work)

    def _useful(self) -> float:
        assert self._under_way
        return self._under_way.learner.useful

    def _allowance(self, program: Program, share: float) -> Allowance:
        return Allowance(self._limits, share, isinstance(program, Compiled))

    def _trained(self, program: Program, setting: object) -> _Training:
        """Where a state outgrows its layout the learner goes on, unless a budget asks for an answer that repeats."""
        if self._limits.budget or not self._under_way or self._under_way.setting != setting:
            self._under_way = self._begun(program, setting)
        learner = self._under_way.learner
        learner.train(program)
        return _Training(self._under_way.seen, tuple(learner.stages), learner.games, learner.length)

    def _begun(self, program: Program, setting: object) -> _UnderWay:
        tournament = Tournament(program, self._walk, rivals(self._walk), Senses(), self._limits)
        seen = glance(tournament, self._allowance(program, _GLANCE), self._loops, self._chance)
        alone = self._walk.rules.players == 1 or self._engine.seems_alone
        stalls = self._loops and (alone or not self._chance)
        return _UnderWay(setting, seen, Learner(seen, self._walk, self._allowance(program, TRAINING), alone, stalls))

    def _chosen(self, program: Program, training: _Training, games: int) -> Champion:
        seen, cast = training.seen, rivals(self._walk)
        tournament = Tournament(program, self._walk, cast, seen.senses, self._limits)
        fixture = Fixture((RANDOM,) * self._walk.rules.players, seed_of(self._limits.seed, "duel"), seen.longest)

        def rungs(kind: Kind, networks: tuple[Network | None, ...]) -> tuple[Player, ...]:
            trial = Player(kind, int(_TRIAL_EFFORT * seen.senses.usual), networks[-1])
            effort = self._effort(tournament, fixture, trial, games, training.length)
            return tuple(Player(kind, effort >> down, network) for down, network in enumerate(reversed(networks)))

        learnt = rungs(Kind.NETWORK, training.networks)
        if cast.searches:
            searching = rungs(Kind.TREE, (None,) * STAGES)
            if lead(tournament, fixture, learnt[0], searching[0], self._allowance(program, DUEL)) < 0:
                return Champion(Method.TREE_SEARCH, searching, searching[::-1], seen.senses, seen.longest)
        growth = tuple(Player(Kind.NETWORK, 0, network) for network in training.networks)
        return Champion(Method.NETWORK, learnt, growth, seen.senses, seen.longest, training.games)

    def _effort(self, tournament: Tournament, fixture: Fixture, trial: Player, games: int, length: float) -> int:
        """Under a clock, some trial games show the pace, and how much of its effort a player uses."""
        allowance = self._allowance(tournament.program, _PACING)
        pace, decisions = 0.0, length
        if allowance.work is None:
            fixture = fixture._replace(players=(trial,) * len(fixture.players))
            began = time.monotonic()
            played = tournament.results(fixture, range(_TRIAL_GAMES), allowance, "timing the players")
            pace = played.work / (time.monotonic() - began)
            if len(played.lengths) >= _ENOUGH_GAMES:
                decisions = max(played.work / len(played.lengths) / trial.effort, length / 4)
        work = self._allowance(tournament.program, PLAY).affords(pace)
        return min(int(work / games / decisions), _MOST_EFFORT)
