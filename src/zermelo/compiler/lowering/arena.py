"""A thread's one block of memory, and how room is taken from it."""

import contextlib
from collections.abc import Iterator

from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import I64, Operand
from zermelo.compiler.lowering.code import ARENA, Code
from zermelo.compiler.shapes import WORD, rounded

WALKS = 0  # the count of walks through lists and objects, such as deep copies
EPOCH = 8  # the count of times that the memo has been emptied
MEMO_TOP = 16
SPINS_ALLOWED = 24  # to one loop of the rules; another thread lowers it to end them
ANSWERS, ANSWER_BYTES = 64, 1 << 18  # what Python was asked, and what it said
MEMO_TABLE, MEMO_BITS = 1 << 19, 16
START = 2 << 20  # from here, the lists and tuples that the rules build in one position
END = START + (32 << 20)  # from here, the results of cached functions
SIZE = END + (32 << 20)
FULL = "a very long sequence"
MAX_SPINS = 1 << 28  # a longer loop goes to the interpreter, which can name its line
LONG_LOOP = "a very long loop"


def _has_a_memo(code: Code) -> bool:
    return bool(code.inference.listed("uses"))


def size_for(code: Code) -> int:
    return SIZE if _has_a_memo(code) else END


def begin(code: Code) -> None:
    """A kernel starts with the whole arena."""
    code.put(code.at(code.top, WORD), END)
    code.put(code.top, START)
    code.do(ops.RELEASE, code.at(ARENA, SPINS_ALLOWED), MAX_SPINS)
    if _has_a_memo(code):
        _empty_the_memo(code)


def allow_spin(code: Code, spins: Operand) -> None:
    """Fault if a loop has gone round too often, or has been told to end."""
    allowed = code.emit(ops.POLL, I64, code.at(ARENA, SPINS_ALLOWED))
    code.require(code.test("slt", spins, allowed), LONG_LOOP)


def allocate(code: Code, count: Operand, step: int) -> Operand:
    top = code.get(code.top)
    if isinstance(count, int):
        end = code.add(top, min(SIZE, rounded(count * step)))
    else:
        code.require(code.test("ule", count, SIZE), FULL)
        size = code.mul(count, step)
        end = code.add(top, code.masked(code.add(size, WORD - 1), -WORD) if step % WORD else size)
    code.require(code.test("ule", end, code.get(code.at(code.top, WORD))), FULL)
    code.put(code.top, end)
    return code.at(ARENA, top)


def free_all(code: Code) -> None:
    code.put(code.top, START)
    if _has_a_memo(code):
        used = code.get(code.at(ARENA, MEMO_TOP))
        code.when(code.test("ugt", used, (END + SIZE) // 2), lambda: _empty_the_memo(code))


def _empty_the_memo(code: Code) -> None:
    epoch = code.at(ARENA, EPOCH)
    code.put(epoch, code.add(code.get(epoch), 1))
    code.put(code.at(ARENA, MEMO_TOP), END)


@contextlib.contextmanager
def in_the_memo(code: Code) -> Iterator[None]:
    """Allocate from the memory that lasts from one position to the next."""
    top, end, memo_top = code.get(code.top), code.at(code.top, WORD), code.at(ARENA, MEMO_TOP)
    code.put(code.top, code.get(memo_top))
    code.put(end, SIZE)
    with code.inside(code.context.uncaught()):
        yield
    code.put(memo_top, code.get(code.top))
    code.put(code.top, top)
    code.put(end, END)
