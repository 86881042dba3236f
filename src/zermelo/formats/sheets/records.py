"""JSON, JSON Lines and pandas frames as rows of text."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from zermelo.formats.files import read_text
from zermelo.formats.sheets.grids import HEAD, SPREAD, Grid, Row, Sheet, tidied
from zermelo.model.errors import InputError

_AS_TEXT = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json(path: Path) -> Any:
    return _parsed(str(path), read_text(path), json.JSONDecoder())


def _parsed(path: str, text: str, decoder: json.JSONDecoder = _AS_TEXT, lines_before: int = 0) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        place = f"line {lines_before + error.lineno}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a table or settings.") from None


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return f"({', '.join(map(_text, cell))})"
    return "" if cell is None else str(cell)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"deck": 1}}` has the column `a.deck`. So has each of two objects in a list, as `players.1.deck`."""
    flat = {}
    for key, cell in record.items():
        if isinstance(cell, list) and len(cell) == 2 and all(isinstance(part, dict) for part in cell):
            cell = {"1": cell[0], "2": cell[1]}
        flat.update(_flat(cell, f"{prefix}{key}.") if isinstance(cell, dict) else {prefix + key: cell})
    return flat


def _titles(records: Iterable[dict[str, Any]]) -> Row:
    return list(dict.fromkeys(key for record in records for key in record))


def _under(titles: Row, records: Iterable[dict[str, Any]]) -> Iterator[Row]:
    return ([_text(record.get(title)) for title in titles] for record in records)


def from_json(path: str, text: Callable[[], TextIO]) -> Sheet:
    """One document, or one on each line."""
    first, second = [*itertools.islice(filter(str.strip, text()), 2), "", ""][:2]
    whole_lines = all(line.strip()[:1] + line.strip()[-1:] in ("{}", "[]") for line in (first, second))
    return _from_lines(path, text) if whole_lines else Sheet.of(path, _grid(path, _parsed(path, text().read())))


def _from_lines(path: str, text: Callable[[], TextIO]) -> Sheet:
    def documents(start: int = 0, stop: int | None = None, step: int = 1) -> Iterator[Any]:
        lines = itertools.islice(enumerate(text()), start, stop, step)
        return (_parsed(path, line.rstrip(), lines_before=number) for number, line in lines if line.strip())

    def records(*lines: Any) -> Iterator[dict[str, Any]]:
        for document in documents(*lines):
            if not isinstance(document, dict):
                raise InputError(f"{path}: some lines are objects, and some are not.")
            yield _flat(document)

    if not isinstance(next(documents()), dict):
        return Sheet.of(path, _grid(path, list(documents())))
    sample = [*records(0, HEAD), *records(HEAD, None, sum(1 for _ in text()) // SPREAD + 1)]
    titles = _titles(sample)
    return Sheet(
        path, lambda: itertools.chain([titles], _under(titles, records())), tidied([titles, *_under(titles, sample)])
    )


def _is_list_of(kind: type, data: Any) -> bool:
    return isinstance(data, list) and all(isinstance(item, kind) for item in data)


def _grid(path: str, data: Any) -> Grid:
    if _is_list_of(list, data):
        return [list(map(_text, row)) for row in data]
    if _is_list_of(dict, data):
        records = list(map(_flat, data))
        titles = _titles(records)
        return [titles, *_under(titles, records)]
    if isinstance(data, dict) and (grid := _from_object(path, data)) is not None:
        return grid
    raise InputError(
        f'{path} is not a table. Give a list of rows, or an object with "row" (and "column" and "actions").'
    )


def _from_object(path: str, data: dict[str, Any]) -> Grid | None:
    parts = list(data.values())
    if _is_list_of(dict, parts) and any(isinstance(cell, dict) for part in parts for cell in part.values()):
        pairs = [(one, other, cell) for one in data for other, cell in data[one].items() if isinstance(cell, dict)]
        return _grid(path, [{"row": one, "column": other, **cell} for one, other, cell in pairs])
    if _is_list_of(dict, parts):
        titles = _titles(parts)
        rows = [["", *titles], *([name, *row] for name, row in zip(data, _under(titles, parts)))]
        by_column = titles == list(map(str, range(len(titles)))) and not all(map(str.isdecimal, data))
        return list(map(list, zip(*rows))) if by_column and _has_words(rows[1:]) else rows
    if _is_list_of(list, _first(data, "row", "payoffs", "matrix", "data", "values")):
        return _named_arrays(path, data)
    arrays = [part for part in parts if part and _is_list_of(list, part)]
    names = [part for part in parts if arrays and _is_list_of(str, part) and len(part) == len(arrays[0])]
    if len(arrays) == len(names) == 1:
        return _named_arrays(path, {"row": arrays[0], "names": names[0]})
    lists = [part for part in parts if part and _is_list_of(dict, part)]
    if lists:
        return _grid(path, max(lists, key=len))
    if all(not isinstance(part, list | dict) for part in parts):
        return [[name, _text(part)] for name, part in data.items()]
    if _is_list_of(list, parts) and len(set(map(len, parts))) == 1:
        return [list(data), *(list(map(_text, row)) for row in zip(*parts))]
    return None


def _has_words(rows: Grid) -> bool:
    return any(cell[:1].isalpha() for row in rows for cell in row[1:])


def _first(data: dict[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if key in data), None)


def _named_arrays(path: str, data: dict[str, Any]) -> Grid:
    rows = _first(data, "row", "payoffs", "matrix", "data", "values")
    if _is_list_of(list, second := data.get("column")):
        if [*map(len, rows)] != [*map(len, data["column"])]:
            raise InputError(f'{path}: "row" and "column" have different shapes.')
        rows = [list(zip(*both)) for both in zip(rows, second or ())]
    grid = [list(map(_text, row)) for row in rows]

    shared = _first(data, "actions", "names")
    down, across = _first(data, "rows", "index") or shared, data.get("columns") or shared
    if _is_list_of(list, shared) and len(shared) == 2:
        down, across = shared
    for given, count in ((down, len(grid)), (across, len(grid[0]) if grid else 0)):
        if given is not None and (not isinstance(given, list) or len(given) != count):
            raise InputError(f"{path}: the names {given} do not match the table's {count} rows or columns.")
    down, across = down or range(1, len(grid) + 1), across or range(1, max(map(len, grid), default=0) + 1)
    return [["", *map(_text, across)], *([_text(name), *row] for name, row in zip(down, grid))]


def from_frame(frame: Any) -> Sheet:
    """The index is a column too, unless it is only the rows' numbers."""
    numbered = frame.index.nlevels == 1 and frame.index.name is None and frame.index.dtype.kind in "iu"
    named = not numbered or list(frame.index) == list(frame.columns)
    levels = [frame.index.get_level_values(level).to_series() for level in range(frame.index.nlevels if named else 0)]
    series = [*levels, *(column for _, column in frame.items())]
    columns = [[_text(one.name), *map(_text, one.astype(object).where(one.notna(), None))] for one in series]
    if named and len(levels) == 1 and all(dtype.kind in "fiu" for dtype in frame.dtypes):
        columns[0][0] = ""  # the corner of a chart
    return Sheet.of("The frame", list(map(list, zip(*columns))))
