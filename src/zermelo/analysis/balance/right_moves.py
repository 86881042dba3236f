"""Which decisions have exactly one right move.

A strategy may use just one of several moves that are equally good, so it is not the measure. In a zero-sum game a move
is right if some best strategy uses it; otherwise, if it loses nothing against the others' play in the solution.
"""

import itertools
import math
from fractions import Fraction
from functools import cached_property
from typing import Any

from zermelo.hidden.assessment import plans_of, worths_to
from zermelo.hidden.equilibrium import fits
from zermelo.hidden.information_sets import Observer
from zermelo.hidden.quasi_perfect import TwoPlayers
from zermelo.hidden.sequence_form import whole_form
from zermelo.hidden.strategy import Strategy
from zermelo.model.results import Detail, GameSolution, distinct
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver
from zermelo.tables.zero_sum import widest_mix

_IN_EARNEST = Fraction(1, 100)  # a strategy that is only nearly best gives a wrong move less than this share


class RightMoves:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def just_one(self, walk: Walk, solution: GameSolution, player: int, zero_sum: bool) -> bool:
        if not solution.strategy:
            return len(solution.best_moves or ()) == 1
        if sum(bool(solution.value) or share >= _IN_EARNEST for share in solution.strategy[player].values()) > 1:
            return False
        if walk.rules.hidden:
            with walk:
                key = player, Observer(walk).seen(player)
            return self._right_counts is None or self._right_counts[self._strategy.decision_at(key)] == 1
        if len(self._best_picks(walk, solution, player)) == 1:
            return True
        return zero_sum and self._picks_in_use(walk, solution, player) == 1

    @cached_property
    def _strategy(self) -> Strategy:
        strategy = self._solver.outcome(self._solver.walk(), Detail.VALUE).answers.choices  # type: ignore[union-attr]
        assert isinstance(strategy, Strategy)
        return strategy

    @cached_property
    def _right_counts(self) -> list[int] | None:
        """For each decision of a game with hidden information. None where its tree is too large for that."""
        tree, limits = self._solver.tree(), self._solver.limits.afresh()
        if not fits(tree, limits):
            return None
        form = whole_form(tree)
        plans = plans_of(form, self._strategy.profile(form))
        worths = {player: worths_to(form, plans, player) for player in form.choosers}
        right = [set(worths[decision.player].best(decision)) for decision in form.decisions]
        if not (self._strategy.fractions and form.constant_sum):
            return list(map(len, right))

        program, unused = TwoPlayers(form), set[int]()
        for player in form.choosers:
            tied = set[int]()
            for decision in form.own(player):
                is_reached = not plans.orders[decision.parent] and not worths[player].orders[decision.sequences.start]
                if is_reached and sum(not plans.orders[move] for move in decision.sequences) == 1:
                    tied |= {move for move in right[decision.number] if plans.orders[move]}
            unused |= tied - program.in_some_best_plan(tied, limits)
        return [len(moves - unused) for moves in right]

    def _picks_in_use(self, walk: Walk, solution: GameSolution, player: int) -> int:
        """How many picks the best mixes of a zero-sum simultaneous turn use between them; 0 if that is not known."""
        with walk:
            menus = walk.rules.menus(walk.state)
        cells = [self._worth(walk.after(picks), player) for picks in itertools.product(*menus)]
        if not solution.value or any(least != most for least, most in cells):
            return 0
        width = len(cells) // len(menus[0])
        rows = [
            [least - solution.value[player] for least, _ in cells[at : at + width]]
            for at in range(0, len(cells), width)
        ]
        scale = math.lcm(*(gain.denominator for row in rows for gain in row))
        gains = [[int(gain * scale) for gain in row] for row in (zip(*rows) if player else rows)]
        return len(widest_mix(gains).support())

    def _best_picks(self, walk: Walk, solution: GameSolution, player: int) -> set[str]:
        """At a simultaneous turn. A pick counts unless it is proved worse than another."""
        assert solution.strategy
        with walk:
            menus = [
                dict(zip(distinct([*map(walk.rules.pick_label, menu)]), menu)) for menu in walk.rules.menus(walk.state)
            ]
        mixes = [[(menu[label], share) for label, share in mix.items()] for menu, mix in zip(menus, solution.strategy)]

        ranges = {}
        for label, pick in menus[player].items():
            mixes[player], least, most = [(pick, Fraction(1))], Fraction(0), Fraction(0)
            for picks in itertools.product(*mixes):
                chance = math.prod(share for _, share in picks)
                floor, ceiling = self._worth(walk.after(tuple(pick for pick, _ in picks)), player)
                least, most = least + chance * floor, most + chance * ceiling
            ranges[label] = least, most
        assured = max(least for least, _ in ranges.values())
        return {label for label, (_, most) in ranges.items() if most >= assured}

    def _worth(self, walk: Walk, player: int) -> tuple[Any, Any]:
        solution = self._solver.solve(walk, Detail.VALUE)
        if solution.value:
            return solution.value[player], solution.value[player]
        least, most = solution.bounds or (None, None)
        floor, ceiling = -math.inf if least is None else least, math.inf if most is None else most
        return (-ceiling, -floor) if player else (floor, ceiling)
