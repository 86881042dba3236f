"""Python's built-in functions. One rewrite each."""

import functools
import math
import sys

from zermelo.compiler.builtins import methods
from zermelo.compiler.builtins.comparisons import extreme, ordered, truth
from zermelo.compiler.builtins.hashes import hashed
from zermelo.compiler.builtins.integers import magnitude, whole_number
from zermelo.compiler.builtins.operators import binary, joined
from zermelo.compiler.builtins.registry import EMPTY, FALSE, FUNCTIONS, TAKE_A_SPREAD, ZERO, rewrites
from zermelo.compiler.builtins.sequences import frozen, gathered, iterate, length, settled
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import Merge, Variable, cases, choose
from zermelo.compiler.frontend.protocols import caller, invoke, special
from zermelo.compiler.frontend.values import (
    NONE,
    Const,
    Lst,
    Num,
    Rec,
    Spread,
    Value,
    boolean,
    class_of,
    exact,
    integer,
    is_open,
    is_text,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I64
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import copied, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.runtime import strings
from zermelo.compiler.runtime.floats import as_float, corrected_sum
from zermelo.compiler.runtime.standard_library import power_modulo
from zermelo.compiler.shapes import Unsupported

FUNCTIONS[len] = lambda code, value: integer(length(code, value))
FUNCTIONS[bool] = lambda code, value: boolean(truth(code, value))
FUNCTIONS[hash] = lambda code, value: integer(hashed(code, value))
FUNCTIONS[list] = lambda code, items=EMPTY: gathered(code, items, code.site)
FUNCTIONS[divmod] = lambda code, a, b: Rec(tuple, tuple(binary(code, name, a, b) for name in ("FloorDiv", "Mod")))
FUNCTIONS[chr] = lambda code, point: invoke(code, strings.character, point)
FUNCTIONS[ord] = lambda code, letter: invoke(code, strings.code_point, letter)
FUNCTIONS[bin] = lambda code, number: invoke(code, strings.binary, number)


@rewrites(pow)
def _pow(code: Code, base: Value, exp: Value, mod: Value = NONE) -> Value:
    return binary(code, "Pow", base, exp) if mod == NONE else invoke(code, power_modulo, base, exp, mod)


@rewrites(abs)
def _abs(code: Code, value: Value) -> Value:
    def size(one: Value) -> Value:
        if isinstance(one, Const):
            return fold(code, abs, one.thing)
        own = special(one, "__abs__")
        return invoke(code, own, one) if own else magnitude(code, one)

    return cases(code, value, size, many=0)


@rewrites(int)
def _int(code: Code, value: Value, base: Value | None = None) -> Value:
    def convert(one: Value) -> Value:
        if base is not None:
            return invoke(code, strings.parsed, one, base)
        if isinstance(one, Const):
            return fold(code, int, one.thing)
        if is_text(one):
            return invoke(code, strings.parsed, one)
        if isinstance(one, Num) and one.kind == "float":
            return Num("int", code.emit(ops.TO_INTEGER, I64, one.operand))
        own = special(one, "__int__")
        return invoke(code, own, one) if own else whole_number(code, one)

    return cases(code, value, convert)


@rewrites(float)
def _float(code: Code, value: Value) -> Value:
    def convert(one: Value) -> Value:
        if isinstance(one, Const):
            return thawed(code, fold(code, float, one.thing))
        if is_text(one):
            raise Unsupported("float() of a string that varies")
        return invoke(code, as_float, one)

    return cases(code, value, convert)


@rewrites(range)
def _range(code: Code, first: Value, stop: Value | None = None, step: Value | None = None) -> Value:
    ends = (ZERO, first) if stop is None else (first, stop)
    if step is not None:
        code.require(code.test("ne", exact(code, step), 0), ValueError)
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


@rewrites(sum)
def _sum(code: Code, items: Value, start: Value = ZERO) -> Value:
    site = code.visit(code.site)
    if sys.version_info >= (3, 12) and site in code.inference.listed("sums of floats"):
        return invoke(code, corrected_sum, items, start)
    total = Variable(code, site)
    if is_text(start):
        code.fail("TypeError")

    def notice_a_float(item: Value) -> Value:
        if class_of(item) is float:
            code.inference.number("sums of floats", site)
        return NONE

    def add(item: Value) -> None:
        code.site = site, "added"
        may_be_a_float = is_open(item) or (isinstance(item, Rec | Const) and class_of(item) is float)
        if sys.version_info >= (3, 12) and may_be_a_float:
            cases(code, item, notice_a_float)
        total.set(binary(code, "Add", total.get(), item))

    total.set(start)
    iterate(code, items, add)
    return total.get()


def _decided(code: Code, items: Value, decider: bool) -> Value:
    """`any` or `all`, which end at the first item whose truth is the `decider`."""
    merge = Merge(code)

    def visit(item: Value) -> None:
        holds = truth(code, item)
        code.when(holds if decider else code.negate(holds), lambda: merge.add(Const(decider)))

    code.run(iterate, code, items, visit)
    merge.add(Const(not decider))
    return merge.finish()


FUNCTIONS[any] = lambda code, items: _decided(code, items, True)
FUNCTIONS[all] = lambda code, items: _decided(code, items, False)


@rewrites(max)
def _max(code: Code, *items: Value, key: Value = NONE, default: Value | None = None) -> Value:
    return _best(code, "Gt", items, key, default)


@rewrites(min)
def _min(code: Code, *items: Value, key: Value = NONE, default: Value | None = None) -> Value:
    return _best(code, "Lt", items, key, default)


TAKE_A_SPREAD.update((_max, _min))


def _best(code: Code, relation: str, items: tuple[Value, ...], key: Value, default: Value | None) -> Value:
    if items and isinstance(items[-1], Spread):
        row = joined(code, tuple, [Rec(tuple, items[:-1]), items[-1].items])
        if default is not None:
            code.fail("TypeError")
        code.require(code.test("sgt", length(code, row), 1), "TypeError")
        items = (row,)
    if len(items) > 1 and default is not None:
        code.fail("TypeError")

    if len(items) > 1 and key == NONE:
        found = items[0]
        for rival in items[1:]:
            found = extreme(code, relation, found, rival)
        return found
    return _best_in(code, relation, items[0] if len(items) == 1 else Rec(tuple, items), key, default)


def _best_in(code: Code, relation: str, items: Value, key: Value, default: Value | None) -> Value:
    rank = caller(code, key)
    best, best_rank = Variable(code, code.site), Variable(code, (code.site, "rank"))

    def visit(item: Value) -> None:
        ranked = rank(item)

        def beats_the_best() -> Value:
            return boolean(ordered(code, relation, ranked, best_rank.get()))

        def take() -> None:
            best.set(item)
            best_rank.set(ranked)

        code.when(truth(code, choose(code, best.is_set(), beats_the_best, lambda: Const(True))), take)

    iterate(code, items, visit)
    return choose(code, best.is_set(), best.get, lambda: default or code.fail(ValueError))


@rewrites(sorted)
def _sorted(code: Code, items: Value, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    site = code.site
    result = gathered(code, items, site)
    code.site = (site, "sorted")
    methods.sort(code, result, key=key, reverse=reverse)
    return result


@rewrites(functools.partial)
def _partial(code: Code, function: Value, /, *fixed: Value, **keywords: Value) -> Value:
    return Rec(_partial_class(len(fixed), tuple(keywords)), (function, *fixed, *keywords.values()))


class Partial:
    """Marks a record of a function and the arguments that it has so far, of which the last have `names`."""

    names: tuple[str, ...]
    __call__ = None


@functools.cache
def _partial_class(count: int, names: tuple[str, ...]) -> type:
    """Records of one class must have one length, so each count has its own."""
    return type("partial", (Partial,), {"names": names})


@rewrites(math.gcd)
def _gcd(code: Code, first: Value, second: Value, *rest: Value) -> Value:
    larger, smaller = (code.counter(exact(code, magnitude(code, one))) for one in (first, second))
    with code.looping() as done:
        top, bottom = code.get(larger), code.get(smaller)
        code.exit_if(code.test("eq", bottom, 0), done)
        code.put(larger, bottom)
        code.put(smaller, code.binary(ops.UREM, top, bottom))
    found = Num("int", code.get(larger))
    return _gcd(code, found, *rest) if rest else found
