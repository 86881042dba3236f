from collections.abc import Iterator
from typing import NamedTuple

import zermelo

LEFT, RIGHT = -1, -2  # any other move merges that pile with the next


class Row(NamedTuple):
    piles: tuple[int, ...]
    mover: int


class Stones(zermelo.Game):
    """Merge two neighbouring piles or throw away an end one. Player 0 wants the last pile large, player 1 small."""

    piles: tuple[int, ...] = (3, 1, 4, 1, 5, 9, 2, 6)
    maximiser_starts: bool = False

    def start(self) -> Row:
        if not self.piles or min(self.piles) < 1:
            raise zermelo.InputError("there must be at least one pile, and each must be 1 or more")
        return Row(tuple(self.piles), 0 if self.maximiser_starts else 1)

    def turn(self, row: Row) -> int:
        return row.mover

    def moves(self, row: Row) -> Iterator[int]:
        if len(row.piles) > 1:
            yield LEFT
            yield RIGHT
            yield from range(len(row.piles) - 1)

    def play(self, row: Row, move: int) -> Row:
        piles = row.piles
        if move < 0:
            return Row(piles[1:] if move == LEFT else piles[:-1], 1 - row.mover)
        return Row((*piles[:move], piles[move] + piles[move + 1], *piles[move + 2 :]), 1 - row.mover)

    def score(self, row: Row) -> int:
        return row.piles[0]

    def label(self, move: int) -> str:
        return {LEFT: "left", RIGHT: "right"}.get(move) or f"merge{move + 1}"

    def show(self, row: Row) -> str:
        return " ".join(map(str, row.piles))
