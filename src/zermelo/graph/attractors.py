"""Works back along the moves: which positions are drawn to some others, and in how many moves."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges, Graph

ENDLESS = np.iinfo(np.int32).max
EVERY_EDGE = np.zeros(0, np.int8)


class Parents(NamedTuple):
    """Position i is reached from `positions[first[i]:first[i + 1]]`, once for each move."""

    first: Ints
    positions: Ints


@kernel
def _reverse(edges: Edges, usable: Ints, parents: Parents) -> None:
    for edge, target in enumerate(edges.targets):
        if not len(usable) or usable[edge]:
            parents.first[target + 2] += 1
    for position in range(len(edges.turns)):
        parents.first[position + 2] += parents.first[position + 1]
    for position in range(len(edges.turns)):
        for edge in range(edges.first[position], edges.first[position + 1]):
            if not len(usable) or usable[edge]:
                parents.positions[parents.first[edges.targets[edge] + 1]] = position
                parents.first[edges.targets[edge] + 1] += 1


def parents_of(graph: Graph, usable: Any = EVERY_EDGE) -> Parents:
    edges = graph.machine_edges()
    count = np.count_nonzero(usable) if len(usable) else len(edges.targets)
    parents = Parents(np.zeros(len(graph) + 2, edges.first.dtype), np.empty(count, np.int32))
    native(_reverse)(edges, usable.view(np.int8), parents)
    return parents


@kernel
def _pull(parents: Parents, needs: Ints, distances: Ints, queue: Ints) -> None:
    head = tail = 0
    for position, need in enumerate(needs):
        if need == 0:
            distances[position], queue[tail] = 0, position
            tail += 1
    while head < tail:
        position = queue[head]
        head += 1
        for edge in range(parents.first[position], parents.first[position + 1]):
            parent = parents.positions[edge]
            needs[parent] -= 1
            if needs[parent] == 0:
                distances[parent], queue[tail] = distances[position] + 1, parent
                tail += 1


def drawn_in(graph: Graph, usable: Any, needs: Any) -> Any:
    """A position is drawn in once as many of its usable moves as it needs lead to positions that are.

    Gives the moves that this takes, from those that need none, or `ENDLESS`.
    """
    distances = np.full(len(graph), ENDLESS, np.int32)
    native(_pull)(parents_of(graph, usable), needs.astype(np.int32), distances, np.empty(len(graph), np.int32))
    return distances


def counted(graph: Graph, marks: Any) -> Any:
    """How many of each position's moves are marked."""
    totals = np.zeros(len(marks) + 1, graph.edges.first.dtype)
    np.cumsum(marks, out=totals[1:])
    return np.diff(totals[graph.edges.first])
