"""Three-dice poker with one reroll, played for the best hand."""

import math
from collections import Counter
from itertools import combinations, combinations_with_replacement
import zermelo


class Cup:
    __slots__ = ("dice", "rolls")

    def __init__(self, dice=(), rolls=2):
        self.dice, self.rolls = tuple(sorted(dice)), rolls

    def __eq__(self, o):
        return (self.dice, self.rolls) == (o.dice, o.rolls)

    def __hash__(self):
        return hash((self.dice, self.rolls))


class PokerDice(zermelo.Game):
    players = 1

    def start(self):
        return Cup()

    def turn(self, c):
        return zermelo.CHANCE if len(c.dice) < 3 else 0

    def moves(self, c):
        if c.rolls == 0:
            return []
        if len(c.dice) < 3:
            return combinations_with_replacement(range(1, 7), 3 - len(c.dice))
        return {k for n in range(4) for k in combinations(c.dice, n)}

    def weight(self, c, roll):
        ways = math.factorial(len(roll)) / math.prod(math.factorial(n) for n in Counter(roll).values())
        return ways * (1 / 6) ** len(roll)

    def play(self, c, m):
        if len(c.dice) < 3:
            return Cup(c.dice + m, c.rolls - 1)
        return Cup(m, 0 if len(m) == 3 else c.rolls)

    def score(self, c):
        (_, n), *_ = Counter(c.dice).most_common()
        if n == 1:
            return 3 if c.dice[-1] - c.dice[0] == 2 else 0
        return {2: 1, 3: 10}[n]
