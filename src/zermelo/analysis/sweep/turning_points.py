"""The exact values of one cell of a zero-sum table at which the viable options change."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.analysis.balance.options import standing
from zermelo.analysis.sweep.points import cell_named, edited
from zermelo.model.errors import InputError
from zermelo.model.findings import Threshold
from zermelo.model.limits import Limits
from zermelo.model.numbers import exact
from zermelo.model.table import Table
from zermelo.tables.thresholds import Family, short_fraction_within


def thresholds(table: Table, name: str, values: Iterable[Any], clock: Limits) -> tuple[Threshold, ...]:
    """Between the least and the greatest of `values`."""
    numbers = [Fraction(number) for number in map(_number, values) if number is not None] or [Fraction(0)]
    least, most = min(numbers), max(numbers)

    def report_at(value: Fraction) -> Any:
        return standing(edited(table, {name: value}), clock)[0]

    found, before = [], None
    for low, high in _family(table, name, max(-least, most), clock).stretches(least, most):
        sides = report_at(short_fraction_within(low, high)).players
        viable = tuple(tuple(option.name for option in side.actions if option.most) for side in sides)
        if before is not None and viable != before:
            found.append(Threshold(low, report_at(low).value, before, viable))
        before = viable
    return tuple(found)


def _number(value: Any) -> Any:
    """A value that is none fails as its own point."""
    try:
        return exact(value)
    except InputError:
        return None


def _family(table: Table, name: str, reach: Fraction, clock: Limits) -> Family:
    row, column = cell_named(table, name)
    at_zero, moving = edited(table, {name: 0}), np.zeros(table.shape, object)
    moving[row, column] = at_zero.denominator
    if table.source.out_of is not None:
        moving[column, row] = -at_zero.denominator
    fixed = at_zero.numerators[0].astype(object)
    return Family(fixed + (1 - fixed.min() + (int(reach) + 1) * at_zero.denominator), moving, clock)
