"""The steps that a set's methods are made of. Each adds and removes members in the order that CPython's does."""

from collections.abc import Iterator
from typing import Any

from zermelo.compiler.marks import routine
from zermelo.compiler.runtime.primitives import fitted, like, made, same_items, same_words, take_over, viewed, zeros
from zermelo.compiler.runtime.probing import (
    CHANGES,
    DELETED,
    FILL,
    LEAST,
    respread,
    slot_for,
    slot_of,
    table_for_a_copy,
)

AnySet = set | frozenset


def empty(cls: Any) -> Any:
    return made(cls, [], zeros(0), zeros(LEAST), zeros(3))


def _is_dict(items: Any) -> bool:
    """CPython has a quick way for a dict, and not for its subclasses."""
    return isinstance(items, dict) and type(items) is dict


def as_set(items: Any) -> Any:
    return items if isinstance(items, AnySet) else set(items)


class SetTable:
    _items: Any  # in no special order
    _hashes: Any
    _slots: Any  # 0 if free, or one more than an item's place
    _counts: Any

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
        for item in other if _is_dict(other) else as_set(other):
            if not self._discard(item, hash(item)):
                self._add(item, hash(item))
        return self

    def _common(self, other: Any) -> Any:
        result = empty(type(self))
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
        result = empty(type(self))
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
        result = empty(type(self))
        for member, code in self._entries():
            if not member == item:
                result._add(member, code)
        return result
