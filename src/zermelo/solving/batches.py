"""Many positions of one game, in order. With several threads, each takes whole positions."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from zermelo.model.interrupts import CtrlC
from zermelo.model.limits import LEAST_MEMORY
from zermelo.model.results import GameSolution
from zermelo.model.walk import Walk
from zermelo.solving.questions import Question, answer
from zermelo.solving.solver import Solver

_SHARE = 8  # positions a thread; with fewer, the threads do better to work on one position together


def solve_each(solver: Solver, walks: Sequence[Walk], question: Question) -> Iterator[GameSolution]:
    limits, traits, detail = solver.limits, solver.traits, question.detail
    if solver.saved or question.each or question.fastest:
        yield from filter(None, (answer(solver, walk, question).solution for walk in walks))
        return
    searched = traits.scored and not (traits.hidden or traits.chance or traits.simultaneous or traits.impartial)
    if limits.threads == 1 or len(walks) < _SHARE * limits.threads or not searched or solver.workspace.engine.refusal:
        with limits.ctrl_c:  # once for them all, since a position can take less time than setting a handler
            yield from (solver.delivered(solver.outcome(walk, detail)) for walk in walks)
        return

    memory = max(LEAST_MEMORY, limits.memory // limits.threads)
    own = replace(limits, threads=1, memory=memory, ctrl_c=CtrlC())
    local = threading.local()

    def solve(walk: Walk) -> GameSolution:
        if not hasattr(local, "solver"):
            local.solver = Solver(solver.rules.game, own)
        solution: GameSolution = local.solver.solve(walk, detail)
        return solution

    pool = ThreadPoolExecutor(limits.threads)
    try:
        yield from pool.map(solve, walks)
    finally:
        own.ctrl_c.pressed = True  # stops any thread that is still at work
        pool.shutdown(cancel_futures=True)
