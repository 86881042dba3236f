"""Card and number games written as someone would who has never heard of a compiler. Do not bend them to ours."""

import dataclasses
import math
from collections import namedtuple
from typing import NamedTuple

import zermelo

CARDS = {
    "spark": {"cost": 1, "damage": 2, "heal": 0},
    "bolt": {"cost": 2, "damage": 3, "heal": 0},
    "drain": {"cost": 3, "damage": 3, "heal": 2},
    "salve": {"cost": 1, "damage": 0, "heal": 3},
    "blast": {"cost": 4, "damage": 7, "heal": 0},
}


class Mage(NamedTuple):
    health: int
    mana: int
    hand: tuple


class Table(NamedTuple):
    mages: tuple
    active: int
    round: int


class Wizards(zermelo.Game):
    """Constant dicts, strings as moves, `_replace`, and a hand that shrinks."""

    health: int = 14
    rounds: int = 10

    def start(self):
        mage = Mage(self.health, 2, ("blast", "bolt", "bolt", "drain", "salve", "spark", "spark"))
        return Table((mage, mage), 0, 0)

    def turn(self, table):
        return table.active

    def moves(self, table):
        if table.round == self.rounds or any(mage.health <= 0 for mage in table.mages):
            return []
        me = table.mages[table.active]
        return [card for card in CARDS if card in me.hand and CARDS[card]["cost"] <= me.mana] + ["end"]

    def play(self, table, move):
        me, foe = table.mages[table.active], table.mages[1 - table.active]
        if move == "end":
            me = me._replace(mana=min(me.mana + 3, 6))
        else:
            card = CARDS[move]
            i = me.hand.index(move)
            me = Mage(me.health + card["heal"], me.mana - card["cost"], me.hand[:i] + me.hand[i + 1 :])
            foe = foe._replace(health=foe.health - card["damage"])
        table = table._replace(mages=(me, foe) if table.active == 0 else (foe, me))
        if move == "end":
            return table._replace(active=1 - table.active, round=table.round + 1)
        return table

    def score(self, table):
        first, second = (mage.health for mage in table.mages)
        return first - second


@dataclasses.dataclass(frozen=True)
class Deal:
    hands: tuple
    led: tuple | None = None
    player: int = 0
    tricks: int = 0

    @property
    def hand(self):
        return self.hands[self.player]


class Whist(zermelo.Game):
    """Open-handed tricks: cards as pairs, a field that may be None, and `list.remove`."""

    def start(self):
        north = (("S", 14), ("S", 9), ("S", 4), ("H", 12), ("H", 7), ("H", 2), ("D", 13), ("D", 6), ("D", 5))
        south = (("S", 13), ("S", 10), ("S", 5), ("H", 14), ("H", 8), ("H", 3), ("D", 12), ("D", 7), ("D", 2))
        return Deal((north, south))

    def turn(self, deal):
        return deal.player

    def moves(self, deal):
        if deal.led is None:
            return deal.hand
        following = [card for card in deal.hand if card[0] == deal.led[0]]
        return following or list(deal.hand)

    def play(self, deal, card):
        hands = [list(hand) for hand in deal.hands]
        hands[deal.player].remove(card)
        hands = tuple(tuple(hand) for hand in hands)
        if deal.led is None:
            return dataclasses.replace(deal, hands=hands, led=card, player=1 - deal.player)
        suit, rank = card
        taker = deal.player if suit == deal.led[0] and rank > deal.led[1] else 1 - deal.player
        return Deal(hands, None, taker, deal.tricks + (taker == 0))

    def score(self, deal):
        return deal.tricks


Row = namedtuple("Row", "coins player lead")


class Coins(zermelo.Game):
    """Take one or two coins from either end: moves of mixed shape, negative indices and `match`."""

    count: int = 22

    def start(self):
        return Row(tuple((7 * i * i + 3 * i) % 11 + 1 for i in range(self.count)), 0, 0)

    def turn(self, row):
        return row.player

    def moves(self, row):
        if len(row.coins) >= 2:
            yield "both"
        for n in (1, 2):
            if len(row.coins) >= n:
                yield ("left", n)
                yield ("right", n)

    def play(self, row, move):
        match move:
            case "both":
                taken, rest = row.coins[0] + row.coins[-1], row.coins[1:-1]
            case ("left", n):
                taken, rest = sum(row.coins[:n]), row.coins[n:]
            case (_, n):
                taken, rest = sum(row.coins[-n:]), row.coins[:-n]
        return Row(rest, 1 - row.player, row.lead + taken * (-1) ** row.player)

    def score(self, row):
        return row.lead


class Grundy(zermelo.Game):
    """Split a heap into two unequal ones: `sorted`, and a tuple that grows."""

    heap: int = 36

    def start(self):
        return (self.heap,)

    def turn(self, heaps):
        return (len(heaps) - 1) % 2

    def moves(self, heaps):
        return [(i, part) for i, heap in enumerate(heaps) for part in range(1, (heap + 1) // 2)]

    def play(self, heaps, move):
        i, part = move
        rest = list(heaps)
        heap = rest.pop(i)
        rest += [part, heap - part]
        return tuple(sorted(rest, reverse=True))

    def score(self, heaps):
        return 1.0 if self.turn(heaps) else -1.0


class Factors(zermelo.Game):
    """Name an unused number that shares a factor with the last: a frozenset as the state."""

    top: int = 16

    def start(self):
        return frozenset(range(2, self.top + 1)), 6, 0

    def turn(self, state):
        return state[2]

    def moves(self, state):
        left, last, _ = state
        return sorted(n for n in left if math.gcd(n, last) > 1)

    def play(self, state, n):
        return state[0] - {n}, n, 1 - state[2]

    def score(self, state):
        return 1 if state[2] else -1


ROADS = {n: [(n * 2 + 1) % 29, (n + 5) % 29, (n + 11) % 29, (n * 3 + 2) % 29] for n in range(29)}


def open_roads(town, visited):
    return filter(lambda other: other not in visited, ROADS.get(town, []))


class Tour(zermelo.Game):
    """Drive on to a town not yet seen: a dict of lists, `filter`, a lambda and `max` with a key."""

    towns: int = 13

    def start(self):
        return (0,)

    def turn(self, path):
        return len(path) % 2

    def moves(self, path):
        return list(open_roads(path[-1], path)) if len(path) < self.towns else []

    def play(self, path, town):
        return path + (town,)

    def score(self, path):
        furthest = max(path, key=lambda town: abs(town - 14))
        return sum(a - b for a, b in zip(path[::2], path[1::2])) + furthest % 3
