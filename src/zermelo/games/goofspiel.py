from typing import NamedTuple

import zermelo


class Round(NamedTuple):
    hands: tuple[int, int]  # a bit for each card
    prizes: int
    prize: int  # the one face up, or 0 before it is drawn
    lead: int


class Goofspiel(zermelo.Game):
    """Bid cards in secret for prizes drawn at random; a tie discards the prize. Pays the point difference."""

    cards: int = 4

    def held(self, bits: int) -> list[int]:
        return [card for card in range(1, self.cards + 1) if bits >> card - 1 & 1]

    def start(self) -> Round:
        suit = (1 << self.cards) - 1
        return Round((suit, suit), suit, 0, 0)

    def turn(self, now: Round) -> object:
        return zermelo.TOGETHER if now.prize else zermelo.CHANCE

    def moves(self, now: Round) -> list[int]:
        return self.held(now.prizes)

    def play(self, now: Round, prize: int) -> Round:
        return now._replace(prizes=now.prizes ^ 1 << prize - 1, prize=prize)

    def choices(self, now: Round, player: int) -> list[int]:
        return self.held(now.hands[player])

    def resolve(self, now: Round, bids: tuple[int, int]) -> Round:
        first, second = bids
        hands = now.hands[0] ^ 1 << first - 1, now.hands[1] ^ 1 << second - 1
        return Round(hands, now.prizes, 0, now.lead + now.prize * ((first > second) - (first < second)))

    def score(self, now: Round) -> int:
        return now.lead

    def show(self, now: Round) -> str:
        hands = " against ".join(str(self.held(hand)) for hand in now.hands)
        return (
            f"prize {now.prize or 'to be drawn'}, then {self.held(now.prizes)}; hands {hands}; player 0 leads by "
            f"{now.lead}"
        )
