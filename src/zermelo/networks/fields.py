"""What the fields of a game's states are like, from a sample of them, and the network inputs that each one gives.

An input is a key and a weight. A field gives one for its value, perhaps one for its size, and perhaps one for each bit.
A set, or a sequence that is always sorted, gives one for each member wherever it stands.
"""

import collections
import enum
import functools
import statistics
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.constant_shapes import parts_of
from zermelo.compiler.marks import kernel
from zermelo.compiler.taking_apart import attribute_names
from zermelo.engine.hashing import LOW, stirred
from zermelo.model.contents import Contents, uncompared_names
from zermelo.model.libraries import is_library

Path = tuple[int | str, ...]
Input = tuple[int, float]
ANY_KEY, MEMBER = "*", "{}"  # steps of a path
NAMED = 1 << 62  # the code of a constant such as a string is past this
FLOAT_STEPS = 16  # a float is read as a whole number of sixteenths
MAX_INPUTS = 1024
_SIZE, _BIT = NAMED - 1, NAMED - 100  # stand in for values, in the keys of a field's other inputs
_FEW, _MANY, _A_BYTE, _A_MASK = 12, 32, 256, 1 << 16
_DEEPEST = 12
_ROWS = (collections.deque, bytes, bytearray)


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


def constant_code(thing: Any, contents: Contents) -> int:
    """The same in every run."""
    if isinstance(thing, enum.Enum):
        name = thing.name
    elif thing is None or isinstance(thing, str):
        name = repr(thing)
    elif id(thing) in contents.numbers:
        name = f"constant {contents.numbers[id(thing)]}"
    else:
        name = getattr(thing, "__name__", None) or repr(thing).partition(" at 0x")[0]
    return NAMED + zlib.crc32(name.encode(errors="replace"))


class Place(NamedTuple):
    """A field's path, with the keys of dicts as they are and with `ANY_KEY` for each, and the code of those keys."""

    exact: Path = ()
    general: Path = ()
    context: int = 0

    def into(self, step: int | str) -> "Place":
        return Place((*self.exact, step), (*self.general, step), self.context)


class Leaf(NamedTuple):
    place: Place
    value: int


class _Walker:
    """Takes a state apart into integers."""

    def __init__(self, contents: Contents, pooled: frozenset[Path], spelt: frozenset[Path]) -> None:
        self._contents, self._pooled, self._spelt = contents, pooled, spelt
        self.leaves: list[Leaf] = []

    def walk(self, thing: Any, place: Place) -> None:
        kind = type(thing)
        if kind is int or kind is bool:
            self._integer(int(thing), place)
        elif kind is str:
            self._text(thing, place)
        elif kind is float:
            self.leaves.append(Leaf(place, int(min(max(thing * FLOAT_STEPS, -1e15), 1e15)) if thing == thing else 0))
        elif len(place.general) > _DEEPEST:
            return
        elif (parts := _in_order(thing)) is not None:
            self._row(parts, place)
        elif isinstance(thing, Mapping):
            for key, part in thing.items():
                exact = (*place.exact, key if type(key) is str else ANY_KEY)
                self.walk(part, Place(exact, (*place.general, ANY_KEY), self._folded(key, place)))
        elif isinstance(thing, set | frozenset):
            self._members(thing, place)
        elif hasattr(thing, "__array_interface__"):
            self.walk(thing.tolist(), place)
        elif self._is_constant(thing):
            self.leaves.append(Leaf(place, constant_code(thing, self._contents)))
        else:
            for name in attribute_names(thing):
                if name not in uncompared_names(kind) and not name.startswith("__"):
                    self.walk(getattr(thing, name), place.into(name))

    def _is_constant(self, thing: Any) -> bool:
        if isinstance(thing, enum.Enum | type) or callable(thing) or id(thing) in self._contents.numbers:
            return True
        return is_library(type(thing).__module__) and not attribute_names(thing)

    def _integer(self, number: int, place: Place) -> None:
        self.leaves.append(Leaf(place, (number + (1 << 63)) % (1 << 64) - (1 << 63)))
        if (high := number >> 64) not in (0, -1) and len(place.general) < 4 * _DEEPEST:
            self._integer(high, place.into("high"))

    def _text(self, text: str, place: Place) -> None:
        if place.general in self._spelt:
            self.leaves += (Leaf(place.into(index), ord(letter)) for index, letter in enumerate(text))
        else:
            self.leaves.append(Leaf(place, constant_code(text, self._contents)))

    def _row(self, parts: tuple[Any, ...], place: Place) -> None:
        if place.general in self._pooled:
            self._members(parts, place)
            return
        for index, part in enumerate(parts):
            self.walk(part, place.into(index))

    def _members(self, members: Iterable[Any], place: Place) -> None:
        """A member's value is how many of its kind there are so far."""
        inside, counts = place.into(MEMBER), collections.Counter(self._folded(member, place) for member in members)
        for context in sorted(counts):
            self.leaves += (Leaf(inside._replace(context=context), rank + 1) for rank in range(counts[context]))

    def _folded(self, thing: Any, place: Place) -> int:
        inner, context = _Walker(self._contents, frozenset(), frozenset()), stirred(place.context, 0)
        inner.walk(thing, Place(general=place.general))
        for leaf in inner.leaves:
            context = stirred(context, leaf.value)
        return context


def _in_order(thing: Any) -> tuple[Any, ...] | None:
    if type(thing) is tuple:
        return thing
    if type(thing) is Fraction:
        return thing.numerator, thing.denominator
    parts = parts_of(thing)
    return tuple(thing) if parts is None and isinstance(thing, (tuple, list, *_ROWS)) else parts


class _Surveyor(_Walker):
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

        walker, values = _Walker(contents, pooled, spelt), collections.defaultdict[Path, list[int]](list)
        for state in states:
            walker.walk(state, Place())
        for place, value in walker.leaves:
            for path in {place.exact, place.general}:
                values[path].append(value)
        treatments = ((path, _treatment(seen)) for path, seen in values.items() if MEMBER not in path)
        schema = cls(pooled, spelt, tuple(pair for pair in treatments if pair[1] != PLAIN))

        reader = Reader(schema, contents)
        most = max((len(reader.inputs(state)) for state in states[::8]), default=0)
        return cls(pooled, spelt, schema.treatments, min(2 * most + 16, MAX_INPUTS))


def _treatment(values: list[int]) -> Treatment:
    numbers = [value for value in values if not NAMED <= value < NAMED + (1 << 32)]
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
        walker = _Walker(self._contents, self._schema.pooled, self._schema.spelt)
        walker.walk(thing, Place())
        return [one for leaf in walker.leaves for one in self._inputs_of(leaf)]

    def _worked_out(self, leaf: Leaf) -> tuple[Input, ...]:
        place, value = leaf
        step, middle, times, bits = self._treatments.get(place.exact, PLAIN)
        slot = path_code(place.general) ^ place.context
        if NAMED <= value < NAMED + (1 << 32):
            return tuple(field_inputs(slot, value, 1, 0.0, 0))
        return tuple(field_inputs(slot, value, step, (value - middle) * times, bits))
