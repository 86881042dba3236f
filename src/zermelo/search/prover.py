"""Drives the alpha-beta kernel: its limits, when to scout, and from values to best moves and a best line."""

import enum
import math
import time
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, cast

from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.limits import OUT_OF_MEMORY, Limits, Stop
from zermelo.model.numbers import exact
from zermelo.model.outcomes import Proof
from zermelo.model.results import Detail
from zermelo.model.walk import Walk
from zermelo.search import alphabeta
from zermelo.search.alphabeta import narrow
from zermelo.search.best_line import Line, follow
from zermelo.search.crew import Crew, Errand
from zermelo.search.stack import deepest

LONG_LINE = 1000  # moves
SOLO_NODES = 30_000  # smaller searches are over before a second thread could help
SCOUTING_NODES = {"compiled": 3_000_000, "interpreted": 50_000}  # a smaller search would not earn its building back
_SCOUTING_SECONDS = 1.0
_LONGEST_ROUND = 0.1  # seconds; more than that went on compiling
_DEEPEST_SCOUTED = 1024  # a game of such long lines has to be visited nearly whole, in any order
_PATIENCE, _MOST_VISITS = 2_000_000, 4  # nodes in all; and for each position, from then on


class Obstacle(enum.Enum):
    """What the search met that it cannot go past."""

    LOOP = alphabeta.REPEATED
    CHANCE = alphabeta.MET_CHANCE
    TOGETHER = alphabeta.MET_TOGETHER
    DEPTH = alphabeta.TOO_DEEP
    REVISITS = -1  # scores so varied that it solves the same positions again and again


Halt = Obstacle | Stop | None  # None: the question is answered


class Prover:
    """Searches positions of one game. Its table, and what it has learnt, carry over from one position to the next."""

    def __init__(self, program: Program, limits: Limits, scores: tuple[Fraction | None, Fraction | None]) -> None:
        """`scores` are the least and the most that the game is known to pay."""
        self.program = program
        self.crew = Crew(program, limits)
        self._control = self.crew.control
        least, most = scores
        self._least = -_ceiling(program, None if least is None else -least)
        self._most = _ceiling(program, most)
        self._visits = self._positions = 0

    def prove(self, walk: Walk, limits: Limits, proof: Proof, detail: Detail, may_give_way: bool = False) -> Halt:
        """Fill in the proof: the value, then the best moves, then a best line, as far as `detail` asks."""
        self._may_give_way = may_give_way and self.program.engine == "compiled" and self.program.rules.tallied
        self._limits, self._proof = limits, proof
        self._seconds = 0.0
        may_scout = not (self.program.rules.ordered or self.crew.leader.scout)
        self._until_scouting: float = SCOUTING_NODES[self.program.engine] if may_scout else math.inf
        proof.best_moves, proof.all_moves_tried = [], False
        self.crew.memo.begin()

        try:
            halt = self._narrow(walk, self._least, self._most, None)
        finally:
            if self._rooted:
                proof.least, proof.most = map(self.program.number, (self._control.least, self._control.most))
        if halt or detail is Detail.VALUE:
            return halt

        value = self._control.least
        halt = self._keeping(walk.copy(), value, proof.best_moves)
        proof.all_moves_tried = not halt
        if halt or detail is Detail.MOVES:
            return halt
        return self._line(walk.copy(), value)

    def _line(self, walk: Walk, value: Any) -> Halt:
        start = len(walk.steps)
        seen: set[Any] = set()
        moves = self._proof.best_moves[:1]  # the next one, if the game goes on
        while moves:
            seen.add(walk.state)
            with walk:
                walk.push(moves.pop())
            if walk.state in seen:
                return Obstacle.LOOP
            if len(seen) == LONG_LINE:
                walk, halt = self._followed(walk, value)
            else:
                halt = self._keeping(walk, value, moves, any_one=True)
            if halt:
                return halt
        self._proof.line = walk.labels()[start:]
        return None

    def _followed(self, walk: Walk, value: Any) -> tuple[Walk, Halt]:
        line = Line.of(self.program)
        progress = line.progress[0]

        def reached() -> Walk:
            with walk.copy() as ahead:
                for ply in range(progress.length + progress.asking):
                    ahead.push(walk.rules.moves(ahead.state)[line.choices[ply]])
            return ahead

        self.program.admit(walk)
        line.spots[0].state = walk.state
        self.crew.begin(Errand(follow, (line,), reached), walk.state, {"floor": value, "ceiling": value})
        amounts = self._slices()
        while (status := self._round(next(amounts))) == alphabeta.PAUSED:
            if stop := self._limits.stop(f"following the best line: {progress.length:,} moves", self._proof.nodes):
                return walk, stop
            if progress.length >= deepest(self.program, self.crew.memory):
                return walk, Obstacle.DEPTH
            if progress.length + 1 == len(line.choices):
                cast(Any, line.choices).grow(4 * len(line.choices))
        return (reached(), None) if status == alphabeta.DONE else (walk, Obstacle(status))

    def _slices(self) -> Iterator[int]:
        return slices(10_000 if self.program.engine == "compiled" else 20, lambda: self._control.nodes)

    def _keeping(self, walk: Walk, value: Any, found: list[Any], any_one: bool = False) -> Halt:
        """Add to `found` the moves after which the position is still worth `value`."""
        moves, mover = _moves_to_try(walk, any_one)
        if mover < 0:
            return Obstacle(alphabeta.met(mover))
        least, most = (value, self._most) if mover else (self._least, value)
        for tried, move in enumerate(moves, 1):
            if not (any_one and tried == len(moves)):  # some move keeps the value, so the last needs no proof
                with walk:
                    walk.push(move)
                if halt := self._narrow(walk, least, most, value):
                    return halt
                walk.pop()
                if not self._control.least == self._control.most == value:
                    continue
            found.append(move)
            if any_one:
                break
        return None

    def _narrow(self, walk: Walk, least: Any, most: Any, target: Any) -> Halt:
        """Leave the position's bounds in the control block: equal, or else with `target` outside them."""
        crew = self.crew
        self._rooted = False  # until the control block's bounds are this position's
        self.program.admit(walk)
        floor, ceiling = (least, most) if target is None else (target, target)
        start = {"least": least, "most": most, "floor": floor, "ceiling": ceiling, "gamma": target or 0}
        crew.begin(Errand(narrow, (), lambda: walk), walk.state, start)
        self._rooted = True

        began = self._proof.nodes
        may_recruit = crew.threads != 1
        amounts = self._slices()
        while (status := self._round(int(min(next(amounts), self._until_scouting)))) == alphabeta.PAUSED:
            stop = self._limits.stop(f"searching: {self._proof.nodes:,} nodes", self._proof.nodes)
            if stop and not (stop is OUT_OF_MEMORY and crew.memo.shrunk()):
                return stop
            if self._may_give_way and self._visits > max(_PATIENCE, _MOST_VISITS * self._positions):
                return Obstacle.REVISITS
            if self._has_grown_large():
                self._until_scouting = math.inf
                if len(crew.leader.frames) <= _DEEPEST_SCOUTED:
                    crew.start_scouting(walk, self._limits.seed)
                    amounts = self._slices()
            if may_recruit and self._proof.nodes - began > SOLO_NODES:
                may_recruit = False
                crew.recruit(walk.state, [*start, "passes"])
        return None if status == alphabeta.DONE else Obstacle(status)

    def _has_grown_large(self) -> bool:
        """With a budget the clock has no say, so that the search repeats."""
        is_slow = self._seconds > _SCOUTING_SECONDS and not self._limits.budget and self._until_scouting < math.inf
        return self._until_scouting <= 0 or is_slow

    def _round(self, amount: int) -> int:
        if self._limits.budget is not None:
            amount = min(amount, self._limits.budget - self._proof.nodes)
        began = time.monotonic()
        status, nodes, stored = self.crew.round(amount)
        self._seconds += min(time.monotonic() - began, _LONGEST_ROUND)
        self._proof.nodes += nodes
        self._until_scouting = max(self._until_scouting - nodes, 0)
        self._visits += nodes
        self._positions += stored
        return status


def _moves_to_try(walk: Walk, any_one: bool) -> tuple[list[Any], int]:
    """With the player who makes them. Where any one best move will do, the hints choose them and their order."""
    rules, state = walk.rules, walk.state
    with walk:
        moves = rules.moves(state)
        if not moves:
            return moves, 0
        mover = rules.turn(state)
        if any_one and rules.narrowed:
            moves = rules.candidates(state) or moves
        if any_one and rules.ordered and mover >= 0:
            moves = sorted(moves, key=lambda move: -rules.priority(state, move))
    return moves, mover


def _ceiling(program: Program, score: Fraction | None) -> Any:
    """As a kernel's score. It is rounded up, since a finer score than any seen so far may be still to come."""
    if score is None:
        return program.rules.infinity
    if program.engine == "compiled":
        return min(math.ceil(score * program.scale), program.rules.infinity)
    return exact(score)
