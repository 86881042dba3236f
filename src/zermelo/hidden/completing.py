"""Decides exactly whether a Nash equilibrium of two players can be completed to a sequential or subgame-perfect one.

A player's beliefs hang only on the other's mistakes, which come in levels, each far less likely than the last. A linear
program finds a level against which the moves that *must* be best are so, wherever it is the first to arrive. Any such
level will do, since what is left of a true system of levels is still one. Where a move is played that is not best, it
either must be best or is banned, and both are tried.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.hidden.assessment import Profile, plans_of, worths_to
from zermelo.hidden.sequence_form import Decision, SequenceForm
from zermelo.model.limits import Limits
from zermelo.model.table import compact
from zermelo.tables.linear_program import LinearProgram

Roots = dict[int, tuple[int, ...]]  # by a decision's number: each player's sequence at the root of its subgame
Ruling = dict[int, bool]  # by sequence: True where its move must be best, and False where it is banned
_Row = Counter[Any]  # by sequence, or by decision for its worth; the sum must be 0 or less


class Completer:
    def __init__(self, form: SequenceForm, clock: Limits, roots: Roots | None = None) -> None:
        """With `roots`, a move has to be best only where play reaches it from the root of its subgame."""
        self._form, self._clock, self._roots = form, clock, roots
        self._following = form.following()
        self._others = dict(zip(form.choosers, reversed(form.choosers)))
        self._gains: list[dict[int, int]] = [{} for _ in range(form.count)]  # by the other player's sequence
        scale = math.lcm(*{int(part.q) for paid in form.leaves.values() for part in paid})
        for player, other in self._others.items():
            least = form.extremes(player)[0].floor()
            for sequences, paid in form.leaves.items():
                self._gains[sequences[player]][sequences[other]] = int((paid[1 + player] - paid[0] * least) * scale)

    def completed(self, equilibrium: Profile) -> Profile | None:
        start = plans_of(self._form, equilibrium)
        fixed = (one for one in self._form.decisions if not start.orders[one.parent] or len(one.sequences) == 1)
        pending = [{move: not equilibrium.orders[move] for one in fixed for move in one.sequences}]
        while pending:
            ruling, plans = pending.pop(), start.copy()
            if not all(self._add_levels(plans, player, ruling) for player in self._others):
                continue
            profile = self._moves_of(plans)
            errors = self._errors(profile, plans)
            if not errors:
                return profile
            if not any(ruling.get(move) and is_certain for _, move, is_certain in errors):
                doubtful = self._first_doubtful(errors[0][0], profile, plans, ruling)
                if doubtful is not None:
                    pending += [{**ruling, doubtful: must} for must in (True, False)]
        return None

    def _add_levels(self, plans: Profile, player: int, ruling: Ruling) -> bool:
        """Gives each of the player's sequences that is not played its level and amount."""
        left = {move for one in self._form.own(player) for move in one.sequences if plans.orders[move]}
        level = 0
        while left:
            self._clock.check("looking for beliefs")
            level += 1
            weights = self._level(player, left, ruling)
            if not weights:
                return False
            for sequence, weight in weights.items():
                plans.amounts[sequence], plans.orders[sequence] = weight, level
            left -= weights.keys()
        return True

    def _level(self, player: int, left: set[int], ruling: Ruling) -> dict[int, Any]:
        """Weights for some of the sequences that are `left`: as many mistakes as the rulings allow, up to 1 in all."""
        own = self._form.own(player)
        mistakes: _Row = Counter(
            move for one in own if one.parent not in left for move in left.intersection(one.sequences)
        )
        conditions = filter(None, [*self._flows(player, left, ruling), *self._replies(player, left, ruling)])
        rows = [mistakes, *conditions]

        unknowns = dict.fromkeys(unknown for row in rows for unknown in row)
        columns = {unknown: column for column, unknown in enumerate(unknowns)}
        matrix = np.zeros((len(rows), len(columns)), object)
        for place, row in enumerate(rows):
            matrix[place, [columns[unknown] for unknown in row]] = list(row.values())

        program = LinearProgram(compact(matrix), [1, *[0] * (len(rows) - 1)], self._clock)
        tops, bottom = program.maximize([int(unknown in mistakes) for unknown in columns])[0]
        return {sequence: fmpq(tops[columns[sequence]], bottom) for sequence in left if tops[columns[sequence]]}

    def _flows(self, player: int, left: set[int], ruling: Ruling) -> Iterator[_Row]:
        """After a mistake, a decision passes on all of its weight, and none of it to a banned move."""
        for decision in self._form.own(player):
            if decision.parent in left:
                flow: _Row = Counter({decision.parent: -1, **dict.fromkeys(decision.sequences, 1)})
                yield flow
                yield _negated(flow)
                yield Counter(move for move in decision.sequences if ruling.get(move) is False)

    def _replies(self, player: int, left: set[int], ruling: Ruling) -> Iterator[_Row]:
        """No move of the other player's earns more than its decision is worth, and one that must be best earns that."""
        for decision in self._not_yet_reached(self._others[player], left):
            for move in decision.sequences:
                excess: _Row = Counter({other: gain for other, gain in self._gains[move].items() if other in left})
                excess.update({decision: -1, **dict.fromkeys(self._following[move], 1)})
                yield excess
                if ruling.get(move):
                    yield _negated(excess)

    def _not_yet_reached(self, player: int, left: set[int]) -> list[Decision]:
        """The player's decisions to which no earlier level of the other's has come."""
        own = self._form.own(player)
        if self._roots is None:
            reached = self._reached(own, left)
            opening = {one.number for one in own if one.sequences.start not in reached}
        else:
            opening = {number for number, roots in self._roots.items() if roots[self._others[player]] in left}

        found = []
        below: set[int] = set()
        for decision in own:
            if decision.number in opening or decision.parent in below:
                found.append(decision)
                below.update(decision.sequences)
        return found

    def _reached(self, own: list[Decision], left: set[int]) -> set[int]:
        """The sequences at and before each decision that leads to a leaf whose other sequence has a level."""
        reached: set[int] = set()
        for decision in reversed(own):
            if any(move in reached or self._gains[move].keys() - left for move in decision.sequences):
                reached.add(decision.parent)
                reached.update(decision.sequences)
        return reached

    def _moves_of(self, plans: Profile) -> Profile:
        profile = plans.copy()
        for decision in self._form.decisions:
            for move in decision.sequences:
                profile.amounts[move] = plans.amounts[move] / plans.amounts[decision.parent]
                profile.orders[move] = plans.orders[move] - plans.orders[decision.parent]
        return profile

    def _counts(self, decision: Decision, plans: Profile) -> bool:
        """Whether its player's own play leaves it one at which the moves have to be best."""
        if self._roots is None:
            return True
        if decision.number not in self._roots:
            return False
        return plans.orders[decision.parent] == plans.orders[self._roots[decision.number][decision.player]]

    def _errors(self, profile: Profile, plans: Profile) -> list[tuple[Decision, int, bool]]:
        """Moves that are played and are not best, and whether that is so whatever the mistakes."""
        found = []
        for player, other in self._others.items():
            worths = worths_to(self._form, plans, player)
            for decision in (one for one in self._form.own(player) if self._counts(one, plans)):
                order = worths.orders[decision.sequences.start]
                if self._roots is None or order == plans.orders[self._roots[decision.number][other]]:
                    wrong = set(profile.played(decision)) - set(worths.best(decision))
                    found += [(decision, move, order == 0) for move in wrong]
        return found

    def _first_doubtful(self, erring: Decision, profile: Profile, plans: Profile, ruling: Ruling) -> int | None:
        """The first move with no ruling that is played on the way to that decision, at it or after it, if any is."""
        own = self._form.own(erring.player)
        before, after = {erring.parent}, set(erring.sequences)
        for decision in reversed(own):
            if before.intersection(decision.sequences):
                before.add(decision.parent)
        for decision in own:
            if decision.parent in after:
                after.update(decision.sequences)
        played = (move for one in own if self._counts(one, plans) for move in profile.played(one))
        return next((move for move in played if move not in ruling and (move in before or move in after)), None)


def _negated(row: _Row) -> _Row:
    return Counter({unknown: -entry for unknown, entry in row.items()})
