"""Any kind of sheet as rows of text."""

import csv
import io
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from zermelo.formats.files import read_bytes, read_text
from zermelo.formats.sheets.cells import is_value
from zermelo.model.errors import InputError

Grid = list[list[str]]
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".json", *WORKBOOKS)
_SEPARATORS = ",;\t| "


def read_grid(path: Path) -> tuple[Grid, list[str]]:
    """The rows, at their places in the file, and anything that the reader should be told."""
    suffix, notes = path.suffix.lower(), list[str]()
    if suffix in WORKBOOKS:
        rows = _workbook(path, notes)
    elif suffix == ".json":
        rows = _from_json(path, read_json(path, numbers_as_text=True))
    else:
        text = read_text(path)
        rows = _markdown(text) if suffix == ".md" else _delimited(path, text)
    tidy = {cell: _tidy(cell) for cell in {cell for row in rows for cell in row}}
    return [[tidy[cell] for cell in row] for row in rows], notes


def _tidy(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", cell)).split())
    return re.sub(r"^'(?=[-+=@\d])", "", cell)  # the apostrophe that makes a spreadsheet keep text as text


def _delimited(path: Path, text: str) -> Grid:
    """The separator is the one that yields the most numbers."""
    declared = re.match(r'"?sep=(.)"?\n', text)
    text = "\n" + text[declared.end() :] if declared else text

    def split(sample: str, separator: str) -> Grid:
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        return [_rejoined(row, separator) for row in rows] if "(" in sample else list(rows)

    def merit(separator: str) -> float:
        cells = [cell.strip() for row in split(text[:20_000], separator) for cell in row]
        numbers = sum(map(is_value, cells)) * (0.4 if separator == " " else 1)
        return (
            numbers - 3 * sum(bool(re.search("[;\t]", cell)) for cell in cells) + len(cells) / 1e6 * (separator != " ")
        )

    try:
        return split(text, declared[1] if declared else max(_SEPARATORS, key=merit))
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table: {error}. Is a quote left open?") from None


def _rejoined(row: list[str], separator: str) -> list[str]:
    """Put back together an unquoted `(3, 2)` that the separator split."""
    cells: list[str] = []
    for cell in row:
        if cells and re.fullmatch(r"\s*\([-+\d./,\s]+", cells[-1]):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return cells


def _markdown(text: str) -> Grid:
    rows = []
    for line in text.split("\n"):
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        rule = all(re.fullmatch(r"\s*:?-+:?\s*", cell) for cell in cells)
        plain = (re.sub(r"^(\*{1,2}|__|`)(.+)\1$", r"\2", cell.strip()).replace("\\|", "|") for cell in cells)
        rows.append([] if rule or "|" not in line else [re.sub(r"^\[(.+)\]\(.*\)$", r"\1", cell) for cell in plain])
    return rows


def _workbook(path: Path, notes: list[str]) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    def text(cell: Any) -> str:
        # A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic, as in 1 - 0.55.
        return f"{cell:.15g}" if isinstance(cell, float) else str(cell)

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{path} is not a readable workbook: {error}.") from None
    grids = {name: [list(map(text, row)) for row in rows] for name, rows in sheets.items()}
    name = max(grids, key=lambda name: sum(is_value(cell) for row in grids[name] for cell in row))
    if len(grids) > 1:
        notes.append(f'Of {len(grids)} sheets, "{name}" was read, since it has the most numbers.')
    return grids[name]


def read_json(path: Path, numbers_as_text: bool = False) -> Any:
    number = str if numbers_as_text else None
    try:
        return json.loads(read_text(path), parse_float=number, parse_int=number, parse_constant=number)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a table or settings.") from None


def _from_json(path: Path, data: Any) -> Grid:
    def text(cell: Any) -> str:
        return "" if cell is None else f"({', '.join(map(str, cell))})" if isinstance(cell, list) else str(cell)

    def lists(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(row, list) for row in value)

    def find(*keys: str) -> Any:
        return next((data[key] for key in keys if key in data), None)

    if lists(data):
        return [list(map(text, row)) for row in data]
    records = list(data.values()) if isinstance(data, dict) else data
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        keys = list(dict.fromkeys(key for record in records for key in record))
        names = [[name] for name in ("", *data)] if isinstance(data, dict) else [[]] * (len(records) + 1)
        return [
            name + row for name, row in zip(names, [keys, *([text(one.get(key)) for key in keys] for one in records)])
        ]
    if isinstance(data, dict) and lists(rows := find("row", "payoffs", "matrix", "data", "values")):
        if lists(second := find("column")):
            if [*map(len, rows)] != [*map(len, second)]:
                raise InputError(f'{path}: "row" and "column" have different shapes.')
            rows = [[list(pair) for pair in zip(*both)] for both in zip(rows, second)]
        shared = find("actions", "names")
        down, across = (
            shared
            if lists(shared) and len(shared) == 2
            else (find("rows", "index") or shared, find("columns") or shared)
        )
        grid = [list(map(text, row)) for row in rows]
        for given, count in ((down, len(grid)), (across, len(grid[0]) if grid else 0)):
            if given is not None and (not isinstance(given, list) or len(given) != count):
                raise InputError(f"{path}: the names {given} do not match the table's {count} rows or columns.")
        down, across = down or range(1, len(grid) + 1), across or range(1, max(map(len, grid), default=0) + 1)
        return [["", *map(text, across)], *([text(name), *row] for name, row in zip(down, grid))]
    raise InputError(
        f'{path} is not a table. Give a list of rows, or an object with "row" (and "column" and "actions").'
    )
