"""The states of a listed game, by position and the other way round. Every kind pickles, and means the same anywhere."""

import itertools
from functools import cached_property
from typing import Any

from zermelo.compiler.classes import has_own_equality
from zermelo.compiler.shapes import Bag, Packed, within
from zermelo.graph.key_table import LEAST_HEAD, KeyTable
from zermelo.graph.positions import Edges, Finders
from zermelo.graph.spelling import Spelling
from zermelo.model.rules import Rules

_REMEMBERED = 50_000  # states


class PlainStates:
    def __init__(self, rules: Rules, states: list[Any], positions: dict[Any, int]) -> None:
        self.rules, self._states, self._positions = rules, states, positions

    def __getitem__(self, position: int) -> Any:
        return self._states[position]

    def find(self, state: Any) -> int:
        return self._positions[self.rules.position(state)]


class PackedStates:
    """Only keys are kept. A key cannot give back a total, a set's order or a shared list, so play does."""

    def __init__(self, rules: Rules, start: Any, edges: Edges, spelling: Spelling, table: KeyTable) -> None:
        self.rules, self._start, self._edges, self.spelling, self.table = rules, start, edges, spelling, table
        self._known: dict[int, Any] = {}
        self._key_says_all = not any(isinstance(part, Packed | Bag) for part in within(spelling.shape))
        self._travelled = False

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in ("_finders", "_by_equality")}
        return kept | {"_known": {}, "_travelled": True}

    @cached_property
    def _finders(self) -> Finders:
        return Finders(self._edges.first, self._edges.targets)

    def __getitem__(self, position: int) -> Any:
        known, way = self._known, []
        while position and position not in known:
            parent, choice = self._finders.of(position)
            way.append((position, choice))
            position = parent
        state = known[position] if position else self._start
        for position, choice in reversed(way):
            state = self._child(state, choice, position)
            self._remember(position, state)
        return state

    def _remember(self, position: int, state: Any) -> None:
        if len(self._known) > _REMEMBERED:
            self._known = dict(itertools.islice(self._known.items(), _REMEMBERED // 2, None))
        self._known[position] = state

    def _child(self, state: Any, choice: int, position: int) -> Any:
        """In another process, moves that come from a set may be in another order."""
        moves = self.rules.possible(state)
        children = (self.rules.play(state, move) for move in (moves[choice], *moves))
        return next(child for child in children if not self._travelled or self._by_key(child) == position)

    def _by_key(self, state: Any) -> int:
        return self.table.record(self.spelling.key(state))[0] - LEAST_HEAD

    def find(self, state: Any) -> int:
        try:
            position = self._by_key(state)
        except KeyError:
            return self._by_equality[state]
        if self._key_says_all and self.spelling.is_as_written(state):  # which saves playing the way to it
            self._remember(position, state)
        return position

    @cached_property
    def _by_equality(self) -> dict[Any, int]:
        """Empty, unless a class has an `==` of its own, under which a state may equal one that has other bytes."""
        own = any(isinstance(part, Packed) and has_own_equality(part.cls) for part in within(self.spelling.shape))
        return {self[position]: position for position in range(len(self._edges.turns) if own else 0)}
