"""Outcome-sampling CFR on compiled rules. It keeps only the decisions that it meets."""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import uniform
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled
from zermelo.hidden.atlas import Atlas
from zermelo.hidden.interning import lengthen
from zermelo.hidden.mccfr import EXPLORATION, MAX_PLIES
from zermelo.hidden.strategy import Strategy
from zermelo.hidden.tabled import Tabled
from zermelo.hidden.tracker import Tracker
from zermelo.hidden.tracking import COLUMNS, FACTS, FIRST, GO_ON, NEEDS_ROOM, Track, enter, follow, is_crowded
from zermelo.model.limits import Limits
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk

_PARTS = 10_000  # of a mix
_BUDGETED = 1 << 12  # moves at a time


class _Books(NamedTuple):
    regrets: Floats  # by sequence, as the next is
    averages: Floats
    firsts: Ints  # by depth, as the rest are: the sequences of the learner's decision there, if any
    ends: Ints
    picks: Ints
    shares: Floats  # of the pick, in the learner's strategy
    biases: Floats  # the chance of the learner's picks before it


@kernel
def _practise(rules: KernelRules, track: Track, books: _Books, until: int) -> int:
    control = track.control[0]
    while control.nodes < until:
        if is_crowded(track) or control.sequences + 2 * len(track.moves) > len(books.regrets):
            return NEEDS_ROOM
        depth, learner = control.depth, control.games % rules.players
        for player in range(0 if depth else rules.players):
            track.seats[player].history = -1 - player
        if (status := enter(rules, track, depth)) != GO_ON:
            return status
        control.nodes += 1
        if track.frames[depth].turn != OVER and depth < MAX_PLIES:
            follow(rules, track, depth, _choice(rules, track, books, depth, learner))
            control.depth = depth + 1
            continue
        if track.frames[depth].turn == OVER:
            _learn(books, depth, real(rules.payoffs(track.spots[depth].state)[learner]))
        control.depth, control.games = 0, control.games + 1
    return GO_ON


@kernel
def _choice(rules: KernelRules, track: Track, books: _Books, depth: int, learner: int) -> int:
    frame, choice = track.frames[depth], 0
    books.firsts[depth], books.ends[depth], books.biases[depth + 1] = 0, 0, books.biases[depth]
    if frame.turn == DICE:
        ticket = uniform(track.control[0]) * frame.total
        for place in range(frame.count):
            if ticket >= 0.0 and track.weights[frame.first + place]:
                choice, ticket = place, ticket - track.weights[frame.first + place]
        return choice
    columns = track.routes[frame.route + COLUMNS]
    for player in range(rules.players):
        if frame.turn in (player, BOTH):
            first = track.facts[track.seats[depth * rules.players + player].decision * FACTS + FIRST]
            count = columns if frame.turn == BOTH and player == 1 else frame.count // columns
            choice = choice * count + _pick(track, books, depth, first, first + count, player == learner) - first
    return choice


@kernel
def _pick(track: Track, books: _Books, depth: int, first: int, end: int, is_learner: bool) -> int:
    total, even, exploring = 0.0, 1.0 / (end - first), EXPLORATION if is_learner else 0.0
    for move in range(first, end):
        total += max(books.regrets[move], 0.0)
    ticket, pick, its_share = uniform(track.control[0]), first, even
    for move in range(first, end):
        share = max(books.regrets[move], 0.0) / total if total > 0.0 else even
        chance = exploring * even + (1.0 - exploring) * share
        if ticket >= 0.0 and chance > 0.0:
            pick, its_share, ticket = move, share, ticket - chance
        if not is_learner:  # later games count for more, as in linear CFR
            books.averages[move] += share / books.biases[depth] * (track.control[0].games + 1)
    if is_learner:
        books.firsts[depth], books.ends[depth], books.picks[depth], books.shares[depth] = first, end, pick, its_share
        books.biases[depth + 1] = max(books.biases[depth] * (exploring * even + (1.0 - exploring) * its_share), 1e-100)
    return pick


@kernel
def _learn(books: _Books, length: int, payoff: float) -> None:
    worth = payoff / books.biases[length]
    for depth in range(length - 1, -1, -1):
        if books.ends[depth]:
            books.regrets[books.picks[depth]] += worth
            worth *= books.shares[depth]
            for move in range(books.firsts[depth], books.ends[depth]):
                books.regrets[move] -= worth


class CompiledRegrets:
    def __init__(self, program: Compiled, start: Walk, limits: Limits) -> None:
        self._tracker = Tracker(program, start, may_repeat=True)
        self._control = self._tracker.control
        self._control.seed = limits.seed % (1 << 62)
        self._budgeted = limits.budget is not None

        depths = MAX_PLIES + 2
        firsts, ends, picks = (np.zeros(depths, np.int64) for _ in range(3))
        self._books = _Books(np.zeros(1), np.zeros(1), firsts, ends, picks, np.ones(depths), np.ones(depths))
        self._pace = slices(1 << 10, lambda: self.plies)

    @property
    def games(self) -> int:
        return int(self._control.games)

    @property
    def plies(self) -> int:
        return int(self._control.nodes)

    @property
    def decisions(self) -> int:
        return int(self._control.decisions)

    def practise(self) -> None:
        until = self.plies + (_BUDGETED if self._budgeted else next(self._pace))
        if self._tracker.run(_practise, self._books, until) == NEEDS_ROOM:
            wanted = self._control.sequences + 2 * len(self._tracker.track.moves)
            if wanted > len(self._books.regrets):
                lengthen(self._books.regrets, wanted + wanted // 2)
                lengthen(self._books.averages, wanted + wanted // 2)

    def fits(self, memory: int) -> bool:
        """With the players that are made of it."""
        return 2 * (self._tracker.nbytes + 2 * self._books.regrets.nbytes) < memory

    def atlas(self) -> Atlas:
        return self._tracker.atlas()

    def player(self) -> Tabled:
        decisions = self._tracker.decisions()
        firsts, widths, start = decisions.firsts[:-1], np.diff(decisions.firsts), decisions.firsts[0]
        averages = self._books.averages[: decisions.sequences]
        parts = np.ones(decisions.sequences, np.int32)
        if len(firsts):
            totals = np.repeat(np.add.reduceat(averages, firsts), widths)
            parts[start:] = np.divide(averages[start:], totals, np.ones(len(totals)), where=totals > 0) * _PARTS + 0.999
        return Tabled(Strategy(decisions, self.atlas(), parts))
