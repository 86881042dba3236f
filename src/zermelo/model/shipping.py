"""Pickles things that hold a user's rules, which plain pickle cannot always name."""

import enum
import functools
import importlib
import io
import marshal
import sys
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

import cloudpickle

from zermelo.model.libraries import is_library

_DEEPEST = 3  # containers around a constant


def _cached_property(function: Callable[..., Any], name: str) -> Any:
    member = functools.cached_property(function)
    member.attrname = name
    return member


class _ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):  # cloudpickle drops the file's name, by which the source is found
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, functools.cached_property):
            return _cached_property, (thing.func, thing.attrname)
        if isinstance(thing, functools._lru_cache_wrapper):
            return functools.cache, (thing.__wrapped__,)
        return super().reducer_override(thing)


class _ByName(_ByValue):
    """Unpickling a script's class by value would cut the live class off from the script's globals."""

    constants: dict[int, tuple[Any, ...]]

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in self.constants:
            return _constant, self.constants[id(thing)]
        if isinstance(thing, type) and getattr(sys.modules.get("__main__"), thing.__qualname__, None) is thing:
            return NotImplemented
        return super().reducer_override(thing)


def _constants_of(game: object) -> dict[int, tuple[Any, ...]]:
    """The way to each constant that is told by identity, such as a player. A copy of it would be another."""
    found: dict[int, tuple[Any, ...]] = {}
    for cls in type(game).__mro__:
        home = sys.modules.get(cls.__module__)
        if is_library(cls.__module__) or getattr(home, cls.__qualname__, None) is not cls:
            continue
        waiting: list[tuple[Any, tuple[Any, ...]]]
        waiting = [(thing, (cls.__module__, name)) for name, thing in vars(home).items() if not name.startswith("__")]
        for thing, way in waiting:  # grows as it is read
            if _is_told_by_identity(thing) and thing is not game:
                found.setdefault(id(thing), way)
            elif len(way) - 2 < _DEEPEST:
                waiting += [(part, (*way, key)) for key, part in _parts(thing, cls) if type(key) in (int, str)]
    return found


def _is_told_by_identity(thing: Any) -> bool:
    kind: Any = type(thing)
    is_own = kind is object or not (is_library(kind.__module__) or isinstance(thing, type | enum.Enum))
    return is_own and kind.__eq__ is object.__eq__


def _parts(thing: Any, game_class: type) -> Iterable[tuple[Any, Any]]:
    if thing is game_class:
        return vars(thing).items()
    if type(thing) is dict:
        return thing.items()
    return enumerate(thing) if type(thing) in (tuple, list) else ()


def _constant(module: str, name: str, *keys: Any) -> Any:
    thing = getattr(importlib.import_module(module), name)
    for key in keys:
        thing = getattr(thing, key) if isinstance(thing, type) else thing[key]
    return thing


def packed(thing: Any, with_script: bool, game: object = None) -> bytes:
    """`with_script` sends the classes of `__main__` along, for a process that does not run the same script.

    Without it, the constants of `game` go by name.
    """
    with io.BytesIO() as buffer:
        pickler = (_ByValue if with_script else _ByName)(buffer)
        pickler.constants = _constants_of(game)
        pickler.dump(thing)
        return buffer.getvalue()
