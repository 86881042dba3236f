"""The scorings in which a row is one match, and says who won it."""

from collections.abc import Iterator
from dataclasses import replace

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import DATE, Score, as_score
from zermelo.formats.sheets.columns import Column
from zermelo.formats.sheets.count_columns import count_in
from zermelo.formats.sheets.outcome_words import Wording, by_word, wording_of
from zermelo.formats.sheets.scorings import DRAWN, LOST, NO_RESULT, WON, Form, Rank, Result, Scoring
from zermelo.formats.sheets.sides import Sides
from zermelo.model.errors import InputError
from zermelo.model.numbers import clipped

_OF_A_RESULT = titles.WINS | titles.LOSSES | titles.RESULTS
_PLAIN = _OF_A_RESULT | titles.FILLERS | titles.SIDES | titles.FIRST | titles.SECOND | {"id"}
_TICKS = {"x", "y", "yes", "✓", "✔", "✅", "*"}
_REPEATS = ("count", "times", "n", "frequency", "occurrences")


def outcomes(sides: Sides, columns: list[Column], other_sides: list[Sides]) -> list[Scoring]:
    found = [scoring for column in columns if (scoring := _outcome(column, sides, other_sides))]
    found += _ticked(columns)
    if sides.by_outcome:
        drawn = (one for one in columns if one.words <= titles.DRAWS | {"is"} and all(map(by_word, one.values)))
        found.append(winner_first(sides, next((one for one in drawn if one.words), None)))
    times = next((one for one in columns if one.title.casefold() in _REPEATS and one.numeric), None)
    return [_repeated(one, times) for one in found] if times else found


def winner_first(sides: Sides, drawn: Column | None = None) -> Scoring:
    """`drawn` marks the rows in which neither won after all."""

    def read(_: str, __: str, mark: str = "") -> Result:
        return DRAWN if mark and by_word(mark.casefold()) in (WON, DRAWN) else WON

    meaning = f'"{sides.row.name}" won' + (f', unless "{drawn.name}" is marked' if drawn else "")
    rank = Rank.WORDS if sides.row.words & titles.DRAWS else Rank.PLAIN_OUTCOME  # points tell the ties of `Winner/tie`
    return Scoring(Form.MATCH, rank, sides.row.name, meaning, (drawn,) if drawn else (), read)


def _repeated(scoring: Scoring, times: Column) -> Scoring:
    def read(*cells: str) -> Result | None:
        once = scoring.read(*cells[:-1])
        return Score(*(part * count_in(cells[-1], times) for part in once)) if isinstance(once, Score) else None

    meaning = f'{scoring.meaning}, as often as "{times.name}" says'
    return replace(scoring, columns=(*scoring.columns, times), read=read, meaning=meaning)


def _outcome(column: Column, sides: Sides, other_sides: list[Sides]) -> Scoring | None:
    """A winner may be named by another pair of columns, as a player is beside each deck."""
    if any(as_score(cell) and not by_word(cell) for cell in column.values):
        return None
    naming = [
        (pair, found)
        for pair in (sides, *other_sides)
        if column not in pair.both and (found := wording_of(column, pair))
    ]
    naming = [(pair, found) for pair, found in naming if pair is sides or found.telling]
    if not naming:
        return _unreadable(column)
    via, wording = max(naming, key=lambda one: one[1].fit)
    if column.numeric and len(column.values) > 4 and not wording.telling:
        return None

    def read(first: str, second: str, cell: str, *names: str) -> Result | None:
        lower = cell.casefold()
        if names:
            first, second = map(str.casefold, names)
        if lower in NO_RESULT:
            return None
        if (found := wording.read(first, second, lower)) is None and "bye" not in lower.split():
            raise InputError(_unknown(cell))
        return found

    is_an_index = column.words & titles.WINNERS and column.values == {"0", "1"} and "0" not in sides.marks[0]
    is_doubtful = bool(is_an_index and sides.side_of(column.words) is None)
    if is_doubtful:
        meaning = f'a 1 in "{column.name}" is a win for the first side'
    else:
        meaning = f'"{column.name}" gives {"the loser" if "loser" in column.words else wording.meaning}'
    return Scoring(
        Form.MATCH,
        _rank(column, via, wording),
        column.name,
        meaning,
        (column, *(() if via is sides else via.both)),
        read,
        flipped=sides.speaks_of_second(column),
        doubtful=is_doubtful,
    )


def _unknown(cell: str) -> str:
    date = " A spreadsheet may have turned a score such as 2-1 into a date." if DATE.match(cell) else ""
    return f'the result "{clipped(cell)}" is neither side, nor a word such as win, loss or draw.{date}'


def _unreadable(column: Column) -> Scoring | None:
    """A column that is titled as the result keeps any lesser one from being taken for it."""
    is_plain = column.words & (_OF_A_RESULT | {"score"}) and column.words <= _PLAIN | {"score", "type"}
    if column.numeric or not is_plain:
        return None

    def read(_: str, __: str, cell: str) -> None:
        if cell.casefold() not in NO_RESULT:
            raise InputError(_unknown(cell))

    return Scoring(Form.MATCH, Rank.VALUE, column.name, "", (column,), read)


def _rank(column: Column, sides: Sides, wording: Wording) -> Rank:
    words = column.words
    if words & titles.BEFORE_PLAY and not words <= _PLAIN or words <= titles.BEFORE_PLAY and words:
        return Rank.UNLIKELY
    if words & _OF_A_RESULT and not words & titles.RATES:
        if words <= _PLAIN | sides.row.words | sides.column.words:
            return Rank.PLAIN_OUTCOME
        return Rank.OUTCOME if wording.fit > 0.9 and not (column.numeric and words & {"w", "l"}) else Rank.UNLIKELY
    if wording.fit == 1 and words and words <= titles.POINTS and sides.meet_again:
        return Rank.SCORE
    if words & titles.ASIDES or wording.fit <= 0.9:
        return Rank.UNLIKELY
    return Rank.WORDS if wording.telling else Rank.GUESS


def _ticked(columns: list[Column]) -> Iterator[Scoring]:
    """A column for wins and one for losses, with a mark in one of them."""
    marked = [one for one in columns if one.words and one.values <= _TICKS]
    won, lost, drawn = (
        next((one for one in marked if one.words <= kind), None) for kind in (titles.WINS, titles.LOSSES, titles.DRAWS)
    )

    def read(_: str, __: str, *marks: str) -> Result | None:
        results = [result for result, mark in zip((WON, LOST, DRAWN), marks) if mark]
        if len(results) > 1:
            raise InputError("more than one result is marked.")
        return results[0] if results else None

    if won and lost:
        own = (won, lost, *([drawn] if drawn else []))
        spelling = "+".join(one.name for one in own)
        yield Scoring(Form.MATCH, Rank.COUNTS, spelling, f"a mark in {spelling} gives the result", own, read)
