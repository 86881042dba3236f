"""Random games in the interpreter that show how large a game is. They only decide how time is shared out."""

import contextlib
import math
import random
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

_CROWD, _MOST_PLIES, _KEPT = 8, 2000, 600
_PATIENCE = 10  # moves in a row that find nothing new
_GAMES = 32


def scattered(walk: Walk, seconds: float) -> list[Any]:
    """States from all over a game, each once, so that a corner where games linger counts for no more than it holds."""
    rules, chooser = walk.rules, random.Random(0)
    deadline = time.monotonic() + seconds
    found = {rules.position(walk.state): walk.state}
    visits = 0
    with contextlib.suppress(Exception):  # a fault of the rules is reported by the method that meets it
        while time.monotonic() < deadline and visits < 20 * _KEPT:
            idle = 0
            for crowd in _crowds(rules, walk.state, chooser):
                known = len(found)
                visits += _CROWD
                found.update((rules.position(state), state) for state in crowd)
                idle = 0 if len(found) > known else idle + 1
                if idle > _PATIENCE or time.monotonic() > deadline + seconds:
                    break
    return list(found.values())[:: 1 + len(found) // _KEPT]


def _crowds(rules: Rules, start: Any, chooser: random.Random) -> Iterator[list[Any]]:
    """Where a crowd of players is after each move.

    Each leans toward the first moves or the last. One whose game ends goes on from the position of another, so that
    late positions are reached too.
    """
    crowd, leanings = [start] * _CROWD, [math.exp(chooser.gauss(0, 0.7)) for _ in range(_CROWD)]
    for _ in range(_MOST_PLIES):
        onward = [_after(rules, state, chooser.random() ** lean) for state, lean in zip(crowd, leanings)]
        alive = [state for states in onward for state in states]
        yield alive
        if not alive:
            return
        crowd = [states[0] if states else chooser.choice(alive) for states in onward]


def _after(rules: Rules, state: Any, share: float) -> list[Any]:
    """The state after the move that is so far down the list. There is none where the game is over."""
    moves = rules.possible(state)
    return [rules.play(state, moves[min(int(share * len(moves)), len(moves) - 1)])] if moves else []


class Tree(NamedTuple):
    digits: float  # of the number of ways to play
    merges: bool  # whether two games met in the middle


def tree_of(walk: Walk, seconds: float) -> Tree:
    rules, chooser = walk.rules, random.Random(0)
    deadline = time.monotonic() + seconds
    digits: list[float] = []
    middles: list[set[Any]] = []
    with contextlib.suppress(Exception):
        while len(digits) < _GAMES and time.monotonic() < deadline:
            game = walk.placed(walk.state)
            digits.append(sum(math.log10(len(moves) or 1) for moves in game.wander(chooser, _MOST_PLIES)))
            middle = game.steps[len(game.steps) // 4 : len(game.steps) // 2 + 1]
            middles.append({rules.position(state) for state, _ in middle})
    merges = len(middles) < _GAMES // 8 or len(set().union(*middles)) < sum(map(len, middles))
    return Tree(sum(digits) / max(len(digits), 1), merges)
