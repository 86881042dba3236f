"""The states of a listed game, by position and the other way round. Both kinds pickle, and mean the same anywhere."""

from functools import cached_property
from typing import Any

import numpy as np

from zermelo.compiler.memory import decode, encode
from zermelo.compiler.shapes import Alphabet, Shape, Unsupported
from zermelo.engine.layout import is_token

_STIR = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_POSITION = (1 << 32) - 1


class PlainStates:
    def __init__(self, states: list[Any], positions: dict[Any, int]) -> None:
        self._states, self._positions = states, positions

    def __getitem__(self, position: int) -> Any:
        return self._states[position]

    def find(self, state: Any) -> int:
        return self._positions[state]


class PackedStates:
    """A row of words for each state, with the shape and the alphabet that give them their meaning."""

    def __init__(self, rows: Any, shape: Shape, alphabet: Alphabet) -> None:
        self._rows, self._shape = rows, shape
        # A copy, since looking up a stranger adds to it; and without the constants that may not pickle.
        self._alphabet = Alphabet(thing if is_token(thing) else object() for thing in list(alphabet.things))

    def __getitem__(self, position: int) -> Any:
        return decode(self._rows[position].tobytes(), self._shape, self._alphabet)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    @cached_property
    def _index(self) -> Any:
        """Each state's hash above its position, sorted. Most solves never look a state up, so it waits."""
        index = _hashes(self._rows)
        index |= np.arange(len(index), dtype=np.uint64)
        index.sort()
        return index

    def find(self, state: Any) -> int:
        size = self._rows[0].nbytes
        try:
            packed = encode(state, self._shape, self._alphabet).ljust(size, b"\0")[:size]
        except (Unsupported, TypeError, ValueError, OverflowError):
            raise KeyError(state) from None
        code = _hashes(np.frombuffer(packed, np.uint64)[None])[0]
        for entry in self._index[self._index.searchsorted(code) :]:
            position = int(entry) & _POSITION
            if int(entry) - position != int(code):
                break
            if self[position] == state:
                return position
        raise KeyError(state)


def _hashes(rows: Any) -> Any:
    """32 bits for each row, in the upper half of a word."""
    codes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        codes ^= column
        codes *= _STIR
        codes ^= codes >> _HALF
    codes *= _STIR
    return codes & ~np.uint64(_POSITION)
