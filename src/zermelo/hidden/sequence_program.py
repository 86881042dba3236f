"""The exact value of a constant-sum tree, by a linear program over its sequence form."""

from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.hidden.sequence_form import SequenceForm
from zermelo.model.limits import Limits
from zermelo.model.results import Mix
from zermelo.model.table import compact
from zermelo.tables.linear_program import LinearProgram

MAX_PROGRAM = 10_000_000  # cells


def fits(form: SequenceForm, limits: Limits) -> bool:
    size = (form.counts[0] + len(form.decisions[1]) + 1) * (form.counts[1] + len(form.decisions[0]) + 1)
    return size <= min(MAX_PROGRAM, limits.memory // 64)


def value_and_plans(form: SequenceForm, limits: Limits) -> tuple[Fraction, list[Any]]:
    """Maximize what player 0 is sure of at the root of player 1's decisions; the prices are player 1's plan."""
    program = _Program(form, 0, limits)
    plan, prices = program.maximize({program.assured})
    return plan[program.assured] / program.scale - program.shift, [plan, prices]


def in_some_best_plan(form: SequenceForm, player: int, value: Fraction, doubtful: set[int], limits: Limits) -> set[int]:
    """Of a player's `doubtful` sequences, those used by some plan that is sure of their `value`."""
    program, found = _Program(form, player, limits, value), set[int]()
    while left := doubtful - found:
        plan, _ = program.maximize(left)
        if not (used := {sequence for sequence in left if plan[sequence]}):
            break
        found |= used
    return found


class _Program:
    """A variable for each of a player's sequences, then for what they are sure of at each of the other's decisions.

    Payoffs are shifted to be positive, so that "at most" can stand for "equal" in every constraint on a plan.
    """

    def __init__(self, form: SequenceForm, player: int, limits: Limits, at_least: Fraction | None = None) -> None:
        self.shift = 1 - form.least[player]
        gains, self.scale = form.scaled(lambda leaf: leaf[1 + player] + leaf[0] * self.shift)
        mine, theirs = (list(form.decisions[side].values()) for side in (player, 1 - player))
        own, other = form.counts[player], form.counts[1 - player]
        self.assured = own

        floor = Fraction(0 if at_least is None else (at_least + self.shift) * self.scale)
        small = max(*gains, floor.numerator, floor.denominator) < 1 << 62
        matrix = np.zeros((other + 2 + len(mine), own + 1 + len(theirs)), np.int64 if small else object)
        matrix[0, own] = matrix[other, 0] = 1
        for sequences, gain in zip(form.leaves, gains):
            matrix[sequences[1 - player], sequences[player]] = -gain
        for column, decision in enumerate(theirs, own + 1):
            matrix[decision.parent, column], matrix[decision.first : decision.sequences.stop, column] = -1, 1
        for row, decision in enumerate(mine, other + 1):
            matrix[row, decision.parent], matrix[row, decision.first : decision.sequences.stop] = -1, 1
        matrix[-1, 0], matrix[-1, own] = floor.numerator, -floor.denominator

        matrix = matrix[:-1] if at_least is None else matrix
        self._program = LinearProgram(compact(matrix), [int(row == other) for row in range(len(matrix))], limits)

    def maximize(self, variables: set[int]) -> tuple[Mix, Mix]:
        """The variables' values at their greatest sum, and the constraints' prices."""
        width = self._program.matrix.shape[1]
        values, prices = self._program.maximize([int(column in variables) for column in range(width)])
        return values.fractions(), prices.fractions()
