"""Every position of a game, as arrays that all the methods share."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.model.errors import RulesError
from zermelo.model.rules import BOTH, DICE, Rules


class Edges(NamedTuple):
    """Position 0 is the start. Position i's moves lead to `targets[first[i]:first[i + 1]]`, in the rules' order."""

    turns: Ints  # a player, DICE, BOTH or OVER
    details: Ints  # at BOTH, the length of a row of the table; at OVER, an index into the outcomes
    first: Ints
    targets: Ints
    weights: Ints  # an edge each, or empty where all outcomes are equally likely


class States(Protocol):
    def __getitem__(self, position: int) -> Any: ...

    def find(self, state: Any) -> int:
        """A state's position. Raises KeyError."""


@dataclass
class Graph:
    rules: Rules
    edges: Edges
    outcomes: list[tuple[Fraction, ...]]  # the different payoffs
    states: States
    travelled: bool = False  # whether it was unpickled, after which moves that come from a set may be in another order

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, travelled=True)

    def __len__(self) -> int:
        return len(self.edges.turns)

    def children(self, position: int) -> list[int]:
        found: list[int] = self.edges.targets[self.edges.first[position] : self.edges.first[position + 1]].tolist()
        return found

    def weights(self, position: int) -> list[int]:
        start, end = self.edges.first[position : position + 2].tolist()
        return list(self.edges.weights[start:end].tolist() or [1] * (end - start))

    def moves(self, position: int) -> list[Any]:
        """In the order of the edges."""
        if not self.travelled:
            return self.rules.possible(self.states[position])
        if self.edges.turns[position] == BOTH:
            return list(itertools.product(*self.menus(position)))
        moves = self.rules.possible(self.states[position])
        return _rearranged(moves, self._reached(position, moves), self.children(position))

    def menus(self, position: int) -> list[list[Any]]:
        """What each player picks from at a simultaneous turn, in the order of the edges."""
        menus = self.rules.menus(self.states[position])
        if not self.travelled:
            return menus
        shape = [len(menu) for menu in menus]
        listed = np.reshape(self.children(position), shape)
        found = np.reshape(self._reached(position, itertools.product(*menus)), shape)
        menus = [_rearranged(menu, _leads(found, at), _leads(listed, at)) for at, menu in enumerate(menus)]
        if self._reached(position, itertools.product(*menus)) != self.children(position):
            raise RulesError("`choices` gives its moves in another order than when the game was solved; sort them.")
        return menus

    def _reached(self, position: int, moves: Iterable[Any]) -> list[int]:
        state = self.states[position]
        return [self.states.find(self.rules.play(state, move)) for move in moves]

    @property
    def has_chance(self) -> bool:
        return bool((self.edges.turns == DICE).any())

    @property
    def has_tables(self) -> bool:
        return bool((self.edges.turns == BOTH).any())

    @property
    def zero_sum(self) -> bool:
        return self.rules.players <= 2 and all(len(paid) == 1 or sum(paid) == 0 for paid in self.outcomes)

    def machine_edges(self) -> Edges:
        """The edges with weights that a kernel can read, which are floats if they are very large."""
        weights = self.edges.weights
        return self.edges._replace(weights=weights.astype(np.float64)) if weights.dtype == object else self.edges


def _leads(table: Any, player: int) -> list[tuple[int, ...]]:
    """For each of a player's picks, the positions that it can lead to."""
    return [tuple(sorted(part.ravel().tolist())) for part in np.moveaxis(table, player, 0)]


def _rearranged(moves: list[Any], marks: list[Any], wanted: list[Any]) -> list[Any]:
    """The moves, put in the order that gives their marks as `wanted`."""
    by_mark: dict[Any, list[Any]] = {}
    for move, mark in zip(moves, marks):
        by_mark.setdefault(mark, []).append(move)
    return [by_mark[mark].pop(0) for mark in wanted]


def finder_of(position: int, first: Any, reached: Any) -> tuple[int, int]:
    """The position that first led to this one, and by which of its moves. `reached` is the targets' running maximum.

    Positions are numbered as they are found, so the first edge to reach one is where that maximum does.
    """
    edge = int(reached.searchsorted(position))
    parent = int(first.searchsorted(edge, side="right")) - 1
    return parent, edge - int(first[parent])
