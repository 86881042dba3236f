"""A block whose cells are scores or records, such as 6-4, as numbers and counts of matches."""

import re
from collections import Counter
from fractions import Fraction
from typing import Any

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.cells import Score, has_draws_second
from zermelo.formats.sheets.scorings import by_margin
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact, plain
from zermelo.model.readings import Pair

Matches = dict[Pair, tuple[int, int, int]]
_RECORD = re.compile(r"\d ?[-/] ?\d+ ?[-/] ?\d|\(|[a-z]$")  # written as only a count of matches is


def in_order(block: Block, values: list[list[Any]]) -> list[list[Any]]:
    """Three numbers are won, lost and drawn, unless the corner or the mirror cells show that draws stand second."""
    pairs = [(one, other) for row, mirrors in zip(values, zip(*values)) for one, other in zip(row, mirrors)]
    pairs = [pair for pair in pairs if all(isinstance(one, Score) for one in pair) and len(values) == block.width]
    usual = sum(one == (other.lost, other.won, other.drawn) for one, other in pairs)
    if not has_draws_second(block.corner) and sum(one == other[::-1] for one, other in pairs) <= usual:
        return values
    block.notes.append("A cell is won-drawn-lost.")
    return [[one.draws_second() if isinstance(one, Score) else one for one in row] for row in values]


def as_records(block: Block, values: list[list[Any]], cells: str | None) -> list[list[Any]] | None:
    """For a grid in which a cell and its mirror are different matches: each pair's wins, losses and draws in all."""
    corner, given = titles.words_of(block.corner), [one for row in values for one in row if one is not None]
    if all(type(one) is int and one >= 0 for one in given):
        if cells != "wins" and (cells or not (corner & titles.WINNERS and corner & titles.LOSSES or corner == {"win"})):
            return None
        block.notes.append("A cell counts the row's wins over the column. (--cells number takes it for a payoff.)")
        scores = [[Score(one or 0, 0, 0) for one in row] for row in values]
    elif cells == "wins":
        raise InputError(f"--cells wins needs whole numbers from 0 up, and {block.path} has other cells.")
    elif all(isinstance(one, Score) for one in given) and (
        cells == "pair" or (not cells and corner >= {"home", "away"})
    ):
        block.notes.append("Each cell is one match, which the higher score wins. (--cells score counts the games.)")
        scores = [[by_margin(one.won - one.lost) if one else Score(0, 0, 0) for one in row] for row in values]
    else:
        return None
    return [
        [Score(one.won + other.lost, one.lost + other.won, one.drawn + other.drawn) for one, other in zip(row, mirrors)]
        for row, mirrors in zip(scores, zip(*scores))
    ]


def scored(
    block: Block, values: list[list[Any]], counting: bool = False
) -> tuple[list[list[Any]], Exact | None, Matches]:
    """The cells as numbers, what a cell and its mirror add up to, and the matches behind them.

    Scores with one total, such as 6-4, are a chart out of that total. Any others count matches.
    """
    is_square = len(values) == block.width
    scores = {(i, j): one for i, row in enumerate(values) for j, one in enumerate(row) if isinstance(one, Score)}
    totals = Counter[Exact](
        score.games for (i, j), score in scores.items() if score.games and (i != j or not is_square)
    )
    ((total, agreeing),) = totals.most_common(1) or [(0, 0)]

    are_whole = all(part.denominator == 1 for score in scores.values() for part in score)
    has_records = any(_RECORD.search(text) for row in block.cells for text in row)
    counting = are_whole and (counting or has_records or agreeing < 0.75 * totals.total())
    if counting:
        _refuse_plain_numbers(block, values)
    else:
        _note_the_scaled(block, scores, total)

    unit = 1 if counting else total
    numbers = [[None if counting else one for one in row] for row in values]
    for (i, j), score in scores.items():
        numbers[i][j] = (score.won + Fraction(score.drawn, 2)) * unit / score.games if score.games else None

    # A total of 10 or 100 is a scale. Any other is how many games each pair played.
    are_all_alike = agreeing == totals.total() and len(scores) == sum(one is not None for row in values for one in row)
    are_games = counting or (are_whole and are_all_alike and total not in (10, 100))
    return numbers, unit, _matches(scores) if are_games and is_square else {}


def _refuse_plain_numbers(block: Block, values: list[list[Any]]) -> None:
    for i, row in enumerate(values):
        for j, one in enumerate(row):
            if i != j and one is not None and not isinstance(one, Score):
                raise InputError(f"{block.row(i)}: {plain(one)} is a plain number among counts of wins and losses.")


def _note_the_scaled(block: Block, scores: dict[Pair, Score], total: Exact) -> None:
    for (i, j), score in scores.items():
        if i != j and score.games not in (0, total):
            block.notes.append(
                f"{block.row(i)}: {plain(score.won)}-{plain(score.lost)} does not add up to {plain(total)}, so it "
                "was scaled."
            )


def _matches(scores: dict[Pair, Score]) -> Matches:
    """A cell and its mirror tell of the same matches, so the first stands."""
    matches: Matches = {}
    for (i, j), score in scores.items():
        won, lost, drawn = map(int, score)
        if i != j and score.games:
            matches.setdefault((min(i, j), max(i, j)), (won, lost, drawn) if i < j else (lost, won, drawn))
    return matches
