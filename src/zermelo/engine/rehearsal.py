"""A first look at a game in the interpreter: what its positions are like, and whether its rules repeat themselves."""

import graphlib
import itertools
import random
import time
from collections.abc import Iterator
from typing import Any

from zermelo.model.errors import RulesError
from zermelo.model.own_dice import ADVICE
from zermelo.model.rules import OVER, Rules
from zermelo.model.walk import Walk

GAMES, PLIES = 12, 60
MOVES, SECONDS = 20_000, 1  # wide or slow rules rehearse less
FURTHER = 100  # games
REPLAYED = 100  # positions
NEARBY = 2000  # moves

Position = tuple[Walk, list[Any]]  # with its moves


class Rehearsal:
    """Positions from a few random games, and the kinds of turn that they have."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.positions: list[Position] = []
        self.turns: set[int] = set()
        outlines = []
        moves_left, deadline = MOVES, time.monotonic() + SECONDS
        for walk, moves in _random_games(rules):
            outline = _outline(walk, moves)
            outlines.append(outline)
            self.positions.append((walk, moves))
            self.turns.add(outline[0])
            moves_left -= len(moves)
            if moves_left < 0 or time.monotonic() > deadline:
                break
        self.repeats = any(len({state for state, _ in walk.steps}) < len(walk.steps) for walk in self._ends())
        _replay(rules, outlines[:REPLAYED])

    def _ends(self) -> Iterator[Walk]:
        walks = [walk for walk, _ in self.positions]
        return (walk for walk, following in zip(walks, [*walks[1:], walks[0]]) if not following.steps)


def _random_games(rules: Rules) -> Iterator[Position]:
    start, chooser = Walk(rules), random.Random(0)
    for _ in range(GAMES):
        with start.copy() as walk:
            for moves in walk.wander(chooser, PLIES):
                yield walk.copy(), moves


def outermost_games(rules: Rules) -> Iterator[Position]:
    """Always the first move, and always the last. Where bids must rise, one of these is far longer than random play."""
    for end in (0, -1):
        with Walk(rules) as walk:
            for _ in range(2 * PLIES):
                yield walk.copy(), rules.moves(walk.state)
                if not (possible := rules.possible(walk.state)):
                    break
                walk.push(possible[end])


def look_further(walk: Walk) -> Iterator[Position]:
    """More random games, from positions on the way to one whose shape was a surprise."""
    chooser, moves_left = random.Random(len(walk.steps)), MOVES // 4
    for _ in range(FURTHER):
        with walk.copy() as game:
            for _ in range(chooser.randint(0, len(walk.steps))):
                game.pop()
            for moves in game.wander(chooser, PLIES):
                yield game.copy(), moves
                if (moves_left := moves_left - len(moves)) < 0:
                    return


def _outline(walk: Walk, moves: list[Any]) -> tuple[Any, ...]:
    """What a position shows without comparing the user's own objects, which may compare by identity."""
    with walk:
        return (walk.rules.turn(walk.state), len(moves)) if moves else (OVER, walk.rules.payoffs(walk.state))


def check_repeatable(rules: Rules) -> None:
    """For rules that get no rehearsal."""
    _replay(rules, [_outline(*position) for position in itertools.islice(_random_games(rules), REPLAYED)])


def _replay(rules: Rules, outlines: list[tuple[Any, ...]]) -> None:
    for outline, (walk, moves) in zip(outlines, _random_games(rules)):
        if _outline(walk, moves) != outline:
            with walk:
                raise RulesError(
                    "the rules are not repeatable: the same moves, played twice, led to different positions. Rules "
                    f"must not change a state in place, keep a count or read the clock. If this is luck: {ADVICE}"
                )


def loops_nearby(start: Walk) -> bool:
    """Whether there is a loop among the positions that are nearest to this one."""
    children: dict[Any, list[Any]] = {}
    moves_left = NEARBY
    queue = [start]
    for walk in queue:  # grows as it is read
        if walk.state in children:
            continue
        with walk:
            moves = walk.rules.possible(walk.state)
        if (moves_left := moves_left - len(moves)) < 0:
            break
        onward = [walk.after(move) for move in moves]
        children[walk.state] = [child.state for child in onward]
        queue += onward
    try:
        graphlib.TopologicalSorter(children).prepare()
    except graphlib.CycleError:
        return True
    return False
