"""Many positions of one game, in order. With several threads, each takes whole positions."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from zermelo.model.limits import LEAST_MEMORY
from zermelo.model.results import Detail, GameSolution
from zermelo.model.rules import Walk
from zermelo.solving.solver import Solver

_SHARE = 8  # positions a thread; with fewer, the threads do better to work on one position together


class _Abandoned(BaseException):
    pass


def solve_each(solver: Solver, walks: Sequence[Walk], detail: Detail) -> Iterator[GameSolution]:
    limits, rules = solver.limits, solver.rules
    searched = rules.scored and not rules.hidden and not solver.engine.turns and not solver.engine.refusal
    if limits.threads == 1 or len(walks) < _SHARE * limits.threads or not searched:
        yield from (solver.solve(walk, detail) for walk in walks)
        return
    local, abandoned = threading.local(), threading.Event()

    def heed(doing: str) -> None:
        if abandoned.is_set():
            raise _Abandoned
        limits.tell(doing)

    def solve(walk: Walk) -> GameSolution:
        if not hasattr(local, "solver"):
            memory = max(LEAST_MEMORY, limits.memory // limits.threads)
            local.solver = Solver(rules.game, replace(limits, threads=1, memory=memory, progress=heed))
        solution: GameSolution = local.solver.solve(walk, detail)
        return solution

    pool = ThreadPoolExecutor(limits.threads)
    try:
        yield from pool.map(solve, walks)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
