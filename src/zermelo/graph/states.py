"""The states of a listed game, by position and the other way round. Every kind pickles, and means the same anywhere."""

from functools import cached_property
from typing import Any

import numpy as np

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import has_own_equality
from zermelo.compiler.memory import decode, encode
from zermelo.compiler.shapes import Packed, Scalar, Struct, Unsupported, within
from zermelo.graph.positions import Edges, finder_of
from zermelo.model.rules import Rules

_STIR = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_POSITION = (1 << 32) - 1
_REMEMBERED = 50_000  # states


class PlainStates:
    def __init__(self, states: list[Any], positions: dict[Any, int]) -> None:
        self._states, self._positions = states, positions

    def __getitem__(self, position: int) -> Any:
        return self._states[position]

    def find(self, state: Any) -> int:
        return self._positions[state]


class PackedStates:
    """A row of words for each state, with the shape and the alphabet that give them their meaning."""

    def __init__(self, rows: Any, spot: Struct, alphabet: Alphabet) -> None:
        self._rows, self._shape = rows[:, : spot.key_words], spot.places["state"][1]
        # A copy, since looking up a stranger adds to it; and without the constants that may not pickle.
        used = {atom for part in within(self._shape) if isinstance(part, Scalar) for atom in part.atoms}
        things = enumerate(list(alphabet.things))
        self._alphabet = Alphabet(
            thing if number in used or type(thing) is str else object() for number, thing in things
        )

    def __getitem__(self, position: int) -> Any:
        return decode(self._rows[position].tobytes(), self._shape, self._alphabet)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("_index", "_finders", "_known", "_by_equality")
        }

    @cached_property
    def _index(self) -> Any:
        """Each state's hash above its position, sorted. Most solves never look a state up, so it waits."""
        index = _hashes(self._rows)
        index |= np.arange(len(index), dtype=np.uint64)
        index.sort()
        return index

    def find(self, state: Any) -> int:
        for position in self._with_the_bytes_of(state):
            if self[position] == state:
                return position
        raise KeyError(state)

    def _with_the_bytes_of(self, state: Any) -> list[int]:
        size = self._rows[0].nbytes
        try:
            packed = encode(state, self._shape, self._alphabet).ljust(size, b"\0")[:size]
        except (Unsupported, TypeError, ValueError, OverflowError, AttributeError, LookupError):
            return []
        code = _hashes(np.frombuffer(packed, np.uint64)[None])[0]
        start = self._index.searchsorted(code)
        end = self._index.searchsorted(code | np.uint64(_POSITION), side="right")
        positions = (int(entry) & _POSITION for entry in self._index[start:end])
        return [position for position in positions if self._rows[position].tobytes() == packed]


class ReplayedStates(PackedStates):
    """For states with lists, sets or objects. Bytes cannot give back a set's order or a shared list, so play does."""

    def __init__(self, rows: Any, spot: Struct, alphabet: Alphabet, rules: Rules, start: Any, edges: Edges) -> None:
        super().__init__(rows, spot, alphabet)
        self._rules, self._start, self._edges = rules, start, edges

    @cached_property
    def _finders(self) -> Any:
        return np.maximum.accumulate(self._edges.targets)

    @cached_property
    def _known(self) -> dict[int, Any]:
        return {}

    def __getitem__(self, position: int) -> Any:
        known, way = self._known, []
        if len(known) > _REMEMBERED:
            known.clear()
        known[0] = self._start
        while position not in known:
            parent, choice = finder_of(position, self._edges.first, self._finders)
            way.append((position, choice))
            position = parent
        state = known[position]
        for position, choice in reversed(way):
            state = known[position] = self._child(state, choice, position)
        return state

    @cached_property
    def _by_equality(self) -> dict[Any, int]:
        """Empty, unless a class has an `==` of its own, under which a state may equal one that has other bytes."""
        own = any(isinstance(part, Packed) and has_own_equality(part.cls) for part in within(self._shape))
        return {self[position]: position for position in range(len(self._rows) if own else 0)}

    def find(self, state: Any) -> int:
        try:
            return super().find(state)
        except KeyError:
            return self._by_equality[state]

    def _child(self, state: Any, choice: int, position: int) -> Any:
        """In another process, moves that come from a set may be in another order."""
        moves = self._rules.possible(state)
        children = (self._rules.play(state, move) for move in (moves[choice], *moves))
        return next(child for child in children if position in self._with_the_bytes_of(child))


def _hashes(rows: Any) -> Any:
    """32 bits for each row, in the upper half of a word."""
    codes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        codes ^= column
        codes *= _STIR
        codes ^= codes >> _HALF
    codes *= _STIR
    return codes & ~np.uint64(_POSITION)
