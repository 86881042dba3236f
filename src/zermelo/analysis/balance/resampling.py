"""How a chart's best play would differ had its matches gone otherwise, and which pairs that depends on most."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.model.findings import NextTest
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.readings import THIN
from zermelo.model.table import Table
from zermelo.tables.linear_program import floats
from zermelo.tables.zero_sum import solve_zero_sum

RESAMPLES = 200
MAX_TESTS = 10  # of each kind
_GRAIN = 10**6
_LEAST_WEIGHT = 0.001


class Resampled(NamedTuple):
    viable_rates: list[float]
    test_next: tuple[NextTest, ...]


def resampled(table: Table, clock: Limits) -> Resampled:
    """Draw again the win rate of each pair that has counts, or was never played, and solve each such chart.

    A change in a pair moves what each of the two earns by the other's share. So a pair's weight is the spread of its
    draws, times both options' mean shares.
    """
    source, size = table.source, table.shape[0]
    pairs = dict(source.matches) | dict.fromkeys(source.unplayed, (0, 0, 0))
    rows, columns = map(list, zip(*pairs))
    counts = np.array(list(pairs.values()), float)
    skew = table.numerators[0] - table.numerators[0][0, 0]
    matrix = np.triu(np.rint(floats(skew, max(int(table.numerators[0][0, 0]), int(skew.max()), 1)) * _GRAIN))

    chooser = np.random.default_rng(clock.seed)
    viable, shares = np.zeros((2, size))
    sums, squares = np.zeros((2, len(pairs)))
    for done in range(RESAMPLES):
        clock.check(f"resampling: {done} of {RESAMPLES}")
        # Half a win and half a loss are added (Jeffreys' prior), so that 3-0 is not taken for a certainty.
        won, lost, drawn = chooser.gamma(counts + [0.5, 0.5, 0]).T
        edges = (won - lost) / (won + lost + drawn)
        matrix[rows, columns] = np.rint(edges * _GRAIN)
        mix = solve_zero_sum((matrix - matrix.T).astype(np.int64), clock).rows
        shares += [approximate(share) for share in mix.fractions()]
        viable[mix.support()] += 1
        sums += edges
        squares += edges**2

    spreads = np.sqrt((squares / RESAMPLES - (sums / RESAMPLES) ** 2).clip(0))
    weights = spreads * shares[rows] * shares[columns]
    return Resampled((viable / RESAMPLES).tolist(), _next_tests(table, list(pairs), weights))


def _next_tests(table: Table, pairs: list[tuple[int, int]], weights: Any) -> tuple[NextTest, ...]:
    """The weightiest unplayed pairs and the weightiest thin ones, so that neither kind crowds out the other."""
    names, games = table.actions[0], table.source.games
    weights = weights / (weights.sum() or 1)
    played = np.array([games.get(pair, 0) for pair in pairs])
    order = np.argsort(-weights, kind="stable")
    order = order[(weights[order] > _LEAST_WEIGHT * weights.max()) & (played[order] < THIN)]
    chosen = {*order[played[order] == 0][:MAX_TESTS], *order[played[order] > 0][:MAX_TESTS]}
    return tuple(
        NextTest((names[pairs[place][0]], names[pairs[place][1]]), int(played[place]), float(weights[place]))
        for place in order
        if place in chosen
    )
