"""A four-trick two-handed whist ending with open hands."""

from dataclasses import dataclass
from enum import Enum, auto
from copy import deepcopy
import zermelo


class Suit(Enum):
    SPADES = auto()
    HEARTS = auto()
    CLUBS = auto()


@dataclass(frozen=True)
class Card:
    rank: int
    suit: Suit

    def beats(self, led):
        return self.rank > led.rank if self.suit == led.suit else self.suit == Suit.SPADES


@dataclass
class Deal:
    hands: list[list[Card]]
    led: Card | None = None
    player: int = 0
    tricks: int = 0


class Whist(zermelo.Game):
    def start(self):
        S, H, C = Suit
        return Deal(
            [[Card(10, S), Card(14, H), Card(4, H), Card(9, C)], [Card(7, S), Card(13, H), Card(12, C), Card(3, C)]]
        )

    def turn(self, d):
        return d.player

    def moves(self, d):
        hand = d.hands[d.player]
        return [c for c in hand if d.led and c.suit == d.led.suit] or hand

    def play(self, d, card):
        d = deepcopy(d)
        d.hands[d.player].remove(card)
        if d.led is None:
            d.led, d.player = card, 1 - d.player
        else:
            if not card.beats(d.led):
                d.player = 1 - d.player
            d.tricks += d.player == 0
            d.led = None
        return d

    def score(self, d):
        return d.tricks

    def label(self, c):
        return f"{c.rank}{c.suit.name[0]}"
