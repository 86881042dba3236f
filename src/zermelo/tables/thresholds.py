"""Where a zero-sum table's optimal basis changes, as one number t moves one cell, or a cell and its mirror.

A basis stays optimal until some determinant changes sign. Each is a polynomial in t of at most the second degree, so
three values give it. Between two roots the options that can be played stay the same.
"""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz_mat

from zermelo.model.limits import Cause, Exhausted, Limits, Stop
from zermelo.model.table import Integers, compact
from zermelo.tables.linear_program import SMALL_PROGRAM, prove, to_flint
from zermelo.tables.simplex import Basis
from zermelo.tables.zero_sum import optimal_tableau, propose

_MOST_NEIGHBOURS = 5000  # bases that give the same mixes
_FINE = 10**40  # an irrational root is stepped over by a gap of one part in so many
_TIED = Stop(Cause.SIZE, "The table has too many ties.")
Bracket = tuple[Fraction, Fraction]  # bounds on a root, which are equal if it is rational
_Option = tuple[str, int]  # "row" or "column", and which


class Family:
    """The tables `fixed + t * moving`, whose cells are all positive for the t that are asked about."""

    def __init__(self, fixed: Integers, moving: Integers, clock: Limits) -> None:
        self._fixed, self._moving, self._clock = fixed.astype(object), moving.astype(object), clock

    def stretches(self, least: Fraction, most: Fraction) -> Iterator[tuple[Fraction, Fraction]]:
        """In order, the open ranges of t in each of which nothing changes."""
        pending: list[tuple[Fraction, Fraction, bool]] = [(least, most, False)]
        while pending:
            low, high, is_whole = pending.pop()
            if low >= high:
                continue
            if is_whole:
                yield low, high
                continue
            self._clock.check("finding thresholds")
            before, after = self._roots_around(short_fraction_within(low, high), low, high)
            pending += (after[1], high, False), (before[1], after[0], True), (low, before[0], False)

    def _roots_around(self, t: Fraction, low: Fraction, high: Fraction) -> tuple[Bracket, Bracket]:
        """The nearest on each side, or the range's own ends where those are nearer."""
        roots = [root for first, values in self._determinants(t) for root in _roots(first, values)]
        before = [(max(start, low), max(end, low)) for start, end in roots if start <= t]
        after = [(min(start, high), min(end, high)) for start, end in roots if end >= t]
        return max(before, default=(low, low)), min(after, default=(high, high))

    def _basis(self, t: Fraction) -> Basis:
        matrix = compact(self._fixed * t.denominator + self._moving * t.numerator)
        height, width = matrix.shape
        if matrix.size > SMALL_PROGRAM:
            basis = propose(matrix, self._clock).basis
            if prove(matrix, [1] * height, [1] * width, basis):
                return basis
        return optimal_tableau(matrix.tolist(), self._clock).basis()

    def _determinants(self, t: Fraction) -> Iterator[tuple[int, list[Any]]]:
        """Of all that keep t's basis optimal: a first whole number, and the values at it and the next two."""
        columns, rows = self._basis(t)
        first = 0
        while not all(_minor(self._at(first + step), rows, columns) for step in range(3)):
            first += 1
        matrices = [self._at(first + step) for step in range(3)]
        primal = list(zip(*(_levels(matrix, rows, columns) for matrix in matrices)))
        dual = list(zip(*(_levels(matrix.T, columns, rows) for matrix in matrices)))
        yield from ((first, list(values)) for values in (*primal, *dual))

        # With ties on both sides, which of the tied options can be played hangs on the bases that give the same mixes.
        height, width = self._fixed.shape
        basic = [*(("column", one) for one in columns), *(("row", one) for one in range(height) if one not in rows)]
        free = [*(("row", one) for one in rows), *(("column", one) for one in range(width) if one not in columns)]
        leaving = [option for option, values in zip(basic, primal[1:]) if not any(values)]
        entering = [option for option, values in zip(free, dual[1:]) if not any(values)]
        for new_columns, new_rows in _neighbours((columns, rows), leaving, entering):
            yield first, [_minor(matrix, new_rows, new_columns) for matrix in matrices]

    def _at(self, t: int) -> Any:
        return self._fixed + self._moving * t


def _neighbours(basis: Basis, leaving: list[_Option], entering: list[_Option]) -> Iterator[Basis]:
    """The basis after each exchange of some options that may leave for as many that may enter."""
    if math.comb(len(leaving) + len(entering), len(leaving)) > _MOST_NEIGHBOURS:
        raise Exhausted(_TIED)
    columns, rows = map(set, basis)
    for count in range(1, min(len(leaving), len(entering)) + 1):
        for out in itertools.combinations(leaving, count):
            for into in itertools.combinations(entering, count):
                moved_columns = {one for kind, one in out + into if kind == "column"}
                moved_rows = {one for kind, one in out + into if kind == "row"}
                yield sorted(columns ^ moved_columns), sorted(rows ^ moved_rows)


def _minor(matrix: Any, rows: list[int], columns: list[int]) -> Any:
    return to_flint(matrix[np.ix_(rows, columns)]).det()


def _levels(matrix: Any, rows: list[int], columns: list[int]) -> list[Any]:
    """The basis's determinant; then, times that, each column's level and each other row's slack."""
    square = to_flint(matrix[np.ix_(rows, columns)])
    determinant = square.det()
    levels = (square.solve(fmpz_mat([[1]] * len(rows))) * determinant).numer_denom()[0]
    others = [row for row in range(len(matrix)) if row not in rows]
    earned = (to_flint(matrix[np.ix_(others, columns)]) * levels).entries()
    return [determinant, *levels.entries(), *(determinant - one for one in earned)]


def _roots(first: int, values: list[Any]) -> Iterator[Bracket]:
    """Of the polynomial with these values from `first` on."""
    one, two, three = map(int, values)
    square, linear, constant = one - 2 * two + three, 4 * two - 3 * one - three, 2 * one
    if not square:
        if linear:
            root = first - Fraction(constant, linear)
            yield root, root
        return

    discriminant = (linear * linear - 4 * square * constant) * _FINE**2
    if discriminant < 0:
        return
    floor = math.isqrt(discriminant)
    ceiling = floor if floor * floor == discriminant else floor + 1
    for sign in (-1, 1):
        ends = [first + Fraction(sign * end - linear * _FINE, 2 * square * _FINE) for end in (floor, ceiling)]
        yield min(ends), max(ends)


def short_fraction_within(low: Fraction, high: Fraction) -> Fraction:
    """A short fraction in the middle half of a range."""
    middle, most = (low + high) / 2, 1
    while abs((found := middle.limit_denominator(most)) - middle) > (high - low) / 4:
        most *= 4
    return found
