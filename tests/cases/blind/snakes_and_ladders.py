"""Snakes and Ladders on a tiny board with a three-sided die."""

from dataclasses import dataclass, replace
import zermelo

JUMPS = {2: 5, 7: 3}


@dataclass(frozen=True)
class Race:
    red: int = 0
    blue: int = 0
    mover: str = "red"


class Snakes(zermelo.Game):
    last: int = 8

    def start(self):
        return Race()

    def turn(self, s):
        return zermelo.CHANCE

    def moves(self, s):
        return [] if self.last in (s.red, s.blue) else [1, 2, 3]

    def weight(self, s, m):
        return 1 / 3

    def play(self, s, roll):
        square = min(getattr(s, s.mover) + roll, self.last)
        return replace(s, mover="blue" if s.mover == "red" else "red", **{s.mover: JUMPS.get(square, square)})

    def score(self, s):
        return 1.0 if s.red == self.last else -1.0
