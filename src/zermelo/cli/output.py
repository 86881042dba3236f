"""Printing."""

import sys
from argparse import Namespace
from typing import Any, TextIO

from zermelo.report.blocks import harmless


def say(text: str, stream: TextIO | None = None) -> None:
    _clear_progress()
    print(harmless(text), file=stream, flush=True)


def complain(text: str) -> None:
    _clear_progress()
    print(harmless(text), file=sys.stderr)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr, flush=True)


def show(result: Any, options: Namespace) -> None:
    if options.json:
        from zermelo.report.data import json_text

        say(json_text(result, ascii_only="utf" not in options.stdout.encoding.lower()), options.stdout)
    else:
        from zermelo.report.text import text

        say(text(result))
