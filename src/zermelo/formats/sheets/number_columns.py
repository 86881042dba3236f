"""The scorings that measure: a score, each side's points, or a rate, margin or payoff."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import as_number, as_score, has_draws_second, is_value
from zermelo.formats.sheets.columns import Column
from zermelo.formats.sheets.count_columns import count_in, games_columns
from zermelo.formats.sheets.scorings import Form, Rank, Result, Scoring, Value, by_margin, has_no_result
from zermelo.formats.sheets.sides import Sides
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact, clipped

_MOST = 60  # columns of numbers that are tried
_TIME = re.compile(r"\d\d?:[0-5]\d")
_MARKS = titles.MARKS | {"for"}
_OF_A_SCORE = titles.WINS | titles.RESULTS | titles.VALUES | titles.GAMES | titles.RATES | {"record"}


def measures(sides: Sides, columns: list[Column]) -> list[Scoring]:
    scores = [one for one in columns if one.mostly(as_score)]
    numbers = [one for one in columns if one.numeric and one not in scores][:_MOST]
    values = [_value(column, sides, numbers) for column in numbers]
    rates = [one for one in values if one.rank is Rank.RATE]
    return [*(_score(column, sides) for column in scores), *_points(sides, numbers), *values, *_both_rates(rates)]


def _own_words(column: Column, sides: Sides) -> titles.Words:
    """Its title, less the words that only say whose it is."""
    return column.words - _MARKS - sides.marks[0] - sides.marks[1] - titles.SIDES - titles.FILLERS


def _score(column: Column, sides: Sides) -> Scoring:
    def read(_: str, __: str, cell: str) -> Result | None:
        if (score := as_score(cell)) is None and not has_no_result(cell):
            raise InputError(f'{column.name} is "{clipped(cell)}", which is no score such as 2-1.')
        return score.draws_second() if score and draws_second else score

    draws_second = has_draws_second(column.title)
    order = "won-drawn-lost" if draws_second else "won-lost-drawn"
    has_three = any(score.drawn for cell in column.values if (score := as_score(cell)))
    meaning = f'"{column.name}" is the score' + (f", {order}" if has_three else "")
    flipped = sides.side_of(column.words) == 1
    return Scoring(Form.SCORE, _rank_of_a_score(column, sides), column.name, meaning, (column,), read, flipped)


def _rank_of_a_score(column: Column, sides: Sides) -> Rank:
    if column.words & titles.ASIDES:
        return Rank.UNLIKELY
    if column.words & _OF_A_SCORE or has_draws_second(column.title):
        return Rank.SCORE
    is_of_a_side = len(column.words) > 1 and sides.side_of(column.words) is not None
    return Rank.UNLIKELY if is_of_a_side or column.mostly(_TIME.fullmatch) else Rank.WORDS


def _points(sides: Sides, numbers: list[Column]) -> Iterator[Scoring]:
    """Each side's own number. Two that have one title stand in the order that the sides do."""
    for one, other in itertools.combinations(numbers, 2):
        subject, owners = _own_words(one, sides), [sides.side_of(column.words) for column in (one, other)]
        is_one_thing = subject == _own_words(other, sides) and (one.title == other.title or owners[0] != owners[1])
        if not is_one_thing or subject & (
            titles.ASIDES | titles.RATES | titles.STRENGTHS | titles.WINS | titles.LOSSES
        ):
            continue
        backwards = (
            owners[0] == 1 or owners[1] == 0 or (owners[0] == owners[1] and sides.row.place > sides.column.place)
        )
        rank = Rank.POINTS if subject and subject <= titles.POINTS | titles.RESULTS else Rank.GUESS
        yield higher_wins(*((other, one) if backwards else (one, other)), rank=rank)


def higher_wins(mine: Column, theirs: Column, rank: Rank = Rank.POINTS) -> Scoring:
    def number(cell: str, column: Column) -> Exact:
        if (found := as_number(cell)) is None:
            raise InputError(f'{column.name} is "{clipped(cell)}", which is not a number.')
        return found

    def read(_: str, __: str, own: str, other: str) -> Result | None:
        return None if has_no_result(own, other) else by_margin(number(own, mine) - number(other, theirs))

    meaning = f'the first wins where "{mine.name}" is above "{theirs.name}"'
    return Scoring(Form.MATCH, rank, f"{mine.name}:{theirs.name}", meaning, (mine, theirs), read)


def _value(column: Column, sides: Sides, numbers: list[Column]) -> Scoring:
    is_rate = bool(column.words & (titles.RATES | {"mean"})) or column.mostly(lambda cell: cell.endswith("%"))
    games = games_columns([one for one in numbers if one is not column])[:1] if is_rate else []
    is_of_wins = is_rate and column.words & (titles.WINS | titles.LOSSES)
    drawn = [one for one in numbers if is_of_wins and one.words & titles.DRAWS and one.words & titles.RATES][:1]

    def read(_: str, __: str, cell: str, *others: str) -> Result | None:
        if has_no_result(cell):
            return None
        if not is_value(cell):
            raise InputError(f'{column.name} is "{clipped(cell)}", which is not a number.')
        if drawn and (rate := as_number(cell)) is not None and (draws := as_number(others[-1])):
            scored = Fraction(2 * rate + draws, 2)
            cell = f"{Decimal(scored.numerator) / scored.denominator:f}"
        return Value(cell, count_in(others[0], games[0]) if games and others[0] else None)

    flipped = sides.speaks_of_second(column)
    meaning = f'"{column.name}" is what the {"second" if flipped else "first"} side gets'
    meaning += f', over "{games[0].name}" games' if games else ""
    meaning += f', with half of "{drawn[0].name}"' if drawn else ""
    return Scoring(
        Form.VALUE, _rank(column, sides, is_rate), column.name, meaning, (column, *games, *drawn), read, flipped
    )


def _rank(column: Column, sides: Sides, is_rate: bool) -> Rank:
    subject = _own_words(column, sides) - titles.RATES - {"mean", "avg", "average"}
    if is_rate and subject <= titles.WINS | titles.LOSSES | titles.RESULTS | titles.VALUES:
        return Rank.RATE
    if subject & titles.ASIDES - {"turn", "round"} or subject & {"turn", "round"} and not subject & titles.VALUES:
        return Rank.UNLIKELY
    if subject & (titles.VALUES | titles.RESULTS):
        return Rank.VALUE
    if not subject or subject & (titles.GAMES | titles.WINS | titles.LOSSES | titles.DRAWS | titles.BEFORE_PLAY):
        return Rank.GUESS
    if len(column.values) == 1 < len(column.sample):
        return Rank.UNLIKELY
    if _mirrors_add_up(column, sides):
        return Rank.EVEN_NUMBER
    return Rank.GUESS if sides.meet_again or len(column.values) <= 2 < len(column.sample) else Rank.NUMBER


def _mirrors_add_up(column: Column, sides: Sides) -> bool:
    values = dict(zip(zip(sides.row.sample, sides.column.sample), map(as_number, column.sample)))
    pairs = [(value, values.get((second, first))) for (first, second), value in values.items() if first < second]
    sums = [one + other for one, other in pairs if one is not None and other is not None]
    return len(sums) > 1 and len(set(sums)) == 1 and len(column.values) > 1


def _both_rates(rates: list[Scoring]) -> Iterator[Scoring]:
    """Each side's rate. They are a cell and its mirror."""
    if len(rates) != 2 or rates[0].flipped == rates[1].flipped or rates[0].columns[1:] != rates[1].columns[1:]:
        return
    mine, theirs = sorted(rates, key=lambda one: one.flipped)

    def read(first: str, second: str, other: str, *own: str) -> Result | None:
        value, mirror = mine.read(first, second, *own), theirs.read(first, second, other, *own[1:])
        return value._replace(mirror=mirror.text) if isinstance(value, Value) and isinstance(mirror, Value) else value

    meaning = f'{mine.meaning}, and "{theirs.spelling}" the second'
    spelling, columns = f"{mine.spelling}:{theirs.spelling}", (theirs.columns[0], *mine.columns)
    yield Scoring(Form.VALUE, Rank.RATES, spelling, meaning, columns, read)
