"""The rules as compiled kernels call them. Mirrors `model.rules.Rules`, with a fault for each of its errors."""

import math
from collections.abc import Iterator
from typing import Any

from zermelo.compiler.builtins.intrinsics import as_odds, each, scaled
from zermelo.compiler.marks import kernel
from zermelo.model.game import CHANCE, TOGETHER
from zermelo.model.rules import BOTH, DICE, Rules


@kernel
class Adapter:
    """Every attribute is a constant to the compiler, so the branches on them cost nothing."""

    def __init__(self, rules: Rules, scale: int, fractional: bool, infinity: int) -> None:
        vars(self).update(vars(rules))
        self.game, self.scale, self.fractional, self.infinity = rules.game, scale, fractional, infinity

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    def turn(self, state: Any) -> Any:
        turn = self.game.turn(state)
        if turn is CHANCE:
            return DICE
        if self.simultaneous and turn is TOGETHER:
            return BOTH
        assert 0 <= turn < self.players
        return turn + 0

    def together(self, state: Any) -> Any:
        return self.simultaneous and (not self.sequential or self.game.turn(state) is TOGETHER)

    def menu(self, state: Any, player: int) -> list[Any]:
        picks = list(each(self.game.choices, state, player))
        if not picks:
            picks.append(None)
        return picks

    def moves(self, state: Any) -> Iterator[Any]:
        if not self.together(state):
            yield from each(self.game.moves, state)
        elif self.choosing(state, 0) or self.choosing(state, 1):
            columns = self.menu(state, 1)
            for row in self.menu(state, 0):
                for column in columns:
                    yield row, column

    def choosing(self, state: Any, player: int) -> bool:
        return any(True for _ in each(self.game.choices, state, player))

    def width(self, state: Any) -> int:
        return len(self.menu(state, 1)) if self.simultaneous else 1

    def over(self, state: Any) -> bool:
        return not any(True for _ in self.moves(state))

    def play(self, state: Any, move: Any) -> Any:
        return self.game.resolve(state, move) if self.together(state) else self.game.play(state, move)

    def odds_unit(self, state: Any) -> int:
        unit = 1
        if self.fractional:
            for move in list(each(self.game.moves, state)):
                unit = math.lcm(unit, as_odds(self.game.weight(state, move))[1])
        return unit

    def weight_in(self, state: Any, move: Any, unit: int) -> Any:
        top, bottom = as_odds(self.game.weight(state, move)) if self.weighted else (1, 1)
        assert self.fractional or bottom == 1, "a weight that is no whole number"
        times = unit // bottom if self.fractional else 1
        assert 0 <= top < 1 << 31 and times < 1 << 31 and top * times < 1 << 31, "a weight of 2^31 or more"
        return top * times

    def number(self, payoff: Any) -> Any:
        found = scaled(payoff, self.scale)
        assert -self.infinity < found < self.infinity, "a very large score"
        return found

    def score(self, state: Any) -> Any:
        return self.number(self.game.score(state))

    def payoffs(self, state: Any) -> Any:
        if self.scored:
            score = self.score(state)
            return (score, -score)[: self.players]
        paid = tuple(self.number(payoff) for payoff in each(self.game.payoffs, state))
        assert len(paid) == self.players
        return paid

    def bounds(self, state: Any) -> tuple[Any, Any]:
        least, most = self.game.bounds(state)
        least, most = max(scaled(least, self.scale), -self.infinity), min(scaled(most, self.scale), self.infinity)
        assert least <= most and least < self.infinity and most > -self.infinity, "a very large score"
        return least, most

    def key(self, state: Any) -> Any:
        return self.game.key(state) + 0

    def priority(self, state: Any, move: Any) -> Any:
        rank = self.game.priority(state, move)
        return rank + 0 if isinstance(rank, int) else int(rank * 1024)

    def candidates(self, state: Any) -> Any:
        return each(self.game.candidates, state)
