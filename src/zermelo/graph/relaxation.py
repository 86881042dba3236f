"""Exact values in whole numbers, for zero-sum games that have rewards and no luck.

A component is settled after all that it leads to. On a loop, a position is looked at again whenever a child has
changed. With no rewards on the loop, values start at the 0 of endless play, and each moves away from it only as far
as a player can force. With costs they start below any other, and rise.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.pacing import slices
from zermelo.graph.attractors import Parents, parents_of
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation
from zermelo.model.limits import Limits
from zermelo.model.rules import OVER

_NO_WAY = -(1 << 62)
_COMPONENT, _HEAD, _WAITING = range(3)


class _Work(NamedTuple):
    values: Ints
    plays: Ints  # the move that last did better for the mover, or -1
    queue: Ints  # a ring
    queued: Ints
    tally: Ints
    amounts: Ints
    unit: int  # of the amounts, in those of the values
    only_rising: int


@kernel
def _relax(edges: Edges, order: Order, parents: Parents, work: _Work, steps: int) -> None:
    tally = work.tally
    while steps > 0 and (tally[_WAITING] or tally[_COMPONENT] + 1 < len(order.starts)):
        steps -= 1
        if not tally[_WAITING]:
            tally[_HEAD] = 0
            for position in order.positions[order.starts[tally[_COMPONENT]] : order.starts[tally[_COMPONENT] + 1]]:
                _enqueue(work, position)
            tally[_COMPONENT] += 1
        position = work.queue[tally[_HEAD]]
        tally[_HEAD], tally[_WAITING] = (tally[_HEAD] + 1) % len(work.queue), tally[_WAITING] - 1
        work.queued[position] = 0
        if edges.turns[position] != OVER and _changed(edges, work, position) and order.loops:
            for edge in range(parents.first[position], parents.first[position + 1]):
                if order.components[parents.positions[edge]] == order.components[position]:
                    _enqueue(work, parents.positions[edge])


@kernel
def _enqueue(work: _Work, position: int) -> None:
    if not work.queued[position]:
        work.queue[(work.tally[_HEAD] + work.tally[_WAITING]) % len(work.queue)] = position
        work.queued[position] = 1
        work.tally[_WAITING] += 1


@kernel
def _changed(edges: Edges, work: _Work, position: int) -> bool:
    sign, best, move = 1 - 2 * edges.turns[position], _NO_WAY, -1
    for edge in range(edges.first[position], edges.first[position + 1]):
        onward = work.values[edges.targets[edge]]
        if onward != _NO_WAY and sign * (onward + work.amounts[edge] * work.unit) > best:
            best, move = sign * (onward + work.amounts[edge] * work.unit), edge - edges.first[position]
    old = sign * work.values[position]
    if best == old or (work.only_rising and best < old):
        return False
    work.values[position], work.plays[position] = sign * best, move if best > old else -1
    return True


class Relaxation(Valuation):
    def __init__(self, graph: Graph, order: Order, stalling: Any, limits: Limits) -> None:
        """`stalling` is given where loops cost, and marks the positions from which endless play is free."""
        super().__init__(graph)
        assert graph.rewards
        self._unit = graph.scale // graph.rewards.scale
        self._loops = bool(order.loops)
        self._plays = np.full(len(graph), -1, np.int32)
        self._values = np.zeros(len(graph), np.int64) if stalling is None else np.where(stalling, 0, _NO_WAY)

        ends = graph.edges.turns == OVER
        scores = np.array([int(paid[0] * graph.scale) for paid in graph.outcomes], int)
        self._values[ends] = scores[graph.edges.details[ends]]
        self._settle(order, stalling is not None, limits)

    def _settle(self, order: Order, only_rising: bool, limits: Limits) -> None:
        graph = self.graph
        edges, count = graph.machine_edges(), len(graph)
        parents = parents_of(graph) if order.loops else Parents(np.zeros(0, edges.first.dtype), np.zeros(0, np.int32))
        work = _Work(
            values=self._values,
            plays=self._plays,
            queue=np.empty(count, np.int32),
            queued=np.zeros(count, np.int8),
            tally=np.zeros(3, np.int64),
            amounts=graph.amounts,
            unit=self._unit,
            only_rising=int(only_rising),
        )
        for steps in slices(100_000):
            if not work.tally[_WAITING] and work.tally[_COMPONENT] + 1 == len(order.starts):
                break
            limits.check(f"solving positions: {order.starts[work.tally[_COMPONENT]]:,} of {count:,}")
            native(_relax)(edges, order, parents, work, steps)

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        return (Fraction(int(self._values[position]), self.graph.scale),) * 2

    def best(self, position: int) -> list[int]:
        return sorted(super().best(position), key=lambda move: move != self._plays[position])

    def keeping(self) -> Any:
        graph = self.graph
        return self._values[graph.edges.targets] + graph.amounts * np.int64(self._unit) == self._values[graph.sources]

    def columns(self, positions: Any) -> dict[str, Any]:
        return {"whole": self._values[positions]}

    def progress(self, positions: Any) -> Any:
        return self._plays[positions] if self._loops else None
