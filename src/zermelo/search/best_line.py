"""Follows a very long best line inside a kernel, where a call from Python for each move would take most of the time."""

from typing import NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import INT, Struct
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.program import Program
from zermelo.search.alphabeta import DONE, PAUSED, met, narrow
from zermelo.search.stack import Stack
from zermelo.search.transposition import Table

_FIRST_LENGTH = 1 << 12


class Progress:
    length: int
    asking: int  # 1 while the next move is being proved


class Line(NamedTuple):
    progress: Array[Progress]
    spots: Array[Spot]  # the position that the line has reached
    choices: Array[int]  # each move's index among the legal ones; the kernel pauses when it is full

    @classmethod
    def of(cls, program: Program) -> "Line":
        progress = program.array(Struct.like(Progress), 1)
        return cls(progress, program.array(program.spot, 1), program.array(INT, _FIRST_LENGTH))


@kernel
def follow(rules: KernelRules, table: Table, stack: Stack, stop: int, room: int, line: Line) -> int:
    """At each position, take the first move that keeps the value, which is in the control block's `floor`."""
    control, progress = stack.control[0], line.progress[0]
    while control.nodes < stop:
        if progress.asking:
            status = narrow(rules, table, stack, stop, room)
            if status != DONE:
                return status
            progress.asking = 0
            if control.least != control.most or control.least != control.floor:
                line.choices[progress.length] += 1
                continue
        else:
            forget()
            state, count = line.spots[0].state, 0
            for move in rules.moves(state):
                if count == line.choices[progress.length]:
                    stack.spots[0].state = rules.play(state, move)
                count += 1
            if count == 0:
                return DONE
            mover = rules.turn(state)
            if mover < 0 or progress.length + 1 == len(line.choices):
                return met(mover) if mover < 0 else PAUSED
            if line.choices[progress.length] + 1 < count:  # some move keeps the value, so the last needs no proof
                control.least = control.floor if mover else -rules.infinity
                control.most = rules.infinity if mover else control.floor
                control.gamma, control.passes, progress.asking = control.floor, 0, 1
                continue
        line.spots[0].state = stack.spots[0].state
        progress.length += 1
        control.nodes += 1
    return PAUSED
