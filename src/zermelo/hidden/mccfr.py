"""Outcome-sampling CFR (Lanctot and others). Its strategies hang on what a player has seen, so it cannot peek."""

import math
import random
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from zermelo.hidden.information_sets import Observer, SameLooks, offers
from zermelo.hidden.tabled import Tabled
from zermelo.model.game_tree import Node
from zermelo.model.limits import CTRL_C, Limits
from zermelo.model.numbers import approximate
from zermelo.model.policy import Choice, only
from zermelo.model.results import shares
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.sampling.estimate import MAX_SAMPLES, Estimate, rough_mix

EXPLORATION = 0.6
MAX_PLIES = 1000
_BYTES_EACH = 2000


@dataclass
class _Trip:
    """The learner's way through one game."""

    learner: int | None
    bias: float = 1.0  # the chance of their picks so far
    visits: list[tuple[list[float], list[float], int]] = field(default_factory=list)  # regrets, odds and the pick

    def learn(self, payoff: float) -> None:
        worth = payoff / self.bias
        for regrets, odds, pick in reversed(self.visits):
            regrets[:] = (regret + worth * ((index == pick) - odds[pick]) for index, regret in enumerate(regrets))
            worth *= odds[pick]


class Regrets:
    def __init__(self, start: Walk, limits: Limits) -> None:
        self.start, self.chooser, self.looks = start, random.Random(limits.seed), SameLooks()
        self.known: dict[Any, tuple[tuple[str, ...], list[float], list[float]]] = {}  # labels, regrets, shares so far
        self.games = self.plies = 0

    @property
    def decisions(self) -> int:
        return len(self.known)

    def practise(self) -> None:
        self.play(self.games % self.start.rules.players)
        self.games += 1

    def fits(self, memory: int) -> bool:
        return len(self.known) * _BYTES_EACH < memory

    def player(self) -> Tabled:
        known = {key: (labels, list(average)) for key, (labels, _, average) in self.known.items()}
        return Tabled(_Averages(known, self.start.rules.players))

    def play(self, learner: int | None) -> list[float]:
        """One game, in which `learner` explores and learns; with None, everyone plays their average strategy."""
        trip = _Trip(learner)
        with self.start.copy() as walk:
            rules, observer = walk.rules, Observer(walk)
            while (moves := rules.moves(walk.state)) and len(walk.steps) < MAX_PLIES:
                picks = []
                for node, menu, places in offers(observer, self.looks, moves):
                    picks.append(menu[places[self._pick(node, trip)]])
                observer.push(tuple(picks) if rules.together(walk.state) else picks[0])
            payoffs = [0.0] * rules.players if moves else [approximate(paid) for paid in rules.payoffs(walk.state)]

        self.plies += len(walk.steps)
        if learner is not None:
            trip.learn(payoffs[learner])
        return payoffs

    def _pick(self, node: Node, trip: _Trip) -> int:
        if node.turn == DICE:
            return self._drawn(node.odds)
        count = len(node.labels)
        _, regrets, average = self.known.setdefault((node.turn, node.seen), (node.labels, [0.0] * count, [0.0] * count))
        if trip.learner is None:
            return self._drawn(_normalized(average))

        odds = _normalized(regrets)
        if node.turn != trip.learner:
            average[:] = (old + share / trip.bias for old, share in zip(average, odds))
            return self._drawn(odds)

        exploring = [EXPLORATION / count + (1 - EXPLORATION) * share for share in odds]
        pick = self._drawn(exploring)
        trip.bias = max(trip.bias * exploring[pick], 1e-100)
        trip.visits.append((regrets, odds, pick))
        return pick

    def _drawn(self, odds: Sequence[Any]) -> int:
        return self.chooser.choices(range(len(odds)), odds)[0]


class _Averages(Mapping[Any, Choice]):
    def __init__(self, known: dict[Any, tuple[tuple[str, ...], list[float]]], players: int) -> None:
        self._known, self._players = known, players

    def __getitem__(self, key: Any) -> Choice:
        labels, weights = self._known[key]
        return only(key[0], shares(labels, rough_mix(weights)), self._players)

    def __len__(self) -> int:
        return len(self._known)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._known)


def _normalized(weights: list[float]) -> list[float]:
    total = sum(weight for weight in weights if weight > 0)
    return [max(weight, 0) / total if total else 1 / len(weights) for weight in weights]


def sampled_blindly(start: Walk, limits: Limits, samples: int | None) -> Estimate:
    learner, stop = Regrets(start, limits), None
    learning = limits.part(0.9)
    while not stop and learner.games < (samples or MAX_SAMPLES) and learner.fits(limits.memory):
        learner.practise()
        stop = learning.stop(f"sampling: {learner.games:,} games")

    trials = min(10 + learner.games // 10, 200 if stop is CTRL_C else 20_000)
    results = [learner.play(None)[0] for _ in range(trials)]
    uncertainty = 1.96 * statistics.stdev(results) / math.sqrt(len(results))
    return Estimate(statistics.fmean(results), uncertainty, len(results), policy=learner.player().choices)
