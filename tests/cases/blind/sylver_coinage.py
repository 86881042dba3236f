"""Sylver Coinage: name a number that is no sum of earlier ones, and naming 1 loses."""

from functools import lru_cache
import zermelo


@lru_cache(maxsize=None)
def payable(n, coins):
    return n == 0 or any(payable(n - c, coins) for c in coins if c <= n)


class Sylver(zermelo.Game):
    a: int = 5
    b: int = 7

    def start(self):
        return [self.a, self.b]

    def turn(self, named):
        return len(named) % 2

    def moves(self, named):
        return filter(lambda n: not payable(n, tuple(named)), range(1, self.a * self.b))

    def play(self, named, n):
        return sorted(named + [n])

    def score(self, named):
        return (-1) ** len(named)
