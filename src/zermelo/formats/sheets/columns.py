"""A long list's header and columns, and which of the sheet's rows belong to it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from zermelo.formats.sheets.cells import DATE, is_value
from zermelo.formats.sheets.grids import Grid, Row, Sheet, filled, is_rule, letter_of, tidied
from zermelo.formats.sheets.titles import Words, hits, words_of
from zermelo.model.numbers import clipped

MISSING = frozenset(("", "-", "--", "---", "?", "*", "n/a", "null", "tbd", "\N{EN DASH}", "\N{EM DASH}"))
_TITLE_ROWS, _JUDGED = 30, 80  # rows in which the header is sought; different cells that a column is judged by
_BOTH = (
    re.compile(r"""[(\[] ?['"]?([^,]+?)['"]? ?, ?['"]?([^,]+?)['"]? ?[)\]]"""),
    re.compile(r"(.+?)(?: (?:vs?\.?|versus|@) |[_-]vs[_-])(.+)", re.I),
)


def halves(cell: str) -> tuple[str, str] | None:
    """The two parts of `(Knight, Mage)` or `Knight vs Mage`."""
    found = _BOTH[0].fullmatch(cell) or _BOTH[1].fullmatch(cell) if len(cell) < 200 else None
    return (found[1], found[2]) if found else None


@dataclass(eq=False)
class Column:
    title: str
    place: int
    sample: Row
    half: int | None = None  # where one cell holds both sides
    name: str = ""  # what `--columns` calls it

    def part_of(self, cell: str) -> str:
        return cell if self.half is None else (halves(cell) or (cell, ""))[self.half]

    @cached_property
    def words(self) -> Words:
        return words_of(self.title)

    @cached_property
    def values(self) -> set[str]:
        """Its different cells, whatever their case."""
        return {cell.casefold() for cell in self.sample} - MISSING

    def mostly(self, test: Callable[[str], object]) -> bool:
        cells = [cell for cell in dict.fromkeys(self.sample) if cell.casefold() not in MISSING][:_JUDGED]
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells) - (len(cells) == 2)

    @cached_property
    def heads_groups(self) -> bool:
        """Whether a name stands only on the first of its rows, as merged cells are saved."""
        named = [cell for cell in self.sample if cell]
        return bool(self.sample[0]) and len(set(named)) == len(named) > 1 and 4 * len(named) < 3 * len(self.sample)

    @cached_property
    def numeric(self) -> bool:
        return self.mostly(is_value)

    @cached_property
    def wordy(self) -> bool:
        return self.mostly(lambda cell: not is_value(cell) and not DATE.match(cell) and len(cell) <= 100)


class Listing:
    """The first table of a sheet, seen as a header above rows that are all of one kind."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.other_tables = sheet, list[str]()
        self.start, self.header = _header(sheet.sample)
        self._seen, self._numbers = set[str](), set[tuple[bool, ...]]()
        body: Grid = []
        for run in self.runs(sheet.sample):
            rows = [row for row in run if filled(row) > 1 and row != self.header and not is_rule(row)]
            self._seen.update(*rows)
            self._numbers.update(map(_numbers_in, rows[:5]))
            body += rows
        if self.header and body and all(len(row) == len(self.header) + 1 and row[0].isdecimal() for row in body):
            self.header = ["", *self.header]  # the rows are numbered, as pandas and R print them
        self.columns = _columns(self.header, body)

    def runs(self, rows: Iterable[Row]) -> Iterator[Iterable[Row]]:
        """The rows below the header, as they stand between blank ones, less those of any other table."""
        inside, self.other_tables = True, []
        for is_filled, run in itertools.groupby(itertools.islice(rows, self.start, None), any):
            head = list(itertools.islice(run, 4)) if is_filled else []
            if inside and head and any(cell in self._seen for cell in head[0] if cell):
                yield itertools.chain(head, run)  # noqa: B031 - the rest of it
                continue
            wide = [row for row in tidied(head) if filled(row) > 1 and not is_rule(row)]
            if wide and not inside:
                inside = wide[0] == self.header or self._goes_on(wide[0])
            elif wide and self._seen and self._is_another_header(wide):
                inside = False
                self.other_tables.append(clipped(", ".join(filter(None, wide[0])), 40))
            if inside and head:
                yield itertools.chain(head, run)  # noqa: B031 - the rest of it

    def _goes_on(self, row: Row) -> bool:
        return _numbers_in(row) in self._numbers and sum(cell in self._seen for cell in row if _is_word(cell)) > 1

    def _is_another_header(self, rows: Grid) -> bool:
        titles = [cell for cell in rows[0] if cell]
        if rows[0] == self.header or not all(_is_word(cell) and cell not in self._seen for cell in titles):
            return False
        return sum(map(hits, titles)) > 1 or any(_numbers_in(row) not in self._numbers for row in rows[1:2])


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_value(cell) and not DATE.match(cell)


def _numbers_in(row: Row) -> tuple[bool, ...]:
    return tuple(is_value(cell) for cell in row if cell)


def _header(rows: Grid) -> tuple[int, Row]:
    """Where the list starts, and the row above it that is most like titles. A list may have none."""
    wide = [(line, row) for line, row in enumerate(rows) if filled(row) > 1 and not is_rule(row)]
    typical = sorted(filled(row) for _, row in wide[:_TITLE_ROWS])[min(len(wide), _TITLE_ROWS) // 2] if wide else 0
    found: list[tuple[int, Row]] = []
    for at, (line, row) in enumerate(wide[:_TITLE_ROWS]):
        below = {cell for _, other in wide[at + 1 : at + 200] if other != row for cell in other}
        fresh = [cell for cell in row if _is_word(cell) and cell not in below]
        is_above_numbers = not any(_numbers_in(row)) and all(
            sum(_numbers_in(one)) > 1 for _, one in wide[at + 1 : at + 3]
        )
        if at + 1 < len(wide) and (
            is_above_numbers or len(fresh) == filled(row) or sum(map(hits, fresh)) > sum(map(is_value, row))
        ):
            found.append((line, row))
        elif filled(row) >= typical or (found and filled(found[-1][1]) >= typical):
            if not found:
                return line, []
            break
    if not found:
        return 0, []
    line, header = max(found, key=lambda one: (sum(map(hits, one[1])), min(filled(one[1]), typical), -one[0]))
    return line + 1, header


def _columns(header: Row, body: Grid) -> list[Column]:
    columns = []
    for place, cells in enumerate(itertools.zip_longest(*body, fillvalue="")):
        column = Column(header[place] if place < len(header) else "", place, list(cells))
        is_own_name = column.title and [title.casefold() for title in header].count(column.title.casefold()) == 1
        column.name = column.title if is_own_name else letter_of(place)
        if column.values and column.mostly(halves):
            columns += [_half(column, half) for half in (0, 1)]
        elif column.values:
            columns.append(column)
    return columns


def _half(whole: Column, half: int) -> Column:
    column = Column(f"{whole.title} {half + 1}", whole.place, [], half, f"{whole.name} {half + 1}")
    column.sample = list(map(column.part_of, whole.sample))
    return column
