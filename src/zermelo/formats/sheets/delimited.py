"""Text as rows: cells with a separator, Markdown tables, and arrays as Python prints them."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from zermelo.formats.sheets.cells import is_value
from zermelo.formats.sheets.grids import HEAD, SPREAD, Grid, Row, Sheet, is_rule, tidied, tidy
from zermelo.model.errors import InputError

_SEPARATORS = ",;\t|\N{BOX DRAWINGS LIGHT VERTICAL} "
_SNIFFED, _SAMPLED = 20_000, 200_000  # characters
_BATCH, _MOST_KEPT = 1 << 15, 1 << 18  # lines; different lines
_DECLARED = re.compile(r'"?sep=(.)"?\n')
_ARRAY = re.compile(r"(?:[^\[\]\n]*\n){0,5}[^\[\],;|\t\n\"]*\[\s*\[\s*[-+(.\dn]")  # perhaps under a title
_OPEN_PAIR = re.compile(r"\s*\([-+\d./,\s]+")
_UNQUOTED_PAIR = re.compile(r'(?<!")\([-+\d. ]+[,;] ?[-+\d. ]+\)')


def delimited(path: str, text: Callable[[], TextIO], size: int) -> Sheet:
    """`text` opens the file anew, and `size` is about its length."""
    start = text().read(_SNIFFED)
    if _ARRAY.match(start):
        return Sheet.of(path, _printed_array(path, text().read()))
    declared = _DECLARED.match(start)
    whole_lines = start if len(start) < _SNIFFED else start.rpartition("\n")[0] or start
    separator = declared[1] if declared else _separator(whole_lines)
    rejoin = _UNQUOTED_PAIR.search(start) is not None

    def rows() -> Iterator[Row]:
        lines = itertools.chain(["\n"], itertools.islice(text(), 1, None)) if declared else text()
        return _split(lines, separator, rejoin)

    if size <= _SAMPLED:
        return Sheet.of(path, list(rows()))
    head = _first_rows(rows())
    step = size * (1 + whole_lines.count("\n")) // (len(whole_lines) * SPREAD) + 1
    width = max(map(len, head[-20:]))
    # Each line is split alone, since it may be from the middle of a cell. A wide sheet is no log, and needs no more.
    lines = itertools.islice(text(), len(head), None, step) if len(head) == HEAD else ()
    spread = (row for line in lines for row in _split([line], separator, rejoin) if len(row) == width)
    counted_from = functools.partial(_counted_lines, text, separator, rejoin)
    return Sheet(path, rows, tidied([*head, *spread]), counted_from=counted_from)


def _counted_lines(
    text: Callable[[], TextIO], separator: str, rejoin: bool, start: int
) -> Iterable[tuple[Row, int]] | None:
    """Most of a long log is a few lines over and over, and to count them is quicker than to split them."""
    lines, counts = text(), Counter[str]()
    above = list(itertools.islice(lines, start))
    for batches, first in enumerate(lines, 1):
        counts.update(itertools.chain([first], itertools.islice(lines, _BATCH)))
        if len(counts) > min(_MOST_KEPT, 0.95 * _BATCH * batches):
            return None
    if any(line.count('"') % 2 for line in (*above, *counts) if '"' in line):  # a cell has several lines
        return None
    rows = list(_split(counts, separator, rejoin))
    # After a blank row there may be another table, so then the order counts.
    return zip(rows, counts.values()) if all(map(any, rows[:-1])) and len(rows) == len(counts) else None


def _first_rows(rows: Iterator[Row]) -> Grid:
    head, cells = [], 0
    for row in itertools.islice(rows, HEAD):
        head.append(row)
        if (cells := cells + len(row)) > 100 * HEAD:
            break
    return head


def _split(lines: Iterable[str], separator: str, rejoin: bool) -> Iterator[Row]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (_rejoined(row, separator) for row in rows) if rejoin else rows


def _separator(text: str) -> str:
    """The one that gives rows of the most regular shape, and cells that do not look like several."""
    below_title = text.strip().partition("\n")[2] or text
    present = [separator for separator in _SEPARATORS if separator in below_title]
    if len(present) < 2:
        return (present or [","])[0]
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    def merit(separator: str) -> float:
        rows = [row for row in _split(io.StringIO(text), separator, True) if any(row) and not is_rule(row)]
        cells = [tidy(cell.replace("\t", ";")) for row in rows for cell in row if cell.strip()]
        outline = "\n".join(",".join("c" * len(_trimmed(row, separator))) for row in rows)
        single = sum(_is_one_cell(cell, separator) for cell in cells) / (len(cells) or 1)
        return float(pattern_score(outline, SimpleDialect(",", "", ""))) * single**4 * (0.4 if separator == " " else 1)

    return max(present, key=merit)


def _trimmed(row: Row, separator: str) -> Row:
    return [cell for cell in row if cell] if separator == " " else row


def _is_one_cell(cell: str, separator: str) -> bool:
    if cell.endswith(","):
        return separator != " "
    if (is_value(cell) and (";" not in cell or cell[0] in "([")) or len(cell) > 100:
        return True
    several_numbers = sum(map(is_value, cell.split())) > 1 + cell.count(" ") // 2
    return not several_numbers and not any(mark in cell for mark in ";|," if mark != separator)


def _rejoined(row: Row, separator: str) -> Row:
    """Put back together an unquoted `(3, 2)` that the separator split."""
    cells: list[str] = []
    for cell in row:
        if cells and _OPEN_PAIR.fullmatch(cells[-1]):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return cells


def _printed_array(path: str, text: str) -> Grid:
    rows = re.findall(r"\[([^\[\]]*)\]", text)
    if "..." in text:
        raise InputError(f'{path}: the array was printed with "..." for some of its cells. Save it with numpy.savetxt.')
    if re.search(r"\[\s*\[\s*\[", text) or text.count("[") != len(rows) + 1 or text.count("]") != len(rows) + 1:
        raise InputError(f"{path}: the brackets are not those of one array of rows.")
    return [re.findall(r"(?<!\w)\([^()]*\)|[^\s,]+", row) for row in rows]


def markdown(text: str) -> Grid:
    """The line that marks a header is part of the syntax, so it is no row."""
    rows = []
    for line in text.split("\n"):
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        marks_header = all(re.fullmatch(r"\s*:?-+:?\s*", cell) for cell in cells)
        rows.append([] if marks_header or "|" not in line else list(map(_unmarked, cells)))
    return rows


def _unmarked(cell: str) -> str:
    plain = re.sub(r"(?<!\S)(\*{1,2}|__|`)(.+?)\1(?!\S)", r"\2", cell.strip()).replace("\\|", "|")
    return re.sub(r"^\[(.+)\]\(.*\)$", r"\1", plain)
