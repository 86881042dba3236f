from typing import NamedTuple

import zermelo

LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)


class Marks(NamedTuple):
    mine: int  # a bit for each square that the player to move holds
    theirs: int


def has_line(marks: int) -> bool:
    return any(marks & line == line for line in LINES)


class TicTacToe(zermelo.Game):
    """Three in a row. Squares are numbered 1 to 9, row by row."""

    def start(self) -> Marks:
        return Marks(0, 0)

    def turn(self, marks: Marks) -> int:
        return (marks.mine | marks.theirs).bit_count() % 2

    def moves(self, marks: Marks) -> list[int]:
        if has_line(marks.theirs):
            return []
        return [square for square in range(1, 10) if not (marks.mine | marks.theirs) >> (square - 1) & 1]

    def play(self, marks: Marks, square: int) -> Marks:
        return Marks(marks.theirs, marks.mine | 1 << (square - 1))

    def score(self, marks: Marks) -> int:
        if not has_line(marks.theirs):
            return 0
        return 1 if self.turn(marks) else -1

    def show(self, marks: Marks) -> str:
        crosses, noughts = reversed(marks) if self.turn(marks) else marks
        cells = ["X" if crosses >> bit & 1 else "O" if noughts >> bit & 1 else str(bit + 1) for bit in range(9)]
        return "\n".join(" ".join(cells[row : row + 3]) for row in (0, 3, 6))
