"""The report of `sweep`."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.findings import Point, Sweep, Threshold, worth_of
from zermelo.model.numbers import brief
from zermelo.report.blocks import (
    MAX_ROWS,
    Block,
    Grid,
    Heading,
    Lines,
    count,
    figure,
    filled,
    in_one_style,
    setting,
    span,
)

_LISTED_LOSSES, _LISTED_POINTS = 20, 12
_VALUES_A_ROW, _PERIODS_A_ROW = 10, range(4, 21)


def _points(points: list[Point], alone: bool | None) -> Grid:
    columns: dict[str, Any] = {
        f"{name} ": lambda one, name=name: setting(one.parameters[name]) for name in points[0].parameters
    }
    columns |= {
        "value": in_one_style(worth_of, points),
        "Grundy value": lambda one: "" if one.grundy is None else str(one.grundy),
        "95% within": lambda one: "" if one.interval is None else span(one.interval),
        "above 0" if alone else "wins": lambda one: "" if one.win_rate is None else f"{one.win_rate:.0%}",
        "endless": lambda one: count(one.endless or None),
        "status": lambda one: one.status,
        "best is": lambda one: "learnt" if one.stood_in else "",
        "viable": lambda one: "" if one.viable is None else f"{len(one.viable)} of {one.options}",
        "entropy": lambda one: "" if one.entropy is None else f"{one.entropy:.2f}",
        "length": lambda one: "" if one.length is None else f"{one.length:.1f}",
        "draws": lambda one: "" if alone or one.draw_rate is None else f"{one.draw_rate:.0%}",
        "one right move": lambda one: "" if one.one_right_move is None else f"{one.one_right_move:.0%}",
        "nodes": lambda one: count(one.nodes),
        "seconds": lambda one: "" if one.seconds is None else f"{one.seconds:.2f}",
        "error": lambda one: one.error or "",
    }
    return filled(columns, points)


def _named(point: Point) -> str:
    return ", ".join(f"{name}={setting(value)}" for name, value in point.parameters.items())


def _sequence(sweep: Sweep) -> Iterator[Block]:
    (name,), solved = sweep.points[0].parameters, [point for point in sweep.points if point.value]
    lost = [setting(point.parameters[name]) for point in solved if point.value and point.value[0] < 0]
    where = f": {name} = {listed(lost, _LISTED_LOSSES)}" if lost else ""
    yield f"The first player loses at {len(lost):,} of {len(solved):,} settings (exact){where}."

    has_grundy = any(point.grundy is not None for point in solved)
    if sweep.period:
        start, length = sweep.period.start, sweep.period.length
        yield (
            f"From {_named(sweep.points[start])} on, the {'Grundy values' if has_grundy else 'winners'} repeat with "
            f"a period of {length:,}. That is seen as far as {_named(sweep.points[-1])}, not proved."
        )
    yield Heading("Grundy values, in order" if has_grundy else "Whether the first player wins, in order")
    width = sweep.period.length if sweep.period and sweep.period.length in _PERIODS_A_ROW else _VALUES_A_ROW
    shown = sweep.points[: width * MAX_ROWS]
    rows = [shown[at : at + width] for at in range(0, len(shown), width)]
    head = [f"from {name}", *_offsets([point.parameters[name] for point in shown], width)]
    yield Grid(head, [[setting(row[0].parameters[name]), *map(_term, row), *[""] * (width - len(row))] for row in rows])
    if len(shown) < len(sweep.points):
        yield f"The first {len(shown):,} are shown; --json and --out have them all."


def _offsets(values: list[Any], width: int) -> list[str]:
    """How far each column is from its row's first value; or, where the values are not evenly spaced, its number."""
    if all(isinstance(value, int | Fraction) for value in values):
        steps = {later - value for value, later in itertools.pairwise(values)} or {1}
        if len(steps) == 1:
            return [f"{'-' if min(steps) < 0 else '+'}{setting(abs(min(steps)) * column)}" for column in range(width)]
    return [f"#{column + 1}" for column in range(width)]


def _term(point: Point) -> str:
    if point.grundy is not None:
        return str(point.grundy)
    if point.value:
        return "W" if point.value[0] > 0 else "L"
    return "?"


def _threshold(name: str, threshold: Threshold) -> str:
    rows, columns = map(_change, threshold.before, threshold.after)
    sides = {"both sides": rows} if rows == columns else {"the rows": rows, "the columns": columns}
    changes = "; ".join(f"{side} {change}" for side, change in sides.items() if change)
    return f"Above {name}={brief(threshold.at)}, where the value is {figure(threshold.value[0])}, {changes}."


def _change(before: tuple[str, ...], after: tuple[str, ...]) -> str:
    gained, dropped = [one for one in after if one not in before], [one for one in before if one not in after]
    return " and ".join(f"{verb} {listed(names)}" for verb, names in (("take up", gained), ("drop", dropped)) if names)


def _ranking(sweep: Sweep) -> Iterator[Block]:
    best = sweep.points[sweep.fairest[0]]
    aim = "fairest" if sweep.target is None else f"nearest to {figure(sweep.target)}"
    yield (
        f"The {aim} of {len(sweep.points):,} settings is {_named(best)}: player 0 gets "
        f"{figure(worth_of(best))} ({best.status})."
    )
    is_varied = any(point.entropy is not None for point in sweep.points)
    order = "first, then most varied" if is_varied else "first"
    yield Heading(f"{aim.capitalize()} {order}")
    yield _points([sweep.points[at] for at in sweep.fairest[:MAX_ROWS]], sweep.alone)
    if len(sweep.fairest) > MAX_ROWS:
        yield f"The first {MAX_ROWS} are shown; --json and --out have them all."


def _where_it_changes(sweep: Sweep) -> Iterator[Block]:
    if sweep.thresholds is not None:
        (name,) = sweep.points[0].parameters
        yield Heading("Where the equilibrium changes (exact)")
        none = ["Nowhere in this range: the viable options stay the same."]
        yield Lines([_threshold(name, threshold) for threshold in sweep.thresholds] or none)
    elif sweep.changes:
        points = (sweep.points[at] for at in sweep.changes[:_LISTED_POINTS])
        yield Heading("Where the equilibrium changes")
        yield Lines([f"At {_named(one)}, the viable options become: {listed(one.viable or ())}." for one in points])


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    if sweep.fairest:
        yield from _sequence(sweep) if sweep.impartial else _ranking(sweep)
    yield from _where_it_changes(sweep)
    if failed := [point for point in sweep.points if point.error]:
        yield Heading("Failed")
        yield Lines([f"{_named(point)}: {point.error}" for point in failed[:_LISTED_POINTS]])

    notes = list(sweep.notes)
    if any(point.interval for point in sweep.points):
        notes.append(f"Method: {sweep.method}.")
    yield Lines(notes)
