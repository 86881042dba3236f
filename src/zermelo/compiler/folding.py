"""Works out what depends on constants alone. The code may never run in a game, so it gets only so much work."""

import enum
import math
import numbers
import operator
import sys
from collections.abc import Callable, Iterator
from types import BuiltinMethodType, MethodType
from typing import Any, NamedTuple

from zermelo.compiler.constant_shapes import parts_of
from zermelo.compiler.constant_tables import LONG
from zermelo.compiler.frontend.values import Value, lift
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.shapes import Unsupported

MAX_STEPS = 200_000  # lines of Python
MAX_SIZE = 1 << 20  # items or bits
_AT_ONCE = (len, bool, getattr, isinstance, type, operator.getitem, operator.eq, enumerate, zip, reversed)
_GROWING = (math.factorial, math.comb, math.perm)


class TooCostly(BaseException):
    """Not an `Exception`, so that the code that is being run does not catch it."""


class _Outcome(NamedTuple):
    result: Any
    failure: BaseException | None
    call: tuple[Any, ...]  # kept alive, since it is known by its parts' `id`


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
    if function is operator.lshift or function is operator.pow or function is pow:
        return abs(things[1]) if len(things) == 2 and isinstance(things[1], int) else 0
    sizes = [abs(thing) for thing in things if isinstance(thing, int)]
    if function is operator.mul and len(sizes) == 1:
        return sizes[0] * max((len(thing) for thing in things if isinstance(thing, tuple | list | str)), default=0)
    if any(function is one for one in _GROWING):
        return 64 * min(sizes, default=0)
    ranges = [thing for thing in things if isinstance(thing, range)]
    return max((abs((one.stop - one.start) // one.step) for one in ranges), default=0)


def likeness(thing: Any) -> Any:
    """The same for two things that are sure to give the same results."""
    if type(thing) in (int, bool, str):
        return type(thing), thing
    if type(thing) is range:
        return range, repr(thing)
    if type(thing) is float:
        return thing.hex()
    if type(thing) is tuple and len(thing) <= LONG:
        return tuple(map(likeness, thing))
    if isinstance(thing, BuiltinMethodType | MethodType):
        return likeness(thing.__self__), thing.__qualname__, id(getattr(thing, "__func__", None))
    return id(thing)


def remembered(code: Code, function: Callable[..., Any], /, *things: Any, **named: Any) -> Any:
    """As `evaluated`, but each pass gets the same object, so that it is the same atom."""
    known: dict[Any, _Outcome] = code.tables.folded
    key = likeness(function), likeness(things), likeness(tuple(named.items())) if named else ()
    if key not in known:
        call = function, things, named
        try:
            known[key] = _Outcome(evaluated(function, *things, **named), None, call)
        except (Exception, TooCostly) as error:
            known[key] = _Outcome(None, error, call)

    result, failure, _ = known[key]
    if failure:
        raise failure.with_traceback(None)
    if isinstance(result, Iterator):  # whoever gets it uses it up
        del known[key]
    return result


def fold(code: Code, function: Callable[..., Any], /, *things: Any, **named: Any) -> Value:
    """Do now what depends on constants alone. If Python would raise here, compiled code fails here."""
    try:
        return lift(remembered(code, function, *things, **named))
    except TooCostly:
        raise Unsupported("a constant that takes long to work out") from None
    except (TypeError, AttributeError) as error:  # these may come of the compiler's own models
        code.fail(type(error).__name__)
    except Exception as error:
        code.fail(type(error))


def is_immutable(thing: Any) -> bool:
    if isinstance(thing, list):
        return False
    parts = thing if isinstance(thing, frozenset) else parts_of(thing)
    if parts is None:
        return thing is None or isinstance(thing, numbers.Number | str | enum.Enum)
    return all(map(is_immutable, parts))


def is_made_afresh(code: Code, result: Any, function: Callable[..., Any], /, *things: Any, **named: Any) -> bool:
    """Whether a call gives a new list, set or dict each time, with nothing in it that can change."""
    if type(result) not in (list, set, dict):
        return False
    if not all(map(is_immutable, result.items() if type(result) is dict else result)):
        return False
    again = code.tables.derived("again", (result,), lambda: evaluated(function, *things, **named))
    return again is not result
