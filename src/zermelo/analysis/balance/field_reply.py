"""`--field`: what to play against the options that others are known to pick."""

from collections.abc import Mapping
from fractions import Fraction

from zermelo.model.errors import InputError, suggest
from zermelo.model.findings import Balance, Reply
from zermelo.model.numbers import Number, exact
from zermelo.model.results import distinct
from zermelo.model.table import Table
from zermelo.tables.profiles import earnings, vector


def is_left_out(table: Table, name: object) -> bool:
    """By --min-games, or as the field's own lump of rare options."""
    folded = str(name).casefold()
    is_a_lump = folded in ("other", "others", "rest") and folded not in map(str.casefold, table.actions[1])
    return is_a_lump or folded in map(str.casefold, table.source.left_out)


def usage_of(table: Table, field: Mapping[str, Number]) -> list[Fraction]:
    """The field as a mix of the columns."""
    names = distinct(table.actions[1])
    known = {name.casefold(): place for place, name in enumerate(names)}
    known |= {name: place for place, name in enumerate(names)}

    weights = [Fraction(0)] * len(names)
    for name, given in field.items():
        place = known.get(str(name), known.get(str(name).casefold()))
        if place is None and is_left_out(table, name):
            continue
        if place is None:
            raise InputError(f'The field names "{name}", which the table does not have. {suggest(str(name), names)}')
        if (share := exact(given, f"The field's share of {name}")) < 0:
            raise InputError(f"The field's share of {name} is {given}; it cannot be negative.")
        weights[place] += share

    total = sum(weights)
    if not total:
        raise InputError("The field's shares are all 0.")
    return [weight / total for weight in weights]


def best_reply(table: Table, usage: list[Fraction], report: Balance) -> Reply:
    assert report.value
    earned = dict(zip(distinct(table.actions[0]), earnings(table, 0, [vector(usage)] * 2)))
    most = max(earned.values())
    return Reply(tuple(name for name, got in earned.items() if got == most), most, most - report.value[0], earned)
