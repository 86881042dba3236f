"""Bounds on every position of a zero-sum game, in floats that are rounded outward, so that they stay proofs.

An upper bound is kept as a lower bound on player 1's payoff, so one routine serves both sides.

On a loop, play that only keeps a bound can stall for ever. So each position remembers the play that last raised its
bound, and that play is sure of it (Chatterjee, de Alfaro and Henzinger).
"""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import kernel
from zermelo.engine.pacing import slices
from zermelo.graph.compaction import Part, compacted
from zermelo.graph.positions import Edges, Graph
from zermelo.graph.rounding import HUGE, below, mean_below, sum_below
from zermelo.graph.strong_components import Order
from zermelo.model.errors import LimitError
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.tables import float_simplex

_SETTLED = 2e-15  # of the largest score: a sweep that moves nothing further than this ends the iteration
_MARGIN = 1e-14  # the strict progress that Everett's condition asks for
_ROUGHLY_SETTLED = 5e-12  # the same in a vast game, where each digit takes seconds
_APART = 5000  # times that: bounds that are further apart have stuck
_SMALLEST, _LARGEST = 2000, 2_000_000  # components that are worth a compact copy, and a thread for each player
_VAST = 10_000_000  # positions in a game
_START, _RISE, _RISEN, _GUESS, _CERTIFY = range(5)
_COMPONENT, _PHASE, _SIDE, _SWEEPS = range(4)


class Intervals(NamedTuple):
    floors: Floats  # two rows: a lower bound on each value, and one on minus the value
    plays: Ints  # with loops: the index of the mover's move, or -1; at a simultaneous turn, a place in `mixes`
    mixes: Floats  # weights for the rows, then for the columns; all 0 where any mix will do


class _Work(NamedTuple):
    floors: Floats
    plays: Ints
    mixes: Floats
    gains: Floats
    saved: Floats
    cells: Floats
    norms: Floats
    spare: Floats
    names: Ints
    mix: Floats
    tally: Ints
    size: float
    tolerance: float
    row: int  # the length of each row of `floors`


@kernel
def _after(edges: Edges, work: _Work, edge: int, side: int) -> Any:
    """A lower bound on what a move is worth to player `side`."""
    floor = work.floors[side * work.row + edges.targets[edge]]
    return sum_below(floor, -work.gains[edge] if side else work.gains[edge]) if len(work.gains) else floor


@kernel
def _backup(edges: Edges, work: _Work, position: int, side: int) -> Any:
    """A lower bound for player `side`, from the children's."""
    start, end, turn = edges.first[position], edges.first[position + 1], edges.turns[position]
    if turn == BOTH:
        return _table(edges, work, start, (end - start) // edges.details[position], edges.details[position], side)
    least, most, total, mass = HUGE, -HUGE, 0.0, 0.0
    for edge in range(start, end):
        floor = _after(edges, work, edge, side)
        weight = real(edges.weights[edge]) if len(edges.weights) else 1.0
        least, most, total, mass = min(least, floor), max(most, floor), total + weight * floor, mass + weight
    if turn == DICE:
        return mean_below(total, mass, least, most, end - start)
    return most if turn == side else least


@kernel
def _table(edges: Edges, work: _Work, start: int, rows: int, columns: int, side: int) -> Any:
    """What a mix proposed in floats guarantees, whether or not it is the best one. It is left in `work.mix`."""
    own, other = (columns, rows) if side else (rows, columns)
    down, across = (1, columns) if side else (columns, 1)
    least, most, pure, safest = HUGE, -HUGE, -HUGE, 0
    for i in range(own):
        worst = HUGE
        for j in range(other):
            cell = _after(edges, work, start + i * down + j * across, side)
            work.cells[i * (other + 1) + j], worst, most = cell, min(worst, cell), max(most, cell)
        safest = i if worst > pure else safest
        least, pure, work.mix[i] = min(least, worst), max(pure, worst), 0.0
    if own == 1 or other == 1 or most == pure:
        work.mix[safest] = 1.0
        return pure
    for i in range(own):
        for j in range(other):
            work.cells[i * (other + 1) + j] = (work.cells[i * (other + 1) + j] - least) / (most - least) + 1.0
    float_simplex.prepare(work.cells, work.norms, work.names, own, other, 0.0)
    float_simplex.improve(work.cells, work.norms, work.spare, work.names, own, other, 10 * (own + other), 1e-14)
    for j in range(other):
        if work.names[j] >= other and work.cells[own * (other + 1) + j] > 1e-15:
            work.mix[work.names[j] - other] = work.cells[own * (other + 1) + j]
    assured = HUGE
    for j in range(other):
        least, most, total, mass = HUGE, -HUGE, 0.0, 0.0
        for i in range(own):
            if work.mix[i] > 0.0:
                cell = _after(edges, work, start + i * down + j * across, side)
                least, most, total, mass = (
                    min(least, cell),
                    max(most, cell),
                    total + work.mix[i] * cell,
                    mass + work.mix[i],
                )
        assured = min(assured, mean_below(total, mass, least, most, own) if mass > 0.0 else pure)
    if assured <= pure:
        for i in range(own):
            work.mix[i] = 1.0 if i == safest else 0.0
    return max(pure, assured)


@kernel
def _remember(edges: Edges, work: _Work, position: int, side: int, floor: float) -> None:
    """Keep the play with which `_backup` has just reached `floor`."""
    start, end, turn = edges.first[position], edges.first[position + 1], edges.turns[position]
    if turn == side:
        move = max(work.plays[position], 0)
        while _after(edges, work, start + move, side) < floor:
            move = move + 1 if start + move + 1 < end else 0
        work.plays[position] = move
    elif turn == BOTH:
        rows, columns = (end - start) // edges.details[position], edges.details[position]
        for i in range(columns if side else rows):
            work.mixes[work.plays[position] + side * rows + i] = work.mix[i]


@kernel
def _sweep(edges: Edges, work: _Work, members: Any, side: int, phase: int) -> Any:
    moved, margin = 0.0, _MARGIN * work.size
    for position in members:
        old, new = work.floors[side * work.row + position], _backup(edges, work, position, side)
        if phase == _RISE:
            if new > old:
                _remember(edges, work, position, side, new)
            new = max(old, new)
        elif phase == _CERTIFY:
            new = min(old, max(new - margin, 0.0) if new > 0.0 else new)
        work.floors[side * work.row + position], moved = new, max(moved, abs(new - old))
    return moved


@kernel
def _begin(edges: Edges, order: Order, work: _Work, members: Any, side: int) -> bool:
    """Start from the worst way out, or from endless play. False if the component has no loop."""
    worst, loops = 0.0, False
    for position in members:
        for edge in range(edges.first[position], edges.first[position + 1]):
            if order.components[edges.targets[edge]] == order.components[position]:
                loops = True
            else:
                worst = min(worst, _after(edges, work, edge, side))
    for position in members:
        if edges.turns[position] != OVER:
            work.floors[side * work.row + position] = worst if loops else _backup(edges, work, position, side)
    return loops


@kernel
def _stuck(edges: Edges, order: Order, work: _Work, members: Any) -> bool:
    """Whether the bounds are further apart inside the component than at its ways out."""
    inside, outside = 0.0, 0.0
    for position in members:
        inside = max(inside, -work.floors[position] - work.floors[work.row + position])
        for edge in range(edges.first[position], edges.first[position + 1]):
            target = edges.targets[edge]
            if order.components[target] != order.components[position]:
                outside = max(outside, -work.floors[target] - work.floors[work.row + target])
    return inside > outside + _APART * work.tolerance * work.size


@kernel
def _most_sweeps(members: int, phase: int) -> int:
    return 500 + 300_000 // members // (1 if phase == _RISE else 4)


@kernel
def _adopt(edges: Edges, work: _Work, members: Any, side: int, certified: bool) -> None:
    """Keep a certified guess, with its play, wherever it beats the bound from below."""
    for position in members:
        if certified and work.floors[side * work.row + position] > work.saved[position]:
            _remember(edges, work, position, side, _backup(edges, work, position, side))
    for position in members:
        proved = work.floors[side * work.row + position] if certified else -HUGE
        work.floors[side * work.row + position] = max(work.saved[position], proved)


@kernel
def _settle(edges: Edges, order: Order, work: _Work, steps: int) -> None:
    """Iterate from below, for each player, a component at a time.

    Where a player can stall, that stops short of the value. Then iteration from 0 guesses the value, and the guess
    is lowered until it meets Everett's condition for recursive games, which proves it a lower bound.
    """
    tally = work.tally
    while steps > 0 and tally[_COMPONENT] + 1 < len(order.starts):
        members = order.positions[order.starts[tally[_COMPONENT]] : order.starts[tally[_COMPONENT] + 1]]
        phase, side = tally[_PHASE], tally[_SIDE]
        steps -= len(members)
        if phase == _START and _SMALLEST <= len(members) <= _LARGEST:
            return
        if phase == _START:
            loops = False
            for player in range(2):
                loops = _begin(edges, order, work, members, player)
            tally[_COMPONENT], tally[_PHASE] = tally[_COMPONENT] + (not loops), _RISE if loops else _START
            continue
        moved = 0.0 if phase == _RISEN else _sweep(edges, work, members, side, phase)
        tally[_SWEEPS] += 1
        if moved > (0.0 if phase == _CERTIFY else work.tolerance * work.size):
            if tally[_SWEEPS] < _most_sweeps(len(members), phase):
                continue
        tally[_SWEEPS] = 0
        if phase == _GUESS:
            tally[_PHASE] = _CERTIFY
            continue
        if phase == _CERTIFY:
            _adopt(edges, work, members, side, moved == 0.0)
        tally[_SIDE] = 1 - side
        if side == 1 and (phase == _CERTIFY or not _stuck(edges, order, work, members)):
            tally[_COMPONENT], tally[_PHASE] = tally[_COMPONENT] + 1, _START
        elif side == 1 or phase == _CERTIFY:
            tally[_PHASE] = _GUESS
            for position in members:
                other = (1 - side) * work.row + position
                work.saved[position], work.floors[other] = work.floors[other], 0.0


@kernel
def _rise(edges: Edges, work: _Work, side: int, sweeps: int) -> int:
    """Sweep all the positions that have moves. 1 if the last sweep still moved one far."""
    for _ in range(sweeps):
        if len(work.gains) or len(work.mixes):
            moved = _sweep(edges, work, range(len(edges.turns)), side, _RISE)
        else:
            moved = _plain_sweep(edges, work.floors[side * work.row :], work.plays, side)
        if moved <= work.tolerance * work.size:
            return 0
    return 1


@kernel
def _plain_sweep(edges: Edges, floors: Any, plays: Ints, side: int) -> Any:
    """`_sweep` for rising where there are no tables or rewards, with few branches."""
    moved = 0.0
    for position, turn in enumerate(edges.turns):
        start, end, old = edges.first[position], edges.first[position + 1], floors[position]
        new = floors[edges.targets[start]]
        if turn == DICE:
            least, most, total, mass = new, new, 0.0, 0.0
            for edge in range(start, end):
                floor, weight = floors[edges.targets[edge]], real(edges.weights[edge]) if len(edges.weights) else 1.0
                least, most, total, mass = min(least, floor), max(most, floor), total + weight * floor, mass + weight
            new = mean_below(total, mass, least, most, end - start)
        elif turn == side:
            best, play = 0, plays[position]
            for edge in range(start + 1, end):
                floor = floors[edges.targets[edge]]
                best, new = edge - start if floor > new else best, max(new, floor)
            plays[position] = best if new > old else play
        else:
            for edge in range(start + 1, end):
                new = min(new, floors[edges.targets[edge]])
        floors[position], moved = max(old, new), max(moved, new - old)
    return moved


def _rise_together(pool: ThreadPoolExecutor, part: Part, works: list[_Work], limits: Limits, doing: str) -> bool:
    """The two players' bounds have nothing to do with each other, so each can have a thread. False if they stick."""
    whole, members = works[0], part.positions[: len(part.edges.turns)]
    floors, plays = whole.floors.take(part.positions, axis=1), whole.plays[members]
    gains = whole.gains[part.moves] if len(whole.gains) else whole.gains
    own = [work._replace(floors=floors, plays=plays, gains=gains, row=len(part.positions)) for work in works]
    inside, outside = floors[:, : len(members)], floors[:, len(members) :]
    paid = gains[part.edges.targets >= len(members)] if len(gains) else np.zeros(1)
    for side, sign in enumerate((1, -1)):  # from the worst way out, or from endless play
        worst = outside[side] + sign * paid - 1e-15 * (abs(outside[side]) + abs(paid)) * (paid != 0)
        inside[side] = worst.min(initial=0)

    sides, sweeps = [0, 1], 1 + 4_000_000 // len(part.moves)
    for _ in range(0, _most_sweeps(len(members), _RISE), sweeps):
        limits.check(doing)
        moved = list(pool.map(lambda side: native(_rise)(part.edges, own[side], side, sweeps), sides))
        if not (sides := list(itertools.compress(sides, moved))):
            break
    whole.floors[:, members], whole.plays[members] = inside, plays
    gap, gap_outside = (-rows.sum(axis=0).min(initial=0) for rows in (inside, outside))
    return bool(gap <= gap_outside + _APART * whole.tolerance * whole.size)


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


def intervals(graph: Graph, order: Order, limits: Limits) -> Intervals:
    floors, size = final_floors(graph)
    edges, tables = graph.machine_edges(), np.flatnonzero(graph.edges.turns == BOTH)
    room = 2 * int((edges.first[tables + 1] - edges.first[tables]).max(initial=0)) + 4
    found = Intervals(floors, *_room_for_plays(edges, tables, bool(order.loops)))
    del tables
    saved, tally = np.empty(len(graph)), np.zeros(4, np.int64)

    def own_work() -> _Work:
        cells, norms, spare, mix = (np.zeros(room) for _ in range(4))
        names = np.zeros(room, np.int64)
        scales = size, _SETTLED if len(graph) < _VAST else _ROUGHLY_SETTLED, len(graph)
        return _Work(*found, graph.float_gains, saved, cells, norms, spare, names, mix, tally, *scales)

    works = [own_work(), own_work()]
    with ThreadPoolExecutor(min(2, limits.threads)) as pool:
        for steps in slices(2000):
            if tally[_COMPONENT] + 1 == len(order.starts):
                break
            start, end = order.starts[tally[_COMPONENT] : tally[_COMPONENT] + 2]
            limits.check(doing := f"bounding positions: {start:,} of {len(graph):,}")
            if tally[_PHASE] == _START and _SMALLEST <= end - start <= _LARGEST:
                part = compacted(edges, order, int(tally[_COMPONENT]), found.plays)
                if _rise_together(pool, part, works, limits, doing):
                    tally[_COMPONENT] += 1
                else:
                    tally[_PHASE], tally[_SIDE] = _RISEN, 1
            native(_settle)(edges, order, works[0], steps)
    return found


def _room_for_plays(edges: Edges, tables: Any, loops: bool) -> tuple[Any, Any]:
    if not loops:
        return np.zeros(0, np.int32), np.zeros(0)
    plays, columns = np.full(len(edges.turns), -1, np.int32), edges.details[tables]
    sizes = (edges.first[tables + 1] - edges.first[tables]) // columns + columns
    plays[tables] = np.cumsum(sizes) - sizes
    return plays, np.zeros(sizes.sum())
