"""Gives each different run of words a number, in compiled code. Whole runs are compared, so none are confused."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import mixed, slot

COUNT, MOST, MOST_WORDS, CROWDED = range(4)  # in a pool's tally
_LEAST = 1 << 10


class Pool(NamedTuple):
    words: Ints  # run n is from starts[n] up to starts[n + 1]; the next is written after the last
    starts: Ints
    slots: Ints  # a run's number and 1, or 0
    tally: Ints

    @classmethod
    def empty(cls) -> "Pool":
        return cls(np.zeros(0, np.int64), np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(4, np.int64))

    def make_room(self, runs: int, words: int) -> None:
        """It is called crowded while so many more runs and words still fit."""
        count, tally = int(self.tally[COUNT]), self.tally
        tally[CROWDED] = 0
        if count >= tally[MOST]:
            tally[MOST] = max(_LEAST, count + count // 2)
        if (used := self.starts[count]) >= tally[MOST_WORDS]:
            tally[MOST_WORDS] = max(_LEAST, used + used // 2)
        lengthen(self.words, tally[MOST_WORDS] + words)
        lengthen(self.starts, tally[MOST] + runs + 1)
        if len(self.slots) < 1.5 * len(self.starts):
            self.slots[:] = 0
            lengthen(self.slots, 2 * len(self.starts))
            if count:
                native(_place_all)(self)

    def runs(self, first: int = 0) -> list[Ints]:
        starts = self.starts[first : self.tally[COUNT] + 1].tolist()
        return [self.words[start:end].copy() for start, end in zip(starts, starts[1:])]


def lengthen(array: Any, length: int) -> None:
    """In place, so that whoever holds the array has the room. No view of it may be in use."""
    if len(array) < length:
        array.resize(length, refcheck=False)


@kernel
def next_run(pool: Pool) -> int:
    """Where to write the words that are to be looked up."""
    start: int = pool.starts[pool.tally[COUNT]]
    return start


@kernel
def _first_slot(pool: Pool, start: int, end: int) -> int:
    code = 0
    for at in range(start, end):
        code = (code ^ pool.words[at]) * 0x1E3779B97F4A7C15
        code ^= code >> 29
    return slot(mixed((code,)), len(pool.slots))


@kernel
def _place_all(pool: Pool) -> None:
    for number in range(pool.tally[COUNT]):
        place = _first_slot(pool, pool.starts[number], pool.starts[number + 1])
        while pool.slots[place]:
            place = place + 1 if place + 1 < len(pool.slots) else 0
        pool.slots[place] = number + 1


@kernel
def interned(pool: Pool, end: int) -> int:
    """The number of the run that has been written up to `end`. A new one gets the next number."""
    count: int = pool.tally[COUNT]
    start = pool.starts[count]
    place = _first_slot(pool, start, end)
    while pool.slots[place]:
        number: int = pool.slots[place] - 1
        at, shift = start, pool.starts[number] - start
        if pool.starts[number + 1] == end + shift:
            while at < end and pool.words[at] == pool.words[at + shift]:
                at += 1
            if at == end:
                return number
        place = place + 1 if place + 1 < len(pool.slots) else 0
    pool.slots[place], pool.starts[count + 1], pool.tally[COUNT] = count + 1, end, count + 1
    if count + 1 >= pool.tally[MOST] or end >= pool.tally[MOST_WORDS]:
        pool.tally[CROWDED] = 1
    return count
