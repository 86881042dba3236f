"""Two buyers take fruit in turn. Its state has one of each kind of part that a saved key has to name."""

import copy
import enum
from collections import Counter, deque
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import zermelo

PRICES = {"fig": 3, "plum": 1, "pear": 4, "lime": 2, "date": 5}


class Side(enum.Enum):
    NORTH = 0
    SOUTH = 1


class Stall:
    def __init__(self, bonus):
        self.bonus = bonus


STALLS = (Stall(0), Stall(1))


class Sale(NamedTuple):
    fruit: str
    price: float


@dataclass
class Square:
    left: set
    side: Side = Side.NORTH
    stall: Stall = STALLS[0]
    last: Sale | None = None
    recent: deque = field(default_factory=lambda: deque(maxlen=2))
    sizes: Counter = field(default_factory=Counter)
    baskets: dict = field(default_factory=lambda: {"north": [], "south": []})
    share: Fraction = Fraction(1, 2)
    lead: int = 0


class Market(zermelo.Game):
    tax: int = 1

    def start(self):
        return Square(set(PRICES))

    def turn(self, square):
        return square.side.value

    def moves(self, square):
        return [fruit for fruit in square.left if len(square.left) > 2 or PRICES[fruit] > 2]

    def play(self, square, fruit):
        after = copy.copy(square)
        after.left, after.recent = square.left - {fruit}, deque([*square.recent, fruit], maxlen=2)
        after.sizes, after.baskets = square.sizes + Counter([len(fruit)]), copy.deepcopy(square.baskets)
        after.baskets["south" if square.side.value else "north"].append(PRICES[fruit] % 2)
        after.side, after.stall = Side(1 - square.side.value), STALLS[PRICES[fruit] % 2]
        after.last, after.share = Sale(fruit, PRICES[fruit] / 2), square.share / 2
        after.lead += (PRICES[fruit] + square.stall.bonus - self.tax) * (-1 if square.side.value else 1)
        return after

    def score(self, square):
        return square.lead
