from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import zermelo


class Board(NamedTuple):
    """Bitboards: a column takes height + 1 bits, from the bottom up, and its top bit stays clear."""

    mine: int  # the stones of the player to move
    theirs: int
    danger: int  # where a stone of the other player's would make four; derived, but needed at every step
    chances: int  # the same for the player to move


class ConnectFour(zermelo.Game):
    """Drop stones to make four in a row. A win pays more the fewer stones it took."""

    width: int = 7
    height: int = 6

    @cached_property
    def bottom(self) -> int:
        return sum(1 << column * (self.height + 1) for column in range(self.width))

    @cached_property
    def cells(self) -> int:
        return self.bottom * ((1 << self.height) - 1)

    @cached_property
    def upper(self) -> int:
        """The top row, and every second row below it."""
        return self.bottom * sum(1 << row for row in range(self.height - 1, -1, -2))

    @cached_property
    def centre_first(self) -> tuple[int, ...]:
        return tuple(sorted(range(self.width), key=lambda column: abs(2 * column - self.width + 1)))

    def column(self, index: int) -> int:
        return ((1 << self.height) - 1 << index * (self.height + 1)) & self.cells

    def playable(self, board: Board) -> int:
        return ((board.mine | board.theirs) + self.bottom) & self.cells

    def completing(self, stones: int) -> int:
        """The cells that would make four in a row with these stones."""
        found = (stones << 1) & (stones << 2) & (stones << 3)
        for step in (self.height, self.height + 1, self.height + 2):
            after, before = (stones << step) & (stones << 2 * step), (stones >> step) & (stones >> 2 * step)
            found |= after & (stones << 3 * step | stones >> step) | before & (stones >> 3 * step | stones << step)
        return found & self.cells

    def fours(self, stones: int) -> int:
        found = 0
        for step in (1, self.height, self.height + 1, self.height + 2):
            pairs = stones & stones >> step
            found |= pairs & pairs >> 2 * step
        return found

    def prize(self, stones: int) -> int:
        """What a win with that many stones of one's own pays."""
        return (self.width * self.height + 1) // 2 + 1 - stones

    def start(self) -> Board:
        if self.width < 1 or self.height < 1:
            raise zermelo.InputError("width and height must be 1 or more")
        return Board(0, 0, 0, 0)

    def turn(self, board: Board) -> int:
        return (board.mine | board.theirs).bit_count() & 1

    def moves(self, board: Board) -> Iterator[int]:
        if not board.danger & board.theirs:
            playable = self.playable(board)
            for index in range(self.width):
                if playable & self.column(index):
                    yield index

    def play(self, board: Board, index: int) -> Board:
        stones = board.mine | self.playable(board) & self.column(index)
        return Board(board.theirs, stones, self.completing(stones), board.danger)

    def score(self, board: Board) -> int:
        if not board.danger & board.theirs:
            return 0
        return self.prize(board.theirs.bit_count()) * (1 if self.turn(board) else -1)

    def safe(self, board: Board) -> int:
        """The cells to play that do not let the other player win at once."""
        playable = self.playable(board)
        forced = playable & board.danger
        if forced & (forced - 1):
            return 0
        return (forced or playable) & ~(board.danger >> 1)

    def bounds(self, board: Board) -> tuple[int, int]:
        mine, theirs = board.mine.bit_count(), board.theirs.bit_count()
        playable = self.playable(board)
        if playable & board.chances:
            least = most = self.prize(mine + 1)
        elif not self.safe(board):
            least = most = -self.prize(theirs + 1)
        else:
            least, most = min(0, -self.prize(theirs + 2)), max(0, self.prize(mine + 2))
            free = self.cells & ~(board.mine | board.theirs)
            if free.bit_count() % 2 == 0:
                # The other player can answer each stone on top of it; in a column with an odd number of free cells,
                # in another such column. That secures these cells (Allis's claimeven and baseinverse).
                secured = free & self.upper & ~playable
                if not self.fours(board.mine | free ^ secured):
                    most = -1 if self.fours(board.theirs | secured) else 0
        return (-most, -least) if self.turn(board) else (least, most)

    def key(self, board: Board) -> int:
        """A position and its mirror image share a key."""
        code, mirrored, span = board.mine + (board.mine | board.theirs), 0, self.height + 1
        for index in range(self.width):
            mirrored |= (code >> index * span & (1 << span) - 1) << (self.width - 1 - index) * span
        return min(code, mirrored)

    def candidates(self, board: Board) -> Iterator[int]:
        playable = self.playable(board)
        cells = playable & board.chances or self.safe(board) or playable
        for index in self.centre_first:
            if cells & self.column(index):
                yield index

    def priority(self, board: Board, index: int) -> int:
        """The number of threats that the move leaves."""
        stone = self.playable(board) & self.column(index)
        return (self.completing(board.mine | stone) & ~(board.mine | board.theirs | stone)).bit_count()

    def label(self, index: int) -> str:
        return str(index + 1)

    def show(self, board: Board) -> str:
        crosses, noughts = (board.theirs, board.mine) if self.turn(board) else (board.mine, board.theirs)
        rows = [[index * (self.height + 1) + row for index in range(self.width)] for row in range(self.height)]
        lines = [" ".join(".XO"[(crosses >> bit & 1) + 2 * (noughts >> bit & 1)] for bit in row) for row in rows]
        return "\n".join([*reversed(lines), " ".join(map(self.label, range(self.width)))])
