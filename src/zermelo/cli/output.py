"""Printing."""

import sys
from argparse import Namespace
from typing import Any

from zermelo.cli.streams import put, put_aside
from zermelo.report.blocks import harmless


def say(text: str, end: str = "\n") -> None:
    put(harmless(text) + end, sys.stdout)


def complain(text: str) -> None:
    put_aside(harmless(text))


def show(result: Any, options: Namespace) -> None:
    if options.json:
        from zermelo.report.data import json_text

        is_unicode = "utf" in getattr(options.stdout, "encoding", "").lower()
        put(harmless(json_text(result, ascii_only=not is_unicode)) + "\n", options.stdout)
    else:
        from zermelo.report.text import text

        say(text(result))
