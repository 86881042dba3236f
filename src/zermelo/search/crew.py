"""The threads of a search, each with its stack, and one slice of work on them all."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from zermelo.engine.program import Compiled, Program
from zermelo.model.limits import Limits
from zermelo.model.walk import Walk
from zermelo.search import alphabeta
from zermelo.search.guide import Guide, pool
from zermelo.search.scouting import Scout
from zermelo.search.stack import Stack, begin, deepened, retraced
from zermelo.search.transposition import Memo

_IMPASSABLE = (alphabeta.REPEATED, alphabeta.MET_CHANCE, alphabeta.MET_TOGETHER)
_GUIDE_BYTES = 8 << 20  # at most, for each thread


class Errand(NamedTuple):
    kernel: Callable[..., int]
    last_arguments: tuple[Any, ...]
    root: Callable[[], Walk]  # the position at the bottom of the stack, to explain a fault


class Round(NamedTuple):
    status: int  # PAUSED while there is more to do
    nodes: int
    stored: int


class Crew:
    """Its leader works alone until helpers are recruited."""

    def __init__(self, program: Program, limits: Limits) -> None:
        self._program = program
        self.threads = limits.threads if program.engine == "compiled" else 1
        self.memory = limits.memory // 4  # for the leader's stack
        self._helper_memory = limits.memory // 8 // self.threads
        self.memo = Memo(program, limits.memory * 3 // 4)
        self._stacks = [Stack.of(program)]
        self._at_work = [0]  # by their places in `_stacks`
        self.control = self.leader.control[0]
        self._ready = program.ready(self.leader)

    @property
    def leader(self) -> Stack:
        return self._stacks[0]

    @property
    def plays(self) -> int:
        """About how many times the rules' `play` has been called."""
        return sum(stack.control[0].nodes + stack.control[0].looks for stack in self._stacks)

    def begin(self, errand: Errand, state: Any, fields: dict[str, Any]) -> None:
        """`fields` are the control block's."""
        self._errand = errand
        self._at_work = [0]
        begin(self.leader, state, fields)

    def recruit(self, state: Any, names: list[str]) -> None:
        """The helpers start from the root, with these fields of the leader's control block."""
        while len(self._stacks) < self.threads:
            self._stacks.append(self._like_the_leader(Stack.of(self._program, self.leader)))
        for stack in self._stacks[1:]:
            begin(stack, state, {name: getattr(self.control, name) for name in names})
        self._at_work = list(range(self.threads))

    def start_scouting(self, walk: Walk, seed: int) -> None:
        program, memory = self._program, min(_GUIDE_BYTES, self._helper_memory // 2)
        guide = Guide.of(program, walk, seed, memory) if isinstance(program, Compiled) else None
        self._stacks[0] = self._with_a_scout(self.leader, guide)
        self._stacks[1:] = map(self._like_the_leader, self._stacks[1:])
        self._ready = program.ready(self.leader)
        self.memo.grow_early()

    def _like_the_leader(self, stack: Stack) -> Stack:
        scout = self.leader.scout
        if scout is None:
            return stack
        return self._with_a_scout(stack, scout.guide.for_another_thread() if scout.guide else None)

    def _with_a_scout(self, stack: Stack, guide: Guide | None) -> Stack:
        scout = Scout.of(self._program, guide)
        scout.begin(stack.control[0])
        return stack._replace(scout=scout)

    def round(self, amount: int) -> Round:
        """One slice of work on every thread: so many nodes for the leader."""
        alone = len(self._at_work) == 1
        rounds = [self._work(0, self.memo.table, amount, self.memo.room)] if alone else self._together(amount)
        statuses, nodes, stored = zip(*rounds)
        self.memo.room -= sum(stored)
        if alphabeta.CROWDED in statuses:
            self.memo.grow()
        return Round(self._status_of(statuses), sum(nodes), sum(stored))

    def _together(self, amount: int) -> list[Round]:
        table = self.memo.table._replace(shared=1)
        room = self.memo.room // len(self._at_work) + 1
        self.leader.halt[0].version = 0
        with ThreadPoolExecutor(len(self._at_work) - 1) as threads:
            helpers = [threads.submit(self._work, number, table, 4 * amount, room) for number in self._at_work[1:]]
            rounds = [self._work(0, table, amount, room), *(helper.result() for helper in helpers)]
        scouts = (self._stacks[number].scout for number in self._at_work)
        if guides := [scout.guide for scout in scouts if scout and scout.guide]:
            pool(guides)
        return rounds

    def _status_of(self, statuses: tuple[int, ...]) -> int:
        if alphabeta.DONE in statuses:
            if winner := self._at_work[statuses.index(alphabeta.DONE)]:
                found = self._stacks[winner].control[0]
                self.control.least, self.control.most = found.least, found.most
            return alphabeta.DONE
        if met := [status for status in statuses if status in _IMPASSABLE]:
            return met[0]
        if statuses[0] == alphabeta.TOO_DEEP:  # a helper has less room, and only leaves the crew
            return alphabeta.TOO_DEEP
        self._at_work = [number for number, status in zip(self._at_work, statuses) if status != alphabeta.TOO_DEEP]
        return alphabeta.PAUSED

    def _work(self, number: int, table: Any, amount: int, room: int) -> Round:
        stack = self._stacks[number]
        control = stack.control[0] if number else self.control
        nodes, stored, status = control.nodes, control.stored, None
        try:
            with self._program.watching(lambda: retraced(stack, self._errand.root())):
                status = self._run(number, table, nodes + amount, stored + room)
        finally:
            # A helper that has only used up its share lets the leader go on, or the leader might never get a turn.
            if table.shared and (not number or status != alphabeta.PAUSED):
                stack.halt[0].version = 1
        return Round(status, control.nodes - nodes, control.stored - stored)

    def _run(self, number: int, table: Any, stop: int, room: int) -> int:
        stack = self._stacks[number]
        kernel, last_arguments, _ = self._errand
        while True:
            status = self._program.run(kernel, table, stack if number else self._ready, stop, room, *last_arguments)
            if status != alphabeta.TOO_DEEP:
                return status
            if not deepened(stack, self._program, self._helper_memory if number else self.memory):
                return status
            if not number:
                self._ready = self._program.ready(stack)
