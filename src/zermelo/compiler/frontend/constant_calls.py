"""Calls whose arguments are all constants, which Python itself makes during translation."""

import collections
import enum
import functools
import itertools
import operator
import re
from collections.abc import Iterator, Mapping
from types import FunctionType
from typing import Any

from zermelo.compiler.builtins.registry import FUNCTIONS
from zermelo.compiler.builtins.sequences import fresh, iterate
from zermelo.compiler.folding import TooCostly, fold, is_immutable, is_made_afresh, remembered
from zermelo.compiler.frontend.protocols import started
from zermelo.compiler.frontend.values import Const, Value, iterator, lift
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.marks import STAND_INS, is_kernel
from zermelo.compiler.runtime.generators import each_of
from zermelo.compiler.shapes import Unsupported

_PURE_MODULES = ("math", "itertools", "operator", "_operator", "fractions")
_PURE = (
    *(int, float, complex, str, bool, tuple, frozenset, range, slice),
    *(len, abs, min, max, sum, any, all, round, pow, divmod),
    *(ord, chr, bin, sorted, reversed, enumerate, zip, isinstance, issubclass, type, repr, format, str.maketrans),
    *(bytes, bytearray, re.compile, set, dict, collections.Counter, collections.defaultdict, collections.deque),
)
_PICKING = (min, max, operator.getitem)  # these give what they were given, so it is not new
_CHANGING = (operator.setitem, operator.delitem, operator.iadd, operator.iconcat, operator.ior, operator.isub)
_READERS = {"keys", "values", "items", "index", "count", *dir(frozenset)}
_MAX_FOLDED = 100_000


def is_fixed(code: Code, value: Value) -> bool:
    """Whether a value is the same on every run of the compiled code."""
    if not isinstance(value, Const):
        return False
    return not code.varying or not (value.thing is code.owner or _may_read_the_game(value.thing))


def _may_read_the_game(thing: Any) -> bool:
    return callable(thing) and not isinstance(thing, type)


def _among(function: Any, functions: tuple[Any, ...]) -> bool:
    return id(function) in map(id, functions)


def is_pure(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, str | int | float | tuple | frozenset):
        return not isinstance(getattr(function, "__func__", None), FunctionType) or function.__name__.startswith("_")
    if isinstance(owner, Mapping | list | set):
        return function.__name__ in _READERS
    module = getattr(function, "__module__", None)
    return _among(function, _PURE) or (module in _PURE_MODULES and not _among(function, _CHANGING))


def folded(code: Code, function: Any, arguments: list[Any], named: dict[str, Any]) -> Value | None:
    """None if the call has to be compiled after all."""
    things = [one.thing for one in arguments]
    keywords = {key: one.thing for key, one in named.items()}
    if is_pure(function) or isinstance(function, enum.EnumMeta):
        return _of_library(code, function, things, keywords)
    plain = function.__wrapped__ if isinstance(function, functools._lru_cache_wrapper) else function
    if not isinstance(plain, FunctionType) or is_kernel(plain) or function in FUNCTIONS:
        return None
    if str(plain.__module__).startswith(("random", "copy", "zermelo.compiler")):
        return None
    # Rules are pure, so a helper with constant arguments is a constant. One that changes a list is not pure.
    if not all(one is code.owner or is_immutable(one) for one in (*things, *keywords.values())):
        return None
    try:
        result = remembered(code, function, *things, **keywords)
    except (Exception, TooCostly):
        return None
    if is_immutable(result) or function is not plain:
        return lift(result)
    if is_made_afresh(code, result, function, *things, **keywords):
        return fresh(code, Const(result), code.site)
    return None


def _of_library(code: Code, function: Any, things: list[Any], keywords: dict[str, Any]) -> Value | None:
    result = fold(code, function, *things, **keywords)
    if not isinstance(result, Const) or not isinstance(result.thing, Iterator):
        return result if _among(function, _PICKING) else fresh(code, result, code.site)
    if any(map(_may_read_the_game, (*things, *keywords.values()))):
        return None  # listing the items now would call it for some that are never drawn
    drawn = fold(code, _listed, function, *things, **keywords)
    assert isinstance(drawn, Const)
    if len(drawn.thing) == _MAX_FOLDED or any(map(_holds_an_iterator, drawn.thing[:1])):
        if function in STAND_INS:
            return None
        raise Unsupported(f"{function.__name__}() of endless or very many items")
    return iterator(code, lambda body: iterate(code, drawn, body), lambda: started(code, each_of, drawn), steady=True)


def _listed(function: Any, /, *things: Any, **keywords: Any) -> tuple[Any, ...]:
    return tuple(itertools.islice(function(*things, **keywords), _MAX_FOLDED))


def _holds_an_iterator(item: Any) -> bool:
    return type(item) is tuple and any(isinstance(part, Iterator) for part in item)
