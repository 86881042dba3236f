"""A Risk battle, worth the chance that the attacker takes the territory."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
import zermelo


def odds(a, d):
    table = defaultdict(Fraction)
    for dice in product(range(1, 7), repeat=a + d):
        pairs = list(zip(sorted(dice[:a], reverse=True), sorted(dice[a:], reverse=True)))
        wins = sum(x > y for x, y in pairs)
        table[len(pairs) - wins, wins] += Fraction(1, 6 ** (a + d))
    return dict(table)


ODDS = {(a, d): odds(a, d) for a in (1, 2, 3) for d in (1, 2)}


class Risk(zermelo.Game):
    attackers: int = 5
    defenders: int = 4

    def start(self):
        return self.attackers, self.defenders, ()

    def turn(self, s):
        return [0, 1, zermelo.CHANCE][len(s[2])]

    def moves(self, s):
        a, d, dice = s
        if not a or not d:
            return []
        if len(dice) == 2:
            return ODDS[dice].keys()
        return range(1, 1 + (min(d, 2) if dice else min(a, 3)))

    def weight(self, s, m):
        return ODDS[s[2]][m]

    def play(self, s, m):
        a, d, dice = s
        return (a - m[0], d - m[1], ()) if len(dice) == 2 else (a, d, (*dice, m))

    def score(self, s):
        return s[1] == 0
