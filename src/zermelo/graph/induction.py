"""Exact backward induction for zero-sum games without loops.

Positions that differ only by a constant added to every payoff, such as a running score, are solved once.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from zermelo.compiler.arrays import Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import mixed, slot
from zermelo.engine.pacing import slices
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation, backed_up, fraction, rational
from zermelo.model.limits import OUT_OF_MEMORY, Cause, Exhausted, Limits, Stop
from zermelo.model.rules import BOTH, DICE, OVER

MAX_BITS = 400_000  # about 120,000 digits
MAX_TABLES = 50_000
_CHUNK = 256


class _Classes(NamedTuple):
    """A position is worth its class's value plus its own offset."""

    classes: Ints
    offsets: Ints
    models: Ints  # a position of each class
    slots: Ints
    amounts: Ints
    unit: int  # of the rewards' amounts, in those of the offsets


@kernel
def _offset_after(edges: Edges, work: _Classes, edge: int) -> Any:
    return work.offsets[edges.targets[edge]] + (work.amounts[edge] * work.unit if len(work.amounts) else 0)


@kernel
def _alike(edges: Edges, work: _Classes, one: int, other: int) -> bool:
    start, begin = edges.first[one], edges.first[other]
    count = edges.first[one + 1] - start
    if edges.turns[one] != edges.turns[other] or edges.details[one] != edges.details[other]:
        return False
    if count != edges.first[other + 1] - begin:
        return False

    is_weighted = edges.turns[one] == DICE and len(edges.weights) > 0
    for step in range(count):
        mine, theirs = edges.targets[start + step], edges.targets[begin + step]
        if work.classes[mine] != work.classes[theirs]:
            return False
        gain = _offset_after(edges, work, start + step) - work.offsets[one]
        if gain != _offset_after(edges, work, begin + step) - work.offsets[other]:
            return False
        if is_weighted and edges.weights[start + step] != edges.weights[begin + step]:
            return False
    return True


@kernel
def _classify(edges: Edges, positions: Any, work: _Classes, count: int) -> int:
    for position in positions:
        if edges.turns[position] == OVER:
            continue
        base, code = _offset_after(edges, work, edges.first[position]), edges.turns[position]
        work.offsets[position] = base
        for edge in range(edges.first[position], edges.first[position + 1]):
            child, weight = edges.targets[edge], edges.weights[edge] if len(edges.weights) else 0
            code = mixed((code, work.classes[child], _offset_after(edges, work, edge) - base, weight))
        place = slot(code, len(work.slots))
        while work.slots[place] and not _alike(edges, work, position, work.models[work.slots[place]]):
            place = place + 1 if place + 1 < len(work.slots) else 0
        if not work.slots[place]:
            work.slots[place], work.models[count] = count, position
            count += 1
        work.classes[position] = work.slots[place]
    return count


class Induction(Valuation):
    def __init__(self, graph: Graph, order: Order, limits: Limits) -> None:
        super().__init__(graph)
        self._scale = graph.scale
        self._unit = graph.scale // graph.rewards.scale if graph.rewards else 0
        self._classes = np.zeros(len(graph), np.int32)
        self._offsets = np.zeros(len(graph), np.int64)
        self._values: list[Any] = []  # by class

        self._value_the_ends()
        models = self._models(order, limits)
        if limits.seconds and (tables := int((graph.edges.turns[models] == BOTH).sum())) > MAX_TABLES:
            advice = f"Exact values would take {tables:,} different tables; --seconds 0 tries that."
            raise Exhausted(Stop(Cause.SIZE, advice))
        self._value_the_classes(models, limits)

    def _value_the_ends(self) -> None:
        """They are all of one class, unless their scores are too large for offsets."""
        graph = self.graph
        ends = graph.edges.turns == OVER
        scores = [paid[0] * self._scale for paid in graph.outcomes]
        if graph.fits_a_word:
            self._values.append(fmpq(0))
            self._offsets[ends] = np.array([int(score) for score in scores])[graph.edges.details[ends]]
        else:
            self._values += map(rational, scores)
            self._classes[ends] = graph.edges.details[ends]

    def _value_the_classes(self, models: Any, limits: Limits) -> None:
        spent = 0
        for turn, detail, classes, offsets, weights in self._rows(models, limits):
            children = [self._values[kind] + offset for kind, offset in zip(classes, offsets)]
            self._values.append(backed_up(turn, detail, children, weights))
            spent += weighed(self._values[-1], limits)
            if spent > limits.memory // 3:
                raise Exhausted(OUT_OF_MEMORY)

    def _models(self, order: Order, limits: Limits) -> Any:
        """Sort the positions that have moves into classes, and give one of each, children before parents."""
        edges = self.graph.edges
        known = len(self._values)
        if edges.weights.dtype == object:  # equal weights get equal numbers, which is all that matters here
            edges = edges._replace(weights=np.unique(edges.weights, return_inverse=True)[1])
        if self.graph.rewards and not self.graph.fits_a_word:  # no offsets, and so a class for each position
            models = order.positions[edges.turns[order.positions] != OVER]
            self._classes[models] = known + np.arange(len(models))
            return models

        size = len(self.graph)
        models, slots = np.zeros(size + known, np.int32), np.zeros(2 * size, np.int32)
        work = _Classes(self._classes, self._offsets, models, slots, self.graph.amounts, self._unit)
        done, count = 0, known
        for step in slices(20_000):
            limits.check("finding positions that are alike")
            count = native(_classify)(edges, order.positions[done : done + step], work, count)
            done += step
            if done >= size:
                break
        return models[known:count]

    def _rows(self, models: Any, limits: Limits) -> Iterator[tuple[int, int, list[int], list[int], list[int]]]:
        """Each model's turn and detail, and its moves' classes, offsets and weights."""
        edges = self.graph.edges
        for done in range(0, len(models), _CHUNK):
            limits.check(f"solving exactly: {done:,} of {len(models):,}")
            chunk = models[done : done + _CHUNK]
            counts = edges.first[chunk + 1] - edges.first[chunk]
            ends = np.cumsum(counts)
            moves = np.repeat(edges.first[chunk] - ends + counts, counts) + np.arange(ends[-1])

            children = edges.targets[moves]
            offsets = (self._offsets[children] - np.repeat(self._offsets[chunk], counts)).tolist()
            if self._unit:
                amounts = self.graph.amounts[moves].tolist()
                offsets = [offset + amount * self._unit for offset, amount in zip(offsets, amounts)]
            classes = self._classes[children].tolist()
            weights = edges.weights[moves].tolist() if len(edges.weights) else []

            spans = map(slice, (ends - counts).tolist(), ends.tolist())
            for turn, detail, span in zip(edges.turns[chunk].tolist(), edges.details[chunk].tolist(), spans):
                yield turn, detail, classes[span], offsets[span], weights[span]

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        value = fraction((self._values[self._classes[position]] + int(self._offsets[position])) / self._scale)
        return value, value

    def columns(self, positions: Any) -> dict[str, Any]:
        kinds, which = np.unique(self._classes[positions], return_inverse=True)
        listed = [(fraction(self._values[kind] / self._scale),) for kind in kinds.tolist()]
        return {"listed": (listed, which), "whole": self._offsets[positions]}


def weighed(value: Any, limits: Limits) -> int:
    """The bytes that an exact value takes. It stops the work where fractions grow too long."""
    bits: int = value.q.bit_length()
    if bits > MAX_BITS:
        raise Exhausted(Stop(Cause.SIZE, "The exact fractions pass 120,000 digits."))
    if bits > 20_000:
        limits.check("solving exactly")
    return 48 + bits // 4
