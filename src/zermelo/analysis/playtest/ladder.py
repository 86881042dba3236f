"""Skill against luck: how often a player beats itself with half the training and half the thought."""

import itertools
from collections.abc import Iterator

import numpy as np

from zermelo.analysis.playtest.scorebook import win_shares
from zermelo.analysis.playtest.venue import Venue
from zermelo.model.playtests import Rung
from zermelo.sampling.confidence import Mean
from zermelo.sampling.players import RANDOM, Champion
from zermelo.sampling.referee import Fixture

_FEWEST, _MOST = 20, 10_000  # sets of games on the same dice


def climbed(venue: Venue, fixture: Fixture, champion: Champion, games: int, alone: bool) -> Iterator[Rung]:
    """The stronger takes each seat in turn, among weaker ones. Alone, both play the same dice and the higher wins."""
    seats, rungs = len(fixture.players), (*champion.rungs, RANDOM)
    names = ["full effort", *(f"1/{1 << down} effort" for down in range(1, len(champion.rungs))), "random"]
    sets = range(min(max(games // max(seats, 2) // 2, _FEWEST), _MOST))
    for (strong, stronger), (weak, weaker) in itertools.pairwise(zip(rungs, names)):
        if alone:
            seatings = [(strong,) * seats, (weak,) * seats]
        else:
            seatings = [tuple(strong if other == seat else weak for other in range(seats)) for seat in range(seats)]
        fixtures = [fixture._replace(players=players, counting=False) for players in seatings]
        payoffs = [batch.payoffs for batch in venue.played(fixtures, sets, "climbing the ladder")]
        if min(map(len, payoffs)) < len(sets):
            return
        won = Mean((0.0, 1.0))
        if alone:
            won.add((np.sign(payoffs[0][:, 0] - payoffs[1][:, 0]) + 1) / 2)
        else:
            won.add(np.mean([win_shares(paid)[:, seat] for seat, paid in enumerate(payoffs)], axis=0))
        yield Rung(stronger, weaker, len(sets) * len(seatings), won.mean, won.interval(), 1 / len(seatings))
