"""Chopsticks, the finger game, with plain classes."""

import copy
import zermelo


class Player:
    def __init__(self):
        self.hands = [1, 1]

    def is_out(self):
        return not any(self.hands)

    def hit(self, hand, n):
        self.hands.remove(hand)
        self.hands.append(hand + n if hand + n < 5 else 0)
        self.hands.sort()


class Table:
    def __init__(self):
        self.players = [Player(), Player()]
        self.active = 0

    @property
    def me(self):
        return self.players[self.active]

    @property
    def foe(self):
        return self.players[1 - self.active]


class Chopsticks(zermelo.Game):
    def start(self):
        return Table()

    def turn(self, t):
        return t.active

    def moves(self, t):
        if t.me.is_out():
            return []
        out = {("tap", a, b) for a in t.me.hands for b in t.foe.hands if a and b}
        n = sum(t.me.hands)
        out |= {("split", a, n - a) for a in range(n // 2 + 1) if n - a < 5 and [a, n - a] != t.me.hands}
        return sorted(out)

    def play(self, t, move):
        t = copy.deepcopy(t)
        match move:
            case ("tap", a, b):
                t.foe.hit(b, a)
            case ("split", a, b):
                t.me.hands = [a, b]
        t.active ^= 1
        return t

    def score(self, t):
        return -1 if t.players[0].is_out() else 1
