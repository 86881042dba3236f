"""Copies one component of a graph into small arrays, where many sweeps over it stay in the processor's cache."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges
from zermelo.graph.strong_components import Order

_NEIGHBOURS = 256


class Part(NamedTuple):
    """The members come first. Each move that leaves them leads to a position of its own."""

    edges: Edges
    positions: Ints  # what each is in the whole graph
    moves: Ints  # the same for the edges


@kernel
def _copy(edges: Edges, order: Order, component: int, places: Ints, part: Part) -> int:
    """The part comes with its members, and their moves' places. Gives the count of its positions."""
    count = len(part.edges.turns)
    for member in range(len(part.edges.turns)):
        shift = edges.first[part.positions[member]] - part.edges.first[member]
        for move in range(part.edges.first[member], part.edges.first[member + 1]):
            part.moves[move], part.edges.targets[move] = move + shift, edges.targets[move + shift]
            if len(edges.weights):
                part.edges.weights[move] = edges.weights[move + shift]
    for move, target in enumerate(part.edges.targets):
        leaves = order.components[target] != component
        part.positions[count], part.edges.targets[move] = target, count if leaves else places[target]
        count += leaves
    return count


def _move_counts(edges: Edges, members: Any) -> Any:
    return edges.first[1:].take(members) - edges.first.take(members)


def _in_sweeping_order(edges: Edges, members: Any) -> Any:
    """Those found last come first. Among neighbours, like turns go together, so that branches are foreseen."""
    members = np.sort(members)[::-1].astype(np.intp)
    counts = np.minimum(_move_counts(edges, members), 31)
    kinds = np.full(-(-len(members) // _NEIGHBOURS) * _NEIGHBOURS, 127, np.int8)  # the padding sorts last
    kinds[: len(members)] = 31 * np.minimum(edges.turns[members], 1) + counts
    rows = kinds.reshape(-1, _NEIGHBOURS).argsort(kind="stable")
    rows += np.arange(0, len(kinds), _NEIGHBOURS)[:, None]
    return members[rows.ravel()[: len(members)]]


def compacted(edges: Edges, order: Order, component: int, spare: Ints) -> Part:
    """`spare` has an integer for each position, and is left as it was."""
    members = _in_sweeping_order(edges, order.positions[order.starts[component] : order.starts[component + 1]])
    part = _blank_part(edges, members)

    kept = spare.take(members)
    spare[members] = np.arange(len(members))
    count = native(_copy)(edges, order, component, spare, part)
    spare[members] = kept
    return part._replace(positions=part.positions[:count])


def _blank_part(edges: Edges, members: Any) -> Part:
    """It has its members, and room for their moves and for where those lead."""
    first = np.zeros(len(members) + 1, edges.first.dtype)
    np.cumsum(_move_counts(edges, members), out=first[1:])
    moves = int(first[-1])
    targets = np.empty(moves, np.int32)
    weights = np.empty(moves if len(edges.weights) else 0, edges.weights.dtype)
    own = Edges(edges.turns.take(members), edges.details.take(members), first, targets, weights)

    positions = np.empty(len(members) + moves + 1, np.int32)
    positions[: len(members)] = members
    return Part(own, positions, np.empty(moves, first.dtype))
