"""The least and the most that `score` can return, read from its source. What is not understood has no bound."""

import ast
import builtins
import enum
import itertools
import math
import operator
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from zermelo.compiler.frontend.source import definition, own_nodes
from zermelo.compiler.shapes import Unsupported
from zermelo.model.numbers import approximate, exact
from zermelo.model.rules import Rules

_DEEPEST = 4  # calls
_MOST_VALUES, _MOST_ROUNDS = 64, 3
_UNKNOWN = object()
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_DIVISIONS = {ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv}


class Range(NamedTuple):
    least: Any = -math.inf
    most: Any = math.inf
    rounded: bool = False  # whether it may be a float, on which arithmetic is not exact
    values: tuple[Any, ...] | None = None  # all that it can be, where they are few

    @property
    def ends(self) -> tuple[Any, Any]:
        return self.least, self.most


class _Circular(Exception):
    """The local variable that it names was read while nothing is known of it yet."""


_ANYTHING, _A_TRUTH = Range(), Range(0, 1, values=(False, True))


def score_range(rules: Rules) -> tuple[Fraction | None, Fraction | None]:
    """It always holds 0, which endless play pays."""
    if not rules.scored or rules.stepped or rules.from_data:
        return None, None
    found = _union([_returned(type(rules.game).score, rules.game, 0), Range(0, 0)])  # type: ignore[attr-defined]
    least, most = (None if abs(end) == math.inf else Fraction(exact(end)) for end in found.ends)
    return least, most


def rough_score_range(rules: Rules) -> tuple[float, float]:
    least, most = score_range(rules)
    return -math.inf if least is None else approximate(least), math.inf if most is None else approximate(most)


def _union(ranges: list[Range]) -> Range:
    leasts, mosts, rounded, lists = zip(*ranges or [_ANYTHING])
    values = {(type(value), value): value for own in lists for value in own or ()}
    are_few = None not in lists and len(values) <= _MOST_VALUES
    return Range(min(leasts), max(mosts), any(rounded), tuple(values.values()) if are_few else None)


def _tried(operation: Any, operands: list[Range]) -> Range | None:
    """On every value that the operands can have, which leaves the rounding to Python. None if those are not known."""
    lists = [operand.values or () for operand in operands]
    if not 0 < math.prod(map(len, lists)) <= _MOST_VALUES**2:
        return None
    try:
        return _union([_of_constant(operation(*values)) for values in itertools.product(*lists)])
    except (ArithmeticError, TypeError, ValueError):
        return None


def _of_constant(thing: Any) -> Range:
    if isinstance(thing, enum.IntEnum):
        return Range(thing.numerator, thing.numerator, values=(thing,))
    if type(thing) in (int, bool, Fraction) or (type(thing) is float and math.isfinite(thing)):
        return Range(thing + 0, thing + 0, type(thing) is float, (thing,))
    return _ANYTHING


def _returned(function: Any, game: object | None, depth: int) -> Range:
    """With `game`, the function is one of its methods."""
    if type(function) is not FunctionType or depth > _DEEPEST:
        return _ANYTHING
    try:
        return _Body(function, game, depth).returned()
    except Unsupported:
        return _ANYTHING


class _Body:
    def __init__(self, function: FunctionType, game: object | None, depth: int) -> None:
        self._function, self._game, self._depth = function, game, depth
        self._node = definition(function)
        code = function.__code__
        self._locals = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        self._itself = code.co_varnames[0] if game is not None and code.co_argcount else None
        self._assumed: dict[str, Range | None] = {}  # of the locals that are being worked out

    def returned(self) -> Range:
        if isinstance(self._node, ast.Lambda):
            return self._range(self._node.body)
        returns = [node.value for node in own_nodes(self._node) if isinstance(node, ast.Return)]
        return _union([self._range(value) for value in returns])

    def _range(self, node: ast.expr | None) -> Range:
        match node:
            case ast.IfExp(_, one, other):
                return _union([self._range(one), self._range(other)])
            case ast.BoolOp(_, values):
                return _union([self._range(value) for value in values])
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return _A_TRUTH
            case ast.UnaryOp(ast.USub(), operand):
                found = self._range(operand)
                return _tried(operator.neg, [found]) or Range(-found.most, -found.least, found.rounded)
            case ast.BinOp(left, kind, right) if type(kind) in _ARITHMETIC:
                operation, operands = _ARITHMETIC[type(kind)], [self._range(left), self._range(right)]
                return _tried(operation, operands) or _combined(operation, *operands)
            case ast.BinOp(left, kind, right) if type(kind) in _DIVISIONS:
                return _tried(_DIVISIONS[type(kind)], [self._range(left), self._range(right)]) or _ANYTHING
            case ast.Subscript(ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts)):
                return _union([self._range(part) for part in parts])
            case ast.Subscript(table) if type(rows := self._constant(table)) is tuple:
                return _union([_of_constant(part) for part in rows])
            case ast.Call(callee, arguments, []):
                return self._called(callee, arguments)
            case ast.Name(name) if name in self._locals:
                return self._local(name)
        return _of_constant(self._constant(node))

    def _constant(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name not in self._locals:
                return self._function.__globals__.get(name, getattr(builtins, name, _UNKNOWN))
            case ast.Attribute(ast.Name(owner), name) if owner == self._itself and not self._bindings(owner):
                return getattr(self._game, name, _UNKNOWN)
            case ast.Attribute(owner, name):
                thing = self._constant(owner)
                if isinstance(thing, ModuleType | enum.EnumType) or (isinstance(thing, enum.Enum) and name == "value"):
                    return getattr(thing, name, _UNKNOWN)
        return _UNKNOWN

    def _called(self, callee: ast.expr, arguments: list[ast.expr]) -> Range:
        function, ranges = self._constant(callee), [self._range(argument) for argument in arguments]
        if not callable(function):
            return _ANYTHING
        if function in (bool, any, all):
            return _A_TRUTH
        if function is Fraction and len(arguments) == 1 and type(text := self._constant(arguments[0])) is str:
            ranges = [Range(values=(text,))]
        if function in (int, float, abs, Fraction, min, max) and (found := _tried(function, ranges)):
            return found
        if function in (int, float) and len(ranges) == 1 and all(type(end) is int for end in ranges[0].ends):
            is_small = max(map(abs, ranges[0].ends)) < 1 << 53
            return Range(*ranges[0].ends, rounded=function is float) if is_small else _ANYTHING
        if function in (min, max) and len(ranges) > 1 and not any(isinstance(one, ast.Starred) for one in arguments):
            leasts, mosts, rounded, _ = zip(*ranges)
            return Range(function(leasts), function(mosts), any(rounded) or _ANYTHING in ranges)
        if getattr(function, "__self__", _UNKNOWN) is self._game:
            return _returned(function.__func__, self._game, self._depth + 1)
        return _returned(function, None, self._depth + 1)

    def _bindings(self, name: str) -> list[ast.AST]:
        """Every node, at any depth, that may give the name a value."""
        inside = itertools.chain.from_iterable(map(ast.walk, _statements(self._node)))
        return [node for node in inside if _binds(node, name)]

    def _local(self, name: str) -> Range:
        """Known only where it is never set but by `name = ...`."""
        if name in self._assumed:
            if (assumed := self._assumed[name]) is None:
                raise _Circular(name)
            return assumed
        plain = [
            node.value
            for node in own_nodes(self._node)
            if isinstance(node, ast.Assign) and [getattr(target, "id", None) for target in node.targets] == [name]
        ]
        is_given = any(isinstance(node, ast.arg) and node.arg == name for node in ast.walk(self._node.args))
        if is_given or len(plain) != len(self._bindings(name)):
            return _ANYTHING
        try:
            return self._closed(name, plain)
        finally:
            del self._assumed[name]

    def _closed(self, name: str, values: list[ast.expr]) -> Range:
        """A range that no assignment leaves, where one such as `v = -v` reads the variable itself."""
        self._assumed[name] = None
        firsts = []  # of the assignments that do not read it
        for value in values:
            try:
                firsts.append(self._range(value))
            except _Circular as circle:
                if circle.args[0] != name:
                    raise
        found = _union(firsts)
        if len(firsts) == len(values):
            return found

        for _ in range(_MOST_ROUNDS):
            self._assumed[name] = earlier = found
            found = _union([earlier, *map(self._range, values)])
            if _is_alike(found, earlier):
                return found
        return _ANYTHING


def _is_alike(wider: Range, earlier: Range) -> bool:
    has_as_many = len(wider.values or ()) == len(earlier.values or ())
    return wider.ends == earlier.ends and wider.rounded == earlier.rounded and has_as_many


def _statements(node: Any) -> list[ast.AST]:
    return [node.body] if isinstance(node, ast.Lambda) else node.body


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and not isinstance(node.ctx, ast.Load)
    names = (getattr(node, field, None) for field in ("name", "asname", "rest"))
    return name in names or (isinstance(node, ast.Nonlocal) and name in node.names)


def _combined(operation: Any, left: Range, right: Range) -> Range:
    if left.rounded or right.rounded or any(abs(end) == math.inf for end in (*left.ends, *right.ends)):
        return _ANYTHING
    corners = [operation(one, other) for one in left.ends for other in right.ends]
    return Range(min(corners), max(corners))
