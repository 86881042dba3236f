"""Packs a state into the bits that it needs.

Each byte of a state gets a code for every value that it has been seen to have, and as many bits of the key as those
codes take. A new bit is added at the key's end, where older keys have a 0, so no key ever changes.
"""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import WORD

BITS, ROWS = range(2)
_UNCHANGED = 1  # the row of a byte that is as in the origin, which is all zeros


class Codebook(NamedTuple):
    """A key is the exclusive or of one row for each byte. Keys and rows are `room` words of 32 bits apart."""

    origin: Ints  # the words of the first state, whose key is 0
    rows: Ints  # by byte and value; 0 for one that has not been seen
    patterns: Ints
    openings: Ints  # by byte and value: the first 64 bits of its row, which are all of most keys
    counts: Ints  # by byte: the values seen, less one
    places: Ints  # by byte: where in the key each bit of its code is
    tally: Ints
    room: int

    @classmethod
    def of(cls, first: bytes, memory: int) -> "Codebook":
        size, room = len(first), len(first) // 4
        rows = np.zeros((size, 256), np.int32)
        rows[range(size), list(first)] = _UNCHANGED
        patterns = np.zeros(min(256 * size, memory // 4 // size) * room, np.int32)
        counts, places = np.zeros(size, np.int32), np.zeros(8 * size, np.int32)
        openings, tally = np.zeros((size, 256), np.int64), np.array([0, _UNCHANGED + 1])
        return cls(np.frombuffer(first, np.int64), rows, patterns, openings, counts, places, tally, room)

    def as_numbers(self) -> list[dict[int, int]]:
        """For each byte, what each of its values adds to a key."""
        patterns = self.patterns.reshape(-1, self.room)
        return [
            {value: int.from_bytes(patterns[own[value]].tobytes(), "little") for value in own.nonzero()[0].tolist()}
            for own in self.rows
        ]


@kernel
def width_of(book: Codebook) -> int:
    """The words that a key takes so far."""
    return max(1, (book.tally[BITS] + 31) >> 5)


@kernel
def pack(book: Codebook, keys: Any, at: int, old: Any, new: Any, learning: Any) -> bool:
    """Change the key at `at` from that of the words `old` to that of `new`. False if a byte's value has no code."""
    opening = 0
    for word in range(len(new)):
        differing = old[word] ^ new[word]
        while differing:
            shift = ((differing & -differing) - 1).bit_count() & 56
            differing &= ~(255 << shift)
            byte = WORD * word + (shift >> 3)
            before, after = 256 * byte + (old[word] >> shift & 255), 256 * byte + (new[word] >> shift & 255)
            if not book.rows[after] and not (learning and _learn(book, byte, after)):
                return False
            opening ^= book.openings[before] ^ book.openings[after]
            if book.tally[BITS] > 64:
                leaving, entering = book.rows[before] * book.room, book.rows[after] * book.room
                for part in range(2, width_of(book)):
                    keys[at + part] ^= book.patterns[leaving + part] ^ book.patterns[entering + part]
    keys[at] ^= opening << 32 >> 32
    keys[at + 1] ^= opening >> 32
    return True


@kernel
def pack_anew(book: Codebook, keys: Any, at: int, new: Any, learning: Any) -> bool:
    for part in range(width_of(book)):
        keys[at + part] = 0
    return pack(book, keys, at, book.origin, new, learning)


@kernel
def _learn(book: Codebook, byte: int, entry: int) -> bool:
    row = book.tally[ROWS]
    if (row + 1) * book.room > len(book.patterns):
        return False
    book.counts[byte] += 1
    code = book.counts[byte]
    if code & (code - 1) == 0:
        book.places[8 * byte + code.bit_length() - 1] = book.tally[BITS]
        book.tally[BITS] += 1
    for bit in range(code.bit_length()):
        place = book.places[8 * byte + bit]
        if code >> bit & 1:
            book.patterns[row * book.room + (place >> 5)] ^= -(1 << 31) if place & 31 == 31 else 1 << (place & 31)
    book.openings[entry] = book.patterns[row * book.room] & 0xFFFFFFFF | book.patterns[row * book.room + 1] << 32
    book.rows[entry], book.tally[ROWS] = row, row + 1
    return True
