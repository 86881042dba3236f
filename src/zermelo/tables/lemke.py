"""Lemke's method, in exact arithmetic, for a sparse linear complementarity problem with a vanishing perturbation.

The problem is to find z >= 0 with w = q + M z >= 0, where each z or its w is 0. Each entry of q is a polynomial in a
number that is larger than any other, so its sign is that of its leading coefficient, and so are the answers' signs.
"""

import random
from collections.abc import Collection
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from zermelo.model.limits import Limits
from zermelo.tables.sparse_elimination import Factors, Sparse

_ONE = fmpq(1)
_REPLACEMENTS = 40  # then the basis is factored afresh


class Problem(NamedTuple):
    columns: list[Sparse]  # of -M
    constants: list[Any]  # q. Each has a constant term of 0, which is kept for breaking ties


def is_negative(polynomial: Any) -> bool:
    return bool(polynomial[polynomial.degree()] < 0)


def complementary(problem: Problem, used: Collection[int], clock: Limits, covers_all: bool = False) -> list[Any]:
    """z, from a basis of the z that are `used` and every other w. Where that is the answer, no pivot is made.

    The artificial variable lifts whatever is negative at the start, and with `covers_all` every w of the basis too.
    That ends in an answer for a skew-symmetric M, and for the problems that ask for `covers_all`.
    """
    basis = _Basis(problem, [index if index in used else ~index for index in range(len(problem.columns))], clock)
    negative = [place for place, value in basis.values.items() if is_negative(value)]
    if negative:
        slacks = [place for place, variable in enumerate(basis.variables) if covers_all and variable < 0]
        basis.follow_path({*negative, *slacks})

    found = [fmpq_poly()] * len(problem.columns)
    for place, value in basis.values.items():
        if (variable := basis.variables[place]) >= 0:
            found[variable] = value - value[0]
    return found


class _Basis:
    """Variable i is z_i, ~i is w_i, and the next after the z is the artificial one."""

    def __init__(self, problem: Problem, variables: list[int], clock: Limits) -> None:
        self._columns, self.variables, self._clock = list(problem.columns), variables, clock
        self._factors = Factors(list(map(self._column, variables)), clock)
        self.values = self._factors.solve({row: value for row, value in enumerate(problem.constants) if value})

    def _column(self, variable: int) -> Sparse:
        return {~variable: _ONE} if variable < 0 else self._columns[variable]

    def follow_path(self, lifted: set[int]) -> None:
        artificial = self._add_artificial(lifted)
        direction = dict.fromkeys(sorted(lifted), -_ONE)
        left = self._exchange(self._least(dict.fromkeys(direction, _ONE)), artificial, direction)

        pivots = 0
        while left != artificial:
            pivots += 1
            self._clock.check(f"pivoting exactly: {pivots:,} pivots")
            direction = self._factors.solve(self._column(~left))
            falling = {place: rate for place, rate in direction.items() if rate > 0}
            left = self._exchange(self._least(falling), ~left, direction)

    def _add_artificial(self, lifted: set[int]) -> int:
        """Random constant terms are added too, so that no two variables reach 0 together and the path cannot cycle."""
        cover: Sparse = {}
        for place in lifted:
            for row, entry in self._column(self.variables[place]).items():
                cover[row] = cover.get(row, 0) - entry
        self._columns.append({row: entry for row, entry in cover.items() if entry})

        chooser = random.Random(0)
        for place in range(len(self.variables)):
            self.values[place] = self.values.get(place, fmpq_poly()) + chooser.randrange(1, 1 << 48)
        return len(self._columns) - 1

    def _least(self, rates: Sparse) -> int:
        """The place with the least value for its rate. Leading terms settle most of that."""
        leading = {}
        for place, rate in rates.items():
            value = self.values[place]
            first = value[value.degree()]
            leading[place] = value.degree() if first > 0 else -value.degree(), first / rate
        least = min(leading.values())
        best, *tied = (place for place, term in leading.items() if term == least)
        for place in tied:
            if is_negative(self.values[place] * rates[best] - self.values[best] * rates[place]):
                best = place
        return best

    def _exchange(self, place: int, entering: int, direction: Sparse) -> int:
        """Gives the variable that leaves."""
        amount = self.values[place] / direction[place]
        for other, rate in direction.items():
            self.values[other] -= amount * rate
        left = self.variables[place]
        self.variables[place], self.values[place] = entering, amount

        if len(self._factors.replacements) < _REPLACEMENTS:
            self._factors.replace(place, direction)
        else:
            self._factors = Factors(list(map(self._column, self.variables)), self._clock)
        return left
