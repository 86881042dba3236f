"""Sends tasks, such as a sweep's points, to processes on this machine or to a Dask cluster."""

import contextlib
import functools
import itertools
import linecache
import pickle
import sys
import sysconfig
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from zermelo.model import shipping
from zermelo.model.errors import InputError, ZermeloError
from zermelo.model.game import Game
from zermelo.model.identity import Reach, reach_of
from zermelo.model.libraries import PACKAGE
from zermelo.model.table import Table

Tasks = Mapping[int, Any]
Done = Generator[tuple[int, Any], None, None]  # each task's number and result, which is None if its worker died
CONNECT_SECONDS = 10


class Job(NamedTuple):
    run: Callable[[Any], Any]  # does one task; a worker keeps it from one task to the next
    game: Game | Table
    functions: tuple[Any, ...] = ()  # the user's own code, apart from the game


class CannotSend(InputError):
    pass


@functools.lru_cache(maxsize=4)
def _unpacked(parcel: bytes) -> Any:
    sources, packed = pickle.loads(parcel)
    for filename, lines in sources.items():  # the compiler reads the rules' source, and this machine may not have it
        linecache.cache[filename] = 0, None, lines, filename
    run, helpers = pickle.loads(packed)
    sys.modules.update(helpers)  # for rules that import them as they run
    return run


def _run_sent(parcel: bytes, task: bytes) -> Any:
    from threadpoolctl import threadpool_limits

    run = _unpacked(parcel)
    with threadpool_limits(1):
        return run(pickle.loads(task))


@contextlib.contextmanager
def _packing(job: Job) -> Iterator[tuple[bytes, Callable[[Any], bytes]]]:
    """The job with the user's own code and source, so that a worker needs neither our files nor our imports."""
    installed = [PACKAGE, *map(Path, (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")))]
    things = (reach_of(job.game).things if isinstance(job.game, Game) else []) + Reach(*job.functions).things
    helpers = {thing.__name__: thing for thing in things if isinstance(thing, ModuleType)}
    files = {thing.co_filename for thing in things if isinstance(thing, CodeType)}
    files |= {vars(helper).get("__file__") or "" for helper in helpers.values()}
    files = {name for name in files if name and not any(Path(name).is_relative_to(folder) for folder in installed)}
    modules = [
        one for one in list(sys.modules.values()) if vars(one).get("__file__") in files and one.__name__ in sys.modules
    ]
    helpers = {name: helper for name, helper in helpers.items() if helper in modules and name != "__main__"}

    def packed(thing: Any) -> bytes:
        try:
            return shipping.packed(thing, with_script=True)
        except (pickle.PicklingError, TypeError) as error:
            raise CannotSend(f"The rules cannot be sent to workers: {error}. --threads 1 does without.") from None

    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield pickle.dumps(({name: linecache.getlines(name) for name in files}, packed((job.run, helpers)))), packed
    finally:
        for module in {one.__name__: one for one in modules}.values():
            cloudpickle.unregister_pickle_by_value(module)


def locally(job: Job, tasks: Tasks, workers: int) -> Done:
    if workers == 1:
        yield from ((index, job.run(task)) for index, task in tasks.items())
        return
    from loky import ProcessPoolExecutor
    from loky.process_executor import TerminatedWorkerError

    with _packing(job) as (parcel, packed):
        waiting, suspects = iter(tasks), list[int]()
        while True:
            # After a worker dies, the tasks that were under way run one at a time, so that only the guilty one fails.
            alone = suspects.pop() if suspects else None
            queue = waiting if alone is None else iter([alone])
            # The timeout ends the workers of a command that was killed.
            pool, running = ProcessPoolExecutor(workers, timeout=10, initializer=_set_up_worker), dict[Any, int]()
            try:
                while True:
                    for index in itertools.islice(queue, 2 * workers - len(running)):
                        suspects.append(index)
                        running[pool.submit(_run_sent, parcel, packed(tasks[index]))] = index
                    if not running:
                        break
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        result = future.result()
                        suspects.remove(running[future])
                        yield running.pop(future), result
                if alone is None:
                    return
            except TerminatedWorkerError:
                if alone is not None:
                    suspects.remove(alone)
                    yield alone, None
            finally:
                pool.shutdown(kill_workers=bool(running))


def _set_up_worker() -> None:
    import signal

    sys.stdout = sys.stderr  # what the user's code prints stays out of the report
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group; the parent deals with it


def on_cluster(job: Job, tasks: Tasks, address: str) -> Done:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install zermelo with its `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answered at {address}: {error}") from None
    with client, _packing(job) as (parcel, packed):
        futures = {client.submit(_run_sent, parcel, packed(task), pure=False): index for index, task in tasks.items()}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = None
            except ZermeloError:
                raise
            except Exception as error:
                raise InputError(
                    f"The cluster at {address} could not run a task: {error!r}. Its workers need this version of "
                    "zermelo."
                ) from None
            yield futures.pop(future), result
