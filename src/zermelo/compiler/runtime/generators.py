"""Iterators that are kept, passed on or drawn from in several places, and so have to be real coroutines."""

import itertools
from collections.abc import Iterator
from types import GeneratorType
from typing import Any

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import resumed


@models(GeneratorType)
class Generator:
    _last: Any  # a list of the one item that it has just yielded
    _control: int

    def __iter__(self) -> Iterator[Any]:
        while resumed(self._control):
            yield self._last[0]

    def _step(self) -> Any:
        return resumed(self._control)


def each_of(items: Any) -> Iterator[Any]:
    yield from items


def numbered(items: Any, start: int) -> Iterator[Any]:
    yield from enumerate(items, start)


def zipped(*columns: Any) -> Iterator[Any]:
    yield from zip(*columns)


def mapped(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        yield function(item)


def starred(function: Any, rows: Any) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


def multiplied(*pools: Any) -> Iterator[Any]:
    yield from itertools.product(*pools)


def filtered(function: Any, items: Any) -> Iterator[Any]:
    yield from filter(function, items)
