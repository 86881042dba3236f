"""Orders positions so that every move leads to an earlier position, or to one on a loop with it."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.pacing import slices
from zermelo.graph.positions import Edges, Graph
from zermelo.model.limits import Limits


class Order(NamedTuple):
    positions: Ints
    starts: Ints  # component c is positions[starts[c]:starts[c + 1]]
    components: Ints  # each position's
    loops: int  # whether any position can repeat

    def members(self, component: int) -> list[int]:
        found: list[int] = self.positions[self.starts[component] : self.starts[component + 1]].tolist()
        return found


_DEPTH, _VISITED, _WAITING, _PLACED, _COUNT, _LOOPS = range(6)


@kernel
def _tarjan(
    edges: Edges, order: Order, numbers: Any, lowest: Any, path: Any, cursors: Any, tally: Any, steps: int
) -> None:
    """Tarjan's method. Finished positions wait at the far end of the output, so each component comes in post-order."""
    end = len(order.positions)
    while tally[_DEPTH] >= 0 and steps > 0:
        steps -= 1
        depth = tally[_DEPTH]
        position = path[depth]
        if numbers[position] == 0:
            tally[_VISITED] += 1
            numbers[position], lowest[depth], cursors[depth] = tally[_VISITED], tally[_VISITED], 0
        edge = edges.first[position] + cursors[depth]
        if edge < edges.first[position + 1]:
            cursors[depth] += 1
            target = edges.targets[edge]
            if numbers[target] == 0:
                path[depth + 1], tally[_DEPTH] = target, depth + 1
            elif numbers[target] > 0:
                lowest[depth], tally[_LOOPS] = min(lowest[depth], numbers[target]), 1
            continue

        tally[_WAITING] += 1
        order.positions[end - tally[_WAITING]] = position
        tally[_DEPTH] -= 1
        if lowest[depth] < numbers[position]:
            lowest[depth - 1] = min(lowest[depth - 1], lowest[depth])
        else:
            _place(order, numbers, tally, lowest[depth])


@kernel
def _place(order: Order, numbers: Any, tally: Any, root: int) -> None:
    """The waiting positions numbered from `root` up are a component. Their numbers become the inverse of its index."""
    end = len(order.positions)
    top, size = end - tally[_WAITING], 0
    while top + size < end and numbers[order.positions[top + size]] >= root:
        size += 1
    for step in range(size // 2):
        one, other = top + step, top + size - 1 - step
        order.positions[one], order.positions[other] = order.positions[other], order.positions[one]

    for step in range(size):
        member = order.positions[top + step]
        order.positions[tally[_PLACED] + step] = member
        numbers[member] = -1 - tally[_COUNT]
    tally[_WAITING] -= size
    tally[_PLACED] += size
    tally[_COUNT] += 1
    order.starts[tally[_COUNT]] = tally[_PLACED]


def ordered(graph: Graph, limits: Limits) -> Order:
    positions, numbers, lowest, path, cursors = (np.zeros(len(graph), np.int32) for _ in range(5))
    starts = np.zeros(len(graph) + 1, np.int32)
    order = Order(positions, starts, np.zeros(0, np.int32), 0)
    tally = np.zeros(6, np.int64)
    pace = slices(100_000)
    while tally[_DEPTH] >= 0:
        limits.check("ordering positions")
        native(_tarjan)(graph.machine_edges(), order, numbers, lowest, path, cursors, tally, next(pace))
    return Order(positions, starts[: tally[_COUNT] + 1], np.invert(numbers, out=numbers), int(tally[_LOOPS]))
