"""Kalah with three pits a side."""

import copy
from dataclasses import dataclass, field
import zermelo


@dataclass
class Board:
    pits: list
    stores: list = field(default_factory=lambda: [0, 0])
    player: int = 0


class Kalah(zermelo.Game):
    size: int = 3
    seeds: int = 2

    def start(self):
        return Board([[self.seeds] * self.size for _ in range(2)])

    def turn(self, b):
        return b.player

    def moves(self, b):
        if not all(map(any, b.pits)):
            return []
        return [i for i, n in enumerate(b.pits[b.player]) if n]

    def play(self, b, i):
        b = copy.deepcopy(b)
        me = side = b.player
        hand, b.pits[me][i] = b.pits[me][i], 0
        while hand:
            i += 1
            if i == self.size:
                if side == me:
                    b.stores[me] += 1
                    hand -= 1
                    if hand == 0:
                        return b
                side, i = 1 - side, -1
            else:
                b.pits[side][i] += 1
                hand -= 1
        if side == me and b.pits[me][i] == 1 and b.pits[1 - me][-1 - i]:
            b.stores[me] += 1 + b.pits[1 - me][-1 - i]
            b.pits[me][i] = b.pits[1 - me][-1 - i] = 0
        b.player = 1 - me
        return b

    def score(self, b):
        mine, theirs = (s + sum(p) for s, p in zip(b.stores, b.pits))
        return mine - theirs
