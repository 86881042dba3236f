"""Which decisions of a large tree play comes to most often."""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.hidden.tree import Tree

SHOWN = 12


class _Flow(NamedTuple):
    parents: Ints
    firsts: Ints
    chances: Floats  # by ending
    plans: Floats  # by sequence; at first, weights at each decision
    masses: Floats  # by sequence: the chance that play makes it
    reaches: Floats  # by decision; 0 where it has only one move


@kernel
def _plan(flow: _Flow) -> None:
    for decision in range(len(flow.parents)):
        total = 0.0
        for move in range(flow.firsts[decision], flow.firsts[decision + 1]):
            total += flow.plans[move]
        for move in range(flow.firsts[decision], flow.firsts[decision + 1]):
            flow.plans[move] *= flow.plans[flow.parents[decision]] / total


@kernel
def _add_leaves(flow: _Flow, leaves: Ints, players: int) -> None:
    for row in range(0, len(leaves), players + 1):
        mass = flow.chances[leaves[row + players]]
        for player in range(players):
            mass *= flow.plans[leaves[row + player]]
        if mass > 0.0:
            for player in range(players):
                flow.masses[leaves[row + player]] += mass


@kernel
def _add_up(flow: _Flow) -> None:
    for decision in range(len(flow.parents) - 1, -1, -1):
        reach = 0.0
        for move in range(flow.firsts[decision], flow.firsts[decision + 1]):
            reach += flow.masses[move]
        flow.masses[flow.parents[decision]] += reach
        flow.reaches[decision] = reach if flow.firsts[decision + 1] > flow.firsts[decision] + 1 else 0.0


@kernel
def _pour(flow: _Flow, leaves: Ints, players: int, is_first: int, is_last: int) -> None:
    """One kernel has all three steps, since each kernel takes a while to load."""
    if is_first:
        _plan(flow)
    _add_leaves(flow, leaves, players)
    if is_last:
        _add_up(flow)


def likeliest(tree: Tree, weights: Floats) -> tuple[tuple[int, float], ...]:
    """`weights` are by sequence, and are used up."""
    decisions, chances = tree.decisions, np.array([float(ending.chance) for ending in tree.endings])
    weights[: tree.players] = 1
    masses, reaches = np.zeros(len(weights)), np.zeros(len(decisions.parents))
    flow = _Flow(decisions.parents, decisions.firsts, chances, weights, masses, reaches)
    for place, leaves in enumerate(tree.leaves, 1):
        native(_pour)(flow, leaves, tree.players, int(place == 1), int(place == len(tree.leaves)))
    reached = np.flatnonzero(reaches)
    most = reached[np.argsort(-reaches[reached].round(12), kind="stable")[:SHOWN]]
    return tuple(zip(most.tolist(), reaches[most].tolist()))
