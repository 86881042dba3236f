"""Sends tasks, such as a sweep's points, to processes on this machine."""

import collections
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any

from zermelo.analysis.parcels import Done, Job, Tasks, packing, run_sent
from zermelo.model.waiting import GLANCE

_MAX_BATCH = 256
Send = Callable[[Any, list[int]], Any]  # gives a pool some tasks, by number, and returns their future


def locally(job: Job, tasks: Tasks, workers: int) -> Done:
    if workers == 1 or multiprocessing.current_process().daemon:  # which may start no process of its own
        yield from ((index, job.run(task)) for index, task in tasks.items())
        return
    with packing(job) as (parcel, packed):

        def send(pool: Any, batch: list[int]) -> Any:
            return pool.submit(run_sent, parcel, packed([tasks[index] for index in batch]))

        waiting = collections.deque(tasks)
        while waiting:
            suspects = collections.deque[int]()
            yield from _until_a_death(waiting, suspects, send, workers, 2 * workers)
            while suspects:  # one at a time, so that only the guilty one fails
                guilty = collections.deque[int]()
                yield from _until_a_death(suspects, guilty, send, 1, 1)
                yield from ((index, None) for index in guilty)


def _until_a_death(
    waiting: collections.deque[int], lost: collections.deque[int], send: Send, workers: int, at_once: int
) -> Done:
    """Tasks that were under way when a worker died go to `lost`. Batches grow for as long as they are finished."""
    from loky import ProcessPoolExecutor
    from loky.process_executor import TerminatedWorkerError

    pool = ProcessPoolExecutor(workers, initializer=_set_up_worker, initargs=(os.getpid(),))
    running, size = dict[Any, list[int]](), 1
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                batch = [waiting[at] for at in range(min(size, len(waiting) // at_once) or 1)]
                running[send(pool, batch)] = batch
                for _ in batch:
                    waiting.popleft()
            for future in wait(running, GLANCE, FIRST_COMPLETED).done:
                results, batch = future.result(), running.pop(future)
                waiting.extendleft(reversed(batch[len(results) :]))
                size = min(2 * len(results), _MAX_BATCH) if at_once > 1 else 1
                yield from zip(batch, results)
    except TerminatedWorkerError:
        lost.extend(index for batch in running.values() for index in batch)
    finally:
        pool.shutdown(kill_workers=bool(running))


def _set_up_worker(parent: int) -> None:
    sys.stdout = sys.stderr  # what the user's code prints stays out of the report
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group; the parent deals with it
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """However the command ends, even by a signal that it cannot catch."""
    import psutil

    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(4 * GLANCE)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)
