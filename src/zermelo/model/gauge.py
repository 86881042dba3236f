"""The memory that the process has really taken, for what no solver can count, such as the user's own states."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from typing import Any

_LEEWAY, _FLOOR = 1.12, 12 << 20  # solvers that count what they take stop before this does
_RESPITE = 1 / 16  # of the limit


@functools.cache
def _process(number: int) -> Any:
    import psutil

    return psutil.Process(number)


class Gauge:
    """Growth while a library loads, or while code is compiled, is the libraries' own and does not count."""

    def __init__(self) -> None:
        self.taken = self._limit = self._ceiling = 0  # bytes
        self._resident: int | None = None
        self._modules = 0
        self._builds_begun = self._builds_ended = self._builds_seen = 0

    @property
    def is_over(self) -> bool:
        return self.taken > self._ceiling

    def read(self, limit: int) -> None:
        resident = _process(os.getpid()).memory_info().rss
        is_excused = len(sys.modules) != self._modules or self._builds_begun != self._builds_seen
        self._limit, self._ceiling = limit, max(self._ceiling, int(_LEEWAY * limit) + _FLOOR)
        if self._resident is not None and not is_excused:
            self.taken += resident - self._resident

        self._resident = resident
        self._modules = len(sys.modules)
        self._builds_seen = self._builds_ended

    def heeded(self) -> None:
        """What is freed may stay with the process, so the work that comes next gets a little more."""
        self._ceiling = self.taken + int(_RESPITE * self._limit)

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        self._builds_begun += 1
        try:
            yield
        finally:
            self._builds_ended += 1
