"""Every equilibrium of three or more players, by trying each choice of the actions that they use.

On such a support a player's first share is 1 less the others, which are the variables. Every action in use earns the
same, which gives as many equations, and no other earns more.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from zermelo.model.limits import Cause, Limits, Stop
from zermelo.model.results import Equilibrium
from zermelo.model.table import Table
from zermelo.tables.isolation import SAME, Boxes, System
from zermelo.tables.linear_program import floats
from zermelo.tables.profiles import assessed, vector

MAX_SUPPORTS = 20_000
_MOST_BOXES, _FEW_BOXES = 20_000, 300  # for one support; the second once the list is known to be unproved
_PRECISION = 1 << 400
_LONGEST_DENOMINATOR = 10**50
_ROUND_NUMBERS = (2, 12, 1000)  # denominators that are tried where equilibria may form a continuum
Support = tuple[tuple[int, ...], ...]


class Census(NamedTuple):
    equilibria: list[Equilibrium]  # the mixed ones
    unsettled: list[Support]
    tried: int  # supports
    stop: Stop | None


def census(table: Table, clock: Limits) -> Census:
    if math.prod(2 ** min(count, 64) - 1 for count in table.shape) > MAX_SUPPORTS:
        advice = (
            f"The players have more than {MAX_SUPPORTS:,} ways to choose the actions that they use, which is the limit."
        )
        return Census([], [], 0, Stop(Cause.SIZE, advice))

    supports = sorted(itertools.product(*map(_subsets, table.shape)), key=lambda support: sum(map(len, support)))
    found: list[Equilibrium] = []
    unsettled: list[Support] = []
    boxes = 0
    for tried, support in enumerate(supports):
        if stop := clock.stop(f"trying supports: {tried:,} of {len(supports):,}", boxes):
            return Census(found, unsettled, tried, stop)
        if max(map(len, support)) > 1 and (face := _Face(table, support)).is_possible:
            boxes += face.search(_FEW_BOXES if len(unsettled) > 2 else _MOST_BOXES)
            found += face.equilibria
            if not face.is_settled:
                unsettled.append(support)
    return Census(found, unsettled, len(supports), None)


def _subsets(count: int) -> list[tuple[int, ...]]:
    return [subset for size in range(1, count + 1) for subset in itertools.combinations(range(count), size)]


class _Face:
    """The mixes that use exactly the actions of a support."""

    def __init__(self, table: Table, support: Support) -> None:
        self._table, self._support = table, support
        self.equilibria: list[Equilibrium] = []
        self.is_settled = True

        # What a player's first action earns more than another, at each corner of the face.
        self._ties: list[Any] = []  # where the other is in use, so this must be 0
        self._leads: list[Any] = []  # where it is not, so this must be 0 or more
        for player, (first, *rest) in enumerate(support):
            actions = range(table.shape[player])
            paid = table.numerators[player][np.ix_(*support[:player], actions, *support[player + 1 :])]
            leads = np.take(paid, [first], player) - paid
            for action in actions:
                lead = np.repeat(np.take(leads, [action], player), len(rest) + 1, player)
                if action in rest:
                    self._ties.append(lead)
                elif action != first:
                    self._leads.append(lead)

    @cached_property
    def _equations(self) -> list[Any]:
        return list(map(_in_variables, self._ties))

    @property
    def is_possible(self) -> bool:
        """Inside the face, a function is a mean of its corners in which every one counts."""
        is_lopsided = any((tie.min() < 0) != (tie.max() > 0) for tie in self._ties)
        return not is_lopsided and not any(lead.min() < 0 and lead.max() <= 0 for lead in self._leads)

    def search(self, most_boxes: int) -> int:
        """Gives the number of boxes that it took."""
        system = System(_scaled(self._equations), _scaled(self._conditions()))
        roots, unsettled, boxes = system.isolated(most_boxes)
        if len(roots.middles):
            self._judge_each(roots, *system.ranges(roots))
        if len(unsettled.middles):
            self.is_settled = False
            self._add_an_example(unsettled)
        return boxes

    def _conditions(self) -> list[Any]:
        """Every share, and each lead that could be negative."""
        shape = self._ties[0].shape
        corners = np.indices(shape)
        shares = [(corners[player] == place).astype(int) for player, side in enumerate(shape) for place in range(side)]
        doubtful = [lead for lead in self._leads if lead.min() < 0]
        return list(map(_in_variables, shares + doubtful))

    def _judge_each(self, roots: Boxes, floors: Any, ceilings: Any) -> None:
        """`floors` and `ceilings` bound each condition at each root."""
        seen: list[Any] = []
        for middle, radius, least, most in zip(roots.middles, roots.radii, floors, ceilings):
            if radius.max() > SAME / 4:
                self.is_settled = False
            if most.min() >= 0 and not any(np.abs(middle - other).max() < SAME for other in seen):
                seen.append(middle)
                self._judge(middle, radius, bool(least.min() > 0))

    def _judge(self, middle: Any, radius: Any, surely_holds: bool) -> None:
        """A root that is rational is judged exactly, and any other by the bounds on its box."""
        near = self._polished(list(map(Fraction, middle)))
        guess = [share.limit_denominator(_LONGEST_DENOMINATOR) for share in near]
        is_in_the_box = all(abs(share - Fraction(at)) <= far for share, at, far in zip(guess, middle, radius))
        if is_in_the_box and not any(_at(equation, self._blocks(guess, 1)) for equation in self._equations):
            if found := self._exactly(guess):
                self.equilibria.append(found)
        elif surely_holds:
            self.equilibria.append(self._bounded(middle, radius))
        else:
            self.is_settled = False

    def _blocks(self, point: list[Any], head: Any) -> list[list[Any]]:
        """Each player's variables, after `head`."""
        values = iter(point)
        return [[head, *itertools.islice(values, len(used) - 1)] for used in self._support]

    def _polished(self, point: list[Fraction]) -> list[Fraction]:
        """By Newton's method. An equation is straight in each variable, so a difference is its slope."""
        for _ in range(4):
            errors = [_at(equation, self._blocks(point, 1)) for equation in self._equations]
            moved = (self._blocks([*point[:at], point[at] + 1, *point[at + 1 :]], 1) for at in range(len(point)))
            slopes = [[_at(one, blocks) - error for one, error in zip(self._equations, errors)] for blocks in moved]
            steps = _as_flint(slopes).transpose().solve(_as_flint([errors]).transpose()).entries()
            point = [
                share - Fraction(int((step * _PRECISION).floor()), _PRECISION) for share, step in zip(point, steps)
            ]
        return point

    def _mixes(self, point: list[Fraction]) -> Iterator[list[Fraction]]:
        for (_, *rest), used, count in zip(self._blocks(point, 1), self._support, self._table.shape):
            shares = dict(zip(used, [1 - sum(rest), *rest]))
            yield [Fraction(shares.get(action, 0)) for action in range(count)]

    def _exactly(self, point: list[Fraction]) -> Equilibrium | None:
        mixes = list(self._mixes(point))
        if any(mix[action] <= 0 for mix, used in zip(mixes, self._support) for action in used):
            return None
        found = assessed(self._table, list(map(vector, mixes)))
        return None if found.regret else found

    def _bounded(self, middle: Any, radius: Any) -> Equilibrium:
        unit = 10 ** min(12, -math.floor(math.log10(radius.max())))
        mixes = list(self._mixes([Fraction(round(Fraction(at) * unit), unit) for at in middle]))
        slacks = (Fraction(math.ceil(Fraction(far) * unit) + 1, unit) for far in radius)
        intervals = []
        for mix, used, (_, *own) in zip(mixes, self._support, self._blocks(list(slacks), 0)):
            slack = dict(zip(used, [sum(own), *own]))
            intervals.append(
                tuple((share - slack.get(at, 0), share + slack.get(at, 0)) for at, share in enumerate(mix))
            )
        return replace(assessed(self._table, list(map(vector, mixes))), status="bounded", intervals=tuple(intervals))

    def _add_an_example(self, unsettled: Boxes) -> None:
        middles = unsettled.middles[:: 1 + len(unsettled.middles) // 12]
        for most, middle in itertools.product(_ROUND_NUMBERS, middles):
            found = self._exactly([Fraction(at).limit_denominator(most) for at in middle])
            if found:
                if found not in self.equilibria:
                    self.equilibria.append(found)
                return


def _in_variables(corners: Any) -> Any:
    """A function's coefficients, from its values at the corners."""
    terms = corners.astype(object)
    for axis in range(terms.ndim):
        along = np.moveaxis(terms, axis, 0)
        along[1:] -= along[:1]
    return terms


def _scaled(functions: list[Any]) -> Any:
    return np.array([floats(function, np.abs(function).max() or 1) for function in functions])


def _at(function: Any, blocks: list[list[Any]]) -> Any:
    for block in reversed(blocks):
        function = function @ np.array(block, object)
    return function


def _as_flint(rows: list[list[Any]]) -> Any:
    return fmpq_mat([[fmpq(cell.numerator, cell.denominator) for cell in row] for row in rows])
