"""Reads a sheet as a table, and says how it was read."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.block_tables import Found, read_block
from zermelo.formats.sheets.cells import is_value, require_a_reading
from zermelo.formats.sheets.columns import Listing
from zermelo.formats.sheets.evidence import Chart, chart_table, unplayed_note
from zermelo.formats.sheets.grids import Sheet, filled, tidy
from zermelo.formats.sheets.match_logs import LogReader
from zermelo.formats.sheets.pooling import pooled
from zermelo.formats.sheets.regions import find_block
from zermelo.formats.sheets.roles import Asked, Roles, asked_roles, likeliest_roles, unread_log
from zermelo.formats.sheets.scorings import Form
from zermelo.model.collector import collector_paused
from zermelo.model.errors import InputError, LimitError, listed
from zermelo.model.numbers import Number, exact, whole
from zermelo.model.readings import Kind, Reading
from zermelo.model.table import MAX_CELLS, Table

_MOST_READINGS = 8  # that are compared, and offered


@dataclass(frozen=True)
class Asking:
    """What the flags say of how to read a sheet."""

    cells: str | None = None
    out_of: Number | None = None
    columns: str | Asked | None = None
    min_games: Number | None = None


@collector_paused()
def read_sheet(sheet: Sheet, asking: Asking) -> Table:
    require_a_reading(asking.cells)
    asked = asked_roles(asking.columns)
    if "share" in asked:
        raise InputError("--columns gives a share, which only the --field of `balance` has.")
    listing = Listing(sheet)
    if readings := likeliest_roles(listing, asked):
        return _agreed(listing, readings[:_MOST_READINGS], asking)
    if asked:
        names = listed(one.name for one in listing.columns)
        raise InputError(
            f"{sheet.path}: --columns has to name two columns of names, and a result that is a winner, a side, a word "
            f"such as win or loss, or numbers. The columns are: {names}."
        )

    _refuse_too_many_cells(sheet)
    try:
        block = find_block(sheet.path, sheet.grid())
        found = read_block(block, asking.cells, asking.out_of)
    except InputError as fault:
        raise unread_log(listing) or fault from None
    kind: Kind = "chart" if isinstance(found.content, Chart) else "table"
    return _finished(sheet, found, kind, block.columns, [_used(block), *block.notes], asking)


def _refuse_too_many_cells(sheet: Sheet) -> None:
    """Before any row is kept. Where the corner is no number, the first row and column are taken for names."""
    rows = filter(any, sheet.rows())
    first = next(rows, [""])
    has_names = not is_value(tidy(first[0]))
    cells = 0 if has_names else filled(first)
    for row in rows:
        cells += filled(row) - has_names
        if cells > MAX_CELLS:
            raise LimitError(f"{sheet.path} has more than {MAX_CELLS:,} cells, which is the limit for a table.")


def _used(block: Block) -> str:
    columns = block.columns
    values = f"{'columns' if block.width > 1 else 'column'} {columns['result']}"
    if "row" in columns:
        return f"The names are in column {columns['row']}, and what each row gets is in {values}."
    return f"The values are in {values}."


def _agreed(listing: Listing, readings: list[Roles], asking: Asking) -> Table:
    """The table that all the readings give. One that cannot read the whole sheet does not count."""
    tables, faults = list[tuple[Roles, Table]](), list[InputError]()
    for roles in readings:
        try:
            tables.append((roles, _from_log(listing, roles, asking)))
        except LimitError:
            raise
        except InputError as fault:
            faults.append(fault)
    if not tables:
        raise faults[0]
    if not faults and all(_same(table, tables[0][1]) for _, table in tables[1:]) and not readings[0].is_a_guess:
        return tables[0][1]
    if faults and len(tables) == 1 and not readings[0].is_a_guess:
        raise InputError(f"{faults[0]} Or give {tables[0][0].flag} to read other columns.")
    choices = "; or ".join(f"{roles.flag} ({roles.scoring.meaning})" for roles, _ in tables)
    doubt = (
        "can be read in ways that give different answers"
        if len(tables) > 1
        else "has no column that is surely its result"
    )
    raise InputError(f"{listing.sheet.path} {doubt}. Give {choices}.")


def _same(one: Table, other: Table) -> bool:
    return (one.actions, one.denominator) == (other.actions, other.denominator) and all(
        (mine == theirs).all() for mine, theirs in zip(one.numerators, other.numerators)
    )


def _from_log(listing: Listing, roles: Roles, asking: Asking) -> Table:
    sheet, tally = listing.sheet, LogReader(listing, roles).tally()
    cells = pooled(sheet.path, tally, roles, asking.cells)
    if isinstance(cells, Chart):
        found = Found(_rescaled(cells, asking.out_of), [])
    else:
        found = read_block(cells, None if roles.scoring.form is Form.SCORE else asking.cells, asking.out_of)
    used = f'The sides are "{roles.sides.row.name}" and "{roles.sides.column.name}", and {roles.scoring.meaning}.'
    return _finished(
        sheet, found, "log", roles.names, [f"{used} Others can be named with --columns.", *tally.notes], asking
    )


def _rescaled(chart: Chart, out_of: Number | None) -> Chart:
    """Win rates as wins out of another total, or with 0 as wins less losses."""
    if out_of is None or out_of == "none" or (total := exact(out_of, "--out-of")) == chart.total:
        return chart
    if not chart.matches or total < 0:
        raise InputError(f"--out-of is {out_of}, but this log's pairs add up to {chart.total}.")
    cells = {pair: rate * total if total else Fraction(2 * rate - 1) for pair, rate in chart.cells.items()}
    return replace(chart, total=total, cells=cells)


def _finished(sheet: Sheet, found: Found, kind: Kind, columns: Asked, notes: list[str], asking: Asking) -> Table:
    min_games = None if asking.min_games is None else whole(asking.min_games, "--min-games")
    if isinstance(found.content, Chart):
        table = chart_table(sheet.path, found.content, min_games)
        names = table.actions[0]
        unplayed = [(names[one], names[other]) for one, other in table.source.unplayed]
    elif min_games:
        raise InputError(f"--min-games is for counts of games among one list of options, and {sheet.path} has none.")
    else:
        table, unplayed = found.content, found.unplayed
        notes = [*notes, unplayed_note(unplayed)] if unplayed else notes

    source, kept = table.source, {*table.actions[0], *table.actions[1]}
    what, *evidence = source.notes
    overruled = " (--out-of overrules this.)" if source.out_of is not None and not source.games else ""
    told = f"Read as {what}{overruled}", *sheet.notes, *notes, *evidence, *filter(None, [source.caution])
    uneven = tuple(pair for pair in found.uneven if kept.issuperset(pair))
    reading = Reading(kind, dict(columns), sheet.encoding, tuple(unplayed), uneven)
    return table.read_from(replace(source, name=Path(sheet.path).stem, notes=told, reading=reading))
