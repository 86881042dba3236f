"""A field: how often each option is played."""

import contextlib
import itertools
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import as_count, is_blank, is_value, meanings
from zermelo.formats.sheets.columns import Column
from zermelo.formats.sheets.grids import Row, filled, is_rule, letter_of
from zermelo.formats.sheets.opening import opened
from zermelo.formats.sheets.roles import Asked, asked_roles, flag_for, required_column
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import Exact

Lines = list[tuple[int, Row]]
_USAGE = frozenset(
    "share usage use used popularity meta metagame field play played playrate pick pickrate presence frequency count "
    "player pilot entrie copie deck game matche match weight".split()
)
_STRENGTH = (
    titles.WINS | titles.LOSSES | {"wr", "winrate", "elo", "rating", "rank", "tier", "score", "point", "#", "id"}
)


class Field(NamedTuple):
    shares: Mapping[str, Any]
    notes: tuple[str, ...] = ()


def read_field(path: Path, columns: str | Asked | None = None) -> Field:
    """A name and a share or count on each row; or names in one row above their shares; or a JSON object."""
    asked = asked_roles(columns)
    if set(asked) - {"share"}:
        raise InputError(f"A field's only role is share, but the columns given are {listed(asked)}.")
    with opened(path) as sheet:
        rows = [(line, row) for line, row in enumerate(sheet.grid(), 1) if any(row) and not is_rule(row)]
    header, rows = _header_and_rows(_as_rows(rows))
    if not rows:
        raise InputError(f"{path} has no shares; give a name and a number on each row.")
    cells = itertools.zip_longest(*(row for _, row in rows), fillvalue="")
    found = [Column(header[at] if at < len(header) else "", at, list(own)) for at, own in enumerate(cells) if any(own)]
    for column in found:
        column.name = column.title or letter_of(column.place)
    names = next((one for one in found if one.wordy and not one.numeric), found[0])
    entries = [(line, name) for (line, _), name in zip(rows, names.sample)]

    def shares_in(column: Column) -> dict[str, Exact]:
        return _shares(path, entries, column)

    others = [one for one in found if one is not names] or [Column("", 0, [""] * len(rows))]
    share = required_column(str(path), others, asked["share"]) if asked else _share_column(path, others, shares_in)
    return Field(shares_in(share), (*sheet.notes, f'The field\'s shares are its column "{share.name}".'))


def _as_rows(rows: Lines) -> Lines:
    """Names in one row above their shares are turned to stand beside them."""
    if len(rows) > 1:
        names, shares = ([cell for cell in row if cell] for _, row in rows[-2:])
        if len(names) == len(shares) > 1 and all(map(is_value, shares)) and not any(map(is_value, names)):
            return [(rows[-1][0], list(pair)) for pair in zip(names, shares)]
    return rows


def _header_and_rows(rows: Lines) -> tuple[Row, Lines]:
    """A header is words alone, and only titles stand above it. Any other row without a share is a fault."""
    first = next((at for at, (_, row) in enumerate(rows) if filled(row) > 1 and any(map(is_value, row))), len(rows))
    headers = [at for at, (_, row) in enumerate(rows[:first]) if _is_header(row)]
    header, body = (rows[headers[-1]][1], rows[headers[-1] + 1 :]) if headers else ([], rows)
    return header, [(line, row) for line, row in body if row != header and "total" not in map(str.lower, row[:2])]


def _is_header(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return not _looks_mistyped(cells[1]) if len(cells) > 1 else len(row) > 1 and not row[0]


def _shares(path: Path, entries: list[tuple[int, str]], column: Column) -> dict[str, Exact]:
    are_counts = all(isinstance(as_count(cell), int) and "." not in cell for cell in column.sample)
    known = meanings([column.sample], "thousands" if are_counts else "number")
    field = {}
    for (line, name), cell in zip(entries, column.sample):
        share = known.get(cell)
        if not isinstance(share, int | Fraction) or name in field:
            fault = "it is listed twice" if name in field else "the share is not a number"
            raise InputError(f"{path}, row {line} ({name}): {fault}.")
        field[name] = share
    return field


def _share_column(path: Path, columns: list[Column], shares_in: Callable[[Column], dict[str, Exact]]) -> Column:
    """By its title, or else by adding up to a whole. Columns that give the same shares, but for rounding, are one."""
    readable = {}
    for column in columns:
        with contextlib.suppress(InputError):
            if column.numeric and min(found := list(shares_in(column).values())) >= 0 < sum(found):
                readable[column] = found
    titled = [one for one in columns if one.words & _USAGE and not one.words & _STRENGTH and one.numeric]
    if titled and titled[0] not in readable or not readable:
        return (titled or [one for one in columns if one.numeric] or columns)[0]  # reading it names the fault
    plausible = [one for one in readable if not one.words & _STRENGTH]
    whole = [one for one in plausible if any(0.98 * total <= sum(readable[one]) <= 1.02 * total for total in (1, 100))]
    likeliest = [one for one in titled if one in readable] or whole or plausible
    mixes = [[Fraction(share, sum(readable[one])) for share in readable[one]] for one in likeliest]
    if likeliest and all(abs(one - other) * 100 <= 1 for mix in mixes for one, other in zip(mix, mixes[0])):
        return likeliest[0]
    if not likeliest and len(readable) > 1:
        raise InputError(f"{path} has no column that says how often each option is played.")
    choices = " or ".join(flag_for({"share": one.name}) for one in likeliest or readable)
    raise InputError(
        f"{path} does not make clear which column says how often each option is played. Give {choices} to settle it."
    )


def _looks_mistyped(text: str) -> bool:
    return is_blank(text) or bool(re.search(r"\d|^#|^inf", text))
