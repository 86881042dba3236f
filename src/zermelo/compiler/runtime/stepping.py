"""Loops that are written once for several kinds of container."""

from collections import deque
from collections.abc import Iterator
from types import GeneratorType
from typing import Any


def stepped(container: Any) -> Iterator[Any]:
    """For a container whose type only run time knows."""
    indexed = isinstance(container, list | tuple | str | range)
    changing, running = isinstance(container, dict | set | deque), isinstance(container, GeneratorType)
    assert indexed or changing or running or isinstance(container, frozenset), "a loop over values of several types"
    row = container if indexed else container._last if running else container._in_order()
    changes, place = container._changes() if changing else 0, 0
    while container._step() if running else place < len(row):
        yield row[0 if running else place]
        place += 1
        assert not changing or container._changes() == changes, "a container that changed in a loop over it"


def backwards(row: Any, length: int) -> Iterator[Any]:
    for place in range(length - 1, -1, -1):
        if place >= len(row):
            return
        yield row[place]


def by_index(container: Any) -> Iterator[Any]:
    """For a class that has `__getitem__` and no `__iter__`."""
    place = 0
    while True:
        try:
            item = container[place]
        except IndexError:
            return
        yield item
        place += 1
