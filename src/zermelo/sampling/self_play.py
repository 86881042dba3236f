"""The games that the network learns from, as a kernel.

Each step takes the position after a decision, lets chance move, and notes the worth of the best move at the next
decision. Most games start from a remembered position with a random move, so that play keeps finding new ones.
"""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import Struct
from zermelo.engine.hashing import below, uniform
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.program import Program
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.networks.network import Network
from zermelo.sampling.appraisal import Mind, Turn, appraise_moves, banked, foresee, mix_table, worth_to
from zermelo.sampling.desk import AHEAD, START, Desk, advance, drawn, listed, outputs_of, pay
from zermelo.sampling.training import Notes

REMEMBERED = 512  # positions
LONGEST = 4000  # moves; a game is given up after so many
_RESTARTS = 0.7  # of games


class Habits:
    length: float  # the usual number of decisions in a game
    bonus: float  # for each of them
    usual: float  # the score that every random game had
    games: int
    whole_games: int  # those from the start
    whole_steps: int
    surprises: int  # games that did not end with the usual score
    steps: int  # of this game
    restarted: int
    mover: int  # who made the last move, or OVER if it is not to be noted
    remembered: int
    noted: int


class Pupil(NamedTuple):
    habits: Array[Habits]
    memories: Array[Spot]
    ways: Ints  # for each memory, the length of its trail and then the trail

    @classmethod
    def of(cls, program: Program) -> "Pupil":
        ways = np.zeros(REMEMBERED * (LONGEST + 2), np.int32)
        pupil = cls(program.array(Struct.like(Habits), 1), program.array(program.spot, REMEMBERED), ways)
        pupil.habits[0].mover = OVER
        return pupil


@kernel
def practise(
    rules: KernelRules, desk: Desk, mind: Mind, pupil: Pupil, network: Network, notes: Notes, work: int
) -> int:
    """Play until the notes are full or so much more work is done. Gives the number of steps noted."""
    clerk, habits, outputs = desk.clerk[0], pupil.habits[0], outputs_of(rules)
    until, habits.noted = clerk.work + work, 0
    while habits.noted < len(notes.used) and clerk.work < until:
        is_noted = habits.mover != OVER
        if is_noted:
            _note(rules, desk, mind, network, notes, habits)
        count, mover = _next_decision(rules, desk)
        turn, pick = Turn(clerk.side, 0, count, mover, 0), 0
        if mover == OVER:
            pay(rules, desk.spots, clerk.side, mind.worths, 0)
        elif mover != DICE:
            appraise_moves(rules, desk, mind, network, 0, turn, AHEAD)
            pick = _best(rules, desk, mind, turn)
        goes_on = count > 0 and clerk.plies < LONGEST

        if is_noted and mover != DICE:
            for output in range(outputs):
                notes.shown[habits.noted * outputs + output] += mind.worths[count * outputs + output] + habits.bonus
            notes.goes_on[habits.noted] = 1 if goes_on else 0
            habits.noted += 1
        elif is_noted and habits.noted:
            notes.goes_on[habits.noted - 1] = 0
        if goes_on:
            _move_on(rules, desk, pupil, turn, pick)
        else:
            habits.surprises += mover == OVER and mind.worths[0] != habits.usual
            _begin_again(desk, pupil)
    return habits.noted


@kernel
def _note(rules: KernelRules, desk: Desk, mind: Mind, network: Network, notes: Notes, habits: Habits) -> None:
    side, inputs, step, outputs = desk.clerk[0].side, mind.inputs, habits.noted, outputs_of(rules)
    foresee(rules, desk, mind, network, 0, side, habits.mover)
    notes.used[step], first = inputs.used[0], step * len(inputs.keys)
    for index in range(inputs.used[0]):
        notes.keys[first + index], notes.weights[first + index] = inputs.keys[index], inputs.weights[index]
    for output in range(outputs):
        notes.values[step * outputs + output] = inputs.values[output]
        notes.shown[step * outputs + output] = -banked(rules, desk.spots[side], output)


@kernel
def _next_decision(rules: KernelRules, desk: Desk) -> tuple[int, int]:
    """Let chance move. It is still chance's turn only if the game has gone on too long."""
    clerk = desk.clerk[0]
    while True:
        count, mover = listed(rules, desk, clerk.side, 0, 0)
        if mover != DICE or clerk.plies >= LONGEST:
            return count, mover
        advance(rules, desk, drawn(clerk, desk.shares, 0, count))


@kernel
def _best(rules: KernelRules, desk: Desk, mind: Mind, turn: Turn) -> int:
    """Choose a move, and write the position's own worth after those of the moves."""
    clerk, outputs = desk.clerk[0], outputs_of(rules)
    if rules.simultaneous and turn.mover == BOTH:
        mix_table(rules, desk, mind, turn, turn.moves)
        return drawn(clerk, desk.shares, 0, turn.moves)
    best, highest, ties = 0, -1e308, 0
    for index in range(turn.moves):
        worth = worth_to(rules, mind.worths, index, turn.mover)
        if worth >= highest:
            ties = ties + 1 if worth == highest else 1
            if ties == 1 or below(clerk, ties) == 0:
                best, highest = index, worth
    for output in range(outputs):
        mind.worths[turn.moves * outputs + output] = mind.worths[best * outputs + output]
    return best


@kernel
def _move_on(rules: KernelRules, desk: Desk, pupil: Pupil, turn: Turn, best: int) -> None:
    clerk, habits = desk.clerk[0], pupil.habits[0]
    if turn.moves > 1 and uniform(clerk) * habits.length < 1.0:
        _remember(desk, pupil)
    explores = (habits.restarted and not habits.steps) or uniform(clerk) * habits.length < 0.1
    advance(rules, desk, below(clerk, turn.moves) if explores else best)
    habits.mover, habits.steps = turn.mover, habits.steps + 1


@kernel
def _remember(desk: Desk, pupil: Pupil) -> None:
    clerk, habits = desk.clerk[0], pupil.habits[0]
    place = habits.remembered if habits.remembered < REMEMBERED else below(clerk, REMEMBERED)
    habits.remembered = min(habits.remembered + 1, REMEMBERED)
    pupil.memories[place].state = desk.spots[clerk.side].state
    pupil.ways[place * (LONGEST + 2)] = clerk.plies
    for ply in range(clerk.plies):
        pupil.ways[place * (LONGEST + 2) + 1 + ply] = desk.trail[ply]


@kernel
def _begin_again(desk: Desk, pupil: Pupil) -> None:
    clerk, habits = desk.clerk[0], pupil.habits[0]
    habits.games += 1
    if not habits.restarted:
        habits.whole_games, habits.whole_steps = habits.whole_games + 1, habits.whole_steps + habits.steps
    habits.steps, habits.mover, habits.restarted, clerk.side, clerk.plies = 0, OVER, 0, START, 0
    if habits.remembered and uniform(clerk) < _RESTARTS:
        place = below(clerk, habits.remembered)
        desk.spots[0].state = pupil.memories[place].state
        habits.restarted, clerk.side, clerk.plies = 1, 0, int(pupil.ways[place * (LONGEST + 2)])
        for ply in range(clerk.plies):
            desk.trail[ply] = pupil.ways[place * (LONGEST + 2) + 1 + ply]
