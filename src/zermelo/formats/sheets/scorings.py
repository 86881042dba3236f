"""A scoring: one way in which some of a log's columns give each row's result."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from zermelo.formats.sheets.cells import Score
from zermelo.formats.sheets.columns import MISSING, Column
from zermelo.model.numbers import Exact

WON, LOST, DRAWN = Score(1, 0, 0), Score(0, 1, 0), Score(0, 0, 1)
NO_RESULT = MISSING | {"bye", "na", "nan", "not reported", "postponed", "cancelled", "canceled", "pending"}


class Form(enum.Enum):
    MATCH = "a row is one match"
    COUNTS = "a row counts matches"
    SCORE = "a row has a score such as 2-1, which may be either"
    VALUE = "a row has a rate, a margin or a payoff"


class Rank(enum.IntEnum):
    """How sure it is that some columns are the result. A reading gives way to any of a higher rank."""

    UNLIKELY = enum.auto()  # used only if `--columns` names it
    GUESS = enum.auto()  # offered, and never used unasked
    NUMBER = enum.auto()
    EVEN_NUMBER = enum.auto()  # whose mirrors add up
    VALUE = enum.auto()
    WORDS = enum.auto()  # known by the cells alone, or by the title alone
    RATE = enum.auto()
    RATES = enum.auto()
    POINTS = enum.auto()
    SCORE = enum.auto()
    OUTCOME = enum.auto()
    GAMES = enum.auto()  # of one match, which are counted only if nothing says who won it
    PLAIN_OUTCOME = enum.auto()
    COUNTS = enum.auto()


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


def has_no_result(*cells: str) -> bool:
    return all(cell.casefold() in NO_RESULT for cell in cells)


def by_margin(margin: Exact) -> Score:
    return WON if margin > 0 else LOST if margin < 0 else DRAWN
