"""Means and their intervals, in memory that does not grow with the number of games."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from zermelo.model.playtests import Interval, Spread

_MOST_VALUES = 1000  # that a spread keeps apart


def reach_of(comparisons: int = 1) -> float:
    """The standard errors within which so many figures all lie, 95% of the time (Bonferroni)."""
    return NormalDist().inv_cdf(1 - 0.025 / comparisons)


def share_interval(hits: int, trials: int) -> Interval:
    if not trials:
        return 0.0, 1.0
    shares = Mean((0.0, 1.0))
    shares.count = trials
    shares.mean = hits / trials
    shares.squares = hits * (1 - shares.mean)
    shares.least, shares.most = 0.0, 1.0
    return shares.interval()


class Mean:
    def __init__(self, possible: Interval = (-math.inf, math.inf)) -> None:
        """`possible` is the range that the values are known to lie in."""
        self._possible = possible
        self.count, self.mean = 0, 0.0
        self.squares = 0.0  # the sum of the squared distances from the mean
        self.least, self.most = math.inf, -math.inf

    def add(self, values: Any) -> None:
        if len(values):
            least, most = float(values.min()), float(values.max())
            mean = least if least == most else float(values.mean())
            self.count, self.mean, self.squares = self._with(len(values), mean, float(((values - mean) ** 2).sum()))
            self.least, self.most = min(self.least, least), max(self.most, most)

    def _with(self, count: Any, mean: float, squares: float) -> tuple[Any, float, float]:
        """The count, mean and squares that there would be with these others added."""
        total, gap = self.count + count, mean - self.mean
        return total, self.mean + gap * (count / total), self.squares + squares + gap * gap * self.count * count / total

    def interval(self, comparisons: int = 1) -> Interval:
        """Agresti and Coull's, for any score: about two games are added at each extreme, so that it holds for lopsided
        odds too. Where all games scored alike, the extremes are those that are possible.
        """
        least, most = self.least, self.most
        if least == most:
            least, most = (end if math.isfinite(end) else self.mean for end in self._possible)
        half = (most - least) / 2
        reach = reach_of(comparisons)
        count, middle, squares = self._with(reach**2, least + half, reach**2 * half * half)
        error = reach * math.sqrt(squares) / count

        floor, ceiling = self._possible
        return max(min(middle - error, self.mean), floor), min(max(middle + error, self.mean), ceiling)


class Histogram(Mean):
    def __init__(self, possible: Interval = (-math.inf, math.inf)) -> None:
        super().__init__(possible)
        self._counts: dict[float, int] = {}
        self._step = 0.0  # what values are rounded to, once there are too many

    def add(self, values: Any) -> None:
        super().add(values)
        distinct, counts = np.unique(values, return_counts=True)
        distinct = np.append(distinct, list(self._counts))
        counts = np.append(counts, list(self._counts.values()))
        while len(np.unique(self._rounded(distinct))) > _MOST_VALUES:
            self._coarsen()

        kept, which = np.unique(self._rounded(distinct), return_inverse=True)
        kept = kept + 0.0  # so that -0.0 is shown as 0
        self._counts = dict(zip(kept.tolist(), np.bincount(which, counts).astype(int).tolist()))

    def _coarsen(self) -> None:
        if self._step:
            self._step *= 10
        else:
            self._step = 10.0 ** math.ceil(math.log10((self.most - self.least) / _MOST_VALUES))

    def _rounded(self, values: Any) -> Any:
        return np.round(values / self._step) * self._step if self._step else values

    def spread(self) -> Spread | None:
        if not self.count:
            return None
        values, reached = list(self._counts), np.cumsum(list(self._counts.values()))
        low, middle, high = (values[np.searchsorted(reached, share * self.count)] for share in (0.25, 0.5, 0.75))
        deviation = math.sqrt(self.squares / max(self.count - 1, 1))
        counts = tuple(self._counts.items())
        return Spread(self.mean, self.interval(), deviation, self.least, (low, middle, high), self.most, counts)
