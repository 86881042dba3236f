"""The card duel with its deck in a fixed order. Sweep journals of format 1 hold a digest of this code, so it stays."""

from collections.abc import Iterator
from typing import NamedTuple

import zermelo


class Card(NamedTuple):
    name: str
    cost: int
    damage: int
    block: int
    energy: int = 0


# Both players draw from this order, over and over; player 1 starts further down it.
DECK = (
    Card("strike", 1, 3, 0),
    Card("guard", 1, 0, 4),
    Card("smash", 3, 10, 0),
    Card("focus", 0, 0, 0, 1),
    Card("bash", 2, 4, 3),
    Card("jab", 0, 1, 0),
    Card("wall", 2, 0, 9),
    Card("slash", 2, 7, 0),
)
END = len(DECK)


class Fighter(NamedTuple):
    health: int
    block: int
    hand: tuple[int, ...]  # sorted indices into DECK
    drawn: int


class Duel(NamedTuple):
    me: Fighter
    foe: Fighter
    energy: int
    turns: int


class CardDuel(zermelo.Game):
    """Spend energy on open cards, then end the turn and refill the hand. Pays the difference in health."""

    hand_size: int = 5
    turn_limit: int = 20
    health: int = 80
    energy: int = 3

    def refilled(self, fighter: Fighter) -> Fighter:
        missing = self.hand_size - len(fighter.hand)
        cards = tuple((fighter.drawn + step) % len(DECK) for step in range(missing))
        return fighter._replace(hand=tuple(sorted(fighter.hand + cards)), drawn=(fighter.drawn + missing) % len(DECK))

    def start(self) -> Duel:
        if self.hand_size < 1 or self.turn_limit < 0:
            raise zermelo.InputError("hand_size must be 1 or more, and turn_limit 0 or more")
        return Duel(
            self.refilled(Fighter(self.health, 0, (), 0)), self.refilled(Fighter(self.health, 0, (), 3)), self.energy, 0
        )

    def turn(self, duel: Duel) -> int:
        return duel.turns % 2

    def moves(self, duel: Duel) -> Iterator[int]:
        if duel.turns < self.turn_limit and duel.foe.health > 0:
            for place, card in enumerate(duel.me.hand):
                if DECK[card].cost <= duel.energy and duel.me.hand.index(card) == place:
                    yield card
            yield END

    def play(self, duel: Duel, move: int) -> Duel:
        me, foe = duel.me, duel.foe
        if move == END:  # block lasts through the other player's turn only
            return Duel(foe._replace(block=0), self.refilled(me), self.energy, duel.turns + 1)
        card, place = DECK[move], me.hand.index(move)
        blocked = min(card.damage, foe.block)
        me = me._replace(block=me.block + card.block, hand=me.hand[:place] + me.hand[place + 1 :])
        foe = foe._replace(health=max(0, foe.health - card.damage + blocked), block=foe.block - blocked)
        return Duel(me, foe, duel.energy - card.cost + card.energy, duel.turns)

    def score(self, duel: Duel) -> int:
        lead = duel.me.health - duel.foe.health
        return -lead if duel.turns % 2 else lead

    def bounds(self, duel: Duel) -> tuple[int, int]:
        """Nothing heals."""
        return (-duel.me.health, duel.foe.health) if duel.turns % 2 else (-duel.foe.health, duel.me.health)

    def label(self, move: int) -> str:
        return "end" if move == END else DECK[move].name

    def show(self, duel: Duel) -> str:
        sides = (("to move", duel.me), ("waiting", duel.foe))
        lines = [
            f"{who}: health {one.health}, block {one.block}, hand {' '.join(map(self.label, one.hand))}"
            for who, one in sides
        ]
        return "\n".join([f"turn {duel.turns + 1} of {self.turn_limit}, energy {duel.energy}", *lines])
