"""Attributes and calls. Every call is inlined, or done at once where its arguments are constants."""

import dataclasses
import enum
import functools
import inspect
import itertools
import numbers
import operator
from collections.abc import Hashable, Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any

from zermelo.compiler.backend.code import Code
from zermelo.compiler.backend.storage import load
from zermelo.compiler.builtins import iterators, standard_library  # noqa: F401 - they register their rewrites
from zermelo.compiler.builtins.intrinsics import each
from zermelo.compiler.builtins.library import FUNCTIONS, METHODS, Rewrite
from zermelo.compiler.builtins.sequences import fresh, iterate, looked_up, subscript
from zermelo.compiler.classes import field_names
from zermelo.compiler.folding import TooCostly, evaluated, fold
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.values import (
    Const,
    Fn,
    Lazy,
    Num,
    Rec,
    Ref,
    Value,
    class_of,
    described,
    is_open,
    lift,
    record,
)
from zermelo.compiler.marks import STAND_INS, is_kernel
from zermelo.compiler.shapes import BOOL, INT, WORD, Unsupported, parts_of

_PURE_MODULES = ("math", "itertools", "operator", "_operator", "fractions")
_PURE = (*(int, float, str, bool, tuple, frozenset, range, len, abs, min, max, sum, any, all, round, pow, divmod),
         *(ord, chr, bin, sorted, reversed, enumerate, zip, isinstance, type))  # fmt: skip
_READERS = ("get", "keys", "values", "items", "index", "count")
_MAX_FOLDED = 100_000


def attribute(code: Code, value: Value, name: str, kernel: bool = False) -> Value:
    if is_open(value):
        return cases(code, value, lambda one: attribute(code, one, name, kernel))
    if isinstance(value, Ref):
        offset, shape = value.struct.places[name]
        return load(code, code.at(value.pointer, offset), shape)
    cls = class_of(value)
    names = field_names(cls) or ()
    if isinstance(value, Rec) and name in names:
        return value.fields[names.index(name)]
    varies = isinstance(value, Const) and value.thing is code.owner and bool(code.varying)
    if varies and name in code.varying:
        shape = BOOL if isinstance(getattr(code.owner, name), bool) else INT
        return load(code, code.at("%varying", code.varying.index(name), WORD), shape)
    member = inspect.getattr_static(cls, name, None)
    if isinstance(member, property | functools.cached_property) and (varies or not isinstance(value, Const)):
        return call(code, Const(member.fget if isinstance(member, property) else member.func), [value], {})
    if isinstance(value, Const):
        found = fold(code, getattr, value.thing, name)
        return lift(found.thing, kernel) if isinstance(found, Const) else found
    if rewrite := _method(cls, name):
        return Fn(lambda arguments, named: _rewritten(code, rewrite, name, [value, *arguments], named))
    if isinstance(value, Rec) and isinstance(member, FunctionType):
        return Fn(lambda arguments, named: call(code, Const(member), [value, *arguments], named))
    if not hasattr(cls, name) and isinstance(value, Num | Rec):
        code.fail("AttributeError")
    if isinstance(value, Rec) and (isinstance(member, staticmethod | classmethod) or not hasattr(member, "__get__")):
        return lift(getattr(cls, name))
    raise Unsupported(f"`.{name}` of {described(value)}")


def _method(cls: type, name: str) -> Rewrite | None:
    if isinstance(getattr(cls, name, None), FunctionType) and name != "_replace":
        return None
    return next((found for (owner, known), found in METHODS.items() if known == name and issubclass(cls, owner)), None)


def call(code: Code, callee: Value, arguments: list[Value], named: dict[str, Value]) -> Value:
    site = code.site
    if is_open(callee):
        return cases(code, callee, lambda one: call(code, one, arguments, named))
    if isinstance(callee, Fn):
        return callee.apply(arguments, named)
    if not isinstance(callee, Const) or not callable(callee.thing):
        code.fail("TypeError")
    function, given = callee.thing, [*arguments, *named.values()]
    name = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__self__", None)
    rewrite = _method(type(owner), name)
    if isinstance(function, MethodType) and not rewrite:
        return call(code, Const(function.__func__), [lift(owner), *arguments], named)
    if isinstance(function, functools._lru_cache_wrapper):
        return call(code, Const(function.__wrapped__), arguments, named)
    if function is each:
        return Lazy(
            lambda body: _delivered(code, arguments, lambda items: iterate(code, items, body), site), code.loops
        )
    if function is isinstance and len(arguments) == 2:
        return cases(code, arguments[0], lambda one: _is_instance(one, arguments[1]))
    if all(_is_fixed(code, one) for one in given) and (folded := _folded(code, function, arguments, named)):
        return fresh(code, folded, site)
    if rewrite:
        return _rewritten(code, rewrite, name, [lift(owner), *arguments], named)
    if isinstance(function, functools.partial | operator.itemgetter | operator.attrgetter):
        return _applied(code, function, arguments, named)
    if isinstance(function, Hashable) and function in STAND_INS:
        return _stood_in(code, function, arguments, named)
    if isinstance(function, FunctionType) and function not in FUNCTIONS:
        return _inlined(code, function, arguments, named)
    if isinstance(function, type) and field_names(function):
        return _constructed(code, function, arguments, named)
    if function in FUNCTIONS and not (function is int and is_open(given[0])):
        return _rewritten(code, FUNCTIONS[function], name, arguments, named)
    if (
        _is_pure(function)
        and not named
        and (spot := next((i for i, one in enumerate(given) if is_open(one)), None)) is not None
    ):
        return cases(code, given[spot], lambda one: call(code, callee, [*given[:spot], one, *given[spot + 1 :]], {}))
    if isinstance(function, enum.EnumMeta) and len(given) == 1:
        return looked_up(code, {member.value: member for member in function}, given[0], None)  # type: ignore[var-annotated]
    raise Unsupported(f"a call to {name}()")


def _stood_in(code: Code, function: Any, arguments: list[Value], named: dict[str, Value]) -> Value:
    try:
        inspect.signature(STAND_INS[function]).bind(*arguments, **named)
    except TypeError:
        raise Unsupported(f"this form of {function.__name__}()") from None
    return _inlined(code, STAND_INS[function], arguments, named)


def _applied(code: Code, function: Any, arguments: list[Value], named: dict[str, Value]) -> Value:
    """A call to a constant that `functools` or `operator` made."""
    if type(function) is functools.partial:
        keywords = {name: lift(thing) for name, thing in function.keywords.items()}
        return call(code, Const(function.func), [*map(lift, function.args), *arguments], keywords | named)
    keys = function.__reduce__()[1]
    if len(arguments) != 1 or named or isinstance(function, functools.partial):
        raise Unsupported(f"this call to a {type(function).__name__}")
    if type(function) is operator.itemgetter:
        parts = [subscript(code, arguments[0], lift(key)) for key in keys]
    else:
        parts = [functools.reduce(functools.partial(attribute, code), key.split("."), arguments[0]) for key in keys]
    return parts[0] if len(parts) == 1 else record(tuple, parts)


def _inlined(
    code: Code, function: FunctionType, arguments: list[Value], named: dict[str, Value], deliver: Any = None
) -> Value:
    from zermelo.compiler.frontend.statements import inline  # calls and statements are defined in terms of each other

    if not is_kernel(function) and str(function.__module__).partition(".")[0] in (
        "random",
        "numpy",
        "copy",
        "collections",
    ):
        raise Unsupported(f"a call to {function.__module__}.{function.__name__}()")
    return inline(code, function, arguments, named, deliver)


def _delivered(code: Code, arguments: list[Value], deliver: Any, site: Any) -> None:
    callee, *rest = arguments
    code.site = site
    if isinstance(callee, Const) and isinstance(getattr(callee.thing, "__func__", None), FunctionType):
        _inlined(code, callee.thing.__func__, [Const(callee.thing.__self__), *rest], {}, deliver)
    else:
        deliver(call(code, callee, rest, {}))


def _rewritten(code: Code, rewrite: Rewrite, name: str, arguments: list[Value], named: dict[str, Value]) -> Value:
    def callable_(value: Value) -> Value:
        if isinstance(value, Const) and callable(value.thing) and not isinstance(value.thing, enum.EnumMeta):
            return Fn(lambda given, keywords: call(code, value, given, keywords))
        return value

    try:
        inspect.signature(rewrite).bind(code, *arguments, **named)
    except TypeError:
        raise Unsupported(f"this form of {name}()") from None
    return rewrite(code, *map(callable_, arguments), **{key: callable_(one) for key, one in named.items()})


def _is_fixed(code: Code, value: Value) -> bool:
    """Whether a value is the same on every run of the compiled code."""
    if not isinstance(value, Const):
        return False
    return not code.varying or not (value.thing is code.owner or callable(value.thing))


def _is_pure(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, str | int | tuple | frozenset):
        return True
    if isinstance(owner, Mapping | list):
        return function.__name__ in _READERS
    return function in _PURE or getattr(function, "__module__", None) in _PURE_MODULES


def _immutable(thing: Any) -> bool:
    if isinstance(thing, list):
        return False
    parts = thing if isinstance(thing, frozenset) else parts_of(thing)
    if parts is None:
        return thing is None or isinstance(thing, numbers.Number | str | enum.Enum)
    return all(map(_immutable, parts))


def _folded(code: Code, function: Any, arguments: list[Any], named: dict[str, Any]) -> Value | None:
    things, keywords = [one.thing for one in arguments], {key: one.thing for key, one in named.items()}
    if _is_pure(function) or isinstance(function, enum.EnumMeta):
        result = fold(code, function, *things, **keywords)
        if not isinstance(result, Const) or not isinstance(result.thing, Iterator):
            return (
                None
                if isinstance(getattr(function, "__self__", None), Mapping) and function.__name__ == "get"
                else result
            )
        if any(callable(one) and not isinstance(one, type) for one in (*things, *keywords.values())):
            return None  # listing the items now would call it for some that are never drawn
        drawn = fold(code, tuple, itertools.islice(result.thing, _MAX_FOLDED))
        assert isinstance(drawn, Const)
        items = drawn.thing
        if len(items) == _MAX_FOLDED and function in STAND_INS:
            return None
        if len(items) == _MAX_FOLDED:
            raise Unsupported(f"{function.__name__}() of endless or very many items")
        return Lazy(lambda body: iterate(code, Const(items), body), code.loops, steady=True)
    # Rules are pure, so a helper with constant arguments is a constant. One that changes a list is not pure.
    helper = isinstance(function, FunctionType) and not is_kernel(function) and function not in FUNCTIONS
    helper = helper and function.__module__ != "random"
    if not helper or not all(one is code.owner or _immutable(one) for one in (*things, *keywords.values())):
        return None
    try:
        result = evaluated(function, *things, **keywords)
    except (Exception, TooCostly):
        return None
    return lift(result) if _immutable(result) else None


def _is_instance(value: Value, classes: Value) -> Value:
    cls = class_of(value)
    # A variable that holds integers and booleans by turns holds them all as integers.
    if (
        not isinstance(classes, Const)
        or cls is object
        or (cls is int and issubclass(bool, classes.thing) != issubclass(int, classes.thing))
    ):
        raise Unsupported("this form of isinstance()")
    return Const(issubclass(cls, classes.thing))


def _constructed(code: Code, cls: type, arguments: list[Value], named: dict[str, Value]) -> Value:
    try:
        bound = inspect.signature(cls).bind(*arguments, **named)
    except TypeError:
        code.fail("TypeError")
    defaults = dict(getattr(cls, "_field_defaults", {}))
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        defaults[field.name] = field.default_factory() if callable(field.default_factory) else field.default
    return Rec(cls, tuple(bound.arguments.get(name) or lift(defaults[name]) for name in field_names(cls) or ()))
