"""Gives a log's columns their roles: from their cells and titles, or as `--columns` says."""

import itertools
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.columns import Column, Listing
from zermelo.formats.sheets.count_columns import counted, counts, of_played
from zermelo.formats.sheets.grids import Sheet, letter_of
from zermelo.formats.sheets.number_columns import higher_wins, measures
from zermelo.formats.sheets.outcome_columns import outcomes, winner_first
from zermelo.formats.sheets.scorings import Form, Rank, Scoring
from zermelo.formats.sheets.sides import Sides, possible_sides
from zermelo.model.errors import InputError, suggest

ROLES = ("row", "column", "result", "share")
Asked = Mapping[str, str]


class Roles(NamedTuple):
    sides: Sides
    scoring: Scoring

    @property
    def names(self) -> dict[str, str]:
        return {"row": self.sides.row.name, "column": self.sides.column.name, "result": self.scoring.spelling}

    @property
    def is_a_guess(self) -> bool:
        return self.scoring.rank is Rank.GUESS

    @property
    def flag(self) -> str:
        return flag_for(self.names)


def flag_for(names: Asked) -> str:
    return "--columns " + shlex.quote(",".join(f"{role}={name}" for role, name in names.items()))


def asked_roles(given: str | Asked | None) -> dict[str, str]:
    """A title may have a comma in it, so only one before the next role ends it."""
    if isinstance(given, str):
        parts = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", given)]
        if not all(name.strip() for _, _, name in parts):
            raise InputError(f'--columns is "{given}"; it needs the form row=NAME,column=NAME,result=NAME.')
        given = {role.strip().lower(): name.strip() for role, _, name in parts}
    for role in given or ():
        if role not in ROLES:
            raise InputError(f'--columns names the role "{role}". {suggest(str(role), ROLES)}')
    return {role: str(name) for role, name in (given or {}).items()}


def named_column(columns: list[Column], name: str) -> Column | None:
    """By its title, or else by its letter or its number from 1."""
    by_title = (
        one for one in columns if " ".join(name.split()).casefold() in (one.name.casefold(), one.title.casefold())
    )
    by_place = (one for one in columns if name.upper() in (letter_of(one.place), str(one.place + 1)))
    return next(itertools.chain(by_title, by_place), None)


def required_column(path: str, columns: list[Column], name: str) -> Column:
    if column := named_column(columns, name):
        return column
    raise InputError(f'{path} has no column "{name}" with cells in it. {suggest(name, [one.name for one in columns])}')


def looks_like_a_log(sheet: Sheet) -> bool:
    return any(one.scoring.rank >= Rank.VALUE for one in likeliest_roles(Listing(sheet), {}))


def likeliest_roles(listing: Listing, asked: Asked) -> list[Roles]:
    """The readings that nothing else is surer than. There are none if the sheet is no log."""
    columns, path = listing.columns, listing.sheet.path
    pairs = [pair for pair in possible_sides(columns) if asked or not _head_a_chart(pair, columns)]
    readings = []
    for sides in _asked_sides(path, columns, pairs, asked):
        found = _scorings(sides, columns, pairs)
        if "result" in asked:
            found = _asked_scorings(path, columns, sides, found, asked["result"])
        found = [one for one in found if one.rank > Rank.UNLIKELY and (asked or _is_credible(sides, one, columns))]
        readings += [Roles(sides, one) for one in found]
    if not readings:
        return _winners_unnamed(columns, _asked_sides(path, columns, pairs, asked), both_ways="row" not in asked)
    surest = max(map(_sureness, readings))
    readings = [one for one in readings if _sureness(one) == surest]
    if not surest[0] and len(columns) < 7:
        readings += _counts_unnamed(readings[0].sides, columns)
    readings = list({one.flag: one for one in reversed(readings)}.values())[::-1]
    return readings if "row" in asked or "column" in asked else [*readings, *_turned_round(readings)]


def _scorings(sides: Sides, columns: list[Column], pairs: list[Sides]) -> list[Scoring]:
    others = [one for one in columns if one not in sides.both]
    other_sides = [_in_step(pair, sides) for pair in pairs if pair.titled and not {*pair.both} & {*sides.both}]
    counted_ones = list(counts(sides, others))
    counting = {column for one in counted_ones for column in one.columns if column.numeric}
    uncounted = [one for one in others if one not in counting]
    return [*counted_ones, *outcomes(sides, uncounted, other_sides), *measures(sides, others)]


def _in_step(pair: Sides, sides: Sides) -> Sides:
    """The pair, turned if need be so that its first column belongs to the first side."""
    owners = [sides.side_of(one.words) for one in pair.both]
    in_other_order = (pair.row.place > pair.column.place) != (sides.row.place > sides.column.place)
    backwards = in_other_order if owners[0] == owners[1] else owners[0] == 1 or owners[1] == 0
    return Sides(pair.column, pair.row) if backwards else pair


def _head_a_chart(sides: Sides, columns: list[Column]) -> bool:
    """Whether the names in these columns are also the titles of columns of numbers, as a chart's are."""
    titled = {one.title.casefold() for one in columns if one.numeric} - {"w", "l", "d", "t"}
    return len(titled & (sides.row.values | sides.column.values)) > 1


def _sureness(roles: Roles) -> tuple[int, ...]:
    """Decks are preferred to the people who played them."""
    sides, scoring = roles
    is_sure = scoring.rank > Rank.NUMBER
    return is_sure, sides.subject, sides.row.wordy, scoring.rank, sides.overlap > 0


def _is_credible(sides: Sides, scoring: Scoring, columns: list[Column]) -> bool:
    """A table with names may have a second column of words, such as tiers, and is no log for that."""
    if not sides.row.wordy:
        return scoring.rank >= Rank.VALUE
    if sides.titled or (sides.overlap >= 0.5 and len(sides.row.values & sides.column.values) > 1):
        return True
    is_one_pair = all(len(one.values) == 1 for one in sides.both)
    is_bare_log = len(columns) == 3 and (is_one_pair or sides.overlap >= 0.5)
    if scoring.form is Form.MATCH and not is_bare_log:
        # Only a winner's name shows that two unrelated columns are the sides.
        return bool(scoring.columns and scoring.columns[0].values & (sides.row.values | sides.column.values))
    are_adjacent = abs(sides.row.place - sides.column.place) <= 1
    is_only_a_list = are_adjacent and len(columns) <= 2 + len(scoring.columns) and scoring.rank >= Rank.VALUE
    both_repeat = all(len(one.values) < len(one.sample) for one in sides.both)
    if is_only_a_list and (len(columns) == 3 or len(sides.row.values) == 1 or sides.overlap > 0):
        return True
    return both_repeat and scoring.rank > Rank.GUESS


def _winners_unnamed(columns: list[Column], pairs: list[Sides], both_ways: bool) -> list[Roles]:
    """Two columns of names and no more may be winners and losers, in either order."""
    if len(columns) != 2 or not pairs or not pairs[0].overlap:
        return []
    orders = [pairs[0], Sides(pairs[0].column, pairs[0].row)] if both_ways else pairs[:1]
    return [Roles(sides, winner_first(sides)) for sides in orders]


def unread_log(listing: Listing) -> InputError | None:
    """The message for a sheet that has two sides, and no column that could be told to be its result."""
    pairs = [pair for pair in possible_sides(listing.columns) if pair.titled and pair.overlap and pair.filled > 0.6]
    if not pairs:
        return None
    sides = max(pairs, key=lambda pair: pair.subject)
    return InputError(
        f'{listing.sheet.path} looks like a log of "{sides.row.name}" against "{sides.column.name}", but no column '
        "says who won, by a name, a side, a word such as win or loss, a score or counts."
    )


def _counts_unnamed(sides: Sides, columns: list[Column]) -> Iterator[Roles]:
    numbers = [
        one for one in columns if one not in sides.both and one.mostly(str.isdecimal) and not one.words & titles.ASIDES
    ]
    if len(numbers) > 2:
        yield Roles(sides, replace(counted(*numbers[-3:]), rank=Rank.GUESS))
    for one, other in itertools.pairwise(numbers[-3:]):
        for scoring in (counted(one, other), of_played(one, other), higher_wins(one, other)):
            yield Roles(sides, replace(scoring, rank=Rank.GUESS))


def _turned_round(readings: list[Roles]) -> list[Roles]:
    return [Roles(Sides(one.sides.column, one.sides.row), one.scoring) for one in readings if one.scoring.doubtful]


def _asked_sides(path: str, columns: list[Column], pairs: list[Sides], asked: Asked) -> list[Sides]:
    row, column = (required_column(path, columns, asked[role]) if role in asked else None for role in ROLES[:2])
    if row and column:
        if row is column:
            raise InputError(f'--columns gives "{row.name}" for both sides.')
        return [Sides(row, column)]
    both_ways = [*pairs, *(Sides(pair.column, pair.row) for pair in pairs if row or column)]
    result = named_column(columns, asked["result"]) if "result" in asked else None
    return [
        one
        for one in both_ways
        if row in (None, one.row) and column in (None, one.column) and (one.by_outcome or result not in one.both)
    ]


def _asked_scorings(path: str, columns: list[Column], sides: Sides, found: list[Scoring], text: str) -> list[Scoring]:
    """A column stands for the surest reading that it leads, or else is part of. Several are `W+L+D`, `W/N` or `A:B`."""
    if column := named_column(columns, text):
        if column in sides.both:
            own = [one for one in found if one.spelling == column.name]
            return own or [replace(winner_first(sides), spelling=column.name, flipped=column is sides.column)]
        own = [one for one in found if column in one.columns[:1]] or [one for one in found if column in one.columns]
        if not own:
            return []
        return [replace(max(own, key=lambda one: one.rank), rank=Rank.COUNTS)]
    if known := [one for one in found if one.spelling == text]:
        return [replace(known[0], rank=Rank.COUNTS)]
    mark = next((mark for mark in "+/:" if mark in text), "+")
    first, *rest = (required_column(path, columns, name.strip()) for name in text.split(mark))
    if not 1 <= len(rest) <= 1 + (mark == "+"):
        raise InputError(f"--columns has result={text}; several columns are WON+LOST+DRAWN, WON/PLAYED or MINE:THEIRS.")
    if mark == ":":
        return [higher_wins(first, rest[0])]
    return [(counted if mark == "+" else of_played)(first, rest[0], rest[1] if rest[1:] else None)]
