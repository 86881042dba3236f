"""Calls to functions that have source. They are inlined, unless they are recursive or marked as routines."""

import ast
import functools
import inspect
from collections.abc import Callable, Hashable
from dataclasses import replace
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any

from zermelo.compiler.builtins.operators import joined
from zermelo.compiler.folding import likeness
from zermelo.compiler.frontend.closures import Closure, Default, KeptFunction, Lifting, written_signature
from zermelo.compiler.frontend.memo import memoised
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.routines import coroutine, recursive, shared
from zermelo.compiler.frontend.scope import Scope
from zermelo.compiler.frontend.source import Definition, definition, is_generator, only_passes_on
from zermelo.compiler.frontend.values import (
    NONE,
    Body,
    Const,
    Display,
    Fn,
    Keywords,
    Lazy,
    Named,
    Rec,
    Spread,
    Unknown,
    Value,
    class_of,
    iterator,
    lift,
    record,
    shape_of,
)
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.marks import is_kernel, is_routine
from zermelo.compiler.shapes import Unsupported
from zermelo.model.libraries import is_users_file

_CACHED_TOLL = 32  # a cached function that is nested has no cache when compiled, so it is given up on sooner
_LARGE, _WASTEFUL = 600, 2000  # instructions; a large function whose copies add that many is written once, and called
_MAX_NESTING = 12  # times that one of our own functions is inlined within itself, as for a dict of dicts


@functools.lru_cache(maxsize=2048)
def signature_of(function: Any) -> Signature:
    return inspect.signature(function, follow_wrapped=False)


def inline(
    code: Code,
    function: FunctionType,
    given: list[Value],
    named: Named,
    deliver: Body | None = None,
    cached: bool = False,
) -> Value:
    """Emit a call. With `deliver`, each value that the function returns goes there, and the call gives None."""
    callee = Closure(function, definition(function), None, signature_of(function), cached)
    arguments = _bound(code, callee, given, named)
    if is_routine(function) and _have_shapes(code, arguments):
        return shared(
            code, function, list(arguments.values()), lambda *own: _inlined(code, callee, dict(zip(arguments, own)))
        )
    return _called(code, callee, arguments, deliver)


def start(code: Code, generator: Any, given: list[Value], site: Hashable) -> Value:
    callee = Closure(generator, definition(generator), None, signature_of(generator))
    return started_closure(code, callee, _bound(code, callee, given, {}), site)


def closure(scope: Scope, node: Definition, default_of: Callable[[ast.expr], Value], cached: bool = False) -> Value:
    code = scope.code
    callee = Closure(scope.function, node, scope, written_signature(node.args, default_of), cached)
    name = code.visit((scope.path, id(node)))
    if name in code.inference.listed("kept"):
        return _as_record(code, callee)
    return replace(_as_value(code, callee), name=name)


def _as_record(code: Code, callee: Closure) -> Rec:
    """A function that is kept: a record of what it reads, with a class of its own."""
    lifting = Lifting(code, _as_value, lasting=True)
    make = lifting.of_closure(callee)
    cls = _closure_class(code.inference.number("closures", tuple(lifting.key)))
    code.closures[cls] = lambda fields: _as_value(code, make(iter(fields)))
    return Rec(cls, tuple(lifting.leaves))


@functools.cache
def _closure_class(number: int) -> type:
    return type("function", (KeptFunction,), {})


def _as_value(code: Code, callee: Closure) -> Fn:
    return Fn(
        lambda given, named: _called(code, callee, _bound(code, callee, given, named), None), callee, callee.signature
    )


def _bound(code: Code, callee: Closure, given: list[Value], named: Named) -> Named:
    spread = given[-1].items if given and isinstance(given[-1], Spread) else None
    kinds = [one.kind for one in callee.signature.parameters.values()]
    if spread and (Parameter.VAR_POSITIONAL not in kinds or kinds.index(Parameter.VAR_POSITIONAL) >= len(given)):
        raise Unsupported("`*` in this call, on a sequence whose length varies")
    try:
        passed = callee.signature.bind(*given, **named).arguments
    except TypeError:
        code.fail("TypeError")
    arguments = {}
    for name, parameter in callee.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            pairs = tuple(Rec(tuple, (Const(key), value)) for key, value in passed.get(name, {}).items())
            bare = not _is_users(callee) or only_passes_on(callee.node, name)
            arguments[name] = Rec(Keywords, pairs) if bare else invoke(code, dict, Rec(tuple, pairs))
        elif parameter.kind is parameter.VAR_POSITIONAL:
            rest = list(passed.get(name, ()))
            arguments[name] = joined(code, tuple, [record(tuple, rest[:-1]), spread]) if spread else record(tuple, rest)
        elif name in passed:
            arguments[name] = passed[name]
        else:
            default = parameter.default
            arguments[name] = default.value if isinstance(default, Default) else lift(default)
    return arguments


def _is_users(callee: Closure) -> bool:
    return is_users_file(callee.function.__code__.co_filename) and not is_kernel(callee.function)


def _have_shapes(code: Code, arguments: Named) -> bool:
    if any(isinstance(value, Lazy | Fn | Display) for value in arguments.values()):
        return False
    try:
        for value in arguments.values():
            shape_of(code, value)
    except Unsupported:
        return False
    return True


def _called(code: Code, callee: Closure, arguments: Named, deliver: Body | None) -> Value:
    nesting = code.context.inlining.count(callee.node)
    if nesting > _MAX_NESTING:
        raise Unsupported("very deep nesting")
    recurses = nesting > 0 and _is_users(callee)

    if is_generator(callee.node):
        result = started_closure(code, callee, arguments, None) if recurses else _generator(code, callee, arguments)
    elif recurses or _is_memoised(callee):
        result = _apart(code, callee, arguments)
    elif deliver or not _may_stand_apart(code, callee, arguments):
        return _inlined(code, callee, arguments, on_return=deliver)
    else:
        result = _inlined_if_small(code, callee, arguments)

    if not deliver:
        return result
    deliver(result)
    return NONE


def _generator(code: Code, callee: Closure, arguments: Named) -> Value:
    site = code.visit(code.site)

    def emit(body: Body) -> None:
        code.site = site
        _inlined(code, callee, arguments, on_yield=body)

    return iterator(code, emit, lambda: started_closure(code, callee, arguments, site))


def _is_memoised(callee: Closure) -> bool:
    return callee.cached and not callee.scope


def _is_data(value: Value) -> bool:
    if isinstance(value, Rec):
        return value.cls is not Keywords and all(map(_is_data, value.fields))
    return not isinstance(value, Lazy | Fn | Display | Unknown)


def _may_stand_apart(code: Code, callee: Closure, arguments: Named) -> bool:
    return _is_users(callee) and not callee.scope and not code.building and all(map(_is_data, arguments.values()))


def _inlined_if_small(code: Code, callee: Closure, arguments: Named) -> Value:
    """The time that LLVM takes grows faster than the code does. Constant arguments stay constants."""
    varying = {name: value for name, value in arguments.items() if not isinstance(value, Const)}
    outline = (likeness(one.thing) if isinstance(one, Const) else _outline(one) for one in arguments.values())
    code.tables.keep_alive(one.thing for one in arguments.values() if isinstance(one, Const))
    name = code.inference.number("calls", (callee.function, *outline))

    def body(*passed: Value) -> Value:
        return _inlined(code, callee, arguments | dict(zip(varying, passed)))

    if name in code.inference.listed("large") and not code.inference.listed("obstructed"):
        return recursive(code, (name, "large"), list(varying.values()), body, toll=0)

    before = code.written
    result = _inlined(code, callee, arguments)
    size = code.written - before
    if size > _LARGE and _is_data(result) and (result == NONE or not isinstance(result, Const)):
        code.inlined_lines[name] += size
        if code.inlined_lines[name] - size > _WASTEFUL:
            code.inference.number("large", name)
    return result


def _outline(value: Value) -> Hashable:
    return (value.cls, len(value.fields)) if isinstance(value, Rec) and value.cls is not tuple else class_of(value)


def _inlined(
    code: Code,
    callee: Closure,
    arguments: Named,
    on_yield: Body | None = None,
    on_return: Body | None = None,
) -> Value:
    from zermelo.compiler.frontend.statements import Statements  # calls and statements are defined by each other

    outer = code.context

    def returned(value: Value) -> None:
        assert on_return
        with code.inside(outer):
            on_return(value)

    code.site = code.visit((code.site, id(callee.node)))
    with code.inside(replace(outer, inlining=(*outer.inlining, callee.node))):
        frame = Statements(code, callee.function, callee.node, callee.scope)
        return frame.run(arguments, on_yield, returned if on_return else None)


def _apart(code: Code, callee: Closure, arguments: Named) -> Value:
    """A recursive or cached call. What the function reads from the scopes around it is passed as more arguments."""
    lifting = Lifting(code, _as_value)
    remade = lifting.of_call(callee, arguments)

    def body(*passed: Value) -> Value:
        compute = functools.partial(_inlined, code, *remade(iter(passed)))
        return memoised(code, tuple(lifting.key), list(passed), compute) if _is_memoised(callee) else compute()

    toll = _CACHED_TOLL if callee.cached and callee.scope else 1
    return recursive(code, tuple(lifting.key), lifting.leaves, body, toll)


def started_closure(code: Code, callee: Closure, arguments: Named, site: Hashable) -> Value:
    """A generator as a coroutine. All the calls with one `site` share it."""
    lifting = Lifting(code, _as_value, lasting=True)
    remade = lifting.of_call(callee, arguments)

    def body(passed: list[Value], give: Body) -> None:
        _inlined(code, *remade(iter(passed)), on_yield=give)

    return coroutine(code, (site, *lifting.key), lifting.leaves, body)
