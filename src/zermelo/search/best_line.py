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


class Tally:
    length: int
    asking: int


class Line(NamedTuple):
    tally: Array[Tally]
    spots: Array[Spot]  # the position that the line has reached
    choices: Array[int]  # each move's index among the legal ones; the kernel pauses when it is full

    @classmethod
    def of(cls, program: Program) -> "Line":
        tally = program.array(Struct.like(Tally), 1)
        return cls(tally, program.array(program.spot, 1), program.array(INT, _FIRST_LENGTH))


@kernel
def follow(rules: KernelRules, table: Table, stack: Stack, stop: int, room: int, line: Line) -> int:
    """At each position, take the first move that keeps the value, which is in the control block's `floor`."""
    control, tally = stack.control[0], line.tally[0]
    while control.nodes < stop:
        if tally.asking:
            status = narrow(rules, table, stack, stop, room)
            if status != DONE:
                return status
            tally.asking = 0
            if control.least != control.most or control.least != control.floor:
                line.choices[tally.length] += 1
                continue
        else:
            forget()
            state, count = line.spots[0].state, 0
            for move in rules.moves(state):
                if count == line.choices[tally.length]:
                    stack.spots[0].state = rules.play(state, move)
                count += 1
            if count == 0:
                return DONE
            mover = rules.turn(state)
            if mover < 0 or tally.length + 1 == len(line.choices):
                return met(mover) if mover < 0 else PAUSED
            if line.choices[tally.length] + 1 < count:  # some move keeps the value, so the last needs no proof
                control.least = control.floor if mover else -rules.infinity
                control.most = rules.infinity if mover else control.floor
                control.gamma, control.passes, tally.asking = control.floor, 0, 1
                continue
        line.spots[0].state = stack.spots[0].state
        tally.length += 1
        control.nodes += 1
    return PAUSED
