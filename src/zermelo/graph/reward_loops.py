"""What the rewards of a game with loops do on them, which decides how it can be solved."""

import enum
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.attractors import ENDLESS, EVERY_EDGE, counted, drawn_in
from zermelo.graph.positions import Edges, Graph, Rewards
from zermelo.graph.strong_components import Order
from zermelo.model.limits import Limits
from zermelo.model.rules import DICE, OVER


class OnLoops(enum.Enum):
    NOTHING = enum.auto()
    COSTS = enum.auto()  # to the one player
    CANCELLING = enum.auto()  # a total comes back to what it was whenever a position does
    GAINS = enum.auto()


def on_loops(graph: Graph, order: Order) -> OnLoops:
    if graph.rewards is None:
        return OnLoops.NOTHING
    amounts = graph.rewards.amounts[_inside(graph, order)]
    if not amounts.any():
        return OnLoops.NOTHING
    if graph.rules.players == 1 and not graph.has_tables and (amounts <= 0).all():
        return OnLoops.COSTS
    return OnLoops.CANCELLING if not graph.totals.by_hand and _cancel(graph, order) else OnLoops.GAINS


def paying_move(graph: Graph, order: Order) -> tuple[int, int]:
    """A position and one of its moves, which lies on a loop and has a reward: one above 0, if there is any."""
    assert graph.rewards
    inside, amounts = _inside(graph, order), graph.rewards.amounts
    gaining = inside & (amounts > 0).any(axis=1)
    edge = int((gaining if gaining.any() else inside & (amounts != 0).any(axis=1)).argmax())
    position = int(graph.sources[edge])
    return position, edge - int(graph.edges.first[position])


def _inside(graph: Graph, order: Order) -> Any:
    return order.components[graph.sources] == order.components[graph.edges.targets]


@kernel
def _levels_agree(edges: Edges, order: Order, amounts: Ints, levels: Ints, met: Ints, queue: Ints) -> int:
    for start in range(len(edges.turns)):
        head, tail, queue[0] = 0, 1 - met[start], start
        met[start] = 1
        while head < tail:
            position = queue[head]
            head += 1
            for edge in range(edges.first[position], edges.first[position + 1]):
                target, level = edges.targets[edge], levels[position] + amounts[edge]
                if order.components[target] != order.components[position]:
                    continue
                if not met[target]:
                    met[target], levels[target], queue[tail] = 1, level, target
                    tail += 1
                if levels[target] != level:
                    return 0
    return 1


def _cancel(graph: Graph, order: Order) -> bool:
    assert graph.rewards
    for column in graph.rewards.amounts.T:
        work = (np.zeros(len(graph), kind) for kind in (np.int64, np.int8, np.int32))
        if not native(_levels_agree)(graph.machine_edges(), order, np.ascontiguousarray(column), *work):
            return False
    return True


def can_be_endless(graph: Graph) -> bool:
    """Whether the players together can keep play from ever ending, whatever the dice do."""
    needs = np.where(graph.edges.turns == DICE, 1, np.diff(graph.edges.first))
    return bool((drawn_in(graph, EVERY_EDGE, needs) == ENDLESS).any())


def free_to_stall(graph: Graph) -> Any:
    """Marks the positions from which the one player can go on for ever with no reward at all."""
    turns, free = graph.edges.turns, graph.amounts == 0
    counts = counted(graph, free)
    needs = np.where(turns == DICE, counts == np.diff(graph.edges.first), counts)
    return drawn_in(graph, free, np.where(turns == OVER, 0, needs)) == ENDLESS


def _hopeful(graph: Graph, stalling: Any, limits: Limits) -> Any:
    """Marks the positions from which some play is sure to end, or to stall for free."""
    edges = graph.edges
    needs = ~((edges.turns == OVER) | stalling)
    hopeful = np.ones(len(graph), bool)
    while True:
        limits.check("finding the positions that cost for ever")
        safe = hopeful[edges.targets]
        is_a_gamble = (edges.turns == DICE) & (counted(graph, ~safe) > 0)
        left = drawn_in(graph, safe & (hopeful & ~is_a_gamble)[graph.sources], needs) != ENDLESS
        if (left == hopeful).all():
            return hopeful
        hopeful = left


def without_hopeless(graph: Graph, stalling: Any, limits: Limits) -> Graph:
    """A position is hopeless if every way to play it may cost for ever.

    Each move to one becomes a slightly worse copy of a move that has hope, so no method needs an infinity.
    """
    hopeful = _hopeful(graph, stalling, limits)
    if hopeful.all():
        return graph

    assert graph.rewards
    edges, sources = graph.edges, graph.sources
    safe = hopeful[edges.targets]
    a_safe_move = np.zeros(len(graph), np.int64)
    a_safe_move[sources[safe]] = np.flatnonzero(safe)
    stray = np.flatnonzero(~safe & hopeful[sources])
    copied = a_safe_move[sources[stray]]

    targets = edges.targets.copy()
    targets[stray] = targets[copied]
    amounts = graph.rewards.amounts.astype(np.result_type(graph.amounts, np.int64))
    amounts[stray] = amounts[copied] - 1

    turns = np.where(hopeful, edges.turns, OVER).astype(np.int8)
    details = np.where(hopeful, edges.details, len(graph.outcomes)).astype(np.int32)
    return replace(
        graph,
        edges=edges._replace(turns=turns, details=details, targets=targets),
        outcomes=[*graph.outcomes, (Fraction(0),)],
        rewards=Rewards(amounts, graph.rewards.scale),
        hopeless=~hopeful,
        original=graph,
    )
