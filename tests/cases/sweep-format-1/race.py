"""Rules with each thing that a sweep's fingerprint covers. The saved sweeps are of this code, so it must not change."""

import enum
import functools
from fractions import Fraction
from typing import NamedTuple

import zermelo

TAKES = {"few": (1, 2), "many": (1, 2, 3)}


class Side(enum.Enum):
    FIRST = 0
    SECOND = 1


class Heap(NamedTuple):
    left: int
    mover: Side

    def after(self, take):
        return Heap(self.left - take, Side(1 - self.mover.value))


@functools.cache
def prize(side):
    return 1 if side is Side.SECOND else -1


class Race(zermelo.Game):
    stones: int = 21
    takes: str = "many"
    stake: Fraction = Fraction(1, 2)

    def start(self):
        return Heap(self.stones, Side.FIRST)

    def turn(self, heap):
        return heap.mover.value

    def moves(self, heap):
        return [take for take in TAKES[self.takes] if take <= heap.left]

    def play(self, heap, take):
        return heap.after(take)

    def score(self, heap):
        return self.stake * prize(heap.mover)
