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
    roots, lows, highs, ends = {0}, list[int](), list[int](), list[int]()  # the stacks are of subtrees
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
    widths, decisions, leaves = widths_of(tree), decisions_of(tree), weighed_leaves(tree)
    roots, start = root_nodes(tree, widths, limits), tuple(range(tree.players))
    found, own = list[Subgame](), dict[int, Decision]()
    pending: list[tuple[Any, tuple[int, ...]]] = [(None, start)]  # for each node to come: its subgame, and sequences
    in_tree = [list(start)]  # for each subgame, its sequences' numbers in the tree
    for node, (number, width) in enumerate(zip(tree.nodes.tolist(), widths)):
        if node % _BETWEEN_LOOKS == 0:
            limits.check("finding the subgames")
        index, sequences = pending.pop()
        if node in roots:
            if found:
                found[index].below.append((sequences, len(found)))
                found[index].outline += [Stem(later=len(found))] * tree.paid_alike
                in_tree.append([in_tree[index][sequence] for sequence in sequences])
            index, sequences = len(found), start
            found.append(Subgame(SequenceForm(tree.players), tuple(in_tree[-1])))

        form, paid = found[index].form, None
        if not width:
            form.add_leaf(sequences, paid := next(leaves)[1])
        elif number < 0 or width == 1:
            pending += [(index, sequences)] * width
        else:
            player = decisions[number].player
            if number not in own:
                own[number] = Decision(player, sequences[player], range(form.count, form.count + width), number)
                form.decisions.append(own[number])
                in_tree[index] += decisions[number].sequences
            before, after = sequences[:player], sequences[player + 1 :]
            pending += [(index, (*before, move, *after)) for move in reversed(own[number].sequences)]
        if tree.paid_alike:
            found[index].outline.append(Stem(width, own.get(number), paid))
    return found
