"""Works out what depends on constants alone. The code may never run in a game, so it gets only so much work."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from zermelo.compiler.backend.code import Code
from zermelo.compiler.frontend.values import Value, lift
from zermelo.compiler.shapes import Unsupported

MAX_STEPS = 200_000  # lines of Python
MAX_SIZE = 1 << 20  # items or bits
_AT_ONCE = (len, bool, getattr, isinstance, type, operator.getitem, operator.eq, enumerate, zip, reversed)
_GROWING = (math.factorial, math.comb, math.perm)


class TooCostly(BaseException):
    """Not an `Exception`, so that the code that is being run does not catch it."""


def evaluated(function: Callable[..., Any], /, *things: Any, **named: Any) -> Any:
    """Call a function, or raise `TooCostly`."""
    if _size(function, things) > MAX_SIZE:
        raise TooCostly
    steps = 0

    def count(*_: Any) -> Any:
        nonlocal steps
        steps += 1
        if steps > MAX_STEPS:
            raise TooCostly
        return count

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        return function(*things, **named)
    finally:
        sys.settrace(tracer)


def _size(function: Any, things: tuple[Any, ...]) -> int:
    """A rough size for the result of a built-in, which runs in one step however large that is."""
    if any(function is one for one in _AT_ONCE):
        return 0
    numbers = [abs(thing) for thing in things if isinstance(thing, int)]
    if function is operator.lshift or function is operator.pow or function is pow:
        return abs(things[1]) if len(things) == 2 and isinstance(things[1], int) else 0
    if function is operator.mul and len(numbers) == 1:
        return numbers[0] * max((len(thing) for thing in things if isinstance(thing, tuple | list | str)), default=0)
    if any(function is one for one in _GROWING):
        return 64 * min(numbers, default=0)
    return max(
        (abs((thing.stop - thing.start) // thing.step) for thing in things if isinstance(thing, range)), default=0
    )


def fold(code: Code, function: Callable[..., Any], /, *things: Any, **named: Any) -> Value:
    """Do now what depends on constants alone. If Python would raise here, compiled code faults here."""
    try:
        return lift(evaluated(function, *things, **named))
    except TooCostly:
        raise Unsupported("a constant that takes long to work out") from None
    except Exception as error:
        code.fail(type(error).__name__)
