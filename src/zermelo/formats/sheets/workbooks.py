"""A workbook's sheets. A cell that shows an error keeps its text, so that it is never taken for a blank."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from zermelo.formats.sheets.grids import Grid, Sheet
from zermelo.model.errors import InputError, suggest

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
Errors = Iterator[tuple[int, int, str]]  # each with its row and column


def worksheets(path: str, data: bytes, wanted: str | None) -> tuple[dict[str, Sheet], list[str]]:
    """The sheet that is wanted, or else all that are shown; and the names of the hidden ones."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        hidden = [tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible]
        names = [tab.name for tab in tabs]
        chosen = [name for name in names if name not in hidden] if wanted is None else [_named(path, names, wanted)]
        grids = {name: _grid(book.get_sheet_by_name(name).to_python(skip_empty_area=False)) for name in chosen}
    except CalamineError as error:
        raise InputError(f"{path} is not a readable workbook: {error}.") from None
    if not grids:
        advice = f' Give --sheet "{hidden[0]}" to read a hidden one.' if hidden else ""
        raise InputError(f"{path} shows no sheet of cells.{advice}")
    for name, grid in grids.items():
        for row, column, shown in _errors(data, name):
            grid += [[] for _ in range(len(grid), row + 1)]
            grid[row] += [""] * (column + 1 - len(grid[row]))
            grid[row][column] = shown
    return {name: Sheet.of(path, grid) for name, grid in grids.items()}, hidden


def _named(path: str, names: list[str], wanted: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {name.strip().casefold(): name for name in names}
    found = wanted if wanted in names else known.get(wanted.strip().casefold())
    if found is None:
        raise InputError(f'{path} has no sheet "{wanted}". {suggest(wanted, names)}')
    return found


def _grid(rows: list[list[Any]]) -> Grid:
    # A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic, as in 1 - 0.55.
    return [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]


def _errors(data: bytes, name: str) -> Errors:
    """Calamine is quick, but gives errors as blanks. The slower readers are asked only for those."""
    if data.startswith(_OLD_EXCEL):
        return _in_old_excel(data, name)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            content = archive.read("content.xml")
            return _in_open_document(content, name) if b'value-type="error"' in content else iter(())
        parts = (archive.read(part) for part in archive.namelist() if part.startswith("xl/worksheets/"))
        return _in_excel(data, name) if any(b' t="e"' in part for part in parts) else iter(())


def _in_excel(data: bytes, name: str) -> Errors:
    import warnings

    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        cells = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "e"]
    return ((cell.row - 1, cell.column - 1, str(cell.value)) for cell in cells)


def _in_old_excel(data: bytes, name: str) -> Errors:
    import xlrd

    sheet = xlrd.open_workbook(file_contents=data, logfile=io.StringIO()).sheet_by_name(name)
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                yield row, column, xlrd.error_text_from_code[cell.value]


def _in_open_document(content: bytes, name: str) -> Errors:
    def places(parts: Iterable[Any], kind: str) -> Iterator[tuple[range, Any]]:
        start = 0
        for part in parts:
            end = start + int(part.get(f"{_TABLE}number-{kind}-repeated", 1))
            yield range(start, end), part
            start = end

    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table = next(one for one in tables if one.get(f"{_TABLE}name") == name)
    for rows, line in places(table.iter(f"{_TABLE}table-row"), "rows"):
        for columns, cell in places(line, "columns"):
            if cell.get(_KIND) == "error":
                yield rows[0], columns[0], "".join(cell.itertext())
