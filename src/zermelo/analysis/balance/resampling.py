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
MAX_TESTS = 20
_GRAIN = 10**6
_LEAST_WEIGHT = 0.001


class Resampled(NamedTuple):
    viable_rates: list[float]
    test_next: tuple[NextTest, ...]


def resampled(table: Table, clock: Limits) -> Resampled:
    """Draw again the win rate of each pair that has counts, or was never played, and solve each such chart.

    A change in a pair moves what each of the two earns by the other's share. So a pair's weight is the spread of its
    draws, times the mean product of their shares.
    """
    source, size, chooser = table.source, table.shape[0], np.random.default_rng(clock.seed)
    pairs = dict(source.matches) | dict.fromkeys(source.unplayed, (0, 0, 0))
    (rows, columns), counts = map(list, zip(*pairs)), np.array(list(pairs.values()), float)
    skew = table.numerators[0] - table.numerators[0][0, 0]
    matrix = np.triu(np.rint(floats(skew, max(int(table.numerators[0][0, 0]), int(skew.max()), 1)) * _GRAIN))

    viable, meetings, sums, squares = np.zeros(size), *np.zeros((3, len(pairs)))
    for done in range(RESAMPLES):
        clock.check(f"resampling: {done} of {RESAMPLES}")
        # Half a win and half a loss are added (Jeffreys' prior), so that 3-0 is not taken for a certainty.
        won, lost, drawn = chooser.gamma(counts + [0.5, 0.5, 0]).T
        edges = (won - lost) / (won + lost + drawn)
        matrix[rows, columns] = np.rint(edges * _GRAIN)
        mix = solve_zero_sum((matrix - matrix.T).astype(np.int64), clock).rows
        shares = np.array([approximate(share) for share in mix.fractions()])
        viable[mix.support()] += 1
        meetings += shares[rows] * shares[columns]
        sums, squares = sums + edges, squares + edges**2
    spreads = np.sqrt((squares / RESAMPLES - (sums / RESAMPLES) ** 2).clip(0))
    return Resampled((viable / RESAMPLES).tolist(), _next_tests(table, list(pairs), spreads * meetings))


def _next_tests(table: Table, pairs: list[tuple[int, int]], weights: Any) -> tuple[NextTest, ...]:
    names, games, tests = table.actions[0], table.source.games, list[NextTest]()
    weights = weights / (weights.sum() or 1)
    for place in np.argsort(-weights, kind="stable"):
        one, other = pairs[place]
        if len(tests) == MAX_TESTS or weights[place] < _LEAST_WEIGHT * weights.max() or not weights[place]:
            break
        if (played := games.get((one, other), 0)) < THIN:
            tests.append(NextTest((names[one], names[other]), played, float(weights[place])))
    return tuple(tests)
