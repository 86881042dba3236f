"""Solve games exactly, and see what the solution does to the game.

The names exported here and the three functions of `zermelo.classics` are the public interface.
Everything else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zermelo.model import display, readings
from zermelo.model.errors import InputError, Interrupted, LimitError, RulesError, ZermeloError
from zermelo.model.game import CHANCE, TOGETHER, Game, Impartial, Step
from zermelo.model.impartial import Sum

if TYPE_CHECKING:
    from zermelo import classics
    from zermelo.api import balance, cost, playtest, solve, sweep
    from zermelo.formats.loading import load
    from zermelo.model.findings import Balance, Cost, Sweep
    from zermelo.model.playtests import Playtest
    from zermelo.model.results import Equilibrium, GameSolution, TableSolution
    from zermelo.model.table import Table

__all__ = [
    "CHANCE",
    "TOGETHER",
    "Balance",
    "Cost",
    "Equilibrium",
    "Game",
    "GameSolution",
    "Impartial",
    "InputError",
    "Interrupted",
    "LimitError",
    "Playtest",
    "RulesError",
    "Step",
    "Sum",
    "Sweep",
    "Table",
    "TableSolution",
    "ZermeloError",
    "balance",
    "classics",
    "cost",
    "load",
    "playtest",
    "solve",
    "sweep",
]

# Imported on first use, so that `--help` and the closed forms never wait for NumPy or LLVM.
_HOMES = {
    **dict.fromkeys(("balance", "cost", "playtest", "solve", "sweep"), "api"),
    "load": "formats.loading",
    "Playtest": "model.playtests",
    "Table": "model.table",
    **dict.fromkeys(("Balance", "Cost", "Sweep"), "model.findings"),
    **dict.fromkeys(("Equilibrium", "GameSolution", "TableSolution"), "model.results"),
}


def __getattr__(name: str) -> Any:
    if name == "classics":
        return import_module("zermelo.classics")
    if name not in _HOMES:
        raise AttributeError(f"module 'zermelo' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"zermelo.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)


display.renderers["html"] = lambda result: import_module("zermelo.pictures").in_a_notebook(result)
readings.frame_readers.append(lambda frame: import_module("zermelo.formats.loading").load(frame))
