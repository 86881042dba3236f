import math
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import zermelo


class Bid(NamedTuple):
    dice: int
    face: int

    def __str__(self) -> str:
        return f"{self.dice}x{self.face}"


class Round(NamedTuple):
    hands: tuple[tuple[int, ...], ...]
    bids: tuple[Bid, ...]
    called: bool


class View(NamedTuple):
    hand: tuple[int, ...]
    bids: tuple[Bid, ...]


class LiarsDice(zermelo.Game):
    """See your own dice, then raise the bid on all the dice, or call the last bid a lie. The top face is wild."""

    dice: tuple[int, int] = (1, 1)  # each player's
    faces: int = 6
    wild: bool = True

    def start(self) -> Round:
        return Round((), (), False)

    def turn(self, state: Round) -> object:
        return zermelo.CHANCE if len(state.hands) < 2 else len(state.bids) % 2

    def moves(self, state: Round) -> Iterator[Any]:
        if len(state.hands) < 2:
            yield from combinations_with_replacement(range(1, self.faces + 1), self.dice[len(state.hands)])
        elif not state.called:
            beaten = (state.bids[-1].dice - 1) * self.faces + state.bids[-1].face if state.bids else 0
            for rank in range(beaten, sum(self.dice) * self.faces):
                yield Bid(rank // self.faces + 1, rank % self.faces + 1)
            if state.bids:
                yield "liar"

    def weight(self, state: Round, hand: tuple[int, ...]) -> int:
        return math.factorial(len(hand)) // math.prod(math.factorial(hand.count(face)) for face in set(hand))

    def play(self, state: Round, move: Any) -> Round:
        if len(state.hands) < 2:
            return Round((*state.hands, move), (), False)
        return (
            Round(state.hands, state.bids, True) if move == "liar" else Round(state.hands, (*state.bids, move), False)
        )

    def score(self, state: Round) -> int:
        bid, joker = state.bids[-1], self.faces if self.wild else 0
        is_true = sum(face in (bid.face, joker) for hand in state.hands for face in hand) >= bid.dice
        return 1 if is_true == (len(state.bids) % 2 == 1) else -1

    def sees(self, state: Round, player: int) -> View:
        return View(state.hands[player] if player < len(state.hands) else (), state.bids)

    def label(self, move: Any) -> str:
        return ",".join(map(str, move)) or "none" if type(move) is tuple else str(move)
