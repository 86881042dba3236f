from collections.abc import Iterator
from typing import NamedTuple

import zermelo


class Board(NamedTuple):
    cups: tuple[int, ...]  # the mover's pits and store, then the other player's
    mover: int


class Kalah(zermelo.Game):
    """Sow a pit; end in your store to move again, or in your own empty pit to capture. Pays the margin."""

    pits: int = 4
    seeds: int = 3
    empty_capture: bool = False  # whether the last seed is banked even with nothing opposite

    def start(self) -> Board:
        if self.pits < 1 or self.seeds < 0:
            raise zermelo.InputError("pits must be 1 or more, and seeds 0 or more")
        return Board(((self.seeds,) * self.pits + (0,)) * 2, 0)

    def turn(self, board: Board) -> int:
        return board.mover

    def moves(self, board: Board) -> Iterator[int]:
        if any(board.cups[self.pits + 1 : 2 * self.pits + 1]):
            for pit in range(self.pits):
                if board.cups[pit]:
                    yield pit

    def play(self, board: Board, pit: int) -> Board:
        cups, store, ring = list(board.cups), self.pits, 2 * self.pits + 1
        hand, cups[pit] = cups[pit], 0
        for _ in range(hand):
            pit = pit + 1 if pit + 1 < ring else 0
            cups[pit] += 1
        if pit == store:
            return Board(tuple(cups), board.mover)
        opposite = 2 * store - pit
        if pit < store and cups[pit] == 1 and (cups[opposite] or self.empty_capture):
            cups[store] += 1 + cups[opposite]
            cups[pit] = cups[opposite] = 0
        after = tuple(cups)
        return Board(after[store + 1 :] + after[: store + 1], 1 - board.mover)

    def score(self, board: Board) -> int:
        margin = sum(board.cups[: self.pits + 1]) - sum(board.cups[self.pits + 1 :])
        return -margin if board.mover else margin

    def bounds(self, board: Board) -> tuple[int, int]:
        total = 2 * self.pits * self.seeds
        least, most = 2 * board.cups[self.pits] - total, total - 2 * board.cups[-1]
        return (-most, -least) if board.mover else (least, most)

    def priority(self, board: Board, pit: int) -> int:
        """Extra turns, then the largest capture, then the pit nearest the store."""
        last = (pit + board.cups[pit]) % (2 * self.pits + 1)
        if last == self.pits:
            return 10_000 + pit
        captures = last < self.pits and (last == pit or board.cups[last] == 0)
        return 100 * (board.cups[2 * self.pits - last] + (last <= pit)) + pit if captures else pit

    def label(self, pit: int) -> str:
        return str(pit + 1)

    def show(self, board: Board) -> str:
        mine, theirs = board.cups[: self.pits + 1], board.cups[self.pits + 1 :]
        top, bottom = (" ".join(f"{cup:2}" for cup in side) for side in (theirs[-2::-1], mine[:-1]))
        return f"[{theirs[-1]:2}] {top}\n     {bottom} [{mine[-1]:2}]  <- to move; pit 1 is on the left"
