"""A short look-ahead from the network's values, as a kernel.

An effort is shared out down the tree. A decision looks into its few most promising moves, and a chance turn into all of
its outcomes or an evenly spaced sample of them. What a sample shows counts for less the noisier it is.
"""

from typing import NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import Struct
from zermelo.engine.hashing import uniform
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.program import Program
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.networks.network import Network
from zermelo.sampling.appraisal import Mind, Turn, appraise_moves, average, mix_table, worth_to
from zermelo.sampling.desk import AHEAD, MAX_DEPTH, Desk, listed, outputs_of, pay, play

WIDEST, NARROWER = 4, 3  # moves that are looked into: at the position itself, and further on
_DOUBT = 20.0  # a sample of so many outcomes counts for as much as the network's own value
_LOOKED_INTO, BARRED = 2.0, -1.0  # shares of moves at a decision, beside the 0 and 1 of `appraise_moves`


class Frame:
    spot: int
    first: int
    moves: int
    mover: int
    next: int
    effort: float  # for each move that is looked into; at a chance turn, for all of them
    noise: float  # the variance of its result, as a share of that of one outcome
    sampled: float  # the share of the odds that no sample stands on


class Sight(NamedTuple):
    """How far a player looks."""

    which: int  # of the networks
    effort: float
    usual: float  # the work of valuing the moves of a usual position
    width: int


def frames_for(program: Program) -> Array[Frame]:
    frames: Array[Frame] = program.array(Struct.like(Frame), MAX_DEPTH + 2)
    return frames


@kernel
def look_ahead(
    rules: KernelRules,
    desk: Desk,
    mind: Mind,
    frames: Array[Frame],
    network: Network,
    sight: Sight,
    root: Turn,
    barred: int,
) -> None:
    """Give each of the position's moves its worth. Those with a share above 0 are worth choosing from."""
    clerk = desk.clerk[0]
    depth, effort = 0, sight.effort
    frames[0].spot, frames[0].first, frames[0].moves, frames[0].mover = root.spot, 0, root.moves, root.mover
    while True:
        frame, before = frames[depth], clerk.work
        frame.next, frame.noise, frame.sampled, frame.effort = 0, 0.0, 0.0, effort
        if frame.mover == DICE:
            _sample(desk, frame, effort / sight.usual)
        elif frame.mover != OVER:
            appraise_moves(rules, desk, mind, network, sight.which, _turn(frame, depth), AHEAD + depth)
            if depth == 0 and barred >= 0:
                desk.shares[barred] = BARRED
            has_room = depth < MAX_DEPTH - 16 and frame.first + frame.moves < rules.most_moves // 2
            left = effort - real(clerk.work - before) if has_room else 0.0
            _shortlist(rules, desk, mind, frame, left, sight.usual, NARROWER if depth else sight.width)

        while not _has_more(desk, frames[depth]) or _is_too_deep(rules, frames[depth], depth):
            if depth == 0:
                return
            _hand_back(rules, desk, mind, frames, depth)
            depth, clerk.plies = depth - 1, clerk.plies - 1

        frame, child = frames[depth], frames[depth + 1]
        effort = frame.effort * desk.shares[frame.first + frame.next] if frame.mover == DICE else frame.effort
        play(rules, desk, frame.spot, AHEAD + depth, frame.first, frame.next)
        child.spot, child.first = AHEAD + depth, frame.first + frame.moves
        depth += 1
        before = clerk.work
        child.moves, child.mover = listed(rules, desk, child.spot, child.first, depth)
        effort -= real(clerk.work - before)


@kernel
def _turn(frame: Frame, depth: int) -> Turn:
    return Turn(frame.spot, frame.first, frame.moves, frame.mover, depth)


@kernel
def _is_too_deep(rules: KernelRules, frame: Frame, depth: int) -> bool:
    """Only chance leads here."""
    return depth == MAX_DEPTH or frame.first + frame.moves >= rules.most_moves


@kernel
def _sample(desk: Desk, frame: Frame, afforded: float) -> None:
    """Where the outcomes are too many, put the shares of a sample in place of their odds."""
    if afforded >= frame.moves:
        return
    draws = max(int(afforded), 1)
    ticket, frame.sampled = uniform(desk.clerk[0]) / draws, 1.0
    for index in range(frame.first, frame.first + frame.moves):
        odds, hits = desk.shares[index], 0
        while ticket < odds:
            ticket, hits = ticket + 1.0 / draws, hits + 1
        ticket -= odds
        desk.shares[index] = hits / draws
        frame.sampled -= odds if hits else 0.0


@kernel
def _shortlist(
    rules: KernelRules, desk: Desk, mind: Mind, frame: Frame, effort: float, usual: float, most: int
) -> None:
    """Mark the most promising moves to be looked into, and share the effort among them."""
    last = frame.first + frame.moves
    if frame.mover == BOTH:  # a table is looked into whole, or not at all
        fewest, widest = frame.moves, frame.moves
    else:
        fewest, widest = min(2, frame.moves), min(most, frame.moves)
    count = min(int(min(effort / usual, 1e6)), widest)
    if count < fewest:
        for index in range(frame.first, last):
            desk.shares[index] = 0.0 if desk.shares[index] == BARRED else 1.0
        return

    frame.effort = effort / count
    for _ in range(count):
        best, highest = -1, 0.0
        for index in range(frame.first, last):
            worth = worth_to(rules, mind.worths, index, max(frame.mover, 0))
            if desk.shares[index] == 0.0 and (best < 0 or worth > highest):
                best, highest = index, worth
        if best >= 0:
            desk.shares[best] = _LOOKED_INTO


@kernel
def _has_more(desk: Desk, frame: Frame) -> bool:
    """Move on to the next move to look into, if there is one."""
    while frame.next < frame.moves:
        share = desk.shares[frame.first + frame.next]
        if share > 0.0 if frame.mover == DICE else share == _LOOKED_INTO:
            return True
        frame.next += 1
    return False


@kernel
def _hand_back(rules: KernelRules, desk: Desk, mind: Mind, frames: Array[Frame], depth: int) -> None:
    """Work out a position's worth, and let it count toward that of the move that led there."""
    frame, parent, outputs = frames[depth], frames[depth - 1], outputs_of(rules)
    result = frame.first + frame.moves
    if frame.mover == OVER:
        pay(rules, desk.spots, frame.spot, mind.worths, result * outputs)
    elif frame.mover == DICE and frame.next < frame.moves:
        frame.noise = 1e30  # it was too deep to finish
    elif frame.mover == DICE:
        average(desk, mind, _turn(frame, depth), outputs, result)
    elif rules.simultaneous and frame.mover == BOTH:
        mix_table(rules, desk, mind, _turn(frame, depth), result)
    else:
        result = _best(rules, desk, mind, frame)

    place, trust = parent.first + parent.next, 1.0 / (1.0 + _DOUBT * frame.noise)
    if parent.mover == DICE:
        share = desk.shares[place]
        parent.noise += share * share * (frame.noise + parent.sampled)
    for at in range(outputs):
        found = mind.worths[result * outputs + at]
        if parent.mover != DICE:
            found = trust * found + (1.0 - trust) * mind.worths[place * outputs + at]
        mind.worths[place * outputs + at] = found
    parent.next += 1


@kernel
def _best(rules: KernelRules, desk: Desk, mind: Mind, frame: Frame) -> int:
    best, highest = frame.first, -1e308
    for index in range(frame.first, frame.first + frame.moves):
        worth = worth_to(rules, mind.worths, index, frame.mover)
        if desk.shares[index] > 0.0 and worth > highest:
            best, highest = index, worth
    return best
