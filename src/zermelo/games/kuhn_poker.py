from typing import NamedTuple

import zermelo


class Hand(NamedTuple):
    cards: tuple[str, ...]
    bets: tuple[str, ...]


class KuhnPoker(zermelo.Game):
    """Three cards, one each, an ante of 1 and one bet of 1."""

    def start(self) -> Hand:
        return Hand((), ())

    def turn(self, hand: Hand) -> object:
        return zermelo.CHANCE if len(hand.cards) < 2 else len(hand.bets) % 2

    def moves(self, hand: Hand) -> list[str]:
        if len(hand.cards) < 2:
            return [card for card in "JQK" if card not in hand.cards]
        if hand.bets in ((), ("check",)):
            return ["check", "bet"]
        return ["fold", "call"] if hand.bets[-1] == "bet" else []

    def play(self, hand: Hand, move: str) -> Hand:
        return Hand((*hand.cards, move), ()) if len(hand.cards) < 2 else Hand(hand.cards, (*hand.bets, move))

    def score(self, hand: Hand) -> int:
        if hand.bets[-1] == "fold":
            return -1 if len(hand.bets) % 2 else 1
        stake = 2 if hand.bets[-1] == "call" else 1
        return stake if "JQK".index(hand.cards[0]) > "JQK".index(hand.cards[1]) else -stake

    def sees(self, hand: Hand, player: int) -> str:
        return " ".join(hand.cards[player : player + 1] + hand.bets)
