"""An edited sheet's cells as text, for the page and for the download."""

import contextlib
import tempfile
from collections.abc import Callable
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from pathlib import Path

from zermelo.analysis.balance.edits import Draft, Pair
from zermelo.formats.loading import load
from zermelo.model.errors import InputError
from zermelo.model.numbers import rounded, written
from zermelo.model.table import Table
from zermelo.report.data import csv_text

Style = Callable[[Fraction], str]


def in_full(number: Fraction) -> str:
    """As a decimal where that is exact, since a spreadsheet takes 11/20 for a date."""
    context = Context(prec=40)
    decimal = context.divide(Decimal(number.numerator), number.denominator)
    return written(number) if context.flags[Inexact] else f"{decimal:f}"


def short(number: Fraction) -> str:
    text = in_full(number)
    is_plain = number.denominator < 10 or "/" not in text
    return text if (len(text) <= 6 and is_plain) or number.denominator == 1 else f"~{rounded(number, '.3g')}"


def in_unit(draft: Draft, number: Fraction, style: Style) -> str:
    """A win rate is a percentage, if that can be typed in again."""
    if draft.out_of != 1:
        return style(number)
    percentage = style(100 * number)
    if "/" not in percentage:
        return f"{percentage}%"
    return in_full(number) if style is in_full else f"~{rounded(100 * number, '.3g')}%"


def cell_text(draft: Draft, paid: Pair, style: Style) -> str:
    return in_unit(draft, paid[0], style) if paid[0] + paid[1] == draft.total else _both(paid, style)


def _both(paid: Pair, style: Style) -> str:
    return f"({style(paid[0])}, {style(paid[1])})"


def as_csv(draft: Draft) -> str:
    """In the plainest form that is read as the same game. Single numbers can look like a chart, and be mended."""

    def number(row: int, column: int) -> str:
        return in_full(draft.cells[row][column][0])

    def number_or_blank(row: int, column: int) -> str:
        return "" if draft.is_blank(row, column) else number(row, column)

    table = draft.table()
    for cell in (number_or_blank, number) if draft.unplayed else (number,):
        if _reads_as(text := _written(draft, cell), table):
            return text
    return _written(draft, lambda row, column: _both(draft.cells[row][column], in_full))


def _written(draft: Draft, cell: Callable[[int, int], str]) -> str:
    columns = draft.kept(1)
    rows = [[draft.names[0][row], *(cell(row, column) for column in columns)] for row in draft.kept(0)]
    return csv_text([["", *(draft.names[1][column] for column in columns)], *rows])


def _reads_as(text: str, table: Table) -> bool:
    with contextlib.suppress(InputError, OSError), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sheet.csv"
        path.write_text(text, encoding="utf-8")
        read = load(path)
        return isinstance(read, Table) and read.payoffs == table.payoffs
    return False
