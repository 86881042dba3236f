"""Reports of the three classics."""

import itertools
from collections.abc import Iterator

from zermelo.model.classic_results import Bargain, Pirates, Stones
from zermelo.model.errors import listed
from zermelo.model.numbers import brief, written
from zermelo.report.blocks import MAX_ROWS, Block, Grid, Heading, Lines, percent


def stones_blocks(result: Stones) -> Iterator[Block]:
    yield written(result.value)
    yield Lines(result.steps)


def pirates_blocks(result: Pirates) -> Iterator[Block]:
    yield Lines(result.rules)
    alive, voters = len(result.thrown), set(result.voters)
    thrown = f"Thrown overboard: {listed(result.thrown, 12)}." if alive else "Nobody is thrown overboard."
    split = " ".join("-" if share is None else written(share) for share in result.shares[:60]) + " ..." * (
        len(result.shares) > 60
    )
    yield Lines(
        [
            thrown,
            f"Pirate {result.numbers[alive]} keeps {result.shares[alive]} (exact). One equilibrium split: {split}",
            f"Voting for it: {listed(result.voters)}.",
        ]
    )
    rows = [
        [
            str(number),
            *(
                ("thrown", "", "", "")
                if share is None
                else (written(share), "yes" * (number in voters), str(least), str(most))
            ),
        ]
        for number, share, least, most in itertools.islice(
            zip(result.numbers, result.shares, result.least, result.most), max(0, alive - 3), alive + MAX_ROWS
        )
    ]
    yield Grid(["pirate", "share", "vote", "least", "most"], rows)
    yield f"{len(rows)} of {len(result.numbers):,} pirates are shown; --json has them all." * (
        len(rows) < len(result.numbers)
    )
    if result.steps:
        yield from (Heading("Working"), Lines(result.steps))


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
    yield "Delay can also be an equilibrium." * (result.delay and not result.steps)
    if result.steps:
        yield from (Heading("Working"), Lines(result.steps))
