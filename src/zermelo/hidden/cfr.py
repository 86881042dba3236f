"""Minimises regret on a tree, on every core, and proves how near to an equilibrium it has come by best replies."""

import math
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import Ready, native
from zermelo.engine.pacing import slices
from zermelo.hidden.cfr_layout import laid_out, least_payoffs
from zermelo.hidden.cfr_rounds import BLOCKS, LEARN, LEAVES, PLAN, REPLY, SETTLE, Tables, work
from zermelo.hidden.tree import Tree
from zermelo.model.limits import OUT_OF_NODES, OUT_OF_TIME, Cause, Limits, Stop

CLOSE_ENOUGH = Fraction(1, 10**7)  # of the spread of the payoffs, where no gap is asked for
NEAR = Fraction(1, 10**5)  # the same, for regret in a game that is not constant-sum
THREADED = 200_000  # sequences
_MOST_ROUNDS = 1_000_000
_Job = tuple[int, int, int, int]
_Stage = list[list[_Job]]  # a list for each thread


class Reached(NamedTuple):
    shares: Ints  # by the tree's sequences; at each decision they add up to one number
    payoffs: tuple[Fraction, ...]  # of that play, to within rounding
    ceilings: tuple[Fraction, ...]  # proved: no player can get more against the others' play
    regret: Fraction  # proved to be at most this
    rounds: int

    def gap(self, tree: Tree) -> Fraction:
        return self.regret if tree.total is None else sum(self.ceilings, Fraction(0)) - tree.total


class _Minimizer:
    def __init__(self, tree: Tree, limits: Limits, pool: ThreadPoolExecutor) -> None:
        self._tree, self._pool, self.rounds = tree, pool, 0
        count = tree.decisions.sequences
        self._lanes = limits.threads if count > THREADED else 1
        self._layout, self._places, self._bounds = laid_out(tree, self._lanes, limits)
        plans, worths, regrets, averages = (np.zeros(count) for _ in range(4))
        self._tables = Tables(plans, worths, regrets, averages, shares=np.zeros(count, np.int32))
        self._tables.plans[: tree.players] = 1
        self._ready = Ready(self._layout), Ready(self._tables)

        seats = range(tree.players)
        self._adding = [self._worths(player) for player in seats]
        self._round = [
            stage
            for player in seats
            for stage in (self._adding[player], *self._upward(LEARN, player), *self._downward(PLAN, player))
        ]
        self._plan_all(PLAN)

    def _worths(self, player: int) -> _Stage:
        """Threads share the blocks and the loose leaves, but never one sequence's leaves."""
        own = self._layout.loose[player, :, 0]
        blocks = np.linspace(0, len(self._layout.blocks), self._lanes + 1).astype(int).tolist()
        cuts = own[np.arange(self._lanes) * len(own) // self._lanes] if len(own) else np.zeros(self._lanes, own.dtype)
        leaves = (player * len(own) + np.append(own.searchsorted(cuts), len(own))).tolist()
        return [
            [(BLOCKS, player, blocks[lane], blocks[lane + 1]), (LEAVES, player, leaves[lane], leaves[lane + 1])]
            for lane in range(self._lanes)
        ]

    def _downward(self, kind: int, player: int) -> list[_Stage]:
        starts = self._bounds[player].tolist()
        top, *lanes = ([(kind, player, start, end)] for start, end in zip(starts, starts[1:]))
        return [[top], lanes]

    def _upward(self, kind: int, player: int) -> list[_Stage]:
        return self._downward(kind, player)[::-1]

    def _do(self, stages: Iterable[_Stage], first: int = 0, rounds: int = 1) -> None:
        def run(jobs: list[_Job], first: int, rounds: int) -> None:
            native(work)(*self._ready, np.array(jobs, np.int64), self._tree.players, first, rounds)

        if self._lanes == 1:
            return run([job for (jobs,) in stages for job in jobs], first, rounds)
        for count in range(first, first + rounds):
            for own, *others in stages:
                helpers = [self._pool.submit(run, jobs, count, 1) for jobs in others]
                run(own, count, 1)
                for helper in helpers:
                    helper.result()

    def _plan_all(self, kind: int) -> None:
        self._do([stage for player in range(self._tree.players) for stage in self._downward(kind, player)])

    def iterate(self, rounds: int) -> None:
        self._do(self._round, self.rounds + 1, rounds)
        self.rounds += rounds

    def reached(self) -> Reached:
        """Each payoff and best reply is a sum of products, whose sizes add up to 1 at most. So floats that round k
        times on the way to any one term are out by less than k times their precision, and the bounds allow for that.
        """
        tree, tables, firsts = self._tree, self._tables, self._layout.firsts
        self._plan_all(SETTLE)
        earned, best = [], []
        for player in range(tree.players):
            tables.worths[player] = 0
            self._do([self._adding[player]])
            own = slice(firsts[self._bounds[player, 0]], firsts[self._bounds[player, -1]])
            earned.append(tables.worths[player] + np.einsum("s,s", tables.worths[own], tables.plans[own]))
            self._do(self._upward(REPLY, player))
            best.append(tables.worths[player])
        self._plan_all(PLAN)

        error = Fraction(4 * (tree.size + len(self._places) + 8), 2**53)
        least = least_payoffs(tree)
        if tree.total is not None:
            least[1] = tree.total - least[0]
        payoffs = tuple(low + Fraction(paid) * tree.spread for low, paid in zip(least, earned))
        ceilings = tuple(low + _rounded_up(Fraction(most) + error) * tree.spread for low, most in zip(least, best))
        regret = _rounded_up(max(Fraction(most) - Fraction(paid) for most, paid in zip(best, earned)) + 2 * error)
        return Reached(tables.shares[self._places], payoffs, ceilings, regret * tree.spread, self.rounds)


def _rounded_up(number: Fraction) -> Fraction:
    return Fraction(math.ceil(number * 10**13), 10**13)


def minimize_regret(tree: Tree, limits: Limits) -> tuple[Reached, Stop | None]:
    """The nearest that it came, and why it stopped, if that was short of the gap."""
    wanted = limits.gap or tree.spread * (CLOSE_ENOUGH if tree.total is not None else NEAR)
    most_rounds = max(100, 100 * limits.budget // tree.size) if limits.budget else _MOST_ROUNDS
    with ThreadPoolExecutor(limits.threads) as pool:
        minimizer = _Minimizer(tree, limits, pool)
        pace = slices(1, lambda: minimizer.rounds)
        began = time.monotonic()
        best: Reached | None = None
        due = 8  # the round of the next proof
        while True:
            minimizer.iterate(min(due - minimizer.rounds, next(pace)))
            rounds = minimizer.rounds
            stop = limits.stop(f"minimizing regret: {rounds:,} rounds")
            is_late = limits.left() < 3 * (time.monotonic() - began) / rounds  # the proof takes about that
            if not (stop or is_late or rounds == due):
                continue

            found = minimizer.reached()
            if best is None or found.gap(tree) <= best.gap(tree):
                best = found
            if best.gap(tree) <= wanted:
                return best, None
            if stop or is_late or due == most_rounds:
                return best._replace(rounds=rounds), stop or _why(limits, is_late)

            # The gap falls no faster than about the square of the rounds.
            growth = math.sqrt(min(float(found.gap(tree) / wanted), 4))
            due = min(max(int(due * growth), due + 2 + due // 16), most_rounds)


def _why(limits: Limits, is_late: bool) -> Stop:
    if is_late:
        return OUT_OF_TIME
    return OUT_OF_NODES if limits.budget else Stop(Cause.SIZE, f"It stopped at {_MOST_ROUNDS:,} rounds, the limit.")
