"""A set of ways to give each of some people a value, kept small by grouping those who can be swapped.

A way has a tally of values for each group, and stands for every way to deal those values within the group. So different
ways never overlap, and they can be counted without being listed.
"""

import collections
import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

Tally = frozenset[tuple[Any, int]]  # each value, with how many have it
Way = tuple[Tally, ...]
Fates = Callable[[Any], tuple[Any, ...]]


class TooTangled(Exception):
    pass


class Arrangements:
    def __init__(self, most_work: int) -> None:
        self._groups: list[list[int]] = []
        self._ways: set[Way] = {()}
        self._work_left = most_work

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise TooTangled

    def add(self, person: int, value: Hashable) -> None:
        self._groups.append([person])
        self._ways = {(*way, frozenset([(value, 1)])) for way in self._ways}
        self._regroup()

    def change(self, fates: Fates, lucky: int) -> None:
        """A value has one fate or two. Of all the people who have two, any `lucky` get the second."""
        ways = set[Way]()
        for way in self._ways:
            open_ends = [sum(count for value, count in tally if len(fates(value)) > 1) for tally in way]
            for picks in _shares_of(lucky if any(open_ends) else 0, open_ends):
                self._spend(sum(map(len, way)))
                ways.add(tuple(_changed(tally, fates, picked) for tally, picked in zip(way, picks)))
        self._ways = ways

    def _regroup(self) -> None:
        """Join two groups wherever their people can be swapped. They must at least be able to have the same values."""
        self._spend(len(self._ways) * len(self._groups))
        alike = collections.defaultdict[frozenset[Any], list[int]](list)
        for place in range(len(self._groups)):
            alike[frozenset(value for way in self._ways for value, _ in way[place])].append(place)
        for places in alike.values():
            for one, other in itertools.combinations(places, 2):
                if self._groups[one] and self._groups[other]:
                    self._join_if_alike(one, other)
        kept = [place for place, group in enumerate(self._groups) if group]
        self._groups = [self._groups[at] for at in kept]
        self._ways = {tuple(way[at] for at in kept) for way in self._ways}

    def _join_if_alike(self, one: int, other: int) -> None:
        self._spend(len(self._ways) * len(self._groups))
        deals = collections.Counter[Way]()
        for way in self._ways:
            joined = list(way)
            joined[one], joined[other] = _tally([*way[one], *way[other]]), frozenset()
            deals[tuple(joined)] += _deals(way[one]) * _deals(way[other])
        if all(count == _deals(way[one]) for way, count in deals.items()):
            smaller, larger = sorted((self._groups[one], self._groups[other]), key=len)
            larger += smaller
            self._groups[one], self._groups[other] = larger, []
            self._ways = set(deals)

    def count(self) -> int:
        return sum(math.prod(map(_deals, way)) for way in self._ways)

    def listed(self, most: int) -> Iterator[dict[int, Any]]:
        """Each person's value, in so many of the ways. The values must be numbers."""
        ways = sorted(self._ways, key=lambda way: list(map(sorted, way)), reverse=True)
        hands = (
            [itertools.islice(_dealt(group, sorted(tally)), most) for group, tally in zip(self._groups, way)]
            for way in ways
        )
        return itertools.islice(
            (dict(itertools.chain(*parts)) for own in hands for parts in itertools.product(*own)), most
        )


def _tally(counts: Sequence[tuple[Any, int]]) -> Tally:
    sums: dict[Any, int] = {}
    for value, count in counts:
        if count:
            sums[value] = sums.get(value, 0) + count
    return frozenset(sums.items())


def _changed(tally: Tally, fates: Fates, lucky: int) -> Tally:
    counts: list[tuple[Any, int]] = []
    for value, count in tally:
        ends = fates(value)
        taken = min(lucky, count) if len(ends) > 1 else 0
        counts += (ends[0], count - taken), (ends[-1], taken)
        lucky -= taken
    return _tally(counts)


def _deals(tally: Tally) -> int:
    counts = [count for _, count in tally]
    return math.prod(map(math.comb, itertools.accumulate(counts), counts))


def _shares_of(total: int, rooms: list[int]) -> Iterator[list[int]]:
    """Every way to split a total, with no part larger than its room."""
    pending = [(list[int](), total, sum(rooms))]
    while pending:
        parts, left, space = pending.pop()
        while len(parts) < len(rooms) and not rooms[len(parts)]:
            parts.append(0)
        if len(parts) == len(rooms):
            yield parts
            continue
        space -= (room := rooms[len(parts)])
        pending += (([*parts, part], left - part, space) for part in range(max(left - space, 0), min(room, left) + 1))


def _dealt(people: list[int], counts: list[tuple[Any, int]]) -> Iterator[list[tuple[int, Any]]]:
    (value, count), *rest = counts
    if not rest:
        yield [(person, value) for person in people]
        return
    for chosen in map(set, itertools.combinations(people, count)):
        for others in _dealt([person for person in people if person not in chosen], rest):
            yield [*((person, value) for person in chosen), *others]
