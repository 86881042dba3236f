"""`is`, and who may change a list or an object.

What is read from a state is built anew, so it is marked as lent: to change it is a fault, and the interpreter then
names the line. What only stands for a constant, or may be in a state twice, has lost its identity as well.
"""

from zermelo.compiler.classes import UNCHANGING, model_fields
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.values import (
    Const,
    Lst,
    Num,
    Obj,
    Rec,
    Value,
    as_num,
    boolean,
    class_of,
    described,
    exact,
    is_open,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import ARENA, Code
from zermelo.compiler.lowering.storage import mark_of, owner_of
from zermelo.compiler.runtime.running_sums import LOOKED_AT, Total
from zermelo.compiler.shapes import COPIED, OWN, Unsupported
from zermelo.model.contents import cached_names

CHANGED_STATE = "a change to a list or object that the rules did not make there"


def anchor(value: Value) -> Lst | Obj | None:
    """The list or object whose address and mark are those of the value, if it is one that can be changed."""
    if isinstance(value, Rec) and model_fields(value.cls) and not issubclass(value.cls, UNCHANGING):
        value = value.fields[0]
    return value if isinstance(value, Lst | Obj) else None


def require_own(code: Code, value: Lst | Obj) -> None:
    if isinstance(value, Obj) or value.cell.lent:
        code.require(code.test("eq", owner_of(code, value), OWN), CHANGED_STATE)


def require_no_lost_cache(code: Code, value: Obj) -> None:
    """A copy keeps what a `cached_property` has worked out, but a state is stored without that."""
    if cached_names(value.cls):
        code.require(code.test("eq", owner_of(code, value), OWN), "a copy of a state that has a cached_property")


def watch(code: Code, cls: type) -> None:
    """Record that the rules change objects of this class, or ask which is which."""
    code.inference.number("watched", cls)


def is_watched(code: Code, value: Lst | Obj) -> bool:
    """Whether the rules could tell that it is in two places."""
    return isinstance(value, Lst) or value.cls in code.inference.listed("watched")


def last_walk(code: Code) -> Operand:
    return code.get(code.at(ARENA, arena.WALKS))


def new_walk(code: Code) -> Operand:
    """The number of a new walk through some lists and objects."""
    serial = code.add(last_walk(code), 1)
    code.put(code.at(ARENA, arena.WALKS), serial)
    return serial


def meet_once(code: Code, value: Lst | Obj, walk: Operand, fault: str) -> None:
    """Fault if this walk may have met the list or object before."""
    place = mark_of(code, value)
    mark, stamp = code.get(place), code.binary(ops.SHL, walk, 2)
    owner = code.masked(mark, 3)
    code.require(code.both(code.test("slt", mark, stamp), code.test("ne", owner, COPIED)), fault)
    code.put(place, code.binary(ops.OR, stamp, owner))


def identical(code: Code, left: Value, right: Value) -> Operand:
    if isinstance(left, Const) and isinstance(right, Const):
        return left.thing is right.thing
    if isinstance(left, Const) or (is_open(right) and not is_open(left)):
        left, right = right, left
    if (
        isinstance(left, Num)
        and is_open(left)
        and isinstance(right, Const)
        and type(right.thing) not in (bool, *UNCHANGING)  # whether two equal ones are one is CPython's affair
    ):
        atom = code.alphabet.number(right.thing)
        return code.test("eq", left.operand, 2 * atom + 1 if left.kind == "mixed" else atom)
    if is_open(left):
        return as_num(code, cases(code, left, lambda one: boolean(identical(code, one, right)))).operand
    first, second = class_of(left), class_of(right)
    if first is bool and second is bool:
        return code.test("eq", exact(code, left), exact(code, right))
    if {first, second} == {int, Total}:
        code.fail(LOOKED_AT)
    if first is not second and object not in (first, second):
        if {first, second} == {int, bool}:
            require_no_boolean(code, left if first is int else right)
        return False
    if first is object and isinstance(right, Const) and not callable(right.thing):
        return False  # a function or an iterator
    return _same_object(code, left, right)


def require_no_boolean(code: Code, value: Value) -> None:
    """For an operation that tells True from 1, which a variable that holds both does not."""
    if isinstance(value, Num) and value.blurred:
        code.require(code.test("ugt", exact(code, value), 1), "a value that is sometimes a bool and sometimes an int")


def _same_object(code: Code, left: Value, right: Value) -> Operand:
    one, other = anchor(left), anchor(right)
    lost = "`is` on a list or object that is a constant, a move, or in the state twice"
    if one and isinstance(one, Obj):
        watch(code, one.cls)
    if one and isinstance(right, Const):
        code.require(code.test("eq", owner_of(code, one), OWN), lost)
        return False
    if not one or not other:
        raise Unsupported(f"`is` on {described(left)}")
    same = code.test("eq", mark_of(code, one), mark_of(code, other))
    sure = code.test("ule", code.mul(owner_of(code, one), owner_of(code, other)), 1)
    code.require(code.either(same, sure), lost)
    return same
