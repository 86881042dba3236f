"""Answers that hang on what a player has seen. A later position is not a game of its own, so all share one value."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from zermelo.hidden.beliefs import beliefs_of
from zermelo.hidden.information_sets import Observer, labels_of, places_once_each
from zermelo.hidden.strategy import Strategy
from zermelo.model.policy import Answers, Choice, Policy
from zermelo.model.results import Detail, GameSolution, Shares, shares, turn_name
from zermelo.model.rules import BOTH, OVER, Rules
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.sampling.players import Decider

IN_EARNEST = Fraction(1, 100)  # of the largest share; rounded play gives a little to moves that are not best
_MIDWAY = "The value is that of the whole game; the strategy is for what the player has seen by now."


def liked_by(decider: "Decider", walk: Walk, player: int) -> Shares:
    with walk:
        menu = dict(walk.rules.deciders(walk.state, walk.rules.moves(walk.state)))[player]
    liked = decider.picks(walk, player, menu, -1, random.Random(0))
    menu, picked = [menu[place] for place in places_once_each(menu)], [menu[place] for place in liked]
    return shares(labels_of(walk, menu), [Fraction(picked.count(move), len(picked)) for move in menu])


class SightAnswers(Answers):
    by_sight = True

    def __init__(
        self, rules: Rules, whole: GameSolution, choices: Mapping[Any, Choice], learnt: "Decider | None" = None
    ) -> None:
        """`learnt` answers for histories that `choices` lacks."""
        self.rules, self.whole, self.choices, self._learnt = rules, whole, choices, learnt

    def at(self, walk: Walk, detail: Detail) -> GameSolution:
        with walk:
            turn = walk.rules.turn(walk.state) if walk.rules.moves(walk.state) else OVER
        solution = replace(self.whole, policy=Policy(self), turn=turn_name(turn))
        if detail is Detail.VALUE:
            return solution
        with walk:
            observer = Observer(walk)
            strategy = tuple(
                self._mix(player, observer) if turn in (player, BOTH) else {} for player in range(self.rules.players)
            )

        mix = strategy[turn] if turn >= 0 else {}
        least = 0 if self.whole.status == "exact" else max(mix.values(), default=0) * IN_EARNEST
        best = sorted((label for label in mix if mix[label] >= least), key=lambda label: -mix[label])
        if detail is Detail.LINE and isinstance(self.choices, Strategy) and self.whole.regret is not None:
            here = [(player, observer.seen(player)) for player, mix in enumerate(strategy) if mix]
            solution = replace(solution, beliefs=beliefs_of(self.choices, here))
        return replace(
            solution,
            best_moves=tuple(best),
            line=(),
            strategy=strategy if any(strategy) else None,
            notes=(*solution.notes, _MIDWAY) if walk.steps else solution.notes,
        )

    def _mix(self, player: int, observer: Observer) -> Shares:
        choice = self.choices.get((player, observer.seen(player)))
        if choice:
            return choice[player]
        return liked_by(self._learnt, observer.walk.copy(), player) if self._learnt else {}

    def choice(self, key: Any) -> Choice:
        return self.choices[key]

    def count(self) -> int:
        return len(self.choices)

    def keys(self) -> Iterator[Any]:
        return iter(self.choices)

    def pairs(self) -> Iterator[tuple[Any, Choice]]:
        return self.choices.pairs() if isinstance(self.choices, Strategy) else super().pairs()
