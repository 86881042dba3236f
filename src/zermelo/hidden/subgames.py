"""Cuts a tree at its proper subgames: the nodes below which every information set lies whole."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zermelo.hidden.sequence_form import Decision, SequenceForm, decisions_of, weighed_leaves
from zermelo.hidden.tree import LEAF, Tree
from zermelo.model.limits import Limits

_BETWEEN_LOOKS = 1 << 15  # nodes


class Stem(NamedTuple):
    """A node of a subgame."""

    width: int = 0
    decision: Decision | None = None
    paid: list[Any] | None = None  # at a leaf, as a form holds it
    later: int | None = None  # the subgame that starts here


@dataclass
class Subgame:
    """What lies between a subgame's root and the subgames below it. Decisions with only one move are left out."""

    form: SequenceForm  # without the leaves that stand for those below
    roots: tuple[int, ...]  # each player's sequence in the tree
    below: list[tuple[tuple[int, ...], int]] = field(default_factory=list)  # its own sequences, and a later subgame
    outline: list[Stem] = field(default_factory=list)  # in prefix order; kept only where all are paid alike

    def joined(self, values: list[list[Any]] | dict[int, list[Any]]) -> SequenceForm:
        """`values` has each subgame's chance, and that times each payoff."""
        form = SequenceForm(self.form.players, self.form.decisions, dict(self.form.leaves))
        for sequences, later in self.below:
            form.add_leaf(sequences, values[later])
        return form


def widths_of(tree: Tree) -> list[int]:
    """Each node's count of children."""
    assert tree.nodes is not None
    moves = np.append(np.diff(tree.decisions.firsts), 0)
    found: list[int] = np.where(tree.nodes >= 0, moves[np.maximum(tree.nodes, -1)], LEAF - tree.nodes).tolist()
    return found


def root_nodes(tree: Tree, widths: list[int], limits: Limits) -> set[int]:
    """From the last node back, each gets the span of all the decisions below it."""
    assert tree.nodes is not None
    nodes = tree.nodes.tolist()
    last = {decision: node for node, decision in enumerate(nodes)}
    first = {decision: len(nodes) - 1 - back for back, decision in enumerate(reversed(nodes))}

    roots = {0}
    lows, highs, ends = list[int](), list[int](), list[int]()  # stacks, with an entry for each subtree
    for node in reversed(range(len(nodes))):
        if node % _BETWEEN_LOOKS == 0:
            limits.check("finding the subgames")
        low = high = end = node
        if width := widths[node]:
            low, high, end = min(node, *lows[-width:]), max(highs[-width:]), ends[-width]
            del lows[-width:], highs[-width:], ends[-width:]
            if nodes[node] >= 0 and width > 1:
                low, high = min(low, first[nodes[node]]), max(high, last[nodes[node]])
            if width > 1 and low == node and high == end:
                roots.add(node)
        lows.append(low)
        highs.append(high)
        ends.append(end)
    return roots


def subgames_of(tree: Tree, limits: Limits) -> list[Subgame]:
    """Each comes before those below it."""
    assert tree.nodes is not None
    widths = widths_of(tree)
    roots = root_nodes(tree, widths, limits)
    cutter = _Cutter(tree)
    for node, (number, width) in enumerate(zip(tree.nodes.tolist(), widths)):
        if node % _BETWEEN_LOOKS == 0:
            limits.check("finding the subgames")
        cutter.add(number, width, is_root=node > 0 and node in roots)
    return cutter.subgames


class _Cutter:
    """Takes the nodes in prefix order, and puts each in its subgame, where sequences have numbers of their own."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._decisions, self._leaves = tree, decisions_of(tree), weighed_leaves(tree)
        self._empty = tuple(range(tree.players))
        self.subgames = [Subgame(SequenceForm(tree.players), self._empty)]
        self._in_tree = [list(self._empty)]  # for each subgame, its sequences' numbers in the tree
        self._own: dict[int, Decision] = {}  # each decision as its subgame has it
        self._pending = [(0, self._empty)]  # for each node to come: its subgame, and the sequences there

    def add(self, number: int, width: int, is_root: bool) -> None:
        index, sequences = self._pending.pop()
        if is_root:
            index, sequences = self._open_below(index, sequences), self._empty

        subgame, paid = self.subgames[index], None
        if not width:
            _, paid = next(self._leaves)
            subgame.form.add_leaf(sequences, paid)
        elif number < 0 or width == 1:
            self._pending += [(index, sequences)] * width
        else:
            player, _, moves, _ = self._own.get(number) or self._add_decision(number, index, sequences)
            before, after = sequences[:player], sequences[player + 1 :]
            self._pending += [(index, (*before, move, *after)) for move in reversed(moves)]
        if self._tree.paid_alike:
            subgame.outline.append(Stem(width, self._own.get(number), paid))

    def _open_below(self, index: int, sequences: tuple[int, ...]) -> int:
        """Gives the new subgame's index."""
        above, later = self.subgames[index], len(self.subgames)
        above.below.append((sequences, later))
        if self._tree.paid_alike:
            above.outline.append(Stem(later=later))
        roots = [self._in_tree[index][sequence] for sequence in sequences]
        self._in_tree.append(roots)
        self.subgames.append(Subgame(SequenceForm(self._tree.players), tuple(roots)))
        return later

    def _add_decision(self, number: int, index: int, sequences: tuple[int, ...]) -> Decision:
        form = self.subgames[index].form
        player, _, moves, _ = self._decisions[number]
        own = self._own[number] = Decision(
            player, sequences[player], range(form.count, form.count + len(moves)), number
        )
        form.decisions.append(own)
        self._in_tree[index] += moves
        return own
