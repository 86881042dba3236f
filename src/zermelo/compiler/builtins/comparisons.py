"""Truth, equality and order, as Python defines them. Each gives a one-bit operand."""

import enum
import operator
from collections.abc import Callable
from typing import Any

from zermelo.compiler.builtins.integers import common
from zermelo.compiler.builtins.ownership import identical
from zermelo.compiler.classes import acts_as_integer, compares_by_identity, has_known_equality, is_integer, is_string
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.flow import Merge, cases, choose
from zermelo.compiler.frontend.protocols import by_either, invoke, special
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import (
    Box,
    Const,
    Lst,
    Num,
    Obj,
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
    is_text,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import converted, item_at, view
from zermelo.compiler.lowering.words import letters
from zermelo.compiler.shapes import Scalar, Unsupported

_ORDERS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_UNLIKE_ITSELF = "a value that is not equal to itself"  # a container would find it all the same, by its identity
_UNROLLED = 8  # a row of known length with no more items than this is compared with no loop
_FEW = 4  # more constant strings than this are compared as text, and not one by one


def each_case(code: Code, value: Value, test: Callable[[Value], Operand], many: int = _FEW) -> Operand:
    return truth(code, cases(code, value, lambda one: boolean(test(one)), many))


def range_length(code: Code, value: Value) -> Operand:
    start, stop, step = (exact(code, field) for field in fields_of(value) or ())
    for end in (start, stop, step):
        code.require(code.test("ult", code.add(end, 1 << 60), 1 << 61), "a range past 60 bits")
    sign = code.pick(code.test("sgt", step, 0), 1, -1)
    span = code.sub(code.add(stop, step), code.add(start, sign))
    return code.binary(ops.MAX, code.binary(ops.DIV, span, step), 0)


def truth(code: Code, value: Value) -> Operand:
    if isinstance(value, Const):
        return as_num(code, fold(code, bool, value.thing)).operand
    if is_open(value):
        return each_case(code, value, lambda one: truth(code, one))
    if isinstance(value, Num):
        return value.operand if value.kind == "bool" else code.negate(equal(code, value, Const(0)))
    if isinstance(value, Seq | Lst):
        return code.test("ne", view(code, value).length, 0)
    if class_of(value) is range:
        return code.test("ne", range_length(code, value), 0)
    if method := special(value, "__bool__") or special(value, "__len__"):
        return truth(code, invoke(code, method, value))
    return fields_of(value) != () or not issubclass(class_of(value), tuple)


def _verdict(code: Code, answer: Value) -> Operand:
    """What a comparison's special method gave. Python would pass on anything, and not only its truth."""

    def require_a_bool(one: Value) -> Operand:
        code.require(class_of(one) is bool, "a comparison that gives no bool")
        return truth(code, one)

    return each_case(code, answer, require_a_bool)


def _plain(thing: Any) -> bool:
    """Whether an atom equals itself and nothing else, so that comparing atoms' numbers is right."""
    return type(thing) is str or compares_by_identity(type(thing))


def _needs_cases(code: Code, value: Value, other: Value) -> bool:
    """Whether an open value cannot be compared with the other by its number alone."""
    if not isinstance(value, Num) or not is_open(value):
        return is_open(value)
    if not all(_plain(code.alphabet.things[atom]) for atom in value.atoms):
        return True
    if isinstance(other, Const) and is_scalar(other):
        return not (_plain(other.thing) or is_integer(other.thing))
    wide = isinstance(other, Num) and other.kind == "long"
    return wide or class_of(other) is str or special(other, "__eq__") is not None


def _both_text(left: Value, right: Value) -> bool:
    return is_text(left) and is_text(right)


def equal(code: Code, left: Value, right: Value) -> Operand:
    if isinstance(left, Const) and isinstance(right, Const):
        same = _verdict(code, fold(code, operator.eq, left.thing, right.thing))
        code.require(same if left.thing is right.thing else True, _UNLIKE_ITSELF)
        return same
    if isinstance(left, Box | Obj) or isinstance(right, Box | Obj):
        found = specialised(code, "equal", [left, right], lambda *pair: boolean(_equal(code, *pair)))
        return truth(code, found)
    return _equal(code, left, right)


def _equal(code: Code, left: Value, right: Value) -> Operand:
    if _both_text(left, right) and Seq in (type(left), type(right)):
        return _equal_rows(code, letters(view(code, left)), letters(view(code, right)))
    if isinstance(left, Opt | Box) or (not isinstance(right, Opt | Box) and _needs_cases(code, left, right)):
        return each_case(code, left, lambda one: equal(code, one, right))
    if _needs_cases(code, right, left):
        return each_case(code, right, lambda one: equal(code, left, one))
    if (answer := by_either(code, "__eq__", "__eq__", left, right, compares=True)) is not None:
        same = _verdict(code, answer)
        if isinstance(left, Obj) and isinstance(right, Obj):
            code.require(code.either(same, code.test("ne", left.pointer, right.pointer)), _UNLIKE_ITSELF)
        return same
    left, right = _as_builtin(left), _as_builtin(right)
    if is_scalar(left) and is_scalar(right):
        return _equal_scalars(code, left, right)
    families = _family(left), _family(right)
    if families[0] is not families[1]:
        return False
    if families[0] is range:
        raise Unsupported("comparing ranges")
    return _equal_rows(code, left, right) if families[0] in (tuple, list) else identical(code, left, right)


def _as_builtin(value: Value) -> Value:
    """A constant that has no special method of its own, as the plain value that it compares as."""
    if not isinstance(value, Const) or not is_scalar(value) or special(value, "__eq__"):
        return value
    if not has_known_equality(value.thing):
        raise Unsupported(f"comparing {described(value)}")
    if isinstance(value.thing, enum.Enum) and not compares_by_identity(type(value.thing)):
        if not isinstance(value.thing, int) and not is_string(value.thing):
            raise Unsupported(f"comparing {described(value)}")
        return Const(int(value.thing) if isinstance(value.thing, int) else str.__str__(value.thing))
    return value


def _equal_scalars(code: Code, one: Value, other: Value) -> Operand:
    if not is_open(one) and not is_open(other) and (class_of(one) in (int, bool)) != (class_of(other) in (int, bool)):
        if float not in (class_of(one), class_of(other)):
            return False
    if pair := common(code, one, other):
        return code.test("eq", *pair)
    left, right = as_num(code, one), as_num(code, other)
    kinds = {left.kind, right.kind}
    if kinds <= {"bool", "int"}:
        return code.test("eq", exact(code, left), exact(code, right))
    if kinds == {"atom"}:
        return code.test("eq", left.operand, right.operand)
    mixed = Scalar("mixed", atoms=left.atoms | right.atoms, blurred=True)
    return code.test("eq", converted(code, left, mixed), converted(code, right, mixed))


def _family(value: Value) -> type:
    cls = class_of(value)
    if cls is object and not isinstance(value, Num):
        raise Unsupported(f"comparing {described(value)}")
    return tuple if issubclass(cls, tuple) else cls


def _equal_rows(code: Code, left: Value, right: Value) -> Operand:
    firsts, seconds = fields_of(left), fields_of(right)
    if firsts is not None and seconds is not None and all(isinstance(one, Num | Const) for one in firsts + seconds):
        same: Operand = len(firsts) == len(seconds)
        for first, second in zip(firsts, seconds):
            same = code.both(same, equal(code, first, second))
        return same

    merge = Merge(code)
    short = [len(fields) for fields in (firsts, seconds) if fields is not None and len(fields) <= _UNROLLED]

    def all_items() -> None:
        left_length, left_item = _indexed(code, left)
        right_length, right_item = _indexed(code, right)

        def compare(index: Operand) -> None:
            differ = code.negate(equal(code, left_item(index), right_item(index)))
            code.when(differ, lambda: merge.add(Const(False)))

        code.when(code.test("ne", left_length, right_length), lambda: merge.add(Const(False)))
        if short:
            for index in range(min(short)):
                compare(index)
        else:
            code.repeat(left_length, compare)

    code.run(all_items)
    merge.add(Const(True))
    return truth(code, merge.finish())


def _indexed(code: Code, row: Value) -> tuple[Operand, Callable[[Any], Value]]:
    """A row's length, and how to get an item. A short one's index must be a literal."""
    fields = fields_of(row)
    if fields is not None and len(fields) <= _UNROLLED:
        return len(fields), lambda index: fields[index]
    items = view(code, row)
    return items.length, lambda index: item_at(code, items, index)


def ordered(code: Code, name: str, left: Value, right: Value) -> Operand:
    if isinstance(left, Const) and isinstance(right, Const):
        return _verdict(code, fold(code, getattr(operator, _ORDERS[name]), left.thing, right.thing))
    if isinstance(left, Box | Obj) or isinstance(right, Box | Obj):
        return truth(code, specialised(code, name, [left, right], lambda *pair: boolean(_ordered(code, name, *pair))))
    return _ordered(code, name, left, right)


def _ordered(code: Code, name: str, left: Value, right: Value) -> Operand:
    relation = _ORDERS[name]
    if ranks := _ranks(code, left, right):
        return code.test(f"s{relation}", *ranks)
    if _both_text(left, right):
        return _ordered_rows(code, name, letters(view(code, left)), letters(view(code, right)))
    if is_open(left):
        return each_case(code, left, lambda one: ordered(code, name, one, right))
    if is_open(right):
        return each_case(code, right, lambda one: ordered(code, name, left, one))
    answer = by_either(code, f"__{relation}__", f"__{_MIRRORED[relation]}__", left, right, compares=True)
    if answer is not None:
        return _verdict(code, answer)
    for one in (left, right):
        if isinstance(one, Const) and is_scalar(one) and not acts_as_integer(one.thing):
            if has_known_equality(one.thing):
                code.fail("TypeError")
            raise Unsupported(f"ordering {described(one)}")
    if not is_scalar(left) or not is_scalar(right):
        if _family(left) is not _family(right) or _family(left) not in (tuple, list):
            code.fail("TypeError")
        return _ordered_rows(code, name, left, right)
    if pair := common(code, left, right):
        return code.test(f"s{relation}", *pair)
    return code.test(f"s{relation}", exact(code, left), exact(code, right))


def _is_constant_text(value: Value) -> bool:
    """A constant string, or one of several."""
    return is_text(value) and (isinstance(value, Num) or (class_of(value) is str and is_scalar(value)))


def _ranks(code: Code, left: Value, right: Value) -> tuple[Operand, Operand] | None:
    """For constant strings, their places in alphabetical order."""
    if not _is_constant_text(left) or not _is_constant_text(right):
        return None
    numbers = as_num(code, left), as_num(code, right)
    in_order = sorted(numbers[0].atoms | numbers[1].atoms, key=code.alphabet.things.__getitem__)
    places = {atom: place for place, atom in enumerate(in_order)}
    table = view(code, Const(tuple(places.get(atom, 0) for atom in range(max(places) + 1))))
    return exact(code, item_at(code, table, numbers[0].operand)), exact(code, item_at(code, table, numbers[1].operand))


def _ordered_rows(code: Code, name: str, left: Value, right: Value) -> Operand:
    """The first items that differ decide; if none do, the lengths decide."""
    merge = Merge(code)

    def decide(first: Value, second: Value) -> None:
        differ = code.negate(equal(code, first, second))
        code.when(differ, lambda: merge.add(boolean(ordered(code, name, first, second))))

    firsts, seconds = fields_of(left), fields_of(right)
    if firsts is not None and seconds is not None:
        for pair in zip(firsts, seconds):
            code.run(decide, *pair)
        lengths: tuple[Operand, Operand] = len(firsts), len(seconds)
    else:
        ones, others = view(code, left), view(code, right)
        lengths = ones.length, others.length
        shorter = code.binary(ops.MIN, ones.length, others.length)
        code.repeat(shorter, lambda index: decide(item_at(code, ones, index), item_at(code, others, index)))
    code.run(lambda: merge.add(boolean(ordered(code, name, *map(integer, lengths)))))
    return truth(code, merge.finish())


def extreme(code: Code, name: str, best: Value, rival: Value) -> Value:
    """`max` or `min` of two: the rival wins only if it is strictly better."""
    better = ordered(code, name, rival, best)
    plain = all(class_of(one) is int and not getattr(one, "blurred", False) for one in (best, rival))
    if plain and not common(code, best, rival):
        return Num("int", code.pick(better, exact(code, rival), exact(code, best)))
    return choose(code, better, lambda: rival, lambda: best)
