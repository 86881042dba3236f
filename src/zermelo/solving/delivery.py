"""Where an outcome stops being data, and becomes a caller's result or exception."""

from zermelo.model.errors import Interrupted
from zermelo.model.limits import CTRL_C, Exhausted, Limits
from zermelo.model.outcomes import Found, Outcome


def delivered(outcome: Outcome[Found], limits: Limits, unfinished: str) -> Found:
    """The solution. `unfinished` is what to say if there is none. Call it while Ctrl-C is still listened for."""
    if outcome.stop is CTRL_C or limits.ctrl_c.pressed:
        raise KeyboardInterrupt if outcome.solution is None else Interrupted(outcome.solution)
    if outcome.solution is None:
        assert outcome.stop
        raise Exhausted(outcome.stop, unfinished)
    return outcome.solution
