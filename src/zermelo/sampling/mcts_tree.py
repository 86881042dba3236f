"""The tree of a Monte Carlo search: its nodes, room for them, and what they say about the moves."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Array, Floats
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import FLOAT, INT, INT32, Struct
from zermelo.engine.kernel_rules import KernelRules, Move, MoveSpot, Score, Spot
from zermelo.engine.program import Program
from zermelo.model.rules import DICE
from zermelo.sampling.desk import MAX_PLIES, outputs_of

MAX_PATH = 500
ROOT_SPOT = 2  # the spots before it hold a sample's position by turns
GRAIN = 1 << 30  # odds are whole numbers of one over this


class Control:
    seed: int
    count: int
    samples: int
    moves: int
    work: int
    endless: int
    depth: int
    side: int
    plies: int
    squares: float
    widest: float


class Matching:
    """What a node has too, in a game with simultaneous turns."""

    row_regret: float
    column_regret: float
    row_share: float
    column_share: float


class Node(Matching):
    first: int
    children: int
    visits: int
    turn: int
    width: int
    weight: int
    lower: Score
    upper: Score
    move: Move


class Tree(NamedTuple):
    control: Array[Control]
    nodes: Array[Node]
    totals: Array[float]  # the sum of the sampled payoffs: one a node where the rules have `score`, else one a player
    path: Array[int]
    spots: Array[Spot]
    options: Array[MoveSpot]
    odds: Floats  # of the options, at a chance turn
    payoffs: Array[float]
    trail: Array[MoveSpot]  # this sample's moves, to explain a fault

    @classmethod
    def of(cls, program: Program) -> "Tree":
        """It has room for the root alone."""
        paid = outputs_of(program.rules)
        return cls(
            program.array(Struct.like(Control), 1),
            program.array(_node_for(program), 1),
            program.array(FLOAT, paid),
            program.array(INT, MAX_PATH + 1),
            program.array(program.spot, ROOT_SPOT + 1),
            program.array(Struct.of(move=program.move), program.rules.most_moves),
            np.zeros(program.rules.most_moves),
            program.array(FLOAT, paid),
            program.array(Struct.of(move=program.move), MAX_PLIES),
        )


def _node_for(program: Program) -> Struct:
    links = dict.fromkeys(("first", "children", "visits", "turn", "width", "weight"), INT32)
    extra = dict(Struct.like(Matching).fields) if program.rules.simultaneous else {}
    return Struct.like(Node, **links, lower=program.value, upper=program.value, move=program.move, **extra)


def most_nodes(program: Program, memory: int) -> int:
    return min(memory // (program.bytes_each(_node_for(program)) + 8 * outputs_of(program.rules)), 1 << 30)


def make_room(tree: Any, nodes: int) -> None:
    used, paid = max(tree.control[0].count, 1), len(tree.payoffs)
    tree.totals.grow(nodes * paid, used * paid)
    tree.nodes.grow(nodes, used)


@kernel
def replant(rules: KernelRules, tree: Tree) -> None:
    """Leave only a fresh root."""
    control = tree.control[0]
    control.count, control.samples, control.work, control.plies = 1, 0, 0, 0
    control.squares, control.widest = 0.0, 0.0
    _clear(rules, tree, 0)


@kernel
def _clear(rules: KernelRules, tree: Tree, index: int) -> None:
    node = tree.nodes[index]
    node.children, node.visits, node.lower, node.upper = 0, 0, -rules.infinity, rules.infinity
    for player in range(len(tree.payoffs)):
        tree.totals[index * len(tree.payoffs) + player] = 0.0
    if rules.simultaneous:
        node.row_regret, node.column_regret, node.row_share, node.column_share = 0.0, 0.0, 0.0, 0.0


@kernel
def expand(rules: KernelRules, tree: Tree, node: Node, count: int, turn: int, width: int) -> None:
    control, reach = tree.control[0], 0.0
    node.first, node.children, node.turn, node.width = control.count, count, turn, width
    for index in range(count):
        child = tree.nodes[control.count + index]
        _clear(rules, tree, control.count + index)
        child.move = tree.options[index].move
        if turn == DICE:
            reach += tree.odds[index]
            child.weight = int(reach * GRAIN)
    control.count += count


@kernel
def mean(rules: KernelRules, tree: Tree, index: int, player: int) -> Any:
    """A node's mean payoff to a player, kept within its proved bounds."""
    node = tree.nodes[index]
    if not rules.scored:
        return tree.totals[index * rules.players + player] / max(node.visits, 1)
    score = min(max(tree.totals[index] / max(node.visits, 1), real(node.lower)), real(node.upper))
    return -score if player else score


@kernel
def outclassed(node: Node, child: Any) -> Any:
    """Whether a move is proved to be worse than another."""
    return child.upper < node.lower if node.turn == 0 else child.lower > node.upper


@kernel
def favourite(rules: KernelRules, tree: Tree) -> int:
    """The root's most visited move, unless another is proved to win, or to give more than that one seems to."""
    top = tree.nodes[0]
    visited, most, safest = top.first, -1, -1
    for index in range(top.first, top.first + top.children):
        child = tree.nodes[index]
        if not outclassed(top, child):
            is_hopeless = child.lower > 0 if top.turn else child.upper < 0
            standing = child.visits + (0 if is_hopeless else 1 << 40)
            if standing > most:
                visited, most = index, standing
            if safest < 0 or _assured(top, child) > _assured(top, tree.nodes[safest]):
                safest = index
    if not rules.scored or safest < 0:
        return visited
    assured = _assured(top, tree.nodes[safest])
    is_better = assured > 0 or real(assured) >= mean(rules, tree, visited, top.turn)
    is_proved = assured > _assured(top, tree.nodes[visited]) and is_better
    return safest if is_proved or top.lower == top.upper else visited


@kernel
def _assured(node: Node, child: Node) -> Any:
    return -child.upper if node.turn else child.lower
