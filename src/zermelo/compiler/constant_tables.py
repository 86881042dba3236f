"""Constant sequences as bytes. They are packed a column at a time, and once for all passes and kernels."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import field_names
from zermelo.compiler.constant_shapes import observe
from zermelo.compiler.joins import join_all
from zermelo.compiler.memory import encode
from zermelo.compiler.shapes import Inline, Record, Scalar, Shape, Unsupported, length_of, size_of

LONG = 64  # items; a longer constant is never taken apart into one value an item
MAX_BYTES = 256 << 20

InOrder = tuple[tuple[Any, ...], tuple[Any, ...]]  # keys, and their values if they have any


class PackedTable(NamedTuple):
    item: Shape
    data: bytes


class Tables:
    """Everything is filed under the constant's identity, and keeps the constant alive."""

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._packed: dict[int, tuple[Any, PackedTable]] = {}
        self._sorted: dict[int, tuple[Any, InOrder | None]] = {}
        self._alive: dict[int, Any] = {}
        self._derived: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        self.folded: dict[Any, Any] = {}  # the calls that `folding.py` has made

    def keep_alive(self, things: Iterable[Any]) -> None:
        """For things that are known by their `id`, which must then never be another's."""
        self._alive.update((id(thing), thing) for thing in things)

    def derived(self, name: str, things: tuple[Any, ...], make: Callable[[], Any]) -> Any:
        """Something that is worked out once from some constants."""
        key = name, *map(id, things)
        if key not in self._derived:
            self._derived[key] = things, make()
        return self._derived[key][1]

    def packed(self, things: Sequence[Any]) -> PackedTable:
        if len(things) <= LONG:
            item = self._shape_one_by_one(things)
            return PackedTable(item, self._bytes_one_by_one(things, item))
        if id(things) not in self._packed:
            item = self._shape(things)
            if size_of(item) * len(things) > MAX_BYTES:
                raise Unsupported(f"a constant table of more than {MAX_BYTES >> 20} MiB")
            self._packed[id(things)] = things, PackedTable(item, self._rows(things, item).tobytes())
        return self._packed[id(things)][1]

    def in_order(self, table: Collection[Any]) -> InOrder | None:
        """A long table's keys in order, with any values. None unless they are integers or tuples of them."""
        if len(table) <= LONG:
            return None
        if id(table) not in self._sorted:
            self._sorted[id(table)] = table, _by_key(table)
        return self._sorted[id(table)][1]

    def _shape(self, things: Sequence[Any]) -> Shape:
        kinds = set(map(type, things))
        if kinds == {int}:
            return join_all(observe(end, self._alphabet) for end in (min(things), max(things)))
        if len(kinds) == 1 and _is_row(kind := kinds.pop()):
            lengths = set(map(len, things))
            if len(lengths) == 1 and kind is not list and (kind is not tuple or max(lengths) <= 8):
                return Record(kind, tuple(map(self._shape, zip(*things))))
            return Inline(kind, self._shape(_flat(things)), max(lengths), len(lengths) == 1)
        return self._shape_one_by_one(things)

    def _shape_one_by_one(self, things: Sequence[Any]) -> Shape:
        return join_all((observe(thing, self._alphabet) for thing in things), in_place=True)

    def _rows(self, things: Sequence[Any], shape: Shape) -> Any:
        """A row of bytes for each thing."""
        count = len(things)
        if not count or not size_of(shape):
            return np.zeros((count, size_of(shape)), np.uint8)
        if isinstance(shape, Scalar) and shape.kind == "int":
            return np.array(things, f"<i{shape.size}").view(np.uint8).reshape(count, -1)
        if isinstance(shape, Record) and _is_row(shape.cls):
            return np.hstack([self._rows(column, part) for column, part in zip(zip(*things), shape.fields)])
        if isinstance(shape, Inline):
            lengths = list(map(len, things))
            items = np.zeros((count, shape.capacity, size_of(shape.item)), np.uint8)
            items[np.arange(shape.capacity) < np.array(lengths)[:, None]] = self._rows(_flat(things), shape.item)
            return np.hstack([self._rows(lengths, length_of(shape)), items.reshape(count, -1)])
        return np.frombuffer(self._bytes_one_by_one(things, shape), np.uint8).reshape(count, -1)

    def _bytes_one_by_one(self, things: Sequence[Any], shape: Shape) -> bytes:
        return b"".join(encode(thing, shape, self._alphabet) for thing in things)


def _by_key(table: Collection[Any]) -> InOrder | None:
    if not _all_numbers(list(table)):
        return None
    keys = tuple(sorted(table))
    values = tuple(table[key] for key in keys) if isinstance(table, Mapping) else ()
    return keys, values


def _is_row(kind: type) -> bool:
    return kind in (tuple, list) or (issubclass(kind, tuple) and field_names(kind) is not None)


def _flat(rows: Sequence[Any]) -> list[Any]:
    return list(itertools.chain.from_iterable(rows))


def _all_numbers(things: list[Any]) -> bool:
    """Whether all are integers, or all tuples of which the same holds."""
    kinds = set(map(type, things))
    return kinds <= {int} or (kinds == {tuple} and _all_numbers(_flat(things)))
