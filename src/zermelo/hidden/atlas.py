"""Joins what a player has seen, as Python values, to the number of a decision.

Histories are kept as a trie of numbers, with no sights in it. Each has a witness, a position where it holds, and the
interpreter replays that when the sights are wanted. So millions of histories take a few words each, and a file of them
depends on no encoding of the user's values.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.hidden.information_sets import Observer, Seen
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

Key = tuple[int, Seen]
_MOST_OPENED = 200_000  # histories whose children are remembered


class Histories(NamedTuple):
    parents: Ints  # before player p's first sight it is -1 - p
    witnesses: Ints
    decisions: Ints  # -1 where the player is not to move


class Witnesses(NamedTuple):
    """Positions, each one move on from an earlier one. Number 0 is the start."""

    parents: Ints
    places: Ints  # of the move among the rules' own
    moves: Ints  # into `labels`
    labels: list[str]


class Atlas:
    def __init__(
        self, rules: Rules, histories: Histories, witnesses: Witnesses, known: dict[Key, int] | None = None
    ) -> None:
        """`known` has every decision, if the keys are at hand already."""
        self.rules, self.histories, self.witnesses, self._known = rules, histories, witnesses, known
        self._opened: dict[int, dict[Seen, int]] = {}
        self._way = [0]  # the witnesses that the observer has followed

    def __reduce__(self) -> tuple[Any, ...]:
        return Atlas, (self.rules, self.histories, self.witnesses)

    def find(self, key: Key) -> int | None:
        if self._known is not None:
            return self._known.get(key)
        player, seen = key
        pending = [(-1 - player, 0)] if 0 <= player < self.rules.players else []
        while pending:
            history, used = pending.pop()
            if used == len(seen) and history >= 0 and self.histories.decisions[history] >= 0:
                return int(self.histories.decisions[history])
            children = self._children(player, history, used) if used < len(seen) else {}
            steps = {seen[used : used + 1], seen[used : used + 2]}  # a sight, or one after the player's own move
            pending += [(children[step], used + len(step)) for step in steps if step in children]
        return None

    def _children(self, player: int, history: int, used: int) -> dict[Seen, int]:
        if history not in self._opened:
            if len(self._opened) > _MOST_OPENED:
                self._opened.clear()
            order, parents = self._by_parent
            first, end = parents.searchsorted(np.array([history, history + 1], parents.dtype))
            self._opened[history] = {self._seen(player, child)[used:]: child for child in order[first:end].tolist()}
        return self._opened[history]

    @property
    def widest(self) -> int:
        """The most children that a history has."""
        return int(np.unique(self.histories.parents, return_counts=True)[1].max(initial=0))

    @cached_property
    def _by_parent(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.histories.parents, kind="stable").astype(np.int32)
        return order, self.histories.parents[order]

    def keys(self, decisions: Ints, players: Ints) -> Iterator[Key]:
        """The key of each of these decisions."""
        if self._known is not None:
            every = list(self._known)
            return (every[decision] for decision in decisions.tolist())
        histories = self._of_decisions[decisions].tolist()
        return ((player, self._seen(player, one)) for player, one in zip(players[decisions].tolist(), histories))

    @cached_property
    def _of_decisions(self) -> Ints:
        deciding = np.flatnonzero(self.histories.decisions >= 0)
        found = np.zeros(len(deciding), np.int32)
        found[self.histories.decisions[deciding]] = deciding
        return found

    @cached_property
    def _observer(self) -> Observer:
        with Walk(self.rules) as walk:
            return Observer(walk)

    def _seen(self, player: int, history: int) -> Seen:
        """The observer goes back only as far as the last witness and this one differ."""
        observer, way, onward = self._observer, self._way, [int(self.histories.witnesses[history])]
        with observer.walk:
            while way[-1] != onward[-1]:
                if way[-1] > onward[-1]:
                    way.pop()
                    observer.pop()
                else:
                    onward.append(int(self.witnesses.parents[onward[-1]]))
            for witness in reversed(onward[:-1]):
                observer.push(self._move_to(witness, observer.walk.state))
                way.append(witness)
            return observer.seen(player)

    def _move_to(self, witness: int, state: Any) -> Any:
        """Another run may list the moves in another order, and labels may repeat, so both are used."""
        moves, label = self.rules.moves(state), self.witnesses.labels[self.witnesses.moves[witness]]
        placed = moves[self.witnesses.places[witness]]
        return next((move for move in (placed, *moves) if self.rules.label_at(state, move) == label), placed)
