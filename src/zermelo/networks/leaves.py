"""Takes a state apart into integers, each with the place where it was found."""

import collections
import enum
import zlib
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.constant_shapes import parts_of
from zermelo.compiler.ir.operands import wrapped
from zermelo.compiler.taking_apart import attribute_names
from zermelo.engine.hashing import stirred
from zermelo.model.contents import Contents, uncompared_names
from zermelo.model.libraries import is_library

Path = tuple[int | str, ...]
ANY_KEY, MEMBER = "*", "{}"  # steps of a path
NAMED = 1 << 62  # the code of a constant such as a string is past this
FLOAT_STEPS = 16  # a float is read as a whole number of sixteenths
_DEEPEST = 12
_ROWS = (collections.deque, bytes, bytearray)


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


def is_named(value: int) -> bool:
    return NAMED <= value < NAMED + (1 << 32)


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


class Walker:
    """Rows at the `pooled` paths are read as sets are, and strings at the `spelt` ones letter by letter."""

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
        self.leaves.append(Leaf(place, wrapped(number)))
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
        inner, context = Walker(self._contents, frozenset(), frozenset()), stirred(place.context, 0)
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
