"""Which two columns of a log say who met whom."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import is_value
from zermelo.formats.sheets.columns import MISSING, Column
from zermelo.formats.sheets.titles import Words

_ONLY_RESULTS = titles.WINS | titles.LOSSES | titles.DRAWS | {"true", "false", "yes", "no"}
_NOT_NAMES = titles.RESULTS | titles.RATES - {"p"} | titles.VALUES | {"elo", "rating", "win", "won", "rank", "odd"}
_MOST = 40  # columns of names that are tried against each other


@dataclass(frozen=True)
class Sides:
    row: Column
    column: Column

    @property
    def both(self) -> tuple[Column, Column]:
        return self.row, self.column

    @cached_property
    def marks(self) -> tuple[Words, Words]:
        """The words that tell the two titles apart, such as `home` and `away`."""
        return self.row.words - self.column.words, self.column.words - self.row.words

    def side_of(self, words: Words) -> int | None:
        """Which side some words speak of: by the titles' own marks, or else by the usual ones."""
        own = [mark & (titles.FIRST | titles.SECOND | {"0"}) for mark in self.marks]
        for first, second in (own, self.marks, (titles.FIRST - titles.WINS, titles.SECOND - titles.LOSSES)):
            if bool(words & first) != bool(words & second):
                return 0 if words & first else 1
        return None

    @cached_property
    def titled(self) -> bool:
        """Whether the titles are of two sides of one thing, as `deck 1` and `deck 2` are, or `deck` and `versus`."""
        first, second = self.marks
        if not first and not second:
            return bool(self.row.words)
        if ([*first], [*second]) == (["0"], ["1"]):
            return True
        if not second or not second <= titles.SECOND:
            return False
        is_only_the_other = second == self.column.words and not second <= {"2", "b"}
        return first <= titles.FIRST or (is_only_the_other and bool(first & titles.SIDES or self.overlap))

    @cached_property
    def by_outcome(self) -> bool:
        """Whether one column is the winners' and the other the losers'."""
        return bool(self.marks[0] & titles.WINS and self.marks[1] & titles.LOSSES)

    @cached_property
    def overlap(self) -> float:
        """The share of the shorter list of names that is in the other too."""
        return len(self.row.values & self.column.values) / min(len(self.row.values), len(self.column.values))

    @cached_property
    def are_decks(self) -> bool:
        row, column = (bool(one.words & titles.DECKS) for one in self.both)
        return self.titled and row and (column or self.overlap > 0)

    @cached_property
    def are_filled(self) -> bool:
        """Whether most rows have a word in both, which a chart's columns have only in its header."""
        rows = zip(self.row.sample, self.column.sample)
        named = sum(all(cell.casefold() not in MISSING and not is_value(cell) for cell in row) for row in rows)
        return 3 * named >= 2 * len(self.row.sample)

    @cached_property
    def repeats(self) -> bool:
        """Whether one of the columns mostly says the other again, as a winner's does."""
        same = sum(one == other for one, other in zip(self.row.sample, self.column.sample))
        return 4 * same > 3 * len(self.row.sample)


def oriented(one: Column, other: Column) -> Sides:
    """The side that its title marks as the first is the row, wherever it stands."""
    sides = Sides(one, other)
    first, second = sides.marks
    backwards = (first & titles.SECOND and not second & titles.SECOND) or ([*first], [*second]) == (["1"], ["0"])
    return Sides(other, one) if backwards else sides


def possible_sides(columns: list[Column]) -> Iterator[Sides]:
    """Pairs of columns that draw on one set of names, or whose titles say that they are the sides."""
    worded = [one for one in columns if one.wordy and not one.numeric and not one.values <= _ONLY_RESULTS][:_MOST]
    for one, other in itertools.combinations(worded, 2):
        sides = oriented(one, other)
        if sides.titled or (sides.are_filled and ((sides.overlap and not sides.repeats) or len(worded) == 2)):
            yield sides

    # Names can be numbers, but only the titles can tell.
    named = titles.SIDES | {"row", "column", "winner", "loser", "opponent", "versu"}
    numbered = [
        one for one in columns if one.words & named and not one.words & _NOT_NAMES and one.mostly(str.isdecimal)
    ]
    for one, other in itertools.combinations(numbered[:_MOST], 2):
        sides = oriented(one, other)
        if sides.titled and (one.words | other.words) <= named | titles.FIRST | titles.SECOND | {"id", "0"}:
            yield sides
