"""Which report goes with which result."""

from collections.abc import Callable, Iterator
from typing import Any

from zermelo.model.results import Result
from zermelo.report import balances, checks, classics, costs, solutions, sweeps
from zermelo.report.blocks import Block, as_text

_REPORTS: dict[str, Callable[[Any], Iterator[Block]]] = {
    "TableSolution": solutions.table_blocks,
    "GameSolution": solutions.game_blocks,
    "Stones": classics.stones_blocks,
    "Pirates": classics.pirates_blocks,
    "Bargain": classics.bargain_blocks,
    "Cost": costs.cost_blocks,
    "Balance": balances.balance_blocks,
    "Sweep": sweeps.sweep_blocks,
    "Check": checks.check_blocks,
}


def blocks(result: Result) -> Iterator[Block]:
    return _REPORTS[type(result).__name__](result)


def text(result: Result) -> str:
    return as_text(blocks(result))
