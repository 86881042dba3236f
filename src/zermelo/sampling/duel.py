"""Which of two players is the stronger: each takes the first seat against the other, on the same dice."""

import math

import numpy as np

from zermelo.sampling.allowance import Allowance
from zermelo.sampling.players import Player
from zermelo.sampling.referee import Fixture
from zermelo.sampling.tournament import Tournament

_FIRST, _MOST = 4, 4096  # pairs of games
_CLEAR, _FEWEST = 3.5, 16  # standard errors, and pairs


def lead(tournament: Tournament, fixture: Fixture, one: Player, other: Player, allowance: Allowance) -> float:
    """How much more `one` gets. Play stops once that is clear. With no finished pair of games it is 0."""
    others = len(fixture.players) - 1
    seatings = (one, *[other] * others), (other, *[one] * others)
    gaps, games = np.zeros(0), range(_FIRST)
    while allowance.used < 1 and len(gaps) < _MOST and not _is_clear(gaps):
        first, second = (
            tournament.results(fixture._replace(players=players), games, allowance, "comparing players").payoffs[:, 0]
            for players in seatings
        )
        gaps = np.concatenate([gaps, first[: len(second)] - second[: len(first)]])
        games = range(games.stop, games.stop + max(_FIRST, games.stop // 2))
    return float(gaps.mean()) if len(gaps) else 0.0


def _is_clear(gaps: np.ndarray) -> bool:
    return len(gaps) >= _FEWEST and abs(gaps.mean()) > _CLEAR * gaps.std() / math.sqrt(len(gaps))
