"""A sweep of an impartial game, whose points share one table of Grundy values for as long as their options agree."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from zermelo.analysis.sweep.points import guarded, rules_point
from zermelo.model.findings import Period, Point
from zermelo.model.game import Game, Impartial, changed
from zermelo.model.identity import Reach
from zermelo.model.impartial import parts_in
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.rules import Rules
from zermelo.solving.by_grundy import PartValues

_REPEATS = 3  # of a period, before it is named
_LEAST_RUN = 8  # points that follow it


def options_of(game: Game) -> list[Any]:
    """All that the options depend on."""
    return Reach(game, by_name=("options",)).parts


class SharedTable:
    def __init__(self, game: Impartial, limits: Limits) -> None:
        self._game, self._limits = game, limits
        self._options: list[Any] = []
        self._values: PartValues | None = None

    def __call__(self, settings: Mapping[str, Any]) -> Point:
        return guarded(self._game, self._limits, lambda: self._point(settings))

    def _point(self, settings: Mapping[str, Any]) -> Point:
        game = changed(self._game, dict(settings))
        assert isinstance(game, Impartial)
        if game.misere:
            return rules_point(self._game, settings, self._limits)
        parts = parts_in(game.start())
        if self._values is None or options_of(game) != self._options:
            self._options = options_of(game)
            self._values = PartValues(Rules(game).game.impartial, (parts or [0])[-1], self._limits)

        values, before = self._values, self._values.nodes
        values.limits = self._limits.afresh()
        try:
            grundy = values.of_sum(parts)
        except Exhausted as limit:
            return Point({}, "error", error=limit.stop.advice)
        won = Fraction(1 if grundy else -1)
        return Point({}, "exact", (won, -won), unfairness=1.0, nodes=max(values.nodes - before, 0), grundy=grundy)


def period_of(values: Sequence[Any]) -> Period | None:
    """The one that holds from the earliest point, and then the shortest. It must cover a third of the values."""
    agreeing = _agreement(values[::-1])
    seen = [
        Period(len(values) - length - agreeing[length], length)
        for length in range(1, len(values))
        if length + agreeing[length] >= max(_REPEATS * length, _LEAST_RUN, len(values) / 3)
    ]
    return min(seen, key=lambda period: (period.start, period.length), default=None)


def _agreement(values: Sequence[Any]) -> list[int]:
    """For each shift, how many of the first values equal those that far on. This is the Z algorithm."""
    agreeing, left, right = [0] * len(values), 0, 0
    for shift in range(1, len(values)):
        run = min(right - shift, agreeing[shift - left]) if shift < right else 0
        while shift + run < len(values) and values[run] == values[shift + run]:
            run += 1
        agreeing[shift] = run
        if shift + run > right:
            left, right = shift, shift + run
    return agreeing
