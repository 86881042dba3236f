"""Sets and frozensets: how a constant or a state holds one, and their methods."""

import copy
import ctypes
import sys
from typing import Any

from zermelo.compiler.lowering.thawing import Hashed
from zermelo.compiler.marks import kernel, models
from zermelo.compiler.runtime.primitives import made, take_over, viewed, zeros
from zermelo.compiler.runtime.probing import CHANGES, DELETED, FILL, FINGER, mend
from zermelo.compiler.runtime.set_tables import AnySet, SetTable, as_set, empty
from zermelo.compiler.shapes import WORD, Unsupported

CHECKED_ON = ((3, 11), (3, 12), (3, 13), (3, 14))  # the versions of CPython whose sets were compared with these


@kernel
def _stirred(hashes: Any) -> int:
    total = (len(hashes) + 1) * 1927868237
    for code in hashes:
        total ^= (code ^ 89869747 ^ code << 16) * 3644798167
    total ^= (total >> 11 & (1 << 53) - 1) ^ (total >> 25 & (1 << 39) - 1)
    total = total * 69069 + 907133923
    return 590923713 if total == -1 else total


def require_checked() -> None:
    if sys.implementation.name != "cpython" or sys.version_info[:2] not in CHECKED_ON:
        raise Unsupported("a set, under a version of Python whose sets have not been checked")


def all_in(items: Any, other: Any) -> bool:
    return all(item in other for item in items)


@models(frozenset)
class FrozenSet(SetTable):
    @staticmethod
    def _fields_of(thing: Any) -> tuple[Any, ...]:
        require_checked()
        header = (ctypes.c_ssize_t * 6).from_address(id(thing) + object.__basicsize__)
        fill, _, mask, table, _, finger = header
        items = sorted(thing, key=repr)  # so that the compiled text is the same in every process
        places = {id(item): place for place, item in enumerate(items, 1)}
        addresses = memoryview(ctypes.string_at(table, (mask + 1) * 2 * WORD)).cast("P")[::2]
        slots = Hashed(places.get(address, DELETED) if address else 0 for address in addresses)
        return items, Hashed(map(hash, items)), slots, Hashed([fill, finger, 0])

    @staticmethod
    def _parts_of(thing: Any) -> tuple[Any, ...]:
        items, _, slots, counts = FrozenSet._fields_of(thing)
        places = {entry: slot for slot, entry in enumerate(slots)}
        placed = tuple((item, places[entry]) for entry, item in enumerate(items, 1))
        return placed, len(slots).bit_length() - 1, counts[FILL] - len(items)

    @staticmethod
    def _members_of(thing: Any) -> Any:
        return thing

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return cls(item for item, _ in sorted(parts[0], key=lambda placed: placed[1]))

    def _parts(self) -> Any:
        places = zeros(len(self._items) + 2)
        for slot, entry in enumerate(self._slots):
            places[entry + 1] = slot
        placed = [(item, places[place]) for place, item in enumerate(self._items, 2)]
        return viewed(placed), len(self._slots).bit_length() - 1, self._counts[FILL] - len(self._items)

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        """Where deleted slots were is not kept, since a state's set is only read or copied."""
        placed, bits, deleted = parts
        self = made(cls, [item for item, _ in placed], zeros(len(placed)), zeros(1 << bits), zeros(3))
        for place, (item, slot) in enumerate(placed):
            self._hashes[place], self._slots[slot] = hash(item), place + 1
        self._counts[FILL] = len(placed) + deleted
        if deleted:
            mend(self._slots, self._hashes)
        return self

    def _members(self) -> Any:
        return viewed(self._items)

    def _in_order(self) -> Any:
        return tuple(self._items[entry - 1] for entry in self._slots if entry > 0)

    @staticmethod
    def _new(cls: Any, items: Any = (), /) -> Any:
        if cls is frozenset and isinstance(items, frozenset):
            return items
        if isinstance(items, AnySet):
            return items._copy_as(cls)
        return empty(cls)._update(items)

    def _relaid(self) -> Any:
        return empty(type(self))._update(self._in_order())

    def __deepcopy__(self, memo: Any) -> Any:
        return empty(type(self))._update(copy.deepcopy(self._in_order(), memo))

    def __hash__(self) -> int:
        return _stirred(self._hashes)

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self._is_within(other) if isinstance(other, AnySet) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self._is_within(other) if isinstance(other, AnySet) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self._is_within(other) if isinstance(other, AnySet) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return other._is_within(self) if isinstance(other, AnySet) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return other < self if isinstance(other, AnySet) else NotImplemented

    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, AnySet) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self._common(other) if isinstance(other, AnySet) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self._without(other) if isinstance(other, AnySet) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, AnySet) else NotImplemented

    def copy(self) -> Any:
        return self._copy_as(set) if isinstance(self, set) else self

    __copy__ = copy

    def union(self, *others: Any) -> Any:
        result = self._copy_as(type(self))
        for other in others:
            if not self._is(other):
                result._update(other)
        return result

    def intersection(self, *others: Any) -> Any:
        if not others:
            return self._copy_as(type(self))
        result = self._common(others[0])
        for other in others[1:]:
            result = result._common(other)
        return result

    def difference(self, *others: Any) -> Any:
        if not others:
            return self._copy_as(type(self))
        result = self._without(others[0])
        for other in others[1:]:
            result._subtract(other)
        return result

    def symmetric_difference(self, other: Any, /) -> Any:
        return empty(type(self))._update(other)._toggle(self)

    def issubset(self, other: Any, /) -> bool:
        return self._is_within(as_set(other))

    def issuperset(self, other: Any, /) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(item in self for item in other)


@models(set)
class Set(FrozenSet):
    def _become(self, other: Any) -> None:
        self._items.clear()
        self._items.extend(other._items)
        take_over(self._hashes, other._hashes)
        take_over(self._slots, other._slots)
        self._counts[FILL] = other._counts[FILL]
        self._counts[CHANGES] += 1

    def add(self, item: Any, /) -> None:
        self._add(item, hash(item))

    def discard(self, item: Any, /) -> None:
        self._discard(item, hash(item))

    def remove(self, item: Any, /) -> None:
        if not self._discard(item, hash(item)):
            raise KeyError

    def pop(self) -> Any:
        if not self._items:
            raise KeyError
        slot = self._counts[FINGER] % len(self._slots)
        while self._slots[slot] <= 0:
            slot = (slot + 1) % len(self._slots)
        item = self._items[self._slots[slot] - 1]
        self._vacate(slot)
        self._counts[FINGER] = slot + 1
        return item

    def clear(self) -> None:
        self._clear()

    def update(self, *others: Any) -> None:
        for other in others:
            self._update(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self._subtract(other)

    def intersection_update(self, *others: Any) -> None:
        self._become(self.intersection(*others))

    def symmetric_difference_update(self, other: Any, /) -> None:
        self._toggle(other)

    def __ior__(self, other: Any) -> Any:
        assert isinstance(other, AnySet), "TypeError"
        return self._update(other)

    def __iand__(self, other: Any) -> Any:
        assert isinstance(other, AnySet), "TypeError"
        self._become(self._common(other))
        return self

    def __isub__(self, other: Any) -> Any:
        assert isinstance(other, AnySet), "TypeError"
        return self._subtract(other)

    def __ixor__(self, other: Any) -> Any:
        assert isinstance(other, AnySet), "TypeError"
        return self._toggle(other)
