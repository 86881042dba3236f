"""Copies one component of a graph into small arrays, where many sweeps over it stay in the processor's cache."""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges
from zermelo.graph.strong_components import Order


class Part(NamedTuple):
    """The members come first, in their order. Each move that leaves them leads to a position of its own."""

    edges: Edges
    positions: Ints  # what each is in the whole graph
    moves: Ints  # the same for the edges


@kernel
def _renumber(order: Order, component: int, places: Ints, targets: Ints, positions: Ints, count: int) -> int:
    for edge, target in enumerate(targets):
        if order.components[target] == component:
            targets[edge] = places[target]
        else:
            targets[edge], positions[count] = count, target
            count += 1
    return count


def compacted(edges: Edges, order: Order, component: int, spare: Ints) -> Part:
    """`spare` has an integer for each position, and is left as it was."""
    members = order.positions[order.starts[component] : order.starts[component + 1]]
    starts, first = edges.first[members], np.zeros(len(members) + 1, edges.first.dtype)
    counts = edges.first[members + 1] - starts
    np.cumsum(counts, out=first[1:])
    moves = np.repeat(starts - first[:-1], counts) + np.arange(first[-1], dtype=first.dtype)

    targets, positions = edges.targets[moves], np.empty(len(members) + len(moves), np.int32)
    kept, spare[members], positions[: len(members)] = spare[members], np.arange(len(members)), members
    count = native(_renumber)(order, component, spare, targets, positions, len(members))
    spare[members] = kept
    weights = edges.weights[moves] if len(edges.weights) else edges.weights
    return Part(Edges(edges.turns[members], edges.details[members], first, targets, weights), positions[:count], moves)
