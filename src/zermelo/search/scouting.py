"""Looks at every child of a position before any is searched, which pays once a search has grown large.

A child that is over, or that the table knows, is settled there and then. The rest are ranked by how few replies they
leave, and in compiled code by the guide. As the guide learns, the search starts again from the root, keeping its table.
"""

import math
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget, real
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.compiler.shapes import Struct
from zermelo.engine.kernel_rules import KernelRules, Score, Spot
from zermelo.engine.program import Program
from zermelo.search.guide import Guide, Prospect, cost_of, learn, rough_log2, start_from
from zermelo.search.ordering import order, raise_by_rank, swap
from zermelo.search.stack import Control, Frame
from zermelo.search.transposition import Table, probed

WIDEST = 255  # moves; a position with more is not scouted
_FIRST_RUN = 20_000  # plays before the first restart; each run is then a third longer
_FIRST_RATE, _COOLING, _LEAST_RATE = 0.02, 0.94, 0.003  # it falls at each restart
_ALWAYS_LEARNT, _ONE_IN = 64, 8  # a proof of fewer plays than the first is learnt from one time in the second
_FAVOUR = 2.0  # taken off the cost of the move that cut off here before


class Child:
    code: int
    mover: int
    width: int  # how many moves it has; 0 once it is settled


class Rhythm:
    restart: int  # the count of plays at which the next is due
    run: int
    proofs: int
    rate: float  # of learning


class Scout(NamedTuple):
    """One thread's."""

    spots: Array[Spot]
    children: Array[Child]
    rhythm: Array[Rhythm]
    guide: Guide | None

    @classmethod
    def of(cls, program: Program, guide: Guide | None) -> "Scout":
        children, rhythm = program.array(Struct.like(Child), WIDEST), program.array(Struct.like(Rhythm), 1)
        rhythm[0].rate = _FIRST_RATE
        return cls(program.array(program.spot, WIDEST + 2), children, rhythm, guide)

    def begin(self, control: Control) -> None:
        """The first run starts at once, from the root."""
        self.rhythm[0].run, self.rhythm[0].restart = _FIRST_RUN, control.nodes + control.looks


@kernel
def is_restart_due(scout: Scout, control: Control) -> bool:
    rhythm, plays = scout.rhythm[0], control.nodes + control.looks
    if scout.guide is None or plays < rhythm.restart:
        return False
    rhythm.restart = plays + rhythm.run
    rhythm.run += rhythm.run // 3
    rhythm.rate = max(rhythm.rate * _COOLING, _LEAST_RATE)
    return True


@kernel
def scouted(rules: KernelRules, table: Table, stack: Any, depth: int, gamma: Score, favourite: int) -> bool:
    """Leave in the frame only the moves that need a search, best first. True if its `best` settles it already."""
    frame, control = stack.frames[depth], stack.control[0]
    frame.plays, frame.width = control.nodes + control.looks, frame.end - frame.first
    if stack.scout.guide is None:  # history then decides among moves that leave as many replies
        order(rules, stack, stack.spots[depth].state, frame.first, frame.end, frame.mover, favourite)
    if _played_out(rules, table, stack, depth, gamma) or _looked_up(rules, table, stack, frame, gamma):
        return True
    _rank(rules, stack, depth, gamma, favourite)
    return False


@kernel
def _played_out(rules: KernelRules, table: Table, stack: Any, depth: int, gamma: Score) -> bool:
    frame, scout = stack.frames[depth], stack.scout
    for index in range(frame.width):
        stack.control[0].looks += 1
        forget()
        spot, child = scout.spots[index], scout.children[index]
        spot.state = rules.play(stack.spots[depth].state, stack.options[frame.first + index].move.move)
        child.code = table.hashed(table.key(rules, spot))
        state = spot.state
        child.width = sum(1 for _ in rules.moves(state))
        if child.width:
            child.mover = rules.turn(state)
        elif _settles(frame, index, rules.score(state), gamma):
            return True
    return False


@kernel
def _looked_up(rules: KernelRules, table: Table, stack: Any, frame: Frame, gamma: Score) -> bool:
    scout, is_open = stack.scout, False
    for index in range(frame.width):
        spot, child = scout.spots[index], scout.children[index]
        if not child.width:
            continue
        lower, upper, _ = probed(rules, table, spot, table.key(rules, spot), child.code)
        if lower < gamma <= upper:
            is_open = True
        elif _settles(frame, index, lower if lower >= gamma else upper, gamma):
            return True
        else:
            child.width = 0
    if not is_open:
        frame.next = frame.end
    return not is_open


@kernel
def _settles(frame: Frame, index: int, value: Score, gamma: Score) -> bool:
    """Take in a child's bound. One that cuts off is left as the frame's only move."""
    frame.best = min(frame.best, value) if frame.mover else max(frame.best, value)
    if (value >= gamma) == (frame.mover == 1):
        return False
    frame.first += index
    frame.next = frame.end = frame.first + 1
    return True


@kernel
def _rank(rules: KernelRules, stack: Any, depth: int, gamma: Score, favourite: int) -> None:
    frame, scout, options = stack.frames[depth], stack.scout, stack.options
    first, spare, end = frame.first, frame.end, frame.first
    has_a_choice = sum(1 for index in range(frame.width) if scout.children[index].width) > 1
    if scout.guide is not None and has_a_choice:
        start_from(scout.guide, stack.spots, depth, frame.mover)
    for index in range(frame.width):
        spot, child = scout.spots[index], scout.children[index]
        if not child.width:
            continue
        cost = 0.0 if child.mover == frame.mover else _log2(child.width)
        if options[first + index].index == favourite:
            cost -= _FAVOUR
        if scout.guide is not None and has_a_choice:
            prospect = Prospect(frame.mover, child.mover, child.width, _need(rules, spot, gamma))
            cost += cost_of(scout.guide, stack.spots[depth], spot, prospect)
        if end < first + index:
            swap(options, end, first + index, spare)
        options[end].rank = -int(1024.0 * cost) if -1e6 < cost < 1e6 else 0
        raise_by_rank(options, first, end, spare)
        end += 1
    frame.end = end


@compiled_as(lambda count: rough_log2(real(count)))
def _log2(count: int) -> float:
    return math.log2(count)


@kernel
def _need(rules: KernelRules, spot: Spot, gamma: Score) -> Any:
    return gamma - rules.banked(spot)[0] if rules.tallied else gamma


@kernel
def learn_from(rules: KernelRules, stack: Any, depth: int, gamma: Score) -> None:
    """Show the guide a position that was scouted, and has now been proved."""
    frame, control, rhythm = stack.frames[depth], stack.control[0], stack.scout.rhythm[0]
    plays, by = control.nodes + control.looks - frame.plays, stack.frames[depth - 1].mover
    rhythm.proofs += 1
    if stack.scout.guide is not None and (plays >= _ALWAYS_LEARNT or rhythm.proofs % _ONE_IN == 0):
        prospect = Prospect(by, frame.mover, frame.width, _need(rules, stack.spots[depth], gamma))
        learn(stack.scout.guide, stack.spots, depth, prospect, (frame.best >= gamma) != (by == 1), plays, rhythm.rate)
