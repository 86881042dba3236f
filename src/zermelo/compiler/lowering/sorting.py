"""Sorts records of one size in place, each read as an unsigned integer. No two are equal."""

from zermelo.compiler.ir.operands import I64, Operand, Slot, integer_of
from zermelo.compiler.ir.operations import BLOCK, COUNT_BELOW
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import WORD, rounded

_MOST_RANKED = 256  # records


def sort_records(code: Code, pointer: Operand, count: Operand, step: int, capacity: int) -> None:
    if 0 < step <= WORD and capacity <= _MOST_RANKED:
        _by_rank(code, pointer, count, step, capacity)
    elif step:
        _by_insertion(code, pointer, count, step)


def _by_rank(code: Code, pointer: Operand, count: Operand, step: int, capacity: int) -> None:
    """A record's place is the count of those below it, which vectors find with no branch."""
    size = 1 << (step - 1).bit_length()
    record, lane, spare = integer_of(step), integer_of(size), Slot(rounded(capacity * size, BLOCK))
    code.fill(spare, spare.size, -1)

    def set_aside(index: Operand) -> None:
        raw = code.get(code.at(pointer, index, step), record)
        code.put(code.at(spare, index, size), code.resized(raw, lane, signed=False))

    def put_back(index: Operand) -> None:
        raw, rank = code.get(code.at(spare, index, size), lane), code.counter()

        def count_below(block: Operand) -> None:
            code.put(rank, code.add(code.get(rank), code.emit(COUNT_BELOW, I64, code.at(spare, block, BLOCK), raw)))

        code.repeat(spare.size // BLOCK, count_below)
        code.put(code.at(pointer, code.get(rank), step), code.resized(raw, record))

    code.repeat(count, set_aside)
    code.repeat(count, put_back)


def _by_insertion(code: Code, pointer: Operand, count: Operand, step: int) -> None:
    record = integer_of(step)

    def insert(end: Operand) -> None:
        carried, slot = code.get(code.at(pointer, end, step), record), code.counter(end)
        with code.looping() as done:
            place = code.get(slot)
            code.exit_if(code.test("eq", place, 0), done)
            before = code.get(code.at(pointer, code.add(place, -1), step), record)
            code.exit_if(code.test("ule", before, carried), done)
            code.put(code.at(pointer, place, step), before)
            code.put(slot, code.add(place, -1))
        code.put(code.at(pointer, code.get(slot), step), carried)

    code.repeat(count, insert)
