"""The report of `check`."""

from collections.abc import Iterator

from zermelo.model.findings import Check
from zermelo.report.blocks import Block, Lines, plural


def check_blocks(check: Check) -> Iterator[Block]:
    faults = len(check.faults)
    found = f"{faults} {plural('fault', faults)} found" if faults else "No faults found"
    yield f"{found} in {check.positions:,} positions of random games (seed {check.seed})."
    yield Lines([*check.faults, *check.notes])
