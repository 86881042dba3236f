"""`collections.deque`, over a list."""

import copy
from collections import deque
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.lowering.thawing import Hashed
from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import made, viewed, zeros


@models(deque)
class Deque:
    _items: Any
    maxlen: Any
    _counts: Any  # of changes

    @staticmethod
    def _fields_of(thing: Any) -> tuple[Any, ...]:
        return list(thing), thing.maxlen, Hashed([0])

    @staticmethod
    def _parts_of(thing: Any) -> tuple[Any, ...]:
        return tuple(thing), thing.maxlen

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return cls(*parts)

    def _parts(self) -> Any:
        return viewed(self._items), self.maxlen

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        return made(cls, list(parts[0]), parts[1], zeros(1))

    @staticmethod
    def _new(cls: Any, iterable: Any = (), maxlen: Any = None) -> Any:
        if maxlen is None:
            return made(cls, list(iterable), None, zeros(1))
        assert maxlen >= 0
        items = list(iterable)
        return made(cls, items[max(0, len(items) - maxlen) :], maxlen, zeros(1))

    def _changed(self, surplus_at: int = 0) -> None:
        self._counts[0] += 1
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(surplus_at)

    def _places(self) -> Iterator[int]:
        return self._unchanged(self._counts[0])

    def _unchanged(self, changes: int) -> Iterator[int]:
        assert self._counts[0] == changes, "a deque that changed in a loop over it"
        for place in range(len(self._items)):
            yield place
            assert self._counts[0] == changes, "a deque that changed in a loop over it"

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return (self._items[place] for place in self._places())

    def __reversed__(self) -> Iterator[Any]:
        return (self._items[~place] for place in self._places())

    def __getitem__(self, place: int) -> Any:
        return self._items[place + 0]

    def __setitem__(self, place: int, item: Any) -> None:
        self._items[place + 0] = item

    def __delitem__(self, place: int) -> None:
        self._items.pop(place)
        self._changed()

    def __eq__(self, other: Any) -> Any:
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __iadd__(self, other: Any) -> Any:
        self.extend(other)
        return self

    def __add__(self, other: Any) -> Any:
        assert isinstance(other, deque), "TypeError"
        return self.copy().__iadd__(other)

    def __deepcopy__(self, memo: Any) -> Any:
        return deque(copy.deepcopy(viewed(self._items), memo), self.maxlen)

    def copy(self) -> Any:
        return deque(self._items, self.maxlen)

    __copy__ = copy
    _relaid = copy

    def append(self, item: Any, /) -> None:
        self._items.append(item)
        self._changed()

    def appendleft(self, item: Any, /) -> None:
        self._items.insert(0, item)
        self._changed(-1)

    def extend(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, deque) else items:
            self.append(item)

    def extendleft(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, deque) else items:
            self.appendleft(item)

    def pop(self) -> Any:
        item = self._items.pop()
        self._changed()
        return item

    def popleft(self) -> Any:
        item = self._items.pop(0)
        self._changed()
        return item

    def insert(self, place: int, item: Any, /) -> None:
        if len(self._items) == self.maxlen:
            raise IndexError
        self._items.insert(place, item)
        self._changed()

    def remove(self, item: Any, /) -> None:
        self._items.remove(item)
        self._changed()

    def clear(self) -> None:
        self._items.clear()
        self._changed()

    def reverse(self) -> None:
        self._items.reverse()
        self._changed()

    def rotate(self, steps: int = 1, /) -> None:
        if len(self._items) > 1:
            cut = -steps % len(self._items)
            self._items[:] = self._items[cut:] + self._items[:cut]
            self._changed()

    def count(self, item: Any, /) -> Any:
        return self._items.count(item)

    def index(self, item: Any, /) -> Any:
        return self._items.index(item)
