"""Equilibria of two players in the sequence form, as a complementarity problem.

Each sequence must be played with at least a small number to the power of its length. As that number tends to 0, the
equilibria tend to a quasi-perfect one (Miltersen and Sorensen), which is sequential and uses no dominated move.

The unknowns are each sequence's weight above that least one, and then each decision's worth to its player. Payoffs are
moved to one side of 0, so that no worth changes sign, and "at most" can stand for "equal" in a decision's flow.
"""

import contextlib
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq_poly

from zermelo.hidden.assessment import Profile, pure_profile
from zermelo.hidden.sequence_form import ONE, SequenceForm
from zermelo.model.limits import Limits
from zermelo.tables.lemke import Problem, complementary
from zermelo.tables.sparse_elimination import Sparse

if TYPE_CHECKING:
    from zermelo.tables.lexicographic import Proposer

SMALL_PROGRAM = 40  # sequences; up to here, exact pivoting from scratch is quicker than asking floats
_NOTHING = fmpq_poly()


class TwoPlayers:
    def __init__(self, form: SequenceForm) -> None:
        self.form, self._pair = form, form.choosers
        self._lengths = [0] * form.count
        for decision in form.decisions:
            for move in decision.sequences:
                self._lengths[move] = self._lengths[decision.parent] + 1
        self._columns: list[Sparse] = [{} for _ in range(form.count + len(form.decisions))]
        self._add_payoffs()
        self._add_flows()

    def _add_payoffs(self) -> None:
        """In a constant-sum game the second player's are the first one's negated, so the matrix is skew-symmetric."""
        form, (first, second) = self.form, self._pair
        gains = self._gains(first)
        replies = [-gain for gain in gains] if form.constant_sum else self._gains(second)
        for sequences, gain, reply in zip(form.leaves, gains, replies):
            self._columns[sequences[second]][sequences[first]] = gain
            self._columns[sequences[first]][sequences[second]] = reply

    def _gains(self, player: int) -> list[Any]:
        """All above 0, and near 1 for the likeliest leaf."""
        least, most = self.form.extremes(player)
        span, leaves = most - least or ONE, self.form.leaves.values()
        unit = span * max(paid[0] for paid in leaves)
        return [(paid[1 + player] + paid[0] * (span - least)) / unit for paid in leaves]

    def _add_flows(self) -> None:
        columns = self._columns
        for worth, decision in enumerate(self.form.decisions, self.form.count):
            sign = -ONE if self.form.constant_sum and decision.player == self._pair[1] else ONE
            columns[worth][decision.parent], columns[decision.parent][worth] = sign, -sign
            for move in decision.sequences:
                columns[worth][move], columns[move][worth] = -sign, sign

    def _least(self, trembles: bool) -> list[Any]:
        """Each sequence's least weight, all times a power of the very large number."""
        longest = max(self._lengths) if trembles else 1
        powers = [fmpq_poly([0] * (1 + longest - length) + [1]) for length in range(longest + 1)]
        return [powers[length] if trembles or not length else _NOTHING for length in self._lengths]

    def _problem(self, least: list[Any]) -> Problem:
        """An empty sequence has just its least weight, so its own z and w stand for nothing."""
        constants, players = [_NOTHING] * len(self._columns), self.form.players
        for column, weight in zip(self._columns, least):
            if weight:
                for row, entry in column.items():
                    constants[row] = constants[row] - weight * entry
        constants[:players] = [_NOTHING] * players
        return Problem(self._without_roots, constants)

    @cached_property
    def _without_roots(self) -> list[Sparse]:
        players = self.form.players
        kept = ({row: entry for row, entry in one.items() if row >= players} for one in self._columns[players:])
        return [*({} for _ in range(players)), *kept]

    @cached_property
    def _proposer(self) -> "Proposer":
        from zermelo.tables.lexicographic import Proposer

        form, variables = self.form, list[int]()
        for worth, decision in enumerate(form.decisions, form.count):
            variables += decision.sequences if decision.player == self._pair[0] else [worth]
        return Proposer(Problem(self._without_roots, [_NOTHING] * len(self._columns)), sorted(variables))

    def by_pivoting(self, start: Profile, clock: Limits) -> Profile:
        """Quasi-perfect play. The path starts where a bonus keeps both players to the first moves of `start`."""
        least = self._least(trembles=True)
        extra = complementary(self._problem(least), self._pure_basis(start), clock, covers_all=True)
        return self._limit([one + other for one, other in zip(least, extra)])

    def _pure_basis(self, profile: Profile) -> set[int]:
        moves = {profile.played(decision)[0] for decision in self.form.decisions}
        return moves | set(range(self.form.count, len(self._columns)))

    def by_program(self, trembles: bool, clock: Limits) -> Profile:
        """For a constant-sum game: quasi-perfect play, or with no trembles any best play."""
        least = self._least(trembles)
        extra = self._optimum(self._problem(least), clock)
        return self._limit([one + other for one, other in zip(least, extra)])

    def in_some_best_plan(self, doubtful: Collection[int], clock: Limits) -> set[int]:
        """Those of one player's sequences that some best plan uses. A vanishing bonus for them breaks the ties."""
        plain, found = self._problem(self._least(trembles=False)), set[int]()
        while left := set(doubtful) - found:
            bonus = fmpq_poly([0, 1])
            constants = [value - bonus if row in left else value for row, value in enumerate(plain.constants)]
            weights = self._optimum(Problem(plain.columns, constants), clock)
            if not (used := {sequence for sequence in left if weights[sequence][2]}):
                break
            found |= used
        return found

    def _optimum(self, problem: Problem, clock: Limits) -> list[Any]:
        """Floats propose a basis; exact arithmetic proves it, or repairs it."""
        basis = self._proposer.basis(problem.constants, clock) if self.form.count > SMALL_PROGRAM else None
        if basis is not None:
            with contextlib.suppress(ZeroDivisionError):  # it was no basis
                return complementary(problem, basis, clock)
        return complementary(problem, self._pure_basis(pure_profile(self.form)), clock)

    def _limit(self, weights: list[Any]) -> Profile:
        """Only each weight's leading term counts."""
        powers = [weight.degree() for weight in weights]
        leading = [weight[power] for weight, power in zip(weights, powers)]
        profile = pure_profile(self.form)
        for decision in self.form.decisions:
            top = max(powers[move] for move in decision.sequences)
            total = sum(leading[move] for move in decision.sequences if powers[move] == top)
            if not total:
                continue
            for move in decision.sequences:
                if leading[move]:
                    profile.amounts[move], profile.orders[move] = leading[move] / total, top - powers[move]
                else:
                    profile.amounts[move], profile.orders[move] = ONE, 1
        return profile
