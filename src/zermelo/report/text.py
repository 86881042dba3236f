"""Which report goes with which result."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from zermelo.model.results import Result
from zermelo.report import (
    balances,
    checks,
    closed_forms,
    costs,
    findings_of_play,
    game_solutions,
    sweeps,
    table_solutions,
)
from zermelo.report.blocks import Block, as_text

_REPORTS: dict[str, Callable[[Any], Iterator[Block]]] = {
    "TableSolution": table_solutions.table_blocks,
    "GameSolution": game_solutions.game_blocks,
    "Stones": closed_forms.stones_blocks,
    "Pirates": closed_forms.pirates_blocks,
    "Bargain": closed_forms.bargain_blocks,
    "Cost": costs.cost_blocks,
    "Balance": balances.balance_blocks,
    "Sweep": sweeps.sweep_blocks,
    "Playtest": findings_of_play.playtest_blocks,
    "Check": checks.check_blocks,
}


def blocks(result: Result) -> Iterator[Block]:
    """A caution about the data comes before all else, and is not said again among the notes."""
    table = getattr(result, "table", None)
    if caution := table is not None and table.source.caution:
        yield caution
        result = replace(result, notes=tuple(note for note in result.notes if note != caution))
    yield from _REPORTS[type(result).__name__](result)


def text(result: Result) -> str:
    return as_text(blocks(result))
