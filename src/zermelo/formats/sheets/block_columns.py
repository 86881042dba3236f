"""Lays a table's rows out as a block: which column has their names, and which have their values."""

import re
from dataclasses import dataclass, field
from typing import Any

from zermelo.formats.sheets.cells import ERROR, is_blank, is_value
from zermelo.formats.sheets.grids import Grid, Row, letter_of
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact

TOTALS = re.compile(
    r"((grand|row|column) )?(totals?|sum|summe|average|avg|overall|合计|总计|平均|合計)( (score|wins|win ?rate))?\W*"
    r"|(row|col|column)\.? ?(min|max)(imum|ima)?|pts\.?",
    re.I,
)
_EXTRAS = re.compile(
    r"(mean|score|tier|rank|notes?|comments?|remarks?|win ?(rate|%)|wr|#|no\.?|id|index|meta ?%|usage|unnamed: \d+)\W*",
    re.I,
)
_FORMULA = re.compile(r"=.+|(?=.*[-+*/^(])(?:[-+*/^()\d., ]|[^\W\d_](?![^\W\d_]))+")


@dataclass
class Block:
    """The cells of a table, with where each came from. A row may still be longer than the header."""

    path: str
    cells: list[list[str]]
    lines: list[int]
    places: list[int]  # each column's place in the sheet
    row_names: list[str] | None
    column_names: list[str] | None
    width: int
    notes: list[str] = field(default_factory=list)
    names_at: int | None = None  # the place of the rows' names
    corner: str = ""
    # What a long list knows beyond its cells:
    total: Exact | None = None  # what a cell and its mirror would add up to
    values: list[list[Any]] | None = None  # if they are worked out, and not written
    games: dict[tuple[str, str], int] = field(default_factory=dict)

    def row(self, index: int) -> str:
        if not self.lines and self.row_names:  # built from a long list, so its cells have no places
            return f"{self.path}, {self.row_names[index]}"
        return f"{self.path}, row {self.lines[index] + 1}" + (f" ({self.row_names[index]})" if self.row_names else "")

    def column(self, index: int) -> str:
        return f"column {letter_of(self.places[index])}" if self.places else f"opponent {index + 1}"

    @property
    def columns(self) -> dict[str, str]:
        """The sheet's columns that hold the rows' names and the values."""
        first, last = letter_of(self.places[0]), letter_of(self.places[self.width - 1])
        names = {} if self.names_at is None else {"row": letter_of(self.names_at)}
        return names | {"result": first if first == last else f"{first} to {last}"}

    def where(self, row: int, column: int) -> str:
        name = f" ({self.column_names[column]})" if self.column_names and column < self.width else ""
        return f"{self.row(row)}, {self.column(column)}{name}"


def is_word(text: str) -> bool:
    return bool(text) and not is_value(text) and (not is_blank(text) or text.lower() == "x")


def stands_for_a_number(text: str) -> bool:
    """As a formula does, or the error that came of one."""
    return bool(_FORMULA.fullmatch(text) or ERROR.fullmatch(text))


def is_prose(text: str) -> bool:
    return is_word(text) and not stands_for_a_number(text)


def block_of(path: str, header: Row | None, rows: Grid, lines: list[int], skipped: list[str]) -> Block:
    """Which column has the rows' names, and which have values."""
    used = [place for place in range(len(rows[0])) if (header and header[place]) or any(row[place] for row in rows)]
    wordy = [place for place in used if _is_wordy([row[place] for row in rows])]
    names_at = _place_of_names(header, rows, used, wordy)

    last = used[-1]
    if header and names_at is None and last in wordy and _are_names(header[last], [row[last] for row in rows]):
        header, *rows = ([row[last], *row[:last]] for row in (header, *rows))
        block = block_of(path, header, rows, lines, skipped)
        block.places = [place - 1 for place in block.places]
        block.names_at = last
        return block

    names = None if names_at is None else [row[names_at] for row in rows]
    if header and names and not header[last] and header[names_at or 0] in names:
        header = ["", *header[:-1]]  # a header with no cell for the corner
    after_names = [place for place in used if names_at is None or place > names_at]
    places = _places_of_values(header, rows, names or [], after_names, skipped)

    lengths = [_length(row, places) for row in rows]
    width = _length(header, places) if header else _usual_length(lengths)
    if not width:
        raise InputError(f"{path} has names but no column of numbers.")
    cells = [[row[place] for place in places[: max(width, length)]] for row, length in zip(rows, lengths)]
    corner = header[names_at] if header and names_at is not None else ""
    titles = header and [header[place] for place in places[:width]]
    return Block(path, cells, lines, places, names, titles, width, names_at=names_at, corner=corner)


def _is_wordy(cells: Row) -> bool:
    return 2 * sum(map(is_word, cells)) > len(cells) and not all(map(is_blank, cells))


def _are_names(title: str, cells: Row) -> bool:
    """Of a wordy column that stands last."""
    return len(cells) > 1 and not any(map(is_value, cells)) and not _EXTRAS.fullmatch(title)


def _place_of_names(header: Row | None, rows: Grid, used: list[int], wordy: list[int]) -> int | None:
    """One of the first two columns, if any."""
    leading = [place for place in wordy if place in used[:2]]
    if not header:
        return leading[0] if leading else None

    corner = header[used[0]]
    if len(leading) == 2:
        kinds = [len({row[place] for row in rows}) for place in leading]
        is_a_caption = len(rows) > 1 and kinds == [1, len(rows)]  # one word down the side of all the names
        return leading[1] if is_a_caption or _EXTRAS.fullmatch(corner) else leading[0]
    if leading and (leading[0] == used[0] or not corner or _EXTRAS.fullmatch(corner)):
        return leading[0]

    # Names can be numbers. Then only the header tells.
    is_a_corner = not corner or re.search(r"\\|^vs\.?$", corner, re.I) or all(is_value(header[at]) for at in used[1:])
    return used[0] if is_a_corner and len(used) > 1 else None


def _places_of_values(header: Row | None, rows: Grid, names: Row, used: list[int], skipped: list[str]) -> list[int]:
    """The columns of totals and remarks are named in `skipped`. A title that is also a row's name seldom is one."""
    if not header:
        return used
    is_a_chart = bool(names) and set(names) <= set(header)
    has_own_names = bool(names) and len(set(names)) == len(names)
    places: list[int] = []
    for place in used:
        title = header[place]
        is_a_name = title in names
        is_a_total = TOTALS.fullmatch(title) and (places or (is_a_chart and not is_a_name))
        is_a_remark = not is_a_name and (
            _EXTRAS.fullmatch(title) or (title and has_own_names and _is_text([row[place] for row in rows]))
        )
        if is_a_total or is_a_remark:
            skipped.append(f'the column "{title}"')
        elif title or any(is_value(row[place]) for row in rows):
            places.append(place)
    return places


def _is_text(cells: Row) -> bool:
    """Whether a column holds remarks, and not numbers that are misspelt or stand as formulas."""
    words = [cell for cell in cells if cell]
    return len(cells) > 1 and all(map(is_prose, words)) and any(len(cell) > 1 for cell in words)


def _length(row: Row, places: list[int]) -> int:
    return max((at + 1 for at, place in enumerate(places) if row[place]), default=0)


def _usual_length(lengths: list[int]) -> int:
    """With no header: the commonest; or that of a square, unless it would rest on one row that is longer than all."""
    usual = max(lengths, key=lambda length: (lengths.count(length), length == lengths[0]))
    side = len(lengths)
    has_one_long_row = sorted(lengths) == [usual] * (side - 1) + [side]
    return side if max(lengths) == side and not has_one_long_row else usual
