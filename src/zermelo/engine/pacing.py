"""Kernels return to Python often, which is where Ctrl-C, clocks and progress are seen."""

import time
from collections.abc import Callable, Iterator

_SLICE = 0.04  # seconds
_MOST = 1 << 40


def slices(first: int, done: Callable[[], int] | None = None) -> Iterator[int]:
    """Amounts of work that each take about one slice of time, judged by how long the last one took.

    For a kernel that can return early, `done` counts the work so far, so a short slice is not taken for a fast one.
    """
    amount = first
    while True:
        began = time.monotonic()
        before = done() if done else 0
        yield amount
        took = time.monotonic() - began
        worked = done() - before if done else amount

        if took < _SLICE / 4:
            amount = min(max(amount, 4 * worked), _MOST)
        else:
            amount = max(1, amount // 8, int(worked * _SLICE / took))
