"""What learning and playing may spend: time, or with a node budget, units of work."""

import math
import time

from zermelo.model.limits import Limits

_WORK = 150_000  # units, times the square root of the budget
_SLOWER = 100  # interpreted rules get so many times less


class Allowance:
    def __init__(self, limits: Limits, share: float, compiled: bool) -> None:
        """A share of the limits, from now on. With a budget, a clock still holds if they have one."""
        self.limits = limits.afresh().part(share)
        self._done = 0.0
        self.work: float | None = None
        if limits.budget:
            self.work = share * _WORK * math.sqrt(limits.budget) / (1 if compiled else _SLOWER)

    def spend(self, work: float) -> None:
        self._done += work

    @property
    def used(self) -> float:
        """The share that is gone."""
        if self.limits.ctrl_c.pressed:
            return 1.0
        by_clock = (time.monotonic() - self.limits.began) / self.limits.seconds if self.limits.seconds else 0.0
        return by_clock if self.work is None or by_clock >= 1 else self._done / self.work

    def is_late(self, doing: str) -> bool:
        """Report progress, and say whether the clock or Ctrl-C ends the work."""
        return self.limits.stop(doing) is not None

    def affords(self, pace: float) -> float:
        """All of its work, where a second does `pace` units."""
        return self.limits.seconds * pace if self.work is None else self.work
