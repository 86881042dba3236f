"""Retrograde analysis, for zero-sum games with no luck and no rewards, whose positions may repeat."""

import itertools
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.graph.attractors import ENDLESS, Parents, parents_of
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.rounds import by_rounds
from zermelo.graph.valuation import Valuation
from zermelo.model.limits import Limits
from zermelo.model.rules import OVER

_WITH_PARENTS = 28  # bytes a position, beside 4 an edge


class _Work(NamedTuple):
    results: Ints  # the outcome that best play reaches, or -1 for a draw
    distances: Ints
    open_moves: Ints
    queue: Ints


@kernel
def _attract(edges: Edges, parents: Parents, work: _Work, ends: Any, winner: int, drawn: int) -> None:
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
            for edge in range(parents.first[position], parents.first[position + 1]):
                parent = parents.positions[edge]
                if work.results[parent] < 0:
                    work.open_moves[parent] -= 1
                    if drawn or edges.turns[parent] == winner or work.open_moves[parent] == 0:
                        work.results[parent], work.distances[parent] = outcome, work.distances[position] + 1
                        work.queue[tail] = parent
                        tail += 1


class Retrograde(Valuation):
    def __init__(self, graph: Graph, limits: Limits) -> None:
        super().__init__(graph)
        self._scores = [*(paid[0] for paid in graph.outcomes), Fraction(0)]
        self._signs = np.array([(score > 0) - (score < 0) for score in self._scores], np.int8)
        if graph.nbytes + _WITH_PARENTS * len(graph) + graph.edges.targets.nbytes < limits.memory:
            self._results, self._distances = self._by_parents(limits)
        else:
            self._distances = by_rounds(graph.machine_edges(), self._signs, self._levels(), limits)
            self._results = graph.edges.details

    def _by_parents(self, limits: Limits) -> tuple[Any, Any]:
        edges, count = self.graph.machine_edges(), len(self.graph)
        results, distances = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
        work = _Work(results, distances, np.empty(count, np.int32), np.empty(count, np.int32))
        parents = parents_of(self.graph)

        ends = np.flatnonzero(edges.turns == OVER)
        ranks = np.argsort(np.argsort(np.array(self._scores, object)))[edges.details[ends]]
        ends = ends[np.argsort(ranks, kind="stable")]
        signs = self._signs[edges.details[ends]]

        for winner, sign in ((0, 1), (1, -1), (0, 0)):
            limits.check("working back from the ends")
            work.open_moves[:] = np.diff(edges.first)
            own = ends[signs == sign][:: -1 if sign > 0 else 1].copy()
            native(_attract)(edges, parents, work, own, winner, int(sign == 0))
        return results, distances

    def _levels(self) -> list[list[int]]:
        """The outcomes as `by_rounds` takes them."""
        outcomes = sorted(range(len(self.graph.outcomes)), key=lambda outcome: -abs(self._scores[outcome]))
        wins, losses, draws = ([one for one in outcomes if self._signs[one] == sign] for sign in (1, -1, 0))
        levels = [[one for one in pair if one is not None] for pair in itertools.zip_longest(wins, losses)]
        return [*levels, draws] if draws else levels

    def never_ends(self, position: int) -> bool:
        return bool(self._distances[position] < 0)

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        score = self._scores[self._results[position]]
        return score, score

    def best(self, position: int) -> list[int]:
        """The winner takes the shortest way, which makes progress, and the loser the longest."""
        losing = self.graph.rules.players > 1 and self._sign(position) * (1 - 2 * self.graph.edges.turns[position]) < 0
        distances = [far if far >= 0 else ENDLESS for far in self._distances[self.graph.children(position)].tolist()]
        return sorted(super().best(position), key=distances.__getitem__, reverse=bool(losing))

    def _sign(self, position: int) -> int:
        return int(self._signs[self._results[position]])

    def keeping(self) -> Any:
        ranks = np.unique(np.array(self._scores, object), return_inverse=True)[1].astype(np.int32)[self._results]
        return ranks[self.graph.edges.targets] == ranks[self.graph.sources]

    @property
    def has_one_distance(self) -> bool:
        """A lone player hurries even to a loss, and with totals the outcome alone does not say who is ahead."""
        return not self.graph.totals.paths and (self.graph.rules.players > 1 or self._signs.min() >= 0)

    def distances(self, hurrying: frozenset[int]) -> Any:
        return self._distances if self.has_one_distance else super().distances(hurrying)

    def columns(self, positions: Any) -> dict[str, Any]:
        which = self._results[positions].astype(np.int32) % len(self._scores)  # -1 is the last score, of endless play
        return {"listed": ([(score,) for score in self._scores], which)}
