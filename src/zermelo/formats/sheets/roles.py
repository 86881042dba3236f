"""Gives a log's columns their roles: from their cells and titles, or as `--columns` says."""

import itertools
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from zermelo.formats.sheets import scorings
from zermelo.formats.sheets.columns import Column, Listing
from zermelo.formats.sheets.grids import Sheet, letter_of
from zermelo.formats.sheets.scorings import Rank, Scoring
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
    """The readings that nothing else is surer than. None if the sheet is no log."""
    columns, path = listing.columns, listing.sheet.path
    pairs = list(possible_sides(columns))
    titled = [pair for pair in pairs if pair.titled]
    readings = []
    for sides in _asked_sides(path, columns, pairs, asked):
        others = [pair for pair in titled if not {*pair.both} & {*sides.both}]
        found = scorings.scorings(sides, columns, others)
        if "result" in asked:
            found = _asked_scorings(path, columns, sides, found, asked["result"])
        elif "row" in asked and "column" in asked and not any(one.rank > Rank.EVEN_NUMBER for one in found):
            found = [scorings.winner_first(sides)]
        readings += [Roles(sides, one) for one in found if asked or _is_credible(sides, one, columns)]
    if not readings:
        return [] if asked else _winners_unnamed(columns, pairs)
    surest = max(map(_sureness, readings))
    readings = [one for one in readings if _sureness(one) == surest]
    if not surest[0] and not asked:
        readings += _counts_unnamed(readings[0].sides, columns)
    return readings if "row" in asked else [*readings, *_turned_round(readings)]


def _sureness(roles: Roles) -> tuple[int, ...]:
    """Decks are preferred to the people who played them, and a result that names a side to one that does not."""
    sides, scoring = roles
    is_named = scoring.form is scorings.Form.MATCH and len(scoring.columns) < 3
    return (
        scoring.rank > Rank.NUMBER,
        sides.are_decks,
        sides.titled,
        sides.row.wordy,
        scoring.rank,
        sides.overlap > 0,
        is_named,
    )


def _is_credible(sides: Sides, scoring: Scoring, columns: list[Column]) -> bool:
    """A table with names may have a second column of words, such as tiers, and is no log for that."""
    numbers = sum(one.numeric for one in columns)
    if not sides.row.wordy:
        return scoring.rank >= Rank.VALUE
    if sides.titled or sides.overlap >= 0.5 and len(sides.row.values & sides.column.values) > 1:
        return True
    both_repeat = all(len(one.values) < len(one.sample) for one in sides.both)
    return (
        scoring.rank >= Rank.OUTCOME
        or (numbers == 1 and scoring.rank >= Rank.VALUE)
        or (both_repeat and scoring.rank > Rank.GUESS)
    )


def _winners_unnamed(columns: list[Column], pairs: list[Sides]) -> list[Roles]:
    """Two columns of names and no more may be winners and losers, in either order."""
    if len(columns) != 2 or len(pairs) != 1 or not pairs[0].overlap:
        return []
    roles = Roles(pairs[0], scorings.winner_first(pairs[0]))
    backwards = Sides(pairs[0].column, pairs[0].row)
    return [roles, Roles(backwards, scorings.winner_first(backwards))]


def _counts_unnamed(sides: Sides, columns: list[Column]) -> Iterator[Roles]:
    counts = [one for one in columns if one not in sides.both and one.mostly(str.isdecimal)]
    for one, other in itertools.pairwise(counts[-3:]):
        for scoring in (scorings.counted(one, other, None), scorings.higher_wins(one, other)):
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
            return own or [replace(scorings.winner_first(sides), spelling=column.name, flipped=column is sides.column)]
        own = [one for one in found if column in one.columns[:1]] or [one for one in found if column in one.columns]
        if not own:
            raise InputError(f'{path}: the column "{column.name}" holds no names of winners, results or numbers.')
        return [replace(max(own, key=lambda one: one.rank), rank=Rank.COUNTS, doubtful=False)]
    if known := [one for one in found if one.spelling == text]:
        return known[:1]
    mark = next((mark for mark in "+/:" if mark in text), "+")
    first, *rest = (required_column(path, columns, name.strip()) for name in text.split(mark))
    if not 1 <= len(rest) <= 1 + (mark == "+"):
        raise InputError(f"--columns has result={text}; several columns are WON+LOST+DRAWN, WON/PLAYED or MINE:THEIRS.")
    if mark == ":":
        return [scorings.higher_wins(first, rest[0])]
    return [(scorings.counted if mark == "+" else scorings.of_played)(first, rest[0], rest[1] if rest[1:] else None)]
