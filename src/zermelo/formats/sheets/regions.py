"""Finds the table among a sheet's titles, legends, totals and blank space."""

import itertools
import re
from dataclasses import dataclass, field
from typing import Any

from zermelo.formats.sheets.cells import ERROR, as_score, is_blank, is_value
from zermelo.formats.sheets.grids import Grid, Row, filled, is_rule, letter_of
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import Exact, clipped

_TOTALS = re.compile(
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


def _is_word(text: str) -> bool:
    return bool(text) and not is_value(text) and (not is_blank(text) or text.lower() == "x")


def find_block(path: str, grid: Grid) -> Block:
    rows, places = _drawn_together({line: row for line, row in enumerate(grid) if any(row) and not _is_comment(row)})
    rules = {line for line, row in rows.items() if is_rule(row)}
    rows = {line: row for line, row in rows.items() if line not in rules}
    numbers = {line: sum(map(is_value, row)) for line, row in rows.items()}
    if not any(numbers.values()):
        raise InputError(
            f"{path} has no numbers, so it is not a payoff table; nor has it two sides and a result, as a log does."
        )
    top = _header(rows, numbers)
    skipped = [f"{len(rules)} rule line{'s' if len(rules) > 1 else ''}"] if rules else []
    body = _body(rows, numbers, top, skipped)
    if not body:
        raise InputError(f"{path} has a header but no rows of numbers below it.")
    block = _columns(path, None if top is None else rows[top], [rows[line] for line in body], body, skipped)
    block.places = [places[at] for at in block.places]
    block.names_at = None if block.names_at is None else places[block.names_at]
    if skipped:
        block.notes.append(f"Left out as totals or remarks: {listed(skipped)}.")
    return block


def _drawn_together(rows: dict[int, Row]) -> tuple[dict[int, Row], list[int]]:
    """Rows of one length, in which a run of blank columns is cut to two; and each column's place in the sheet."""
    width, used = max(map(len, rows.values()), default=0), set[int]()
    for row in rows.values():
        if len(used) < width:
            used.update(itertools.compress(itertools.count(), row))
    places = [place for place in range(width) if place in used or place + 1 in used or place - 1 in used]
    if len(places) == width:
        return {line: row + [""] * (width - len(row)) for line, row in rows.items()}, places
    return {line: [row[at] if at < len(row) else "" for at in places] for line, row in rows.items()}, places


def _body(rows: dict[int, Row], numbers: dict[int, int], top: int | None, skipped: list[str]) -> list[int]:
    """The lines of the table's own rows. The others that may matter are named in `skipped`."""
    header, widest = None if top is None else rows[top], max(numbers.values())
    named = {text.casefold() for text in header or () if text}
    first = top + 1 if top is not None else next(at for at in rows if _starts_table(rows[at], numbers[at], widest))
    body: list[int] = []
    for line, row in rows.items():
        lead = _lead(row)
        place = f'row {line + 1} ("{clipped(lead, 30)}")'
        if line < first:
            skipped += [place] if numbers[line] and line != top else []
        elif body and _starts_another(rows, numbers, line, body, header):
            skipped.append(f"a second table, from {place}")
            break
        elif row == header or set(lead) == {"."}:
            continue
        elif (
            _TOTALS.fullmatch(lead)
            and body
            or lead.casefold() not in named
            and _is_remark(rows, numbers, line, widest, bool(body))
        ):
            skipped.append(place)
        else:
            body.append(line)
    return body


def _lead(row: Row) -> str:
    return next(text for text in row if text)


def _is_remark(rows: dict[int, Row], numbers: dict[int, int], line: int, widest: int, below_the_table: bool) -> bool:
    row = rows[line]
    if not any(map(_is_word, row)) or any(map(ERROR.fullmatch, row)):
        return False
    if numbers[line] == is_value(_lead(row)) and filled(row) <= max(1, widest // 2 + (widest > 2)):
        return True
    return below_the_table and line - 1 not in rows and 2 * filled(row) <= widest


def _starts_another(
    rows: dict[int, Row], numbers: dict[int, int], line: int, body: list[int], header: Row | None
) -> bool:
    """Whether this is a header, with numbers under it, and not the first table's own on a new page."""
    row, following = rows[line], next((at for at in (line + 1, line + 2) if at in rows), None)
    if numbers[line] or filled(row) < 2 or following is None or not numbers[following]:
        return False
    if row == header:
        return _is_word(_lead(rows[following])) and any(_lead(rows[following]) in rows[at] for at in body)
    is_apart = line - 1 != body[-1] and (
        len(body) == 1 or body[-1] - body[-2] < line - body[-1] or _lead(row) not in (header or ())
    )
    return is_apart and all(
        _is_word(text) and not _FORMULA.fullmatch(text) and not ERROR.fullmatch(text) for text in row if text
    )


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("# ", "//")) and not any(map(is_value, row[1:]))


def _starts_table(row: list[str], numbers: int, widest: int) -> bool:
    """Not a title such as `Season, 3`."""
    return numbers > 0 and (2 * filled(row) > widest + 1 or not any(map(_is_word, row)) or numbers == widest)


def _header(rows: dict[int, list[str]], numbers: dict[int, int]) -> int | None:
    lines, widest = list(rows), max(numbers.values())
    fullest = next(line for line in lines if 2 * numbers[line] > widest)
    if _names_with_digits(rows[fullest], [rows[line] for line in lines if line > fullest]):
        return fullest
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
    wordy = [line for line in wordy if not any(_stands_under(rows, line, above) for above in wordy if above < line)]
    top = max(wordy, key=lambda line: (filled(rows[line]), line), default=None)
    if top is not None and 2 * filled(rows[top]) > widest - (widest > 4):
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


def _names_with_digits(row: Row, below: Grid) -> bool:
    """Whether a row is a cross table's `1, 2, 3` after its titles, or has names such as `2-1` above plain numbers."""
    titles = [text for text in row if is_value(text)]
    if len(titles) > 2 and titles == [str(number + 1) for number in range(len(below))] and sum(map(_is_word, row)) > 1:
        return True
    cells = [text for other in below for text in other[1:] if is_value(text)]
    return (
        not is_value(row[0])
        and all(map(as_score, titles))
        and len(cells) >= len(titles) > 1
        and not any(map(as_score, cells))
    )


def _stands_under(rows: dict[int, Row], line: int, above: int) -> bool:
    """Whether a row of words is a row of the table whose header is above it, with formulas or errors for cells."""
    row, titles = rows[line], rows[above]
    lead, *cells = (place for place, text in enumerate(row) if text)
    if not all(titles[place] for place in cells) or len({titles[place] for place in cells}) < len(cells):
        return False
    if row[lead] in titles[lead + 1 :] or any(
        _FORMULA.fullmatch(row[place]) or ERROR.fullmatch(row[place]) for place in cells
    ):
        return True
    initials = {rows[later][lead][:1].casefold() for later in rows if later > line}
    is_corner = re.search(r"\\|/|^vs?\.?$", row[lead], re.I) or all(
        row[place][0].casefold() in initials for place in cells
    )
    return not titles[lead] and not is_corner


def _is_text(cells: Row) -> bool:
    """Whether a column holds remarks, and not numbers that are misspelt or stand as formulas."""
    words = [cell for cell in cells if cell]
    is_prose = all(_is_word(cell) and not _FORMULA.fullmatch(cell) and not ERROR.fullmatch(cell) for cell in words)
    return len(cells) > 1 and is_prose and any(len(cell) > 1 for cell in words)


def _columns(path: str, header: list[str] | None, rows: list[list[str]], lines: list[int], skipped: list[str]) -> Block:
    used = [place for place in range(len(rows[0])) if (header and header[place]) or any(row[place] for row in rows)]
    wordy = [place for place in used if 2 * sum(_is_word(row[place]) for row in rows) > len(rows)]
    wordy = [place for place in wordy if not all(is_blank(row[place]) for row in rows)]
    texts = [place for place in wordy if place in used[:2]]
    names_at = texts[0] if texts else None
    kinds = [len({row[place] for row in rows}) for place in texts]
    if header and len(texts) == 2 and (_EXTRAS.fullmatch(header[texts[0]]) or kinds == [1, len(rows)] != [1, 1]):
        names_at = texts[1]
    if (
        names_at is not None
        and names_at != used[0]
        and header
        and header[used[0]]
        and not _EXTRAS.fullmatch(header[used[0]])
        and used[0] not in texts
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
        block.places, block.names_at = [place - 1 for place in block.places], used[-1]
        return block
    names = None if names_at is None else [row[names_at] for row in rows]
    if header and names and not header[used[-1]] and header[names_at or 0] in names:
        header = ["", *header[:-1]]  # a header with no cell for the corner
    is_a_chart = bool(names and header and set(names) <= set(header))
    places: list[int] = []
    for place in (place for place in used if names_at is None or place > names_at):
        title = header[place] if header else ""
        if (
            (places or is_a_chart)
            and _TOTALS.fullmatch(title)
            and (places or title not in (names or ()))
            or (_EXTRAS.fullmatch(title) and title not in (names or ()))
        ):
            skipped.append(f'the column "{title}"')
        elif (
            title
            and names
            and len(set(names)) == len(names)
            and _is_text([row[place] for row in rows])
            and title not in names
        ):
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
    corner = header[names_at] if header and names_at is not None else ""
    titles = header and [header[place] for place in places[:width]]
    return Block(path, cells, lines, places, names, titles, width, names_at=names_at, corner=corner)
