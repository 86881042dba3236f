"""A sheet as rows of text, whatever kind of file it came from."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

Row = list[str]
Grid = list[Row]
HEAD = SPREAD = 600  # rows of a sample: the first ones, and as many from all over the rest
_NO_CELLS: Row = []  # one list for all the empty rows, of which there may be a million
_RULE = re.compile(r"[-=+:|~ \u2500-\u257f]*(?:[-=\u2500-\u257f]{3}|[-=]\+[-=])[-=+:|~ \u2500-\u257f]*")


@dataclass
class Sheet:
    """A log may have a million rows, so they are not kept: each call of `rows` reads them again, untidied."""

    path: str
    rows: Callable[[], Iterable[Row]]
    sample: Grid  # tidy
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    # Each different row from some place on, with its count. None where that would be no quicker, or would lose order.
    counted_from: Callable[[int], Iterable[tuple[Row, int]] | None] = lambda _: None

    @classmethod
    def of(cls, path: str, rows: Grid, encoding: str | None = None) -> "Sheet":
        rest = list(filter(None, rows[HEAD:]))
        return cls(path, lambda: rows, tidied(rows[:HEAD] + rest[:: len(rest) // SPREAD + 1]), encoding)

    def grid(self) -> Grid:
        """Every row, at its place in the file."""
        return tidied(self.rows())


@functools.lru_cache(maxsize=1 << 16)
def tidy(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\ufeff\x1a]", "", unicodedata.normalize("NFC", cell)).split())
    return re.sub(r"^'(?=[-+=@\d])", "", cell)  # the apostrophe that makes a spreadsheet keep text as text


def tidied(rows: Iterable[Row]) -> Grid:
    return [list(map(tidy, row)) if row else _NO_CELLS for row in rows]


def filled(row: Row) -> int:
    return len(row) - row.count("")


def is_rule(row: Iterable[str]) -> bool:
    """Whether it is a line that is drawn across a table."""
    return _RULE.fullmatch(" ".join(row)) is not None


def letter_of(place: int) -> str:
    """A column's name in a spreadsheet."""
    before, last = divmod(place, 26)
    return (letter_of(before - 1) if before else "") + chr(ord("A") + last)
