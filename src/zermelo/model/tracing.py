"""Finds the line of the user's code at which something happens."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from zermelo.model.errors import RulesError
from zermelo.model.libraries import is_users_file


class PlacedError(RulesError):
    """A fault whose place is not where it was raised."""

    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(message)
        self.place = place


def place_of(frame: FrameType, line: int) -> str:
    return f"{frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name}"


def first_line_after_which(happened: Callable[[], bool], call: Callable[[], Any]) -> str | None:
    lines, found = list[str](), list[str]()

    def step(frame: FrameType, event: str, _: Any) -> Any:
        if found or not is_users_file(frame.f_code.co_filename):
            return None
        if happened():
            found.extend(lines[-1:])
        if event == "return" and frame.f_back and is_users_file(frame.f_back.f_code.co_filename):
            frame = frame.f_back
        lines.append(place_of(frame, frame.f_lineno))
        return step

    tracer = sys.gettrace()
    sys.settrace(step)
    try:
        call()
    finally:
        sys.settrace(tracer)
    return found[0] if found else None
