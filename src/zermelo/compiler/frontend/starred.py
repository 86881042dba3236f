"""`*` and `**` in a call."""

import ast
import dataclasses
import functools
import inspect
from collections.abc import Callable
from types import FunctionType, MethodType, SimpleNamespace

from zermelo.compiler.alphabet import words_in
from zermelo.compiler.builtins.comparisons import equal
from zermelo.compiler.builtins.indexing import subscript, unpacked
from zermelo.compiler.builtins.searching import contains
from zermelo.compiler.builtins.sequences import frozen, length
from zermelo.compiler.classes import field_names, is_plain_class
from zermelo.compiler.frontend.attributes import attribute
from zermelo.compiler.frontend.flow import MAX_CASES, cases, choose
from zermelo.compiler.frontend.values import (
    Const,
    Fn,
    Keywords,
    Lazy,
    Named,
    Rec,
    Value,
    class_of,
    described,
    is_open,
    lift,
    record,
)
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import view
from zermelo.compiler.shapes import Never, Scalar, Unsupported

Pairs = list[tuple[Value, Value]]


def known_length(code: Code, items: Value) -> int | None:
    if isinstance(items, Lazy) or is_open(items) or not issubclass(class_of(items), tuple | list | str | range):
        return None
    count = length(code, items)
    return count if isinstance(count, int) else None


def counts_for_star(callee: Value, node: ast.Call) -> range | None:
    """How many items a `*` may give. None if there is no limit, or it is not known."""
    signature = _signature(callee)
    if signature is None or sum(isinstance(argument, ast.Starred) for argument in node.args) > 1:
        return None
    named = {keyword.arg for keyword in node.keywords}
    places = [one for one in signature.parameters.values() if one.name not in named and one.kind <= one.VAR_POSITIONAL]
    if any(one.kind is one.VAR_POSITIONAL for one in places):
        return None
    others = len(node.args) - 1
    return range(max(0, sum(one.default is one.empty for one in places) - others), len(places) - others + 1)


def _signature(callee: Value) -> inspect.Signature | None:
    if isinstance(callee, Fn):
        return callee.signature  # type: ignore[no-any-return]
    if isinstance(callee, Rec) and callee.cls is MethodType and isinstance(callee.fields[0], Const):
        return inspect.signature(MethodType(callee.fields[0].thing, callee))
    function = callee.thing if isinstance(callee, Const) else None
    if function is range:
        return inspect.signature(lambda a, b=0, c=0: 0)
    if function is divmod or isinstance(function, FunctionType | MethodType | functools._lru_cache_wrapper):
        return inspect.signature(function)
    if function is SimpleNamespace:
        return inspect.Signature()
    if isinstance(function, type) and (field_names(function) or is_plain_class(function)):
        return inspect.signature(function)
    return None


def minds_order(callee: Value) -> bool:
    """Whether the callee may keep its keyword arguments in a dict."""
    signature = _signature(callee)
    return signature is None or any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values())


def with_each_count(code: Code, items: Value, counts: range, finish: Callable[[list[Value]], Value]) -> Value:
    """Make the call once for each count of items. Any other count is a TypeError."""
    if not counts:
        code.fail("TypeError")
    fits = code.test("eq", length(code, items), counts[0])
    return choose(
        code,
        fits,
        lambda: finish(unpacked(code, items, counts[0])),
        lambda: with_each_count(code, items, counts[1:], finish),
    )


def spread(code: Code, mapping: Value, unchanged: Value | None, in_order: bool = False) -> Pairs:
    """The names and values of `**mapping`.

    A dict that varies has to have every key that it can have, unless `unchanged` is a record that has the rest.
    """
    if isinstance(mapping, Const) and type(mapping.thing) is dict:
        return [(Const(name), lift(thing)) for name, thing in mapping.thing.items()]
    if isinstance(mapping, Rec) and mapping.cls is Keywords:
        return [(pair.fields[0], pair.fields[1]) for pair in mapping.fields if isinstance(pair, Rec)]
    if isinstance(mapping, Rec) and issubclass(mapping.cls, dict):
        keys = view(code, mapping.fields[0]).item
        if isinstance(keys, Scalar | Never):
            names = [Const(word.text) for word in words_in(getattr(keys, "atoms", ()))]
            return _spread_varying(code, mapping, names, unchanged, in_order)
    raise Unsupported(f"`**` on {described(mapping)}")


def _spread_varying(code: Code, mapping: Rec, names: list[Const], unchanged: Value | None, in_order: bool) -> Pairs:
    present = [contains(code, mapping, name) for name in names]
    if not unchanged and in_order:
        same = equal(code, frozen(code, mapping.fields[0]), record(tuple, [*names]))
        code.require(same, "`**` on a dict whose keys vary")

    count: Operand = 0
    for there in present:
        if not unchanged:
            code.require(there, "`**` on a dict whose keys vary")
        count = code.add(count, code.pick(there, 1, 0))
    code.require(code.test("eq", count, length(code, mapping)), "TypeError")

    def value_for(name: Const, there: Operand) -> Value:
        given = functools.partial(subscript, code, mapping, name)
        return choose(code, there, given, lambda: attribute(code, unchanged, name.thing)) if unchanged else given()

    return [(name, value_for(name, there)) for name, there in zip(names, present)]


def is_replacing(node: ast.Call, callee: Value) -> bool:
    if callee == Const(dataclasses.replace):
        return True
    return isinstance(node.func, ast.Attribute) and node.func.attr == "_replace"


def with_names(code: Code, pairs: Pairs, finish: Callable[[Named], Value], named: Named | None = None) -> Value:
    """Make the call once for each name that a key may be."""
    so_far = named or {}
    if not pairs:
        return finish(so_far)
    (key, value), *rest = pairs

    def with_key(name: Value) -> Value:
        if not isinstance(name, Const):
            raise Unsupported("`**` with a key that is made up")
        if type(name.thing) is not str or name.thing in so_far:
            code.fail("TypeError")
        return with_names(code, rest, finish, so_far | {name.thing: value})

    return cases(code, key, with_key, MAX_CASES)
