"""A game's whole tree, in arrays.

Sequences (von Stengel) are numbered across the players. Player p's empty sequence is p, and each decision, which is an
information set, has one for each of its moves. A decision comes after the one that its parent sequence belongs to.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.hidden.atlas import Atlas
from zermelo.model.numbers import Exact

MAX_KEPT_NODES = 4_000_000  # a larger tree keeps only its leaves, and gets no exact method
LEAF = -1  # among the nodes. A chance node with k outcomes is -1 - k, and any other is its decision's number


class Decisions(NamedTuple):
    players: Ints
    parents: Ints  # the player's own last sequence
    firsts: Ints  # decision d has the sequences from firsts[d] up to firsts[d + 1]
    offers: Ints  # into `labels`
    labels: list[tuple[str, ...]]

    @property
    def sequences(self) -> int:
        return int(self.firsts[-1])

    def span(self, decision: int) -> range:
        return range(int(self.firsts[decision]), int(self.firsts[decision + 1]))

    def labels_at(self, decision: int) -> tuple[str, ...]:
        return self.labels[int(self.offers[decision])]

    def sequence_labels(self, players: int) -> list[str]:
        """Each sequence's last move."""
        return [""] * players + [label for offer in self.offers.tolist() for label in self.labels[offer]]

    def owners(self) -> Ints:
        """Each sequence's decision; -1 for an empty one."""
        return np.repeat(np.arange(-1, len(self.players), dtype=np.int32), np.diff(self.firsts, prepend=0))


class Ending(NamedTuple):
    chance: Fraction  # of all the rolls on the way
    payoffs: tuple[Exact, ...]


@dataclass
class Tree:
    players: int
    size: int  # in nodes
    nodes: "Ints | None"  # in prefix order
    leaves: list[Ints]  # in that order and in parts; a row has each player's sequence, then the number of its ending
    endings: list[Ending]
    decisions: Decisions
    atlas: Atlas

    @cached_property
    def total(self) -> Exact | None:
        """What the payoffs of two players always add up to, if they do."""
        totals = {sum(ending.payoffs) for ending in self.endings}
        return totals.pop() if self.players == 2 and len(totals) == 1 else None

    @cached_property
    def paid_alike(self) -> bool:
        return all(len(set(ending.payoffs)) == 1 for ending in self.endings)

    @cached_property
    def spread(self) -> Fraction:
        """The most by which any player's payoffs differ, or 1."""
        by_player = zip(*{ending.payoffs for ending in self.endings})
        return Fraction(max(max(paid) - min(paid) for paid in by_player) or 1)


def bytes_to_solve(players: int, leaves: int, sequences: int, endings: int) -> int:
    """About what a tree takes, together with regret minimising on it."""
    return leaves * (20 if players == 2 else 24 * players) + sequences * 130 + endings * (300 + 40 * players)
