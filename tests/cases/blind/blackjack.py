"""One hand of hit-or-stand blackjack from a short shoe."""

from collections import Counter
import zermelo

VALUES = {"A": 1, "5": 5, "7": 7, "9": 9, "K": 10}


def total(hand):
    t = sum(VALUES[c] for c in hand.elements())
    return t + 10 if hand["A"] and t <= 11 else t


class Blackjack(zermelo.Game):
    players = 1
    copies: int = 2

    def start(self):
        return Counter({c: self.copies for c in VALUES}), Counter(), Counter(), "deal"

    def turn(self, s):
        return 0 if s[3] == "choose" else zermelo.CHANCE

    def moves(self, s):
        shoe, me, dealer, phase = s
        if total(me) > 21 or total(dealer) >= 17:
            return []
        return ["hit", "stand"] if phase == "choose" else list(+shoe)

    def weight(self, s, card):
        return s[0][card] / sum(s[0].values())

    def play(self, s, m):
        shoe, me, dealer, phase = s
        if phase == "choose":
            return shoe, me, dealer, m
        card = Counter([m])
        if phase == "stand":
            return shoe - card, me, dealer + card, phase
        if phase == "deal" and me.total() == 2:
            return shoe - card, me, card, "choose"
        return shoe - card, me + card, dealer, "deal" if phase == "deal" else "choose"

    def score(self, s):
        a, b = total(s[1]), total(s[2])
        if a > 21:
            return -1
        return 1 if b > 21 else (a > b) - (a < b)
