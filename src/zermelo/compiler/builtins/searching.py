"""Reading by value: `in`, `count`, and look-ups in constant tables."""

import operator
from collections import Counter
from collections.abc import Mapping
from typing import Any

from zermelo.compiler.builtins.comparisons import each_case, equal, ordered, truth
from zermelo.compiler.builtins.hashes import is_simple, require_hashable
from zermelo.compiler.builtins.sequences import iterate, nth
from zermelo.compiler.classes import MAPPINGS
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import MANY, Merge, cases, choose
from zermelo.compiler.frontend.protocols import ask, invoke, special
from zermelo.compiler.frontend.values import (
    Const,
    Display,
    Num,
    Rec,
    Seq,
    Value,
    as_int,
    class_of,
    exact,
    fields_of,
    is_open,
    lift,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.failures import Failure
from zermelo.compiler.lowering.storage import item_at, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.shapes import Unsupported

MAX_CHAIN = 32  # keys; a longer constant dict is searched by halving or by hash
_FEW_MEMBERS = 8


def looked_up(
    code: Code, table: Mapping[Any, Any], key: Value, default: Value | None, absent: Failure = KeyError
) -> Value:
    """A long constant dict is searched. A short one is a chain of tests, which LLVM may make a jump table."""
    if is_open(key):
        return cases(code, key, lambda one: looked_up(code, table, one, default, absent))
    if isinstance(key, Const):
        if truth(code, fold(code, operator.contains, table, key.thing)) is True:
            return lift(table[key.thing])
        return _missing(code, table, default, absent)
    require_hashable(code, key)
    if len(table) > MAX_CHAIN:
        place, values = _place_in(code, table, key)
        found = code.test("sge", place, 0)
        return choose(code, found, lambda: nth(code, values, place), lambda: _missing(code, table, default, absent))
    merge = Merge(code)
    for known, entry in table.items():
        code.when(equal(code, lift(known), key), lambda: merge.add(lift(entry)))  # noqa: B023 - called at once
    code.run(lambda: merge.add(_missing(code, table, default, absent)))
    return merge.finish()


def _place_in(code: Code, table: Mapping[Any, Any], key: Value) -> tuple[Operand, Value]:
    """A key's place in a constant dict, or -1, and the values in that order."""
    if (in_order := code.tables.in_order(table)) and _is_like(key, in_order[0][0]):
        return _place_among(code, view(code, Const(in_order[0])), key), Const(in_order[1])
    plain = thawed(code, fold(code, dict, table))
    assert isinstance(plain, Rec)
    return exact(code, ask(code, plain, "_place", key)), plain.fields[1]


def _is_like(key: Value, thing: Any) -> bool:
    """Whether a key is sure to be ordered among integers, or tuples of them, such as this."""
    if type(thing) is not tuple:
        return class_of(key) in (int, bool)
    fields = fields_of(key) if issubclass(class_of(key), tuple) else None
    return fields is not None and all(map(_is_like, fields, thing))


def _place_among(code: Code, keys: Seq, key: Value) -> Operand:
    """By halving. -1 if the key is not there."""
    low, high, place = code.counter(), code.counter(keys.length), code.counter(-1)
    with code.looping() as done:
        first, end = code.get(low), code.get(high)
        code.exit_if(code.test("sge", first, end), done)
        middle = code.binary(ops.LSHR, code.add(first, end), 1)
        there = item_at(code, keys, middle)
        same = equal(code, there, key)
        code.put(place, code.pick(same, middle, -1))
        code.exit_if(same, done)
        before = ordered(code, "Lt", there, key)
        code.put(low, code.pick(before, code.add(middle, 1), first))
        code.put(high, code.pick(before, end, middle))
    return code.get(place)


def _missing(code: Code, table: Mapping[Any, Any], default: Value | None, absent: Failure) -> Value:
    """A defaultdict would gain a key, which is for the interpreter to do."""
    if default is None and type(table) is not Counter:
        code.fail("a new key in a constant defaultdict" if hasattr(table, "__missing__") else absent)
    return default or Const(0)


def contains(code: Code, container: Value, item: Value) -> Operand:
    if isinstance(container, Display) and is_simple(code, item):
        container = Rec(tuple, container.members)
    if isinstance(container, Const) and isinstance(item, Const):
        return truth(code, fold(code, operator.contains, container.thing, item.thing))
    if is_open(container):
        return each_case(code, container, lambda one: contains(code, one, item), MANY if isinstance(item, Const) else 0)
    if isinstance(container, Const) and isinstance(container.thing, type):
        raise Unsupported("`in` on an enum")
    if isinstance(container, Const) and type(container.thing) in (str, set, frozenset, *MAPPINGS):
        if (found := _in_constant(code, container, item)) is not None:
            return found
    elif method := special(container, "__contains__"):
        return truth(code, invoke(code, method, container, item))
    fields = fields_of(container)
    if fields and class_of(container) is range and fields[2] == Const(1) and class_of(item) is int:
        number = exact(code, item)
        return code.both(
            code.test("sge", number, exact(code, fields[0])), code.test("slt", number, exact(code, fields[1]))
        )
    merge = Merge(code)
    code.run(iterate, code, container, lambda one: code.when(equal(code, one, item), lambda: merge.add(Const(True))))
    merge.add(Const(False))
    return truth(code, merge.finish())


def _in_constant(code: Code, container: Const, item: Value) -> Operand | None:
    """None if it is as quick to try each member."""
    if is_open(item):
        return each_case(code, item, lambda one: contains(code, container, one), MANY)
    if type(container.thing) is str:
        return truth(code, ask(code, container, "__contains__", item))
    require_hashable(code, item)
    if len(container.thing) <= _FEW_MEMBERS:
        return None
    if isinstance(container.thing, Mapping):
        return code.test("sge", _place_in(code, container.thing, item)[0], 0)
    if (in_order := code.tables.in_order(container.thing)) and _is_like(item, in_order[0][0]):
        return code.test("sge", _place_among(code, view(code, Const(in_order[0])), item), 0)
    return truth(code, ask(code, container, "__contains__", item))


def count_of(code: Code, container: Value, item: Value) -> Value:
    slot = code.counter()

    def visit(one: Value) -> None:
        code.put(slot, code.add(code.get(slot), as_int(code, Num("bool", equal(code, one, item))).operand))

    iterate(code, container, visit)
    return Num("int", code.get(slot))
