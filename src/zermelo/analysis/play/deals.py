"""A game with hidden information, as one seat lives it. Nothing that leaves here shows more than that seat sees."""

import random
import threading
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from zermelo.analysis.play.routes import MAX_LABELS, Halt, drawn, evenly, require_few
from zermelo.hidden.phrasing import NOTHING, Phrasing
from zermelo.model.errors import LimitError
from zermelo.model.numbers import Exact
from zermelo.model.policy import Answers
from zermelo.model.results import Detail, Shares
from zermelo.model.rules import DICE, Rules
from zermelo.model.walk import Walk, illegal_move


class Event(NamedTuple):
    """A new sight, or else a move of the seat's own."""

    sight: str = ""
    move: str | None = None
    turns: int = 1  # that the sight lasted, which the seat can count


class Hand(NamedTuple):
    events: list[Event]
    sight: str
    moves: list[str]  # empty at the end, and while the others wait for the solution
    advice: Shares | None
    payoff: Exact | None  # at the end


class Dealer:
    """Plays chance and the other seats. One `secret`, one `deal` and the same moves give the same game."""

    def __init__(self, rules: Rules, secret: int) -> None:
        self._rules, self._secret, self._phrasing = rules, secret, Phrasing(rules)
        self._one_at_a_time = threading.Lock()  # a learnt player has one workspace
        self.answers: Answers | None = None  # once the game is solved

    def hand(self, seat: int, deal: int, labels: Sequence[str], at_random: bool) -> Hand:
        """`labels` are the seat's own moves. The others play the solution, or else `at_random`."""
        require_few(labels)
        here, left, events, sight = Halt.at((), Walk(self._rules)), deque(labels), list[Event](), ""
        while True:
            earlier, sight = sight, self._sight(here, seat)
            if sight and sight == earlier and events[-1].move is None:
                events[-1] = Event(sight, turns=events[-1].turns + 1)
            elif sight:
                events.append(Event(sight))
            if not here.menus:
                return Hand(events, sight, [], None, self._payoff(here, seat, left, len(labels)))
            if here.asks(seat) and not left:
                return Hand(events, sight, list(here.menus[seat]), self._advice(here, seat), None)
            if len(here.walk.steps) > 10 * MAX_LABELS:
                raise LimitError(f"The game has gone past {10 * MAX_LABELS:,} turns, which is the limit here.")

            picks = self._others(here, seat, deal, at_random)
            if picks is None:
                return Hand([], "", [], None, None)
            if here.asks(seat):
                picks[seat] = here.legal(seat, left.popleft(), len(labels) - len(left))
                events.append(Event(move=picks[seat]))
            here = here.after(picks)

    def _sight(self, here: Halt, seat: int) -> str:
        with here.walk as walk:
            sight = self._phrasing.sight(self._rules.sees(walk.state, seat))
        return "" if sight == NOTHING else sight

    def _payoff(self, here: Halt, seat: int, left: deque[str], made: int) -> Exact:
        if left:
            raise illegal_move(made - len(left) + 1, left[0], [])
        with here.walk as walk:
            return self._rules.payoffs(walk.state)[seat]

    def _others(self, here: Halt, seat: int, deal: int, at_random: bool) -> dict[int, str] | None:
        """None while the solution is needed and not there."""
        picks = {}
        for player, menu in here.menus.items():
            if player == seat and here.asks(seat):
                continue
            mix: Shares | None = evenly(menu)
            if player == DICE:
                mix = here.odds()
            elif len(menu) > 1 and not at_random:
                mix = self._advice(here, player)
            if mix is None:
                return None
            picks[player] = drawn(mix, random.Random(f"{self._secret} {seat} {deal} {len(here.walk.steps)} {player}"))
        return picks

    def _advice(self, here: Halt, player: int) -> Shares | None:
        """Play that was only sampled may never have come here, and then any move is as likely."""
        if self.answers is None:
            return None
        with self._one_at_a_time:
            strategy = self.answers.required(here.walk.copy(), Detail.MOVES).strategy
        menu, mix = here.menus[player], strategy[player] if strategy else {}
        return {label: share for label, share in mix.items() if label in menu and share} or evenly(menu)
