"""The set of all the row player's best mixes in a zero-sum table. For the columns, negate and transpose it."""

import itertools
from fractions import Fraction
from functools import cached_property

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.table import Integers
from zermelo.tables.linear_program import LinearProgram, Vector, times, to_flint
from zermelo.tables.zero_sum import Saddle


class Face:
    """The mixes that guarantee `floor`: the value, less any slack."""

    def __init__(self, matrix: Integers, saddle: Saddle, clock: Limits, slack: Fraction = Fraction(0)) -> None:
        self.matrix, self.saddle, self.clock = matrix, saddle, clock
        self.floor = saddle.value - slack
        value, _, reply = saddle
        target = value.numerator * reply.bottom
        # Without slack, only best replies to the other side's mix can be used, and they must hold its columns level.
        self.rows = [i for i, top in enumerate(times(matrix, reply)) if slack or top * value.denominator == target]
        level = np.vstack([matrix[np.ix_(self.rows, reply.support())].T, np.ones((1, len(self.rows)), np.int64)])
        self.single = not slack and to_flint(level).rank() == len(self.rows)

    def constraints(self, rows: list[int]) -> tuple[Integers, list[int]]:
        """Each column pays the floor or more, and shares add up to 1. The limits are over the floor's denominator."""
        ones, top, bottom = np.ones((1, len(rows)), np.int64), self.floor.numerator, self.floor.denominator
        return np.vstack([-self.matrix[rows].T, ones, -ones]), [-top] * self.matrix.shape[1] + [bottom, -bottom]

    @cached_property
    def _program(self) -> LinearProgram:
        return LinearProgram(*self.constraints(self.rows), self.clock, self.floor.denominator)

    def best(self, gains: list[int]) -> tuple[Fraction, ...]:
        """A mix in the set with the most `gains @ mix`."""
        self.clock.check("ranging over the equilibria")
        if self.single:
            return self.saddle.rows.fractions()
        shares = dict(zip(self.rows, self._program.maximize([gains[row] for row in self.rows])[0].fractions()))
        return tuple(shares.get(row, Fraction(0)) for row in range(len(self.matrix)))

    @cached_property
    def ranges(self) -> list[tuple[Fraction, Fraction]]:
        """Each row's least and most share."""
        least, most = (list(self.saddle.rows.fractions()) for _ in range(2))
        searches = [] if self.single else list(itertools.product((1, -1), self.rows))
        for done, (sign, row) in enumerate(searches):
            self.clock.tell(f"ranging over the equilibria: {done} of {len(searches)}")
            if sign > 0 or least[row]:
                mix = self.best([sign if other == row else 0 for other in range(len(least))])
                least, most = list(map(min, least, mix)), list(map(max, most, mix))
        return list(zip(least, most))

    @property
    def used(self) -> list[int]:
        return [row for row, (_, most) in enumerate(self.ranges) if most]

    @property
    def unique(self) -> bool:
        return all(least == most for least, most in self.ranges)


def faces(matrix: Integers, saddle: Saddle, clock: Limits, slack: Fraction = Fraction(0)) -> tuple[Face, Face]:
    rows = Face(matrix, saddle, clock, slack)
    if is_symmetric(matrix):
        return rows, rows
    return rows, Face(-matrix.T, Saddle(-saddle.value, saddle.columns, saddle.rows), clock, slack)


def is_symmetric(matrix: Integers) -> bool:
    return matrix.shape[0] == matrix.shape[1] and bool((matrix + matrix.T == 2 * matrix[0, 0]).all())


def regrets(matrix: Integers, reply: Vector) -> list[Fraction]:
    """What each row earns less than the best row, against a mix of the columns."""
    earned = times(matrix, reply)
    most = max(earned)
    return list(Vector([most - one for one in earned], reply.bottom).fractions())
