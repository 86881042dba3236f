"""Rules that return `Step`. The solvers keep each state together with the points that were won on the way to it."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from zermelo.model.errors import RulesError
from zermelo.model.game import Game, Step
from zermelo.model.identity import Reach
from zermelo.model.numbers import Exact, clipped, exact


class Scored(NamedTuple):
    state: Any
    points: tuple[Any, ...]  # player 0's with `score`, else each player's


def mentions_step(reach: Reach) -> bool:
    return not reach.borrowed.isdisjoint(("zermelo.Step", f"{Step.__module__}.Step"))


class Stepping:
    """A game's methods, on `Scored` states. `score`, `payoffs` and `bounds` leave the points out."""

    def __init__(self, game: Game, scored: bool) -> None:
        self._game, self._scored = game, scored
        self.nothing = (0,) * (1 if scored else game.players)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(self._game, name)
        return lambda scored, *arguments: method(scored.state, *arguments)

    def start(self) -> Scored:
        state = self._game.start()
        if isinstance(state, Step):
            raise RulesError("`start` returned a Step; only `play` and `resolve` may")
        return Scored(state, self.nothing)

    def play(self, before: Scored, move: Any) -> Scored:
        return self._after(before, self._game.play(before.state, move))

    def resolve(self, before: Scored, picks: Any) -> Scored:
        return self._after(before, self._game.resolve(before.state, picks))

    def _after(self, before: Scored, after: Any) -> Scored:
        if not isinstance(after, Step):
            return Scored(after, before.points)
        return Scored(after.state, tuple(map(operator.add, before.points, self._rewards(after.reward))))

    def _rewards(self, reward: Any) -> tuple[Exact, ...]:
        if self._scored:
            return (exact(reward, "a Step's reward"),)
        rewards = tuple(reward) if isinstance(reward, Iterable) else ()
        if len(rewards) != len(self.nothing):
            raise RulesError(
                f"a Step's reward is {clipped(repr(reward))}; with `payoffs` it must be {len(self.nothing)} numbers, "
                "one a player"
            )
        return tuple(exact(one, "a Step's reward") for one in rewards)
