"""Where a kernel plays a game: the position, the moves that led there, and room to look ahead from it.

Effort is counted in units of work, which depend on no clock: 1 for a move that is listed, and 4 for one that is played
and for a position that the network values.
"""

from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Array, Floats, Ints
from zermelo.compiler.builtins.intrinsics import forget, real
from zermelo.compiler.marks import kernel, routine
from zermelo.compiler.shapes import Struct
from zermelo.engine.hashing import uniform
from zermelo.engine.kernel_rules import KernelRules, MoveSpot, Spot
from zermelo.engine.program import Program
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk

MAX_PLIES = 10_000  # a longer game counts as endless
MAX_DEPTH = 64  # of a look-ahead
PLAYING = 4  # units of work
START, AHEAD = 2, 3  # spots; the first two hold the position by turns


class Clerk:
    seed: int
    work: int
    side: int
    plies: int  # of the game, and then of the look-ahead


class Desk(NamedTuple):
    clerk: Array[Clerk]
    spots: Array[Spot]
    moves: Array[MoveSpot]  # of the position, and then of each position that is looked into
    shares: Floats  # for each of `moves`; at a chance turn, its odds
    sizes: Ints  # at a simultaneous turn, the size of each player's menu, for each depth
    trail: Ints  # each move's place among the rules' own

    @classmethod
    def of(cls, program: Program, walk: Walk) -> "Desk":
        program.admit(walk)
        desk = cls(
            program.array(Struct.like(Clerk), 1),
            program.array(program.spot, AHEAD + MAX_DEPTH + 3),
            program.array(Struct.of(move=program.move), 2 * program.rules.most_moves),
            np.zeros(2 * program.rules.most_moves),
            np.zeros((MAX_DEPTH + 1) * program.rules.players, np.int64),
            np.zeros(MAX_PLIES + MAX_DEPTH + 2, np.int32),
        )
        desk.spots[START].state = walk.state
        return desk

    def retraced(self, walk: Walk, played: int = 0) -> Walk:
        """Play on along the trail, of which the walk has `played` moves already."""
        with walk:
            for index in self.trail[played : self.clerk[0].plies].tolist():
                walk.push(walk.rules.moves(walk.state)[index])
        return walk


@routine
@kernel
def list_moves(
    rules: KernelRules, spots: Array[Spot], at: int, moves: Array[MoveSpot], shares: Floats, first: int
) -> tuple[int, int]:
    """The count of a spot's moves, and whose turn it is. With `first` at -1, nothing is written and one move will do.

    This and `play_move` are functions of their own, so that a kernel has only one copy of the rules to optimise.
    """
    state, count = spots[at].state, 0
    for move in rules.moves(state):
        if first < 0:
            return 1, 0
        assert count < rules.most_moves, "too many moves"
        moves[first + count].move = move
        count += 1
    turn = rules.turn(state) if count else OVER
    if turn == DICE:
        unit, total = rules.odds_unit(state), 0
        for index in range(first, first + count):
            weight = rules.weight_in(state, moves[index].move, unit)
            shares[index], total = real(weight), total + weight
        assert total, "weights that are all 0"
        for index in range(first, first + count):
            shares[index] /= real(total)
    return count, turn


@kernel
def listed(rules: KernelRules, desk: Desk, at: int, first: int, depth: int) -> tuple[int, int]:
    """List a spot's moves from `first` on, and give their count and whose turn it is."""
    count, turn = list_moves(rules, desk.spots, at, desk.moves, desk.shares, first)
    if rules.simultaneous and turn == BOTH:
        for player in range(rules.players):
            desk.sizes[depth * rules.players + player] = rules.menu_size(desk.spots[at].state, player)
    forget()
    desk.clerk[0].work += count + 1
    return count, turn


@routine
@kernel
def play_move(
    rules: KernelRules, spots: Array[Spot], source: int, target: int, moves: Array[MoveSpot], index: int
) -> None:
    spots[target].state = rules.play(spots[source].state, moves[index].move)


@kernel
def play(rules: KernelRules, desk: Desk, source: int, target: int, first: int, index: int) -> None:
    """Play a listed move from one spot into another. The caller takes it off the trail again, or keeps it."""
    clerk = desk.clerk[0]
    desk.trail[clerk.plies] = index
    clerk.plies, clerk.work = clerk.plies + 1, clerk.work + PLAYING
    play_move(rules, desk.spots, source, target, desk.moves, first + index)
    forget()


@kernel
def is_over(rules: KernelRules, desk: Desk, at: int) -> bool:
    return list_moves(rules, desk.spots, at, desk.moves, desk.shares, -1)[0] == 0


@kernel
def advance(rules: KernelRules, desk: Desk, index: int) -> None:
    """Make a move in the game itself."""
    clerk = desk.clerk[0]
    side = 1 if clerk.side == 0 else 0
    play(rules, desk, clerk.side, side, 0, index)
    clerk.side = side


@kernel
def drawn(source: Any, shares: Floats, first: int, count: int) -> int:
    """An index with these odds."""
    ticket, found = uniform(source), 0
    for index in range(count):
        if shares[first + index] > 0.0:
            found = index
            ticket -= shares[first + index]
            if ticket < 0.0:
                break
    return found


@routine
@kernel
def pay(rules: KernelRules, spots: Array[Spot], at: int, worths: Floats, place: int) -> None:
    """Write a position's score, or each of its payoffs."""
    state = spots[at].state
    for output, paid in enumerate((rules.score(state),) if rules.scored else rules.payoffs(state)):
        worths[place + output] = real(paid) / rules.scale


@kernel
def outputs_of(rules: KernelRules) -> int:
    """How many numbers a position's value has."""
    return 1 if rules.scored else rules.players
