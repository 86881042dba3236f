"""The methods of a list that are made of others, and slices."""

from typing import Any

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import made


@models(list)
class List:
    def insert(self: Any, place: int, item: Any, /) -> None:
        place = min(len(self), max(0, place + len(self) if place < 0 else place))
        self.append(item)
        for later in range(len(self) - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def __iadd__(self: Any, more: Any) -> Any:
        self.extend(more)
        return self

    def __imul__(self: Any, times: int) -> Any:
        self[:] = self * times
        return self


@models(slice)
class Slice:
    start: Any
    stop: Any
    step: Any

    @staticmethod
    def _fields_of(thing: slice) -> tuple[Any, ...]:
        return thing.start, thing.stop, thing.step

    @staticmethod
    def _new(cls: Any, start: Any, stop: Any, step: Any = None, /) -> Any:
        return made(cls, start, stop, step)


def assign_slice(items: Any, places: range, new: Any) -> None:
    if places.step == 1:
        rest = items[max(places.start, places.stop) :]
        _cut(items, places.start)
        items.extend(new + rest)
        return
    if len(new) != len(places):
        raise ValueError
    for place, item in zip(places, new):
        items[place] = item


def delete_slice(items: Any, places: range) -> None:
    kept = [item for place, item in enumerate(items) if place not in places]
    items.clear()
    items.extend(kept)


def _cut(items: Any, length: int) -> None:
    for _ in range(len(items) - length):
        items.pop()
