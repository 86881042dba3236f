"""A file's own names for its players, moves and decisions. Results keep numbers and labels, and reports say these."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zermelo.model.table import Table


@dataclass(frozen=True, eq=False)
class Words:
    players: tuple[str, ...] = ()
    moves: Mapping[str, str] = field(default_factory=dict)  # by label, where the file has spaces in it
    decisions: Mapping[tuple[int, Hashable], str] = field(default_factory=dict)  # by player and information set

    def decision(self, player: int, number: Hashable) -> str:
        return self.decisions.get((player, number)) or f"information set {number}"

    def player(self, number: int, unnamed: str = "Player {}") -> str:
        name = self.players[number] if number < len(self.players) else ""
        return f"Player {name}" if name.isdigit() else name or unnamed.format(number)

    def move(self, label: str) -> str:
        """Or a plan, which is labels with commas between."""
        return self.moves.get(label) or ",".join(self.moves.get(part, part) for part in label.split(","))

    def line(self, labels: Iterable[str]) -> str:
        return (", " if self.moves else " ").join(map(self.move, labels))

    def mix(self, shares: Mapping[str, Fraction]) -> dict[str, Fraction]:
        return {self.move(label): share for label, share in shares.items()}


def side_names(table: "Table") -> list[str]:
    given = table.source.players
    if len(given) == len(table.shape) and all(given):
        return [f"Player {name}" if name.isdigit() else name for name in given]
    return ["Row", "Column"] if len(table.shape) == 2 else [f"Player {number}" for number in range(len(table.shape))]


def share_of(amount: str, name: str) -> str:
    """A part of a mix. A name that starts with a digit would run into the amount."""
    return f"{amount} of {name}" if name[:1].isdigit() else f"{amount} {name}"
