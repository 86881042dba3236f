"""States that can be changed, such as lists, dicts and plain objects. They are told apart by what they hold."""

import array
import collections
import dataclasses
import enum
import functools
import random
from collections.abc import Hashable, ItemsView, Iterable, Iterator, KeysView, ValuesView
from fractions import Fraction
from types import BuiltinFunctionType, SimpleNamespace
from typing import Any

from zermelo.model.errors import RulesError
from zermelo.model.game import Game
from zermelo.model.identity import Reach
from zermelo.model.libraries import is_library, per_class

_HOLDS = "a state, or what `sees` gives, holds"
_PLAIN = {int, str, float, bool, bytes, type(None), Fraction}
_CHANGING = (random.Random, Iterator, ValuesView)
_ROWS = (list, collections.deque, bytearray, array.array, ValuesView)
_SETS = (set, frozenset, KeysView, ItemsView)
_MADE_ONLY_IN_C = 1 << 7  # among a type's flags


class Held:
    """A state that can be changed, with what it held when it was made, and the move that made it."""

    __slots__ = ("state", "key", "snapshot", "parent", "move", "_hash")

    def __init__(self, state: Any, key: Hashable, snapshot: Hashable) -> None:
        self.state, self.key, self.snapshot, self._hash = state, key, snapshot, hash(key)
        self.parent: Any = None
        self.move: Any = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Held) and self._hash == other._hash and self.key == other.key

    def __reduce__(self) -> tuple[Any, ...]:
        return Held, (self.state, self.key, None)  # a snapshot numbers the constants, and a pickle copies those

    def __repr__(self) -> str:
        return repr(self.state)


def bare(state: Any) -> Any:
    """The state as the rules wrote it."""
    return state.state if type(state) is Held else state


class Contents:
    """Reads the states of one game.

    Among `constants` an object that compares by identity stays itself, so two players or cards that hold the same
    are still two.
    """

    def __init__(self, constants: Reach) -> None:
        self._constants = constants

    @functools.cached_property
    def numbers(self) -> dict[int, int]:
        by_identity = [thing for thing in self._constants.things if _by_identity(type(thing))]
        return {id(thing): number for number, thing in enumerate(by_identity)}

    def is_fixed(self, thing: Any) -> bool:
        """Whether it is hashable, and nothing in it can be changed."""
        kind = type(thing)
        if kind in _PLAIN or isinstance(thing, enum.Enum):
            return True
        if isinstance(thing, tuple | frozenset):
            return all(map(self.is_fixed, thing))
        if dataclasses.is_dataclass(kind) and (options := kind.__dataclass_params__).frozen and options.eq:  # type: ignore[attr-defined]
            return all(self.is_fixed(getattr(thing, field.name)) for field in _compared(kind))
        return _is_opaque(thing)

    def held(self, state: Any) -> Any:
        """What stands for the state among the solvers."""
        try:
            if self.is_fixed(state):
                return state
            reading = _Reading(self.numbers, own_equality=True)
            key = reading.whole(state)
            return Held(state, key, self.snapshot(state) if reading.took_on_trust else key)
        except RecursionError:
            raise RulesError("a state nests too deeply to be compared; does it hold the state before it?") from None

    def snapshot(self, state: Any) -> Hashable:
        return _Reading(self.numbers, own_equality=False).whole(state)


def _by_identity(kind: Any) -> bool:
    return kind.__eq__ is object.__eq__


def _is_opaque(thing: Any) -> bool:
    """A function, a class, the game, or a library's value such as a `Decimal`."""
    if isinstance(thing, type | Game):
        return True
    return is_library(type(thing).__module__) and isinstance(thing, Hashable) and not isinstance(thing, _CHANGING)


@functools.lru_cache(maxsize=256)
def _compared(kind: Any) -> tuple[dataclasses.Field[Any], ...]:
    return tuple(field for field in dataclasses.fields(kind) if field.compare)


def _members(kind: Any) -> dict[str, Any]:
    return {name: member for base in kind.__mro__ for name, member in vars(base).items()}


@per_class
def cached_names(kind: Any) -> frozenset[str]:
    return frozenset(name for name, member in _members(kind).items() if isinstance(member, functools.cached_property))


@per_class
def uncompared_names(kind: Any) -> frozenset[str]:
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return frozenset(field.name for field in fields if not field.compare)


@per_class
def slot_names(kind: Any) -> tuple[str, ...]:
    slots = (name for name, member in _members(kind).items() if type(member).__name__ == "member_descriptor")
    return tuple(name for name in slots if name != "__dict__")


@functools.lru_cache(maxsize=256)
def _layout(kind: Any) -> tuple[frozenset[str], tuple[str, ...]]:
    """A class's attributes that are no part of a position, and the slots that are."""
    ignored = cached_names(kind) | uncompared_names(kind)
    return ignored, tuple(name for name in slot_names(kind) if name not in ignored)


@functools.lru_cache(maxsize=256)
def _hides_contents(bases: tuple[type, ...]) -> bool:
    """Whether a class is built on one that is not written in Python, and so holds more than its attributes."""
    makers = (vars(base).get("__new__") for base in bases if base not in (object, SimpleNamespace))
    has_no_maker = any(base.__flags__ & _MADE_ONLY_IN_C for base in bases)
    return has_no_maker or any(isinstance(maker, BuiltinFunctionType) for maker in makers)


class _Reading:
    """One walk through a state. With `own_equality`, a hashable object that defines `==` is taken at its word."""

    def __init__(self, constants: dict[int, int], own_equality: bool) -> None:
        self._constants, self._own_equality = constants, own_equality
        self._met: dict[int, int] = {}
        self._shared: list[tuple[int, int]] = []
        self._orders: list[dict[Any, Any]] = []
        self._recipes: list[Any] = []
        self.took_on_trust = False

    def whole(self, state: Any) -> Hashable:
        """One list in two places is not two equal lists, so where parts are shared, that counts too."""
        key = self._part(state)
        if not self._shared:
            return key
        return key, tuple(self._shared), tuple(tuple(table) for table in self._orders)

    def _part(self, thing: Any) -> Hashable:
        kind: Any = type(thing)
        if kind in _PLAIN or isinstance(thing, enum.Enum):
            return thing  # type: ignore[no-any-return]
        if isinstance(thing, tuple):
            return self._row(thing)
        if kind is frozenset:
            return frozenset(self._row(thing))
        if kind not in (list, dict, set) and _is_opaque(thing):
            return thing  # type: ignore[no-any-return]
        if isinstance(thing, Hashable) and not _by_identity(kind):
            self.took_on_trust = True
            if self._own_equality and hashes(thing):
                return thing

        if id(thing) in self._met:
            self._shared.append((self._met[id(thing)], len(self._met)))
            return ...
        self._met[id(thing)] = len(self._met)
        if kind is list or kind is dict or kind is set:
            return kind, self._items(thing)
        return kind, self._items(thing), self._attributes(thing), self._constants.get(id(thing))

    def _row(self, things: Iterable[Any]) -> tuple[Hashable, ...]:
        return tuple([thing if type(thing) in _PLAIN else self._part(thing) for thing in things])

    def _items(self, thing: Any) -> Hashable:
        if isinstance(thing, _ROWS):
            return self._row(thing)
        if isinstance(thing, dict):
            keys, values = self._row(thing), self._row(thing.values())
            table = dict(zip(keys, values))
            if len(table) < len(thing) or isinstance(thing, collections.OrderedDict):
                return keys, values
            self._orders.append(table)
            counts = isinstance(thing, collections.Counter)
            return frozenset([pair for pair in table.items() if pair[1]] if counts else table.items())
        if isinstance(thing, _SETS):
            return frozenset(collections.Counter(self._row(thing)).items())
        if isinstance(thing, random.Random):
            return thing.getstate()
        if hasattr(type(thing), "__array_interface__"):
            return thing.shape, self._row(thing.ravel().tolist())
        if isinstance(thing, Iterator):
            raise RulesError(f"{_HOLDS} a {type(thing).__name__}, which is used up as it is read; make it a list")
        if isinstance(thing, int | float | str):
            return thing
        return self._as_pickled(thing) if _hides_contents(type(thing).__mro__) else None

    def _as_pickled(self, thing: Any) -> Hashable:
        """An extension's object shows what it holds only to pickle. Failing that, it is like no other."""
        try:
            recipe = [list(part) if isinstance(part, Iterator) else part for part in thing.__reduce_ex__(2)[1:]]
        except Exception:
            if hashes(thing):
                return thing  # type: ignore[no-any-return]
            raise RulesError(f"{_HOLDS} a {type(thing).__name__}, whose contents cannot be read") from None
        self._recipes.append(recipe)  # or a later object could take the id of one of its parts
        return self._part(recipe)

    def _attributes(self, thing: Any) -> Hashable:
        kind: Any = type(thing)
        ignored, slots = _layout(kind)
        own = getattr(thing, "__dict__", {})
        names = sorted(own.keys() - ignored)
        values = [*(own[name] for name in names), *(getattr(thing, name, None) for name in slots)]
        return tuple(names), self._row(values)


def hashes(thing: Any) -> bool:
    try:
        hash(thing)
    except TypeError:
        return False
    return True
