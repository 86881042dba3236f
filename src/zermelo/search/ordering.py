"""The cheap ways to order a position's moves. The order changes how long a proof takes, and nothing else."""

from typing import Any

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import words
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.engine.hashing import mixed
from zermelo.engine.kernel_rules import KernelRules, MoveSpot, State
from zermelo.search.stack import HISTORY, Frame, Option, Stack


@compiled_as(lambda box, mover: mixed(words(box)) % (HISTORY // 2) * 2 + mover)
def history_slot(box: MoveSpot, mover: int) -> Any:
    return box.move, mover


@kernel
def order(rules: KernelRules, stack: Stack, state: State, first: int, end: int, mover: int, favourite: int) -> None:
    """By the `priority` hint; without it, the move that cut off here before, then those that cut off elsewhere."""
    options = stack.options
    for place in range(first, end):
        option = options[place]
        if rules.ordered:
            option.rank = rules.priority(state, option.move.move)
        else:
            option.rank = 1 << 62 if option.index == favourite else stack.history[history_slot(option.move, mover)]
        raise_by_rank(options, first, place, end)


@kernel
def raise_by_rank(options: Array[Option], first: int, place: int, spare: int) -> None:
    while place > first and options[place - 1].rank < options[place].rank:
        swap(options, place - 1, place, spare)
        place -= 1


@kernel
def credit_cut(stack: Stack, frame: Frame, work: int) -> None:
    """The move that cut off gains, and those that were tried before it lose."""
    for place in range(frame.first, frame.next):
        gain = work * work if place == frame.next - 1 else -work * work
        stack.history[history_slot(stack.options[place].move, frame.mover)] += gain


@kernel
def richest_first(rules: KernelRules, stack: Stack, first: int, end: int, mover: int, favourite: int) -> None:
    """After the favourite come the moves that win the most at once, by the children that were peeked at."""
    options, sign = stack.options, 1 - 2 * mover
    most = max(sign * rules.banked(stack.peeks[index])[0] for index in range(end - first))
    front = first + (options[first].index == favourite)
    for place in range(front, end):
        if sign * rules.banked(stack.peeks[options[place].index])[0] == most:
            for other in range(place, front, -1):
                swap(options, other - 1, other, end)
            front += 1


def _swap_through(options: Array[Option], one: int, other: int, spare: int) -> None:
    options[spare] = options[one]
    options[one] = options[other]
    options[other] = options[spare]


@compiled_as(_swap_through)
def swap(options: Array[Option], one: int, other: int, spare: int) -> None:
    options[one], options[other] = options[other], options[one]
