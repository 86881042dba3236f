"""A node of a game's tree, as files hold it, as rules unfold to it, and as it is drawn."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from zermelo.model.numbers import Exact


class Node(NamedTuple):
    """Nodes come in prefix order. A simultaneous turn is a node for each player, each blind to the picks before."""

    turn: int  # a player, DICE or OVER
    seen: Hashable = None
    labels: tuple[str, ...] = ()
    odds: tuple[Fraction, ...] = ()
    payoffs: tuple[Exact, ...] = ()


class Branch(NamedTuple):
    label: str
    share: Fraction | None  # its chance, or how often it is chosen; None where that is not known
    node: "Sketch"


class Sketch(NamedTuple):
    """The first levels of a tree. A node with a turn and no branches is folded, and its payoffs are its value."""

    turn: int
    seen: Hashable = None
    branches: tuple[Branch, ...] = ()
    payoffs: tuple[Exact, ...] | None = None
    left_out: int = 0  # branches

    @property
    def leaves(self) -> int:
        return sum(branch.node.leaves for branch in self.branches) or 1

    def nodes(self, depth: int = 0) -> "Iterator[tuple[int, Sketch]]":
        yield depth, self
        for branch in self.branches:
            yield from branch.node.nodes(depth + 1)
