"""Keeps what was learnt in the cache, under the identity of the rules."""

import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from zermelo.compiler.backend.cache import cache_folder, read_entry, write_entry
from zermelo.model.identity import digest
from zermelo.model.libraries import PACKAGE
from zermelo.model.limits import Limits
from zermelo.model.walk import Walk

Learnt = TypeVar("Learnt")
_ENTRIES, _LARGEST = 100, 32 << 20  # bytes
_ENOUGH = 0.7  # of the time that there is now
_LEARNING = "sampling", "hidden", "networks"  # the folders whose code gives an entry its meaning


@functools.cache
def _our_own_code() -> str:
    sources = sorted(path for folder in _LEARNING for path in (PACKAGE / folder).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _entry(walk: Walk, limits: Limits, subject: tuple[object, ...]) -> Path | None:
    rules = walk.rules
    if rules.from_data or not rules.reach.sealed:
        return None
    parts = _our_own_code(), digest(rules.reach), walk.labels(), limits.seed, limits.budget, limits.memory, subject
    return cache_folder() / f"{hashlib.sha256(repr(parts).encode()).hexdigest()}.learnt"


def recalled(
    walk: Walk,
    limits: Limits,
    subject: tuple[object, ...],
    learn: Callable[[], Learnt],
    useful: Callable[[], float] = lambda: 1.0,
) -> Learnt:
    """What was learnt before in about as much time or more, or else what is learnt now.

    `useful` gives the share of the time that went on learning, and not on compiling.
    """
    path = None if limits.budget and limits.seconds else _entry(walk, limits, subject)
    if path and (kept := read_entry(path)):
        seconds, found = pickle.loads(kept)
        if seconds >= _ENOUGH * limits.seconds:
            return found  # type: ignore[no-any-return]
    learnt = learn()
    if path and not limits.ctrl_c.pressed:
        entry = pickle.dumps((limits.seconds * useful(), learnt))
        if len(entry) <= _LARGEST:
            write_entry(path, entry, _ENTRIES)
    return learnt
