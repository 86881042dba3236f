"""Proved bounds for one player, with chance, where loops only cost. No position may be hopeless.

Iteration from below guesses the values. A copy of the guess is raised until no move beats it, which makes it an upper
bound. Another is lowered until some move beats it everywhere, by a margin, so that those moves cannot go round for
ever. Where stalling is free, it counts as a way out that pays 0.
"""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.intervals import Intervals, final_floors
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.rounding import HUGE, mean_below, sum_below
from zermelo.graph.strong_components import Order
from zermelo.model.limits import Limits
from zermelo.model.rules import DICE, OVER

_GUESS, _LOWER, _RAISE = range(3)
_SETTLED, _MARGIN = 1e-15, 4e-15  # of a value's size
_FAR_BELOW = 1e6  # times the largest reward or score


class _Work(NamedTuple):
    floors: Floats  # lower bounds on the values, or when they are raised, on minus the values
    gains: Floats
    stalling: Ints
    size: float


@kernel
def _backed_up(edges: Edges, work: _Work, position: int, sign: float) -> float:
    start, end = edges.first[position], edges.first[position + 1]
    least, most, total, mass = HUGE, -HUGE, 0.0, 0.0
    for edge in range(start, end):
        floor = sum_below(work.floors[edges.targets[edge]], sign * work.gains[edge])
        weight = real(edges.weights[edge]) if len(edges.weights) else 1.0
        least, most, total, mass = min(least, floor), max(most, floor), total + weight * floor, mass + weight
    if edges.turns[position] == DICE:
        return mean_below(total, mass, least, most, end - start)
    return most if sign > 0.0 else least


@kernel
def _sweep(edges: Edges, order: Order, work: _Work, phase: int, sweeps: int) -> int:
    """1 once a sweep has changed nothing."""
    for _ in range(sweeps):
        moved = False
        for position in order.positions:
            if edges.turns[position] == OVER:
                continue
            old, new = work.floors[position], _backed_up(edges, work, position, -1.0 if phase == _RAISE else 1.0)
            size = abs(new) + work.size
            if phase == _LOWER:
                new -= _MARGIN * size
            if work.stalling[position]:
                new = min(new, 0.0) if phase == _RAISE else max(new, 0.0)
            work.floors[position] = new if phase == _GUESS else min(old, new)
            moved = moved or (abs(new - old) > _SETTLED * size if phase == _GUESS else new < old)
        if not moved:
            return 1
    return 0


def path_intervals(graph: Graph, order: Order, stalling: Any, limits: Limits) -> Intervals:
    floors, size = final_floors(graph)
    edges, inner = graph.machine_edges(), graph.edges.turns != OVER

    def settled(start: Any, phase: int) -> Any:
        work = _Work(start, graph.float_gains, stalling.view(np.int8), size)
        while not native(_sweep)(edges, order, work, phase, 1 + 1_000_000 // len(edges.targets)):
            limits.check("bounding the costs")
        return start

    guess = settled(np.where(inner, -_FAR_BELOW * size, floors[0]), _GUESS)
    floors[1] = settled(np.where(inner, -guess, floors[1]), _RAISE)
    floors[0] = settled(guess, _LOWER)
    return Intervals(floors, np.full(len(graph), -1, np.int32), np.zeros(0))
