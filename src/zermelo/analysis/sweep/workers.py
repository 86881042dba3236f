"""Sends a sweep's points to processes on this machine, or to a Dask cluster."""

import contextlib
import itertools
import linecache
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from zermelo.analysis.sweep.points import solve_point, solve_sent
from zermelo.model import shipping
from zermelo.model.errors import InputError
from zermelo.model.findings import Point
from zermelo.model.game import Game
from zermelo.model.identity import reach_of
from zermelo.model.libraries import PACKAGE
from zermelo.model.limits import Limits
from zermelo.model.table import Table

Tasks = Mapping[int, Mapping[str, Any]]
Done = Iterator[tuple[int, Point]]
CONNECT_SECONDS = 10
_DIED = Point({}, "error", error="The worker died while solving this point.")


@contextlib.contextmanager
def _packing(game: Game | Table) -> Iterator[tuple[bytes, Callable[[Any], bytes]]]:
    """The game with its own code and source, so that a worker needs neither our files nor our imports."""
    installed = [PACKAGE, *map(Path, (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")))]
    things = reach_of(game).things if isinstance(game, Game) else []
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
            raise InputError(
                f"The rules cannot be sent to workers: {error}. --threads 1 sweeps without them."
            ) from None

    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield pickle.dumps(({name: linecache.getlines(name) for name in files}, packed((game, helpers)))), packed
    finally:
        for module in {one.__name__: one for one in modules}.values():
            cloudpickle.unregister_pickle_by_value(module)


def locally(game: Game | Table, tasks: Tasks, limits: Limits, workers: int) -> Done:
    if workers == 1:
        yield from ((index, solve_point(game, values, limits)) for index, values in tasks.items())
        return
    from loky import ProcessPoolExecutor
    from loky.process_executor import TerminatedWorkerError

    with _packing(game) as (parcel, packed):
        waiting, suspects = iter(tasks), list[int]()
        while True:
            # After a worker dies, the points that were under way run one at a time, so that only the guilty one fails.
            alone = suspects.pop() if suspects else None
            queue = waiting if alone is None else iter([alone])
            # The timeout ends the workers of a sweep that was killed.
            pool, running = ProcessPoolExecutor(workers, timeout=10, initializer=_ignore_interrupts), dict[Any, int]()
            try:
                while True:
                    for index in itertools.islice(queue, 2 * workers - len(running)):
                        suspects.append(index)
                        running[pool.submit(solve_sent, parcel, packed(tasks[index]), limits)] = index
                    if not running:
                        break
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        point = future.result()
                        suspects.remove(running[future])
                        yield running.pop(future), point
                if alone is None:
                    return
            except TerminatedWorkerError:
                if alone is not None:
                    suspects.remove(alone)
                    yield alone, _DIED
            finally:
                pool.shutdown(kill_workers=bool(running))


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group; the parent deals with it


def on_cluster(game: Game | Table, tasks: Tasks, limits: Limits, address: str) -> Done:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install zermelo with its `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answered at {address}: {error}") from None
    with client, _packing(game) as (parcel, packed):
        futures = {
            client.submit(solve_sent, parcel, packed(values), limits, pure=False): index
            for index, values in tasks.items()
        }
        for future in distributed.as_completed(list(futures), loop=client.loop):
            try:
                point = future.result()
            except distributed.KilledWorker:
                point = _DIED
            except Exception as error:
                raise InputError(
                    f"The cluster at {address} could not run a point: {error!r}. Its workers need this version of "
                    "zermelo."
                ) from None
            yield futures.pop(future), point
