"""Dicts, as a list of keys beside a list of values. A short one is searched from the start, a longer one by hash."""

import copy
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.classes import VIEWS
from zermelo.compiler.lowering.thawing import Hashed
from zermelo.compiler.marks import kernel, models, routine
from zermelo.compiler.runtime.primitives import (
    fitted,
    is_simple,
    like,
    made,
    pairs,
    same_words,
    take_over,
    viewed,
    zeros,
)

SHORT = 16
KEYS, VALUES, ITEMS = VIEWS
_ABSENT = object()


@kernel
def _first_slot(key: Any, size: int) -> int:
    """An index holds a count of changes, and then a power of two of slots."""
    return 1 + (hash(key) * 0x1E3779B97F4A7C15 >> 32 & size - 2)


@kernel
def _enter(index: Any, key: Any, place: int) -> None:
    slot = _first_slot(key, len(index))
    while index[slot]:
        slot = slot + 1 if slot + 1 < len(index) else 1
    index[slot] = place + 1


def _hashed_place(keys: Any, index: Any, key: Any) -> Any:
    slot = _first_slot(key, len(index))
    while index[slot] and not _same_key(keys[index[slot] - 1], key):
        slot = slot + 1 if slot + 1 < len(index) else 1
    return index[slot] - 1


def _same_key(known: Any, key: Any) -> Any:
    return known == key and (is_simple(key) and is_simple(known) or hash(known) == hash(key))


def _index_size(count: int) -> int:
    return 1 + (4 << count.bit_length()) if count > SHORT else 1


@routine
def _reindex(keys: Any, index: Any, start: int) -> None:
    """Enter the keys from `start` on, or all of them if the index has to be made again."""
    if start == 0 or len(index) != _index_size(len(keys)):
        changes, start = index[0], 0
        take_over(index, zeros(_index_size(len(keys))))
        index[0] = changes
    for place in range(start, len(keys) if len(index) > 1 else 0):
        _enter(index, keys[place], place)


def _from_lists(cls: Any, keys: Any, values: Any, maker: Any) -> Any:
    self = made(cls, keys, values, zeros(1), maker)
    if len(keys) > SHORT:
        _reindex(viewed(keys), self._index, 0)
    return self


@models(dict)
class Dict:
    _keys: Any
    _values: Any
    _index: Any
    _maker: Any  # a defaultdict's factory

    @staticmethod
    def _fields_of(thing: Any) -> tuple[Any, ...]:
        index = Hashed([0] * _index_size(len(thing)))
        for place, key in enumerate(thing if len(index) > 1 else ()):
            _enter(index, key, place)
        return list(thing), list(thing.values()), index, getattr(thing, "default_factory", None)

    @staticmethod
    def _parts_of(thing: Any) -> tuple[Any, ...]:
        return tuple(thing.items()), getattr(thing, "default_factory", None)

    @staticmethod
    def _members_of(thing: Any) -> Any:
        return thing.items()

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return cls(parts[1], parts[0]) if cls is defaultdict else cls(dict(parts[0]))

    def _parts(self) -> Any:
        return viewed(list(zip(self._keys, self._values))), self._maker

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        items, maker = parts
        return _from_lists(cls, [key for key, _ in items], [value for _, value in items], maker)

    def _named_parts(self, names: Any) -> Any:
        assert viewed(self._keys) == names, "a state or move of a new shape"
        return viewed(self._values), self._maker

    @staticmethod
    def _rebuilt_named(cls: Any, parts: Any, names: Any) -> Any:
        return _from_lists(cls, list(names), list(parts[0]), parts[1])

    def _members(self) -> Any:
        return self._parts()[0]

    @staticmethod
    def _new(cls: Any, source: Any = (), /, **named: Any) -> Any:
        self = made(cls, [], [], zeros(1), None)
        self.update(source, **named)
        return self

    @staticmethod
    def _fromkeys(cls: Any, keys: Any, value: Any = None, /) -> Any:
        return cls((key, value) for key in keys)

    def _place(self, key: Any) -> Any:
        """-1 if the key is not there."""
        return self._search(like(self._keys, key))

    @routine
    def _search(self, key: Any) -> Any:
        if len(self._index) > 1:
            return _hashed_place(viewed(self._keys), self._index, key)
        if not is_simple(key):
            hash(key)
        for place, known in enumerate(viewed(self._keys)):
            if _same_key(known, key):
                return place
        return -1

    def _append(self, key: Any, value: Any) -> None:
        self._enter(fitted(self._keys, key), fitted(self._values, value))

    @routine
    def _enter(self, key: Any, value: Any) -> None:
        self._keys.append(key)
        self._values.append(value)
        self._index[0] += 1
        if len(self._keys) > SHORT:
            _reindex(viewed(self._keys), self._index, len(self._keys) - 1)

    def _take(self, place: int) -> Any:
        item = self._keys.pop(place), self._values.pop(place)
        self._index[0] += 1
        if len(self._index) > 1:
            _reindex(viewed(self._keys), self._index, 0)
        return item

    def _places(self) -> Iterator[int]:
        return self._unchanged(self._index[0])

    def _unchanged(self, changes: int) -> Iterator[int]:
        assert self._index[0] == changes, "a dict whose keys changed in a loop over it"
        for place in range(len(self._keys)):
            yield place
            assert self._index[0] == changes, "a dict whose keys changed in a loop over it"

    def _backwards(self) -> Iterator[int]:
        return (len(self._keys) - 1 - place for place in self._places())

    def _absent(self, key: Any) -> Any:
        raise KeyError

    @routine
    def _same_items(self, other: Any) -> bool:
        if len(self._keys) != len(other._keys):
            return False
        for key, value in zip(self._keys, self._values):
            place = other._place(key)
            if place < 0 or not value == other._values[place]:
                return False
        return True

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return (self._keys[place] for place in self._places())

    def __reversed__(self) -> Iterator[Any]:
        return (self._keys[place] for place in self._backwards())

    def __contains__(self, key: Any) -> Any:
        return self._place(key) >= 0

    def __getitem__(self, key: Any) -> Any:
        place = self._place(key)
        return self._values[place] if place >= 0 else self._absent(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        place = self._place(key)
        if place >= 0:
            self._values[place] = value
        else:
            self._append(key, value)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> Any:
        return self._same_items(other) if isinstance(other, dict) else NotImplemented

    def __or__(self, other: Any) -> Any:
        assert type(other) is dict or type(other) is type(self), "`|` between dicts of two types"
        return self.copy().__ior__(other)

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __deepcopy__(self, memo: Any) -> Any:
        keys, values = list(copy.deepcopy(viewed(self._keys), memo)), list(copy.deepcopy(viewed(self._values), memo))
        return _from_lists(type(self), keys, values, self._maker)

    def copy(self) -> Any:
        return made(type(self), list(self._keys), list(self._values), same_words(self._index), self._maker)

    __copy__ = copy

    def get(self, key: Any, default: Any = None, /) -> Any:
        place = self._place(key)
        return self._values[place] if place >= 0 else default

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        place = self._place(key)
        if place >= 0:
            return self._values[place]
        self._append(key, default)
        return default

    def pop(self, key: Any, default: Any = _ABSENT, /) -> Any:
        place = self._place(key)
        if place >= 0:
            return self._take(place)[1]
        if default is _ABSENT:
            raise KeyError
        return default

    def popitem(self) -> Any:
        if not self._keys:
            raise KeyError
        return self._take(len(self._keys) - 1)

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()
        self._index[0] += 1
        _reindex(viewed(self._keys), self._index, 0)

    def _assign_all(self, source: Any) -> None:
        if not isinstance(source, dict):
            assert not hasattr(source, "keys"), "a mapping that is no dict"
            for key, value in source:
                self[key] = value
        elif not self._keys:
            self._keys.extend(source._keys)
            self._values.extend(source._values)
            take_over(self._index, same_words(source._index))
        else:
            for key, value in source.items():
                self[key] = value

    def update(self, source: Any = (), /, **named: Any) -> None:
        self._assign_all(source)
        for key, value in pairs(named):
            self[key] = value

    def keys(self) -> Any:
        return made(KEYS, self)

    def values(self) -> Any:
        return made(VALUES, self)

    def items(self) -> Any:
        return made(ITEMS, self)


@models(defaultdict)
class DefaultDict(Dict):
    @staticmethod
    def _new(cls: Any, maker: Any = None, source: Any = (), /, **named: Any) -> Any:
        assert maker is None or callable(maker), "TypeError"
        self = made(cls, [], [], zeros(1), maker)
        self.update(source, **named)
        return self

    def _absent(self, key: Any) -> Any:
        if self._maker is None:
            raise KeyError
        value = self[key] = self._maker()
        return value


@models(OrderedDict)
class Ordered(Dict):
    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return self._same_items(other) and (not isinstance(other, OrderedDict) or list(self) == list(other))
