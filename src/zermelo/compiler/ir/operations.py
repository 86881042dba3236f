"""Every operation of the IR. `backend/llvm_text.py` has the LLVM for each."""

import operator
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    pure: bool = True  # whether it can be left out when nothing reads its result
    fold: Callable[[int, int], int] | None = None  # what it does to two known words, before they wrap


def _effect(name: str) -> Operation:
    return Operation(name, pure=False)


# From two operands of one type, a third of that type. Integers wrap.
ADD = Operation("add", fold=operator.add)
SUB = Operation("sub", fold=operator.sub)
MUL = Operation("mul", fold=operator.mul)
AND = Operation("and", fold=operator.and_)
OR = Operation("or", fold=operator.or_)
XOR = Operation("xor", fold=operator.xor)
COUNT_ON = Operation("add to a count that cannot overflow", fold=operator.add)
DIV = Operation("divide, toward zero")
REM = Operation("signed remainder")
UREM = Operation("unsigned remainder")
SHL = Operation("shift left")
LSHR = Operation("shift right, unsigned")
ASHR = Operation("shift right, signed")
ROTATE = Operation("rotate left")
MIN = Operation("signed minimum")
MAX = Operation("signed maximum")
GATE = Operation("the first's lanes where the second's are above 0, and else 0")

# From one operand, another of its type.
ABS = Operation("absolute value")
SQRT = Operation("square root")
ONES = Operation("count the ones")
LEADING_ZEROS = Operation("count the leading zeros")
USUALLY = Operation("a condition that nearly always holds")

# From one operand, another of the instruction's type.
EXTEND = Operation("widen, signed")
PAD = Operation("widen, unsigned")
TRUNCATE = Operation("narrow")
TO_FLOAT = Operation("integer to float")
TO_INTEGER = Operation("float to integer, toward zero")
TO_SINGLE = Operation("a double as a single")
TO_DOUBLE = Operation("a single as a double")
SPREAD = Operation("a single in every lane")
TOTAL = Operation("the sum of the lanes")
REINTERPRET = Operation("the same bits")

COMPARE = Operation("compare")  # the detail is a relation: eq, ne, or s or u before lt, le, gt or ge
OVERFLOWS = Operation("whether it overflows")  # the detail is ADD, SUB or MUL
SELECT = Operation("select")

OFFSET = Operation("offset")  # the detail is the size of a step
FRESH = Operation("the address of new memory, which a slot may stand in for")  # the detail is its size
LOAD = Operation("load")
COUNT_BELOW = Operation("count the smaller integers in a block")
BLOCK = 32  # bytes
STORE = _effect("store")
MOVE = _effect("move bytes")
FILL = _effect("fill bytes")
PREFETCH = _effect("prefetch")
POLL = _effect("load a word that another thread may have changed")
ACQUIRE = _effect("load a word, with no other read moving across")
RELEASE = _effect("store a word, after every earlier write")
SWAP_IF = _effect("change a word if it is as expected, and say whether it was")
ACQUIRE_HALF = _effect("load 32 bits, before every later read")
RELEASE_HALF = _effect("store 32 bits, after every earlier write")
CLAIM_HALF = _effect("change 32 bits if they are 0, and say whether they were")

CALL = _effect("call")
RESUME = _effect("resume a coroutine")
FRAME_SIZE = Operation("the size of this coroutine's frame")

# Each of these ends a block.
JUMP = _effect("jump")
BRANCH = _effect("branch")
GUARD = _effect("branch, nearly always to the first")
SWITCH = _effect("switch")  # the operands are a word, the default and the arms; the detail is the arms' numbers
RETURN = _effect("return a status")
SUSPEND = _effect("suspend, and go on at a label")
UNREACHABLE = _effect("unreachable")
