"""Reports of the three classics."""

import collections
import itertools
from collections.abc import Iterator
from typing import Any

from zermelo.model.classic_results import Bargain, Coins, Pirates, Stones
from zermelo.model.errors import listed
from zermelo.model.numbers import brief, written
from zermelo.report.blocks import MAX_ROWS, Block, Grid, Heading, Lines, count, percent, plural, working

_LONGEST_SPLIT, _FEW = 60, 6


def stones_blocks(result: Stones) -> Iterator[Block]:
    yield written(result.value)
    yield Lines(result.steps)


def _split_text(split: Coins) -> str:
    """A long one has each run of equal shares once, with its length."""
    terms = ["-" if share is None else written(share) for share in split]
    if len(terms) > _LONGEST_SPLIT:
        runs = ((term, len(list(run))) for term, run in itertools.groupby(terms))
        terms = [f"{term}(x{length})" if length > 1 else term for term, length in runs]
    text = " ".join(terms[:_LONGEST_SPLIT])
    return f"{text} ..." if len(terms) > _LONGEST_SPLIT else text


def pirates_blocks(result: Pirates) -> Iterator[Block]:
    yield Lines(result.rules)
    proposer = len(result.thrown)  # the first who lives
    yield Lines(
        [
            f"Thrown overboard: {listed(result.thrown, 12)}." if result.thrown else "Nobody is thrown overboard.",
            f"Pirate {result.numbers[proposer]} keeps {result.shares[proposer]} (exact). One equilibrium split: "
            f"{_split_text(result.shares)}",
            f"Voting for it: {listed(result.voters)}.",
        ]
    )
    rows = _crew_rows(result)
    yield Grid(["pirate", "share", "vote", "least", "most"], rows[:MAX_ROWS])
    if len(rows) > MAX_ROWS:
        yield f"{MAX_ROWS} of {len(rows):,} rows are shown; --json has every pirate."
    yield from _every_split(result)
    yield from working(result.steps)


def _crew_rows(result: Pirates) -> list[list[str]]:
    """In a long crew, pirates who fare alike share a row, and those who are paid come first."""
    voters, alike = set(result.voters), collections.defaultdict[Any, list[int]](list)
    is_long = len(result.numbers) > MAX_ROWS
    for number, share, least, most in zip(result.numbers, result.shares, result.least, result.most):
        vote = "yes" if number in voters else ""
        cells = ("thrown", "", "", "") if share is None else (written(share), vote, str(least), str(most))
        alike[is_long and share in (0, None), cells, None if is_long else number].append(number)
    return [
        [_numbers_text(numbers), *cells]
        for (_, cells, _), numbers in sorted(alike.items(), key=lambda pair: pair[0][0])
    ]


def _numbers_text(numbers: list[int]) -> str:
    steps = {abs(after - before) for before, after in itertools.pairwise(numbers)}
    if len(numbers) <= _FEW:
        return ", ".join(map(str, numbers))
    if len(steps) > 1:
        return f"{listed(_runs(numbers), _FEW)} ({len(numbers):,} pirates)"
    run = f"{numbers[0]} to {numbers[-1]}" if steps == {1} else f"{numbers[0]}, {numbers[1]} ... {numbers[-1]}"
    return f"{run} ({len(numbers):,} pirates)"


def _runs(numbers: list[int]) -> Iterator[str]:
    for _, pairs in itertools.groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in pairs)
        yield f"{first} to {rest[-1]}" if rest else str(first)


def _every_split(result: Pirates) -> Iterator[Block]:
    splits, total = result.splits, result.split_count
    if splits is None:
        if result.least != result.most:
            yield "There is more than one equilibrium split; --all lists them."
        return
    yield Heading("Equilibrium splits" if total is None else f"{count(total)} equilibrium {plural('split', total)}")
    yield Lines([f"  {_split_text(split)}" for split in splits[:MAX_ROWS]])
    if total and total > min(len(splits), MAX_ROWS):
        held = "them all" if total == len(splits) else f"{len(splits):,}, so its list is incomplete"
        yield f"The first {min(len(splits), MAX_ROWS)} are shown; --json has {held}."
    yield Lines(result.notes)


def bargain_blocks(result: Bargain) -> Iterator[Block]:
    first, second = result.shares
    if result.units is None:
        yield (
            f"The first proposer gets {brief(first)} ({percent(first)}) and the other {brief(second)} "
            f"({percent(second)}), agreed at once (exact)."
        )
    else:
        span = f"from {result.least} to {result.most}" if result.least < result.most else str(result.most)
        yield (
            f"In an immediate agreement the first proposer gets {span} of {result.units:,} units (exact). The split "
            f"best for them is {first} and {second}."
        )
    if result.delay and not result.steps:
        yield "Delay can also be an equilibrium."
    yield from working(result.steps)
