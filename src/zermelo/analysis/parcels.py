"""A job as it travels to a worker, and what the worker does with it."""

import contextlib
import functools
import linecache
import pickle
import sys
import sysconfig
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from zermelo.model import shipping
from zermelo.model.errors import InputError
from zermelo.model.game import Game
from zermelo.model.identity import Reach, reach_of
from zermelo.model.libraries import PACKAGE
from zermelo.model.table import Table

Tasks = Mapping[int, Any]
Done = Generator[tuple[int, Any], None, None]  # each task's number and result, which is None if its worker died
_BATCH_SECONDS = 0.1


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


@functools.lru_cache(maxsize=1)
def _thread_pools(modules: int) -> Any:
    """To find the libraries takes longer than a small task, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def run_sent(parcel: bytes, tasks: bytes) -> list[Any]:
    """The results of the first tasks: as many as take a moment, so that none waits long to be saved."""
    run, results, began = _unpacked(parcel), [], time.monotonic()
    with _thread_pools(len(sys.modules)).limit(limits=1):
        for task in pickle.loads(tasks):
            results.append(run(task))
            if time.monotonic() - began > _BATCH_SECONDS:
                break
    return results


def _own_code(job: Job) -> tuple[set[str], list[ModuleType], dict[str, ModuleType]]:
    """The files within a job's reach that are not installed, their modules, and those that its code names."""
    things = reach_of(job.game).things if isinstance(job.game, Game) else []
    things += Reach(*job.functions).things
    named = {thing.__name__: thing for thing in things if isinstance(thing, ModuleType)}

    installed = [PACKAGE, *map(Path, (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")))]
    files = {thing.co_filename for thing in things if isinstance(thing, CodeType)}
    files |= {vars(module).get("__file__") or "" for module in named.values()}
    files = {name for name in files if name and not any(Path(name).is_relative_to(folder) for folder in installed)}

    loaded = [one for one in list(sys.modules.values()) if isinstance(one, ModuleType)]
    modules = [one for one in loaded if vars(one).get("__file__") in files and one.__name__ in sys.modules]
    helpers = {name: module for name, module in named.items() if module in modules and name != "__main__"}
    return files, modules, helpers


@contextlib.contextmanager
def packing(job: Job) -> Iterator[tuple[bytes, Callable[[Any], bytes]]]:
    """The job with the user's own code and source, so that a worker needs neither our files nor our imports."""
    files, modules, helpers = _own_code(job)

    def packed(thing: Any) -> bytes:
        try:
            return shipping.packed(thing, with_script=True)
        except (pickle.PicklingError, TypeError) as error:
            raise CannotSend(f"The rules cannot be sent to workers: {error}. --threads 1 does without.") from None

    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        sources = {name: linecache.getlines(name) for name in files}
        yield pickle.dumps((sources, packed((job.run, helpers)))), packed
    finally:
        for module in {one.__name__: one for one in modules}.values():
            cloudpickle.unregister_pickle_by_value(module)
