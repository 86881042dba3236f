"""Which report goes with which result."""

from collections.abc import Callable, Iterator
from typing import Any

from zermelo.model.results import Result
from zermelo.report import findings, solutions
from zermelo.report.blocks import Block, as_text

_REPORTS: dict[str, Callable[[Any], Iterator[Block]]] = {
    "TableSolution": solutions.table_blocks,
    "GameSolution": solutions.game_blocks,
    "Stones": solutions.stones_blocks,
    "Pirates": solutions.pirates_blocks,
    "Bargain": solutions.bargain_blocks,
    "Cost": findings.cost_blocks,
    "Balance": findings.balance_blocks,
    "Sweep": findings.sweep_blocks,
    "Check": findings.check_blocks,
}


def blocks(result: Result) -> Iterator[Block]:
    return _REPORTS[type(result).__name__](result)


def text(result: Result) -> str:
    return as_text(blocks(result))
