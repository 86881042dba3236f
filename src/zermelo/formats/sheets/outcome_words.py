"""How a cell says who won a match: by the winner's name, by a side, or in a word."""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import Score
from zermelo.formats.sheets.columns import Column
from zermelo.formats.sheets.scorings import DRAWN, LOST, NO_RESULT, WON
from zermelo.formats.sheets.sides import Sides
from zermelo.formats.sheets.titles import words_of

_TELLING = {
    **dict.fromkeys(
        "w win wins won winner victory victoria vitória victoire sieg vittoria победа 勝ち 勝 胜".split(), WON
    ),
    **dict.fromkeys(
        "l loss lost lose loses loser defeat derrota défaite niederlage sconfitta поражение 負け 負 负".split(), LOST
    ),
    **dict.fromkeys(
        "d t draw drawn drew tie tied empate nul unentschieden remis pareggio ничья 引き分け 平".split(), DRAWN
    ),
}
_WORDS = {
    **_TELLING,
    **dict.fromkeys("1 +1 1-0 true yes y ✅ ✓ ✔ ⭕ ○".split(), WON),
    **dict.fromkeys("0 -1 0-1 false no n ❌ ✗ ✘".split(), LOST),
    **dict.fromkeys("0.5 0,5 .5 1/2 ½ 1/2-1/2 ½-½ 0.5-0.5 = x stalemate even none nobody neither both".split(), DRAWN),
}
_SIGNS = {"1": WON, "+1": WON, "-1": LOST, "0": DRAWN}
_NO_WINNER = {"0", "-1"}  # among names or sides
_DRAW = re.compile(r"\b(draw|drawn|tie|tied)\b|^both[ _-]?(bad|good)|^[a-z]=[a-z]$")
_WON_IT = re.compile(r" (won|wins|win|defeats|defeated|beats|beat)\b")

Reader = Callable[[str, str, str], Score | None]  # from both names and the cell, all in lower case


class Wording(NamedTuple):
    read: Reader
    meaning: str
    telling: bool  # whether such cells are a result whatever their title
    fit: float = 1  # the share of the rows that it makes sense of


@functools.lru_cache(maxsize=1024)
def by_word(cell: str) -> Score | None:
    """A remark may follow, as in `win (forfeit)`."""
    word = re.sub("[ \N{VARIATION SELECTOR-16}\\[\\]]", "", cell.replace("\N{EN DASH}", "-")).removesuffix(".0")
    return _WORDS.get(word) or _TELLING.get(word.partition("(")[0]) or (DRAWN if _DRAW.search(cell) else None)


def _by_name(first: str, second: str, cell: str) -> Score | None:
    if cell in (first, second):
        return WON if cell == first else LOST
    for name, result in sorted([(first, WON), (second, LOST)], key=lambda one: -len(one[0])):
        if cell.startswith(name) and _WON_IT.match(cell, len(name)):
            return result
    found = DRAWN if cell in _NO_WINNER else by_word(cell)
    return found if found is DRAWN or cell in _TELLING else None


def _by_side(sides: Sides, cells: set[str]) -> Reader:
    """`H` may stand for `home`, and `Red` for `R`. Red and blue are in no fixed order."""
    marks = titles.FIRST | titles.SECOND
    usual = (marks - {"red", "blue"}) | titles.SIDES | titles.WINS | sides.row.words | sides.column.words
    initials = [
        {word[0] for word in mark if word.isalpha() and (word in marks or len(word) == 1)} for mark in sides.marks
    ]
    by_initial = all(any(cell[0] in own for cell in cells & marks) for own in initials)

    @functools.lru_cache(maxsize=256)
    def side_named(cell: str) -> Score | None:
        cell = re.sub(r"\.0$|(?<=^[a-z])(\+\w+\.?\w*|>+[a-z])$", "", cell)  # `B+R` in Go, and `A>B`
        letter = cell[0] if by_initial and cell in marks else cell
        if (letter in initials[0]) != (letter in initials[1]):
            return WON if letter in initials[0] else LOST
        side = (
            sides.side_of(words_of(cell)) if words_of(cell) <= usual and cell[:1] != "-" and "." not in cell else None
        )
        if side is not None:
            return (WON, LOST)[side]
        return DRAWN if cell in (*_NO_WINNER, "1.5") or by_word(cell) is DRAWN else None

    return lambda _, __, cell: side_named(cell)


def _wordings(column: Column, sides: Sides) -> list[Wording]:
    """Those that the column's title allows, the likeliest first."""
    codes = {cell.removesuffix(".0") for cell in column.values}
    by_words = Wording(lambda *cells: by_word(cells[2]), "how the first side did", bool(codes & _TELLING.keys()))
    by_name = Wording(_by_name, "the winner", telling=not column.numeric or len(codes) > 3)
    by_side = Wording(_by_side(sides, codes), "the side that won", telling=not column.numeric)
    names = sides.row.values | sides.column.values
    if not column.numeric:
        are_words = codes <= _WORDS.keys() and any(by_word(code) is not DRAWN for code in codes - names)
        return [by_words, by_name, by_side] if are_words else [by_name, by_words, by_side]
    if codes - _NO_WINNER <= names and not sides.row.wordy:
        return [by_name]
    if "0" in sides.marks[0] and column.words & titles.WINNERS:
        return [by_side]
    if "-1" in codes and codes <= _SIGNS.keys():
        return [Wording(lambda *cells: _SIGNS.get(cells[2].removesuffix(".0")), "1 for a win, 0 for a draw", False)]
    counts_wins = column.words & (titles.WINS | titles.LOSSES) and not column.words & (titles.WINNERS | {"loser"})
    return [by_words] if counts_wins else [by_words, by_side]  # 2 wins are not side 2


def wording_of(column: Column, sides: Sides) -> Wording | None:
    """The way of reading the column that makes sense of the most rows, if that is at least half of them."""
    lower = ([cell.casefold() for cell in one.sample] for one in (*sides.both, column))
    rows, wordings = [row for row in zip(*lower) if row[2] not in NO_RESULT], _wordings(column, sides)
    results = [[wording.read(*row) for row in rows] for wording in wordings]
    counts = [len(rows) - own.count(None) for own in results]
    best = counts.index(max(counts))
    is_all_drawn = len(rows) > 3 and not {WON, LOST} & {*results[best]} and not column.words & titles.WINNERS
    if not rows or 2 * counts[best] < len(rows) or is_all_drawn:
        return None
    is_one_sided = len(rows) > 10 and len({*results[best]}) == 1
    return wordings[best]._replace(fit=counts[best] / len(rows), telling=wordings[best].telling and not is_one_sided)
