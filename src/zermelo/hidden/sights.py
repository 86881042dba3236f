"""Answers that hang on what a player has seen. A later position is not a game of its own, so all share one value."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from zermelo.hidden.information_sets import Observer, labels_of
from zermelo.model.policy import Answers, Choice, Policy
from zermelo.model.results import Detail, GameSolution, Shares, shares
from zermelo.model.rules import BOTH, OVER, Rules
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.sampling.players import Decider

_MIDWAY = "The value is that of the whole game; the strategy is for what the player has seen by now."


def liked_by(decider: "Decider", walk: Walk, player: int) -> Shares:
    with walk:
        menu = dict(walk.rules.deciders(walk.state, walk.rules.moves(walk.state)))[player]
    liked = decider.picks(walk, player, menu, -1, random.Random(0))
    return shares(labels_of(walk, menu), [Fraction(index in liked, len(liked)) for index in range(len(menu))])


class SightAnswers(Answers):
    by_sight = True

    def __init__(
        self, rules: Rules, whole: GameSolution, choices: dict[Any, Choice], learnt: "Decider | None" = None
    ) -> None:
        """`learnt` answers for histories that `choices` lacks."""
        self.rules, self._whole, self._choices, self._learnt = rules, whole, choices, learnt

    def at(self, walk: Walk, detail: Detail) -> GameSolution:
        solution = replace(self._whole, policy=Policy(self))
        if detail is Detail.VALUE:
            return solution
        with walk:
            turn = walk.rules.turn(walk.state) if walk.rules.moves(walk.state) else OVER
            observer = Observer(walk)
            strategy = tuple(
                self._mix(player, observer) if turn in (player, BOTH) else {} for player in range(self.rules.players)
            )
        best = sorted(strategy[turn], key=lambda label: -strategy[turn][label]) if turn >= 0 else ()
        return replace(
            solution,
            best_moves=tuple(best),
            line=(),
            strategy=strategy if any(strategy) else None,
            notes=(*solution.notes, _MIDWAY) if walk.steps else solution.notes,
        )

    def _mix(self, player: int, observer: Observer) -> Shares:
        choice = self._choices.get((player, observer.seen(player)))
        if choice or not self._learnt:
            return choice[player] if choice else {}
        return liked_by(self._learnt, observer.walk.copy(), player)

    def choice(self, key: Any) -> Choice:
        return self._choices[key]

    def count(self) -> int:
        return len(self._choices)

    def keys(self) -> Iterator[Any]:
        return iter(self._choices)
