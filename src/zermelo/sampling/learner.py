"""Learns the network by self-play: a look at random games, then rounds of playing and fitting on every thread."""

import functools
import itertools
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from zermelo.engine.program import Compiled, Program
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.networks.fields import Schema
from zermelo.networks.network import Network
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.appraisal import Mind
from zermelo.sampling.desk import MAX_PLIES, PLAYING, START, Desk, outputs_of
from zermelo.sampling.gradients import BATCH
from zermelo.sampling.match import ENDLESS
from zermelo.sampling.players import RANDOM, Senses
from zermelo.sampling.referee import Fixture, seed_of
from zermelo.sampling.self_play import Pupil, practise
from zermelo.sampling.tournament import Tournament
from zermelo.sampling.training import Notes, Trainer

STAGES = 4  # networks are kept from so many points, each with twice the training of the last
_STATES, _GAMES, _MEASURED = 400, 512, 40  # in the look at random games
_NARROW = 16  # moves
_STEPS, _ROUND = 6144, 1_000_000  # the most that one lane notes, and the most work that it does, in a round
_FITTING = 12  # units of work for a sample
_PATIENCE = 0.99
_BONUS = 1.0  # for a game of the usual length
_A_PASS, _MOST_PASSES = 75, 4  # a step is fitted once for each so many units of work that it took


@dataclass(frozen=True)
class Glance:
    """What random games show."""

    senses: Senses
    middles: Any
    spread: float  # 0 if they all score alike
    length: float  # in decisions
    longest: int  # the moves after which a game counts as endless


def random_games(tournament: Tournament, allowance: Allowance, seed: int) -> tuple[Any, Any, int]:
    """Scores, lengths and work, of as many games as the allowance has room for."""
    fixture, batches = Fixture((RANDOM,) * tournament.walk.rules.players, seed), list[Any]()
    for size in itertools.takewhile(lambda size: size < _GAMES, (1 << power for power in itertools.count())):
        batches.append(tournament.results(fixture, range(size, 2 * size), allowance, "sampling: random games"))
        if allowance.used > 0.25:
            break
    scores, lengths = np.concatenate([one.payoffs for one in batches]), np.concatenate([one.lengths for one in batches])
    return scores, lengths, sum(one.work for one in batches)


def longest_game(lengths: Any, loops: bool, chance: bool) -> int:
    """Where positions repeat with no dice to end that, play is stopped long after random games have ended."""
    if not loops or chance or not len(lengths) or ENDLESS in lengths:
        return MAX_PLIES
    return min(max(300, 10 * int(lengths.max())), MAX_PLIES)


def glance(tournament: Tournament, allowance: Allowance, loops: bool, chance: bool) -> Glance:
    walk, seed = tournament.walk, seed_of(allowance.limits.seed, "glance")
    rules, chooser = walk.rules, random.Random(seed)
    scores, lengths, work = random_games(tournament, allowance, seed)
    scores = np.nan_to_num(scores[:, : outputs_of(rules)]) if len(scores) else np.zeros((1, outputs_of(rules)))

    gap = max(2, min(work // _STATES, 2 * work // max(len(lengths), 1) // 5))
    gaps = (chooser.randint(1, gap) for _ in range(_STATES))
    states = [walk.state]
    for state, _ in tournament.referee.positions(Fixture((RANDOM,) * rules.players, seed), gaps):
        states.append(rules.contents.held(state))
        if allowance.is_late("sampling: random games") and len(states) > _MEASURED:
            break

    with walk:
        menus = [(state, len(rules.moves(state))) for state in states[:: 1 + len(states) // _MEASURED]]
        widths = [count for state, count in menus if count and rules.turn(state) != DICE] or [1]
    schema = Schema.of(list(map(rules.written, states)), rules.contents)
    sees_the_end = np.mean([count for _, count in menus]) <= _NARROW
    senses = Senses(schema, bool(sees_the_end), float((2 * PLAYING + 1) * np.mean(widths) + PLAYING))
    ended = lengths[lengths != ENDLESS]
    length = max(float(ended.mean()), 1.0) if len(ended) else 100.0
    spread = float(scores.std(axis=0).max())
    return Glance(senses, scores.mean(axis=0), spread, length, longest_game(lengths, loops, chance))


class _Lane:
    """One thread's games."""

    def __init__(self, program: Program, walk: Walk, senses: Senses, seed: int) -> None:
        self._program, self._walk = program, walk
        self.desk, self._pupil = Desk.of(program, walk), Pupil.of(program)
        self.desk.clerk[0].seed, self.desk.clerk[0].side = seed, START
        mind = Mind.of(program, walk.rules, senses.schema, senses.sees_the_end)
        self._arguments = [program.ready(one) for one in (self.desk, mind, self._pupil)]
        self._notes = itertools.cycle([Notes.of(_STEPS, senses.schema.room, outputs_of(walk.rules)) for _ in "ab"])
        self.habits = self._pupil.habits[0]

    def play(self, network: Network, work: int) -> tuple[Notes, int]:
        notes = next(self._notes)
        with self._program.watching(lambda: self.desk.retraced(self._walk.copy())):
            return notes, self._program.run(practise, *self._arguments, network, notes, work)


class Learner:
    """It can go on with another program for the same rules, after a state has outgrown its layout."""

    def __init__(self, seen: Glance, walk: Walk, allowance: Allowance, alone: bool, stalls: bool) -> None:
        """`stalls` says that a player can put off the end for ever, so that a sooner win has to count for more."""
        self._seen, self._walk, self._allowance = seen, walk, allowance
        # Where random games all score alike there is nothing to learn from, until lasting longer finds something.
        self._bonus = _BONUS if alone and not seen.spread and not stalls else 0.0
        spread, seed = seen.spread or 0.1, seed_of(allowance.limits.seed, "training")
        memory, patience = allowance.limits.memory // 4, _PATIENCE if stalls else 1.0
        self._trainer = Trainer(seen.senses.schema.room, seen.middles, spread, seed, memory, patience)
        self.stages: list[Network] = []
        self.games, self.length, self._surprise = 0, seen.length, 0.0
        self.useful = 0.0  # the share of its allowance that went on rounds which had nothing to compile

    @staticmethod
    def warm_up(program: Program, walk: Walk) -> None:
        """Build the kernels, which is not time spent learning."""
        senses, outputs = Senses(), outputs_of(walk.rules)
        notes, _ = _Lane(program, walk, senses, 0).play(Network.blank(outputs), 0)
        Trainer(senses.schema.room, np.zeros(outputs), 1.0, 0, 1 << 16).learn(notes, 1, BATCH)

    def train(self, program: Program) -> None:
        limits, is_compiled = self._allowance.limits, isinstance(program, Compiled)
        threads = limits.threads if is_compiled else 1
        seeds = (seed_of(limits.seed, "lane", number, self.games) for number in range(threads))
        lanes = [_Lane(program, self._walk, self._seen.senses, seed) for seed in seeds]
        work, spent, played = 0, 0, list[tuple[Notes, int]]()
        with ThreadPoolExecutor(threads + 1) as pool:
            while len(self.stages) < STAGES:
                # Early rounds are short, since the network changes fast.
                most = min(_ROUND, 20_000 + work // 100) if is_compiled else 2000
                network, before = self._trainer.network(), self._allowance.used
                passes = _passes(spent, played) if is_compiled else 2 * _MOST_PASSES
                jobs: list[Callable[[], Any]] = [functools.partial(self._fit, played, passes)]
                jobs += [self._job(lane, network, most) for lane in lanes]
                fitted, *played = pool.map(_done, jobs) if threads > 1 else map(_done, jobs)

                spent = self._taken_stock(lanes)
                work += spent
                self._allowance.spend(spent + (fitted * _FITTING if is_compiled else 0))
                self.useful += (self._allowance.used - before) * (work > spent)
                self._allowance.is_late(f"learning: {self.games:,} games")
                while len(self.stages) < STAGES and self._allowance.used >= 2.0 ** (len(self.stages) + 1 - STAGES):
                    self.stages.append(self._trainer.network())

    def _job(self, lane: _Lane, network: Network, work: int) -> Callable[[], Any]:
        habits = lane.habits
        habits.length, habits.usual = self.length, float(self._seen.middles[0])
        habits.bonus = self._bonus / self.length * (1 - self._surprise)
        return functools.partial(lane.play, network, work)

    def _fit(self, played: list[tuple[Notes, int]], passes: int) -> int:
        """Gives the number of samples."""
        for notes, steps in played:
            self._trainer.learn(notes, steps, passes)
        return passes * sum(steps for _, steps in played)

    def _taken_stock(self, lanes: list[_Lane]) -> int:
        """Gives the round's work."""
        work = 0
        for lane in lanes:
            habits, clerk = lane.habits, lane.desk.clerk[0]
            if habits.whole_games:
                weight = min(1.0, habits.whole_games / 100)
                self.length += weight * (max(habits.whole_steps / habits.whole_games, 1) - self.length)
            if habits.games:
                self._surprise += min(1.0, habits.games / 500) * (habits.surprises / habits.games - self._surprise)
            self.games, work = self.games + habits.games, work + clerk.work
            habits.games = habits.whole_games = habits.whole_steps = habits.surprises = clerk.work = 0
        return work


def _passes(work: int, played: list[tuple[Notes, int]]) -> int:
    steps = sum(steps for _, steps in played)
    return min(max(round(work / max(steps, 1) / _A_PASS), 1), _MOST_PASSES)


def _done(job: Callable[[], Any]) -> Any:
    return job()
