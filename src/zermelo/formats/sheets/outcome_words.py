"""A column that says how each match ended: by the winner's name, by a side, or in a word."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import Score
from zermelo.formats.sheets.columns import MISSING, Column
from zermelo.formats.sheets.sides import Sides
from zermelo.formats.sheets.titles import words_of

WON, LOST, DRAWN = Score(1, 0, 0), Score(0, 1, 0), Score(0, 0, 1)
_HALF = "\N{VULGAR FRACTION ONE HALF}"
_DRAWS = ("0.5", "0,5", ".5", "1/2", _HALF, "1/2-1/2", f"{_HALF}-{_HALF}", "0.5-0.5", "=", "x", "stalemate", "even")
_WORDS = {
    **dict.fromkeys((*titles.WINS, "wins", "1", "1.0", "+1", "1-0", "true", "yes", "y"), WON),
    **dict.fromkeys((*titles.LOSSES, "loses", "0", "0.0", "-1", "-1.0", "0-1", "false", "no", "n"), LOST),
    **dict.fromkeys((*titles.DRAWS, *_DRAWS, "none", "nobody", "neither", "both"), DRAWN),
}
_PLAIN_WORDS = titles.WINS | titles.LOSSES | titles.DRAWS
_SIGNS = {"1": WON, "+1": WON, "-1": LOST, "0": DRAWN}

Reader = Callable[[str, str, str], Score | None]  # from both names and the cell, all in lower case


class Wording(NamedTuple):
    read: Reader
    meaning: str
    telling: bool  # whether such cells are a result whatever their title
    fit: float = 1  # the share of the rows that it makes sense of


@functools.lru_cache(maxsize=1024)
def by_word(cell: str) -> Score | None:
    """A remark may follow, as in `tie (both bad)`."""
    first_word = cell.replace("(", " ").replace(",", " ").split()[0]
    return _WORDS.get(cell.replace("\N{EN DASH}", "-").replace(" ", "")) or (
        _WORDS[first_word] if first_word in _PLAIN_WORDS and "(" in cell else None
    )


def _by_name(first: str, second: str, cell: str) -> Score | None:
    name = cell if cell in (first, second) else cell.removesuffix(" wins").removesuffix(" won")
    return WON if name == first else LOST if name == second else by_word(cell)


def _by_side(sides: Sides) -> Reader:
    usual = titles.FIRST | titles.SECOND | titles.SIDES | titles.WINS | sides.row.words | sides.column.words
    initials = [
        {word[0] for word in mark if word.isalpha() and word in titles.FIRST | titles.SECOND} for mark in sides.marks
    ]

    def read(_: str, __: str, cell: str) -> Score | None:
        cell = cell.removesuffix(".0")
        if (cell in initials[0]) != (cell in initials[1]):
            return WON if cell in initials[0] else LOST
        side = sides.side_of(words_of(cell)) if words_of(cell) <= usual and cell[0] != "-" else None
        if side is not None:
            return (WON, LOST)[side]
        return DRAWN if cell in ("0", "-1") or by_word(cell) is DRAWN else None

    return read


def wording_of(column: Column, sides: Sides) -> Wording | None:
    """The way of reading the column that makes sense of the most rows, if that is at least half of them."""
    by_side = Wording(_by_side(sides), "the side that won", telling=False)
    plain = {cell.removesuffix(".0") for cell in column.values}
    numbered_from_zero = "0" in sides.marks[0] and bool(column.words & {"winner", "victor"})
    wordings = [
        Wording(lambda *cells: by_word(cells[2]), "how the first side did", bool(column.values & _PLAIN_WORDS)),
        Wording(_by_name, "the winner", telling=not column.numeric),
        by_side,
    ]
    if column.numeric and not column.words & (titles.RESULTS | {"winner", "victor", "winning", "loser"}):
        wordings.pop()  # 2 wins are not side 2
    if numbered_from_zero:
        wordings.insert(0, by_side)
    elif "-1" in plain and plain <= set(_SIGNS):
        return Wording(lambda *cells: _SIGNS.get(cells[2].removesuffix(".0")), "1 for a win, 0 for a draw", False)
    elif (
        not column.numeric
        and not column.values <= _PLAIN_WORDS
        or column.values <= sides.row.values | sides.column.values
    ):
        wordings[:2] = wordings[1::-1]  # an option may be called W, D or 1

    lower = ([cell.casefold() for cell in one.sample] for one in (*sides.both, column))
    rows = [row for row in zip(*lower) if row[2] not in MISSING]
    counts = [sum(wording.read(*row) is not None for row in rows) for wording in wordings]
    if not rows or 2 * max(counts) < len(rows):
        return None
    return wordings[counts.index(max(counts))]._replace(fit=max(counts) / len(rows))
