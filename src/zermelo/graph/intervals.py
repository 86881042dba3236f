"""Proved bounds on every position of a zero-sum game, a component at a time."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.kernel import native
from zermelo.engine.pacing import slices
from zermelo.graph.compaction import Part, compacted
from zermelo.graph.floors import (
    APART,
    COMPONENT,
    LARGEST,
    PHASE,
    RISE,
    RISEN,
    SIDE,
    SMALLEST,
    START,
    Work,
    most_sweeps,
    rise,
    settle,
)
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.rounding import below
from zermelo.graph.strong_components import Order
from zermelo.model.errors import LimitError
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.rules import BOTH, OVER

_SETTLED = 2e-15  # of the largest score: a sweep that moves nothing further than this ends the iteration
_ROUGHLY_SETTLED = 5e-12  # the same in a vast game, where each digit takes seconds
_VAST = 10_000_000  # positions in a game


class Intervals(NamedTuple):
    floors: Floats  # two rows: a lower bound on each value, and one on minus the value
    plays: Ints  # with loops: the index of the mover's move, or -1; at a simultaneous turn, a place in `mixes`
    mixes: Floats  # weights for the rows, then for the columns; all 0 where any mix will do


def _rise_together(pool: ThreadPoolExecutor, part: Part, works: list[Work], limits: Limits, doing: str) -> bool:
    """The two players' bounds have nothing to do with each other, so each can have a thread. False if they stick."""
    whole = works[0]
    members = part.positions[: len(part.edges.turns)]
    floors = whole.floors.take(part.positions, axis=1)
    plays = whole.plays[members]
    gains = whole.gains[part.moves] if len(whole.gains) else whole.gains
    own = [work._replace(floors=floors, plays=plays, gains=gains, row=len(part.positions)) for work in works]

    inside, outside = floors[:, : len(members)], floors[:, len(members) :]
    paid = gains[part.edges.targets >= len(members)] if len(gains) else np.zeros(1)
    for side, sign in enumerate((1, -1)):  # from the worst way out, or from endless play
        rounding = np.where(paid != 0, 1e-15 * (abs(outside[side]) + abs(paid)), 0)
        inside[side] = (outside[side] + sign * paid - rounding).min(initial=0)

    sides = [0, 1]  # those that are still rising
    sweeps = 1 + 4_000_000 // len(part.moves)
    for _ in range(0, most_sweeps(len(members), RISE), sweeps):
        limits.check(doing)
        moved = list(pool.map(lambda side: native(rise)(part.edges, own[side], side, sweeps), sides))
        sides = list(itertools.compress(sides, moved))
        if not sides:
            break

    whole.floors[:, members] = inside
    whole.plays[members] = plays
    return _widest_gap(inside) <= _widest_gap(outside) + APART * whole.tolerance * whole.size


def _widest_gap(floors: Any) -> float:
    return float(-floors.sum(axis=0).min(initial=0))


def final_floors(graph: Graph) -> tuple[Any, float]:
    """Two floors for each position, which are filled in for the final ones; and the largest score or reward."""
    edges, scores = graph.edges, [paid[0] for paid in graph.outcomes]
    size = max(approximate(max(map(abs, scores), default=0)), np.abs(graph.float_gains).max(initial=0))
    if size > 1e150:
        raise LimitError("Scores past 10^150 are too large to bound, and this game was too large to solve exactly.")
    floors, ends = np.zeros((2, len(graph))), edges.turns == OVER
    for side, sign in enumerate((1, -1)):
        floors[side, ends] = np.array([below(sign * score) for score in scores])[edges.details[ends]]
    return floors, float(size)


def intervals(graph: Graph, order: Order, limits: Limits, enough: float = 0) -> Intervals:
    """A sweep that moves nothing further than `enough` ends the iteration."""
    floors, size = final_floors(graph)
    edges = graph.machine_edges()
    tables = np.flatnonzero(edges.turns == BOTH)
    room = 2 * int((edges.first[tables + 1] - edges.first[tables]).max(initial=0)) + 4
    found = Intervals(floors, *_room_for_plays(edges, tables, bool(order.loops)))
    del tables

    settled = _SETTLED if len(graph) < _VAST else _ROUGHLY_SETTLED
    saved, tally = np.empty(len(graph)), np.zeros(4, np.int64)
    works = [
        Work(
            *found,
            gains=graph.float_gains,
            saved=saved,
            cells=np.zeros(room),
            norms=np.zeros(room),
            spare=np.zeros(room),
            names=np.zeros(room, np.int64),
            mix=np.zeros(room),
            tally=tally,
            size=size,
            tolerance=max(settled, enough / (size or 1)),
            row=len(graph),
        )
        for _ in range(2)
    ]

    with ThreadPoolExecutor(min(2, limits.threads)) as pool:
        for steps in slices(2000):
            if tally[COMPONENT] + 1 == len(order.starts):
                break
            start, end = order.starts[tally[COMPONENT] : tally[COMPONENT] + 2]
            doing = f"bounding positions: {start:,} of {len(graph):,}"
            limits.check(doing)
            if tally[PHASE] == START and SMALLEST <= end - start <= LARGEST:
                part = compacted(edges, order, int(tally[COMPONENT]), found.plays)
                if _rise_together(pool, part, works, limits, doing):
                    tally[COMPONENT] += 1
                else:
                    tally[PHASE], tally[SIDE] = RISEN, 1
            native(settle)(edges, order, works[0], steps)
    return found


def _room_for_plays(edges: Edges, tables: Any, loops: bool) -> tuple[Any, Any]:
    if not loops:
        return np.zeros(0, np.int32), np.zeros(0)
    plays, columns = np.full(len(edges.turns), -1, np.int32), edges.details[tables]
    sizes = (edges.first[tables + 1] - edges.first[tables]) // columns + columns
    plays[tables] = np.cumsum(sizes) - sizes
    return plays, np.zeros(sizes.sum())
