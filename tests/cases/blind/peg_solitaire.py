"""Triangular peg solitaire: leave as few pegs as possible."""

import itertools
import zermelo

DIRS = [d for d in itertools.product((-1, 0, 1), repeat=2) if sum(d) != 0]


class Pegs(zermelo.Game):
    players = 1
    side: int = 5

    @property
    def holes(self):
        return {(r, c) for r in range(self.side) for c in range(r + 1)}

    def start(self):
        return frozenset(self.holes - {(0, 0)})

    def turn(self, pegs):
        return 0

    def moves(self, pegs):
        empty = self.holes - pegs
        for (r, c), (a, b) in itertools.product(pegs, DIRS):
            if (over := (r + a, c + b)) in pegs and (to := (r + 2 * a, c + 2 * b)) in empty:
                yield (r, c), over, to

    def play(self, pegs, move):
        return pegs.symmetric_difference(move)

    def score(self, pegs):
        return -len(pegs)
