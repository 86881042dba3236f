"""`collections.Counter`. Each operator leaves the keys in the order that the original does."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.marks import models, routine
from zermelo.compiler.runtime.dicts import Dict
from zermelo.compiler.runtime.primitives import fitted, pairs, viewed


def _positive(counts: Any) -> Any:
    """From pairs whose keys all differ."""
    result: Any = Counter()
    for key, count in counts:
        if count > 0:
            result._append(key, count)
    return result


@models(Counter)
class Counts(Dict):
    @staticmethod
    def _members_of(thing: Any) -> Any:
        return [(key, count) for key, count in thing.items() if count]

    def _members(self) -> Any:
        return viewed([(key, count) for key, count in zip(self._keys, self._values) if count])

    def _absent(self, key: Any) -> Any:
        return 0

    def _count(self, key: Any, more: Any) -> None:
        self._count_in(fitted(self._keys, key), more)

    @routine
    def _count_in(self, key: Any, more: Any) -> None:
        place = self._place(key)
        if place >= 0:
            self._values[place] += more
        else:
            self._append(key, 0 + more)

    @routine
    def _drop_empty(self) -> None:
        for place in range(len(self._keys) - 1, -1, -1):
            if not self._values[place] > 0:
                self._take(place)

    def _in_both(self, other: Any) -> Iterator[Any]:
        """Each key of either, with both counts."""
        for place in range(len(self._keys) + len(other._keys)):
            mine = place < len(self._keys)
            key = self._keys[place] if mine else other._keys[place - len(self._keys)]
            if mine or key not in self:
                yield key, self[key], other[key]

    def _count_all(self, source: Any, named: Any, sign: int) -> None:
        if isinstance(source, dict) and sign > 0 and not self._keys:
            self._assign_all(source)
        elif isinstance(source, dict):
            for key, count in source.items():
                self._count(key, count if sign > 0 else -count)
        elif source is not None:
            assert not hasattr(source, "keys"), "a mapping that is no dict"
            for key in source:
                self._count(key, sign)
        for key, count in named:
            self._count(key, count if sign > 0 else -count)

    def update(self, source: Any = None, /, **named: Any) -> None:
        self._count_all(source, pairs(named), 1)

    def subtract(self, source: Any = None, /, **named: Any) -> None:
        self._count_all(source, pairs(named), -1)

    def total(self) -> Any:
        return sum(self._values)

    def elements(self) -> Iterator[Any]:
        return (self._keys[place] for place in self._places() for _ in range(self._values[place]))

    def most_common(self, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, Counter):
            return all(mine == theirs for _, mine, theirs in self._in_both(other))
        return self._same_items(other) if isinstance(other, dict) else NotImplemented

    def __le__(self, other: Any) -> Any:
        assert isinstance(other, Counter), "TypeError"
        return all(mine <= theirs for _, mine, theirs in self._in_both(other))

    def __lt__(self, other: Any) -> Any:
        return self <= other and not self == other

    def __ge__(self, other: Any) -> Any:
        return other <= self

    def __gt__(self, other: Any) -> Any:
        return other < self

    def __pos__(self) -> Any:
        return _positive(zip(self._keys, self._values))

    def __neg__(self) -> Any:
        return _positive((key, -count) for key, count in self.items())

    def __add__(self, other: Any) -> Any:
        assert isinstance(other, Counter), "TypeError"
        return _positive((key, mine + theirs) for key, mine, theirs in self._in_both(other))

    def __sub__(self, other: Any) -> Any:
        assert isinstance(other, Counter), "TypeError"
        return _positive((key, mine - theirs) for key, mine, theirs in self._in_both(other))

    def __or__(self, other: Any) -> Any:
        assert isinstance(other, Counter), "`|` between dicts of two types"
        return _positive((key, max(mine, theirs)) for key, mine, theirs in self._in_both(other))

    def __and__(self, other: Any) -> Any:
        assert isinstance(other, Counter), "TypeError"
        return _positive((key, min(other[key], count)) for key, count in self.items())

    def __iadd__(self, other: Any) -> Any:
        for key, count in other.items():
            self._count(key, count)
        self._drop_empty()
        return self

    def __isub__(self, other: Any) -> Any:
        for key, count in other.items():
            self._count(key, -count)
        self._drop_empty()
        return self

    def __ior__(self, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        self._drop_empty()
        return self

    def __iand__(self, other: Any) -> Any:
        for key, count in self.items():
            self[key] = min(count, other[key])
        self._drop_empty()
        return self
