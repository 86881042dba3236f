"""Domineering on a NumPy grid."""

import numpy as np
import zermelo


class Domineering(zermelo.Game):
    rows: int = 3
    cols: int = 4

    def start(self):
        return np.zeros((self.rows, self.cols), dtype=bool)

    def turn(self, g):
        return int(g.sum()) // 2 % 2

    def moves(self, g):
        free = ~g[:-1] & ~g[1:] if self.turn(g) == 0 else ~g[:, :-1] & ~g[:, 1:]
        return [tuple(p) for p in np.argwhere(free)]

    def play(self, g, m):
        r, c = m
        new = g.copy()
        if self.turn(g) == 0:
            new[r : r + 2, c] = True
        else:
            new[r, c : c + 2] = True
        return new

    def score(self, g):
        return 1 if self.turn(g) else -1
