"""Pickles things that hold a user's rules, which plain pickle cannot always name."""

import functools
import io
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle


def _cached_property(function: Callable[..., Any], name: str) -> Any:
    member = functools.cached_property(function)
    member.attrname = name
    return member


class _ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, functools.cached_property):
            return _cached_property, (thing.func, thing.attrname)
        if isinstance(thing, functools._lru_cache_wrapper):
            return functools.cache, (thing.__wrapped__,)
        return super().reducer_override(thing)


class _ByName(_ByValue):
    """Unpickling a script's class by value would cut the live class off from the script's globals."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, type) and getattr(sys.modules.get("__main__"), thing.__qualname__, None) is thing:
            return NotImplemented
        return super().reducer_override(thing)


def packed(thing: Any, with_script: bool) -> bytes:
    """`with_script` sends the classes of `__main__` along, for a process that does not run the same script."""
    with io.BytesIO() as buffer:
        (_ByValue if with_script else _ByName)(buffer).dump(thing)
        return buffer.getvalue()
