"""Runs one command, and turns every expected failure into one message and an exit status."""

import atexit
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from zermelo.cli import BAD_INPUT, STOPPED, streams
from zermelo.cli.arguments import parser
from zermelo.model.cores import cores, usual_threads
from zermelo.model.errors import InputError, ZermeloError

_HOMES = {
    "stones": "classic_commands",
    "pirates": "classic_commands",
    "bargain": "classic_commands",
    "play": "play_command",
    "explore": "explore_command",
    "games": "file_commands",
    "new": "file_commands",
    "convert": "file_commands",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is not None:
        return _explained(arguments)
    # The process is ours.
    atexit.register(gc.freeze)  # a last search for cycles would take a tenth of a short run
    if (threads := usual_threads()) < cores():
        os.environ.setdefault("OPENBLAS_NUM_THREADS", str(threads))
    status = _explained(None)
    if status == STOPPED:
        from zermelo.model.waiting import is_work_aside

        if is_work_aside():  # Python would wait for it
            os._exit(status)
    return status


def _explained(arguments: Sequence[str] | None) -> int:
    sys.set_int_max_str_digits(0)
    streams.prepare()
    try:
        return _run(arguments)
    except streams.ReaderLeft:
        return 0
    except ZermeloError as error:
        status, message = BAD_INPUT, str(error)
    except MemoryError:
        status, message = BAD_INPUT, "The machine ran out of memory. A lower --memory makes zermelo stop in time."
    except KeyboardInterrupt as stop:
        status, message = STOPPED, f"Stopped. {stop}".strip()
    from zermelo.cli.output import complain

    complain(message)
    return status


def _run(arguments: Sequence[str] | None) -> int:
    top = parser()
    options, unknown = top.parse_known_args(arguments)
    if unknown:
        command = " ".join(filter(None, ["zermelo", options.command]))
        raise InputError(f"Unrecognized arguments: {' '.join(unknown)}. See `{command} --help`.")
    if options.version:
        from importlib.metadata import version

        streams.put(f"zermelo {version('zermelo')}\n", sys.stdout)
        return 0
    if not options.command:
        top.print_help()
        return 0
    streams.put("", sys.stdout)  # if it is closed, that is said before any work is done
    if sys.stderr.isatty():
        from zermelo.model.limits import listener

        listener.set(streams.progress)
    module = importlib.import_module(f"zermelo.cli.{_HOMES.get(options.command, 'game_commands')}")
    options.stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr if getattr(options, "json", False) else sys.stdout):  # the user's prints
        status: int = getattr(module, options.command)(options) or 0
    return status
