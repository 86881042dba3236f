"""One thread's memory in a search."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import INT, Struct
from zermelo.engine.kernel_rules import Move, MoveSpot, Score, Spot
from zermelo.engine.program import Program
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.search.scouting import Scout

PEEKS = 32  # children looked up in the table before any is searched
HISTORY = 1 << 12
BUSY = 1 << 14
_FIRST_DEPTH, _FIRST_OPTIONS = 256, 4096


class Control:
    depth: int
    nodes: int
    looks: int  # children that were played to be looked at, and not to be searched
    stored: int
    least: Score
    most: Score
    floor: Score
    ceiling: Score
    gamma: Score
    passes: int


class Frame:
    best: Score
    code: int
    mover: int
    first: int
    next: int
    end: int
    began: int
    plays: int  # nodes and looks, when it was opened
    width: int  # how many moves it has, if they were scouted
    effort: int


class Option:
    move: MoveSpot
    rank: Any
    index: int


class Halt:
    version: int


class Stack(NamedTuple):
    """It is explicit, so depth is limited by memory alone and a search can pause."""

    control: Array[Control]
    spots: Array[Spot]
    frames: Array[Frame]
    options: Array[Option]
    peeks: Array[Spot]
    codes: Array[int]
    history: Array[int]
    busy: Array[int]  # shared: the positions that some thread is inside
    halt: Array[Halt]  # shared: set to make every thread pause
    scout: "Scout | None" = None  # compiled code is built apart for a stack that has one

    @classmethod
    def of(cls, program: Program, leader: "Stack | None" = None) -> "Stack":
        return cls(
            program.array(Struct.like(Control), 1),
            program.array(program.spot, _FIRST_DEPTH + 1),
            program.array(Struct.like(Frame), _FIRST_DEPTH),
            program.array(_option_for(program), _FIRST_OPTIONS),
            program.array(program.glimpse, PEEKS),
            program.array(INT, PEEKS),
            program.array(INT, HISTORY),
            leader.busy if leader else program.array(INT, BUSY, shared=True),
            leader.halt if leader else program.array(Struct.like(Halt), 1, shared=True),
        )


def _option_for(program: Program) -> Struct:
    return Struct.like(Option, move=Struct.of(move=program.move))


def begin(stack: Stack, state: Any, fields: dict[str, Any]) -> None:
    stack.spots[0].state = state
    control = stack.control[0]
    for name, value in {"depth": 0, "passes": 0, **fields}.items():
        setattr(control, name, value)
    if stack.scout:
        stack.scout.begin(control)


def retraced(stack: Stack, root: Walk) -> Walk:
    """The position that a kernel was working on."""
    return root.retrace(stack.options[stack.frames[ply].next - 1].move.move for ply in range(stack.control[0].depth))


def deepest(program: Program, memory: int) -> int:
    return memory // 2 // (program.bytes_each(Struct.like(Frame)) + program.bytes_each(program.spot))


def deepened(stack: Any, program: Program, memory: int) -> bool:
    """After `TOO_DEEP`, make more of the room that ran out. False if that would take more than `memory`."""
    if stack.control[0].depth + 1 == len(stack.frames):
        array, most = stack.frames, deepest(program, memory)
    else:
        array, most = stack.options, memory // 2 // program.bytes_each(_option_for(program))
    if len(array) >= most:
        return False
    array.grow(min(4 * len(array), most))
    stack.spots.grow(len(stack.frames) + 1)
    stack.control[0].nodes -= 1  # the position is opened again
    return True


@kernel
def listed(stack: Stack, moves: Iterable[Move], first: int) -> int:
    """Write the moves from `first` on, as far as there is room. Gives where they end."""
    end = first
    for move in moves:
        if end + 1 < len(stack.options):
            stack.options[end].move.move, stack.options[end].index = move, end - first
            end += 1
    return end
