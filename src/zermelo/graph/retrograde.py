"""Retrograde analysis, for zero-sum games without chance whose positions may repeat."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.valuation import Valuation
from zermelo.model.limits import Limits
from zermelo.model.rules import OVER

ENDLESS = np.iinfo(np.int32).max


class _Work(NamedTuple):
    first: Ints  # the edges reversed
    parents: Ints
    results: Ints  # the outcome that best play reaches, or -1 for a draw
    distances: Ints
    open_moves: Ints
    queue: Ints


@kernel
def _reverse(edges: Edges, work: _Work) -> None:
    for target in edges.targets:
        work.first[target + 2] += 1
    for position in range(len(edges.turns)):
        work.first[position + 2] += work.first[position + 1]
    for position in range(len(edges.turns)):
        for edge in range(edges.first[position], edges.first[position + 1]):
            work.parents[work.first[edges.targets[edge] + 1]] = position
            work.first[edges.targets[edge] + 1] += 1


@kernel
def _attract(edges: Edges, work: _Work, ends: Any, winner: int, drawn: int) -> None:
    """Give each end's outcome to the positions from which `winner` can force it. `ends` has the best ones first.

    A drawn end needs no forcing: `drawn` finds the shortest way to one that keeps the draw.
    """
    start = 0
    while start < len(ends):
        outcome, head, tail = edges.details[ends[start]], 0, 0
        while start < len(ends) and edges.details[ends[start]] == outcome:
            work.results[ends[start]], work.distances[ends[start]], work.queue[tail] = outcome, 0, ends[start]
            start, tail = start + 1, tail + 1
        while head < tail:
            position = work.queue[head]
            head += 1
            for edge in range(work.first[position], work.first[position + 1]):
                parent = work.parents[edge]
                if work.results[parent] < 0:
                    work.open_moves[parent] -= 1
                    if drawn or edges.turns[parent] == winner or work.open_moves[parent] == 0:
                        work.results[parent], work.distances[parent] = outcome, work.distances[position] + 1
                        work.queue[tail] = parent
                        tail += 1


class Retrograde(Valuation):
    def __init__(self, graph: Graph, limits: Limits) -> None:
        super().__init__(graph)
        edges, count = graph.machine_edges(), len(graph)
        self._scores = [*(paid[0] for paid in graph.outcomes), Fraction(0)]
        self._results, self.distances = np.full(count, -1, np.int32), np.full(count, ENDLESS, np.int32)
        open_moves, queue = np.empty(count, np.int32), np.empty(count, np.int32)
        work = _Work(
            np.zeros(count + 2, np.int64),
            np.empty_like(edges.targets),
            self._results,
            self.distances,
            open_moves,
            queue,
        )
        native(_reverse)(edges, work)
        ends = np.flatnonzero(edges.turns == OVER)
        ranks = np.argsort(np.argsort(np.array(self._scores, object)))[edges.details[ends]]
        ends = ends[np.argsort(ranks, kind="stable")]
        signs = np.array([(score > 0) - (score < 0) for score in self._scores])[edges.details[ends]]
        for winner, sign in ((0, 1), (1, -1), (0, 0)):
            limits.check("working back from the ends")
            open_moves[:] = np.diff(edges.first)
            native(_attract)(edges, work, ends[signs == sign][:: -1 if sign > 0 else 1].copy(), winner, int(sign == 0))

    def remarks(self, position: int) -> tuple[str, ...]:
        return ("With best play the game never ends, which pays 0.",) if self.distances[position] == ENDLESS else ()

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        score = self._scores[self._results[position]]
        return score, score

    def best(self, position: int) -> list[int]:
        """The winner takes the shortest way, which makes progress, and the loser the longest."""
        losing = self.bounds(position)[0] * (-1 if self.graph.edges.turns[position] else 1) < 0
        distances = self.distances[self.graph.children(position)].tolist()
        return sorted(super().best(position), key=distances.__getitem__, reverse=losing)
