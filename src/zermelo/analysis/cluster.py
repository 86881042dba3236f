"""Sends tasks to a Dask cluster."""

import contextlib
import logging
import queue
import time
from collections.abc import Iterator
from typing import Any

from zermelo.analysis.parcels import Done, Job, Tasks, packing, run_sent
from zermelo.model.errors import InputError, ZermeloError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60  # a cluster that grows on demand needs some time to start its workers
_LOOK_SECONDS = 0.5


def on_cluster(job: Job, tasks: Tasks, address: str) -> Done:
    with _connected(address) as client, packing(job) as (parcel, packed):
        finished = queue.SimpleQueue[Any]()
        futures = {client.submit(run_sent, parcel, packed([task]), pure=False): index for index, task in tasks.items()}
        for future in futures:
            future.add_done_callback(finished.put)
        while futures:
            future = _next_finished(finished, client, address)
            yield futures.pop(future), _result(future, client, address)


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install zermelo with its `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answered at {address}: {error}") from None
    log = logging.getLogger("distributed.client")  # it would tell of a lost scheduler with a traceback
    was_disabled, log.disabled = log.disabled, True
    try:
        with client:
            yield client
    finally:
        log.disabled = was_disabled


def _next_finished(finished: queue.SimpleQueue[Any], client: Any, address: str) -> Any:
    had_workers = time.monotonic()
    while True:
        with contextlib.suppress(queue.Empty):
            return finished.get(timeout=_LOOK_SECONDS)
        if _worker_count(client, address):
            had_workers = time.monotonic()
        elif time.monotonic() - had_workers > WORKERLESS_SECONDS:
            raise InputError(
                f"The Dask scheduler at {address} has had no workers for {WORKERLESS_SECONDS} seconds. Start one with "
                f"`dask worker {address}`."
            )


def _worker_count(client: Any, address: str) -> int:
    with contextlib.suppress(Exception):  # which one depends on when the line was cut
        if client.status == "running":
            return len(client.nthreads(callback_timeout=CONNECT_SECONDS))
    raise InputError(f"The Dask scheduler at {address} was lost. A sweep's finished points are kept, and it resumes.")


def _result(future: Any, client: Any, address: str) -> Any:
    from distributed import KilledWorker

    try:
        return future.result()[0]
    except KilledWorker:
        return None
    except ZermeloError:
        raise
    except Exception as error:
        _worker_count(client, address)
        raise InputError(
            f"The cluster at {address} could not run a task: {error!r}. Its workers need this version of zermelo."
        ) from None
