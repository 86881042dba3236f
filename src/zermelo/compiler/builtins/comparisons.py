"""Truth, equality and order, as Python defines them. Each gives a one-bit operand."""

import enum
import numbers
import operator
from collections.abc import Callable
from typing import Any

from zermelo.compiler.backend.code import Code
from zermelo.compiler.backend.storage import converted, item_at, view
from zermelo.compiler.builtins.arithmetic import common
from zermelo.compiler.classes import has_known_equality, is_integer
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import Merge, cases, choose
from zermelo.compiler.frontend.values import (
    Const,
    Lst,
    Num,
    Opt,
    Seq,
    Value,
    as_num,
    boolean,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_open,
    is_scalar,
)
from zermelo.compiler.shapes import Scalar, Unsupported

_ORDERS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}


def _each_case(code: Code, value: Value, test: Callable[[Value], str]) -> str:
    return truth(code, cases(code, value, lambda one: boolean(test(one))))


def range_length(code: Code, value: Value) -> str:
    start, stop, step = (exact(code, field) for field in fields_of(value) or ())
    for end in (start, stop, step):
        code.require(code.test("ult", code.add(end, 1 << 60), 1 << 61), "a range past 60 bits")
    code.require(code.test("ne", step, 0), "a range with step 0")
    sign = code.pick(code.test("sgt", step, 0), 1, -1)
    span = code.op(f"sub i64 {code.add(stop, step)}, {code.add(start, sign)}")
    return code.llvm("smax.i64", "i64", f"i64 {code.op(f'sdiv i64 {span}, {step}')}", "i64 0")


def truth(code: Code, value: Value) -> str:
    if isinstance(value, Const):
        return as_num(code, fold(code, bool, value.thing)).operand
    if is_open(value):
        return _each_case(code, value, lambda one: truth(code, one))
    if isinstance(value, Num):
        return value.operand if value.kind == "bool" else code.negate(equal(code, value, Const(0)))
    if isinstance(value, Seq | Lst):
        return code.test("ne", view(code, value).length, 0)
    cls = class_of(value)
    if cls is range:
        return code.test("ne", range_length(code, value), 0)
    _no_override(cls, "__bool__", "__len__")
    return "false" if fields_of(value) == () and issubclass(cls, tuple) else "true"


def _no_override(cls: type, *methods: str) -> None:
    for method in methods:
        if getattr(cls, method, None) not in (None, *(getattr(base, method, None) for base in (tuple, list, object))):
            raise Unsupported(f"the method {cls.__name__}.{method}")


def _plain(thing: Any) -> bool:
    """Whether an atom equals itself and nothing else, so that comparing atoms' numbers is right."""
    by_identity = isinstance(thing, enum.Enum) and type(thing).__eq__ is object.__eq__ and has_known_equality(thing)
    return thing is None or type(thing) is str or by_identity


def _needs_cases(code: Code, value: Value) -> bool:
    atoms = value.atoms if isinstance(value, Num) else ()
    return isinstance(value, Opt) or not all(_plain(code.alphabet.things[atom]) for atom in atoms)


def equal(code: Code, left: Value, right: Value) -> str:
    if isinstance(left, Const) and isinstance(right, Const):
        return truth(code, fold(code, operator.eq, left.thing, right.thing))
    if isinstance(left, Const):
        left, right = right, left
    if isinstance(right, Const) and is_scalar(right) and not is_open(left) and not has_known_equality(right.thing):
        raise Unsupported(f"comparing {described(right)}")
    odd = isinstance(right, Const) and is_scalar(right) and not (_plain(right.thing) or is_integer(right.thing))
    if _needs_cases(code, left) or (odd and is_open(left)):
        return _each_case(code, left, lambda one: equal(code, one, right))
    if _needs_cases(code, right):
        return equal(code, right, left)
    if class_of(left) is set or class_of(right) is set:
        raise Unsupported("comparing sets")
    if is_scalar(left) != is_scalar(right):
        return "false"
    if not is_scalar(left):
        return _equal_aggregates(code, left, right)
    if isinstance(right, Const) and isinstance(right.thing, numbers.Real) and not isinstance(right.thing, bool):
        if right.thing % 1 != 0:
            return "false"
        right = Const(int(right.thing))  # type: ignore[call-overload]
    return _equal_scalars(code, as_num(code, left), as_num(code, right))


def _equal_scalars(code: Code, left: Num, right: Num) -> str:
    if pair := common(code, left, right):
        shape, first, second = pair
        return code.op(
            f"{'fcmp oeq double' if shape.kind == 'float' else f'icmp eq i{8 * shape.size}'} {first}, {second}"
        )
    kinds = {left.kind, right.kind}
    if kinds <= {"bool", "int"}:
        return code.test("eq", exact(code, left), exact(code, right))
    if kinds == {"atom"}:
        return code.test("eq", left.operand, right.operand)
    mixed = Scalar("mixed", atoms=left.atoms | right.atoms)
    return code.test("eq", converted(code, left, mixed), converted(code, right, mixed))


def _family(value: Value) -> type:
    cls = class_of(value)
    if cls in (object, range):
        raise Unsupported(f"comparing {described(value)}")
    if issubclass(cls, tuple):
        _no_override(cls, "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
        return tuple
    return cls


def _equal_aggregates(code: Code, left: Value, right: Value) -> str:
    if _family(left) is not _family(right):
        return "false"
    firsts, seconds = fields_of(left), fields_of(right)
    if firsts is not None and seconds is not None:
        same = "true" if len(firsts) == len(seconds) else "false"
        for first, second in zip(firsts, seconds):
            same = code.both(same, equal(code, first, second))
        return same
    merge, ones, others = Merge(code), view(code, left), view(code, right)

    def compare(index: str) -> None:
        differ = code.negate(equal(code, item_at(code, ones, index), item_at(code, others, index)))
        code.when(differ, lambda: merge.add(Const(False)))

    code.when(code.test("ne", ones.length, others.length), lambda: merge.add(Const(False)))
    code.repeat(ones.length, compare)
    merge.add(Const(True))
    return truth(code, merge.finish())


def identical(code: Code, left: Value, right: Value) -> str:
    """`is`, for the objects whose identity is their value: None, enum members and booleans."""
    if isinstance(left, Const) and isinstance(right, Const):
        return "true" if left.thing is right.thing else "false"
    if isinstance(left, Const) or (is_open(right) and not is_open(left)):
        left, right = right, left
    if isinstance(right, Const) and (
        right.thing is None or right.thing is NotImplemented or isinstance(right.thing, enum.Enum)
    ):
        if isinstance(left, Num) and left.kind in ("atom", "mixed"):
            return _equal_scalars(code, left, as_num(code, right))
        return _each_case(code, left, lambda one: identical(code, one, right)) if is_open(left) else "false"
    if is_open(left):
        return _each_case(code, left, lambda one: identical(code, one, right))
    if class_of(left) is bool and class_of(right) is bool:
        return equal(code, left, right)
    raise Unsupported("`is` on anything but None, enum members and booleans")


def ordered(code: Code, name: str, left: Value, right: Value) -> str:
    relation = _ORDERS[name]
    if isinstance(left, Const) and isinstance(right, Const):
        return truth(code, fold(code, getattr(operator, relation), left.thing, right.thing))
    if is_open(left):
        return _each_case(code, left, lambda one: ordered(code, name, one, right))
    if is_open(right):
        return _each_case(code, right, lambda one: ordered(code, name, left, one))
    if not is_scalar(left) or not is_scalar(right):
        return _ordered_sequences(code, name, left, right)
    if pair := common(code, left, right):
        shape, first, second = pair
        test = f"fcmp o{relation} double" if shape.kind == "float" else f"icmp s{relation} i{8 * shape.size}"
        return code.op(f"{test} {first}, {second}")
    return code.test(f"s{relation}", exact(code, left), exact(code, right))


def _ordered_sequences(code: Code, name: str, left: Value, right: Value) -> str:
    """The first items that differ decide; if none do, the lengths decide."""
    if is_scalar(left) or is_scalar(right):
        code.fail("TypeError")
    if _family(left) is not _family(right) or _family(left) not in (tuple, list):
        raise Unsupported(f"ordering {described(left)}")
    merge = Merge(code)

    def decide(first: Value, second: Value) -> None:
        differ = code.negate(equal(code, first, second))
        code.when(differ, lambda: merge.add(boolean(ordered(code, name, first, second))))

    firsts, seconds = fields_of(left), fields_of(right)
    if firsts is not None and seconds is not None:
        for pair in zip(firsts, seconds):
            code.run(decide, *pair)
        lengths = str(len(firsts)), str(len(seconds))
    else:
        ones, others = view(code, left), view(code, right)
        lengths = ones.length, others.length
        shorter = code.llvm("smin.i64", "i64", f"i64 {ones.length}", f"i64 {others.length}")
        code.repeat(shorter, lambda index: decide(item_at(code, ones, index), item_at(code, others, index)))
    code.run(lambda: merge.add(boolean(ordered(code, name, *map(integer, lengths)))))
    return truth(code, merge.finish())


def extreme(code: Code, name: str, best: Value, rival: Value) -> Value:
    """`max` or `min` of two: the rival wins only if it is strictly better."""
    better = ordered(code, name, rival, best)
    if class_of(best) is int and class_of(rival) is int and not common(code, best, rival):
        return Num("int", code.pick(better, exact(code, rival), exact(code, best)))
    return choose(code, better, lambda: rival, lambda: best)
