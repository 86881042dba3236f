"""Loops that are written once for several kinds of container."""

from collections.abc import Iterator
from typing import Any


def stepped(row: Any) -> Iterator[Any]:
    """For what only run time can tell to be a sequence or a coroutine."""
    running, place = isinstance(row, Iterator), 0
    while row._step() if running else place < len(row):
        yield row._last[0] if running else row[place]
        place += 1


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
