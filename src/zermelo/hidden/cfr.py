"""Predictive CFR+ (Farina, Kroer and Sandholm) on the sequence form, with bounds from best replies."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.pacing import slices
from zermelo.hidden.sequence_form import SequenceForm
from zermelo.model.limits import Limits

CLOSE_ENOUGH = Fraction(1, 10**7)  # of the first gap between the bounds
_GRAIN = 1 << 30  # strategies are rounded to this many parts, so that their bounds can be computed exactly


class _Side(NamedTuple):
    parents: Ints
    firsts: Ints  # decision d's sequences are firsts[d] to firsts[d + 1]
    leaves: Ints  # this player's sequence at each leaf
    gains: Floats
    regrets: Floats
    odds: Floats
    plan: Floats
    average: Floats
    worth: Floats


@kernel
def _respond(side: _Side, other: _Side, weight: float) -> None:
    for sequence in range(len(side.worth)):
        side.worth[sequence] = 0.0
    for leaf in range(len(side.leaves)):
        side.worth[side.leaves[leaf]] += side.gains[leaf] * other.plan[other.leaves[leaf]]
    for decision in range(len(side.parents) - 1, -1, -1):
        first, end, now, total = side.firsts[decision], side.firsts[decision + 1], 0.0, 0.0
        for sequence in range(first, end):
            now += side.odds[sequence] * side.worth[sequence]
        for sequence in range(first, end):
            gain = side.worth[sequence] - now
            side.regrets[sequence] = max(side.regrets[sequence] + gain, 0.0)
            side.odds[sequence] = max(side.regrets[sequence] + gain, 0.0)  # predict that the last gain comes again
            total += side.odds[sequence]
        for sequence in range(first, end):
            side.odds[sequence] = side.odds[sequence] / total if total > 0.0 else 1.0 / (end - first)
        side.worth[side.parents[decision]] += now
    for decision in range(len(side.parents)):
        for sequence in range(side.firsts[decision], side.firsts[decision + 1]):
            side.plan[sequence] = side.plan[side.parents[decision]] * side.odds[sequence]
            side.average[sequence] += weight * side.plan[sequence]


@kernel
def _iterate(first: _Side, second: _Side, done: int, rounds: int) -> None:
    for count in range(done + 1, done + rounds + 1):
        _respond(first, second, real(count) * count)
        _respond(second, first, real(count) * count)


class Regret:
    def __init__(self, form: SequenceForm) -> None:
        self._form, self.rounds = form, 0
        self._gains, self._scale = form.scaled(lambda leaf: leaf[1])
        largest = max(map(abs, self._gains)) or 1
        gains, self._sides = np.array([gain / largest for gain in self._gains]), []
        for player, count in enumerate(form.counts):
            decisions = form.decisions[player].values()
            regrets, odds, plan, average, worth = (np.zeros(count) for _ in range(5))
            plan[0] = 1
            parents, firsts = [one.parent for one in decisions], [*(one.first for one in decisions), count]
            leaves = [sequences[player] for sequences in form.leaves]
            indices = (np.array(part, np.int64) for part in (parents, firsts, leaves))
            self._sides.append(_Side(*indices, -gains if player else gains, regrets, odds, plan, average, worth))  # type: ignore[call-arg, arg-type]

    def iterate(self, rounds: int) -> None:
        native(_iterate)(*self._sides, self.rounds, rounds)
        self.rounds += rounds

    def plans(self) -> list[list[int]]:
        """The average strategies as integer weights that split exactly at every decision."""
        found = []
        for side, decisions in zip(self._sides, self._form.decisions):
            plan, average = [_GRAIN**2] * len(side.plan), (side.average + 1e-300).tolist()
            for decision in decisions.values():
                weights, reach = average[decision.first : decision.sequences.stop], plan[decision.parent]
                total = sum(weights)
                parts = [reach * int(weight / total * _GRAIN) // _GRAIN for weight in weights]
                parts[weights.index(max(weights))] += reach - sum(parts)
                plan[decision.first : decision.sequences.stop] = parts
            found.append(plan)
        return found

    def bounds(self, plans: list[list[int]]) -> tuple[Fraction, Fraction]:
        """Player 0's payoff under each player's best reply to the other's plan, in exact arithmetic."""
        ends = []
        for replier, best in ((1, min), (0, max)):
            worth = [0] * self._form.counts[replier]
            for sequences, gain in zip(self._form.leaves, self._gains):
                worth[sequences[replier]] += gain * plans[1 - replier][sequences[1 - replier]]
            for decision in reversed(self._form.decisions[replier].values()):
                worth[decision.parent] += best(worth[decision.first : decision.sequences.stop])
            ends.append(Fraction(worth[0], self._scale * _GRAIN**2))
        return ends[0], ends[1]


class Bracket(NamedTuple):
    """Both players' plans, and the bounds that best replies to them prove."""

    plans: list[list[int]]
    least: Fraction
    most: Fraction
    rounds: int


def minimize_regret(form: SequenceForm, limits: Limits, gap: Fraction | None = None) -> Bracket:
    """Iterate until the bounds are within `gap`, or a limit. They are checked each time the rounds grow by half."""
    regret, checked = Regret(form), 0
    pace = slices(4, lambda: regret.rounds)
    most_rounds = max(100, 100 * limits.budget // form.nodes) if limits.budget else 1_000_000
    while True:
        rounds = min(max(8, checked // 2), most_rounds - regret.rounds)
        regret.iterate(rounds if limits.budget else min(rounds, next(pace)))
        stop = limits.stop(f"minimizing regret: {regret.rounds:,} rounds")
        over = stop or regret.rounds >= most_rounds
        if over or 2 * regret.rounds >= 3 * checked:
            checked, plans = regret.rounds, regret.plans()
            least, most = regret.bounds(plans)
            gap = (most - least) * CLOSE_ENOUGH if gap is None else gap
            if over or most - least <= gap:
                return Bracket(plans, least, most, regret.rounds)
