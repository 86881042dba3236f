"""A point as a record of a sweep's journal, and such a record as a point again."""

from dataclasses import asdict
from fractions import Fraction
from typing import Any

from zermelo.model.findings import Point
from zermelo.model.numbers import exact, written


def contradict(saved: Point, fresh: Point) -> bool:
    """Whether the two cannot both be right."""
    if fresh.status == "error" or (saved.value and fresh.value):
        return saved.value != fresh.value
    ranges = [point.value[:1] * 2 if point.value else point.bounds or (None, None) for point in (saved, fresh)]
    floors, ceilings = ([end for end in ends if end is not None] for ends in zip(*ranges))
    return bool(floors and ceilings and max(floors) > min(ceilings))


def stored(index: int, point: Point) -> dict[str, Any]:
    record = {name: value for name, value in asdict(point).items() if name != "parameters"}
    for name in ("value", "bounds"):
        record[name] = record[name] and [None if part is None else written(part) for part in record[name]]
    return {"index": index, **record}


def restored(record: dict[str, Any], count: int) -> tuple[int, Point] | None:
    """A damaged record is passed over, and its point is solved again."""
    fields = dict(record)
    try:
        index = range(count).index(fields.pop("index"))
        for name in ("value", "bounds"):
            fields[name] = fields[name] and tuple(
                None if part is None else Fraction(exact(part)) for part in fields[name]
            )
        for name in ("viable", "interval"):
            fields[name] = None if fields.get(name) is None else tuple(fields[name])
        return index, Point({}, **fields)
    except (KeyError, TypeError, ValueError):
        return None
