"""A set's table of slots. The order of a set can change a result, so it grows and probes just as CPython's does."""

from collections.abc import Iterator
from typing import Any

from zermelo.compiler.marks import kernel, routine
from zermelo.compiler.runtime.primitives import same_words, take_over, zeros

LEAST = 8  # slots
DELETED = -1
FILL, FINGER, CHANGES = range(3)  # a set's counts
_RUN = 10
_LOW_59 = (1 << 59) - 1


@kernel
def _way(size: int, code: int) -> Iterator[int]:
    """The slots that a hash tries, without end: short runs, with a leap between them."""
    start = place = code & size - 1
    while True:
        yield place
        place += 1
        if place == start + _RUN or start + _RUN > size:
            code = code >> 5 & _LOW_59
            place = start = (5 * start + 1 + code) & size - 1


@kernel
def slot_of(items: Any, hashes: Any, slots: Any, item: Any, code: int) -> Any:
    """The item's slot. If it has none, the complement of the slot that it would get."""
    free = -1
    for place in _way(len(slots), code):
        entry = slots[place]
        if entry == 0:
            return ~(place if free < 0 else free)
        if entry == DELETED:
            free = place
        elif hashes[entry - 1] == code and items[entry - 1] == item:
            return place


@kernel
def slot_for(slots: Any, code: int, wanted: int) -> int:
    """The first slot along a hash's way that holds `wanted`."""
    return next(place for place in _way(len(slots), code) if slots[place] == wanted)


@routine
@kernel
def _spread(old: Any, hashes: Any, size: int) -> Any:
    slots = zeros(size)
    for entry in old:
        if entry > 0:
            slots[slot_for(slots, hashes[entry - 1], 0)] = entry
    return slots


@kernel
def _size_for(count: int) -> int:
    return max(LEAST, 1 << count.bit_length())


@routine
def respread(slots: Any, hashes: Any, counts: Any, room: int) -> None:
    take_over(slots, _spread(slots, hashes, _size_for(room)))
    counts[FILL] = len(hashes)
    counts[CHANGES] += 1


@routine
def table_for_a_copy(slots: Any, hashes: Any, fill: int) -> Any:
    size = LEAST if len(hashes) * 5 < (LEAST - 1) * 3 else _size_for(2 * len(hashes))
    counts = zeros(3)
    counts[FILL] = len(hashes)
    as_it_is = size == len(slots) and fill == len(hashes)
    return same_words(hashes), same_words(slots) if as_it_is else _spread(slots, hashes, size), counts


@routine
@kernel
def mend(slots: Any, hashes: Any) -> None:
    """Mark as deleted each free slot that a search has to pass."""
    for entry, code in enumerate(hashes, 1):
        for place in _way(len(slots), code):
            if slots[place] == entry:
                break
            slots[place] = slots[place] or DELETED
