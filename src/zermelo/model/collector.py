"""Python's search for cycles, which at times does only harm."""

import contextlib
import gc
import os
import threading
from collections.abc import Iterator


class _Pauses:
    def __init__(self) -> None:
        self.lock, self.under_way = threading.RLock(), set[object]()
        self.was_enabled = False


_pauses = _Pauses()


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles, or that a collection would break. Threads' pauses may overlap."""
    own = object()
    try:
        with _pauses.lock:
            _pauses.was_enabled |= gc.isenabled()
            _pauses.under_way.add(own)
            gc.disable()
        yield
    finally:
        with _pauses.lock:
            _pauses.under_way.discard(own)
            _resume_if_free()


def _resume_if_free() -> None:
    if _pauses.was_enabled and not _pauses.under_way:
        gc.enable()
        _pauses.was_enabled = False


def _after_fork() -> None:
    _pauses.lock, _pauses.under_way = threading.RLock(), set()
    _resume_if_free()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
