"""What learning and playing may spend: time, or with a node budget, units of work."""

import math
import time
from dataclasses import replace

from zermelo.model.limits import CTRL_C, Limits

_WORK = 150_000  # units, times the square root of the budget
_SLOWER = 100  # interpreted rules get so many times less
WITH_NO_CLOCK = 20.0  # seconds


class Allowance:
    def __init__(self, limits: Limits, work: float | None, parent: "Allowance | None" = None) -> None:
        """With `work`, a clock still holds if the limits have one."""
        self.limits, self.work, self._parent = limits, work, parent
        self._done = 0.0

    @classmethod
    def of(cls, limits: Limits, compiled: bool) -> "Allowance":
        """All that is left of the limits, and at least a twentieth of their time."""
        seconds = max(limits.left(), limits.seconds / 20) if limits.seconds else 0 if limits.budget else WITH_NO_CLOCK
        work = _WORK * math.sqrt(limits.budget) / (1 if compiled else _SLOWER) if limits.budget else None
        return cls(replace(limits.afresh(), seconds=seconds), work)

    def share(self, share: float) -> "Allowance":
        """So much of what is left, from now on."""
        seconds = self.limits.seconds and max(share * self.limits.left(), 1e-3)
        work = self.work and share * max(self.work - self._done, 1.0)
        return Allowance(replace(self.limits.afresh(), seconds=seconds), work, self)

    def spend(self, work: float) -> None:
        self._done += work
        if self._parent:
            self._parent.spend(work)

    @property
    def used(self) -> float:
        """The share that is gone."""
        if self.interrupted:
            return 1.0
        by_clock = (time.monotonic() - self.limits.began) / self.limits.seconds if self.limits.seconds else 0.0
        return by_clock if self.work is None or by_clock >= 1 else self._done / self.work

    @property
    def interrupted(self) -> bool:
        return self.limits.ctrl_c.pressed

    def is_late(self, doing: str) -> bool:
        """Report progress, and say whether the clock or Ctrl-C ends the work."""
        return self.limits.stop(doing) is CTRL_C or self.limits.left() <= 0

    def affords(self, pace: float) -> float:
        """The work that is left, where a second does `pace` units."""
        return max(self.limits.left() * pace if self.work is None else self.work - self._done, 0.0)
