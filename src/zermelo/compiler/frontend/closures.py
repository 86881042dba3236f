"""A function together with what it reads from the scopes around it, and how that is passed at run time."""

import ast
import enum
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any

from zermelo.compiler.frontend.scope import Scope
from zermelo.compiler.frontend.source import Definition, captured
from zermelo.compiler.frontend.values import Const, Fn, Keywords, Named, Rec, Value
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import Unsupported

_DATA = (int, float, Fraction, str, tuple, list, set, frozenset, range, enum.Enum, type(None))

Leaves = Iterator[Value]


@dataclass
class Closure:
    """A function with the scope that it was defined in. One that is not nested has none."""

    function: FunctionType  # the outermost
    node: Definition
    scope: Scope | None
    signature: Signature
    cached: bool = False


@dataclass
class Default:
    """A nested function's default, which is a value and not a Python object."""

    value: Value


class KeptFunction:
    """Marks a record of what a function reads. Each such function has a subclass of its own."""

    __call__ = None


def written_signature(spec: ast.arguments, default_of: Callable[[ast.expr], Value]) -> Signature:
    defaults = [None] * (len(spec.posonlyargs) + len(spec.args) - len(spec.defaults)) + list(spec.defaults)
    groups: list[tuple[Any, list[ast.arg], list[Any]]] = [
        (Parameter.POSITIONAL_ONLY, spec.posonlyargs, defaults),
        (Parameter.POSITIONAL_OR_KEYWORD, spec.args, defaults[len(spec.posonlyargs) :]),
        (Parameter.VAR_POSITIONAL, [spec.vararg] if spec.vararg else [], [None]),
        (Parameter.KEYWORD_ONLY, spec.kwonlyargs, spec.kw_defaults),
        (Parameter.VAR_KEYWORD, [spec.kwarg] if spec.kwarg else [], [None]),
    ]

    parameters = []
    for kind, names, expressions in groups:
        for argument, expression in zip(names, expressions):
            default = Default(default_of(expression)) if expression else Parameter.empty
            parameters.append(Parameter(argument.arg, kind, default=default))
    return Signature(parameters)


class Lifting:
    """Takes values apart into `leaves`, which are passed at run time, and a `key`, which is all else about them.

    Each method returns a way to put its value together again from the leaves, in the same order.
    """

    def __init__(self, code: Code, as_value: Callable[[Code, Closure], Value], lasting: bool = False) -> None:
        self._code = code
        self._as_value = as_value
        self._lasting = lasting  # whether the callee runs on while its caller does
        self.key: list[Hashable] = []
        self.leaves: list[Value] = []
        self._met: set[tuple[int, int]] = set()
        self._remade: dict[tuple[int, int], Closure] = {}

    def of_call(self, callee: Closure, arguments: Named) -> Callable[[Leaves], tuple[Closure, Named]]:
        make_callee = self.of_closure(callee)
        makers = {name: self._of_value(value) for name, value in arguments.items()}
        return lambda leaves: (make_callee(leaves), {name: make(leaves) for name, make in makers.items()})

    def _of_value(self, value: Value) -> Callable[[Leaves], Value]:
        if isinstance(value, Fn) and isinstance(value.source, Closure):
            make = self.of_closure(value.source)
            return lambda leaves: self._as_value(self._code, make(leaves))
        if isinstance(value, Const) and not isinstance(value.thing, _DATA):
            self._code.tables.keep_alive([value.thing])
            self.key.append(id(value.thing))
            return lambda _: value
        if isinstance(value, Rec) and value.cls is Keywords:
            raise Unsupported("`**` in a recursive function")
        self.key.append("leaf")
        self.leaves.append(value)
        return next

    def of_closure(self, callee: Closure) -> Callable[[Leaves], Closure]:
        name, scope = (id(callee.node), id(callee.function)), callee.scope
        self.key.append(name)
        if name in self._met:
            return lambda _: self._remade[name]
        self._met.add(name)

        names = captured(callee.function, callee.node) if scope else ()
        found = {free: held for free in names if scope and (held := scope.capture(free, self._lasting))}
        self.key.append(tuple((free, is_shared) for free, (_, is_shared) in found.items()))
        makers = {free: self._of_value(value) for free, (value, _) in found.items()}
        defaults = {
            one.name: self._of_value(one.default.value)
            for one in callee.signature.parameters.values()
            if isinstance(one.default, Default)
        }

        def remake(leaves: Leaves) -> Closure:
            own = Scope(self._code, callee.function, None, None) if scope else None
            remade = self._remade[name] = replace(callee, scope=own)
            for free, make in makers.items():
                assert own
                own.adopt(free, make(leaves), shared=found[free][1])
            parameters = [
                one.replace(default=Default(defaults[one.name](leaves))) if one.name in defaults else one
                for one in callee.signature.parameters.values()
            ]
            remade.signature = Signature(parameters)
            return remade

        return remake
