"""A solved game with nothing hidden, as a player."""

import itertools
import math
import random
from typing import Any

from zermelo.hidden.information_sets import labels_of
from zermelo.model.errors import LimitError
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Detail, GameSolution, distinct
from zermelo.model.rules import when
from zermelo.model.walk import Walk
from zermelo.sampling.players import drawn_from
from zermelo.solving.solver import Solver

_KEPT = 20_000  # positions


class Perfect:
    steady = True

    def __init__(self, limits: Limits, solver: Solver | None = None) -> None:
        """With no solver, as on a worker, it solves the game when it is first asked."""
        self._limits, self._solver = limits, solver
        self._known: dict[tuple[Any, Detail], Outcome[GameSolution]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Perfect, (Limits(self._limits.seconds, self._limits.budget, memory=self._limits.memory),)

    def _solved(self, walk: Walk, detail: Detail) -> Outcome[GameSolution]:
        if known := self._known.get((walk.state, detail)):
            return known
        if self._solver is None:
            self._solver = Solver(walk.rules.game, self._limits)
            self._solver.attempt(self._solver.walk())
        outcome = self._solver.attempt(walk, detail)
        if outcome.solution is None:
            assert outcome.stop
            raise LimitError(f"The player best could not solve a position. {outcome.stop.advice} {when(walk.labels())}")
        if len(self._known) < _KEPT:
            self._known[walk.state, detail] = outcome
        return outcome

    def picks(self, walk: Walk, seat: int, menu: list[Any], barred: int, chooser: random.Random) -> list[int]:
        solution, _, traits, *_ = self._solved(walk, Detail.MOVES)
        assert solution and traits
        labels = labels_of(walk, menu)
        if solution.strategy:
            mix = [float(solution.strategy[seat].get(label, 0)) for label in distinct(labels)]
            if any(share for index, share in enumerate(mix) if index != barred):
                return drawn_from(mix, barred, chooser)
        # On a loop only the first best move is sure to make progress, and without zero-sum a tie can matter.
        best = (solution.best_moves or ())[: None if traits.scored and not traits.loops else 1]
        if liked := [index for index, label in enumerate(labels) if label in best and index != barred]:
            return liked
        worths = {index: worth for index, worth in enumerate(self.worths(walk, seat, menu)) if index != barred}
        return [index for index, worth in worths.items() if worth == max(worths.values())]

    def worths(self, walk: Walk, seat: int, menu: list[Any]) -> list[float]:
        """Of each pick, to the seat. At a simultaneous turn it meets the others' best mixes."""
        with walk:
            menus = walk.rules.menus(walk.state) if walk.rules.together(walk.state) else None
        if menus is None:
            return [self._worth(walk.after(move), seat) for move in menu]

        solution = self._solved(walk, Detail.MOVES).solution
        assert solution and solution.strategy
        mixes = [
            [(pick, float(mix[label])) for pick, label in zip(own, distinct(labels_of(walk, own))) if label in mix]
            for own, mix in zip(menus, solution.strategy)
        ]

        def against_the_others(pick: Any) -> float:
            cells = (zip(*cell) for cell in itertools.product(*mixes[:seat], [(pick, 1.0)], *mixes[seat + 1 :]))
            return sum(math.prod(odds) * self._worth(walk.after(picks), seat) for picks, odds in cells)

        return [against_the_others(pick) for pick in menu]

    def _worth(self, walk: Walk, seat: int) -> float:
        solution = self._solved(walk, Detail.VALUE).solution
        assert solution
        if solution.value:
            return approximate(solution.value[seat])
        estimate = solution.estimate or 0.0
        return -estimate if seat else estimate
