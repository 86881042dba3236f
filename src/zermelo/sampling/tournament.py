"""Plays many games on every thread. The games come back in order, and do not depend on the number of threads."""

import collections
import functools
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from zermelo.engine.program import Compiled, Program
from zermelo.model.limits import Limits
from zermelo.model.walk import Walk
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.match import Cast
from zermelo.sampling.players import Senses
from zermelo.sampling.referee import MAX_GAMES, Batch, Fixture, Referee, joined

_A_TREE = 1 << 27  # bytes
_A_BATCH = 2_000_000  # units of work, at most


class Tournament:
    def __init__(self, program: Program, walk: Walk, cast: Cast, senses: Senses, limits: Limits) -> None:
        self.program, self.walk = program, walk
        self._threads = limits.threads if isinstance(program, Compiled) else 1
        memory = min(limits.memory // 4 // self._threads, _A_TREE)
        self._new_referee = functools.partial(Referee, program, walk, cast, senses, memory)
        self._idle = queue.SimpleQueue[Referee]()

    @functools.cached_property
    def referee(self) -> Referee:
        """One for the calling thread's own use, between matches."""
        referee = self._new_referee()
        self._idle.put(referee)
        return referee

    def batches(self, fixture: Fixture, games: range, gives_up: Callable[[], object]) -> Iterator[Batch]:
        """Where it gives up, the games so far are the first ones."""
        if self._threads == 1 or any(player.decider for player in fixture.players):
            for start in range(games.start, games.stop, MAX_GAMES):
                yield self.referee.play(fixture, range(start, min(start + MAX_GAMES, games.stop)), gives_up)
                if gives_up():
                    return
            return
        stopped = threading.Event()
        with ThreadPoolExecutor(self._threads) as pool:
            try:
                yield from self._threaded(pool, fixture, games, stopped, gives_up)
            finally:
                stopped.set()

    def _threaded(
        self, pool: ThreadPoolExecutor, fixture: Fixture, games: range, stopped: threading.Event, gives_up: Any
    ) -> Iterator[Batch]:
        running = collections.deque[tuple[int, Future[Batch]]]()
        size = 1
        while games or running:
            while games and len(running) < 2 * self._threads and not stopped.is_set():
                part, games = games[:size], games[size:]
                running.append((len(part), pool.submit(self._played, fixture, part, stopped)))
            if not running:
                return
            wanted, future = running.popleft()
            batch = _awaited(future, gives_up, stopped)
            yield batch
            if len(batch.lengths) < wanted:
                return
            most = min(MAX_GAMES, _A_BATCH * wanted // max(batch.work, 1), len(games) // (2 * self._threads))
            size = max(1, min(8 * wanted, most))

    def _played(self, fixture: Fixture, games: range, stopped: threading.Event) -> Batch:
        try:
            referee = self._idle.get_nowait()
        except queue.Empty:
            referee = self._new_referee()
        try:
            return referee.play(fixture, games, stopped.is_set)
        finally:
            self._idle.put(referee)

    def results(self, fixture: Fixture, games: range, allowance: Allowance, doing: str) -> Batch:
        """As one batch."""
        batch = joined(list(self.batches(fixture, games, lambda: allowance.is_late(doing))))
        allowance.spend(batch.work)
        return batch


def _awaited(future: Future[Batch], gives_up: Callable[[], object], stopped: threading.Event) -> Batch:
    while True:
        if gives_up():
            stopped.set()
        try:
            return future.result(0.05)
        except TimeoutError:
            if future.done():
                raise
