"""Translates statements."""

import ast
import contextlib
import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from zermelo.compiler.builtins import subscripts
from zermelo.compiler.builtins.indexing import sliced, subscript
from zermelo.compiler.builtins.operators import updated
from zermelo.compiler.builtins.sequences import iterate
from zermelo.compiler.frontend.attributes import assign_attribute, attribute
from zermelo.compiler.frontend.expressions import Expressions
from zermelo.compiler.frontend.flow import Merge
from zermelo.compiler.frontend.functions import closure
from zermelo.compiler.frontend.patterns import Matcher
from zermelo.compiler.frontend.source import as_try, assigned, outer_names, unsupported
from zermelo.compiler.frontend.values import NONE, UNKNOWN, Body, Const, Fn, Value
from zermelo.compiler.ir.operands import Label, Operand
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.failures import Handler
from zermelo.compiler.shapes import Unsupported
from zermelo.model.libraries import is_library


class Statements(Expressions):
    on_yield: Body | None
    on_return: Body | None
    result: Merge
    loops: list[tuple[Label, Label]]  # where `continue` and `break` go

    def run(self, arguments: dict[str, Value], on_yield: Body | None, on_return: Body | None) -> Value:
        """Emit the function's body."""
        node = self.node
        assert node
        self.on_yield, self.on_return = on_yield, on_return
        self.result = Merge(self.code)
        self.loops = []

        for name, value in arguments.items():
            self.bind(name, value)
        self.block([ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body)
        self.code.run(self.give, NONE)
        return self.result.finish()

    def bind(self, name: str, value: Value) -> None:
        if self.node and self.parent and name in outer_names(self.node):
            self.parent.owner_of(name).bind(name, value)
        elif self.node and name in outer_names(self.node):
            raise Unsupported(f"assigning to `{name}`, which lasts from one call to the next")
        else:
            super().bind(name, value)

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.code.run(self._statement, statement)

    def _statement(self, node: ast.stmt) -> None:
        def emit() -> None:
            self.here(node)
            translate: Callable[[Any], None] | None = getattr(self, f"_{type(node).__name__}", None)
            if translate is None:
                raise unsupported(node)
            translate(node)

        if not self.guarded(emit):
            for name in set(assigned(node)) & set(self.variables) - set(self.shared):
                self.bind(name, UNKNOWN)
            if isinstance(node, ast.Return):
                self.result.add(UNKNOWN)

    def give(self, value: Value) -> None:
        if self.on_return:
            self.on_return(value)
        self.result.add(NONE if self.on_return or self.on_yield else value)

    def _branches(self, node: ast.AST, condition: Operand, yes: Callable[[], None], no: Callable[[], None]) -> None:
        code = self.code
        before = self.known
        survivors = []  # the known names of each branch that goes on
        spent = spent_before = code.spent
        first, second, after = Label(), Label(), Label()

        code.branch(condition, first, second)
        for label, emit in ((first, yes), (second, no)):
            if code.start(label):
                self.known, code.spent = dict(before), spent_before
                code.run(emit)
                if code.live or self.loops or code.context.handlers:
                    spent |= code.spent
                if code.live:
                    survivors.append(self.known)
                code.jump(after)

        self.known = survivors[0] if len(survivors) == 1 else before
        code.spent = spent
        if len(survivors) > 1:
            self.blur(assigned(node))
        code.start(after)

    def _If(self, node: ast.If) -> None:
        self._branches(node, self.condition(node.test), lambda: self.block(node.body), lambda: self.block(node.orelse))

    def _Return(self, node: ast.Return) -> None:
        result = node.value or ast.Constant(None)
        if self.on_return:
            self._deliver(result)
        else:
            self.give(self.value(result))

    def _deliver(self, node: ast.expr) -> None:
        """A result that is only looped over, so no list is built for it and its branches need no common shape."""
        if isinstance(node, ast.IfExp):
            self._branches(
                node, self.condition(node.test), lambda: self._deliver(node.body), lambda: self._deliver(node.orelse)
            )
        elif isinstance(node, ast.ListComp):
            self.give(self.lazily(node))
        elif isinstance(node, ast.Set):
            self.give(self.value(node))
        else:
            self.give(self.items(node))

    def _round(self, node: ast.For | ast.While, done: Label) -> None:
        again = Label()
        self.loops.append((again, done))
        self.block(node.body)
        self.loops.pop()
        self.code.start(again)
        self.blur(assigned(node))

    def _For(self, node: ast.For) -> None:
        items, done = self.items(node.iter), Label()
        self.blur(assigned(node))

        def visit(item: Value) -> None:
            self.assign(node.target, item)
            self._round(node, done)

        self.code.run(self.go_through, items, visit)
        self._finish_loop(node, done)

    def _While(self, node: ast.While) -> None:
        code = self.code
        done = Label()
        spins = code.counter()
        self.blur(assigned(node))

        def loop() -> None:
            with code.looping() as ended:
                code.exit_if(code.negate(self.condition(node.test)), ended)
                if not self.kernel:
                    code.put(spins, code.add(code.get(spins), 1))
                    arena.allow_spin(code, code.get(spins))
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

    _Nonlocal = _Pass

    def _Raise(self, node: ast.Raise) -> None:
        code, made = self.code, node.exc
        if not made or not (code.is_called or any(handler.label for handler in code.context.handlers)):
            code.fail(made.id if isinstance(made, ast.Name) else "an exception")
        cls = self.value(made.func if isinstance(made, ast.Call) else made)
        if not isinstance(cls, Const) or not isinstance(cls.thing, type) or not issubclass(cls.thing, Exception):
            code.fail("an exception")
        if isinstance(made, ast.Call):
            for argument in made.args:
                self._work_out_message(argument)
        code.fail(cls.thing)

    def _work_out_message(self, node: ast.expr) -> None:
        """Nothing reads an exception's text, so it is not built. Its parts may still raise."""
        for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
            self.value(part.value if isinstance(part, ast.FormattedValue) else part)

    def _Assert(self, node: ast.Assert) -> None:
        reason = str(node.msg.value) if isinstance(node.msg, ast.Constant) else "a failed assertion"
        self.code.require(self.condition(node.test), AssertionError if self.users else reason)

    def _Try(self, node: ast.Try) -> None:
        code, done = self.code, Label()
        if node.finalbody:
            raise Unsupported("`finally`")
        handlers = [Handler(self._caught(clause), Label()) for clause in node.handlers]
        before = {name: value for name, value in self.known.items() if name not in assigned(node)}
        with code.inside(replace(code.context, handlers=(*code.context.handlers, *reversed(handlers)))):
            self.block(node.body)
        self.block(node.orelse)
        for clause, handler in zip(node.handlers, handlers):
            assert handler.label
            code.jump(done)
            code.start(handler.label)
            self.known = before | ({clause.name: Fn(_no_exception)} if clause.name else {})
            self.block(clause.body)
        self.known = before
        code.start(done)

    def _With(self, node: ast.With) -> None:
        match node.items:
            case [ast.withitem(ast.Call(manager, _, []), None)] if self.value(manager) == Const(contextlib.suppress):
                self._Try(as_try(node))
            case _:
                raise unsupported(node)

    def _caught(self, clause: ast.ExceptHandler) -> tuple[type, ...]:
        named = self.value(clause.type) if clause.type else Const(BaseException)
        if not isinstance(named, Const) or clause.name in self.variables:
            raise Unsupported("this form of `except`")
        return named.thing if isinstance(named.thing, tuple) else (named.thing,)

    def _Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            home = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            if "." in home or home not in sys.modules or not is_library(home):
                raise unsupported(node)
            module = Const(sys.modules[home])
            found = attribute(self.code, module, alias.name) if isinstance(node, ast.ImportFrom) else module
            self.bind(alias.asname or alias.name, found)

    _ImportFrom = _Import

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        for decorator in node.decorator_list:
            caches = Const(functools.cache), Const(functools.lru_cache)
            if self.value(decorator.func if isinstance(decorator, ast.Call) else decorator) not in caches:
                raise unsupported(decorator)
        self.bind(node.name, closure(self, node, self.value, cached=bool(node.decorator_list)))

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
        old, change = read(), self.value(node.value)
        self.here(node)
        new = updated(self.code, type(node.op).__name__, old, change, self.kernel)
        self.here(node.target)
        write(new)

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise unsupported(node)
            owner = self.value(target.value)
            if isinstance(target.slice, ast.Slice):
                subscripts.change_slice(self.code, owner, self.ends(target.slice), None)
            else:
                subscripts.delete(self.code, owner, self.value(target.slice))

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Subscript | ast.Attribute):
            write = self._place(target)[1]
            self.here(target)
            write(value)
        else:
            super().assign(target, value)

    def _place(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], object]]:
        """How to read and write a target, whose own subexpressions are evaluated once."""
        code = self.code
        if isinstance(target, ast.Name):
            return partial(self.value, target), partial(self.bind, target.id)
        assert isinstance(target, ast.Subscript | ast.Attribute)
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            name = self.mangled(target.attr)
            return partial(attribute, code, owner, name), partial(assign_attribute, code, owner, name)
        if isinstance(target.slice, ast.Slice):
            ends = self.ends(target.slice)
            return partial(sliced, code, owner, *ends), partial(subscripts.change_slice, code, owner, ends)
        key = self.value(target.slice)
        return partial(subscript, code, owner, key), partial(subscripts.assign, code, owner, key)

    def _Match(self, node: ast.Match) -> None:
        code = self.code
        subject = self.value(node.subject)
        done = Label()

        def attempt(case: ast.match_case, miss: Label) -> None:
            matcher = Matcher(code, self.value, miss)
            self.here(case.pattern)
            matcher.match(case.pattern, subject)
            for name, value in matcher.captures:  # only once the whole pattern has matched
                self.bind(name, value)
            code.exit_if(code.negate(self.condition(case.guard)) if case.guard else False, miss)
            self.block(case.body)
            code.jump(done)

        for case in node.cases:
            miss = Label()
            code.run(attempt, case, miss)
            self.blur(assigned(case))
            code.start(miss)
        code.start(done)


def _no_exception(*_: Any) -> Value:
    raise Unsupported("using an exception that was caught")
