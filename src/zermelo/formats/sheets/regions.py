"""Finds the table's rows among a sheet's titles, legends, totals and blank space."""

import itertools
import re

from zermelo.formats.sheets.block_columns import TOTALS, Block, block_of, is_prose, is_word, stands_for_a_number
from zermelo.formats.sheets.cells import ERROR, as_score, is_blank, is_value
from zermelo.formats.sheets.grids import Grid, Row, filled, is_rule
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import clipped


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
    block = block_of(path, None if top is None else rows[top], [rows[line] for line in body], body, skipped)
    block.places = [places[at] for at in block.places]
    block.names_at = None if block.names_at is None else places[block.names_at]
    if top is None and body[0] - 1 in rows and 2 * sum(map(is_word, rows[body[0] - 1][1:])) == block.width > 2:
        block.notes.append(
            f"The names in row {body[0]} were not used, since the rows have twice as many values. If each cell is a "
            'pair, write it in quotes and brackets, as "(3, 1)".'
        )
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
            if numbers[line] and line != top:
                skipped.append(place)
        elif body and _starts_another(rows, numbers, line, body, header):
            skipped.append(f"a second table, from {place}")
            break
        elif row == header or set(lead) == {"."}:
            continue
        elif body and TOTALS.fullmatch(lead):
            skipped.append(place)
        elif lead.casefold() not in named and _is_remark(rows, numbers, line, widest, bool(body)):
            skipped.append(place)
        else:
            body.append(line)
    return body


def _lead(row: Row) -> str:
    return next(text for text in row if text)


def _is_remark(rows: dict[int, Row], numbers: dict[int, int], line: int, widest: int, below_the_table: bool) -> bool:
    row = rows[line]
    if not any(map(is_word, row)) or any(map(ERROR.fullmatch, row)):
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
        return is_word(_lead(rows[following])) and any(_lead(rows[following]) in rows[at] for at in body)
    is_apart = line - 1 != body[-1] and (
        len(body) == 1 or body[-1] - body[-2] < line - body[-1] or _lead(row) not in (header or ())
    )
    return is_apart and all(is_prose(text) for text in row if text)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("# ", "//")) and not any(map(is_value, row[1:]))


def _starts_table(row: list[str], numbers: int, widest: int) -> bool:
    """Not a title such as `Season, 3`."""
    return numbers > 0 and (2 * filled(row) > widest + 1 or not any(map(is_word, row)) or numbers == widest)


def _header(rows: dict[int, list[str]], numbers: dict[int, int]) -> int | None:
    lines, widest = list(rows), max(numbers.values())
    fullest = next(line for line in lines if 2 * numbers[line] > widest)
    below = [rows[line] for line in lines if line > fullest]
    if _names_with_digits(rows[fullest], below):
        return fullest

    wordy = [
        line
        for line in lines
        if line <= fullest and line != lines[-1] and sum(map(is_word, rows[line][1:])) > numbers[line]
    ]
    wordy += [
        line
        for line in lines
        if line < fullest and widest == 1 and is_word(rows[line][0]) and is_value(rows[fullest][0])
    ]
    wordy = [line for line in wordy if not any(_stands_under(rows, line, above) for above in wordy if above < line)]
    top = max(wordy, key=lambda line: (filled(rows[line]), line), default=None)
    if top is not None and 2 * filled(rows[top]) > widest - (widest > 4):
        return top
    return fullest if _has_numbers_for_names(rows[fullest], below) else None


def _has_numbers_for_names(first: Row, below: Grid) -> bool:
    """Then the corner is blank or a word, above a column of names."""
    place = min((next(at for at, text in enumerate(row) if text) for row in below), default=None)
    if place is None:
        return False
    corner, names = first[place], [row[place] for row in below]
    if all(place + at < len(row) and is_blank(row[place + at]) for at, row in enumerate([first, *below])):
        return False  # a blank diagonal
    titles = [text for text in first[place + 1 :] if text]
    # Otherwise a table without names whose first cell is missing or misspelt would lose a row and a column.
    counting = all(map(str.isdecimal, titles)) and all(int(b) - int(a) == 1 for a, b in itertools.pairwise(titles))
    like_names = counting or set(titles) == set(names) or all(map(is_word, names))
    return like_names and (not corner or (is_word(corner) and all(map(is_value, names))))


def _names_with_digits(row: Row, below: Grid) -> bool:
    """Whether a row is a cross table's `1, 2, 3` after its titles, or has names such as `2-1` above plain numbers."""
    titles = [text for text in row if is_value(text)]
    if len(titles) > 2 and titles == [str(number + 1) for number in range(len(below))] and sum(map(is_word, row)) > 1:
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
    if row[lead] in titles[lead + 1 :] or any(stands_for_a_number(row[place]) for place in cells):
        return True
    initials = {rows[later][lead][:1].casefold() for later in rows if later > line}
    is_corner = re.search(r"\\|/|^vs?\.?$", row[lead], re.I) or all(
        row[place][0].casefold() in initials for place in cells
    )
    return not titles[lead] and not is_corner
