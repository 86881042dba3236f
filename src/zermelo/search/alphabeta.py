"""Alpha-beta with null windows, as a kernel: the same source runs compiled with the rules, or interpreted.

Each pass asks one question, "is the position worth `gamma` or more to player 0?", and fails soft. Invariant: a value
of `gamma` or more is a proved lower bound, and a value below it is a proved upper bound. A repeated position is never
given a value, so every bound rests on finite play alone and holds whatever path led there.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget, version, words
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.compiler.shapes import INT, Struct
from zermelo.engine.hashing import mixed
from zermelo.engine.kernel_rules import KernelRules, Move, MoveSpot, Score, Spot, State
from zermelo.engine.program import Program
from zermelo.model.rules import DICE
from zermelo.search.transposition import Table

DONE, PAUSED, CROWDED, REPEATED, MET_CHANCE, MET_TOGETHER, TOO_DEEP = range(7)
_SETTLED, _OPENED, _BUSY = 7, 8, 9
PEEKS = 32  # children looked up in the table before any is searched
PEEK_EFFORT = 4  # ...where subtrees at that depth have lately had about 2 ** this many nodes, or moves score
SHARE_EFFORT = 7
HISTORY = 1 << 12
BUSY = 1 << 14
_FIRST_DEPTH, _FIRST_OPTIONS = 256, 4096


class Control:
    depth: int
    nodes: int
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
    effort: int


class Option:
    move: MoveSpot
    rank: Any
    index: int


class Halt:
    version: int


class Stack(NamedTuple):
    """One thread's memory. The stack is explicit, so depth is limited by memory alone and a search can pause."""

    control: Array[Control]
    spots: Array[Spot]
    frames: Array[Frame]
    options: Array[Option]
    peeks: Array[Spot]
    codes: Array[int]
    history: Array[int]
    busy: Array[int]  # shared: the positions that some thread is inside
    halt: Array[Halt]  # shared: set to make every thread pause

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
def narrow(rules: KernelRules, table: Table, stack: Stack, stop: int, room: int) -> int:
    """Close `[least, most]` on the root's value, or stop once the value is known to be outside `[floor, ceiling]`."""
    control = stack.control[0]
    while control.least < control.most and control.least <= control.ceiling and control.most >= control.floor:
        if control.depth == 0:
            control.gamma = min(max(control.gamma, control.least + 1), control.most)
        gamma = control.gamma
        status, value = _test(rules, table, stack, gamma, stop, room)
        if status != DONE:
            return status
        # Step to the bound just proved, as MTD(f) does; after a few passes gallop, but never past the middle.
        control.passes += 1
        stride = (1 << min(max(control.passes - 6, 0), 40)) - 1
        if value >= gamma:
            control.least = value
            control.gamma = min(value + 1 + stride, max(value + 1, _middle(value, control.most)))
        else:
            control.most = value
            control.gamma = max(value - stride, min(value, _middle(control.least, value)))
    return DONE


@compiled_as(lambda least, most: (least + most + 1) >> 1)
def _middle(least: Any, most: Any) -> Any:
    return Fraction(least + most + 1, 2) if most - least < float("inf") else least + most


@kernel
def met(turn: int) -> int:
    """The status for a turn that is no single player's."""
    return MET_CHANCE if turn == DICE else MET_TOGETHER


@kernel
def _test(rules: KernelRules, table: Table, stack: Stack, gamma: Score, stop: int, room: int) -> tuple[int, Any]:
    control, frames, spots = stack.control[0], stack.frames, stack.spots
    depth = control.depth
    while True:
        control.depth = depth
        if control.nodes >= stop or (table.shared and version(stack.halt[0])):
            return PAUSED, 0
        if control.stored >= room:
            return CROWDED, 0
        control.nodes += 1
        forget()
        status, value = _open(rules, table, stack, depth, gamma)
        if status == _BUSY:
            depth -= 1
            _postpone(stack, frames[depth])
        elif status == _SETTLED:
            while True:
                if depth == 0:
                    control.depth = 0
                    return DONE, value
                depth -= 1
                frame = frames[depth]
                frame.best = min(frame.best, value) if frame.mover else max(frame.best, value)
                cut = (value >= gamma) != (frame.mover == 1)
                if not cut and frame.next < frame.end:
                    break
                value = frame.best
                _close(rules, table, stack, depth, gamma, cut)
        elif status != _OPENED:
            return status, 0
        control.depth = depth
        frame = frames[depth]
        spots[depth + 1].state = rules.play(spots[depth].state, stack.options[frame.next].move.move)
        frame.next += 1
        depth += 1


@kernel
def _open(rules: KernelRules, table: Table, stack: Stack, depth: int, gamma: Score) -> tuple[int, Any]:
    """Settle a position from its score, its hints or the table; or else list its moves, best first."""
    spot, frame = stack.spots[depth], stack.frames[depth]
    key = table.key(rules, spot)
    code = table.hashed(key)
    if (rules.bounded or rules.narrowed) and rules.over(spot.state):
        return _SETTLED, rules.score(spot.state)
    if rules.bounded:
        least, most = rules.bounds(spot.state)
        if least >= gamma or most < gamma:
            return _SETTLED, least if least >= gamma else most
    lower, upper, favourite = _probed(rules, table, spot, key, code)
    if lower >= gamma or upper < gamma:
        return _SETTLED, lower if lower >= gamma else upper
    if (
        table.shared
        and frame.effort >= 8 * SHARE_EFFORT
        and stack.busy[code % BUSY] == code
        and _may_wait(stack, depth)
    ):
        return _BUSY, 0

    state = spot.state  # only now, since one with lists or sets has to be built
    first = stack.frames[depth - 1].end if depth else 0
    end = _listed(stack, rules.candidates(state), first) if rules.narrowed else first
    if end == first:
        end = _listed(stack, rules.moves(state), first)
    if end == first:
        return _SETTLED, rules.score(state)
    if end + 1 >= len(stack.options) or depth + 1 == len(stack.frames):
        return TOO_DEEP, 0
    mover = rules.turn(state)
    if mover < 0:
        return met(mover), 0
    # Brent's check: compare with one earlier position on the path, which moves up at each power of two.
    if depth > 1 and _same(rules, spot, stack.spots[(1 << (depth - 1).bit_length() - 1) - 1]):
        return REPEATED, 0

    peeked = (rules.tallied or frame.effort >= 8 * PEEK_EFFORT) and 1 < end - first <= PEEKS
    if peeked:
        value = _peek(rules, table, stack, state, first, end, mover, gamma)
        if (value >= gamma) != (mover == 1):
            return _SETTLED, value
    if end - first > 1:
        _order(rules, stack, state, first, end, mover, favourite)
    if rules.tallied and peeked and not rules.ordered:
        _richest_first(rules, stack, first, end, mover, favourite)
    frame.best, frame.code, frame.mover = rules.infinity if mover else -rules.infinity, code, mover
    frame.first, frame.next, frame.end, frame.began = first, first, end, stack.control[0].nodes
    if table.shared and frame.effort >= 8 * SHARE_EFFORT:
        stack.busy[code % BUSY] = code
    return _OPENED, 0


@kernel
def _probed(rules: KernelRules, table: Table, spot: Spot, key: Any, code: int) -> tuple[Score, Score, int]:
    """The table has what is still to be won, so that it holds whatever the running totals are."""
    lower, upper, favourite = table.probe(key, code, rules.infinity)
    if rules.tallied:
        banked = rules.banked(spot)[0]
        lower = max(lower + banked, -rules.infinity) if lower > -rules.infinity else lower
        upper = min(upper + banked, rules.infinity) if upper < rules.infinity else upper
        assert lower < rules.infinity and upper > -rules.infinity, "a very large score"
    return lower, upper, favourite


@compiled_as(lambda rules, one, other: words(one) == words(other))
def _same(rules: KernelRules, one: Spot, other: Spot) -> Any:
    return rules.position(one.state) == rules.position(other.state)


@compiled_as(lambda box, mover: mixed(words(box)) % (HISTORY // 2) * 2 + mover)
def _history_slot(box: MoveSpot, mover: int) -> Any:
    return box.move, mover


@kernel
def _listed(stack: Stack, moves: Iterable[Move], first: int) -> int:
    end = first
    for move in moves:
        if end + 1 < len(stack.options):
            stack.options[end].move.move, stack.options[end].index = move, end - first
            end += 1
    return end


@kernel
def _peek(
    rules: KernelRules, table: Table, stack: Stack, state: State, first: int, end: int, mover: int, gamma: Score
) -> Any:
    """The best bound that the table already has for the mover, among the children."""
    for index in range(end - first):
        stack.peeks[index].state = rules.play(state, stack.options[first + index].move.move)
        stack.codes[index] = table.hashed(table.key(rules, stack.peeks[index]))
    best = rules.infinity if mover else -rules.infinity
    for index in range(end - first):
        child = stack.peeks[index]
        lower, upper, _ = _probed(rules, table, child, table.key(rules, child), stack.codes[index])
        best = min(best, upper) if mover else max(best, lower)
    return best


@kernel
def _order(rules: KernelRules, stack: Stack, state: State, first: int, end: int, mover: int, favourite: int) -> None:
    """By the `priority` hint; without it, the move that cut off here before, then those that cut off elsewhere."""
    options = stack.options
    for place in range(first, end):
        option = options[place]
        if rules.ordered:
            option.rank = rules.priority(state, option.move.move)
        else:
            option.rank = 1 << 62 if option.index == favourite else stack.history[_history_slot(option.move, mover)]
        while place > first and options[place - 1].rank < options[place].rank:
            _swap(options, place - 1, place, end)
            place -= 1


@kernel
def _richest_first(rules: KernelRules, stack: Stack, first: int, end: int, mover: int, favourite: int) -> None:
    """After the favourite come the moves that win the most at once, by the children that were peeked at."""
    options, sign = stack.options, 1 - 2 * mover
    most = max(sign * rules.banked(stack.peeks[index])[0] for index in range(end - first))
    front = first + (options[first].index == favourite)
    for place in range(front, end):
        if sign * rules.banked(stack.peeks[options[place].index])[0] == most:
            for other in range(place, front, -1):
                _swap(options, other - 1, other, end)
            front += 1


def _swap_through(options: Array[Option], one: int, other: int, spare: int) -> None:
    options[spare] = options[one]
    options[one] = options[other]
    options[other] = options[spare]


@compiled_as(_swap_through)
def _swap(options: Array[Option], one: int, other: int, spare: int) -> None:
    options[one], options[other] = options[other], options[one]


@kernel
def _close(rules: KernelRules, table: Table, stack: Stack, depth: int, gamma: Score, cut: bool) -> None:
    control, frame = stack.control[0], stack.frames[depth]
    work = (control.nodes - frame.began).bit_length()
    frame.effort += work - (frame.effort >> 3)  # eight times a running mean
    option = stack.options[frame.next - 1]
    if cut and not rules.ordered:
        stack.history[_history_slot(option.move, frame.mover)] += work * work
    to_come = frame.best - rules.banked(stack.spots[depth])[0] if rules.tallied else frame.best
    assert not rules.tallied or -rules.infinity < to_come < rules.infinity, "a very large score"
    lower, upper = (to_come, rules.infinity) if frame.best >= gamma else (-rules.infinity, to_come)
    move = option.index if cut and 0 <= option.index < 127 else -1
    control.depth = depth
    control.stored += table.store(table.key(rules, stack.spots[depth]), frame.code, lower, upper, move, work)
    if table.shared and stack.busy[frame.code % BUSY] == frame.code:
        stack.busy[frame.code % BUSY] = 0


@kernel
def _may_wait(stack: Stack, depth: int) -> Any:
    """The first move is always searched at once; a later one may be put off once, while others remain (ABDADA)."""
    if depth == 0:
        return False
    parent = stack.frames[depth - 1]
    return parent.first + 1 < parent.next < parent.end and stack.options[parent.next - 1].index >= 0


@kernel
def _postpone(stack: Stack, frame: Frame) -> None:
    frame.next -= 1
    stack.options[frame.next].index = -1
    for place in range(frame.next, frame.end - 1):
        _swap(stack.options, place, place + 1, frame.end)
