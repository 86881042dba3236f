"""Hexapawn with enums and a list of lists."""

from enum import Enum
import zermelo


class Side(Enum):
    WHITE = 0
    BLACK = 1

    @property
    def other(self):
        return Side(1 - self.value)


class Hexapawn(zermelo.Game):
    width: int = 4

    def start(self):
        return [[p] * self.width for p in (Side.WHITE, None, Side.BLACK)], Side.WHITE

    def turn(self, s):
        return s[1].value

    def moves(self, s):
        grid, side = s
        if Side.BLACK in grid[0] or Side.WHITE in grid[-1]:
            return
        dr = 1 if side is Side.WHITE else -1
        for r, row in enumerate(grid):
            for c, p in enumerate(row):
                if p is not side:
                    continue
                if grid[r + dr][c] is None:
                    yield (r, c), (r + dr, c)
                for k in (c - 1, c + 1):
                    if 0 <= k < self.width and grid[r + dr][k] is side.other:
                        yield (r, c), (r + dr, k)

    def play(self, s, move):
        (r, c), (y, x) = move
        grid = [row[:] for row in s[0]]
        grid[y][x], grid[r][c] = grid[r][c], None
        return grid, s[1].other

    def score(self, s):
        return {Side.WHITE: -1, Side.BLACK: 1}[s[1]]
