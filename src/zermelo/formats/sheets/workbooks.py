"""A workbook's sheets, at a cost that follows the cells that are filled, however far apart they lie.

A cell that shows an error keeps its text, as does a formula with no saved result, so neither is taken for a blank.
"""

import contextlib
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from zermelo.formats.sheets.grids import Grid, Sheet
from zermelo.formats.sheets.open_document import open_document_tabs
from zermelo.model.errors import InputError, LimitError, suggest
from zermelo.model.numbers import clipped

MAX_UNZIPPED = 1 << 30  # bytes
MAX_EXTENT = 50_000_000  # cells of a sheet, with the blanks to the left of each
MAX_ROWS = 1 << 24
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FEW_BLANKS = 100_000
_STALE = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")  # a script wrote it, and left the working out to Excel
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_NO_RESULT = re.compile(rb"<(\w+:)?f\b[^<>]*(/>|>[^<]*</(\w+:)?f>)(?!\s*<(\w+:)?v>[^<])")
Rows = Iterable[Sequence[Any]]


class _Tab(NamedTuple):
    name: str
    is_shown: bool
    rows: Callable[[], Rows]


def worksheets(path: str, data: bytes, wanted: str | None) -> tuple[dict[str, Sheet], list[str]]:
    """The sheet that is wanted, or else all that are shown; and the names of the hidden ones."""
    with _explained(path):
        tabs = {tab.name: tab for tab in _tabs(path, data)}
        hidden = [name for name, tab in tabs.items() if not tab.is_shown]
        chosen = [name for name in tabs if name not in hidden] if wanted is None else [_named(path, [*tabs], wanted)]
        grids = {name: _grid(f'{path}: the sheet "{name}"', tabs[name].rows()) for name in chosen}
    if not grids:
        advice = f' Give --sheet "{hidden[0]}" to read a hidden one.' if hidden else ""
        raise InputError(f"{path} shows no sheet of cells.{advice}")
    return {name: Sheet.of(path, grid) for name, grid in grids.items()}, hidden


@contextlib.contextmanager
def _explained(path: str) -> Iterator[None]:
    """The libraries raise errors of every kind for a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = clipped(" ".join(str(error).split()), 200).rstrip(".") or type(error).__name__
        raise InputError(f"{path} is not a readable workbook: {reason}.") from None


def _named(path: str, names: list[str], wanted: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {name.strip().casefold(): name for name in names}
    found = wanted if wanted in names else known.get(wanted.strip().casefold())
    if found is None:
        raise InputError(f'{path} has no sheet "{wanted}". {suggest(wanted, names)}')
    return found


def _grid(place: str, rows: Rows) -> Grid:
    grid: Grid = []
    extent, no_cells = 0, list[str]()
    for row in rows:
        grid.append(list(map(_text, row)) if row else no_cells)
        extent += len(row)
        if extent > MAX_EXTENT or len(grid) > MAX_ROWS:
            raise LimitError(
                f"{place} is past the limit of {MAX_EXTENT:,} cells and {MAX_ROWS:,} rows. --sheet reads another."
            )
    return grid


def _text(cell: Any) -> str:
    # A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic, as in 1 - 0.55.
    return f"{cell:.15g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def _tabs(path: str, data: bytes) -> Iterable[_Tab]:
    if data.startswith(_OLD_EXCEL):
        return _old_excel_tabs(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED:
            raise LimitError(f"{path} unpacks to more than {MAX_UNZIPPED >> 30} GiB, which is the limit.")
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                return list(map(_Tab._make, open_document_tabs(content)))
        sheets = [part for part in archive.namelist() if "worksheets/" in part]
        books = [part for part in archive.namelist() if part.endswith("workbook.xml")]
        is_stale = any(_STALE.search(archive.read(part)) for part in books)
        if any((_FORMULA if is_stale else _NO_RESULT).search(archive.read(part)) for part in sheets):
            return _unfinished_excel_tabs(data, is_stale)
        return _quick_excel_tabs(data) if all(_is_plain(archive.read(part)) for part in sheets) else _excel_tabs(data)


def _is_plain(sheet: bytes) -> bool:
    """Calamine is the quickest reader, but it gives errors as blanks, and keeps every blank between two cells."""
    if re.search(rb"""t=["']e["']""", sheet):
        return False
    places = re.findall(rb""" r=["']([A-Z]+)""", sheet)
    width = max(map(_column_number, set(places)), default=1)
    height = max(map(int, re.findall(rb"""row r=["'](\d+)""", sheet)), default=0)
    return width * height <= 4 * len(places) + _FEW_BLANKS


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _quick_excel_tabs(data: bytes) -> Iterator[_Tab]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def rows(name: str) -> Rows:
        return book.get_sheet_by_name(name).to_python(skip_empty_area=False)

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for tab in book.sheets_metadata:
        if tab.typ == SheetTypeEnum.WorkSheet:
            yield _Tab(tab.name, tab.visible == SheetVisibleEnum.Visible, functools.partial(rows, tab.name))


def _excel_tabs(data: bytes) -> Iterator[_Tab]:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        yield _Tab(sheet.title, sheet.sheet_state == "visible", functools.partial(sheet.iter_rows, values_only=True))


def _unfinished_excel_tabs(data: bytes, is_stale: bool) -> Iterator[_Tab]:
    """Some libraries save no result for a formula, and others save 0."""
    import openpyxl

    def shown(saved: Any, written: Any) -> Any:
        is_missing = (saved.value is None and saved.data_type == "n") or (is_stale and saved.value == 0)
        return getattr(written.value, "text", written.value) if is_missing else saved.value

    def rows(*sheets: Any) -> Rows:
        for sheet in sheets:
            sheet.reset_dimensions()
        return (list(map(shown, *pair)) for pair in zip(*(sheet.iter_rows() for sheet in sheets)))

    books = (openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=saved) for saved in (True, False))
    for saved, written in zip(*(book.worksheets for book in books)):
        yield _Tab(saved.title, saved.sheet_state == "visible", functools.partial(rows, saved, written))


def _old_excel_tabs(data: bytes) -> Iterator[_Tab]:
    import xlrd

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(sheet: Any) -> Rows:
        return (list(map(value, row)) for row in sheet.get_rows())

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    for sheet in book.sheets():
        yield _Tab(sheet.name, not sheet.visibility, functools.partial(rows, sheet))
