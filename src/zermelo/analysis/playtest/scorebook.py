"""Adds up games as they come in: each seat's results and, with seats swapped, each player's and the first seat's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from zermelo.model.errors import LimitError
from zermelo.model.limits import TOO_EXTREME
from zermelo.model.numbers import can_be_averaged
from zermelo.model.playtests import Interval, Seat, Standing
from zermelo.sampling.confidence import Histogram, Mean, share_interval
from zermelo.sampling.match import ENDLESS
from zermelo.sampling.referee import Batch, Move, count_in


def win_shares(payoffs: Any) -> Any:
    """By game and seat. Those who tie for first share the win; a lone player wins with a score above 0."""
    if payoffs.shape[1] == 1:
        return (np.sign(payoffs) + 1) / 2
    first = payoffs == payoffs.max(axis=1, keepdims=True)
    return first / first.sum(axis=1, keepdims=True)


class _Standing:
    """One value for each set of games on the same dice, so that the sets are independent."""

    def __init__(self, name: str, possible: Interval) -> None:
        self._name, self._paid, self._won = name, Mean(possible), Mean((0.0, 1.0))

    def add(self, paid: Any, won: Any) -> None:
        self._paid.add(paid.mean(axis=0))
        self._won.add(won.mean(axis=0))

    def found(self, rotations: int) -> list[Standing]:
        paid, won = self._paid, self._won
        if not paid.count:
            return []
        return [Standing(self._name, paid.count * rotations, paid.mean, paid.interval(), won.mean, won.interval())]


class Scorebook:
    def __init__(self, names: Sequence[str], possible: Interval) -> None:
        """`possible` is the range of seat 0's score."""
        self._names, count = tuple(names), len(names)
        turned = (self._names[shift:] + self._names[:shift] for shift in range(count))
        self.seatings = list(dict.fromkeys(turned))
        self.games = self.endless = 0
        self.lengths, self.moves = Histogram((0.0, math.inf)), dict[Move, tuple[int, int]]()
        self._scores = [Histogram((-possible[1], -possible[0]) if seat else possible) for seat in range(count)]
        self._outcomes = np.zeros((count, 3), np.int64)
        either = max(-possible[0], possible[1])
        self._first = _Standing("seat 0", possible)
        self._players = {name: _Standing(name, (-either, either)) for name in names}

    def add(self, batches: Sequence[Batch]) -> None:
        """One for each seating, on the same dice, or only for the first."""
        if not all(can_be_averaged(np.abs(batch.payoffs)).all() for batch in batches):
            raise LimitError(TOO_EXTREME)
        self._add_seats(batches[0])
        if len(batches) == len(self.seatings):
            self._add_standings(batches)

    def _add_standings(self, batches: Sequence[Batch]) -> None:
        games = min(len(batch.lengths) for batch in batches)
        ended = np.all([batch.lengths[:games] != ENDLESS for batch in batches], axis=0)
        paid = np.array([batch.payoffs[:games][ended] for batch in batches])
        won = np.array([win_shares(payoffs) for payoffs in paid])
        self._first.add(paid[:, :, 0] - paid.mean(axis=2), won[:, :, 0])
        if len(self._players) == 1:
            return
        for name, standing in self._players.items():
            rotations, seats = np.nonzero(np.array(self.seatings, object) == name)
            standing.add(paid[rotations, :, seats], won[rotations, :, seats])

    def _add_seats(self, batch: Batch) -> None:
        ended = batch.lengths != ENDLESS
        self.games += len(ended)
        self.endless += int((~ended).sum())
        self.lengths.add(batch.lengths[ended].astype(float))
        count_in(self.moves, batch)
        payoffs = batch.payoffs[ended]
        for scores, outcomes, paid, won in zip(self._scores, self._outcomes, payoffs.T, win_shares(payoffs).T):
            scores.add(paid)
            outcomes += [(won == 1).sum(), ((0 < won) & (won < 1)).sum(), (won == 0).sum()]

    def seats(self) -> tuple[Seat, ...]:
        found = []
        for name, scores, outcomes in zip(self._names, self._scores, self._outcomes.tolist()):
            spread, (wins, draws, losses) = scores.spread(), outcomes
            won, drawn, lost = (share_interval(count, scores.count) for count in outcomes)
            mean, interval = (spread.mean, spread.interval) if spread else (None, None)
            found.append(Seat(name, mean, interval, wins, draws, losses, won, drawn, lost, spread))
        return tuple(found)

    def edge(self) -> Standing | None:
        return next(iter(self._first.found(len(self.seatings))), None)

    def players(self) -> tuple[Standing, ...]:
        return tuple(one for standing in self._players.values() for one in standing.found(len(self.seatings)))
