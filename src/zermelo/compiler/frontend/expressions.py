"""Translates expressions, one method a kind of syntax."""

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from inspect import Signature
from typing import Any

from zermelo.compiler.builtins.comparisons import equal, ordered, truth
from zermelo.compiler.builtins.formatting import as_source, as_string, concatenated, formatted
from zermelo.compiler.builtins.hashes import is_simple
from zermelo.compiler.builtins.indexing import sliced, subscript, unpacked
from zermelo.compiler.builtins.operators import binary, joined, unary
from zermelo.compiler.builtins.ownership import identical
from zermelo.compiler.builtins.searching import contains
from zermelo.compiler.builtins.sequences import fresh, gathered, iterate, length, settled, source_of
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.attributes import attribute, inherited_attribute
from zermelo.compiler.frontend.call_sites import CallSites, is_super
from zermelo.compiler.frontend.closures import Closure
from zermelo.compiler.frontend.flow import choose
from zermelo.compiler.frontend.functions import closure, started_closure
from zermelo.compiler.frontend.protocols import ask, invoke, special
from zermelo.compiler.frontend.source import as_function, literal_set, read_before_its_loop, unsupported
from zermelo.compiler.frontend.values import (
    NONE,
    UNKNOWN,
    Body,
    Const,
    Display,
    Keywords,
    Rec,
    Value,
    boolean,
    class_of,
    iterator,
    lift,
    record,
)
from zermelo.compiler.ir.operands import I1, Operand, Parameter
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.runtime.sets import all_in
from zermelo.compiler.shapes import Unsupported

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp

_SHORT_LOOP = 64


class Expressions(CallSites):
    def value(self, node: ast.expr) -> Value:
        return self._translated(node, getattr(self, f"_{type(node).__name__}", None))

    def _translated(self, node: ast.expr, translate: Callable[[Any], Value] | None) -> Value:
        found: Value = UNKNOWN

        def emit() -> None:
            nonlocal found
            self.here(node)
            if translate is None:
                raise unsupported(node)
            found = translate(node)

        self.guarded(emit)
        if found is UNKNOWN:
            self.code.unknowns += 1
        return found

    def items(self, node: ast.expr) -> Value:
        """A value that is only read, for which a display needs no new list, set or dict."""
        if isinstance(node, ast.Set) and (members := literal_set(self.function, node)) is not None:
            return Const(members)
        if isinstance(node, ast.Dict):
            return self._translated(node, self._table)
        if isinstance(node, ast.List):
            return self._translated(node, partial(self._display, cls=tuple))
        return self.value(node)

    def condition(self, node: ast.expr) -> Operand:
        """The truth of an expression, whose operands then need no common type."""
        code = self.code
        if isinstance(node, ast.BoolOp):
            tests = [partial(self.condition, part) for part in node.values]
            return self._chain(tests, isinstance(node.op, ast.And))
        value = self.value(node)
        return Parameter(I1, "unknown") if value is UNKNOWN else truth(code, value)

    def _chain(self, tests: Sequence[Callable[[], Operand]], conjunction: bool) -> Operand:
        first = tests[0]()
        if len(tests) == 1:
            return first
        go_on = first if conjunction else self.code.negate(first)
        rest = choose(
            self.code, go_on, lambda: boolean(self._chain(tests[1:], conjunction)), lambda: Const(not conjunction)
        )
        return truth(self.code, rest)

    def assign(self, target: ast.expr, value: Value) -> None:
        self.here(target)
        if isinstance(target, ast.Name):
            self.bind(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            star = next((index for index, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
            for part, item in zip(target.elts, unpacked(self.code, value, len(target.elts), star)):
                self.assign(part.value if isinstance(part, ast.Starred) else part, item)
        else:
            raise unsupported(target)

    def _Constant(self, node: ast.Constant) -> Value:
        return lift(node.value, self.kernel)

    def _Name(self, node: ast.Name) -> Value:
        return self.read(node.id)

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        value = self.value(node.value)
        owner = self.owner_of(node.target.id)
        owner.bind(node.target.id, value)
        owner.blur([node.target.id])  # it may sit under a short circuit
        return value

    def _Attribute(self, node: ast.Attribute) -> Value:
        if is_super(node.value) and self.node and "__class__" in self.function.__code__.co_freevars:
            after = self.read("__class__")
            first = (*self.node.args.posonlyargs, *self.node.args.args)[0]
            assert isinstance(after, Const)
            return inherited_attribute(self.code, self.read(first.arg), after.thing, node.attr)
        owner = self.value(node.value)
        self.here(node)
        return attribute(self.code, owner, self.mangled(node.attr), self.kernel)

    def ends(self, key: ast.Slice) -> list[Value]:
        return [NONE if part is None else self.value(part) for part in (key.lower, key.upper, key.step)]

    def _Subscript(self, node: ast.Subscript) -> Value:
        key = node.slice
        container = self.items(node.value) if isinstance(node.value, ast.Dict) else self.value(node.value)
        if isinstance(key, ast.Slice):
            lower, upper, step = self.ends(key)
            self.here(node)
            return sliced(self.code, container, lower, upper, step)
        index = self.value(key)
        self.here(node)
        return subscript(self.code, container, index)

    def _BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        self.here(node)
        return binary(self.code, type(node.op).__name__, left, right, self.kernel)

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        code = self.code
        if isinstance(node.op, ast.Not):
            return boolean(code.negate(self.condition(node.operand)))
        operand = self.value(node.operand)
        self.here(node)
        return unary(code, type(node.op).__name__, operand, self.kernel)

    def _BoolOp(self, node: ast.BoolOp, start: int = 0) -> Value:
        first = self.value(node.values[start])
        if start + 1 == len(node.values):
            return first
        holds = truth(self.code, first)
        go_on = holds if isinstance(node.op, ast.And) else self.code.negate(holds)
        return choose(self.code, go_on, lambda: self._BoolOp(node, start + 1), lambda: first)

    def _IfExp(self, node: ast.IfExp) -> Value:
        return choose(
            self.code, self.condition(node.test), lambda: self.value(node.body), lambda: self.value(node.orelse)
        )

    def _Compare(self, node: ast.Compare) -> Value:
        left = self.value(node.left)

        def link(operator: ast.cmpop, operand: ast.expr) -> Operand:
            nonlocal left
            right = self.items(operand) if isinstance(operator, ast.In | ast.NotIn) else self.value(operand)
            self.here(node)
            holds = _compared(self.code, operator, left, right)
            left = right
            return holds

        return boolean(self._chain([partial(link, *pair) for pair in zip(node.ops, node.comparators)], True))

    def _display(self, node: ast.Tuple | ast.List | ast.Set, cls: type) -> Value:
        parts: list[Value] = []
        for element in node.elts:
            if isinstance(element, ast.Starred):
                items = settled(self.code, self.value(element.value))
                plain = issubclass(class_of(items), tuple)
                parts.append(items if plain else gathered(self.code, items, self.here(element)))
            else:
                parts.append(Rec(tuple, (self.value(element),)))
        self.here(node)
        return joined(self.code, cls, parts)

    def _Tuple(self, node: ast.Tuple) -> Value:
        return self._display(node, tuple)

    def _List(self, node: ast.List) -> Value:
        return self._display(node, list)

    def _Set(self, node: ast.Set) -> Value:
        code = self.code
        members = literal_set(self.function, node)
        if members is not None and len(node.elts) > 2:
            return invoke(code, set, Const(members))
        if not any(isinstance(element, ast.Starred) for element in node.elts):
            parts = tuple(map(self.value, node.elts))
            name = code.visit(self.here(node))
            if name in code.inference.listed("kept") or not all(is_simple(code, part) for part in parts):
                return invoke(code, set, record(tuple, list(parts)))
            return Display(code, parts, name)
        result = invoke(code, set)
        for element in node.elts:
            if isinstance(element, ast.Starred):
                ask(code, result, "update", self.value(element.value))
            else:
                ask(code, result, "add", self.value(element))
        return result

    def _table(self, node: ast.Dict) -> Value:
        """A dict display, which is a constant if all that is in it is."""
        code = self.code
        parts: Iterable[Any] = (
            (key and self.value(key), self.value(item)) for key, item in zip(node.keys, node.values)
        )
        if all(node.keys):  # a `**` takes what its dict holds before any later part is worked out
            parts = list(parts)
            self.here(node)
            if all(isinstance(key, Const) and isinstance(item, Const) for key, item in parts):
                return fold(code, dict, tuple((key.thing, item.thing) for key, item in parts))
        self.here(node)
        result = invoke(code, dict)
        for key, item in parts:
            self.here(node)
            if key:
                ask(code, result, "__setitem__", key, item)
            elif isinstance(item, Rec) and item.cls is Keywords:
                ask(code, result, "update", Rec(tuple, item.fields))
            else:
                code.require(truth(code, invoke(code, isinstance, item, Const(dict))), "TypeError")
                ask(code, result, "update", item)
        return result

    def _Dict(self, node: ast.Dict) -> Value:
        return fresh(self.code, self._table(node), self.here(node))

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        return concatenated(self.code, [self.value(part) for part in node.values])

    def _FormattedValue(self, node: ast.FormattedValue) -> Value:
        value = self.value(node.value)
        if node.conversion == ord("a"):
            raise unsupported(node)
        if node.conversion == ord("s"):
            value = as_string(self.code, value)
        elif node.conversion == ord("r"):
            value = as_source(self.code, value)
        return formatted(self.code, value, self.value(node.format_spec) if node.format_spec else Const(""))

    def go_through(self, items: Value, visit: Body) -> None:
        """A loop of the user's over a range may be very long, so it can be told to end."""
        count = length(self.code, items) if self.users and class_of(items) is range else 0
        if isinstance(count, int) and count <= _SHORT_LOOP:
            iterate(self.code, items, visit)
            return

        def visit_if_allowed(item: Value) -> None:
            arena.allow_spin(self.code, count)
            visit(item)

        iterate(self.code, items, visit_if_allowed)

    def lazily(self, node: Comprehension) -> Value:
        if name := read_before_its_loop(node):
            raise Unsupported(f"`{name}`, which a comprehension reads before its own loop over it")
        code = self.code
        outermost = self.items(node.generators[0].iter)
        if isinstance(node, ast.GeneratorExp) and outermost is not UNKNOWN and special(outermost, "__iter__"):
            outermost = source_of(code, outermost)

        def emit(body: Body) -> None:
            code.site = code.visit(self.here(node))
            Expressions(code, self.function, None, self, node)._clauses(node, 0, outermost, body)

        def start() -> Value:
            assert isinstance(node, ast.GeneratorExp)
            if any(isinstance(child, ast.NamedExpr) for child in ast.walk(node)):
                raise Unsupported("`:=` in a generator that is kept")
            callee = Closure(self.function, as_function(node), self, Signature())
            return started_closure(code, callee, {".0": outermost}, code.visit(self.here(node)))

        self.here(node)
        return iterator(code, emit, start if isinstance(node, ast.GeneratorExp) else None)

    _GeneratorExp = lazily

    def _clauses(self, node: Comprehension, depth: int, items: Value, body: Body) -> None:
        """The loops of a comprehension from one of them inward, in the comprehension's own scope."""
        clause = node.generators[depth]

        def proceed() -> None:
            if depth + 1 == len(node.generators):
                body(self._element(node))
            else:
                self._clauses(node, depth + 1, self.items(node.generators[depth + 1].iter), body)

        def visit(item: Value) -> None:
            self.assign(clause.target, item)
            tests = [partial(self.condition, test) for test in clause.ifs]
            self.code.when(self._chain(tests, True) if tests else True, proceed)

        self.go_through(items, visit)

    def _ListComp(self, node: ast.ListComp) -> Value:
        return gathered(self.code, self.lazily(node), self.here(node))

    def _element(self, node: Comprehension) -> Value:
        if isinstance(node, ast.DictComp):
            return Rec(tuple, (self.value(node.key), self.value(node.value)))
        return self.value(node.elt)

    def _SetComp(self, node: ast.SetComp | ast.DictComp) -> Value:
        items = self.lazily(node)
        self.here(node)
        return invoke(self.code, set if isinstance(node, ast.SetComp) else dict, items)

    _DictComp = _SetComp

    def _Lambda(self, node: ast.Lambda) -> Value:
        return closure(self, node, self.value)


def _compared(code: Code, operator: ast.cmpop, left: Value, right: Value) -> Operand:
    if isinstance(left, Display) and isinstance(operator, ast.LtE) and class_of(right) in (set, frozenset):
        return truth(code, invoke(code, all_in, Rec(tuple, left.members), right))
    if isinstance(operator, ast.In | ast.NotIn):
        holds = contains(code, right, left)
    elif isinstance(operator, ast.Eq | ast.NotEq):
        holds = equal(code, left, right)
    elif isinstance(operator, ast.Is | ast.IsNot):
        holds = identical(code, left, right)
    else:
        holds = ordered(code, type(operator).__name__, left, right)
    return code.negate(holds) if isinstance(operator, ast.NotIn | ast.NotEq | ast.IsNot) else holds
