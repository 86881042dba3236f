"""The rules as compiled kernels call them. Mirrors `model.rules.Rules`, with a fault for each of its errors."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.builtins.intrinsics import as_odds, each, scaled
from zermelo.compiler.builtins.tallies import amounts
from zermelo.compiler.marks import kernel
from zermelo.compiler.runtime.running_sums import form_of
from zermelo.engine.layout import Layout
from zermelo.model.game import CHANCE, TOGETHER, Step
from zermelo.model.rules import BOTH, DICE, Rules
from zermelo.model.steps import Scored


def _sum(one: int, other: int) -> int:
    """Unlike a kernel's, it is checked."""
    return (one + other) // 1


def _product(one: int, other: int) -> int:
    return one * other // 1


@kernel
class Adapter:
    """Every attribute is a constant to the compiler, so the branches on them cost nothing."""

    def __init__(self, rules: Rules, layout: Layout) -> None:
        vars(self).update(vars(rules))
        self.scale, self.fractional, self.infinity = layout.scale, layout.fractional, layout.infinity
        self.most_moves = layout.most_moves

        totals = layout.totals
        self.tallied = bool(totals.paths)
        self.proving = self.tallied and not totals.by_hand
        self.terms, self.gap = totals.terms, totals.gap
        self.tags = tuple(sum(map(operator.mul, row, totals.tags)) for row in totals.terms)
        self.limit = self.infinity // 2 if self.tallied else self.infinity  # a difference has to fit as well

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    def own(self, state: Any) -> Any:
        return state.state if self.stepped else state

    def turn(self, state: Any) -> Any:
        turn = self.game.turn(self.own(state))
        if turn is CHANCE:
            return DICE
        if self.simultaneous and turn is TOGETHER:
            return BOTH
        assert 0 <= turn < self.players
        return turn + 0

    def together(self, state: Any) -> Any:
        return self.simultaneous and (not self.sequential or self.game.turn(self.own(state)) is TOGETHER)

    def menu(self, state: Any, player: int) -> list[Any]:
        picks = list(each(self.game.choices, self.own(state), player))
        if not picks:
            picks.append(None)
        return picks

    def moves(self, state: Any) -> Iterator[Any]:
        if not self.together(state):
            yield from each(self.game.moves, self.own(state))
        elif self.choosing(state, 0) or self.choosing(state, 1):
            columns = self.menu(state, 1)
            for row in self.menu(state, 0):
                for column in columns:
                    yield row, column

    def choosing(self, state: Any, player: int) -> bool:
        return any(True for _ in each(self.game.choices, self.own(state), player))

    def width(self, state: Any) -> int:
        return len(self.menu(state, 1)) if self.simultaneous else 1

    def menu_size(self, state: Any, player: int) -> int:
        return len(self.menu(state, player))

    def over(self, state: Any) -> bool:
        return not any(True for _ in self.moves(state))

    def play(self, state: Any, move: Any) -> Any:
        own = self.own(state)
        after = self.game.resolve(own, move) if self.together(state) else self.game.play(own, move)
        if not self.stepped:
            return after
        if not isinstance(after, Step):
            return Scored(after, state.points)
        if self.scored:
            return Scored(after.state, (state.points[0] + self.number(after.reward),))
        rewards = tuple(self.number(reward) for reward in after.reward)
        assert len(rewards) == self.players
        return Scored(after.state, tuple(won + reward for won, reward in zip(state.points, rewards)))

    def sees(self, state: Any, player: int) -> Any:
        return self.game.sees(self.own(state), player)

    def banked(self, spot: Any) -> Any:
        if self.scored:
            return (self.banked_by(spot, 0),)
        return tuple(self.banked_by(spot, player) for player in range(self.players))

    def banked_by(self, spot: Any, player: int) -> int:
        found = 0
        if self.tallied:
            for times, amount in zip(self.terms[player], amounts(spot)):
                found += _product(times * (1 if self.stepped else self.scale), amount)
                assert -self.limit < found < self.limit, "a very large score"
        return found

    def odds_unit(self, state: Any) -> int:
        unit = 1
        if self.fractional:
            for move in list(each(self.game.moves, self.own(state))):
                unit = math.lcm(unit, as_odds(self.game.weight(self.own(state), move))[1])
        return unit

    def weight_in(self, state: Any, move: Any, unit: int) -> Any:
        top, bottom = as_odds(self.game.weight(self.own(state), move)) if self.weighted else (1, 1)
        assert self.fractional or bottom == 1, "a weight that is no whole number"
        times = unit // bottom if self.fractional else 1
        assert 0 <= top < 1 << 31 and times < 1 << 31 and top * times < 1 << 31, "a weight of 2^31 or more"
        return top * times

    def number(self, payoff: Any) -> Any:
        found = scaled(payoff, self.scale)
        assert -self.limit < found < self.limit, "a very large score"
        return found

    def result(self, state: Any, payoff: Any, player: int) -> Any:
        """A payoff with its points. One that has totals in it must have each as many times as was guessed."""
        if self.proving:
            amount, tag, size = form_of(payoff)
            assert tag == self.tags[player] and size < self.gap // 2, "a running total that is looked at"
            return self.number(amount)
        if self.stepped:
            found = self.number(payoff) + state.points[player]
            assert -self.limit < found < self.limit, "a very large score"
            return found
        return self.number(payoff)

    def score(self, state: Any) -> Any:
        return self.result(state, self.game.score(self.own(state)), 0)

    def payoffs(self, state: Any) -> Any:
        if self.scored:
            score = self.score(state)
            return (score, -score)[: self.players]
        paid: list[int] = []
        for payoff in each(self.game.payoffs, self.own(state)):
            assert len(paid) < self.players
            paid.append(self.result(state, payoff, len(paid)))
        assert len(paid) == self.players
        return paid

    def bounds(self, state: Any) -> tuple[Any, Any]:
        least, most = self.game.bounds(self.own(state))
        least, most = scaled(least, self.scale), scaled(most, self.scale)
        if self.stepped:
            least, most = _sum(least, state.points[0]), _sum(most, state.points[0])
        least, most = max(least, -self.infinity), min(most, self.infinity)
        assert least <= most and least < self.infinity and most > -self.infinity, "a very large score"
        return least, most

    def key(self, state: Any) -> Any:
        return self.game.key(self.own(state)) + 0

    def priority(self, state: Any, move: Any) -> Any:
        rank = self.game.priority(self.own(state), move)
        return rank + 0 if isinstance(rank, int) else int(rank * 1024)

    def candidates(self, state: Any) -> Any:
        return each(self.game.candidates, self.own(state))
