"""Special methods: those that a user wrote, those that `dataclass` made, and those of a built-in type's model."""

import dataclasses
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any

from zermelo.compiler.classes import is_written, lookup, model_member
from zermelo.compiler.frontend.values import NONE, Const, Num, Value, class_of, described, is_open
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.marks import MODELS
from zermelo.compiler.shapes import Unsupported

_GENERATED = ("__init__", "__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__")


@dataclasses.dataclass(frozen=True)
class Generated:
    """A method that `dataclass` made. It has no source, so it is compiled from the class's fields."""

    cls: Any
    name: str


def method_among(classes: tuple[type, ...], name: str) -> FunctionType | Generated | None:
    owner, member = lookup(classes, name)
    if not isinstance(member, FunctionType):
        return None
    if is_written(member):
        return member
    return Generated(owner, name) if name in _GENERATED and dataclasses.is_dataclass(owner) else None


def special(value: Value, name: str) -> FunctionType | Generated | None:
    cls = class_of(value)
    if isinstance(value, Num):
        return None
    return model_member(cls, name) if cls in MODELS else method_among(cls.__mro__, name)


def apply(code: Code, callee: Value, arguments: list[Value], named: dict[str, Value]) -> Value:
    from zermelo.compiler.frontend.calls import call  # every operation may be a call, and calls use every operation

    return call(code, callee, arguments, named)


def invoke(code: Code, function: Callable[..., Any] | Generated, /, *arguments: Value, **named: Value) -> Value:
    return apply(code, Const(function), list(arguments), named)


def caller(code: Code, function: Value) -> Callable[..., Value]:
    """A `key=` or mapped function; None is the identity."""
    site = code.site

    def applied(*items: Value) -> Value:
        code.site = (site, "applied")
        return items[0] if function == NONE else apply(code, function, list(items), {})

    return applied


def started(code: Code, generator: Callable[..., Any], *arguments: Value, site: Hashable = None) -> Value:
    """One of our own generators, as a coroutine. Calls that name one `site` share their code."""
    from zermelo.compiler.frontend.functions import start

    return start(code, generator, list(arguments), site or code.visit(code.site))


def ask(code: Code, value: Value, name: str, *arguments: Value) -> Value:
    """Call a special method that the value has to have."""
    method = special(value, name)
    if method is None:
        raise Unsupported(f"`{name}` of {described(value)}")
    return invoke(code, method, value, *arguments)


def by_either(code: Code, forward: str, backward: str, left: Value, right: Value, compares: bool) -> Value | None:
    """Ask the two sides of an operator in Python's order. None if neither has a method that gives an answer."""
    for method, one, other in _turns(forward, backward, left, right, compares):
        answer = invoke(code, method, one, other) if method else Const(NotImplemented)
        if not isinstance(answer, Const) or answer.thing is not NotImplemented:
            _require_an_answer(code, answer)
            return answer
    return None


def _turns(
    forward: str, backward: str, left: Value, right: Value, compares: bool
) -> list[tuple[FunctionType | Generated | None, Value, Value]]:
    own = special(left, forward)
    first, second = class_of(left), class_of(right)
    if first is second and not compares:
        return [(own, left, right)]

    reflected = special(right, backward)
    turns = [(own, left, right), (reflected, right, left)]
    if first is second or not issubclass(second, first) or not reflected:
        return turns

    # A subclass on the right goes first: always in a comparison, and in arithmetic if its method is its own.
    if compares:
        return turns[::-1]
    if not own or (first not in MODELS and reflected != special(left, backward)):
        raise Unsupported(f"an operator between {described(left)} and {described(right)}")
    return turns


def _require_an_answer(code: Code, answer: Value) -> None:
    from zermelo.compiler.builtins.ownership import identical  # which takes values apart by way of this module

    if is_open(answer):
        declined = identical(code, answer, Const(NotImplemented))
        code.require(code.negate(declined), "an operator that returned NotImplemented")
