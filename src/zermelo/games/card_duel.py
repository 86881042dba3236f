from collections.abc import Iterator
from typing import Any

import zermelo
from zermelo.games import ordered_duel
from zermelo.games.ordered_duel import DECK, Duel, Fighter

ALL_DRAWN = (1 << len(DECK)) - 1


class CardDuel(ordered_duel.CardDuel):
    """Spend energy on open cards, then end the turn and refill the hand. Pays the difference in health."""

    shuffled: bool = False  # then chance draws the cards, and a fighter's `drawn` has a bit for each one that is gone

    def refilled(self, fighter: Fighter) -> Fighter:
        return fighter if self.shuffled else super().refilled(fighter)

    def start(self) -> Duel:
        duel = super().start()
        return duel._replace(foe=duel.foe._replace(drawn=0)) if self.shuffled else duel

    def is_drawing(self, duel: Duel) -> bool:
        """Whoever has just ended a turn draws, and at the start both do."""
        return self.shuffled and len(duel.foe.hand) < self.hand_size

    def is_first_deal(self, duel: Duel) -> bool:
        return len(duel.me.hand) < self.hand_size

    def turn(self, duel: Duel) -> Any:
        return zermelo.CHANCE if self.is_drawing(duel) else super().turn(duel)

    def moves(self, duel: Duel) -> Iterator[int]:
        if not self.is_drawing(duel):
            yield from super().moves(duel)
        elif duel.turns < self.turn_limit:
            gone = duel.me.drawn if self.is_first_deal(duel) else duel.foe.drawn
            yield from (card for card in range(len(DECK)) if not gone >> card & 1)

    def play(self, duel: Duel, move: int) -> Duel:
        if not self.is_drawing(duel):
            return super().play(duel, move)
        if self.is_first_deal(duel):
            return duel._replace(me=with_card(duel.me, move))
        return duel._replace(foe=with_card(duel.foe, move))


def with_card(fighter: Fighter, card: int) -> Fighter:
    """A deck that has run out is shuffled anew."""
    drawn = fighter.drawn | 1 << card
    return fighter._replace(hand=tuple(sorted((*fighter.hand, card))), drawn=0 if drawn == ALL_DRAWN else drawn)
