"""The ways in which a log's other columns may give each row's result."""

import enum
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import Score, as_count, as_number, as_score, is_value
from zermelo.formats.sheets.columns import MISSING, Column
from zermelo.formats.sheets.outcome_words import DRAWN, LOST, WON, Wording, by_word, wording_of
from zermelo.formats.sheets.sides import Sides, oriented
from zermelo.formats.sheets.titles import Words
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact, clipped, whole

_NO_RESULT = MISSING | {"bye"}
_MOST = 30  # columns of numbers that are tried
_PLAIN_TITLE = (
    titles.WINS | titles.LOSSES | titles.RESULTS | titles.FILLERS | titles.SIDES | titles.FIRST | titles.SECOND
)
_RATES = titles.RATES - {"p"}  # which more often stands for a player


class Form(enum.Enum):
    MATCH = "a row is one match"
    COUNTS = "a row counts matches"
    SCORE = "a row has a score such as 2-1, which may be either"
    VALUE = "a row has a rate, a margin or a payoff"


class Rank(enum.IntEnum):
    """How sure it is that some columns are the result. A reading gives way to any of a higher rank."""

    GUESS, NUMBER, EVEN_NUMBER, VALUE, WORDS, RATE, RATES, POINTS, SCORE, OUTCOME, PLAIN_OUTCOME, COUNTS = range(12)


class Value(NamedTuple):
    """Its text is read later, with all the others."""

    text: str
    games: int | None = None
    mirror: str = ""  # the other side's


Result = Score | Value


@dataclass(frozen=True)
class Scoring:
    form: Form
    rank: Rank
    spelling: str  # after `result=`
    meaning: str
    columns: tuple[Column, ...]
    read: Callable[..., Result | None]  # from both names in lower case, and its columns' cells; None if there is none
    flipped: bool = False  # whether it speaks of the second side
    doubtful: bool = False  # whether it may as well do so


def scorings(sides: Sides, columns: list[Column], other_sides: list[Sides]) -> list[Scoring]:
    others = [one for one in columns if one not in sides.both]
    numbers = [one for one in others if one.numeric and not one.mostly(as_score)][:_MOST]
    values = [_value(column, sides, numbers) for column in numbers]
    found = [
        *_counts(sides, [one for one in others if one in numbers or len(one.values) == 1]),
        *(one for column in others if (one := _outcome(column, sides, other_sides))),
        *(_score(column, sides) for column in others if column.mostly(as_score)),
        *_points(sides, numbers),
        *values,
        *_both_rates([one for one in values if one.rank is Rank.RATE]),
    ]
    if sides.by_outcome:
        found.append(winner_first(sides, next((one for one in others if _marks_draws(one)), None)))
    repeats = [
        one
        for one in numbers
        if one.words and one.words <= titles.REPEATS | titles.FILLERS and one.words & titles.REPEATS
    ]
    return [_repeated(one, repeats[0]) if repeats and one.form is Form.MATCH else one for one in found]


def winner_first(sides: Sides, drawn: Column | None = None) -> Scoring:
    """`drawn` marks the rows in which neither won after all."""

    def read(_: str, __: str, mark: str = "") -> Result:
        return DRAWN if mark and by_word(mark.casefold()) in (WON, DRAWN) else WON

    meaning = f'"{sides.row.name}" won' + (f', unless "{drawn.name}" is marked' if drawn else "")
    return Scoring(Form.MATCH, Rank.PLAIN_OUTCOME, sides.row.name, meaning, (drawn,) if drawn else (), read)


def _marks_draws(column: Column) -> bool:
    return bool(column.words & titles.DRAWS) and all(map(by_word, column.values))


def _count(cell: str, column: Column) -> int:
    return int(cell) if cell.isdecimal() and len(cell) < 20 else whole(as_count(cell), column.name)


def _is_missing(*cells: str) -> bool:
    return all(cell.casefold() in MISSING for cell in cells)


def _repeated(scoring: Scoring, times: Column) -> Scoring:
    def read(*cells: str) -> Result | None:
        once = scoring.read(*cells[:-1])
        return Score(*(part * _count(cells[-1], times) for part in once)) if isinstance(once, Score) else None

    meaning = f'{scoring.meaning}, as often as "{times.name}" says'
    return replace(scoring, columns=(*scoring.columns, times), read=read, meaning=meaning)


def _speaks_of_second(column: Column, sides: Sides) -> bool:
    return (sides.side_of(column.words) == 1) != bool(column.words & titles.LOSSES and not column.words & titles.WINS)


def _outcome(column: Column, sides: Sides, other_sides: list[Sides]) -> Scoring | None:
    """A winner may be named by another pair of columns, as a player is beside each deck."""
    naming = [(pair, wording_of(column, pair)) for pair in (sides, *other_sides) if column not in pair.both]
    via, wording = next((one for one in naming if one[1] and (one[0] is sides or one[1].telling)), (sides, None))
    if wording is None or _has_other_numbers(column):
        return None
    words = column.words

    def read(first: str, second: str, cell: str, *names: str) -> Result | None:
        lower = cell.casefold()
        if names:
            first, second = map(str.casefold, names)
        if lower in _NO_RESULT:
            return None
        if found := wording.read(first, second, lower):
            return found
        raise InputError(f'the result "{clipped(cell)}" is neither side, nor a win, loss or draw.')

    by_number = words & {"winner", "victor"} and column.values <= {"0", "1"} and "0" not in sides.marks[0]
    return Scoring(
        Form.MATCH,
        _rank_of_outcome(column, via, wording),
        column.name,
        f'"{column.name}" gives {wording.meaning}',
        (column, *(() if via is sides else via.both)),
        read,
        flipped=_speaks_of_second(column, sides),
        doubtful=bool(by_number and len(column.values) == 2 and sides.side_of(words) is None),
    )


def _rank_of_outcome(column: Column, sides: Sides, wording: Wording) -> Rank:
    words = column.words
    if words & (titles.WINS | titles.LOSSES | titles.RESULTS) and not words & _RATES:
        return Rank.PLAIN_OUTCOME if words <= _PLAIN_TITLE | sides.row.words | sides.column.words else Rank.OUTCOME
    if wording.fit == 1 and words & titles.POINTS and _has_repeats(sides):
        return Rank.SCORE
    return Rank.WORDS if wording.telling and wording.fit > 0.9 and not words & titles.BEFORE_PLAY else Rank.GUESS


def _has_repeats(sides: Sides) -> bool:
    """Whether its rows look like single matches, by how many pairs come again."""
    pairs = list(zip(sides.row.sample, sides.column.sample))
    return 4 * len(set(pairs)) < 3 * len(pairs)


def _has_other_numbers(column: Column) -> bool:
    """Whether it holds more than a few codes for how a match ended."""
    has_scores = any(as_score(cell) and not by_word(cell) for cell in column.values)
    return has_scores or (column.numeric and len(column.values) > 4)


def _with(numbers: list[Column], wanted: Words) -> list[Column]:
    return [one for one in numbers if one.words & wanted and not one.words & (_RATES | titles.MARGINS)]


def _counts(sides: Sides, numbers: list[Column]) -> Iterator[Scoring]:
    """Wins and losses, each side's wins, or wins of games played; with any draws."""
    whole_numbers = [one for one in numbers if not one.numeric or one.mostly(_is_count)]
    drawn = next((one for one in _with(whole_numbers, titles.DRAWS) if one.numeric), None)
    decided = [one for one in _with(whole_numbers, titles.WINS | titles.LOSSES) if not one.words & titles.DRAWS]
    decided += [
        one for one in _with(whole_numbers, titles.GAMES) if sides.side_of(one.words) is not None and one not in decided
    ]
    won = [one for one in decided if not _speaks_of_second(one, sides)]
    lost = [one for one in decided if one not in won]
    marks = titles.WINS | titles.LOSSES | titles.FIRST | titles.SECOND | sides.marks[0] | sides.marks[1]
    pairs = [(one, other) for one in won for other in lost if one.words - marks == other.words - marks]
    for one, other in pairs or itertools.product(won[:1], lost[:1]):
        if one.numeric or other.numeric:
            yield counted(one, other, drawn)
    if len(decided) == 1 and decided[0].numeric and _has_mirrors(sides) and not decided[0].values <= {"0", "1"}:
        yield replace(_wins_alone(decided[0]), flipped=not won)
    totals = [one for one in _with(whole_numbers, titles.GAMES) if one not in decided and one is not drawn]
    for total in totals if not (won and lost) else ():
        if (
            decided
            and total.numeric
            and decided[0].numeric
            and not total.words & {"round", "id", "number", "no"}
            and _never_less(total, decided[0])
        ):
            yield replace(of_played(decided[0], total, drawn), flipped=not won)


def _is_count(cell: str) -> bool:
    return isinstance(as_count(cell), int)


def _has_mirrors(sides: Sides) -> bool:
    """Whether most pairs are listed from both sides."""
    pairs = set(zip(sides.row.sample, sides.column.sample))
    return 2 * sum(pair[::-1] in pairs for pair in pairs) > len(pairs)


def _wins_alone(won: Column) -> Scoring:
    def read(_: str, __: str, wins: str) -> Result | None:
        return None if _is_missing(wins) else Score(_count(wins, won), 0, 0)

    return Scoring(Form.COUNTS, Rank.WORDS, won.name, f'"{won.name}" counts wins over the other', (won,), read)


def _never_less(total: Column, part: Column) -> bool:
    pairs = [(as_count(one), as_count(other)) for one, other in zip(total.sample, part.sample)]
    fewer = sum(isinstance(one, int) and isinstance(other, int) and one < other for one, other in pairs)
    numbers_the_rows = len(total.values) == len(total.sample) and part.values <= {"0", "1"}
    return 2 * fewer < len(pairs) and not numbers_the_rows


def counted(won: Column, lost: Column, drawn: Column | None) -> Scoring:
    columns = (won, lost, *([drawn] if drawn else []))

    def read(_: str, __: str, wins: str, losses: str, draws: str = "") -> Result | None:
        if _is_missing(wins, losses, draws):
            return None
        return Score(_count(wins, won), _count(losses, lost), _count(draws, drawn) if drawn and draws else 0)

    meaning = ", ".join(f'"{one.name}" counts {what}' for one, what in zip(columns, ("wins", "losses", "draws")))
    return Scoring(Form.COUNTS, Rank.COUNTS, "+".join(one.name for one in columns), meaning, columns, read)


def of_played(won: Column, played: Column, drawn: Column | None) -> Scoring:
    def read(_: str, __: str, wins: str, games: str, draws: str = "") -> Result | None:
        if _is_missing(wins, games):
            return None
        mine, even = _count(wins, won), _count(draws, drawn) if drawn and draws else 0
        if mine + even > _count(games, played):
            raise InputError(f"{played.name} is {games}, which is fewer than were won or drawn.")
        return Score(mine, _count(games, played) - mine - even, even)

    meaning = f'"{won.name}" counts wins, of "{played.name}"' + (f', and "{drawn.name}" draws' if drawn else "")
    columns = (won, played, *([drawn] if drawn else []))
    return Scoring(Form.COUNTS, Rank.COUNTS, f"{won.name}/{played.name}", meaning, columns, read)


def _score(column: Column, sides: Sides) -> Scoring:
    def read(_: str, __: str, cell: str) -> Result | None:
        if (score := as_score(cell)) is None and cell.casefold() not in _NO_RESULT:
            raise InputError(f'{column.name} is "{clipped(cell)}", which is no score such as 2-1.')
        return score

    titled = column.words & (titles.RESULTS | titles.VALUES | titles.GAMES | titles.RATES | {"record"})
    rank = Rank.SCORE if titled else Rank.GUESS if column.words & titles.ASIDES else Rank.WORDS
    return Scoring(
        Form.SCORE,
        rank,
        column.name,
        f'"{column.name}" is the score',
        (column,),
        read,
        sides.side_of(column.words) == 1,
    )


def _points(sides: Sides, numbers: list[Column]) -> Iterator[Scoring]:
    """Each side's own number, of which the higher wins."""
    for one, other in itertools.combinations(numbers, 2):
        pair = oriented(one, other)
        marks = titles.FIRST | titles.SECOND | sides.marks[0] | sides.marks[1] | {"for"}
        if (
            (one.words ^ other.words) <= marks
            and one.words & other.words & titles.POINTS
            or one.words & titles.POINTS
            and pair.titled
        ):
            if not (one.words | other.words) & _RATES:
                yield higher_wins(*(pair.both[::-1] if sides.side_of(pair.row.words) == 1 else pair.both))


def higher_wins(mine: Column, theirs: Column) -> Scoring:
    def number(cell: str, column: Column) -> Exact:
        if (found := as_number(cell)) is None:
            raise InputError(f'{column.name} is "{clipped(cell)}", which is not a number.')
        return found

    def read(_: str, __: str, own: str, other: str) -> Result | None:
        return None if _is_missing(own, other) else by_margin(number(own, mine) - number(other, theirs))

    meaning = f'the higher of "{mine.name}" and "{theirs.name}" wins'
    return Scoring(Form.MATCH, Rank.POINTS, f"{mine.name}:{theirs.name}", meaning, (mine, theirs), read)


def by_margin(margin: Exact) -> Score:
    return WON if margin > 0 else LOST if margin < 0 else DRAWN


def _value(column: Column, sides: Sides, numbers: list[Column]) -> Scoring:
    is_rate = bool(column.words & _RATES) or column.mostly(lambda cell: cell.endswith("%"))
    totals = [
        one
        for one in _with(numbers, titles.GAMES - {"round", "set"})
        if one is not column and not one.words & (titles.WINS | titles.LOSSES | titles.DRAWS | {"id"})
    ]
    games = totals[:1] if is_rate else []

    def read(_: str, __: str, cell: str, played: str = "") -> Result | None:
        if _is_missing(cell) or cell.casefold() == "nan":
            return None
        if not is_value(cell):
            raise InputError(f'{column.name} is "{clipped(cell)}", which is not a number.')
        return Value(cell, _count(played, games[0]) if played else None)

    meaning = f'"{column.name}" is what the first side gets' + (f', over "{games[0].name}" games' if games else "")
    rank = _rank_of_value(column, sides, is_rate)
    return Scoring(Form.VALUE, rank, column.name, meaning, (column, *games), read, _speaks_of_second(column, sides))


def _rank_of_value(column: Column, sides: Sides, is_rate: bool) -> Rank:
    words = column.words
    own_words = words - titles.RATES - titles.FILLERS - titles.SIDES - titles.FIRST - titles.SECOND - sides.marks[0]
    if is_rate and own_words - sides.marks[1] <= titles.WINS | titles.LOSSES | titles.RESULTS | titles.VALUES:
        return Rank.RATE
    if words & (titles.VALUES | titles.RESULTS):
        return Rank.VALUE
    if not words or words & (titles.ASIDES | titles.GAMES | titles.WINS | titles.LOSSES | titles.DRAWS):
        return Rank.GUESS
    return Rank.EVEN_NUMBER if _mirrors_add_up(column, sides) else Rank.NUMBER


def _both_rates(rates: list[Scoring]) -> Iterator[Scoring]:
    """Each side's rate. They are a cell and its mirror, and what they leave over was drawn."""
    if len(rates) != 2 or rates[0].flipped == rates[1].flipped:
        return
    mine, theirs = sorted(rates, key=lambda one: one.flipped)

    def read(first: str, second: str, other: str, *own: str) -> Result | None:
        value, mirror = mine.read(first, second, *own), theirs.read(first, second, other)
        return value._replace(mirror=mirror.text) if isinstance(value, Value) and isinstance(mirror, Value) else value

    meaning = f'{mine.meaning}, and "{theirs.spelling}" the second'
    spelling, columns = f"{mine.spelling}:{theirs.spelling}", (theirs.columns[0], *mine.columns)
    yield Scoring(Form.VALUE, Rank.RATES, spelling, meaning, columns, read)


def _mirrors_add_up(column: Column, sides: Sides) -> bool:
    values = dict(zip(zip(sides.row.sample, sides.column.sample), map(as_number, column.sample)))
    pairs = [(value, values.get((second, first))) for (first, second), value in values.items() if first < second]
    sums = [one + other for one, other in pairs if one is not None and other is not None]
    return len(sums) > 1 and len(set(sums)) == 1 and len(column.values) > 1
