"""HiGHS, kept apart from any other use that the same program makes of it."""

from typing import Any

import highspy
import numpy as np

from zermelo.model.limits import CTRL_C, Exhausted, Limits, Stop
from zermelo.model.waiting import aside
from zermelo.tables.simplex import Basis

_DOING = "solving a linear program"


def simplex(tolerance: float) -> Any:
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "solver": "simplex"}.items():
        highs.setOptionValue(option, value)
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
        highs.setOptionValue(option, tolerance)
    return highs


def with_constraints(matrix: Any, limits: Any, tolerance: float) -> Any:
    """`matrix @ x <= limits, x >= 0`, with no objective yet."""
    height, width = matrix.shape
    highs = simplex(tolerance)
    highs.setOptionValue("presolve", "off")
    highs.addVars(width, np.zeros(width), np.full(width, np.inf))

    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(height))
    highs.addRows(height, np.full(height, -np.inf), limits, len(rows), starts, columns, matrix[rows, columns])
    return highs


def last_basis(highs: Any) -> Basis:
    basis, basic = highs.getBasis(), highspy.HighsBasisStatus.kBasic
    used = [column for column, status in enumerate(basis.col_status) if status == basic]
    binding = [row for row, status in enumerate(basis.row_status) if status != basic]
    return used, binding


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
