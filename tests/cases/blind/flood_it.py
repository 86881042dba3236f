"""Flood-It: flood the board from its corner in the fewest moves."""

import zermelo


class Flood(zermelo.Game):
    players = 1
    layout: str = "rgbr/gbrg/brgy/ygbr"
    limit: int = 7

    def start(self):
        return dict(grid=[list(r) for r in self.layout.split("/")], used=0)

    def turn(self, s):
        return 0

    def done(self, s):
        return len(set(sum(s["grid"], []))) == 1

    def moves(self, s):
        if self.done(s) or s["used"] == self.limit:
            return []
        return set("rgby") - {s["grid"][0][0]}

    def play(self, s, colour):
        grid = [list(r) for r in s["grid"]]
        old = grid[0][0]

        def fill(r, c):
            if r in range(len(grid)) and c in range(len(grid[0])) and grid[r][c] == old:
                grid[r][c] = colour
                for dr, dc in (0, 1), (1, 0), (0, -1), (-1, 0):
                    fill(r + dr, c + dc)

        fill(0, 0)
        return dict(grid=grid, used=s["used"] + 1)

    def score(self, s):
        return self.limit + 1 - s["used"] if self.done(s) else 0
