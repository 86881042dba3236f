"""Looks for a forced win within one move, then two, and so on, however large or endless the game is beyond that.

The kernel asks whether the attacker can end the game within so many moves and get more than `floor`, whatever the other
side does. So a yes is a proof, and a no proves nothing. For each position the table has, as its lower and upper bounds,
the most moves that are known to be too few and the fewest that are known to be enough.
"""

import contextlib
import itertools
from collections.abc import Generator, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.builtins.intrinsics import forget
from zermelo.compiler.marks import kernel
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.limits import Limits, amended
from zermelo.model.walk import Walk
from zermelo.search.alphabeta import CROWDED, DONE, PAUSED, TOO_DEEP
from zermelo.search.crew import Crew, Errand
from zermelo.search.ordering import credit_cut, order
from zermelo.search.stack import Stack, listed
from zermelo.search.transposition import Table

LONGEST = 60  # moves
_MEMORY_SHARE = 32  # each side takes one part in so many
_LOST, _WON, _OPENED = 7, 8, 9


class ShortWin(NamedTuple):
    player: int
    gain: Fraction  # that the player is sure of
    line: tuple[Any, ...]  # the moves of the quickest such win, against the longest defence


@kernel
def _attack(rules: KernelRules, table: Table, stack: Stack, stop: int, room: int, attacker: int, moves: int) -> int:
    """The answer is left in `passes`, as 1 or 0. `least` falls to the attacker's smallest gain in any win."""
    control, frames, spots = stack.control[0], stack.frames, stack.spots
    depth = control.depth
    while True:
        control.depth = depth
        if control.nodes >= stop or control.stored >= room:
            return PAUSED if control.nodes >= stop else CROWDED
        control.nodes += 1
        forget()
        status = _open(rules, table, stack, depth, attacker, moves - depth)
        if status == TOO_DEEP:
            return status
        while status != _OPENED:
            if depth == 0:
                control.depth, control.passes = 0, int(status == _WON)
                return DONE
            depth -= 1
            cut = (status == _WON) == (frames[depth].mover == attacker)
            if cut or frames[depth].next == frames[depth].end:
                _close(rules, table, stack, depth, moves - depth, status == _WON, cut)
            else:
                status = _OPENED
        control.depth = depth
        frame = frames[depth]
        spots[depth + 1].state = rules.play(spots[depth].state, stack.options[frame.next].move.move)
        frame.next += 1
        depth += 1


@kernel
def _open(rules: KernelRules, table: Table, stack: Stack, depth: int, attacker: int, left: int) -> int:
    control, spot, frame = stack.control[0], stack.spots[depth], stack.frames[depth]
    favourite = -1
    if left:
        key = table.key(rules, spot)
        frame.code = table.hashed(key)
        too_few, enough, favourite = table.probe(key, frame.code, rules.infinity)
        if not rules.tallied and (left <= too_few or left >= enough):  # the key leaves running totals out
            return _WON if left >= enough else _LOST

    state, first = spot.state, stack.frames[depth - 1].end if depth else 0
    end = listed(stack, rules.moves(state), first)
    if end + 1 >= len(stack.options):
        return TOO_DEEP
    if end == first:
        gain = rules.score(state) * (1 - 2 * attacker)
        if gain <= control.floor:
            return _LOST
        control.least = min(control.least, gain)
        return _WON
    if not left:
        return _LOST
    mover = rules.turn(state)
    if mover < 0:
        return _LOST
    order(rules, stack, state, first, end, mover, favourite)
    frame.mover, frame.first, frame.next, frame.end, frame.began = mover, first, first, end, control.nodes
    return _OPENED


@kernel
def _close(rules: KernelRules, table: Table, stack: Stack, depth: int, left: int, won: bool, cut: bool) -> None:
    control, frame = stack.control[0], stack.frames[depth]
    work, index = (control.nodes - frame.began).bit_length(), stack.options[frame.next - 1].index
    if cut and not rules.ordered:
        credit_cut(stack, frame, work)
    too_few, enough = (-rules.infinity, left) if won else (left, rules.infinity)
    control.depth = depth
    key = table.key(rules, stack.spots[depth])
    control.stored += table.store(key, frame.code, too_few, enough, index if cut and index < 127 else -1, work)


class _NoRoom(Exception):
    """For the moves on the way to some position."""


class _Attacker:
    """One player's search for more than `floor`. Its methods yield the nodes of each slice of work."""

    def __init__(self, program: Program, limits: Limits, player: int, floor: Fraction) -> None:
        self._program, self.player = program, player
        self._crew = Crew(program, amended(limits, threads=1, memory=limits.memory // _MEMORY_SHARE))
        self._control = self._crew.control
        self._control.floor = int(floor * program.scale) if program.engine == "compiled" else floor
        self._control.least = program.rules.infinity
        first = 1000 if program.engine == "compiled" else 20
        # With a budget the clock has no say, so that the search repeats.
        self._amounts = itertools.repeat(first) if limits.budget else slices(first, lambda: self._control.nodes)

    def wins(self, walk: Walk, moves: int) -> Generator[int, None, bool]:
        self._program.admit(walk)
        self._crew.begin(Errand(_attack, (self.player, moves), lambda: walk), walk.state, {})
        while True:
            status, nodes, _ = self._crew.round(next(self._amounts))
            yield nodes
            if status == TOO_DEEP:
                raise _NoRoom
            if status == DONE:
                return bool(self._control.passes)

    def _fewest(self, walk: Walk, most: int) -> Generator[int, None, int]:
        """The fewest moves in which it wins, or one more than `most`."""
        for moves in range(most + 1):
            if (yield from self.wins(walk, moves)):
                return moves
        return most + 1

    def shown(self, root: Walk, moves: int) -> Generator[int, None, ShortWin]:
        """The win that has just been found, which takes so many moves and no fewer."""
        walk, line = root.copy(), []
        while moves:
            with walk:
                options = walk.rules.moves(walk.state)
                attacks = walk.rules.turn(walk.state) == self.player
            lengths = []
            for move in options:
                lengths.append((yield from self._fewest(walk.after(move), moves - 1)))
                if lengths[-1] == moves - 1:
                    break
            moves = min(lengths) if attacks else max(lengths)
            line.append(options[lengths.index(moves)])
            walk = walk.after(line[-1])
        gain = self._program.number(self._control.least)  # only now, since the line may have found another way
        assert gain
        return ShortWin(self.player, gain, tuple(line))


def deepening(program: Program, walk: Walk, limits: Limits, most_gains: dict[int, Any]) -> Iterator[int | ShortWin]:
    """Yields the nodes of each slice of work, and each win as it is found. A later win gains more than an earlier one.

    `most_gains` has the players who may win, each with the most that it could get.
    """
    with walk:
        if not walk.rules.moves(walk.state):
            return
    with contextlib.suppress(_NoRoom):
        yield from _wins(program, walk, limits, most_gains)


def _wins(program: Program, walk: Walk, limits: Limits, most_gains: dict[int, Any]) -> Iterator[int | ShortWin]:
    attackers = [_Attacker(program, limits, player, Fraction(0)) for player in most_gains]
    moves = 1
    while attackers and moves <= LONGEST:
        for attacker in attackers:
            if (yield from attacker.wins(walk, moves)):
                win = yield from attacker.shown(walk, moves)
                yield win
                has_more = win.gain < most_gains[win.player]
                attackers = [_Attacker(program, limits, win.player, win.gain)] if has_more else []
                break
        else:
            moves += 1
