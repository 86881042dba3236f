"""Arithmetic on rows of 128 singles, 16 at a time. A row is given by its array and its number. Compiled code only."""

import functools
from typing import Any

from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.frontend.values import NONE, Num, Seq, Value, as_num, exact
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import F32, F64, LANES, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import converted
from zermelo.compiler.shapes import FLOAT, SINGLE

ROW = 128
_STEP = LANES.bits // 8


def _blocks(code: Code, rows: Seq, row: Value) -> list[Operand]:
    assert rows.item == SINGLE
    start = code.at(rows.pointer, exact(code, row), ROW * SINGLE.size)
    return [code.at(start, offset) for offset in range(0, ROW * SINGLE.size, _STEP)]


def _single(code: Code, number: Value) -> Operand:
    return code.emit(ops.TO_SINGLE, F32, converted(code, as_num(code, number), FLOAT))


def copy_row(rows: Any, row: int, sources: Any, source: int) -> None: ...


@rewrites(copy_row)
def _copy_row(code: Code, rows: Seq, row: Value, sources: Seq, source: Value) -> Value:
    for to, given in zip(_blocks(code, rows, row), _blocks(code, sources, source)):
        code.put(to, code.get(given, LANES))
    return NONE


def add_row(rows: Any, row: int, sources: Any, source: int, times: float) -> None: ...


@rewrites(add_row)
def _add_row(code: Code, rows: Seq, row: Value, sources: Seq, source: Value, times: Value) -> Value:
    factor = code.emit(ops.SPREAD, LANES, _single(code, times))
    for to, given in zip(_blocks(code, rows, row), _blocks(code, sources, source)):
        code.put(to, code.add(code.get(to, LANES), code.mul(code.get(given, LANES), factor)))
    return NONE


def rectify_row(rows: Any, row: int) -> None:
    """Put 0 for every number below it."""


@rewrites(rectify_row)
def _rectify_row(code: Code, rows: Seq, row: Value) -> Value:
    return _gate_row(code, rows, row, rows, row)


def gate_row(rows: Any, row: int, gates: Any, gate: int) -> None:
    """Put 0 wherever the other row is not above it."""


@rewrites(gate_row)
def _gate_row(code: Code, rows: Seq, row: Value, gates: Seq, gate: Value) -> Value:
    for to, given in zip(_blocks(code, rows, row), _blocks(code, gates, gate)):
        code.put(to, code.binary(ops.GATE, code.get(to, LANES), code.get(given, LANES)))
    return NONE


def inverse_root(number: float) -> Any:
    """To a single's precision, which is several times quicker."""


@rewrites(inverse_root)
def _inverse_root(code: Code, number: Value) -> Value:
    root = code.unary(ops.SQRT, _single(code, number))
    return Num("float", code.emit(ops.TO_DOUBLE, F64, code.binary(ops.DIV, code.emit(ops.TO_SINGLE, F32, 1.0), root)))


def dot_rows(rows: Any, row: int, others: Any, other: int) -> Any: ...


@rewrites(dot_rows)
def _dot_rows(code: Code, rows: Seq, row: Value, others: Seq, other: Value) -> Value:
    pairs = zip(_blocks(code, rows, row), _blocks(code, others, other))
    products = [code.mul(code.get(left, LANES), code.get(right, LANES)) for left, right in pairs]
    total = code.emit(ops.TOTAL, F32, functools.reduce(code.add, products))
    return Num("float", code.emit(ops.TO_DOUBLE, F64, total))
