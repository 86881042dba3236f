"""Translates statements, and inlines whole functions."""

import ast
import inspect
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from zermelo.compiler.backend.code import Code, Label
from zermelo.compiler.backend.storage import store
from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.comparisons import equal, identical, truth
from zermelo.compiler.builtins.library import extended
from zermelo.compiler.builtins.sequences import iterate, length, subscript, unpacked
from zermelo.compiler.classes import is_collection
from zermelo.compiler.frontend.calls import attribute
from zermelo.compiler.frontend.expressions import Expressions, binary, unsupported
from zermelo.compiler.frontend.flow import Merge, cases
from zermelo.compiler.frontend.scope import Scope
from zermelo.compiler.frontend.source import Definition, assigned, definition, is_generator
from zermelo.compiler.frontend.values import (
    NONE,
    Array,
    Body,
    Const,
    Fn,
    Lazy,
    Lst,
    Ref,
    Seq,
    Value,
    boolean,
    class_of,
    described,
    exact,
    integer,
    lift,
    record,
)
from zermelo.compiler.shapes import Unsupported, size_of

MAX_SPINS = 1 << 28  # a longer loop in the rules goes to the interpreter, where Ctrl-C can stop it


def inline(
    code: Code, function: FunctionType, given: list[Value], named: dict[str, Value], deliver: Body | None
) -> Value:
    """Emit a call. With `deliver`, each value that the function returns goes there, and the call gives None."""
    try:
        bound = inspect.signature(function, follow_wrapped=False).bind(*given, **named)
    except TypeError:
        code.fail("TypeError")
    arguments = {}
    for name, parameter in bound.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            raise Unsupported(f"`**{name}` in {function.__name__}()")
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments[name] = record(tuple, list(bound.arguments.get(name, ())))
        else:
            arguments[name] = bound.arguments.get(name) or lift(parameter.default)
    return _invoke(code, function, definition(function), None, arguments, deliver)


def closure(scope: Expressions, node: Definition) -> Fn:
    spec = node.args
    if spec.vararg or spec.kwarg or spec.kwonlyargs or getattr(node, "decorator_list", None):
        raise unsupported(node)
    names = [one.arg for one in (*spec.posonlyargs, *spec.args)]
    defaults = dict(zip(reversed(names), reversed([scope.value(default) for default in spec.defaults])))

    def apply(given: list[Value], named: dict[str, Value]) -> Value:
        arguments = {**defaults, **dict(zip(names, given)), **named}
        if len(given) > len(names) or set(arguments) != set(names):
            scope.code.fail("TypeError")
        return _invoke(scope.code, scope.function, node, scope, arguments, None)

    return Fn(apply)


def _invoke(
    code: Code,
    function: FunctionType,
    node: Definition,
    parent: Scope | None,
    arguments: dict[str, Value],
    deliver: Body | None,
) -> Value:
    site = (code.site, id(node))
    if code.inlining.count(node) > 2:
        raise Unsupported(f"recursion in {getattr(node, 'name', 'a lambda')}()")

    def emit(on_yield: Body | None, on_return: Body | None) -> Value:
        code.site = site
        frame = Statements(code, function, assigned(node), parent)
        frame.on_yield, frame.on_return, frame.result, frame.loops = on_yield, on_return, Merge(code), []
        for name, value in arguments.items():
            frame.bind(name, value)
        code.inlining.append(node)
        frame.block([ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body)
        code.run(frame.give, NONE)
        code.inlining.pop()
        return frame.result.finish()

    if not is_generator(node):
        return emit(None, deliver)
    generator = Lazy(lambda body: emit(body, None), code.loops)
    if deliver:
        deliver(generator)
    return NONE if deliver else generator


class Statements(Expressions):
    on_yield: Body | None
    on_return: Body | None
    result: Merge
    loops: list[tuple[Label, Label]]  # where `continue` and `break` go

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.here(statement)
            translate: Callable[[Any], None] | None = getattr(self, f"_{type(statement).__name__}", None)
            if translate is None:
                raise unsupported(statement)
            self.code.run(translate, statement)

    def give(self, value: Value) -> None:
        if self.on_return:
            self.on_return(value)
        self.result.add(NONE if self.on_return or self.on_yield else value)

    def _branches(self, node: ast.AST, condition: str, yes: Callable[[], None], no: Callable[[], None]) -> None:
        code, before, survivors = self.code, self.known, []
        first, second, after = code.label(), code.label(), code.label()
        code.branch(condition, first, second)
        for label, emit in ((first, yes), (second, no)):
            if code.start(label):
                self.known = dict(before)
                code.run(emit)
                survivors += [self.known] * code.live
                code.jump(after)
        self.known = survivors[0] if len(survivors) == 1 else before
        if len(survivors) > 1:
            self.blur(assigned(node))
        code.start(after)

    def _If(self, node: ast.If) -> None:
        self._branches(node, self.condition(node.test), lambda: self.block(node.body), lambda: self.block(node.orelse))

    def _Return(self, node: ast.Return) -> None:
        self._return(node.value or ast.Constant(None))

    def _return(self, node: ast.expr) -> None:
        if self.on_return and isinstance(node, ast.IfExp):
            self._branches(
                node, self.condition(node.test), lambda: self._return(node.body), lambda: self._return(node.orelse)
            )
        elif self.on_return:
            self.give(self.lazily(node) if isinstance(node, ast.ListComp) else self.items(node))
        else:
            self.give(self.value(node))

    def _round(self, node: ast.For | ast.While, done: Label) -> None:
        again = self.code.label()
        self.loops.append((again, done))
        self.block(node.body)
        self.loops.pop()
        self.code.start(again)
        self.blur(assigned(node))

    def _For(self, node: ast.For) -> None:
        items, done = self.items(node.iter), self.code.label()
        self.blur(assigned(node))

        def visit(item: Value) -> None:
            self.assign(node.target, item)
            self._round(node, done)

        if not self.kernel and class_of(items) is range:
            self.code.require(self.code.test("slt", length(self.code, items), MAX_SPINS), "a very long loop")
        self.code.run(iterate, self.code, items, visit)
        self._finish_loop(node, done)

    def _While(self, node: ast.While) -> None:
        code, done, spins = self.code, self.code.label(), self.code.counter()
        self.blur(assigned(node))

        def loop() -> None:
            with code.looping() as ended:
                code.exit_if(code.negate(self.condition(node.test)), ended)
                if not self.kernel:
                    code.put(spins, code.add(code.get(spins), 1))
                    code.require(code.test("slt", code.get(spins), MAX_SPINS), "a very long loop")
                self._round(node, done)

        code.run(loop)
        self._finish_loop(node, done)

    def _finish_loop(self, node: ast.For | ast.While, done: Label) -> None:
        self.blur(assigned(node))
        self.block(node.orelse)
        self.blur(assigned(node))
        self.code.start(done)

    def _Continue(self, node: ast.Continue) -> None:
        self.code.jump(self.loops[-1][0])

    def _Break(self, node: ast.Break) -> None:
        self.code.jump(self.loops[-1][1])

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Raise(self, node: ast.Raise) -> None:
        self.code.fail("an exception")

    def _Assert(self, node: ast.Assert) -> None:
        reason = node.msg.value if self.kernel and isinstance(node.msg, ast.Constant) else "a failed assertion"
        self.code.require(self.condition(node.test), str(reason))

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        self.bind(node.name, closure(self, node))

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Yield | ast.YieldFrom):
            self.value(node.value)
            return
        assert self.on_yield
        value = self.value(node.value.value or ast.Constant(None))
        if isinstance(node.value, ast.Yield):
            self.on_yield(value)
        else:
            iterate(self.code, value, self.on_yield)

    def _Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        read, write = self._place(node.target)
        old, change, name = read(), self.value(node.value), type(node.op).__name__
        self.here(node)
        if issubclass(class_of(old), list):
            if name != "Add":
                raise unsupported(node)
            extended(self.code, old, change)
        else:
            write(cases(self.code, old, lambda one: self._updated(node, name, one, change)))

    def _updated(self, node: ast.AugAssign, name: str, old: Value, change: Value) -> Value:
        if isinstance(old, Lst) or class_of(old) in (set, dict):  # Python would change these in place
            raise unsupported(node)
        return binary(self.code, name, old, change, self.kernel)

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise unsupported(node)
            lists.pop(self.code, lists.changeable(self.value(target.value)), self.value(target.slice))

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Subscript | ast.Attribute):
            self._place(target)[1](value)
        else:
            super().assign(target, value)

    def _place(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read and write a target, whose own subexpressions are evaluated once."""
        code = self.code
        if isinstance(target, ast.Name):
            return lambda: self.read(target.id), lambda value: self.bind(target.id, value)
        assert isinstance(target, ast.Subscript | ast.Attribute)
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            if not isinstance(owner, Ref):
                raise Unsupported(f"assigning to the attribute `{target.attr}`")
            offset, shape = owner.struct.places[target.attr]
            return lambda: attribute(code, owner, target.attr), lambda v: store(
                code, code.at(owner.pointer, offset), shape, v
            )
        key = self.value(target.slice)

        def write(value: Value) -> None:
            if isinstance(owner, Seq) and owner.cls is Array:
                store(code, code.at(owner.pointer, exact(code, key), size_of(owner.item)), owner.item, value)
            else:
                lists.assign(code, lists.changeable(owner), key, value)

        return lambda: subscript(code, owner, key), write

    def _Match(self, node: ast.Match) -> None:
        code, subject, done = self.code, self.value(node.subject), self.code.label()

        def attempt(case: ast.match_case, miss: Label) -> None:
            captures: list[tuple[str, Value]] = []
            self._pattern(case.pattern, subject, miss, captures)
            for name, value in captures:  # only once the whole pattern has matched
                self.bind(name, value)
            code.exit_if(code.negate(self.condition(case.guard)) if case.guard else "false", miss)
            self.block(case.body)
            code.jump(done)

        for case in node.cases:
            miss = code.label()
            code.run(attempt, case, miss)
            self.blur(assigned(case))
            code.start(miss)
        code.start(done)

    def _pattern(self, pattern: ast.pattern, subject: Value, miss: Label, captures: list[tuple[str, Value]]) -> None:
        code = self.code
        match pattern:
            case ast.MatchValue(value):
                code.exit_if(code.negate(equal(code, subject, self.value(value))), miss)
            case ast.MatchSingleton(thing):
                code.exit_if(code.negate(identical(code, subject, Const(thing))), miss)
            case ast.MatchAs(inner, name):
                if inner:
                    self._pattern(inner, subject, miss, captures)
                if name:
                    captures.append((name, subject))
            case ast.MatchOr(options) if not assigned(pattern):
                hit = code.label()
                for option in options:
                    other = code.label()
                    code.run(self._pattern, option, subject, other, captures)
                    code.jump(hit)
                    code.start(other)
                code.jump(miss)
                code.resume(hit)
            case ast.MatchSequence(parts):

                def fits(one: Value) -> Value:
                    if isinstance(one, Const) and isinstance(one.thing, Sequence) and not is_collection(one.thing):
                        raise Unsupported(f"matching {described(one)}")
                    sequence = issubclass(class_of(one), tuple | list | range)
                    return boolean(equal(code, integer(length(code, one)), Const(len(parts))) if sequence else "false")

                if any(isinstance(part, ast.MatchStar) for part in parts):
                    raise unsupported(pattern)
                code.exit_if(code.negate(truth(code, cases(code, subject, fits))), miss)
                for part, item in zip(parts, unpacked(code, getattr(subject, "payload", subject), len(parts))):
                    self._pattern(part, item, miss, captures)
            case _:
                raise unsupported(pattern)
