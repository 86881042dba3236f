"""Which verdicts of a chart hold whatever its unplayed pairs turn out to be.

With every pair's value taken off, the chart is skew, and a mix y is best play just if no row earns more than 0 against
it. An unplayed cell lies between a low and a high chart. So every best mix keeps the low chart's rows at 0 or less,
and a mix that keeps the high chart's there is best play in every case. A verdict is proved to hold by those two cones,
and to be open by a chart that is solved and has another.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zermelo.analysis.balance.optimal_set import regrets
from zermelo.model.findings import Option
from zermelo.model.limits import Limits, attempted
from zermelo.model.table import Integers, Table, compact
from zermelo.tables.linear_program import LinearProgram, Vector, times
from zermelo.tables.profiles import vector
from zermelo.tables.zero_sum import solve_zero_sum

_RANDOM_CHARTS = 8
_MOST_SPLIT, _SPLITS = 30, 4  # in a chart of up to so many options, a proof may halve the unknowns so many times


class Box(NamedTuple):
    """The least and the most that each cell can be."""

    low: Integers
    high: Integers

    def halves(self, one: int, other: int) -> Iterator["Box"]:
        low, high = (compact(2 * end.astype(object)) for end in self)
        middle = (low[one, other] + high[one, other]) // 2
        for first, second in ((one, other), (other, one)):
            part = Box(low.copy(), high.copy())
            part.low[first, second] = middle if first == one else -middle
            part.high[second, first] = -part.low[first, second]
            yield part


class Sureness:
    """`holds` has True or False for each option where that is proved, and None where time or the proofs fell short."""

    def __init__(self, table: Table, options: tuple[Option, ...], clock: Limits) -> None:
        self._clock, self._verdicts = clock, [option.verdict for option in options]
        self._skew = compact(table.numerators[0] - table.numerators[0][0, 0])
        self._open = np.zeros(table.shape, bool)
        self._open[tuple(zip(*table.source.unplayed))] = True
        self._open |= self._open.T
        # A rate is at most a sure win. A margin has no such end, so it is taken as far as the sheet's largest.
        self._reach = max(int(table.numerators[0][0, 0]), int(self._skew.max()), 1)
        self._box = Box(*(self._with(np.full(table.shape, sign)) for sign in (-1, 1)))

        self.holds: list[bool | None] = [None] * len(options)
        earned = times(self._box.high, vector([option.share for option in options]))
        self.shares_hold = max(earned) <= 0
        for option in range(len(options)):
            if self.shares_hold and earned[option] < 0:  # it loses to a mix that is always best play
                self.holds[option] = True
        self.stop = attempted(self._settle)

    def _with(self, signs: Integers) -> Integers:
        return compact(self._skew + (signs * self._open).astype(object) * self._reach)

    def _unsettled(self) -> Iterator[int]:
        return (option for option in range(len(self.holds)) if self.holds[option] is None)

    def _settle(self) -> None:
        size, chooser = len(self.holds), np.random.default_rng(0)
        for _ in range(_RANDOM_CHARTS):
            signs = np.triu(chooser.choice([-1, 1], (size, size)), 1)
            self._try(signs - signs.T)
        for option in self._unsettled():
            for sign in {"dead": (1,), "must": (-1,), "viable": (-1, 1)}[self._verdicts[option]]:
                signs = np.zeros((size, size), np.int64)
                signs[option], signs[:, option] = sign, -sign
                if self._open[option].any():
                    self._try(signs)

        splits = _SPLITS if size <= _MOST_SPLIT else 0
        for verdict in ("dead", "must", "viable"):  # each proof is helped by the options that are known to be dead
            for option in self._unsettled():
                if self._verdicts[option] == verdict and self._proves(option, self._box, splits):
                    self.holds[option] = True

    def _try(self, signs: Integers) -> None:
        """Solve the chart in which each unplayed pair is won, lost or even, and note the verdicts that it overturns."""
        self._clock.check(f"trying the unplayed pairs: {len(self.holds) - self.holds.count(None)} of {len(self.holds)}")
        matrix = self._with(signs)
        mix = solve_zero_sum(matrix, self._clock).rows
        for option, (top, regret) in enumerate(zip(mix.tops, regrets(matrix, mix))):
            if {"dead": top > 0, "must": top == 0, "viable": regret > 0}[self._verdicts[option]]:
                self.holds[option] = False

    def _proves(self, option: int, box: Box, splits: int) -> bool:
        dead = [verdict == "dead" and holds for verdict, holds in zip(self._verdicts, self.holds)]
        alive = [other for other in range(len(dead)) if not dead[other]]
        others = [other for other in alive if other != option]
        verdict = self._verdicts[option]
        if verdict == "viable":
            return bool(self._mix_in(box.high, alive, option) and self._mix_in(box.high, others))

        if verdict == "must":
            doubt = self._mix_in(box.low, others)
        else:  # an option in use earns just 0
            doubt = self._mix_in(np.vstack([box.low, -box.high[option]]), alive, option)
        if doubt is None:
            return True
        if not splits:
            return False

        widths = (box.high - box.low).astype(object) * np.array([int(top) for top in doubt.tops], object)
        one, other = map(int, np.unravel_index(widths.argmax(), widths.shape))
        return widths.max() > 0 and all(self._proves(option, half, splits - 1) for half in box.halves(one, other))

    def _mix_in(self, rows: Integers, among: list[int], using: int | None = None) -> Vector | None:
        """A mix of some options, one of them perhaps among those in use, against which no row earns more than 0."""
        self._clock.check("proving which verdicts hold")
        if not among:
            return None
        matrix = np.vstack([rows[:, among], np.ones((1, len(among)), np.int64)])
        gains = [int(using in (None, option)) for option in among]
        found = LinearProgram(matrix, [0] * len(rows) + [1], self._clock).maximize(gains)[0]
        tops = dict(zip(among, found.tops))
        is_found = any(top and gain for top, gain in zip(found.tops, gains))
        return Vector([tops.get(option, 0) for option in range(rows.shape[1])], found.bottom) if is_found else None
