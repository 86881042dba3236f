"""`itertools`. Python calls `iter` on an argument at once, so a stand-in that yields is in two parts."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from zermelo.compiler.marks import stands_in_for
from zermelo.compiler.runtime.standard_library import perm


@stands_in_for(itertools.chain.from_iterable)
def flattened(rows: Iterable[Iterable[Any]], /) -> Iterator[Any]:
    for row in rows:
        yield from row


@stands_in_for(itertools.chain)
def chain(*rows: Iterable[Any]) -> Iterator[Any]:
    return flattened(rows)


@stands_in_for(itertools.accumulate)
def accumulate(iterable: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _totals(iter(iterable), func, initial)


def _totals(iterable: Iterator[Any], func: Any, initial: Any) -> Iterator[Any]:
    started = False
    for item in iterable if initial is None else chain((initial,), iterable):
        if not started:
            total = item
        elif func is None:
            total = total + item
        else:
            total = func(total, item)
        started = True
        yield total


@stands_in_for(itertools.pairwise)
def pairwise(items: Iterable[Any], /) -> Iterator[Any]:
    return _neighbours(iter(items))


def _neighbours(items: Iterator[Any]) -> Iterator[Any]:
    last: list[Any] = []
    for item in items:
        if last:
            yield last.pop(), item
        last.append(item)


@stands_in_for(itertools.takewhile)
def takewhile(test: Callable[[Any], Any], items: Iterable[Any], /) -> Iterator[Any]:
    return _taken(test, iter(items))


def _taken(test: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@stands_in_for(itertools.dropwhile)
def dropwhile(test: Callable[[Any], Any], items: Iterable[Any], /) -> Iterator[Any]:
    return _left(test, iter(items))


def _left(test: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
    dropping = True
    for item in items:
        if dropping and not test(item):
            dropping = False
        if not dropping:
            yield item


@stands_in_for(itertools.count)
def count(start: int = 0, step: int = 1) -> Iterator[int]:
    return _counting(start + 0, step + 0)


def _counting(number: int, step: int) -> Iterator[int]:
    while True:
        yield number
        number += step


@stands_in_for(itertools.repeat)
def repeat(item: Any, times: Any = None, /) -> Iterator[Any]:
    return (item for _ in (_counting(0, 1) if times is None else range(times)))


@stands_in_for(itertools.cycle)
def cycle(items: Any, /) -> Iterator[Any]:
    assert isinstance(items, tuple | list | str | range), "cycle() over an iterator"
    pool = tuple(items)
    for place in _counting(0, 1):
        if not pool:
            return
        assert place >= len(pool) or len(items) == len(pool) and items[place] == pool[place]
        yield pool[place % len(pool)]


@stands_in_for(itertools.starmap)
def starmap(function: Callable[..., Any], rows: Iterable[Any], /) -> Iterator[Any]:
    return (function(*row) for row in rows)


@stands_in_for(itertools.filterfalse)
def filterfalse(test: Any, items: Iterable[Any], /) -> Iterator[Any]:
    return (item for item in items if not (item if test is None else test(item)))


@stands_in_for(itertools.compress)
def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (item for item, chosen in zip(data, selectors) if chosen)


@stands_in_for(itertools.zip_longest)
def zip_longest(*rows: Any, fillvalue: Any = None) -> Iterator[Any]:
    assert all(isinstance(row, tuple | list | str | range) for row in rows), "zip_longest() over an iterator"
    lengths = [len(row) for row in rows]
    for place in range(max(lengths, default=0)):
        yield tuple(row[place] if place < len(row) else fillvalue for row in rows)
        assert lengths == [len(row) for row in rows], "a list that changed under zip_longest()"


@stands_in_for(itertools.groupby)
def groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    return _groups(iter(iterable), key)


def _groups(source: Iterator[Any], key: Any) -> Iterator[Any]:
    """The groups share the one source. `ahead` has the item that was drawn and not yet given, with its key."""
    ahead: list[Any] = []
    last: list[Any] = []
    turns = [0]
    while True:
        turns[0] += 1
        while not ahead or (last and last[0] == ahead[0][0]):
            if not _draw(source, key, ahead):
                return
        last.clear()
        last.append(ahead[0][0])
        yield last[0], _group(source, key, ahead, last[0], turns, turns[0])


def _draw(source: Any, key: Any, ahead: Any) -> bool:
    for item in source:
        ahead.clear()
        ahead.append((item if key is None else key(item), item))
        return True
    return False


def _group(source: Any, key: Any, ahead: Any, shared: Any, turns: Any, turn: int) -> Iterator[Any]:
    while turns[0] == turn and (ahead or _draw(source, key, ahead)) and shared == ahead[0][0]:
        yield ahead.pop()[1]


def all_of(pools: Any) -> Iterator[Any]:
    """`itertools.product`, where only run time knows how many pools there are."""
    return _odometer(tuple(tuple(pool) for pool in pools))


def _odometer(pools: tuple[Any, ...]) -> Iterator[Any]:
    places, more = [0] * len(pools), all(pools)
    while more:
        yield tuple(pool[place] for pool, place in zip(pools, places))
        slot = len(pools) - 1
        while slot >= 0 and places[slot] == len(pools[slot]) - 1:
            places[slot], slot = 0, slot - 1
        more = slot >= 0
        if more:
            places[slot] += 1


@stands_in_for(itertools.islice)
def islice(items: Iterable[Any], /, *ends: Any) -> Iterator[Any]:
    assert 1 <= len(ends) <= 2
    start, stop = (0, ends[0]) if len(ends) == 1 else ends
    assert start >= 0 and (stop is None or stop >= 0)
    return _between(iter(items), start, stop)


def _between(items: Iterable[Any], start: int, stop: int | None) -> Iterator[Any]:
    """It draws up to the later of the two ends, and not one item more."""
    last = -1 if stop is None else max(start, stop)
    if last == 0:
        return
    for drawn, item in enumerate(items, 1):
        if drawn > start:
            yield item
        if drawn == last:
            return


@stands_in_for(itertools.combinations)
def combinations(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    assert r >= 0
    return _rising(tuple(iterable), r, 1)


@stands_in_for(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    assert r >= 0
    return _rising(tuple(iterable), r, 0)


def _rising(pool: tuple[Any, ...], length: int, gap: int) -> Iterator[Any]:
    """Every row of places that rises by `gap` or more at each step, in the order of an odometer."""
    places = [gap * slot for slot in range(length)]
    more = length == 0 or places[-1] < len(pool)
    while more:
        yield tuple(pool[place] for place in places)
        slot = length - 1
        while slot >= 0 and places[slot] + gap * (length - 1 - slot) == len(pool) - 1:
            slot -= 1
        more = slot >= 0
        if more:
            places[slot] += 1
            for later in range(slot + 1, length):
                places[later] = places[later - 1] + gap


@stands_in_for(itertools.permutations)
def permutations(iterable: Iterable[Any], r: int | None = None) -> Iterator[Any]:
    pool = tuple(iterable)
    length = len(pool) if r is None else r
    return _arrangements(pool, length, perm(len(pool), length))


def _arrangements(pool: tuple[Any, ...], length: int, count: int) -> Iterator[Any]:
    """Each arrangement from its number, whose digits say which of the items left comes next."""
    for number in range(count):
        left, taken, block = list(pool), [], count
        for _ in range(length):
            block //= len(left)
            taken.append(left.pop(number // block % len(left)))
        yield tuple(taken)


def transposed(rows: Iterable[Any]) -> Iterator[Any]:
    """`zip(*rows)`, where only run time knows how many rows there are."""
    table = tuple(rows)
    assert all(isinstance(row, tuple | list | str | range) for row in table)  # for these, to index is to loop
    return _columns(table)


def _columns(rows: tuple[Any, ...]) -> Iterator[Any]:
    column = 0
    while rows and all(column < len(row) for row in rows):
        yield tuple(row[column] for row in rows)
        column += 1
