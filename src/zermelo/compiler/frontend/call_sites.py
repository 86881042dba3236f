"""Translates the syntax of a call: its callee, and its arguments with any `*` and `**`."""

import ast
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from zermelo.compiler.builtins.indexing import unpacked
from zermelo.compiler.builtins.operators import joined
from zermelo.compiler.builtins.record_functions import attribute_pairs, copy_attributes
from zermelo.compiler.frontend import starred
from zermelo.compiler.frontend.attributes import attribute
from zermelo.compiler.frontend.calls import call, call_method
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.scope import Scope
from zermelo.compiler.frontend.values import UNKNOWN, Const, Rec, Spread, Value, is_open
from zermelo.compiler.runtime.iterator_tools import all_of, flattened, transposed
from zermelo.compiler.shapes import Unsupported

_OF_ANY_NUMBER = {zip: transposed, itertools.product: all_of, itertools.chain: flattened}
_DICT_READERS = ("get", "items", "keys", "values")


class CallSites(Scope, ABC):
    @abstractmethod
    def value(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def items(self, node: ast.expr) -> Value: ...

    def _Call(self, node: ast.Call) -> Value:
        code = self.code
        match node:
            case ast.Call(
                ast.Attribute(ast.Attribute(to, "__dict__"), "update"), [ast.Attribute(source, "__dict__")], []
            ):
                return copy_attributes(code, self.value(to), self.value(source))

        target = node.func
        callee, receiver = self._callee(target)
        given = self._positional(node)
        original = None
        if starred.is_replacing(node, callee):
            original = given[0] if given else receiver
        pairs = self._named(node, callee, original)
        self.here(node)

        def finish(arguments: list[Value], named: dict[str, Value]) -> Value:
            if isinstance(target, ast.Attribute) and receiver is not None and is_open(receiver):
                return call_method(code, receiver, self.mangled(target.attr), arguments, named)
            return call(code, callee, arguments, named)

        return starred.with_names(
            code, pairs, lambda named: self._with_star(node, callee, given, partial(finish, named=named))
        )

    def _callee(self, target: ast.expr) -> tuple[Value, Value | None]:
        """With the receiver, if it is a method. An open receiver stands for its method until the call is made."""
        if not isinstance(target, ast.Attribute) or is_super(target.value):
            return self.value(target), None
        only_read = isinstance(target.value, ast.Dict) and target.attr in _DICT_READERS
        receiver = self.items(target.value) if only_read else self.value(target.value)
        self.here(target)
        if is_open(receiver) or receiver is UNKNOWN:
            return receiver, receiver
        return attribute(self.code, receiver, self.mangled(target.attr), self.kernel), receiver

    def _positional(self, node: ast.Call) -> list[Value]:
        code = self.code
        given: list[Value] = []
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                given.append(self.value(argument))
                continue
            items = self.value(argument.value)
            self.here(argument)
            count = starred.known_length(code, items)
            if count is None:
                given.append(Spread(invoke(code, tuple, items)))
            else:
                given += unpacked(code, items, count)
        return given

    def _with_star(
        self, node: ast.Call, callee: Value, given: list[Value], finish: Callable[[list[Value]], Value]
    ) -> Value:
        code = self.code
        spreads = [(at, one.items) for at, one in enumerate(given) if isinstance(one, Spread)]
        if not spreads:
            return finish(given)
        at, items = spreads[0]
        general = next((own for one, own in _OF_ANY_NUMBER.items() if callee == Const(one)), None)
        if general and len(given) == 1 and not node.keywords:
            return invoke(code, general, items)
        if (counts := starred.counts_for_star(callee, node)) is not None:
            return starred.with_each_count(
                code, items, counts, lambda row: finish([*given[:at], *row, *given[at + 1 :]])
            )
        rest = [one.items if isinstance(one, Spread) else Rec(tuple, (one,)) for one in given[at:]]
        return finish([*given[:at], Spread(joined(code, tuple, rest))])

    def _named(self, node: ast.Call, callee: Value, unchanged: Value | None) -> starred.Pairs:
        pairs: starred.Pairs = []
        for keyword in node.keywords:
            table = keyword.value
            if keyword.arg:
                pairs.append((Const(keyword.arg), self.value(table)))
            elif isinstance(table, ast.Dict) and len(table.keys) == 1 and table.keys[0]:
                pairs.append((self.value(table.keys[0]), self.value(table.values[0])))
            elif _has_vars(table) and not starred.minds_order(callee):
                pairs += self._attributes_in(table)
            else:
                pairs += starred.spread(self.code, self.value(table), unchanged, starred.minds_order(callee))
        return pairs

    def _attributes_in(self, node: ast.expr) -> starred.Pairs:
        """The likes of `{**vars(old), **changes}` for a callee that does not mind their order."""
        if (owner := _owner_of_vars(node)) is not None:
            return attribute_pairs(self.code, self.value(owner))
        if not isinstance(node, ast.Dict):
            return starred.spread(self.code, self.value(node), None)
        merged = {}
        for key, part in zip(node.keys, node.values):
            for name, value in [(self.value(key), self.value(part))] if key else self._attributes_in(part):
                if not isinstance(name, Const):
                    raise Unsupported("`**` with a key that is made up")
                merged[name.thing] = name, value
        return list(merged.values())


def is_super(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args


def _owner_of_vars(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner], []):
            return owner
    return None


def _has_vars(node: ast.expr) -> bool:
    return any(map(_owner_of_vars, node.values if isinstance(node, ast.Dict) else [node]))
