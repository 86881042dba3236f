"""Sorts records of one size in place, each read as an unsigned integer. No two are equal."""

from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import WORD, rounded

_VECTOR = 32  # bytes
_MOST_RANKED = 256  # records


def sort_records(code: Code, pointer: str, count: str, step: int, capacity: int) -> None:
    if 0 < step <= WORD and capacity <= _MOST_RANKED:
        _by_rank(code, pointer, count, step, capacity)
    elif step:
        _by_insertion(code, pointer, count, step)


def _by_rank(code: Code, pointer: str, count: str, step: int, capacity: int) -> None:
    """A record's place is the count of those below it, which vectors find with no branch."""
    size = 1 << (step - 1).bit_length()
    record, lane, lanes = f"i{8 * step}", f"i{8 * size}", _VECTOR // size
    vector, room = f"<{lanes} x {lane}>", rounded(capacity, lanes) * size
    spare = code.local(f"[{room} x i8]")
    code.llvm("memset.p0.i64", "void", f"ptr {spare}", "i8 -1", f"i64 {room}", "i1 false")

    def set_aside(index: str) -> None:
        raw = code.get(code.at(pointer, index, step), record)
        code.put(code.at(spare, index, size), raw if size == step else code.op(f"zext {record} {raw} to {lane}"), lane)

    def put_back(index: str) -> None:
        raw, rank = code.get(code.at(spare, index, size), lane), code.counter()
        first = code.op(f"insertelement {vector} poison, {lane} {raw}, i32 0")
        copies = code.op(f"shufflevector {vector} {first}, {vector} poison, <{lanes} x i32> zeroinitializer")

        def count_below(block: str) -> None:
            below = code.op(f"icmp ult {vector} {code.get(code.at(spare, block, _VECTOR), vector)}, {copies}")
            bits = code.op(f"zext i{lanes} {code.op(f'bitcast <{lanes} x i1> {below} to i{lanes}')} to i64")
            code.put(rank, code.add(code.get(rank), code.llvm("ctpop.i64", "i64", f"i64 {bits}")))

        code.repeat(str(room // _VECTOR), count_below)
        narrow = raw if size == step else code.op(f"trunc {lane} {raw} to {record}")
        code.put(code.at(pointer, code.get(rank), step), narrow, record)

    code.repeat(count, set_aside)
    code.repeat(count, put_back)


def _by_insertion(code: Code, pointer: str, count: str, step: int) -> None:
    record = f"i{8 * step}"

    def insert(end: str) -> None:
        carried, slot = code.get(code.at(pointer, end, step), record), code.counter(end)
        with code.looping() as done:
            place = code.get(slot)
            code.exit_if(code.test("eq", place, 0), done)
            before = code.get(code.at(pointer, code.add(place, -1), step), record)
            code.exit_if(code.op(f"icmp ule {record} {before}, {carried}"), done)
            code.put(code.at(pointer, place, step), before, record)
            code.put(slot, code.add(place, -1))
        code.put(code.at(pointer, code.get(slot), step), carried, record)

    code.repeat(count, insert)
