"""Every position of a game, as arrays that all the methods share."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from zermelo.model.rules import BOTH, DICE, Rules


class Edges(NamedTuple):
    """Position 0 is the start. Position i's moves lead to `targets[first[i]:first[i + 1]]`, in the rules' order."""

    turns: Any  # a player, DICE, BOTH or OVER
    details: Any  # at BOTH, the length of a row of the table; at OVER, an index into the outcomes
    first: Any
    targets: Any
    weights: Any  # an edge each, or empty where all outcomes are equally likely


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

    def __len__(self) -> int:
        return len(self.edges.turns)

    def children(self, position: int) -> list[int]:
        found: list[int] = self.edges.targets[self.edges.first[position] : self.edges.first[position + 1]].tolist()
        return found

    def weights(self, position: int) -> list[int]:
        start, end = self.edges.first[position : position + 2].tolist()
        return list(self.edges.weights[start:end].tolist() or [1] * (end - start))

    def moves(self, position: int) -> list[Any]:
        return self.rules.possible(self.states[position])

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
