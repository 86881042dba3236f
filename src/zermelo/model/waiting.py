"""Waiting that Ctrl-C can end."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from zermelo.model import watchdog

Answer = TypeVar("Answer")
GLANCE = 0.05  # seconds; on Windows a wait with no end does not see Ctrl-C
_under_way: set[Future[Any]] = set()


def aside(work: Callable[..., Answer], *arguments: Any) -> Answer:
    """Make a library's long call on another thread. After Ctrl-C it runs on there, and its answer is dropped."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, *arguments)
    pool.shutdown(wait=False)
    set_aside(future)
    while not wait([future], GLANCE).done:
        watchdog.heed_ctrl_c()
    return future.result()


def set_aside(future: Future[Any]) -> None:
    """Note work that a command which has been stopped need not wait for."""
    _under_way.add(future)
    future.add_done_callback(_under_way.discard)


def is_work_aside() -> bool:
    return bool(_under_way)
