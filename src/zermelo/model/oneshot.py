"""A table as rules: one simultaneous turn."""

from fractions import Fraction
from typing import Any

from zermelo.model.game import TOGETHER, DataGame, Game
from zermelo.model.own_words import Words, side_names
from zermelo.model.results import distinct
from zermelo.model.table import Table


class _OneShot(DataGame):
    def __init__(self, table: Table) -> None:
        super().__init__("Table", [f"Player {number}" for number in range(len(table.shape))])
        self._table = table
        self._labels = [distinct(["".join(name.split()) for name in side]) for side in table.actions]

    def start(self) -> tuple[int, ...]:
        return ()

    def turn(self, picks: tuple[int, ...]) -> Any:
        return TOGETHER

    def choices(self, picks: tuple[int, ...], player: int) -> list[str]:
        return [] if picks else self._labels[player]

    def resolve(self, picks: tuple[int, ...], labels: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(side.index(label) for side, label in zip(self._labels, labels))

    def payoffs(self, picks: tuple[int, ...]) -> list[Fraction]:
        return [self._table.cell(player, *picks) for player in range(self.players)]

    def show(self, picks: tuple[int, ...]) -> str:
        return "" if picks else "Everyone picks at once."


def as_rules(game: Game | Table) -> Game:
    return _OneShot(game) if isinstance(game, Table) else game


def as_named_rules(table: Table) -> Game:
    """With the table's own names for its players and actions."""
    game = _OneShot(table)
    moves = {label: name for side in zip(game._labels, table.actions) for label, name in zip(*side) if " " in name}
    game.words = Words(players=tuple(side_names(table)), moves=moves)
    return game
