"""A hash table of packed keys, which threads may add to together. A record holds its whole key, and never changes.

A record is some words of 32 bits: the head, any others of its owner's, then the key. A head of 0 is an empty slot.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.builtins.intrinsics import acquired, claimed, prefetch_item
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.compiler.memory import Buffer
from zermelo.compiler.shapes import INT32
from zermelo.engine.hashing import mixed, slot
from zermelo.model.limits import Limits

CLAIMED, LEAST_HEAD = 1, 2
MOST_SLOTS = (1 << 31) - 1
_USUAL_LOAD, _FULL_LOAD = 0.7, 0.88
_FIRST_SLOTS, _CHUNK = 1 << 12, 1 << 20


class Slots(NamedTuple):
    cells: Any
    size: int  # in records
    own: int  # words before the key
    width: int  # words in the key


@kernel
def code_of(keys: Any, at: int, width: int) -> int:
    """Words of 0 at the end make no difference, so a key keeps its code when keys grow."""
    total = 0
    for part in range(width - 1, -1, -1):
        total = (total ^ keys[at + part] & 0xFFFFFFFF) * 0x1E3779B97F4A7C15 & 0x7FFFFFFFFFFFFFFF
        total ^= total >> 29
    return mixed((total,))


@kernel
def prepare(slots: Slots, code: int) -> None:
    start = slot(code, slots.size) * (slots.own + slots.width)
    prefetch_item(slots.cells, start)
    prefetch_item(slots.cells, start + 16)  # the next line of the cache


@kernel
def find(slots: Slots, keys: Any, at: int, code: int) -> int:
    """Where the key's record starts; or below 0, the inverse of where it would."""
    step = slots.own + slots.width
    start, end = slot(code, slots.size) * step, slots.size * step
    while head := acquired(slots.cells, start):
        if head != CLAIMED:
            part = 0
            while part < slots.width and slots.cells[start + slots.own + part] == keys[at + part]:
                part += 1
            if part == slots.width:
                return start
            start = start + step if start + step < end else 0
    return ~start


@kernel
def add(slots: Slots, keys: Any, at: int, code: int, shared: Any) -> int:
    """As `find`, but a missing key gets a record, whose words the caller has to write, the head last."""
    while (start := find(slots, keys, at, code)) < 0:
        if not shared or claimed(slots.cells, ~start, CLAIMED):
            for part in range(slots.width):
                slots.cells[~start + slots.own + part] = keys[at + part]
            break
    return start


@kernel
def _carry(old: Slots, new: Slots, first: int, last: int, least: int) -> int:
    step, new_step, count = old.own + old.width, new.own + new.width, 0
    for start in range(first * step, last * step, step):
        if old.cells[start] >= least:
            place = slot(code_of(old.cells, start + old.own, old.width), new.size)
            while new.cells[place * new_step]:
                place = place + 1 if place + 1 < new.size else 0
            for part in range(step):
                new.cells[place * new_step + part] = old.cells[start + part]
            count += 1
    return count


class KeyTable:
    def __init__(self, own: int) -> None:
        self.slots = _empty(_FIRST_SLOTS, own, 1)
        self.room = int(_FIRST_SLOTS * _USUAL_LOAD)  # the records that it may hold

    @property
    def records(self) -> Any:
        cells, size, own, width = self.slots
        return np.frombuffer(cells.data, np.int32, size * (own + width)).reshape(size, -1)

    def in_chunks(self) -> Iterator[Any]:
        """All the records, some at a time."""
        for first in range(0, self.slots.size, _CHUNK):
            chunk = self.records[first : first + _CHUNK]
            yield chunk[chunk[:, 0] != 0]

    @property
    def nbytes(self) -> int:
        return 4 * len(self.slots.cells)

    def bytes_each(self, width: int) -> float:
        """What a record takes in a table that is full."""
        return 4 * (self.slots.own + width) / _FULL_LOAD

    def make_room(self, wanted: int, most: int, width: int, limits: Limits) -> bool:
        """For `wanted` records, where memory will be used up at about `most`. False if there is not that much."""
        largest = min(int(most / _FULL_LOAD), MOST_SLOTS)
        if wanted > largest * _FULL_LOAD:
            return False
        size = min(max(2 * self.slots.size, 2 * wanted), largest) if wanted > self.room else self.slots.size
        if width > self.slots.width:
            self.rebuild(min(size, largest), width, limits)
        elif size > 1.05 * self.slots.size:
            self.rebuild(size, width, limits)
        self.room = int(self.slots.size * (_FULL_LOAD if 1.05 * self.slots.size >= largest else _USUAL_LOAD))
        return wanted <= self.room

    def rebuild(self, size: int, width: int, limits: Limits, least: int = LEAST_HEAD) -> int:
        """Keep the records whose heads are `least` or more, and count them. The old pages go as the new ones fill."""
        old, new = self.slots, _empty(size, self.slots.own, width)
        count = 0
        for first in range(0, old.size, _CHUNK):
            limits.tell("making room")
            last = min(first + _CHUNK, old.size)
            count += native(_carry)(old, new, first, last, least)
            old.cells.release(0, last * (old.own + old.width))
        self.slots = new
        return count

    def record(self, key: int) -> list[int]:
        """The owner's words. Raises KeyError."""
        slots, start = self._found(key)
        if start < 0:
            raise KeyError(key)
        return list(slots.cells[start : start + slots.own])

    def add_origin(self) -> None:
        """The key 0, with the least head."""
        slots, start = self._found(0)
        slots.cells[~start] = LEAST_HEAD

    def _found(self, key: int) -> tuple[Slots, int]:
        slots = self.slots._replace(cells=memoryview(self.slots.cells.data).cast("i"))
        keys = memoryview(key.to_bytes(4 * slots.width, "little")).cast("i")
        return slots, find(slots, keys, 0, code_of(keys, 0, slots.width))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.slots.cells.data[:], *self.slots[1:]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.slots, self.room = _empty(*state[1:]), 0
        self.slots.cells.data[:] = state[0]


def _empty(size: int, own: int, width: int) -> Slots:
    return Slots(Buffer(INT32, size * (own + width), shared=True).scattered(), size, own, width)
