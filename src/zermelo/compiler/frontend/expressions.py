"""Translates expressions, one method a kind of syntax."""

import ast
import inspect
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from zermelo.compiler.backend.code import Code, literal
from zermelo.compiler.backend.storage import copied, item_shape, new_list
from zermelo.compiler.builtins.arithmetic import OPERATORS, arithmetic
from zermelo.compiler.builtins.comparisons import equal, identical, ordered, truth
from zermelo.compiler.builtins.library import distinct
from zermelo.compiler.builtins.lists import collect
from zermelo.compiler.builtins.sequences import (
    contains,
    fresh,
    frozen,
    gathered,
    iterate,
    length,
    settled,
    sliced,
    subscript,
    unpacked,
)
from zermelo.compiler.builtins.standard_library import transposed
from zermelo.compiler.classes import acts_as_integer, field_names, special_method
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.calls import attribute, call
from zermelo.compiler.frontend.flow import cases, choose
from zermelo.compiler.frontend.scope import Scope
from zermelo.compiler.frontend.values import (
    NONE,
    Body,
    Const,
    Lazy,
    Rec,
    Value,
    boolean,
    class_of,
    described,
    exact,
    fields_of,
    is_open,
    is_scalar,
    lift,
    record,
)
from zermelo.compiler.shapes import Unsupported, join_all

_NAMES = {"JoinedStr": "an f-string", "DictComp": "a dict comprehension", "Try": "`try`", "With": "`with`"}


def unsupported(node: ast.AST) -> Unsupported:
    return Unsupported(_NAMES.get(type(node).__name__) or f"`{ast.unparse(node).splitlines()[0][:40]}`")


def binary(code: Code, name: str, left: Value, right: Value, wrapping: bool = False) -> Value:
    site = code.site
    if isinstance(left, Const) and isinstance(right, Const):
        result = fold(code, OPERATORS[name], left.thing, right.thing)
        return lift(result.thing, True) if wrapping and isinstance(result, Const) else fresh(code, result, site)
    if is_open(left):
        return cases(code, left, lambda one: binary(code, name, one, right, wrapping))
    if is_open(right):
        return cases(code, right, lambda one: binary(code, name, left, one, wrapping))
    if (own := _by_special_method(code, name, left, right)) is not None:
        return own
    for one in (left, right):
        if isinstance(one, Const) and is_scalar(one) and not (one.thing is None or acts_as_integer(one.thing)):
            if type(one.thing) is str and name not in ("Mult", "Mod"):
                code.fail("TypeError")
            raise Unsupported(f"arithmetic with {described(one)}")
    if is_scalar(left) and is_scalar(right):
        return arithmetic(code, name, left, right, wrapping)
    families = [tuple if issubclass(class_of(one), tuple) else class_of(one) for one in (left, right)]
    if name == "Add" and families[0] is families[1] and families[0] in (tuple, list):
        return _joined(code, families[0], [left, right])
    if name == "Mult" and {tuple, list} & set(families) and is_scalar(left) != is_scalar(right):
        items, times = (right, left) if is_scalar(left) else (left, right)
        count = exact(code, times)
        result = collect(code, site, lambda body: code.repeat(count, lambda _: iterate(code, items, body)))
        return result if list in families else frozen(code, result)
    if is_scalar(left) != is_scalar(right) and {tuple, list} & set(families):
        code.fail("TypeError")
    raise Unsupported(f"an operator between {described(left)} and {described(right)}")


def _by_special_method(code: Code, name: str, left: Value, right: Value) -> Value | None:
    """A record's own operator, or None if neither side has one."""
    word = OPERATORS[name].__name__.rstrip("_")
    forward, backward = special_method(class_of(left), f"__{word}__"), special_method(class_of(right), f"__r{word}__")
    if not forward and not backward:
        return None
    # Python's order of asking turns on subclasses, and on how a built-in type takes a record. Those are not modelled.
    if backward and class_of(left) is not class_of(right) and class_of(left) not in (int, bool):
        raise Unsupported(f"the method {backward.__qualname__}")
    if not forward and class_of(left) is class_of(right):
        raise Unsupported(f"an operator between two of {class_of(left).__name__}")
    result = call(code, Const(forward or backward), [left, right] if forward else [right, left], {})
    declined = identical(code, result, Const(NotImplemented))
    code.require(code.negate(declined), "an operator that returned NotImplemented")
    return result


def _contained(code: Code, container: Value, item: Value) -> str:
    def search(one: Value) -> Value:
        method = special_method(class_of(one), "__contains__")
        return boolean(truth(code, call(code, Const(method), [one, item], {})) if method else contains(code, one, item))

    return truth(code, cases(code, container, search))


def _joined(code: Code, cls: type, parts: list[Value]) -> Value:
    if cls is list:
        return new_list(code, code.cell(code.site), *parts)
    fields = [fields_of(part) for part in parts]
    if all(one is not None for one in fields):
        return record(tuple, [field for one in fields for field in one or ()])
    return copied(code, tuple, join_all(item_shape(code, part) for part in parts), parts)


def _known_length(code: Code, items: Value) -> int | None:
    return None if isinstance(items, Lazy) else literal(length(code, items))


def _left_for_star(callee: Value, node: ast.Call) -> int:
    """How many items a `*` must give, for the call to have just the arguments that it needs. Others then fault."""
    stars = sum(isinstance(argument, ast.Starred) for argument in node.args)
    function = callee.thing if isinstance(callee, Const) else None
    if stars == 1 and (
        isinstance(function, FunctionType | MethodType) or (isinstance(function, type) and field_names(function))
    ):
        named = {keyword.arg for keyword in node.keywords}
        parameters = [one for one in inspect.signature(function).parameters.values() if one.name not in named]
        if all(one.kind <= one.POSITIONAL_OR_KEYWORD and one.default is one.empty for one in parameters):
            return max(0, len(parameters) - len(node.args) + 1)
    raise Unsupported("`*` in this call, on a sequence whose length varies")


class Expressions(Scope):
    def value(self, node: ast.expr) -> Value:
        self.here(node)
        translate: Callable[[Any], Value] | None = getattr(self, f"_{type(node).__name__}", None)
        if translate is None:
            raise unsupported(node)
        return translate(node)

    def items(self, node: ast.expr) -> Value:
        """A value that is only looped over or searched, for which a list display needs no list."""
        return self._display(node, tuple) if isinstance(node, ast.List) else self.value(node)

    def condition(self, node: ast.expr) -> str:
        """The truth of an expression, whose operands then need no common type."""
        code = self.code
        if isinstance(node, ast.BoolOp):
            tests = [partial(self.condition, part) for part in node.values]
            return self._chain(tests, isinstance(node.op, ast.And))
        return truth(code, self.value(node))

    def _chain(self, tests: Sequence[Callable[[], str]], conjunction: bool) -> str:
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
        if node.target.id not in self.variables:
            raise Unsupported("`:=` inside a comprehension")
        value = self.value(node.value)
        self.bind(node.target.id, value)
        self.blur([node.target.id])  # it may sit under a short circuit
        return value

    def _Attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        self.here(node)
        return attribute(self.code, owner, node.attr, self.kernel)

    def _Subscript(self, node: ast.Subscript) -> Value:
        container, key = self.value(node.value), node.slice
        if isinstance(key, ast.Slice):
            lower, upper, step = (
                NONE if part is None else self.value(part) for part in (key.lower, key.upper, key.step)
            )
            self.here(node)
            return sliced(self.code, container, lower, upper, step)
        index = self.value(key)
        self.here(node)
        return subscript(self.code, container, index)

    def _BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        self.here(node)
        if type(node.op).__name__ not in OPERATORS:
            raise unsupported(node)
        return binary(self.code, type(node.op).__name__, left, right, self.kernel)

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        code = self.code
        if isinstance(node.op, ast.Not):
            return boolean(code.negate(self.condition(node.operand)))
        name, other, function = {
            ast.USub: ("Sub", 0, operator.neg),
            ast.UAdd: ("Add", 0, operator.pos),
            ast.Invert: ("BitXor", -1, operator.invert),
        }[type(node.op)]

        def apply(one: Value) -> Value:
            if isinstance(one, Const):
                return fold(code, function, one.thing)  # type: ignore[arg-type]
            if method := special_method(class_of(one), f"__{function.__name__}__"):
                return call(code, Const(method), [one], {})
            if not is_scalar(one):
                code.fail("TypeError")
            return binary(code, name, Const(other), one, self.kernel)

        return cases(code, self.value(node.operand), apply)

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
        code, operands = self.code, [self.value(node.left)]

        def link(name: str, right: ast.expr) -> str:
            operands.append(self.items(right) if name in ("In", "NotIn") else self.value(right))
            first, second = operands[-2:]
            self.here(node)
            if name in ("In", "NotIn"):
                holds = _contained(code, second, first)
            elif name in ("Eq", "NotEq", "Is", "IsNot"):
                holds = (equal if "Eq" in name else identical)(code, first, second)
            else:
                holds = ordered(code, name, first, second)
            return code.negate(holds) if "Not" in name else holds

        links = zip((type(op).__name__ for op in node.ops), node.comparators)
        return boolean(self._chain([partial(link, *pair) for pair in links], True))

    def _Call(self, node: ast.Call) -> Value:
        callee, arguments = self.value(node.func), list[Value]()
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                arguments.append(self.value(argument))
                continue
            items = self.value(argument.value)
            self.here(argument)
            count = _known_length(self.code, items)
            if count is None and callee == Const(zip) and len(node.args) == 1 and not node.keywords:
                return call(self.code, Const(transposed), [items], {})
            arguments += unpacked(self.code, items, _left_for_star(callee, node) if count is None else count)
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unsupported("`**` in a call")
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        self.here(node)
        return call(self.code, callee, arguments, named)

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
        return _joined(self.code, cls, parts)

    def _Tuple(self, node: ast.Tuple) -> Value:
        return self._display(node, tuple)

    def _List(self, node: ast.List) -> Value:
        return self._display(node, list)

    def _Set(self, node: ast.Set) -> Value:
        items = self._display(node, tuple)
        self.code.site = (self.code.site, "set")
        return distinct(self.code, items)

    def _Dict(self, node: ast.Dict) -> Value:
        pairs = [record(tuple, [self.value(key), self.value(item)]) for key, item in zip(node.keys, node.values) if key]
        table = record(tuple, pairs)
        if not isinstance(table, Const) or len(pairs) < len(node.keys):
            raise Unsupported("a dict that is not constant")
        return fold(self.code, dict, table.thing)

    def lazily(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Lazy:
        code, outermost = self.code, self.items(node.generators[0].iter)

        def emit(body: Body) -> None:
            self.here(node)
            inner = Expressions(code, self.function, (), self)

            def clause(depth: int, items: Value) -> None:
                def visit(item: Value) -> None:
                    inner.assign(node.generators[depth].target, item)
                    tests = [partial(inner.condition, test) for test in node.generators[depth].ifs]
                    code.when(inner._chain(tests, True) if tests else "true", proceed)

                def proceed() -> None:
                    if depth + 1 == len(node.generators):
                        body(inner.value(node.elt))
                    else:
                        clause(depth + 1, inner.items(node.generators[depth + 1].iter))

                iterate(code, items, visit)

            clause(0, outermost)

        return Lazy(emit, code.loops)

    _GeneratorExp = lazily

    def _ListComp(self, node: ast.ListComp) -> Value:
        return gathered(self.code, self.lazily(node), self.here(node))

    def _SetComp(self, node: ast.SetComp) -> Value:
        items = self.lazily(node)
        self.here(node)
        return distinct(self.code, items)

    def _Lambda(self, node: ast.Lambda) -> Value:
        from zermelo.compiler.frontend.statements import (
            closure,  # expressions and statements are defined in terms of each other
        )

        return closure(self, node)
