"""Learns the network by self-play, in rounds of playing and fitting on every thread."""

import functools
import itertools
import operator
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from zermelo.engine.program import Compiled, Program
from zermelo.model.walk import Walk
from zermelo.networks.network import Network
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.appraisal import Mind
from zermelo.sampling.desk import START, Desk, outputs_of
from zermelo.sampling.glancing import Glance
from zermelo.sampling.gradients import BATCH
from zermelo.sampling.players import Senses
from zermelo.sampling.referee import seed_of
from zermelo.sampling.self_play import Pupil, practise
from zermelo.sampling.training import Notes, Trainer

STAGES = 4  # networks are kept from so many points, each with twice the training of the last
_STEPS, _ROUND = 6144, 1_000_000  # the most that one lane notes, and the most work that it does, in a round
_FITTING = 12  # units of work for a sample
_PATIENCE = 0.99
_BONUS = 1.0  # for a game of the usual length
_A_PASS, _MOST_PASSES = 75, 4  # a step is fitted once for each so many units of work that it took


class _Lane:
    """One thread's games."""

    def __init__(self, program: Program, walk: Walk, senses: Senses, seed: int) -> None:
        self._program, self._walk = program, walk
        self.desk, self._pupil = Desk.of(program, walk), Pupil.of(program)
        self.desk.clerk[0].seed, self.desk.clerk[0].side = seed, START
        mind = Mind.of(program, walk.rules, senses.schema, senses.sees_the_end)
        self._arguments = [program.ready(one) for one in (self.desk, mind, self._pupil)]
        # Two by turns, since the last round's are being fitted while this round is played.
        self._notes = itertools.cycle([Notes.of(_STEPS, senses.schema.room, outputs_of(walk.rules)) for _ in range(2)])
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
        self._trainer = Trainer(
            room=seen.senses.schema.room,
            middles=seen.middles,
            spread=seen.spread or 0.1,
            seed=seed_of(allowance.limits.seed, "training"),
            memory=allowance.limits.memory // 4,
            patience=_PATIENCE if stalls else 1.0,
        )
        self._surprise = 0.0  # the share of recent games that did not end with the usual score
        self.stages: list[Network] = []
        self.games = 0
        self.length = seen.length
        self.useful = 0.0  # the share of its allowance that went on rounds which had nothing to compile

    @staticmethod
    def warm_up(program: Program, walk: Walk) -> None:
        """Build the kernels, which is not time spent learning."""
        senses, outputs = Senses(), outputs_of(walk.rules)
        notes, _ = _Lane(program, walk, senses, 0).play(Network.blank(outputs), 0)
        Trainer(senses.schema.room, np.zeros(outputs), 1.0, 0, 1 << 16).learn(notes, 1, BATCH)

    def train(self, program: Program) -> None:
        limits = self._allowance.limits
        is_compiled = isinstance(program, Compiled)
        threads = limits.threads if is_compiled else 1
        seeds = (seed_of(limits.seed, "lane", number, self.games) for number in range(threads))
        lanes = [_Lane(program, self._walk, self._seen.senses, seed) for seed in seeds]

        work = spent = 0  # in all rounds, and in the last
        played: list[tuple[Notes, int]] = []
        with ThreadPoolExecutor(threads + 1) as pool:
            while len(self.stages) < STAGES:
                # Early rounds are short, since the network changes fast.
                most = min(_ROUND, 20_000 + work // 100) if is_compiled else 2000
                network = self._trainer.network()
                before = self._allowance.used
                passes = _passes(spent, played) if is_compiled else 2 * _MOST_PASSES
                jobs: list[Callable[[], Any]] = [functools.partial(self._fit, played, passes)]
                jobs += [self._job(lane, network, most) for lane in lanes]
                fitted, *played = pool.map(operator.call, jobs) if threads > 1 else map(operator.call, jobs)

                spent = self._taken_stock(lanes)
                work += spent
                self._allowance.spend(spent + (fitted * _FITTING if is_compiled else 0))
                if work > spent:  # the first round compiles
                    self.useful += self._allowance.used - before
                self._allowance.is_late(f"learning: {self.games:,} games")
                self._keep_stages()

    def _keep_stages(self) -> None:
        """The last is due when the allowance is gone, and each other at half of what the next has."""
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
            self.games += habits.games
            work += clerk.work
            habits.games = habits.whole_games = habits.whole_steps = habits.surprises = clerk.work = 0
        return work


def _passes(work: int, played: list[tuple[Notes, int]]) -> int:
    steps = sum(steps for _, steps in played)
    return min(max(round(work / max(steps, 1) / _A_PASS), 1), _MOST_PASSES)
