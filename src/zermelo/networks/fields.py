"""What the fields of a game's states are like, from a sample of them, and the network inputs that each one gives.

An input is a key and a weight. A field gives one for its value, perhaps one for its size, and perhaps one for each bit.
A set, or a sequence that is always sorted, gives one for each member wherever it stands.
"""

import collections
import functools
import statistics
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import LOW, stirred
from zermelo.model.contents import Contents
from zermelo.networks.leaves import MEMBER, NAMED, Leaf, Path, Place, Walker, is_named

Input = tuple[int, float]
MAX_INPUTS = 1024
_SIZE, _BIT = NAMED - 1, NAMED - 100  # stand in for values, in the keys of a field's other inputs
_FEW, _MANY, _A_BYTE, _A_MASK = 12, 32, 256, 1 << 16


class Treatment(NamedTuple):
    step: int = 1  # values this far apart get inputs of their own; 0 for none
    middle: float = 0.0
    times: float = 0.0  # for the input that gives its size; 0 for none
    bits: int = 0


PLAIN = Treatment()


@kernel
def field_inputs(slot: int, value: int, step: int, size: float, bits: int) -> Iterator[Input]:
    """`size` is the field's standardised value."""
    if step and value:
        yield stirred(slot, value if step == 1 else value // step) & LOW, 1.0
    if size != 0.0:
        yield stirred(slot, _SIZE) & LOW, min(max(size, -6.0), 6.0)
    if bits:
        if value < 0:
            yield stirred(slot, _BIT + 63) & LOW, 1.0
        left = value & 0x7FFFFFFFFFFFFFFF
        while left:
            yield stirred(slot, _BIT + (left & -left).bit_length() - 1) & LOW, 1.0
            left &= left - 1


@functools.lru_cache(maxsize=1 << 16)
def path_code(path: Path) -> int:
    return zlib.crc32(repr(path).encode())


class _Surveyor(Walker):
    """Also notes which rows are sorted, and the strings."""

    def __init__(self, contents: Contents) -> None:
        super().__init__(contents, frozenset(), frozenset())
        self.sorted_rows: dict[Path, set[tuple[Any, ...]]] = collections.defaultdict(set)
        self.unsorted: set[Path] = set()
        self.texts: dict[Path, set[str]] = collections.defaultdict(set)

    def walk(self, thing: Any, place: Place) -> None:
        if type(thing) is str:
            self.texts[place.general].add(thing)
        elif type(thing) in (tuple, list):
            is_alike = {*map(type, thing)} in ({int}, {str}, set())
            if is_alike and list(thing) == sorted(thing):
                self.sorted_rows[place.general].add(tuple(thing))
            else:
                self.unsorted.add(place.general)
        super().walk(thing, place)

    def pooled(self) -> frozenset[Path]:
        """Rows of one length whose places share no values, such as (player, turn, health), are sorted by accident."""

        def is_a_bag(rows: set[tuple[Any, ...]]) -> bool:
            firsts, lasts = ({row[end] for row in rows if len(row) > 1} for end in (0, -1))
            return len(rows) > 4 and 2 * len(firsts & lasts) >= min(len(firsts), len(lasts)) > 2

        return frozenset(path for path, rows in self.sorted_rows.items() if is_a_bag(rows)) - self.unsorted

    def spelt(self) -> frozenset[Path]:
        return frozenset(path for path, texts in self.texts.items() if len(texts) > 2 * _MANY)


@dataclass(frozen=True)
class Schema:
    pooled: frozenset[Path] = frozenset()
    spelt: frozenset[Path] = frozenset()  # strings that are read letter by letter
    treatments: tuple[tuple[Path, Treatment], ...] = ()
    room: int = 32  # inputs that are kept of one state

    @classmethod
    def of(cls, states: list[Any], contents: Contents) -> "Schema":
        surveyor = _Surveyor(contents)
        for state in states:
            surveyor.walk(state, Place())
        pooled, spelt = surveyor.pooled(), surveyor.spelt()

        walker = Walker(contents, pooled, spelt)
        for state in states:
            walker.walk(state, Place())
        values: dict[Path, list[int]] = collections.defaultdict(list)
        for place, value in walker.leaves:
            for path in {place.exact, place.general}:
                values[path].append(value)
        treatments = ((path, _treatment(seen)) for path, seen in values.items() if MEMBER not in path)
        schema = cls(pooled, spelt, tuple(pair for pair in treatments if pair[1] != PLAIN))

        reader = Reader(schema, contents)
        most = max((len(reader.inputs(state)) for state in states[::8]), default=0)
        return cls(pooled, spelt, schema.treatments, min(2 * most + 16, MAX_INPUTS))


def _treatment(values: list[int]) -> Treatment:
    numbers = [value for value in values if not is_named(value)]
    different = len(set(numbers))
    if different <= _FEW:
        return PLAIN
    least, most = min(numbers), max(numbers)
    if different > _MANY and max(most, -least) >= _A_MASK:
        return Treatment(step=0, bits=1)
    is_wide = different > _MANY and most - least >= _A_BYTE
    step, bits = ((most - least) // 48, int(least >= 0)) if is_wide else (1, 0)
    return Treatment(step, statistics.fmean(numbers), 0.5 / statistics.pstdev(numbers), bits)


class Reader:
    """Reads a Python object's inputs. Compiled code reads the same ones from a state's bytes."""

    def __init__(self, schema: Schema, contents: Contents) -> None:
        self._schema, self._contents, self._treatments = schema, contents, dict(schema.treatments)
        self._inputs_of = functools.lru_cache(maxsize=1 << 16)(self._worked_out)

    def inputs(self, thing: Any) -> list[Input]:
        walker = Walker(self._contents, self._schema.pooled, self._schema.spelt)
        walker.walk(thing, Place())
        return [one for leaf in walker.leaves for one in self._inputs_of(leaf)]

    def _worked_out(self, leaf: Leaf) -> tuple[Input, ...]:
        place, value = leaf
        step, middle, times, bits = self._treatments.get(place.exact, PLAIN)
        slot = path_code(place.general) ^ place.context
        if is_named(value):
            return tuple(field_inputs(slot, value, 1, 0.0, 0))
        return tuple(field_inputs(slot, value, step, (value - middle) * times, bits))
