"""Kernels return to Python often, which is where Ctrl-C, clocks and progress are seen."""

import time
from collections.abc import Iterator

_SLICE = 0.04  # seconds


def slices(first: int) -> Iterator[int]:
    """Amounts of work that each take about one slice of time, judged by how long the last one took."""
    amount = first
    while True:
        began = time.monotonic()
        yield amount
        took = time.monotonic() - began
        amount = amount * 4 if took < _SLICE / 4 else max(1, int(amount * _SLICE / took))
