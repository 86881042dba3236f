"""What a dict's `keys`, `values` and `items` give."""

from collections.abc import Iterator
from typing import Any

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.dicts import ITEMS, KEYS, VALUES


class _View:
    _table: Any

    @staticmethod
    def _fields_of(thing: Any) -> tuple[Any, ...]:
        return (dict(thing.mapping),)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Any]:
        return (self._at(place) for place in self._table._places())

    def __reversed__(self) -> Iterator[Any]:
        return (self._at(place) for place in self._table._backwards())


@models(VALUES)
class Values(_View):
    def _at(self, place: int) -> Any:
        return self._table._values[place]


class _SetLike(_View):
    def _start(self) -> Any:
        return set(self._table) if type(self) is KEYS and type(self._table) is dict else set(self)

    def _is_within(self, other: Any) -> bool:
        assert isinstance(other, set | frozenset | KEYS | ITEMS), "comparing a dict's view with what is no set"
        return all(item in other for item in self)

    def __eq__(self, other: Any) -> Any:
        return self._is_within(other) and len(self) == len(other)

    def __le__(self, other: Any) -> Any:
        return self._is_within(other)

    def __ge__(self, other: Any) -> Any:
        assert isinstance(other, set | frozenset | KEYS | ITEMS), "TypeError"
        return all(item in self for item in other)

    def __sub__(self, other: Any) -> Any:
        return self._start()._subtract(other)

    def __rsub__(self, other: Any) -> Any:
        return set(other)._subtract(self)

    def __or__(self, other: Any) -> Any:
        return self._start()._update(other)

    def __ror__(self, other: Any) -> Any:
        return set(other)._update(self)

    def __and__(self, other: Any) -> Any:
        if isinstance(other, set) and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, KEYS | ITEMS) and len(other) > len(self):
            return {item for item in self if item in other}
        return {item for item in other if item in self}

    __rand__ = __and__

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(item in self for item in other)


@models(KEYS)
class Keys(_SetLike):
    def _at(self, place: int) -> Any:
        return self._table._keys[place]

    def __contains__(self, key: Any) -> bool:
        return key in self._table


@models(ITEMS)
class Items(_SetLike):
    def _at(self, place: int) -> Any:
        return self._table._keys[place], self._table._values[place]

    def __contains__(self, item: Any) -> Any:
        if not isinstance(item, tuple) or len(item) != 2:
            return False
        return item[0] in self._table and self._table[item[0]] == item[1]
