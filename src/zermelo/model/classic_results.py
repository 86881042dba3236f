"""What the three closed forms return."""

from dataclasses import dataclass
from fractions import Fraction

from zermelo.model.results import Result

Coins = tuple[Fraction | None, ...]  # first proposer first; None for a pirate who is thrown


@dataclass(frozen=True, kw_only=True, repr=False)
class Stones(Result):
    value: Fraction
    best_move: str | None  # `left`, `right`, or `mergeN` for piles N and N + 1
    line: tuple[str, ...] | None = None
    steps: tuple[str, ...] = ()
    _headline = ("value", "best_move")


@dataclass(frozen=True, kw_only=True, repr=False)
class Pirates(Result):
    rules: tuple[str, ...]
    numbers: tuple[int, ...]
    thrown: tuple[int, ...]
    shares: Coins
    voters: tuple[int, ...]
    least: Coins
    most: Coins
    steps: tuple[str, ...] = ()
    splits: tuple[Coins, ...] | None = None  # with `all`; the first is `shares`
    split_count: int | None = None
    _headline = ("shares",)


@dataclass(frozen=True, kw_only=True, repr=False)
class Bargain(Result):
    shares: tuple[Fraction, Fraction]
    least: Fraction
    most: Fraction
    units: int | None
    delay: bool  # whether some equilibrium has the first offer refused
    steps: tuple[str, ...] = ()
    _headline = ("shares", "least", "most")
