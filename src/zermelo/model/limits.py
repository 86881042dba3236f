"""What one solve may spend, and why it stopped."""

import contextvars
import enum
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol, Self, TypeVar

from zermelo.model import watchdog
from zermelo.model.cores import usual_threads
from zermelo.model.errors import InputError, LimitError
from zermelo.model.interrupts import CtrlC
from zermelo.model.numbers import Number, approximate, exact, parse, whole

DEFAULT_SECONDS = 60
HURRIED_SECONDS = 0.2
DEFAULT_MEMORY = 2 << 30
LEAST_MEMORY = 16 << 20
Record = TypeVar("Record")
Progress = Callable[[str], None]
listener: contextvars.ContextVar[Progress | None] = contextvars.ContextVar("listener", default=None)


class Cause(enum.Enum):
    TIME, NODES, MEMORY, CTRL_C, SIZE = range(5)


@dataclass(frozen=True)
class Stop:
    """Why a method stopped short. `SIZE` is a limit of that method's own, which leaves the others free to try."""

    cause: Cause
    advice: str

    def with_note(self, note: str) -> "Stop":
        return self if note in self.advice else Stop(self.cause, f"{self.advice} {note}")


OUT_OF_TIME = Stop(Cause.TIME, "Time ran out. Raise it with --seconds; 0 lifts the limit.")
OUT_OF_NODES = Stop(Cause.NODES, "The node budget ran out. Raise it with --budget.")
OUT_OF_MEMORY = Stop(Cause.MEMORY, "The memory limit was reached. Raise it with --memory.")
REFUSED = Stop(Cause.MEMORY, "The machine refused more memory. A lower --memory makes zermelo plan for what there is.")
AT_THE_GAP = Stop(Cause.SIZE, "It stopped at the gap that was asked for.")
TOO_EXTREME = "Sampled games are averaged in floats, so a score must be 0, or from 1e-100 to 1e100 in size."
CTRL_C = Stop(Cause.CTRL_C, "It was stopped by Ctrl-C.")


def out_of_memory(positions: int, wanted: int) -> Stop:
    """How many positions are still to come is not known, so `wanted` is a lower bound."""
    if not positions:
        return OUT_OF_MEMORY
    size = f"{wanted / 2**30:.1f} GiB" if wanted >= 1 << 30 else f"{wanted >> 20} MiB"
    return Stop(
        Cause.MEMORY,
        f"The memory limit was reached at {positions:,} positions. All of them want more than {size}, perhaps many "
        "times that. Raise it with --memory.",
    )


class Exhausted(LimitError):
    """Leaves work that has nothing to show until it is done. `attempted` turns it back into a `Stop`."""

    def __init__(self, stop: Stop, unfinished: str = "") -> None:
        super().__init__(f"{unfinished} {stop.advice}".strip())
        self.stop, self._unfinished = stop, unfinished

    def __reduce__(self) -> tuple[Any, ...]:
        return Exhausted, (self.stop, self._unfinished)


def attempted(work: Callable[..., Record], *arguments: Any) -> Record | Stop:
    """What the work gives, or why it stopped."""
    try:
        return work(*arguments)
    except Exhausted as limit:
        return limit.stop
    except MemoryError:
        return REFUSED


class Watcher(Protocol):
    def verdict(self, nodes: int) -> Stop | None:
        """Why to stop before any limit is reached, if at all."""


@dataclass(frozen=True)
class Limits:
    seconds: float = DEFAULT_SECONDS  # 0: no clock
    budget: int | None = None
    seed: int = 0
    threads: int = 1
    memory: int = DEFAULT_MEMORY
    progress: Progress | None = None
    varying: tuple[str, ...] = ()  # parameters that compiled code reads as it runs, so that one build serves a sweep
    began: float = field(default_factory=time.monotonic)
    ctrl_c: CtrlC = field(default_factory=CtrlC)
    watcher: Watcher | None = None
    gap: Fraction = Fraction(0)  # proved bounds that are this close are enough
    refined: bool = True  # whether play has to be best off the path too, in a subgame that has hidden information
    patience: float = DEFAULT_SECONDS  # the clock for a rule that does not return, which a node budget cannot stop

    @classmethod
    def of(
        cls,
        seconds: Number | None = None,
        budget: Number | None = None,
        seed: Number = 0,
        threads: Number | None = None,
        memory: Number | None = None,
        gap: Number | None = None,
    ) -> Self:
        """Limits from a caller's options. A node budget replaces the clock and the threads, so the answer repeats."""
        clock = DEFAULT_SECONDS if seconds is None else approximate(exact(seconds, "--seconds"))
        if clock < 0:
            raise InputError(f"--seconds is {seconds}; it must be 0 (no limit) or more.")
        close = Fraction(0 if gap is None else exact(gap, "--gap"))
        if close < 0:
            raise InputError(f"--gap is {gap}; it must be 0 or more.")
        nodes = None if budget is None else whole(budget, "--budget", 1)
        workers = usual_threads() if threads is None else whole(threads, "--threads", 1, 256)
        return cls(
            seconds=0 if nodes and seconds is None else clock,
            budget=nodes,
            seed=whole(seed, "--seed"),
            threads=1 if nodes else workers,
            memory=DEFAULT_MEMORY if memory is None else _bytes(memory),
            progress=listener.get(),
            gap=close,
            patience=clock,
        )

    def afresh(self) -> Self:
        return amended(self, began=time.monotonic())

    def part(self, share: float) -> Self:
        """The same start, with a share of the time."""
        return amended(self, seconds=self.seconds * share)

    def left(self) -> float:
        return self.began + self.seconds - time.monotonic() if self.seconds else float("inf")

    def rest(self, least: float = 1e-3) -> Self:
        """A fresh start with the time that is left, or `least` seconds if that is more."""
        return amended(self.afresh(), seconds=max(self.left(), least) if self.seconds else 0)

    def hurried(self) -> Self:
        """A moment more, to make something of the work so far after Ctrl-C."""
        return amended(self.afresh(), seconds=HURRIED_SECONDS, ctrl_c=CtrlC())

    def stop(self, doing: str, nodes: int = 0) -> Stop | None:
        """Report progress, and say why to stop, if it is time to."""
        self.tell(doing)
        if self.ctrl_c.pressed:
            self.ctrl_c.heed()
            return CTRL_C
        if self.budget is not None and nodes >= self.budget:
            return OUT_OF_NODES
        if (gauge := watchdog.gauge()).is_over:
            gauge.heeded()
            return OUT_OF_MEMORY
        if self.watcher and (verdict := self.watcher.verdict(nodes)):
            return verdict
        return OUT_OF_TIME if self.left() <= 0 else None

    def check(self, doing: str, nodes: int = 0) -> None:
        """As `stop`, but by raising `Exhausted`."""
        if stop := self.stop(doing, nodes):
            raise Exhausted(stop)

    def tell(self, doing: str) -> None:
        if self.progress:
            self.progress(doing)


def amended(record: Record, **changes: object) -> Record:
    """`dataclasses.replace` at a tenth of its cost, which counts when a position takes microseconds to solve."""
    twin = object.__new__(type(record))
    vars(twin).update(vars(record), **changes)
    return twin


def _bytes(memory: Number) -> int:
    """A size such as `512M` or `4GiB`. A bare number is in MiB, or in bytes where it is 2^20 or more."""
    match = re.fullmatch(r"(.*?)\s*(?:([kmgt])i?b?)?", str(memory).strip().lower(), re.DOTALL)
    amount = parse(match[1]) if match else None
    if match is None or amount is None:
        raise InputError(f'--memory is "{memory}"; write a size such as 512M or 4G.')
    if match[2]:
        unit = 1024 ** " kmgt".index(match[2])
    else:
        unit = 1 << 20 if amount < 1 << 20 else 1
    size = int(amount * unit)
    if not LEAST_MEMORY <= size <= 1 << 44:
        raise InputError(f'--memory is "{memory}"; it must be from 16M to 16T.')
    return size
