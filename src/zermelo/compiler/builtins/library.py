"""Python's built-in functions and methods, one rewrite each."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

from zermelo.compiler.backend.code import Code
from zermelo.compiler.backend.storage import copied, new_list, view
from zermelo.compiler.builtins import lists
from zermelo.compiler.builtins.arithmetic import arithmetic, magnitude
from zermelo.compiler.builtins.comparisons import extreme, ordered, truth
from zermelo.compiler.builtins.sequences import (
    contains,
    count_of,
    frozen,
    gathered,
    index_of,
    iterate,
    length,
    looked_up,
    settled,
)
from zermelo.compiler.classes import MAPPINGS, field_names
from zermelo.compiler.frontend.flow import Merge, Variable, choose
from zermelo.compiler.frontend.values import (
    NONE,
    Const,
    Fn,
    Lazy,
    Lst,
    Num,
    Rec,
    Seq,
    Value,
    as_int,
    boolean,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    require_hashable,
)
from zermelo.compiler.shapes import Unsupported

Rewrite = Callable[..., Value]
FUNCTIONS: dict[Any, Rewrite] = {}
METHODS: dict[tuple[type, str], Rewrite] = {}
ZERO, LAST, FALSE, EMPTY = Const(0), Const(-1), Const(False), Const(())


def rewrites(*functions: Any) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        FUNCTIONS.update(dict.fromkeys(functions, rewrite))
        return rewrite

    return register


def method(name: str, *classes: type) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        METHODS.update({(cls, name): rewrite for cls in classes})
        return rewrite

    return register


def caller(code: Code, function: Value) -> Callable[..., Value]:
    """A `key=` or mapped function; None is the identity."""
    site = code.site
    if function != NONE and not isinstance(function, Fn):
        raise Unsupported(f"calling {described(function)}")

    def apply(*items: Value) -> Value:
        code.site = (site, "applied")
        return function.apply(list(items), {}) if isinstance(function, Fn) else items[0]

    return apply


def flag(value: Value) -> bool:
    if not isinstance(value, Const):
        raise Unsupported("an option whose value varies")
    return bool(value.thing)


FUNCTIONS[len] = lambda code, value: integer(length(code, value))
FUNCTIONS[bool] = lambda code, value: boolean(truth(code, value))
FUNCTIONS[abs] = magnitude
FUNCTIONS[pow] = lambda code, base, power: arithmetic(code, "Pow", base, power)
FUNCTIONS[list] = lambda code, items=EMPTY: gathered(code, items, code.site)
FUNCTIONS[divmod] = lambda code, a, b: Rec(tuple, tuple(arithmetic(code, name, a, b) for name in ("FloorDiv", "Mod")))


@rewrites(int)
def _int(code: Code, value: Value) -> Value:
    if isinstance(value, Num) and value.kind == "float":
        return Num("int", code.op(f"fptosi double {value.operand} to i64"))
    return as_int(code, value)


@rewrites(range)
def _range(code: Code, first: Value, stop: Value | None = None, step: Value | None = None) -> Value:
    ends = (ZERO, first) if stop is None else (first, stop)
    code.require(code.test("ne", exact(code, step), 0) if step else "true", "ValueError")
    return Rec(range, tuple(integer(exact(code, end)) for end in (*ends, step or Const(1))))


@rewrites(tuple)
def _tuple(code: Code, items: Value = EMPTY) -> Value:
    site = code.site
    items = settled(code, items)
    if issubclass(class_of(items), tuple):
        return Rec(tuple, items.fields) if isinstance(items, Rec) else view(code, items)
    if isinstance(items, Lst):
        return copied(code, tuple, items.cell.shape, [items])
    return frozen(code, gathered(code, items, site))


@rewrites(set)
def distinct(code: Code, items: Value = EMPTY) -> Value:
    seen = new_list(code, code.cell(code.site))

    def visit(item: Value) -> None:
        require_hashable(code, item)
        code.when(code.negate(contains(code, seen, item)), lambda: lists.append(code, seen, item))

    iterate(code, items, visit, any_order=True)
    return frozen(code, seen, set)


@rewrites(sum)
def _sum(code: Code, items: Value, start: Value = ZERO) -> Value:
    total = Variable(code, code.site)
    total.set(start)
    iterate(code, items, lambda item: total.set(arithmetic(code, "Add", total.get(), item)), any_order=True)
    return total.get()


def _quantifier(decider: bool) -> Rewrite:
    def rewrite(code: Code, items: Value) -> Value:
        merge = Merge(code)

        def visit(item: Value) -> None:
            holds = truth(code, item)
            code.when(holds if decider else code.negate(holds), lambda: merge.add(Const(decider)))

        code.run(iterate, code, items, visit, True)
        merge.add(Const(not decider))
        return merge.finish()

    return rewrite


def _best(relation: str) -> Rewrite:
    def rewrite(code: Code, *items: Value, key: Value = NONE, default: Value | None = None) -> Value:
        if len(items) > 1 and default is not None:
            code.fail("TypeError")
        if len(items) > 1 and key == NONE:
            found = items[0]
            for rival in items[1:]:
                found = extreme(code, relation, found, rival)
            return found
        rank, best, best_rank = caller(code, key), Variable(code, code.site), Variable(code, (code.site, "rank"))

        def visit(item: Value) -> None:
            ranked = rank(item)
            better = choose(
                code,
                best.is_set(),
                lambda: boolean(ordered(code, relation, ranked, best_rank.get())),
                lambda: Const(True),
            )
            code.when(truth(code, better), lambda: (best.set(item), best_rank.set(ranked)))  # type: ignore[func-returns-value]

        iterate(code, items[0] if len(items) == 1 else Rec(tuple, items), visit, any_order=key == NONE)
        return best.get() if default is None else choose(code, best.is_set(), best.get, lambda: default)

    return rewrite


FUNCTIONS.update({any: _quantifier(True), all: _quantifier(False), max: _best("Gt"), min: _best("Lt")})


@rewrites(next)
def _next(code: Code, items: Value, default: Value | None = None) -> Value:
    if not isinstance(items, Lazy):
        raise Unsupported(f"next() of {described(items)}")
    merge = Merge(code)
    code.run(iterate, code, items, merge.add)
    code.run(lambda: merge.add(code.fail("StopIteration") if default is None else default))
    return merge.finish()


@rewrites(sorted)
def _sorted(code: Code, items: Value, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    site = code.site
    result = gathered(code, items, site, any_order=key == NONE)
    code.site = (site, "sorted")
    _sort(code, result, key=key, reverse=reverse)
    return result


@rewrites(functools.partial)
def _partial(code: Code, function: Value, /, *fixed: Value, **keywords: Value) -> Value:
    if not isinstance(function, Fn) or any(isinstance(one, Fn | Lazy) for one in (*fixed, *keywords.values())):
        raise Unsupported("this form of partial()")
    return Fn(lambda given, named: function.apply([*fixed, *given], keywords | named))


@rewrites(math.gcd)
def _gcd(code: Code, first: Value, second: Value) -> Value:
    larger, smaller = (code.counter(exact(code, magnitude(code, one))) for one in (first, second))
    with code.looping() as done:
        top, bottom = code.get(larger), code.get(smaller)
        code.exit_if(code.test("eq", bottom, 0), done)
        code.put(larger, bottom)
        code.put(smaller, code.op(f"urem i64 {top}, {bottom}"))
    return Num("int", code.get(larger))


@rewrites(dataclasses.replace)
def replaced(code: Code, value: Value, /, **changes: Value) -> Value:
    names, fields = field_names(class_of(value)), fields_of(value)
    if names is None or fields is None:
        raise Unsupported(f"replacing fields of {described(value)}")
    if not set(changes) <= set(names):
        code.fail("TypeError")
    return Rec(class_of(value), tuple(changes.get(name, field) for name, field in zip(names, fields)))


METHODS[tuple, "_replace"] = replaced
method("count", tuple, list)(count_of)
method("index", tuple, list)(index_of)
METHODS[list, "copy"] = FUNCTIONS[list]


@method("bit_count", int)
def _bit_count(code: Code, value: Value) -> Value:
    return Num("int", code.llvm("ctpop.i64", "i64", f"i64 {exact(code, magnitude(code, value))}"))


@method("bit_length", int)
def _bit_length(code: Code, value: Value) -> Value:
    zeros = code.llvm("ctlz.i64", "i64", f"i64 {exact(code, magnitude(code, value))}", "i1 false")
    return Num("int", code.op(f"sub i64 64, {zeros}"))


@method("get", Mapping)
def _get(code: Code, table: Const, key: Value, default: Value = NONE) -> Value:
    if type(table.thing) not in MAPPINGS:
        raise Unsupported(f"`.get` of {described(table)}")
    return looked_up(code, table.thing, key, default)


@method("append", list)
def _append(code: Code, target: Value, item: Value) -> Value:
    lists.append(code, lists.changeable(target), item)
    return NONE


@method("extend", list)
def extended(code: Code, target: Value, items: Value) -> Value:
    if isinstance(items, Lazy):  # an item at a time, since the iterator may be looking at the list
        iterate(code, items, lambda item: lists.append(code, lists.changeable(target), item))
        return NONE
    more = items if isinstance(items, Seq | Lst) and class_of(items) is not set else gathered(code, items, code.site)
    lists.extend(code, lists.changeable(target), more)
    return NONE


@method("pop", list)
def _pop(code: Code, target: Value, index: Value = LAST) -> Value:
    return lists.pop(code, lists.changeable(target), index)


@method("remove", list)
def _remove(code: Code, target: Value, item: Value) -> Value:
    lists.pop(code, lists.changeable(target), index_of(code, target, item))
    return NONE


@method("reverse", list)
def _reverse(code: Code, target: Value) -> Value:
    lists.reverse(code, lists.changeable(target))
    return NONE


@method("sort", list)
def _sort(code: Code, target: Value, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    if key == NONE:
        lists.sort(code, lists.changeable(target), flag(reverse))
    else:
        lists.sort_by(code, lists.changeable(target), caller(code, key), flag(reverse))
    return NONE
