"""The report of `sweep`."""

from collections.abc import Iterator
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.findings import Point, Sweep, worth_of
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


def _points(points: list[Point], alone: bool | None) -> Grid:
    columns: dict[str, Any] = {
        f"{name} ": lambda one, name=name: setting(one.parameters[name]) for name in points[0].parameters
    }
    columns |= {
        "value": in_one_style(worth_of, points),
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


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    def named(point: Point) -> str:
        return ", ".join(f"{name}={setting(value)}" for name, value in point.parameters.items())

    if sweep.fairest:
        best = sweep.points[sweep.fairest[0]]
        aim = "fairest" if sweep.target is None else f"nearest to {figure(sweep.target)}"
        yield (
            f"The {aim} of {len(sweep.points):,} settings is {named(best)}: player 0 gets "
            f"{figure(worth_of(best))} ({best.status})."
        )
        is_varied = any(point.entropy is not None for point in sweep.points)
        order = "first, then most varied" if is_varied else "first"
        yield Heading(f"{aim.capitalize()} {order}")
        yield _points([sweep.points[at] for at in sweep.fairest[:MAX_ROWS]], sweep.alone)
        if len(sweep.fairest) > MAX_ROWS:
            yield f"The first {MAX_ROWS} are shown; --json and --out have them all."
    if sweep.changes:
        yield Heading("Where the equilibrium changes")
        yield Lines(
            [
                f"At {named(sweep.points[at])}, the viable options become: {listed(sweep.points[at].viable or ())}."
                for at in sweep.changes[:12]
            ]
        )
    if failed := [point for point in sweep.points if point.error]:
        yield Heading("Failed")
        yield Lines([f"{named(point)}: {point.error}" for point in failed[:12]])
    tested = any(point.interval for point in sweep.points)
    yield Lines([*sweep.notes, *([f"Method: {sweep.method}."] if tested else [])])
