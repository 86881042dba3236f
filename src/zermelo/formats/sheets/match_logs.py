"""Adds up a log's rows by pair, in one pass that keeps none of them."""

import itertools
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from zermelo.formats.sheets.cells import ERROR
from zermelo.formats.sheets.columns import MISSING, Column, Listing
from zermelo.formats.sheets.grids import Row, is_rule, tidy
from zermelo.formats.sheets.roles import Roles
from zermelo.formats.sheets.scorings import Form
from zermelo.model.errors import InputError, listed

_NOBODY = MISSING | {"bye", "(bye)", "-bye-", "*bye*", "* bye *", "[bye]"}
_TOTALS = re.compile(r"(grand )?totals?:?|sum|average", re.I)
_BATCH, _MOST_KEPT = 256, 1 << 18  # rows; different rows
Cells = tuple[str, ...]
Named = tuple[str, str]
Record = tuple[Any, Any, Any]  # won, lost and drawn


@dataclass
class Tally:
    """What each pair did. A name is its first spelling; case does not count."""

    names: dict[str, str] = field(default_factory=dict)
    totals: dict[Named, Record] = field(default_factory=dict)  # where the results add up
    results: dict[Named, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))  # where they may not
    notes: list[str] = field(default_factory=list)


class _Tidy(dict[str, str]):
    """A column's cells, each tidied once."""

    def __init__(self, column: Column) -> None:
        self._column = column

    def __missing__(self, cell: str) -> str:
        if len(self) > _MOST_KEPT:
            self.clear()
        self[cell] = text = self._column.part_of(tidy(cell))
        return text


class LogReader:
    def __init__(self, listing: Listing, roles: Roles) -> None:
        self._listing, self._scoring = listing, roles.scoring
        self._columns = (*roles.sides.both, *roles.scoring.columns)
        self._tidy = list(map(_Tidy, self._columns))
        self._adds_up = roles.scoring.form in (Form.MATCH, Form.COUNTS)
        self._pick = operator.itemgetter(*(one.place for one in self._columns))
        self._padding = [""] * (1 + max(one.place for one in self._columns))
        self._titles = self._pick(listing.header + self._padding)
        self._tally, self._passed_over = Tally(), Counter[str]()

    def tally(self) -> Tally:
        for cells, count in self._different_rows():
            try:
                if reason := self._add(cells, count):
                    self._passed_over[reason] += count
            except InputError as error:
                raise InputError(f"{self._listing.sheet.path}, row {self._line_of(cells)}: {error}") from None
        if not self._tally.results and not self._tally.totals:
            raise InputError(f"{self._listing.sheet.path} has no row with two sides and a result.")
        self._tally.notes += self._notes()
        return self._tally

    def _different_rows(self) -> Iterator[tuple[Cells, int]]:
        """Python looks at each different row once."""
        listing = self._listing
        if self._columns[0].heads_groups:
            self._tally.notes.append("A row with no first name has the one above it.")
            yield from self._filled_down()
            return
        if (counted := listing.sheet.counted_from(listing.start)) is not None:
            listing.other_tables.clear()
            yield from ((self._pick(row + self._padding), count) for row, count in counted)
            return
        rows, counts = itertools.chain.from_iterable(listing.runs(listing.sheet.rows())), Counter[Cells]()
        while batch := list(itertools.islice(rows, _BATCH)):
            if min(map(len, batch)) < len(self._padding):
                batch = [row + self._padding for row in batch]
            counts.update(map(self._pick, batch))
            if len(counts) > _MOST_KEPT:
                yield from counts.items()
                counts.clear()
        yield from counts.items()

    def _filled_down(self) -> Iterator[tuple[Cells, int]]:
        above = ""
        for row in itertools.chain.from_iterable(self._listing.runs(self._listing.sheet.rows())):
            first, second, *rest = self._pick(row + self._padding)
            above = first if first.strip() else above
            yield (above if second.strip() else first, second, *rest), 1

    def _add(self, cells: Cells, count: int) -> str | None:
        """Why the row is passed over, if it is and that is worth saying."""
        first, second, *rest = texts = list(map(operator.getitem, self._tidy, cells))
        tally, row, column = self._tally, first.casefold(), second.casefold()
        if row not in tally.names or column not in tally.names:
            if not any(texts) or tuple(map(tidy, cells)) == self._titles:
                return None
            if reason := self._no_match(texts):
                return reason
        result: Any = self._scoring.read(row, column, *rest)
        if result is None:
            return "row with no result (a draw has to say so)"

        pair = tally.names.setdefault(row, first), tally.names.setdefault(column, second)
        if self._adds_up:
            total = tally.totals.get(pair) or (0, 0, 0)
            tally.totals[pair] = (
                total[0] + count * result[0],
                total[1] + count * result[1],
                total[2] + count * result[2],
            )
        else:
            tally.results[pair][result] += count
        return None

    def _no_match(self, texts: Row) -> str | None:
        if is_rule(texts):
            return "rule line"
        if _TOTALS.fullmatch(texts[0]) or sum(map(bool, texts)) == 1 and len(texts) > 2:
            return "row of totals or remarks"
        if errors := [name for name in texts[:2] if ERROR.fullmatch(name)]:
            raise InputError(f'a name is the error "{errors[0]}".')
        return "bye or row with a name missing" if any(name.casefold() in _NOBODY for name in texts[:2]) else None

    def _line_of(self, cells: Cells) -> int:
        rows = enumerate(self._listing.sheet.rows(), 1)
        return next(line for line, row in rows if self._pick(row + self._padding) in (cells, ("", *cells[1:])))

    def _notes(self) -> list[str]:
        used = {one.place for one in self._columns}
        others = [f'"{one.name}"' for one in self._listing.columns if one.place not in used]
        parts = [f"the column{'s' if len(others) > 1 else ''} {listed(others, 12)}"] if others else []
        parts += [_counted(reason, count) for reason, count in self._passed_over.items()]
        parts += [f'a second table ("{titles}")' for titles in self._listing.other_tables[:3]]
        return [f"Passed over: {'; '.join(parts)}."] if parts else []


def _counted(reason: str, count: int) -> str:
    return f"{count:,} " + (reason if count == 1 else re.sub(r"\b(row|line|bye)\b", r"\1s", reason))
