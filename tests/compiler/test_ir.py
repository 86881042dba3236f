"""The IR's checks and its passes."""

import ctypes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zermelo.compiler.backend.llvm_text import _FORMS, _OF_FLOATS, _WORKED_OUT, as_llvm
from zermelo.compiler.backend.machine import Effort, loaded
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.bodies import Function
from zermelo.compiler.ir.control import Control
from zermelo.compiler.ir.operands import I8, I64, PTR, Parameter, Slot
from zermelo.compiler.ir.passes import simplified

X, Y, MEMORY = Parameter(I64, "x"), Parameter(I64, "y"), Parameter(PTR, "memory")
WORDS = st.integers(-(1 << 63), (1 << 63) - 1) | st.sampled_from([-1, 0, 1, -(1 << 63), (1 << 63) - 1])
RELATIONS = ["eq", "ne", *(sign + order for sign in "su" for order in ("lt", "le", "gt", "ge"))]
FOLDING = [one for one in vars(ops).values() if isinstance(one, ops.Operation) and one.fold and one is not ops.COUNT_ON]


def builder():
    return Control(Function((X, Y, MEMORY)))


def written(code, how, left, right):
    if isinstance(how, str):
        return code.resized(code.test(how, left, right), I64, signed=False)
    return code.binary(how, left, right)


@given(st.sampled_from(RELATIONS + FOLDING), WORDS, WORDS)
def test_what_is_worked_out_at_once_is_what_the_machine_would_give(how, left, right):
    code = builder()
    code.finish(written(code, how, X, Y))
    _, address = loaded(as_llvm(code.function).text, Effort.QUICK)
    machine = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)(address)
    assert written(builder(), how, left, right) == machine(left, right, 0)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda code: code.add(X, code.get(MEMORY, I8)),
        lambda code: code.add(X, 0.5),
        lambda code: code.get(X),
        lambda code: code.pick(X, 1, 2),
        lambda code: code.test("eq", MEMORY, 0),
    ],
)
def test_an_operand_of_the_wrong_type_is_refused(mistake):
    with pytest.raises(TypeError, match="belongs"):
        mistake(builder())


def test_every_operation_has_its_llvm():
    assert {one for one in vars(ops).values() if isinstance(one, ops.Operation)} == {*_FORMS, *_OF_FLOATS, *_WORKED_OUT}


def test_only_what_nothing_reads_is_left_out():
    code = builder()
    unread, read = code.counter(code.mul(X, X)), code.counter(code.sub(X, Y))
    code.put(code.at(unread, 1), Y)
    code.put(MEMORY, X)
    code.finish(code.get(read))
    assert [step.operation for step in simplified(code.function)] == [
        ops.SUB,
        ops.STORE,
        ops.STORE,
        ops.LOAD,
        ops.RETURN,
    ]


@pytest.mark.parametrize("escapes", [False, True])
def test_new_memory_becomes_a_slot_unless_its_address_is_kept(escapes):
    code = builder()
    fresh = code.emit(ops.FRESH, PTR, MEMORY, detail=16)
    code.put(code.at(fresh, 8), X)
    if escapes:
        code.put(MEMORY, code.at(fresh, 8))
    code.finish(code.get(code.at(fresh, 8)))
    simplified(code.function)
    assert isinstance(fresh.operands[0], Slot) != escapes
