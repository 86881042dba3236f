"""Solving is done on one thread, a job at a time, so that the page is answered meanwhile."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Literal

from zermelo.model.enforcing import enforced
from zermelo.model.errors import ZermeloError
from zermelo.model.limits import Limits
from zermelo.model.rules import located
from zermelo.model.waiting import set_aside

_A_MOMENT = 0.15  # seconds that a request waits, so that a quick job is answered at once
State = Literal["waiting", "working", "stopping", "done", "stopped", "failed"]


class Job:
    """Its work may be interrupted and begun again, so it must keep what it finds as it goes."""

    def __init__(self, work: Callable[[], None]) -> None:
        self.work, self.ended = work, threading.Event()
        self.state: State = "waiting"
        self.message, self.began = "", time.monotonic()

    def end(self, state: State, message: str = "") -> None:
        self.state, self.message = state, message
        self.ended.set()


class Worker:
    """Solvers that are given its `limits` report their progress to it, and stop when it is wanted elsewhere."""

    def __init__(self, limits: Limits) -> None:
        self.limits = replace(limits, progress=self._hear)
        self._pool, self._lock = ThreadPoolExecutor(1, "zermelo explore"), threading.Lock()
        self._wanted: Job | None = None
        self._progress, self._changes = "", 0  # how often the wanted job has changed

    def report_on(self, job: Job, is_urgent: bool) -> dict[str, Any]:
        """Begin the job, if it is new. An urgent one takes the place of whichever is running."""
        with self._lock:
            if not job.ended.is_set() and job is not self._wanted and (is_urgent or self._wanted is None):
                self._want(job)
                job.state, job.began = "working", time.monotonic()
                set_aside(self._pool.submit(self._run, job, self._changes))
        job.ended.wait(_A_MOMENT)
        progress = self._progress if job is self._wanted else ""
        seconds = int(time.monotonic() - job.began)
        return {"state": job.state, "message": job.message, "progress": progress, "seconds": seconds}

    def stop(self) -> None:
        with self._lock:
            if self._wanted:
                self._wanted.state, self.limits.ctrl_c.pressed = "stopping", True

    def close(self) -> None:
        with self._lock:
            self._want(None)
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _hear(self, doing: str) -> None:
        self._progress = doing

    def _want(self, job: Job | None) -> None:
        if self._wanted and not self._wanted.ended.is_set():
            self._wanted.state = "waiting"
        self._wanted, self._progress, self.limits.ctrl_c.pressed = job, "", True
        self._changes += 1

    def _run(self, job: Job, changes: int) -> None:
        with self._lock:
            if changes != self._changes:
                return
            self.limits.ctrl_c.pressed = job.state == "stopping"
        state, message = self._attempted(job)
        with self._lock:
            if changes == self._changes:  # or else it was cut short for another job, whatever it says
                job.end("stopped" if job.state == "stopping" else state, "" if job.state == "stopping" else message)
                self._wanted = None

    def _attempted(self, job: Job) -> tuple[State, str]:
        try:
            with enforced(self.limits):
                job.work()
        except KeyboardInterrupt:
            return "stopped", ""
        except ZermeloError as error:
            return "failed", str(error)
        except BaseException as error:  # whatever ends a job, the page must hear of it
            return "failed", located(error, "The solver")
        return "done", ""
