"""Runs one command, and turns every expected failure into one message and an exit status."""

import atexit
import contextlib
import gc
import importlib
import io
import os
import sys
import time
from collections.abc import Sequence

from zermelo.cli import BAD_INPUT, STOPPED
from zermelo.cli.arguments import parser
from zermelo.model.errors import ZermeloError

_HOMES = {
    "stones": "classic_commands",
    "pirates": "classic_commands",
    "bargain": "classic_commands",
    "play": "play_command",
    "games": "file_commands",
    "new": "file_commands",
    "convert": "file_commands",
}


class _Progress:
    """One line on a terminal's stderr, rewritten in place, once a run has lasted a second."""

    def __init__(self) -> None:
        self._began = self._shown = time.monotonic()

    def __call__(self, doing: str) -> None:
        now = time.monotonic()
        if now - self._began > 1 and now - self._shown > 0.1:
            self._shown = now
            print(f"\r\033[K{doing} ({now - self._began:.0f} s)\r", end="", file=sys.stderr, flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # the process is ours, and a last search for cycles would take a tenth of a short run
        atexit.register(gc.freeze)
    sys.set_int_max_str_digits(0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments)
    except ZermeloError as error:
        from zermelo.cli.output import complain

        complain(str(error))
        return BAD_INPUT
    except MemoryError:
        print("The machine ran out of memory. A lower --memory makes zermelo stop in time.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print(f"Stopped. {stop}".strip(), file=sys.stderr)
        return STOPPED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: Sequence[str] | None) -> int:
    top = parser()
    options = top.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print("zermelo", version("zermelo"))
        return 0
    if not options.command:
        top.print_help()
        return 0
    if sys.stderr.isatty():
        from zermelo.model.limits import listener

        listener.set(_Progress())
    module = importlib.import_module(f"zermelo.cli.{_HOMES.get(options.command, 'game_commands')}")
    options.stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr if getattr(options, "json", False) else sys.stdout):  # the user's prints
        status: int = getattr(module, options.command)(options) or 0
    sys.stdout.flush()
    return status
