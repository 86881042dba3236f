"""A subgame-perfect equilibrium by backward induction, for any payoffs and any number of players."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.graph.induction import weighed
from zermelo.graph.positions import Graph
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation, backed_up, fraction, rational
from zermelo.model.errors import InputError
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.results import Mix, TableSolution
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.table import Table

TableSolver = Callable[[Table, Limits], TableSolution]
_Payoffs = tuple[Any, ...]  # a FLINT fraction for each player


class Subgame(Valuation):
    """The positions must not repeat. `solve_table` finds an equilibrium of a simultaneous turn."""

    def __init__(self, graph: Graph, order: Order, limits: Limits, solve_table: TableSolver) -> None:
        super().__init__(graph)
        self._solve_table, self._seed = solve_table, limits.seed
        self._values: list[Any] = [None] * len(graph)
        self._keeping = np.zeros(len(graph.edges.targets), bool)
        self._ties = 0  # positions where the mover's best moves pay the others differently

        outcomes = [tuple(map(rational, paid)) for paid in graph.outcomes]
        self._work_back(order, outcomes, limits)
        if self._ties:
            noun = "position" if self._ties == 1 else "positions"
            self.notes += (
                f"Ties matter: in {self._ties:,} {noun} the mover is indifferent between moves that pay "
                "the others differently. The first such move is taken; other choices give other equilibria.",
            )
        if graph.has_tables and not self._is_a_team(outcomes):
            self.notes += (
                "A simultaneous turn may have several equilibria. The first pure one is taken, or else a mixed one.",
            )

    def _work_back(self, order: Order, outcomes: list[_Payoffs], limits: Limits) -> None:
        graph = self.graph
        spent = 0
        for done, position in enumerate(map(int, order.positions)):
            turn = int(graph.edges.turns[position])
            if done % 256 == 0 or turn == BOTH:
                limits.check(f"solving exactly: {done:,} of {len(graph):,}")
            if turn == OVER:
                value = outcomes[int(graph.edges.details[position])]
            elif turn >= 0:
                value = self._decided(position, turn)
            else:
                value = self._averaged(position) if turn == DICE else self._in_equilibrium(position, limits)
                spent += 64 + sum(weighed(part, limits) for part in value)
                if spent > limits.memory // 2:
                    raise Exhausted(OUT_OF_MEMORY)
            self._values[position] = value

    def _decided(self, position: int, mover: int) -> _Payoffs:
        """The mover's first best option. It notes any tie, and the moves that keep it."""
        options = self._options(position)
        value = max(options, key=lambda paid: paid[mover])
        if any(paid[mover] == value[mover] and paid != value for paid in options):
            self._ties += 1
        start = self.graph.edges.first[position]
        self._keeping[start : start + len(options)] = [paid == value for paid in options]
        return value

    def _averaged(self, position: int) -> _Payoffs:
        weights = self.graph.weights(position)
        return tuple(backed_up(DICE, 0, list(paid), weights) for paid in zip(*self._options(position)))

    def _in_equilibrium(self, position: int, limits: Limits) -> _Payoffs:
        equilibrium = self._stage(position, limits).equilibria[0]
        return tuple(map(rational, equilibrium.payoffs[: self.graph.rules.players]))

    def _is_a_team(self, outcomes: list[_Payoffs]) -> bool:
        """Then each simultaneous turn has had its best equilibrium."""
        return self.graph.rewards is None and all(len(set(paid)) == 1 for paid in outcomes)

    def _options(self, position: int) -> list[_Payoffs]:
        """Everyone's payoff after each move, with its rewards."""
        graph = self.graph
        options = [self._values[child] for child in graph.children(position)]
        if graph.rewards is None:
            return options
        gains = zip(*(graph.gains(position, player) for player in range(graph.rules.players)))
        return [tuple(one + rational(gain) for one, gain in zip(*pair)) for pair in zip(options, gains)]

    def keeping(self) -> Any:
        """Only moves that keep everyone's payoff, since which of the others is taken is part of the solution."""
        return self._keeping

    def columns(self, positions: Any) -> dict[str, Any]:
        return {"listed": (list(map(self.payoffs, positions.tolist())), np.arange(len(positions)))}

    def _stage(self, position: int, limits: Limits) -> TableSolution:
        graph = self.graph
        shape = [len(menu) for menu in graph.rules.menus(graph.states[position])]
        cells = np.array([tuple(map(fraction, paid)) for paid in self._options(position)], object)
        grids = [grid.reshape(shape if len(shape) > 1 else (-1, 1)) for grid in cells.T]
        solution = self._solve_table(Table(*grids), limits)
        if solution.status != "exact":
            limits.check("solving a simultaneous turn")
            raise InputError(
                f"A simultaneous turn of {graph.rules.name} has no equilibrium that could be found exactly; with three "
                f"or more players one can be irrational. The position: {graph.states[position]!r}"
            )
        return solution

    def payoffs(self, position: int) -> Mix:
        return tuple(map(fraction, self._values[position]))

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        return (self.payoffs(position)[0],) * 2

    def best(self, position: int) -> list[int]:
        mover = self.graph.edges.turns[position]
        paid = [payoffs[mover] for payoffs in self._options(position)]
        return [move for move, payoff in enumerate(paid) if payoff == self._values[position][mover]]

    def mixes(self, position: int) -> Sequence[Mix]:
        solution = self._stage(position, Limits(seconds=0, seed=self._seed))
        return solution.equilibria[0].strategies[: self.graph.rules.players]
