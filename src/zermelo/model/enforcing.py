"""Holds a piece of work to its limits, even inside the user's code."""

import contextlib
from collections.abc import Iterator

from zermelo.model import watchdog
from zermelo.model.errors import LimitError, RulesError
from zermelo.model.limits import OUT_OF_MEMORY, OUT_OF_TIME, REFUSED, Exhausted, Limits
from zermelo.model.rules import located


@contextlib.contextmanager
def enforced(limits: Limits) -> Iterator[None]:
    watchdog.begin(watchdog.Watch(limits.patience, limits.memory))
    try:
        yield
    except watchdog.Stuck as stuck:
        raise RulesError(f"{located(stuck, 'The rules')}.") from None
    except MemoryError:
        raise Exhausted(REFUSED) from None
    finally:
        watchdog.end()


@contextlib.contextmanager
def enforced_everywhere(limits: Limits, unfinished: str) -> Iterator[None]:
    """For work that never looks at the limits, and can be dropped at any line."""
    watchdog.begin(watchdog.Watch(limits.patience, limits.memory, everywhere=True))
    try:
        yield
    except watchdog.Stuck as stuck:
        stop = OUT_OF_TIME if isinstance(stuck, watchdog.OutOfTime) else OUT_OF_MEMORY
        raise LimitError(f"{unfinished} {stop.advice}") from None
    finally:
        watchdog.end()
