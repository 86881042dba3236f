from typing import NamedTuple

import zermelo


class State(NamedTuple):
    hands: tuple
    lead: int


class Skirmish(zermelo.Game):
    """Both lay a card in secret; the higher wins the trick. Player 0 has the better hand, player 1 wins ties."""

    ace: int = 6  # player 0's top card
    upset: int = 2  # points for beating the other's best card with a 1

    def start(self):
        return State(((1, 3, 4, self.ace), (1, 2, 4, 5)), 0)

    def turn(self, state):
        return zermelo.TOGETHER

    def choices(self, state, player):
        return state.hands[player]

    def points(self, card, other, other_hand):
        return self.upset if card == 1 and other == max(other_hand) > 1 else 0

    def resolve(self, state, cards):
        mine, theirs = cards
        upsets = self.points(mine, theirs, state.hands[1]) - self.points(theirs, mine, state.hands[0])
        hands = tuple(tuple(c for c in hand if c != card) for hand, card in zip(state.hands, cards))
        return State(hands, state.lead + (upsets or (1 if mine > theirs else -1)))

    def score(self, state):
        return state.lead
