"""The standard streams, which may be closed, full, redirected or a terminal."""

import contextlib
import errno
import io
import os
import shutil
import sys
import time
from collections.abc import Iterator
from typing import TextIO

from zermelo.model.errors import InputError


class ReaderLeft(Exception):
    """Whatever reads our output, such as `head`, has had enough."""


def prepare() -> None:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_legacy = sys.platform == "win32" and not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")


def put(text: str, stream: TextIO | None) -> None:
    """On standard output, which `stream` is: Python gives None for one that is closed."""
    if stream is None:
        raise InputError("Standard output is closed, so the answer cannot be printed.")
    progress.clear()
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        _give_up(stream)
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe invalid
            raise ReaderLeft from None
        raise InputError(f"Standard output cannot be written: {error.strerror}.") from None


def put_aside(text: str) -> None:
    """On standard error. If that fails, there is nowhere to say so."""
    progress.clear()
    with _if_possible():
        print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def _if_possible() -> Iterator[None]:
    try:
        yield
    except OSError:
        _give_up(sys.stderr)


def _give_up(stream: TextIO) -> None:
    """Or else Python would try again as it exits, and print the error."""
    with contextlib.suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Progress:
    """One line on a terminal's stderr, rewritten in place, once a run has lasted a second. It needs no escape codes."""

    def __init__(self) -> None:
        self._began = self._shown = time.monotonic()
        self._length = 0

    def __call__(self, doing: str) -> None:
        now = time.monotonic()
        if now - self._began > 1 and now - self._shown > 0.1:
            self._shown = now
            self._write(f"{doing} ({now - self._began:.0f} s)"[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._length:
            self._write("")

    def _write(self, line: str) -> None:
        with _if_possible():
            print(f"\r{line:{self._length}}\r", end="", file=sys.stderr, flush=True)
        self._length = len(line)


progress = _Progress()
