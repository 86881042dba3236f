"""A node of a game's tree, as files hold it and as rules unfold to it."""

from collections.abc import Hashable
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
