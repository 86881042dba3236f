"""Drives the alpha-beta kernel: limits, threads, and from values to best moves and a best line."""

import enum
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.limits import OUT_OF_MEMORY, Limits, Stop
from zermelo.model.outcomes import Proof
from zermelo.model.results import Detail
from zermelo.model.walk import Walk
from zermelo.search import alphabeta
from zermelo.search.alphabeta import Stack, deepened, deepest, narrow
from zermelo.search.best_line import Line, follow
from zermelo.search.transposition import Memo

LONG_LINE = 1000  # moves
SOLO_NODES = 30_000  # smaller searches are over before a second thread could help
_PATIENCE, _MOST_VISITS = 2_000_000, 4  # nodes in all; and for each position, from then on


class Obstacle(enum.Enum):
    """What the search met that it cannot go past."""

    LOOP = alphabeta.REPEATED
    CHANCE = alphabeta.MET_CHANCE
    TOGETHER = alphabeta.MET_TOGETHER
    DEPTH = alphabeta.TOO_DEEP
    REVISITS = -1  # scores so varied that it solves the same positions again and again


Halt = Obstacle | Stop | None  # None: the question is answered
_IMPASSABLE = (alphabeta.REPEATED, alphabeta.MET_CHANCE, alphabeta.MET_TOGETHER)


class Prover:
    """Searches positions of one game. Its table carries over from one position to the next."""

    def __init__(self, program: Program, limits: Limits) -> None:
        self.program = program
        self._threads = limits.threads if program.engine == "compiled" else 1
        self._memory, self._helper_memory = limits.memory // 4, limits.memory // 8 // self._threads
        self._memo = Memo(program, limits.memory * 3 // 4)
        self._stacks = [Stack.of(program)]
        self._control, self._leader = self._stacks[0].control[0], program.ready(self._stacks[0])
        self._kernel: tuple[Any, ...]  # the kernel that rounds run, and its last arguments
        self._root: Callable[[], Walk]  # the position at the bottom of the stack, to explain a fault
        self._visits = self._positions = 0

    def prove(self, walk: Walk, limits: Limits, proof: Proof, detail: Detail, may_give_way: bool = False) -> Halt:
        """Fill in the proof: the value, then the best moves, then a best line, as far as `detail` asks."""
        self._may_give_way = may_give_way and self.program.engine == "compiled" and self.program.rules.tallied
        self._limits, self._proof, infinity = limits, proof, self.program.rules.infinity
        proof.best_moves, proof.all_moves_tried = [], False
        self._memo.begin()
        try:
            halt = self._narrow(walk, -infinity, infinity, None)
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
        start, seen, moves = len(walk.steps), set[Any](), self._proof.best_moves[:1]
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
        stack, line = self._stacks[0], Line.of(self.program)
        tally = line.tally[0]

        def reached() -> Walk:
            with walk.copy() as ahead:
                for ply in range(tally.length + tally.asking):
                    ahead.push(walk.rules.moves(ahead.state)[line.choices[ply]])
            return ahead

        self.program.admit(walk)
        line.spots[0].state = walk.state
        _begin(stack, walk.state, {"floor": value, "ceiling": value})
        self._kernel, self._root, amounts = (follow, line), reached, self._slices()
        while (status := self._round([stack], next(amounts))) == alphabeta.PAUSED:
            if stop := self._limits.stop(f"following the best line: {tally.length:,} moves", self._proof.nodes):
                return walk, stop
            if tally.length >= deepest(self.program, self._memory):
                return walk, Obstacle.DEPTH
            if tally.length + 1 == len(line.choices):
                cast(Any, line.choices).grow(4 * len(line.choices))
        return (reached(), None) if status == alphabeta.DONE else (walk, Obstacle(status))

    def _slices(self) -> Iterator[int]:
        return slices(10_000 if self.program.engine == "compiled" else 20, lambda: self._control.nodes)

    def _keeping(self, walk: Walk, value: Any, found: list[Any], any_one: bool = False) -> Halt:
        """Add to `found` the moves after which the position is still worth `value`."""
        rules, infinity = walk.rules, self.program.rules.infinity
        with walk:
            moves = rules.moves(walk.state)
            mover = rules.turn(walk.state) if moves else 0
            if any_one and moves and rules.narrowed:
                moves = rules.candidates(walk.state) or moves
            if any_one and rules.ordered and mover >= 0:
                moves = sorted(moves, key=lambda move: -rules.priority(walk.state, move))
        if mover < 0:
            return Obstacle(alphabeta.met(mover))
        for tried, move in enumerate(moves, 1):
            if not (any_one and tried == len(moves)):  # some move keeps the value, so the last needs no proof
                with walk:
                    walk.push(move)
                if halt := self._narrow(walk, *((value, infinity) if mover else (-infinity, value)), value):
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
        self._rooted = False
        self.program.admit(walk)
        floor, ceiling = (least, most) if target is None else (target, target)
        start = {"least": least, "most": most, "floor": floor, "ceiling": ceiling, "gamma": target or 0}
        _begin(self._stacks[0], walk.state, start)
        self._rooted, self._kernel, self._root = True, (narrow,), lambda: walk

        began, crew, recruited, amounts = self._proof.nodes, self._stacks[:1], self._threads == 1, self._slices()
        while (status := self._round(crew, next(amounts))) == alphabeta.PAUSED:
            stop = self._limits.stop(f"searching: {self._proof.nodes:,} nodes", self._proof.nodes)
            if stop and not (stop is OUT_OF_MEMORY and self._memo.shrunk()):
                return stop
            if self._may_give_way and self._visits > max(_PATIENCE, _MOST_VISITS * self._positions):
                return Obstacle.REVISITS
            if not recruited and (recruited := self._proof.nodes - began > SOLO_NODES):
                crew = self._recruit(walk, {name: getattr(self._control, name) for name in start})
        return None if status == alphabeta.DONE else Obstacle(status)

    def _recruit(self, walk: Walk, start: dict[str, Any]) -> list[Stack]:
        while len(self._stacks) < self._threads:
            self._stacks.append(Stack.of(self.program, self._stacks[0]))
        for stack in self._stacks[1:]:
            _begin(stack, walk.state, {**start, "passes": self._control.passes})
        return list(self._stacks)

    def _round(self, crew: list[Stack], amount: int) -> int:
        """One slice of search on every thread. Gives the kernel's status, which is PAUSED while there is more to do."""
        if self._limits.budget is not None:
            amount = min(amount, self._limits.budget - self._proof.nodes)
        if len(crew) == 1:
            outcomes = [self._work(crew[0], self._memo.table, amount, self._memo.room)]
        else:
            table, room = self._memo.table._replace(shared=1), self._memo.room // len(crew) + 1
            crew[0].halt[0].version = 0
            with ThreadPoolExecutor(len(crew) - 1) as pool:
                helpers = [pool.submit(self._work, stack, table, 4 * amount, room) for stack in crew[1:]]
                outcomes = [self._work(crew[0], table, amount, room), *(one.result() for one in helpers)]
        statuses, nodes, stored = zip(*outcomes)
        self._proof.nodes += sum(nodes)
        self._memo.room -= sum(stored)
        self._visits, self._positions = self._visits + sum(nodes), self._positions + sum(stored)
        if alphabeta.CROWDED in statuses:
            self._memo.grow()
        if alphabeta.DONE in statuses:
            winner = crew[statuses.index(alphabeta.DONE)].control[0]
            if len(crew) > 1:
                self._control.least, self._control.most = winner.least, winner.most
            return alphabeta.DONE
        if met := [status for status in statuses if status in _IMPASSABLE]:
            return int(met[0])
        if statuses[0] == alphabeta.TOO_DEEP:  # a helper has less room, and only leaves the crew
            return alphabeta.TOO_DEEP
        crew[:] = [stack for stack, status in zip(crew, statuses) if status != alphabeta.TOO_DEEP]
        return alphabeta.PAUSED

    def _work(self, stack: Stack, table: Any, amount: int, room: int) -> tuple[int, int, int]:
        leads = stack is self._stacks[0]
        control = self._control if leads else stack.control[0]
        nodes, stored = control.nodes, control.stored

        def where() -> Walk:
            moves = (stack.options[stack.frames[ply].next - 1].move.move for ply in range(control.depth))
            return self._root().retrace(moves)

        status = None
        try:
            with self.program.watching(where):
                status = self._run(stack, table, nodes + amount, stored + room)
        finally:
            # A helper that has only used up its share lets the leader go on, or the leader might never get a turn.
            if table.shared and (leads or status != alphabeta.PAUSED):
                stack.halt[0].version = 1
        return status, control.nodes - nodes, control.stored - stored

    def _run(self, stack: Stack, table: Any, stop: int, room: int) -> int:
        kernel, *last_arguments = self._kernel
        leads = stack is self._stacks[0]
        while True:
            status = self.program.run(kernel, table, self._leader if leads else stack, stop, room, *last_arguments)
            if status != alphabeta.TOO_DEEP:
                return status
            if not deepened(stack, self.program, self._memory if leads else self._helper_memory):
                return status
            if leads:
                self._leader = self.program.ready(stack)


def _begin(stack: Stack, state: Any, fields: dict[str, Any]) -> None:
    stack.spots[0].state = state
    control = stack.control[0]
    for name, value in {"depth": 0, "passes": 0, **fields}.items():
        setattr(control, name, value)
