"""Which two columns of a log say who met whom."""

import enum
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.cells import is_value
from zermelo.formats.sheets.columns import MISSING, Column
from zermelo.formats.sheets.titles import Words

_ONLY_RESULTS = titles.WINS | titles.LOSSES | titles.DRAWS | {"true", "false", "yes", "no"}
_OF_A_RESULT = titles.RESULTS | titles.WINS
_MOST = 60  # columns that are tried against each other


class Subject(enum.IntEnum):
    """What two columns name. A reading of a later kind is preferred."""

    DETAILS, UNTITLED, UNKNOWN, NAMES, DECKS = range(5)


@dataclass(frozen=True)
class Sides:
    row: Column
    column: Column
    marked: bool = False  # whether the words that tell the titles apart do so for other columns too

    @property
    def both(self) -> tuple[Column, Column]:
        return self.row, self.column

    @cached_property
    def marks(self) -> tuple[Words, Words]:
        """The words that tell the two titles apart, such as `home` and `away`."""
        return self.row.words - self.column.words, self.column.words - self.row.words

    def side_of(self, words: Words) -> int | None:
        """Which side some words speak of: by the titles' own marks, or else by the usual ones."""
        own = [mark & titles.MARKS for mark in self.marks]
        usual = (
            (titles.WINS, titles.LOSSES)
            if self.by_outcome
            else (titles.FIRST - titles.WINS, titles.SECOND - titles.LOSSES)
        )
        for first, second in (own, self.marks, usual):
            if bool(words & first) != bool(words & second):
                return 0 if words & first else 1
        return None

    def speaks_of_second(self, column: Column) -> bool:
        """Whether a column has the second side's wins, or the first side's losses."""
        of_losses = bool(column.words & titles.LOSSES and not column.words & titles.WINS)
        return of_losses if self.by_outcome and of_losses else (self.side_of(column.words) == 1) != of_losses

    @cached_property
    def titled(self) -> bool:
        """Whether the titles are of two sides of one thing, as `deck 1` and `deck 2` are, or `deck` and `versus`."""
        first, second = self.marks
        if not first and not second:
            return bool(self.row.words)
        if self.marked or ([*first], [*second]) == (["0"], ["1"]):
            return True
        if not second or not second <= titles.SECOND or bool(first & titles.WINS) != bool(second & titles.LOSSES):
            return False
        if first <= titles.FIRST | titles.PEOPLE and second != self.column.words:  # `player deck`, `opponent deck`
            return True
        is_only_the_other = second == self.column.words and not second <= {"2", "b"}
        return first <= titles.FIRST or (is_only_the_other and bool(first & titles.SIDES or self.overlap))

    @cached_property
    def subject(self) -> Subject:
        """People rank with what is unknown, which may be their decks."""
        shared = self.row.words & self.column.words
        words = (shared if shared or self.marked else self.row.words) - titles.MARKS - {"s"}
        if not self.titled:
            return Subject.UNTITLED
        if words & titles.DETAILS:
            return Subject.DETAILS
        if titles.names_decks(words) and (shared or self.overlap):
            return Subject.DECKS
        return Subject.NAMES if words <= titles.SIDES - titles.PEOPLE | {"id", "who"} else Subject.UNKNOWN

    @cached_property
    def by_outcome(self) -> bool:
        """Whether one column is the winners' and the other the losers'."""
        return bool(self.marks[0] & titles.WINS and self.marks[1] & titles.LOSSES)

    @cached_property
    def overlap(self) -> float:
        """The share of the shorter list of names that is in the other too."""
        return len(self.row.values & self.column.values) / min(len(self.row.values), len(self.column.values))

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.row.sample, self.column.sample))

    @cached_property
    def meet_again(self) -> bool:
        """Whether the rows look like single matches, by how many pairs come again."""
        return 4 * len(set(self._pairs)) < 3 * len(self._pairs)

    @cached_property
    def are_mirrored(self) -> bool:
        """Whether most pairs are listed from both sides."""
        pairs = set(self._pairs)
        return 2 * sum(pair[::-1] in pairs for pair in pairs) > len(pairs)

    @cached_property
    def filled(self) -> float:
        """The share of the rows that have a word in both. A chart's columns have one only in its header."""
        named = sum(all(cell.casefold() not in MISSING and not is_value(cell) for cell in pair) for pair in self._pairs)
        return named / len(self._pairs)

    @cached_property
    def are_one(self) -> bool:
        """Whether one of the columns mostly says the other again."""
        return 4 * sum(one == other for one, other in self._pairs) > 3 * len(self._pairs)


def _oriented(one: Column, other: Column) -> Sides:
    """The side that its title marks as the first is the row, wherever it stands."""
    sides = Sides(one, other)
    first, second = sides.marks
    backwards = (first & titles.SECOND and not second & titles.SECOND) or ([*first], [*second]) == (["1"], ["0"])
    return Sides(other, one) if backwards else sides


def possible_sides(columns: list[Column]) -> Iterator[Sides]:
    """Pairs of columns that draw on one set of names, or whose titles say that they are the sides."""
    pairs = [_oriented(*pair) for pair in itertools.combinations(columns[:_MOST], 2)]
    markings = Counter(pair.marks for pair in pairs if all(len(mark) == 1 for mark in pair.marks))
    of_words = [one for one in columns if one.wordy and not one.numeric]
    worded = [one for one in of_words if not one.values <= _ONLY_RESULTS]
    naming = [one for one in of_words if not one.words & _OF_A_RESULT]
    for pair in pairs:
        # Of `corp_deck`, `runner_deck`, `corp_score` and `runner_score`, the sides are told by what does not say what.
        is_marking = markings[pair.marks] > 1 and not (pair.marks[0] | pair.marks[1]) & (titles.KNOWN - titles.MARKS)
        shared = pair.row.words & pair.column.words
        sides = replace(pair, marked=is_marking and not (shared and shared <= titles.MARKS))
        if all(one in worded for one in sides.both):
            is_one_set = (sides.overlap and not sides.are_one) or len(worded) == 2 or {*naming} == {*sides.both}
            if (sides.titled and (sides.filled > 0.4 or sides.row.heads_groups)) or (is_one_set and sides.filled > 0.6):
                yield sides
        elif all(one in of_words for one in sides.both) and len({*naming} & {*worded}) < 2:
            if _has_names_like_results(sides, alone=len(naming) == 2):
                yield sides
        elif all(map(_numbers_names, sides.both)) and sides.titled:
            yield sides


def _has_names_like_results(sides: Sides, alone: bool) -> bool:
    """Options may be called `Draw` or `T`. `alone` is whether no other column could have names."""
    if any(one.words & _OF_A_RESULT for one in sides.both) and not sides.by_outcome:
        return False
    is_one_kind = sides.overlap > 0 or len(sides.row.values) == len(sides.column.values) == 1
    return sides.filled > 0.6 and (sides.titled or (alone and is_one_kind))


def _numbers_names(column: Column) -> bool:
    """Names can be numbers, but only the title can tell."""
    named = titles.SIDES | {"row", "column", "winner", "loser", "opponent", "versu"}
    nouns = {word for word in column.words if word in named or titles.names_decks(frozenset([word]))}
    return bool(nouns) and column.words <= nouns | titles.MARKS | {"id"} and column.mostly(str.isdecimal)
