"""Alpha-beta with null windows, as a kernel: the same source runs compiled with the rules, or interpreted.

Each pass asks one question, "is the position worth `gamma` or more to player 0?", and fails soft. Invariant: a value
of `gamma` or more is a proved lower bound, and a value below it is a proved upper bound. A repeated position is never
given a value, so every bound rests on finite play alone and holds whatever path led there.
"""

import math
from fractions import Fraction
from typing import Any

from zermelo.compiler.builtins.intrinsics import forget, version, words
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.engine.kernel_rules import KernelRules, Score, Spot, State
from zermelo.model.rules import DICE
from zermelo.search.ordering import credit_cut, order, richest_first, swap
from zermelo.search.scouting import WIDEST, is_restart_due, learn_from, scouted
from zermelo.search.stack import BUSY, PEEKS, Frame, Stack, listed
from zermelo.search.transposition import Table, probed

DONE, PAUSED, CROWDED, REPEATED, MET_CHANCE, MET_TOGETHER, TOO_DEEP = range(7)
_SETTLED, _OPENED, _BUSY, _FORESEEN = 7, 8, 9, 10
PEEK_EFFORT = 4  # children are looked up first where subtrees have lately had 2 ** this many nodes, or moves score
_SHARE_EFFORT, _SCOUTED_SHARE_EFFORT = 7, 4  # from which threads keep out of each other's subtrees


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
    ends = [end for end in (least, most) if abs(end) == math.inf]
    return ends[0] if ends else Fraction(least + most + 1, 2)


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
        if stack.scout is not None and is_restart_due(stack.scout, control):
            _leave_path(stack, depth)
            depth = control.depth = 0
        control.nodes += 1
        forget()
        status, value = _open(rules, table, stack, depth, gamma)
        if stack.scout is not None and status == _FORESEEN:  # as if its last child had just been searched
            status, depth = _SETTLED, depth + 1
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
    lower, upper, favourite = probed(rules, table, spot, key, code)
    if lower >= gamma or upper < gamma:
        return _SETTLED, lower if lower >= gamma else upper
    is_shared = table.shared and frame.effort >= 8 * (_SHARE_EFFORT if stack.scout is None else _SCOUTED_SHARE_EFFORT)
    if is_shared and stack.busy[code % BUSY] == code and _may_wait(stack, depth):
        return _BUSY, 0

    state = spot.state  # only now, since one with lists or sets has to be built
    first = stack.frames[depth - 1].end if depth else 0
    end = listed(stack, rules.candidates(state), first) if rules.narrowed else first
    if end == first:
        end = listed(stack, rules.moves(state), first)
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

    frame.best, frame.code, frame.mover = rules.infinity if mover else -rules.infinity, code, mover
    frame.first, frame.next, frame.end, frame.began = first, first, end, stack.control[0].nodes
    if stack.scout is not None:
        frame.width = 0
    if stack.scout is not None and end - first <= WIDEST:
        if scouted(rules, table, stack, depth, gamma, favourite):
            return _FORESEEN, frame.best
    else:
        peeked = (rules.tallied or frame.effort >= 8 * PEEK_EFFORT) and 1 < end - first <= PEEKS
        if peeked:
            value = _peek(rules, table, stack, state, first, end, mover, gamma)
            if (value >= gamma) != (mover == 1):
                return _SETTLED, value
        if end - first > 1:
            order(rules, stack, state, first, end, mover, favourite)
        if rules.tallied and peeked and not rules.ordered:
            richest_first(rules, stack, first, end, mover, favourite)
    if is_shared:
        stack.busy[code % BUSY] = code
    return _OPENED, 0


@compiled_as(lambda rules, one, other: words(one) == words(other))
def _same(rules: KernelRules, one: Spot, other: Spot) -> Any:
    return rules.position(one.state) == rules.position(other.state)


@kernel
def _peek(
    rules: KernelRules, table: Table, stack: Stack, state: State, first: int, end: int, mover: int, gamma: Score
) -> Any:
    """The best bound that the table already has for the mover, among the children."""
    stack.control[0].looks += end - first
    for index in range(end - first):
        stack.peeks[index].state = rules.play(state, stack.options[first + index].move.move)
        stack.codes[index] = table.hashed(table.key(rules, stack.peeks[index]))
    best = rules.infinity if mover else -rules.infinity
    for index in range(end - first):
        child = stack.peeks[index]
        lower, upper, _ = probed(rules, table, child, table.key(rules, child), stack.codes[index])
        best = min(best, upper) if mover else max(best, lower)
    return best


@kernel
def _close(rules: KernelRules, table: Table, stack: Stack, depth: int, gamma: Score, cut: bool) -> None:
    control, frame = stack.control[0], stack.frames[depth]
    work = (control.nodes - frame.began).bit_length()
    frame.effort += work - (frame.effort >> 3)  # eight times a running mean
    option = stack.options[frame.next - 1]
    if cut and not rules.ordered and (stack.scout is None or stack.scout.guide is None or not frame.width):
        credit_cut(stack, frame, work)
    if stack.scout is not None and frame.width and depth:
        learn_from(rules, stack, depth, gamma)
    to_come = frame.best - rules.banked(stack.spots[depth])[0] if rules.tallied else frame.best
    assert not rules.tallied or -rules.infinity < to_come < rules.infinity, "a very large score"
    lower, upper = (to_come, rules.infinity) if frame.best >= gamma else (-rules.infinity, to_come)
    move = option.index if cut and 0 <= option.index < 127 else -1
    control.depth = depth
    control.stored += table.store(table.key(rules, stack.spots[depth]), frame.code, lower, upper, move, work)
    if table.shared and stack.busy[frame.code % BUSY] == frame.code:
        stack.busy[frame.code % BUSY] = 0


@kernel
def _leave_path(stack: Stack, depth: int) -> None:
    for ply in range(depth):
        code = stack.frames[ply].code
        if stack.busy[code % BUSY] == code:
            stack.busy[code % BUSY] = 0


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
        swap(stack.options, place, place + 1, frame.end)
