"""Solves one point of a sweep. This is what runs on a worker."""

import gc
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from zermelo.analysis.balance.options import standing
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, ZermeloError, suggest
from zermelo.model.findings import Balance, Point
from zermelo.model.game import Game, changed
from zermelo.model.limits import Limits, Stop
from zermelo.model.numbers import approximate, exact
from zermelo.model.results import Detail, distinct
from zermelo.model.rules import located
from zermelo.model.table import Table

if TYPE_CHECKING:
    from zermelo.analysis.playtest.lineup import Entrant

PLAY_WIDTH = 16
_LONG_ENOUGH_TO_HOARD = 0.05  # seconds


class Testers(NamedTuple):
    """Who plays each point, where it is measured by a playtest."""

    entrants: "list[Entrant]"
    games: int

    @property
    def functions(self) -> tuple[Any, ...]:
        return tuple(one.function for one in self.entrants if not isinstance(one, str))


def cell_named(table: Table, name: str) -> tuple[int, int]:
    """The cell that `row:column` means, by names or by numbers from 1."""
    if len(table.shape) != 2 or ":" not in name:
        raise InputError(
            f'--vary "{name}" must name a cell of a two-player table as row:column, such as '
            f"{':'.join(side[-1] for side in table.actions[:2])}."
        )
    sides = [
        {str(at + 1): at for at in range(len(side))} | {one: at for at, one in enumerate(distinct(side))}
        for side in table.actions
    ]
    splits = [(name[:at].strip(), name[at + 1 :].strip()) for at, mark in enumerate(name) if mark == ":"]
    for row, column in splits:
        if row in sides[0] and column in sides[1]:
            if table.source.out_of is not None and sides[0][row] == sides[1][column]:
                raise InputError(f"--vary {name}: a mirror match is always even, so it cannot be varied.")
            return sides[0][row], sides[1][column]
    side = int(splits[0][0] in sides[0])
    raise InputError(
        f'--vary {name}: there is no {("row", "column")[side]} "{splits[0][side]}". '
        f"{suggest(splits[0][side], table.actions[side])}"
    )


def edited(table: Table, values: Mapping[str, Any]) -> Table:
    """The row player's payoff changes; so does the other's where the sum is constant, and a chart's mirror cell."""
    (mine, theirs), total = table.payoffs, table.source.out_of
    for name, given in values.items():
        row, column = cell_named(table, name)
        edits = {(row, column): exact(given, name)}
        if total is not None:
            edits[column, row] = total - edits[row, column]
        for (i, j), value in edits.items():
            if table.constant_sum:
                theirs[i][j] += mine[i][j] - value
            mine[i][j] = value
    return Table(mine, theirs, actions=table.actions)


def solve_point(game: Game | Table, limits: Limits, testers: Testers | None, values: Mapping[str, Any]) -> Point:
    if isinstance(game, Table):
        return guarded(game, limits, lambda: _table_point(game, values, limits.afresh()))
    if testers:
        return guarded(game, limits, lambda: _tested_point(game, values, limits, testers))
    return guarded(game, limits, lambda: rules_point(game, values, limits))


def guarded(game: Game | Table, limits: Limits, solve: Callable[[], Point]) -> Point:
    """A point that fails says why, and the sweep goes on."""
    began = time.monotonic()
    try:
        with enforced(limits):
            point = solve()
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, ZermeloError) else located(error, type(game).__name__)
        point = Point({}, "error", error=message)
    if point.error and time.monotonic() - began > _LONG_ENOUGH_TO_HOARD:
        gc.collect()  # an exception and its frames hold each other, and with them whatever the rules took
    return replace(point, seconds=round(time.monotonic() - began, 4) if point.seconds is None else point.seconds)


def _variety(report: Balance) -> dict[str, Any]:
    side = next((side for side in report.players if side.actions), None)
    if side is None:
        return {}
    return {
        "options": len(side.actions),
        "viable": tuple(one.name for one in side.actions if one.most),
        "entropy": side.entropy,
    }


def _table_point(table: Table, values: Mapping[str, Any], limits: Limits) -> Point:
    report = standing(edited(table, values), limits)[0]
    assert report.value
    even = Fraction(sum(report.value), 2) if table.source.out_of is None else Fraction(table.source.out_of, 2)
    return Point({}, "exact", report.value, unfairness=abs(approximate(report.value[0] - even)), **_variety(report))


def _tested_point(game: Game, values: Mapping[str, Any], limits: Limits, testers: Testers) -> Point:
    from zermelo.analysis.playtest.trial import Trial
    from zermelo.solving.solver import Solver

    solver = Solver(changed(game, dict(values)), limits)
    trial = Trial(solver, solver.walk(), *testers, 1, None)
    tested = trial.run(swaps=False, banning=False, reviews=False)
    first, ended = tested.seats[0], tested.games - tested.endless
    if first.mean is None or tested.lengths is None:
        return Point({}, "error", error="No game of the playtest ended.")
    even = sum(seat.mean or 0 for seat in tested.seats) / len(tested.seats) if len(tested.seats) > 1 else 0
    return Point(
        {},
        "estimated",
        estimate=first.mean,
        unfairness=abs(first.mean - even),
        length=tested.lengths.mean,
        draw_rate=first.draws / ended,
        interval=first.interval,
        win_rate=first.wins / ended,
        endless=tested.endless,
        stood_in=trial.stood_in,
    )


def rules_point(game: Game, values: Mapping[str, Any], limits: Limits) -> Point:
    from zermelo.analysis.balance.best_play import BestPlay
    from zermelo.analysis.balance.openings import edge, with_opening
    from zermelo.solving.solver import Solver

    began = time.monotonic()
    solver = Solver(changed(game, dict(values)), limits)
    walk = solver.walk()
    solution = solver.solve(walk, Detail.VALUE)
    point = Point(
        {},
        solution.status,
        value=solution.value,
        bounds=solution.bounds,
        estimate=solution.estimate,
        unfairness=abs(approximate(edge(solution) or 0)),
        nodes=solution.nodes,
        seconds=round(time.monotonic() - began, 4),
        grundy=solution.grundy,
    )
    if solution.status == "estimated" or solver.rules.impartial:
        return point

    opening = with_opening(Balance(status="exact", method=""), solver, walk, solution, with_levers=False)
    point = replace(point, **_variety(opening))
    play = BestPlay(solver, replace(limits.afresh(), budget=None), PLAY_WIDTH).followed(walk)
    if isinstance(play, Stop):
        return point
    length = None if play.length == math.inf else float(play.length)
    narrow = None if play.one_right_move is None else float(play.one_right_move)
    return replace(point, length=length, draw_rate=float(play.draw_rate), one_right_move=narrow)
