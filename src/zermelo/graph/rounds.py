"""Retrograde analysis with no list of parents, for games too large to have one.

Round n looks at the moves of every open position, and settles those that are n moves from the end. Threads share a
round, since it reads only what earlier rounds wrote.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.rules import OVER

_BLOCK = 1 << 13  # words of bits that a thread takes at a time


class _Marks(NamedTuple):
    """A bit a position."""

    open: Ints
    last: Ints  # settled by the last round
    fresh: Ints  # by this one
    won: Ints  # two words by turns, for player 0 and player 1


@kernel
def _round(edges: Edges, marks: _Marks, distances: Ints, first: int, last: int, number: int, drawn: int) -> int:
    """Only a position with a child that has just been settled can be. Its outcome goes in its `details`."""
    count = 0
    for word in range(first, last):
        waiting, fresh = marks.open[word], 0
        while waiting:
            bit = waiting & -waiting
            waiting ^= bit
            position, touched = 64 * word + (bit - 1).bit_count(), 0
            for child in edges.targets[edges.first[position] : edges.first[position + 1]]:
                touched |= marks.last[child >> 6] >> (child & 63)
            if touched & 1 and (child := _settling_child(edges, marks, position, drawn)) >= 0:
                edges.details[position], distances[position] = edges.details[child], number
                fresh |= bit
                count += 1
        marks.fresh[word] = fresh
    return count


@kernel
def _settling_child(edges: Edges, marks: _Marks, position: int, drawn: int) -> Any:
    mover, latest, all_lost = edges.turns[position], -1, 1
    for child in edges.targets[edges.first[position] : edges.first[position + 1]]:
        word, bit = child >> 6, child & 63
        if marks.last[word] >> bit & 1:
            if drawn or marks.won[2 * word + mover] >> bit & 1:
                return child
            latest = child
        all_lost &= marks.won[2 * word + 1 - mover] >> bit
    return latest if all_lost else -1


@kernel
def _commit(edges: Edges, marks: _Marks, signs: Ints) -> None:
    for word, fresh in enumerate(marks.fresh):
        marks.open[word] &= ~fresh
        marks.last[word] = fresh
        while fresh:
            bit = fresh & -fresh
            fresh ^= bit
            if sign := signs[edges.details[64 * word + (bit - 1).bit_count()]]:
                marks.won[2 * word + (sign < 0)] |= bit


def by_rounds(edges: Edges, signs: Any, levels: list[list[int]], limits: Limits) -> Any:
    """Gives each position's distance, or -1. A level has each player's next best outcome; the last may be the draws."""
    ends = edges.turns == OVER
    finals = np.flatnonzero(ends).astype(np.int32)
    words = -(-len(ends) // 64)
    marks = _Marks(
        open=_bits(~ends, words),
        last=np.zeros(words, np.int64),
        fresh=np.zeros(words, np.int64),
        won=np.zeros(2 * words, np.int64),
    )
    distances = np.full(len(ends), -1, np.int16)
    distances[finals] = 0
    edges.details[~ends] = -1
    del ends

    def block(first: int, number: int, drawn: int) -> int:
        return native(_round)(edges, marks, distances, first, min(first + _BLOCK, words), number, drawn)

    starts = range(0, words, _BLOCK)
    with ThreadPoolExecutor(limits.threads) as pool:
        for level in levels:
            seeds = finals[np.isin(edges.details[finals], level)]
            drawn = int(not signs[level[0]])
            marks.fresh[:] = 0
            np.bitwise_or.at(marks.fresh, seeds >> 6, np.int64(1) << (seeds & 63))
            for number in range(1, np.iinfo(np.int16).max):
                limits.check(f"working back from the ends: {number:,} moves")
                native(_commit)(edges, marks, signs)
                if not sum(pool.map(block, starts, [number] * len(starts), [drawn] * len(starts))):
                    break
            else:
                raise Exhausted(OUT_OF_MEMORY)
    return distances


def _bits(marks: Any, words: int) -> Any:
    packed = np.zeros(8 * words, np.uint8)
    packed[: -(-len(marks) // 8)] = np.packbits(marks, bitorder="little")
    return packed.view(np.int64)
