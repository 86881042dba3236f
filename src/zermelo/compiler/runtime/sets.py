"""Sets and frozensets. Each operation adds and removes members in the order that CPython's does."""

import copy
import ctypes
import sys
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.lowering.thawing import Hashed
from zermelo.compiler.marks import kernel, models, routine
from zermelo.compiler.runtime.primitives import fitted, like, made, same_items, same_words, take_over, viewed, zeros
from zermelo.compiler.runtime.probing import (
    CHANGES,
    DELETED,
    FILL,
    FINGER,
    LEAST,
    mend,
    respread,
    slot_for,
    slot_of,
    table_for_a_copy,
)
from zermelo.compiler.shapes import WORD, Unsupported

CHECKED_ON = ((3, 11), (3, 12), (3, 13), (3, 14))  # the versions of CPython whose sets were compared with these
AnySet = set | frozenset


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


def _empty(cls: Any) -> Any:
    return made(cls, [], zeros(0), zeros(LEAST), zeros(3))


def _is_dict(items: Any) -> bool:
    """CPython has a quick way for a dict, and not for its subclasses."""
    return isinstance(items, dict) and type(items) is dict


def _as_set(items: Any) -> Any:
    return items if isinstance(items, AnySet) else set(items)


def all_in(items: Any, other: Any) -> bool:
    return all(item in other for item in items)


@models(frozenset)
class FrozenSet:
    _items: Any  # in no special order
    _hashes: Any
    _slots: Any  # 0 if free, or one more than an item's place
    _counts: Any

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
        return _empty(cls)._update(items)

    @routine
    def _has(self, item: Any, code: int) -> bool:
        return slot_of(self._items, self._hashes, self._slots, item, code) >= 0

    def _is(self, other: Any) -> Any:
        """Two that are empty count as different."""
        return isinstance(other, AnySet) and bool(other._items) and same_items(self._items, other._items)

    def _resize(self, count: int) -> None:
        respread(self._slots, self._hashes, self._counts, count)

    def _grow(self) -> None:
        self._resize(len(self._items) * (2 if len(self._items) > 50_000 else 4))

    def _add(self, item: Any, code: int) -> None:
        self._enter(fitted(self._items, item), code)

    @routine
    def _enter(self, item: Any, code: int) -> None:
        slot = ~slot_of(self._items, self._hashes, self._slots, item, code)
        if slot < 0:
            return
        self._items.append(item)
        self._hashes.append(code)
        was_free = self._slots[slot] == 0
        self._slots[slot] = len(self._items)
        self._counts[CHANGES] += 1
        if was_free:
            self._counts[FILL] += 1
            if self._counts[FILL] * 5 >= (len(self._slots) - 1) * 3:
                self._grow()

    def _vacate(self, slot: int) -> None:
        """The last item takes the place of the one that goes."""
        entry, count = self._slots[slot], len(self._items)
        item, code = self._items.pop(), self._hashes.pop()
        self._slots[slot_for(self._slots, code, count)] = entry
        self._slots[slot] = DELETED
        if entry < count:
            self._items[entry - 1], self._hashes[entry - 1] = item, code
        self._counts[CHANGES] += 1

    @routine
    def _discard(self, item: Any, code: int) -> bool:
        slot = slot_of(self._items, self._hashes, self._slots, item, code)
        if slot >= 0:
            self._vacate(slot)
        return slot >= 0

    def _make_room(self, count: int) -> None:
        if (self._counts[FILL] + count) * 5 >= (len(self._slots) - 1) * 3:
            self._resize((len(self._items) + count) * 2)

    def _entries(self) -> Iterator[Any]:
        for entry in self._slots:
            if entry > 0:
                yield self._items[entry - 1], self._hashes[entry - 1]

    def _copy_as(self, cls: Any) -> Any:
        return made(cls, list(self._items), *table_for_a_copy(self._slots, self._hashes, self._counts[FILL]))

    @routine
    def _merge(self, other: Any) -> None:
        if not other._items or self._is(other):
            return
        self._make_room(len(other._items))
        if self._counts[FILL] == 0 and len(self._slots) == len(other._slots):
            if other._counts[FILL] == len(other._items):
                self._items.extend(other._items)
                take_over(self._hashes, same_words(other._hashes))
                take_over(self._slots, same_words(other._slots))
                self._counts[FILL] = len(self._items)
                self._counts[CHANGES] += 1
                return
        for item, code in other._entries():
            self._add(item, code)

    def _update(self, other: Any) -> Any:
        if isinstance(other, AnySet):
            self._merge(other)
            return self
        if _is_dict(other):
            self._make_room(len(other))
        for item in other:
            self._add(item, hash(item))
        return self

    def _clear(self) -> None:
        self._items.clear()
        self._hashes.clear()
        take_over(self._slots, zeros(LEAST))
        self._counts[FILL] = 0
        self._counts[CHANGES] += 1

    def _subtract(self, other: Any) -> Any:
        if self._is(other):
            self._clear()
            return self
        for item in other:
            self._discard(item, hash(item))
        if self._counts[FILL] - len(self._items) > (len(self._slots) - 1) // 4:
            self._grow()
        return self

    def _toggle(self, other: Any) -> Any:
        if self._is(other):
            self._clear()
            return self
        for item in other if _is_dict(other) else _as_set(other):
            if not self._discard(item, hash(item)):
                self._add(item, hash(item))
        return self

    def _common(self, other: Any) -> Any:
        result = _empty(type(self))
        if not isinstance(other, AnySet):
            for item in other:
                if item in self:
                    result._add(item, hash(item))
                    if len(result) == len(self):
                        break
        elif self._is(other):
            result._merge(self)
        elif len(other) > len(self):
            result._add_where(self, other, True)
        else:
            result._add_where(other, self, True)
        return result

    @routine
    def _add_where(self, source: Any, other: Any, present: bool) -> None:
        for item, code in source._entries():
            if other._has(item, code) == present:
                self._add(item, code)

    def _without(self, other: Any) -> Any:
        if not (isinstance(other, AnySet) or _is_dict(other)) or len(self) >> 2 > len(other):
            return self._copy_as(type(self))._subtract(other)
        result = _empty(type(self))
        if isinstance(other, AnySet):
            result._add_where(self, other, False)
        else:
            result._update(item for item in self if item not in other)
        return result

    @routine
    def _is_within(self, other: Any) -> bool:
        if len(self._items) > len(other._items):
            return False
        return all(other._has(item, self._hashes[place]) for place, item in enumerate(self._items))

    def _with(self, item: Any) -> Any:
        """`self | {item}`."""
        result = self._copy_as(type(self))
        result._make_room(1)
        result._add(item, hash(item))
        return result

    def _less(self, item: Any) -> Any:
        """`self - {item}`."""
        if len(self) >> 2 > 1:
            return self._copy_as(type(self))._subtract((item,))
        result = _empty(type(self))
        for member, code in self._entries():
            if not member == item:
                result._add(member, code)
        return result

    def _relaid(self) -> Any:
        return _empty(type(self))._update(self._in_order())

    def __deepcopy__(self, memo: Any) -> Any:
        return _empty(type(self))._update(copy.deepcopy(self._in_order(), memo))

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return self._unchanged(self._counts[CHANGES])

    def _unchanged(self, changes: int) -> Iterator[Any]:
        assert self._counts[CHANGES] == changes, "a set that changed in a loop over it"
        for entry in viewed(self._slots):
            if entry > 0:
                yield self._items[entry - 1]
                assert self._counts[CHANGES] == changes, "a set that changed in a loop over it"

    def __contains__(self, item: Any) -> bool:
        return self._has(like(self._items, item), hash(item))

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
        return _empty(type(self))._update(other)._toggle(self)

    def issubset(self, other: Any, /) -> bool:
        return self._is_within(_as_set(other))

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
