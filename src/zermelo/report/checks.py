"""The report of `check`."""

from collections.abc import Iterator

from zermelo.model.findings import Check
from zermelo.report.blocks import (
    Block,
    Lines,
)


def check_blocks(check: Check) -> Iterator[Block]:
    found = f"{len(check.faults)} fault{'s' * (len(check.faults) != 1)} found" if check.faults else "No faults found"
    yield f"{found} in {check.positions:,} positions of random games (seed {check.seed})."
    yield Lines([*check.faults, *check.notes])
