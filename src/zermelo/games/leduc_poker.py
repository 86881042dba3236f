from typing import NamedTuple

import zermelo

RANKS = "JQK"


class Hand(NamedTuple):
    cards: tuple[str, ...]  # player 0's, player 1's, then the shared one
    bets: tuple[str, ...]  # of this round
    stakes: tuple[int, int]


class LeducPoker(zermelo.Game):
    """Two each of three ranks; a private card, then a shared one. Bets are 2, then 4, with two raises a round."""

    def round_over(self, hand: Hand) -> bool:
        return len(hand.bets) > 1 and hand.bets[-1] == "call"

    def dealing(self, hand: Hand) -> bool:
        return len(hand.cards) < 2 or (len(hand.cards) == 2 and self.round_over(hand))

    def start(self) -> Hand:
        return Hand((), (), (1, 1))

    def turn(self, hand: Hand) -> object:
        return zermelo.CHANCE if self.dealing(hand) else len(hand.bets) % 2

    def moves(self, hand: Hand) -> list[str]:
        if self.dealing(hand):
            return [rank for rank in RANKS if hand.cards.count(rank) < 2]
        if "fold" in hand.bets or self.round_over(hand):
            return []
        return ["fold"] * (hand.stakes[0] != hand.stakes[1]) + ["call"] + ["raise"] * (hand.bets.count("raise") < 2)

    def weight(self, hand: Hand, rank: str) -> int:
        return 2 - hand.cards.count(rank)

    def play(self, hand: Hand, move: str) -> Hand:
        if self.dealing(hand):
            return Hand((*hand.cards, move), (), hand.stakes)
        first, second = hand.stakes
        if move != "fold":
            stake = max(hand.stakes) + (move == "raise") * (2 if len(hand.cards) == 2 else 4)
            first, second = (first, stake) if len(hand.bets) % 2 else (stake, second)
        return Hand(hand.cards, (*hand.bets, move), (first, second))

    def score(self, hand: Hand) -> int:
        if hand.bets[-1] == "fold":
            return -hand.stakes[0] if len(hand.bets) % 2 else hand.stakes[1]
        first, second = ((card == hand.cards[2], RANKS.index(card)) for card in hand.cards[:2])
        return hand.stakes[0] * ((first > second) - (first < second))

    def sees(self, hand: Hand, player: int) -> str:
        return " ".join(hand.cards[player : player + 1] + hand.cards[2:] + hand.bets)
