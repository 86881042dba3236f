"""A look at random games before learning: their scores, their lengths, and what their states hold."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.networks.fields import Schema
from zermelo.sampling.allowance import Allowance
from zermelo.sampling.desk import MAX_PLIES, PLAYING, outputs_of
from zermelo.sampling.match import ENDLESS
from zermelo.sampling.players import RANDOM, Senses
from zermelo.sampling.referee import Batch, Fixture, joined, seed_of
from zermelo.sampling.tournament import Tournament

_GAMES, _STATES = 512, 400
_MEASURED = 40  # states whose moves are counted
_NARROW = 16  # moves
_DOING = "sampling: random games"


@dataclass(frozen=True)
class Glance:
    """What random games show."""

    senses: Senses
    middles: Any
    spread: float  # 0 if they all score alike
    length: float  # in decisions
    longest: int  # the moves after which a game counts as endless


def glance(tournament: Tournament, allowance: Allowance, loops: bool, chance: bool) -> Glance:
    rules = tournament.walk.rules
    fixture = Fixture((RANDOM,) * rules.players, seed_of(allowance.limits.seed, "glance"))
    games = _random_games(tournament, fixture, allowance)
    states = _states_on_the_way(tournament, fixture, allowance, games)

    outputs = outputs_of(rules)
    scores = np.nan_to_num(games.payoffs[:, :outputs]) if len(games.payoffs) else np.zeros((1, outputs))
    ended = games.lengths[games.lengths != ENDLESS]
    return Glance(
        senses=_senses(tournament.walk, states),
        middles=scores.mean(axis=0),
        spread=float(scores.std(axis=0).max()),
        length=max(float(ended.mean()), 1.0) if len(ended) else 100.0,
        longest=_longest_game(games.lengths, loops, chance),
    )


def _random_games(tournament: Tournament, fixture: Fixture, allowance: Allowance) -> Batch:
    """Twice as many at a time, while the allowance has room."""
    batches = []
    size = 1
    while size < _GAMES:
        batches.append(tournament.results(fixture, range(size, 2 * size), allowance, _DOING))
        if allowance.used > 0.25:
            break
        size *= 2
    return joined(batches)


def _states_on_the_way(tournament: Tournament, fixture: Fixture, allowance: Allowance, games: Batch) -> list[Any]:
    """The start, and states at random gaps in more games like these."""
    walk = tournament.walk
    chooser = random.Random(fixture.seed)
    widest_gap = max(2, min(games.work // _STATES, 2 * games.work // max(len(games.lengths), 1) // 5))
    gaps = (chooser.randint(1, widest_gap) for _ in range(_STATES))

    states = [walk.state]
    for state in tournament.referee.positions(fixture, gaps):
        states.append(walk.rules.contents.held(state))
        if allowance.is_late(_DOING) and len(states) > _MEASURED:
            break
    return states


def _senses(walk: Walk, states: list[Any]) -> Senses:
    rules = walk.rules
    measured = states[:: 1 + len(states) // _MEASURED]
    with walk:
        counts = [len(rules.moves(state)) for state in measured]
        widths = [count for state, count in zip(measured, counts) if count and rules.turn(state) != DICE] or [1]
    return Senses(
        schema=Schema.of(list(map(rules.written, states)), rules.contents),
        sees_the_end=bool(np.mean(counts) <= _NARROW),
        usual=float((2 * PLAYING + 1) * np.mean(widths) + PLAYING),
    )


def _longest_game(lengths: Any, loops: bool, chance: bool) -> int:
    """Where positions repeat with no dice to end that, play is stopped long after random games have ended."""
    if not loops or chance or not len(lengths) or ENDLESS in lengths:
        return MAX_PLIES
    return min(max(300, 10 * int(lengths.max())), MAX_PLIES)
