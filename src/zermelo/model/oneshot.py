"""A table as rules: one simultaneous turn."""

from fractions import Fraction
from typing import Any, ClassVar

from zermelo.model.game import TOGETHER, Game
from zermelo.model.results import distinct
from zermelo.model.table import Table


class _OneShot(Game):
    _table: ClassVar[Table]
    _labels: ClassVar[list[list[str]]]

    def start(self) -> tuple[int, ...]:
        return ()

    def turn(self, picks: tuple[int, ...]) -> Any:
        return TOGETHER

    def choices(self, picks: tuple[int, ...], player: int) -> list[str]:
        return [] if picks else self._labels[player]

    def resolve(self, picks: tuple[int, ...], labels: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(side.index(label) for side, label in zip(self._labels, labels))

    def payoffs(self, picks: tuple[int, ...]) -> list[Fraction]:
        return [self._table._cell(player, *picks) for player in range(self.players)]

    def show(self, picks: tuple[int, ...]) -> str:
        return "" if picks else "Everyone picks at once."


def as_rules(table: Table) -> Game:
    labels = [distinct(["".join(name.split()) for name in side]) for side in table.actions]
    game: Game = type(
        "Table", (_OneShot,), {"_table": table, "_labels": labels, "players": len(labels), "_data": True}
    )()
    return game
