"""Goofspiel: bid at once for a randomly turned prize card."""

from typing import NamedTuple, Optional
import zermelo


class State(NamedTuple):
    hands: tuple
    prizes: frozenset
    up: Optional[int] = None
    lead: int = 0


class Goofspiel(zermelo.Game):
    first: tuple = (1, 3, 4)
    second: tuple = (2, 3, 4)

    def start(self):
        return State((frozenset(self.first), frozenset(self.second)), frozenset({1, 2, 3}))

    def turn(self, s):
        return zermelo.CHANCE if s.up is None else zermelo.TOGETHER

    def moves(self, s):
        return sorted(s.prizes)

    def play(self, s, m):
        return s._replace(up=m, prizes=s.prizes - {m})

    def choices(self, s, p):
        return sorted(s.hands[p])

    def resolve(self, s, picks):
        a, b = picks
        return State(
            tuple(h - {p} for h, p in zip(s.hands, picks)), s.prizes, None, s.lead + s.up * ((a > b) - (a < b))
        )

    def score(self, s):
        return s.lead
