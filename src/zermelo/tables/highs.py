"""HiGHS, kept apart from any other use that the same program makes of it."""

from typing import Any

import highspy

from zermelo.model.limits import CTRL_C, Exhausted, Limits, Stop
from zermelo.model.waiting import aside

_DOING = "solving a linear program"


def simplex(tolerance: float) -> Any:
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "solver": "simplex"}.items():
        highs.setOptionValue(option, value)
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
        highs.setOptionValue(option, tolerance)
    return highs


def run(highs: Any, clock: Limits) -> None:
    """On a thread of its own, since HiGHS holds each thread to the count of helpers that it first asked for."""
    clock.check(_DOING)
    stops: list[Stop] = []

    def look_up(event: Any) -> None:
        if not stops and (stop := clock.stop(_DOING)):
            stops.append(stop)
        event.data_in.user_interrupt = bool(stops)

    highs.cbSimplexInterrupt.clear()
    highs.cbSimplexInterrupt.subscribe(look_up)
    try:
        aside(highs.run)
    except BaseException:
        stops.append(CTRL_C)
        raise
    if stops:
        raise Exhausted(stops[0])
