"""Take a coin from either end of the row."""

from collections import deque
from types import SimpleNamespace
import copy
import zermelo


class Coins(zermelo.Game):
    coins: tuple = (5, 25, 10, 1, 50, 5, 10, 25, 1)

    def start(self):
        return SimpleNamespace(row=deque(self.coins), purse=[0, 0], who=0)

    def turn(self, s):
        return s.who

    def moves(self, s):
        return ("left", "right") if s.row else ()

    def play(self, s, end):
        s = copy.deepcopy(s)
        s.purse[s.who] += s.row.popleft() if end == "left" else s.row.pop()
        s.who = 1 - s.who
        return s

    def score(self, s):
        return s.purse[0] - s.purse[1]
