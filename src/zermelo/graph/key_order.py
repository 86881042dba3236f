"""Reads a table in the order of its keys, a part at a time, so that no second copy of it is needed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.key_table import KeyTable, Slots

_PART_BYTES, _MOST_PARTS = 24 << 20, 3  # parts that are held at once
_SAMPLED = 200_000  # slots


@kernel
def _is_below(cells: Any, at: int, bound: Ints) -> bool:
    for part in range(len(bound) - 1, -1, -1):
        if cells[at + part] != bound[part]:
            return bool(cells[at + part] & 0xFFFFFFFF < bound[part] & 0xFFFFFFFF)
    return False


@kernel
def _leading(cells: Any, at: int, width: int) -> Any:
    """The highest 62 bits of a key."""
    second = cells[at + width - 2] & 0xFFFFFFFF if width > 1 else 0
    return (cells[at + width - 1] & 0xFFFFFFFF) << 30 | second >> 2


@kernel
def _gather(slots: Slots, least: Ints, past: Ints, found: Ints) -> int:
    """Copy the records with keys from `least` up to `past`, which is empty for no end, as far as there is room."""
    step, count, lowest = slots.own + slots.width, 0, _leading(least, 0, slots.width)
    span = (_leading(past, 0, slots.width) if len(past) else (1 << 62) - 1) - lowest
    for start in range(0, slots.size * step, step):
        at = start + slots.own
        above = _leading(slots.cells, at, slots.width) - lowest
        if above | span - above < 0:  # one branch, which nearly always goes the same way
            continue
        if (not len(past) or _is_below(slots.cells, at, past)) and not _is_below(slots.cells, at, least):
            if slots.cells[start]:
                for part in range(step if (count + 1) * step <= len(found) else 0):
                    found[count * step + part] = slots.cells[start + part]
                count += 1
    return count


def keys_of(records: Any, own: int) -> Any:
    """Rows of 64-bit words, the highest first."""
    width = records.shape[1] - own
    halves = np.zeros((len(records), width + width % 2), np.int32)
    halves[:, :width] = records[:, own:]
    return np.ascontiguousarray(halves.view(np.uint64)[:, ::-1])


def order_of(keys: Any) -> Any:
    return keys[:, 0].argsort() if keys.shape[1] == 1 else np.lexsort(keys.T[::-1])


def _cuts(table: KeyTable, parts: int) -> list[Any]:
    """The keys that divide a sample of the records into equal parts."""
    own = table.slots.own
    sample = table.records[:: 1 + table.slots.size // _SAMPLED]
    sample = sample[sample[:, 0] != 0]
    sample = sample[order_of(keys_of(sample, own))]
    return [sample[len(sample) * part // parts, own:].copy() for part in range(1, parts)]


def in_order(table: KeyTable, count: int, threads: int) -> Iterator[Any]:
    """Arrays of records. The table has `count` of them."""
    own, step = table.slots.own, table.records.shape[1]
    parts = 1 + 4 * step * count // _PART_BYTES
    cuts = _cuts(table, parts)
    leasts = [np.zeros(step - own, np.int32), *cuts]
    pasts = [*cuts, np.zeros(0, np.int32)]

    def part(least: Any, past: Any) -> Any:
        records = np.empty((count if parts == 1 else 2 * count // parts, step), np.int32)
        while (found := native(_gather)(table.slots, least, past, records)) > len(records):
            records = np.empty((found, step), np.int32)
        return records.take(order_of(keys_of(records[:found], own)), axis=0)

    together = min(threads, _MOST_PARTS)
    with ThreadPoolExecutor(together) as pool:
        for first in range(0, parts, together):
            yield from pool.map(part, leasts[first : first + together], pasts[first : first + together])
