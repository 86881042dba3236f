"""Every position of a game, as arrays that all the methods share."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.engine.totals import Totals
from zermelo.model.errors import RulesError
from zermelo.model.numbers import approximate
from zermelo.model.rules import BOTH, DICE, Rules
from zermelo.model.walk import Walk

_NOTHING = Fraction(0)
_BLOCK = 256  # edges


class Edges(NamedTuple):
    """Position 0 is the start. Position i's moves lead to `targets[first[i]:first[i + 1]]`, in the rules' order."""

    turns: Ints  # a player, DICE, BOTH or OVER
    details: Ints  # at BOTH, the length of a row of the table; at OVER, an index into the outcomes
    first: Ints
    targets: Ints
    weights: Ints  # an edge each, or empty where all outcomes are equally likely


class States(Protocol):
    rules: Rules

    def __getitem__(self, position: int) -> Any: ...

    def find(self, state: Any) -> int:
        """A state's position. Raises KeyError."""


class Rewards(NamedTuple):
    amounts: Any  # a row an edge: what it adds to the score or to each payoff, in units of 1 / scale
    scale: int


@dataclass
class Graph:
    """Its outcomes and values are of what is still to be won. A state's running totals add to them."""

    rules: Rules
    edges: Edges
    outcomes: list[tuple[Fraction, ...]]  # the different payoffs
    states: States
    totals: Totals
    rewards: Rewards | None
    key_bytes: int
    hopeless: Any = None  # marks the positions from which play costs without limit; their edges are not to be read
    original: "Graph | None" = None  # as it was listed, if edges into such positions have been turned aside
    travelled: bool = False  # whether it was unpickled, after which moves that come from a set may be in another order

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, travelled=True)

    def __len__(self) -> int:
        return len(self.edges.turns)

    def is_hopeless(self, position: int) -> bool:
        return self.hopeless is not None and bool(self.hopeless[position])

    def children(self, position: int) -> list[int]:
        found: list[int] = self.edges.targets[self.edges.first[position] : self.edges.first[position + 1]].tolist()
        return found

    def weights(self, position: int) -> list[int]:
        start, end = self.edges.first[position : position + 2].tolist()
        return list(self.edges.weights[start:end].tolist() or [1] * (end - start))

    def gains(self, position: int, player: int = 0) -> list[Fraction]:
        """What each move adds to the score, or to a player's payoff."""
        start, end = self.edges.first[position : position + 2].tolist()
        if self.rewards is None:
            return [_NOTHING] * (end - start)
        return [Fraction(amount, self.rewards.scale) for amount in self.rewards.amounts[start:end, player].tolist()]

    @cached_property
    def amounts(self) -> Any:
        """Player 0's rewards, for a kernel: none at all where there are none."""
        return np.zeros(0, np.int64) if self.rewards is None else np.ascontiguousarray(self.rewards.amounts[:, 0])

    @cached_property
    def float_gains(self) -> Any:
        """The same as floats, each rounded twice at most."""
        if self.rewards and (self.amounts.dtype == object or self.rewards.scale > 1 << 53):
            return np.array([approximate(Fraction(one, self.rewards.scale)) for one in self.amounts.tolist()])
        return self.amounts / float(self.rewards.scale if self.rewards else 1)

    @cached_property
    def sources(self) -> Any:
        """The position that each edge leaves."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.edges.first))

    @property
    def nbytes(self) -> int:
        rewards = 0 if self.rewards is None else self.rewards.amounts.nbytes
        return int(self.key_bytes + sum(part.nbytes for part in self.edges) + rewards)

    @cached_property
    def scale(self) -> int:
        """Player 0's outcomes and rewards are whole numbers of one over this."""
        return math.lcm(self.rewards.scale if self.rewards else 1, *(paid[0].denominator for paid in self.outcomes))

    @cached_property
    def fits_a_word(self) -> bool:
        """Whether an outcome and the rewards of as many moves as there are positions are sure to."""
        largest = max((abs(paid[0]) for paid in self.outcomes), default=0)
        if self.rewards:
            largest += Fraction(max(int(self.amounts.max()), -int(self.amounts.min())) * len(self), self.rewards.scale)
        return largest * self.scale < 1 << 61 and self.scale < 1 << 61 and self.amounts.dtype != object

    def moves(self, position: int) -> list[Any]:
        """In the order of the edges."""
        if self.original:
            return self.original.moves(position)
        if not self.travelled:
            return self.rules.possible(self.states[position])
        if self.edges.turns[position] == BOTH:
            return list(itertools.product(*self.menus(position)))
        moves = self.rules.possible(self.states[position])
        return _rearranged(moves, self._reached(position, moves), self._listed(position))

    def menus(self, position: int) -> list[list[Any]]:
        """What each player picks from at a simultaneous turn, in the order of the edges."""
        menus = self.rules.menus(self.states[position])
        if not self.travelled:
            return menus
        shape = [len(menu) for menu in menus]
        listed = np.reshape(self._listed(position), shape)
        found = np.reshape(self._reached(position, itertools.product(*menus)), shape)
        menus = [_rearranged(menu, _leads(found, at), _leads(listed, at)) for at, menu in enumerate(menus)]
        if self._reached(position, itertools.product(*menus)) != self._listed(position):
            raise RulesError("`choices` gives its moves in another order than when the game was solved; sort them.")
        return menus

    def _listed(self, position: int) -> list[str]:
        """What each edge does, to tell it by."""
        gains = (self.gains(position, player) for player in range(self._columns))
        return [str(effect) for effect in zip(self.children(position), *gains)]

    def _reached(self, position: int, moves: Iterable[Any]) -> list[str]:
        """As `_listed`, for each move."""
        state, banked = self.states[position], self.totals.banked
        effects = []
        for move in moves:
            child = self.rules.play(state, move)
            gains = (Fraction(banked(child, player) - banked(state, player)) for player in range(self._columns))
            effects.append(str((self.states.find(child), *gains)))
        return effects

    @property
    def _columns(self) -> int:
        return self.rewards.amounts.shape[1] if self.rewards else 0

    @property
    def decides(self) -> Any:
        """Marks the positions where a player does."""
        return (self.edges.turns >= 0) | (self.edges.turns == BOTH)

    @property
    def has_chance(self) -> bool:
        return bool((self.edges.turns == DICE).any())

    @property
    def has_tables(self) -> bool:
        return bool((self.edges.turns == BOTH).any())

    @property
    def zero_sum(self) -> bool:
        if self._columns > 1 and self.rewards and self.rewards.amounts.sum(axis=1).any():
            return False
        return self.rules.players <= 2 and all(len(paid) == 1 or sum(paid) == 0 for paid in self.outcomes)

    def machine_edges(self) -> Edges:
        """The edges with weights that a kernel can read, which are floats if they are very large."""
        weights = self.edges.weights
        return self.edges._replace(weights=weights.astype(np.float64)) if weights.dtype == object else self.edges


def _leads(table: Any, player: int) -> list[tuple[str, ...]]:
    """For each of a player's picks, the positions that it can lead to."""
    return [tuple(sorted(part.ravel().tolist())) for part in np.moveaxis(table, player, 0)]


def _rearranged(moves: list[Any], marks: list[Any], wanted: list[Any]) -> list[Any]:
    """The moves, put in the order that gives their marks as `wanted`."""
    by_mark: dict[Any, list[Any]] = {}
    for move, mark in zip(moves, marks):
        by_mark.setdefault(mark, []).append(move)
    return [by_mark[mark].pop(0) for mark in wanted]


class Finders:
    """Positions are numbered as they are found, so the first edge to reach one is the first to reach one so high."""

    def __init__(self, first: Any, targets: Any) -> None:
        self._first, self._targets = first, targets
        whole_blocks = targets[: len(targets) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
        self._highest = np.maximum.accumulate(whole_blocks.max(axis=1))

    def of(self, position: int) -> tuple[int, int]:
        """The position that first led to this one, and by which of its moves."""
        start = _BLOCK * int(self._highest.searchsorted(self._highest.dtype.type(position)))
        edge = start + int((self._targets[start : start + _BLOCK] == position).argmax())
        parent = int(self._first.searchsorted(self._first.dtype.type(edge), side="right")) - 1
        return parent, edge - int(self._first[parent])

    def route(self, start: Walk, position: int) -> Walk:
        """The shortest way to a position."""
        choices = []
        while position:
            position, choice = self.of(position)
            choices.append(choice)
        with start.copy() as walk:
            for choice in reversed(choices):
                walk.push(walk.rules.possible(walk.state)[choice])
        return walk
