"""The shape of a state or move that the interpreter has made."""

import enum
from collections.abc import Iterator
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType
from typing import Any

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import UNCHANGING, has_own_equality, is_integer, is_plain_class
from zermelo.compiler.constant_shapes import observe, parts_of, row_of
from zermelo.compiler.joins import join_all
from zermelo.compiler.shapes import FLOAT, Inline, Packed, Record, Shape, Unsupported, letter_of
from zermelo.compiler.taking_apart import attribute_names, can_be_packed, parts_for
from zermelo.model.contents import hashes
from zermelo.model.rules import Rules

_MAX_NAMED = 32  # keys


class Observer:
    """A string is a token, kept as one number, if the rules spell it out or it is a single letter."""

    def __init__(self, rules: Rules, alphabet: Alphabet) -> None:
        self.alphabet, self._rules = alphabet, rules
        self._spelt_out = {part for part in rules.reach.parts if type(part) is str}
        self._equals: dict[Any, Any] = {}
        self._constants: set[int] | None = None

    def _is_token(self, thing: Any) -> bool:
        if type(thing) is str:
            return len(thing) <= 1 or thing in self._spelt_out
        if thing is None or isinstance(thing, enum.Enum | type | FunctionType | BuiltinFunctionType):
            return True
        return type(thing) not in (tuple, list) and id(thing) in self._rules.contents.numbers

    def shape(self, thing: Any) -> Shape:
        cls = type(thing)
        if is_integer(thing) or self._is_token(thing):
            return observe(thing, self.alphabet)
        if cls is str:
            return Inline(str, letter_of(thing), len(thing), True)
        if cls is float and thing == thing:
            return Packed(float, FLOAT)
        if cls is not list and (parts := parts_of(thing)) is not None:
            return row_of(cls, tuple(map(self.shape, parts)))
        if cls is float or not can_be_packed(cls):
            raise Unsupported(f"a {cls.__name__} in a state or move")
        return self._packed(thing)

    def _packed(self, thing: Any) -> Packed:
        cls = type(thing)
        if is_plain_class(cls):
            self._require_plain_equality(thing)
            names = attribute_names(thing)
            return Packed(cls, Record(tuple, tuple(map(self.shape, parts_for(thing, names)))), names)
        if cls is list:
            return Packed(list, self._row(thing))
        if isinstance(thing, dict) and 0 < len(thing) <= _MAX_NAMED and all(map(self._is_word, thing)):
            keys = tuple(map(self.alphabet.number, thing))
            values, maker = parts_for(thing, keys)
            return Packed(cls, Record(tuple, (Record(tuple, tuple(map(self.shape, values))), self.shape(maker))), keys)
        first, *rest = parts_for(thing, None)
        if type(first) is not tuple:
            return Packed(cls, self.shape((first, *rest)))
        items = Inline(tuple, join_all(map(self.shape, first), True), len(first), cls in (bytes, bytearray))
        return Packed(cls, Record(tuple, (items, *map(self.shape, rest))))

    def _require_plain_equality(self, thing: Any) -> None:
        """Compiled code tells objects apart by all that they hold, and would miss a symmetry that `==` knows of."""
        if has_own_equality(type(thing)) and hashes(thing):
            holds = self._rules.contents.snapshot(thing)
            if self._equals.setdefault(thing, holds) != holds:
                raise Unsupported(f"an `==` of {type(thing).__name__} that overlooks some of what it holds")

    def _is_word(self, key: Any) -> bool:
        return type(key) is str and self._is_token(key)

    def _row(self, items: list[Any]) -> Shape:
        """A short list of different things is kept field by field, as a tuple is."""
        shapes = tuple(map(self.shape, items))
        if len({type(item) for item in items}) > 1 and len(items) <= 8:
            return row_of(tuple, shapes)
        return Inline(tuple, join_all(shapes, True), len(shapes), True)

    def tangled(self, state: Any, move: Any) -> frozenset[type]:
        """The classes of the lists and objects that a state holds twice, or shares with the move or the constants."""
        if self._constants is None:
            self._constants = set(map(id, self._rules.reach.things))
        met, found = {id(part) for part in self._changeable(move)}, set()
        for part in self._changeable(state):
            if id(part) in met or id(part) in self._constants:
                found.add(type(part))
            met.add(id(part))
        return frozenset(found)

    def _changeable(self, thing: Any) -> Iterator[Any]:
        cls = type(thing)
        if is_integer(thing) or cls in (str, float, complex, Fraction) or self._is_token(thing):
            return
        parts = parts_of(thing)
        if parts is None and can_be_packed(cls):
            parts = parts_for(thing, attribute_names(thing) if is_plain_class(cls) else None)
        if can_be_packed(cls) and cls not in UNCHANGING:
            yield thing
        for part in parts or ():
            yield from self._changeable(part)
