"""Finds the table among a sheet's titles, legends, totals and blank space."""

import itertools
import re
from dataclasses import dataclass, field

from zermelo.formats.sheets.cells import is_blank, is_value
from zermelo.formats.sheets.grids import Grid
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import clipped

_TOTALS = re.compile(
    r"((grand|row|column) )?(totals?|sum|summe|average|avg|overall|合计|总计|平均|合計)( (score|wins|win ?rate))?\W*",
    re.I,
)
_EXTRAS = re.compile(
    r"(mean|score|tier|rank|notes?|comments?|remarks?|win ?(rate|%)|wr|#|no\.?|id|index|unnamed: \d+)\W*", re.I
)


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

    def row(self, index: int) -> str:
        if not self.lines and self.row_names:  # built from a long list, so its cells have no places
            return f"{self.path}, {self.row_names[index]}"
        return f"{self.path}, row {self.lines[index] + 1}" + (f" ({self.row_names[index]})" if self.row_names else "")

    def column(self, index: int) -> str:
        if not self.places:
            return f"opponent {index + 1}"
        letters, place = "", self.places[index] + 1
        while place:
            place, letter = divmod(place - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"column {letters}"

    def where(self, row: int, column: int) -> str:
        name = f" ({self.column_names[column]})" if self.column_names and column < self.width else ""
        return f"{self.row(row)}, {self.column(column)}{name}"


def _is_word(text: str) -> bool:
    return bool(text) and not is_value(text) and (not is_blank(text) or text.lower() == "x")


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def find_block(path: str, grid: Grid) -> Block:
    width = max(map(len, grid), default=0)
    rows = {line: row + [""] * (width - len(row)) for line, row in enumerate(grid) if any(row) and not _is_comment(row)}
    numbers = {line: sum(map(is_value, row)) for line, row in rows.items()}
    if not any(numbers.values()):
        raise InputError(f"{path} has no numbers, so it is not a payoff table.")
    top = _header(rows, numbers)
    header = None if top is None else rows[top]
    named = {text.casefold() for text in header or () if text}
    widest = max(numbers.values())
    first = (
        top + 1 if top is not None else next(line for line in rows if _starts_table(rows[line], numbers[line], widest))
    )
    body, skipped = list[int](), list[str]()
    for line in (line for line in rows if line >= first):
        row, lead = rows[line], next(text for text in rows[line] if text)
        aside = (
            numbers[line] == is_value(lead)
            and (_is_word(lead) or any(map(_is_word, row)))
            and _filled(row) <= max(1, widest // 2 + (widest > 2))
        )
        apart = bool(body) and line - 1 not in rows and 2 * _filled(row) <= widest and any(map(_is_word, row))
        if (
            row == header
            or (_TOTALS.fullmatch(lead) and body)
            or (lead.casefold() not in named and (aside or apart or set(lead) == {"."}))
        ):
            skipped += [f'row {line + 1} ("{clipped(lead, 30)}")'] * (row != header and set(lead) != {"."})
        else:
            body.append(line)
    if not body:
        raise InputError(f"{path} has a header but no rows of numbers below it.")
    block = _columns(path, header, [rows[line] for line in body], body, skipped)
    block.notes += [f"Left out as totals or remarks: {listed(skipped)}."] * bool(skipped)
    return block


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("# ", "//")) and not any(map(is_value, row[1:]))


def _starts_table(row: list[str], numbers: int, widest: int) -> bool:
    """Not a title such as `Season, 3`."""
    return numbers > 0 and (2 * _filled(row) > widest + 1 or not any(map(_is_word, row)) or numbers == widest)


def _header(rows: dict[int, list[str]], numbers: dict[int, int]) -> int | None:
    lines, widest = list(rows), max(numbers.values())
    fullest = next(line for line in lines if 2 * numbers[line] > widest)
    wordy = [
        line
        for line in lines
        if line <= fullest and line != lines[-1] and sum(map(_is_word, rows[line][1:])) > numbers[line]
    ]
    wordy += [
        line
        for line in lines
        if line < fullest and widest == 1 and _is_word(rows[line][0]) and is_value(rows[fullest][0])
    ]
    top = max(wordy, key=lambda line: (_filled(rows[line]), line), default=None)
    if top is not None and 2 * _filled(rows[top]) > widest - (widest > 4):
        return top
    # Names can be numbers. Then the corner is blank or a word, above a column of names.
    below = [rows[line] for line in lines if line > fullest]
    place = min((next(at for at, text in enumerate(row) if text) for row in below), default=None)
    if place is None:
        return None
    corner, names = rows[fullest][place], [row[place] for row in below]
    if all(place + at < len(row) and is_blank(row[place + at]) for at, row in enumerate([rows[fullest], *below])):
        return None  # a blank diagonal
    titles = [text for text in rows[fullest][place + 1 :] if text]
    # Otherwise a table without names whose first cell is missing or misspelt would lose a row and a column.
    counting = all(map(str.isdecimal, titles)) and all(int(b) - int(a) == 1 for a, b in itertools.pairwise(titles))
    like_names = counting or set(titles) == set(names) or all(map(_is_word, names))
    return fullest if like_names and (not corner or (_is_word(corner) and all(map(is_value, names)))) else None


def _columns(path: str, header: list[str] | None, rows: list[list[str]], lines: list[int], skipped: list[str]) -> Block:
    used = [place for place in range(len(rows[0])) if (header and header[place]) or any(row[place] for row in rows)]
    wordy = [place for place in used if 2 * sum(_is_word(row[place]) for row in rows) > len(rows)]
    wordy = [place for place in wordy if not all(is_blank(row[place]) for row in rows)]
    texts = [place for place in wordy if place in used[:2]]
    names_at = texts[0] if texts else None
    if header and len(texts) == 2 and _EXTRAS.fullmatch(header[texts[0]]):
        names_at = texts[1]
    if (
        names_at is not None
        and names_at != used[0]
        and header
        and header[used[0]]
        and not _EXTRAS.fullmatch(header[used[0]])
    ):
        names_at = None
    if header and names_at is None and len(used) > 1:
        corner = header[used[0]]
        numbered = (
            not corner
            or bool(re.search(r"\\|^vs\.?$", corner, re.I))
            or all(is_value(header[place]) for place in used[1:])
        )
        names_at = used[0] if numbered else None
    trailing = names_at is None and header and used[-1] in wordy and not any(is_value(row[used[-1]]) for row in rows)
    if trailing and header and len(rows) > 1 and not _EXTRAS.fullmatch(header[used[-1]]):  # the names stand last
        header, rows = [header[used[-1]], *header[: used[-1]]], [[row[used[-1]], *row[: used[-1]]] for row in rows]
        block = _columns(path, header, rows, lines, skipped)
        block.places = [place - 1 for place in block.places]
        return block
    names = None if names_at is None else [row[names_at] for row in rows]
    if header and names and not header[used[-1]] and header[names_at or 0] in names:
        header = ["", *header[:-1]]  # a header with no cell for the corner
    places: list[int] = []
    for place in (place for place in used if names_at is None or place > names_at):
        title = header[place] if header else ""
        if places and _TOTALS.fullmatch(title) or (_EXTRAS.fullmatch(title) and title not in (names or ())):
            skipped.append(f'the column "{title}"')
        elif title or not header or any(is_value(row[place]) for row in rows):
            places.append(place)
    lengths = [max((at + 1 for at, place in enumerate(places) if row[place]), default=0) for row in rows]
    if header:
        width = max((at + 1 for at, place in enumerate(places) if header[place]), default=0)
    else:
        width = max(lengths, key=lambda length: (lengths.count(length), length == lengths[0]))
        width = (
            len(rows)
            if max(lengths) == len(rows) and sorted(lengths) != [width] * (len(rows) - 1) + [len(rows)]
            else width
        )
    if not width:
        raise InputError(f"{path} has names but no column of numbers.")
    cells = [[row[place] for place in places[: max(width, length)]] for row, length in zip(rows, lengths)]
    return Block(path, cells, lines, places, names, header and [header[place] for place in places[:width]], width)
