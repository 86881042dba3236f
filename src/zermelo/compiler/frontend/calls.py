"""Calls. One is done at once where its arguments are constants, and otherwise rewritten or inlined."""

import dataclasses
import enum
import functools
import inspect
import operator
from collections.abc import Hashable
from types import FunctionType, MethodDescriptorType, MethodType
from typing import Any, cast

from zermelo.compiler.builtins import everything, objects  # noqa: F401 - `everything` registers the rewrites
from zermelo.compiler.builtins.comparisons import equal, ordered
from zermelo.compiler.builtins.hashes import hashed
from zermelo.compiler.builtins.indexing import subscript, unpacked
from zermelo.compiler.builtins.intrinsics import each
from zermelo.compiler.builtins.library import Partial
from zermelo.compiler.builtins.registry import FUNCTIONS, TAKE_A_SPREAD, Rewrite
from zermelo.compiler.builtins.searching import looked_up
from zermelo.compiler.builtins.sequences import iterate
from zermelo.compiler.classes import field_names, is_plain_class, lookup, model_member
from zermelo.compiler.frontend.attributes import Direct, attribute, rewritten_method
from zermelo.compiler.frontend.closures import KeptFunction
from zermelo.compiler.frontend.constant_calls import folded, is_fixed, is_pure
from zermelo.compiler.frontend.flow import MANY, cases
from zermelo.compiler.frontend.functions import inline, signature_of
from zermelo.compiler.frontend.protocols import Generated, special
from zermelo.compiler.frontend.values import (
    Body,
    Const,
    Fn,
    Lazy,
    Named,
    Num,
    Obj,
    Rec,
    Spread,
    Value,
    boolean,
    class_of,
    integer,
    is_open,
    lift,
    record,
)
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.failures import Failure
from zermelo.compiler.marks import STAND_INS, is_kernel
from zermelo.compiler.shapes import Unsupported

_NOT_INLINED = ("random", "numpy", "copy", "collections", "re", "fractions", "dataclasses", "enum", "json", "pickle")
_RELATIONS = {"__lt__": "Lt", "__le__": "LtE", "__gt__": "Gt", "__ge__": "GtE"}
# On constants these give new constants, which in a loop could go on without end.
_GROWING = {*dir(set), "replace", "join", "format", "center", "ljust", "rjust", "zfill", "translate"}


def call_method(code: Code, receiver: Value, name: str, arguments: list[Value], named: Named) -> Value:
    """For a receiver that is open."""
    fixed = all(isinstance(one, Const) for one in (*arguments, *named.values()))
    shared = _shared_method(code, receiver, name)
    if shared and (not fixed or inspect.isgeneratorfunction(shared)):
        return call(code, Const(shared), [receiver, *arguments], named)
    many = MANY if fixed and name not in _GROWING else 0
    return cases(code, receiver, lambda one: call(code, attribute(code, one, name), arguments, named), many)


def _shared_method(code: Code, receiver: Value, name: str) -> FunctionType | None:
    """The method, if all the constants that the receiver may be have the same one."""
    if not isinstance(receiver, Num) or receiver.kind != "atom":
        return None
    methods = {getattr(getattr(code.alphabet.things[atom], name, None), "__func__", None) for atom in receiver.atoms}
    classes = {type(code.alphabet.things[atom]) for atom in receiver.atoms}
    method = methods.pop() if len(methods) == 1 else None
    plain = all(lookup(cls.__mro__, name)[1] is method and not model_member(cls, name) for cls in classes)
    return method if isinstance(method, FunctionType) and plain and "super" not in method.__code__.co_names else None


def call(code: Code, callee: Value, arguments: list[Value], named: Named) -> Value:
    site = code.site
    try:
        if is_open(callee):
            return cases(code, callee, lambda one: call(code, one, arguments, named))
        if isinstance(callee, Fn):
            return callee.apply(arguments, named)
        if isinstance(callee, Rec) and callee.cls is MethodType:
            return cases(code, callee.fields[0], lambda one: _call_kept_method(code, one, callee, arguments, named))
        if isinstance(callee, Rec) and issubclass(callee.cls, Partial):
            function, *fixed = callee.fields
            first_named = len(fixed) - len(callee.cls.names)
            keywords = dict(zip(callee.cls.names, fixed[first_named:]))
            return call(code, function, [*fixed[:first_named], *arguments], keywords | named)
        if isinstance(callee, Rec) and issubclass(callee.cls, KeptFunction):
            if callee.cls not in code.closures:
                raise Unsupported("a function that is called further up than it is defined")
            return call(code, code.closures[callee.cls](callee.fields), arguments, named)
        if method := special(callee, "__call__"):
            return call(code, Const(method), [callee, *arguments], named)
        if isinstance(callee, Const) and (callable(callee.thing) or isinstance(callee.thing, Direct | Generated)):
            return _call_constant(code, callee.thing, arguments, named)
        code.fail("TypeError")
    finally:
        code.site = site


def _call_kept_method(code: Code, function: Value, method: Rec, arguments: list[Value], named: Named) -> Value:
    """Where several methods have met, each is compiled only for the objects that have it."""
    if not isinstance(function, Const) or not isinstance(function.thing, FunctionType):
        code.fail("TypeError")

    def for_one(receiver: Value) -> Value:
        members = (member for cls in class_of(receiver).__mro__ for member in vars(cls).values())
        if class_of(receiver) is not type and not any(member is function.thing for member in members):
            code.fail("TypeError")
        return call(code, function, [receiver, *arguments], named)

    receiver = method.fields[1]
    return cases(code, receiver, for_one) if is_open(receiver) else call(code, function, [receiver, *arguments], named)


def _call_constant(code: Code, function: Any, arguments: list[Value], named: Named) -> Value:
    if isinstance(function, Direct):
        return _rewritten(code, function.rewrite, function.name, arguments, named)
    if isinstance(function, Generated):
        return _generated(code, function, arguments, named)
    if function is each:
        return _each(code, arguments)

    given = [*arguments, *named.values()]
    if all(is_fixed(code, one) for one in given) and (result := folded(code, function, arguments, named)):
        return result
    if (spot := _one_of_few(function, given)) is not None and not named:
        return cases(
            code, given[spot], lambda one: call(code, Const(function), [*given[:spot], one, *given[spot + 1 :]], {})
        )

    name = getattr(function, "__name__", type(function).__name__)
    if isinstance(function, Hashable) and function in FUNCTIONS:
        return _rewritten(code, FUNCTIONS[function], name, arguments, named)
    if isinstance(function, Hashable) and function in STAND_INS:
        return _stood_in(code, STAND_INS[function], name, arguments, named)
    if (result := _call_bound(code, function, name, arguments, named)) is not None:
        return result
    if isinstance(function, functools._lru_cache_wrapper) and isinstance(function.__wrapped__, FunctionType):
        return inline(code, function.__wrapped__, arguments, named, cached=True)
    if isinstance(function, functools.partial | operator.itemgetter | operator.attrgetter):
        return _applied(code, function, arguments, named)
    if isinstance(function, FunctionType):
        return _inlined(code, function, arguments, named)
    if isinstance(function, type):
        return _constructed(code, function, arguments, named)
    raise Unsupported(f"a call to {name}()")


def _one_of_few(function: Any, given: list[Value]) -> int | None:
    """The place of an argument that is one of a few constants, where for each of them the call can be folded."""
    varying = [at for at, one in enumerate(given) if not isinstance(one, Const)]
    if len(varying) != 1 or not is_pure(function) or getattr(function, "__name__", "") in _GROWING:
        return None
    if isinstance(function, type):
        return None
    if isinstance(function, Hashable) and (function in FUNCTIONS or function in STAND_INS):
        return None
    one = given[varying[0]]
    return varying[0] if isinstance(one, Num) and one.kind == "atom" else None


def _call_bound(code: Code, function: Any, name: str, arguments: list[Value], named: Named) -> Value | None:
    """A method of a constant, or one that is reached through its class. None if it is neither."""
    owner = getattr(function, "__self__", None)
    if isinstance(function, MethodDescriptorType) and arguments:
        return cases(code, arguments[0], lambda one: _unbound(code, function, one, arguments[1:], named), many=0)
    if isinstance(owner, type) and (maker := model_member(owner, f"_{name}")):
        return _stood_in(code, maker.__func__, name, [Const(owner), *arguments], named)
    if isinstance(owner, type) and name == "_make" and len(arguments) == 1 and (names := field_names(owner)):
        return Rec(owner, tuple(unpacked(code, arguments[0], len(names))))
    if rewrite := rewritten_method(type(owner), name):
        return _rewritten(code, rewrite, name, [lift(owner), *arguments], named)
    if modelled := model_member(type(owner), name):
        return _stood_in(code, modelled, name, [lift(owner), *arguments], named)
    if isinstance(function, MethodType):
        return call(code, Const(function.__func__), [lift(owner), *arguments], named)
    return None


def _unbound(code: Code, function: Any, receiver: Value, arguments: list[Value], named: Named) -> Value:
    if class_of(receiver) is not function.__objclass__:
        raise Unsupported(f"a call to {function.__qualname__}()")
    return call(code, attribute(code, receiver, function.__name__), arguments, named)


def _stood_in(code: Code, stand_in: Any, name: str, arguments: list[Value], named: Named) -> Value:
    _require_form(stand_in, name, arguments, named)
    return inline(code, stand_in, arguments, named)


def _rewritten(code: Code, rewrite: Rewrite, name: str, arguments: list[Value], named: Named) -> Value:
    if arguments and isinstance(arguments[-1], Spread) and rewrite not in TAKE_A_SPREAD:
        raise Unsupported("`*` in this call, on a sequence whose length varies")
    _require_form(rewrite, name, [code, *arguments], named)
    return rewrite(code, *arguments, **named)


def _require_form(function: Any, name: str, arguments: list[Any], named: Named) -> None:
    try:
        signature_of(function).bind(*arguments, **named)
    except TypeError:
        raise Unsupported(f"this form of {name}()") from None


def _applied(code: Code, function: Any, arguments: list[Value], named: Named) -> Value:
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
    code: Code, function: FunctionType, arguments: list[Value], named: Named, deliver: Body | None = None
) -> Value:
    if not is_kernel(function) and str(function.__module__).partition(".")[0] in _NOT_INLINED:
        raise Unsupported(f"a call to {function.__module__}.{function.__name__}()")
    return inline(code, function, arguments, named, deliver)


def _each(code: Code, arguments: list[Value]) -> Value:
    """The intrinsic `each`. A method's every `return` feeds the loop, so the results need no common shape."""
    site = code.site
    callee, *rest = arguments

    def emit(body: Body) -> None:
        def deliver(items: Value) -> None:
            iterate(code, items, body)

        code.site = site
        if isinstance(callee, Const) and isinstance(getattr(callee.thing, "__func__", None), FunctionType):
            _inlined(code, callee.thing.__func__, [Const(callee.thing.__self__), *rest], {}, deliver)
        else:
            deliver(call(code, callee, rest, {}))

    return Lazy(emit, code.loops)


def _constructed(code: Code, cls: Any, arguments: list[Value], named: Named) -> Value:
    if maker := model_member(cls, "_new"):
        return _stood_in(code, maker.__func__, cls.__name__, [Const(cls), *arguments], named)
    if isinstance(cls, enum.EnumMeta) and len(arguments) == 1 and not issubclass(cls, enum.Flag):
        members = code.tables.derived("members", (cls,), lambda: {member.value: member for member in cast(Any, cls)})
        absent: Failure = "ValueError" if "_missing_" in vars(cls) else ValueError  # that hook may yet find a member
        return looked_up(code, members, arguments[0], None, absent)
    if is_plain_class(cls):
        return objects.constructed(code, cls, arguments, named)
    names = field_names(cls)
    if names is None or any(isinstance(one, Spread) for one in arguments):
        raise Unsupported(f"a call to {cls.__name__}()")
    if dataclasses.is_dataclass(cls):
        return Rec(cast(type, cls), tuple(objects.field_values(code, cls, arguments, named).values()))
    try:
        given = signature_of(cls).bind(*arguments, **named).arguments
    except TypeError:
        code.fail("TypeError")
    return Rec(cls, tuple(given.get(name) or lift(cls._field_defaults[name]) for name in names))


def _generated(code: Code, method: Generated, arguments: list[Value], named: Named) -> Value:
    this, *others = arguments
    if method.name == "__init__" and isinstance(this, Obj):
        return objects.initialised(code, method.cls, this, others, named)
    fields = dataclasses.fields(method.cls)
    if method.name == "__hash__":
        names = [field.name for field in fields if (field.compare if field.hash is None else field.hash)]
        return integer(hashed(code, Rec(tuple, tuple(attribute(code, this, name) for name in names))))
    if method.name == "__init__" or is_open(others[0]):
        raise Unsupported(f"this call to {method.name}()")
    if class_of(this) is not class_of(others[0]):
        return Const(NotImplemented)
    left, right = (
        Rec(tuple, tuple(attribute(code, one, field.name) for field in fields if field.compare)) for one in arguments
    )
    if method.name == "__eq__":
        return boolean(equal(code, left, right))
    return boolean(ordered(code, _RELATIONS[method.name], left, right))
