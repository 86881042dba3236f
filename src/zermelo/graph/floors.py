"""The kernels that bound each position from below, in floats that are rounded down, so that they stay proofs.

An upper bound is kept as a lower bound on player 1's payoff, so one routine serves both sides.

On a loop, play that only keeps a bound can stall for ever. So each position remembers the play that last raised its
bound, and that play is sure of it (Chatterjee, de Alfaro and Henzinger).
"""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.builtins.intrinsics import real
from zermelo.compiler.marks import kernel
from zermelo.graph.positions import Edges
from zermelo.graph.rounding import HUGE, mean_below, sum_below
from zermelo.graph.strong_components import Order
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.tables import float_simplex

_MARGIN = 1e-14  # the strict progress that Everett's condition asks for
APART = 5000  # times the tolerance: bounds that are further apart have stuck
SMALLEST, LARGEST = 2000, 2_000_000  # components that are worth a compact copy, and a thread for each player
START, RISE, RISEN, _GUESS, _CERTIFY = range(5)
COMPONENT, PHASE, SIDE, _SWEEPS = range(4)


class Work(NamedTuple):
    floors: Floats  # this and the next two are as in `Intervals`
    plays: Ints
    mixes: Floats
    gains: Floats  # by edge, or empty where there are no rewards
    saved: Floats  # the bounds from below, while a guess takes their place
    cells: Floats  # this and the next three are the simplex method's
    norms: Floats
    spare: Floats
    names: Ints
    mix: Floats
    tally: Ints  # how far `settle` has got
    size: float  # of the largest score or reward
    tolerance: float
    row: int  # the length of each row of `floors`


@kernel
def _after(edges: Edges, work: Work, edge: int, side: int) -> Any:
    """A lower bound on what a move is worth to player `side`."""
    floor = work.floors[side * work.row + edges.targets[edge]]
    return sum_below(floor, -work.gains[edge] if side else work.gains[edge]) if len(work.gains) else floor


@kernel
def _backup(edges: Edges, work: Work, position: int, side: int) -> Any:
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
def _table(edges: Edges, work: Work, start: int, rows: int, columns: int, side: int) -> Any:
    """What a mix proposed in floats guarantees, whether or not it is the best one. It is left in `work.mix`."""
    own, other = (columns, rows) if side else (rows, columns)
    down, across = (1, columns) if side else (columns, 1)
    least, most, pure, safest = HUGE, -HUGE, -HUGE, 0
    for i in range(own):
        worst = HUGE
        for j in range(other):
            cell = _after(edges, work, start + i * down + j * across, side)
            work.cells[i * (other + 1) + j] = cell
            worst, most = min(worst, cell), max(most, cell)
        safest = i if worst > pure else safest
        least, pure = min(least, worst), max(pure, worst)
        work.mix[i] = 0.0
    if own == 1 or other == 1 or most == pure:
        work.mix[safest] = 1.0
        return pure

    _propose(work, own, other, least, most)
    assured = HUGE
    for j in range(other):
        least, most, total, mass = HUGE, -HUGE, 0.0, 0.0
        for i in range(own):
            if work.mix[i] > 0.0:
                cell = _after(edges, work, start + i * down + j * across, side)
                least, most = min(least, cell), max(most, cell)
                total += work.mix[i] * cell
                mass += work.mix[i]
        assured = min(assured, mean_below(total, mass, least, most, own) if mass > 0.0 else pure)
    if assured <= pure:
        for i in range(own):
            work.mix[i] = 1.0 if i == safest else 0.0
    return max(pure, assured)


@kernel
def _propose(work: Work, own: int, other: int, least: float, most: float) -> None:
    """Solve the table in `work.cells`, whose cells lie from `least` to `most`, for weights in `work.mix`."""
    for i in range(own):
        for j in range(other):
            work.cells[i * (other + 1) + j] = (work.cells[i * (other + 1) + j] - least) / (most - least) + 1.0
    float_simplex.prepare(work.cells, work.norms, work.names, own, other, 0.0)
    float_simplex.improve(work.cells, work.norms, work.spare, work.names, own, other, 10 * (own + other), 1e-14)
    for j in range(other):
        if work.names[j] >= other and work.cells[own * (other + 1) + j] > 1e-15:
            work.mix[work.names[j] - other] = work.cells[own * (other + 1) + j]


@kernel
def _remember(edges: Edges, work: Work, position: int, side: int, floor: float) -> None:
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
def _sweep(edges: Edges, work: Work, members: Any, side: int, phase: int) -> Any:
    moved, margin = 0.0, _MARGIN * work.size
    for position in members:
        old, new = work.floors[side * work.row + position], _backup(edges, work, position, side)
        if phase == RISE:
            if new > old:
                _remember(edges, work, position, side, new)
            new = max(old, new)
        elif phase == _CERTIFY:
            new = min(old, max(new - margin, 0.0) if new > 0.0 else new)
        work.floors[side * work.row + position] = new
        moved = max(moved, abs(new - old))
    return moved


@kernel
def _begin(edges: Edges, order: Order, work: Work, members: Any, side: int) -> bool:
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
def _stuck(edges: Edges, order: Order, work: Work, members: Any) -> bool:
    """Whether the bounds are further apart inside the component than at its ways out."""
    inside, outside = 0.0, 0.0
    for position in members:
        inside = max(inside, -work.floors[position] - work.floors[work.row + position])
        for edge in range(edges.first[position], edges.first[position + 1]):
            target = edges.targets[edge]
            if order.components[target] != order.components[position]:
                outside = max(outside, -work.floors[target] - work.floors[work.row + target])
    return inside > outside + APART * work.tolerance * work.size


@kernel
def most_sweeps(members: int, phase: int) -> int:
    return 500 + 300_000 // members // (1 if phase == RISE else 4)


@kernel
def _adopt(edges: Edges, work: Work, members: Any, side: int, certified: bool) -> None:
    """Keep a certified guess, with its play, wherever it beats the bound from below."""
    for position in members:
        if certified and work.floors[side * work.row + position] > work.saved[position]:
            _remember(edges, work, position, side, _backup(edges, work, position, side))
    for position in members:
        proved = work.floors[side * work.row + position] if certified else -HUGE
        work.floors[side * work.row + position] = max(work.saved[position], proved)


@kernel
def settle(edges: Edges, order: Order, work: Work, steps: int) -> None:
    """Iterate from below, for each player, a component at a time.

    Where a player can stall, that stops short of the value. Then iteration from 0 guesses the value, and the guess
    is lowered until it meets Everett's condition for recursive games, which proves it a lower bound.
    """
    tally = work.tally
    while steps > 0 and tally[COMPONENT] + 1 < len(order.starts):
        members = order.positions[order.starts[tally[COMPONENT]] : order.starts[tally[COMPONENT] + 1]]
        phase, side = tally[PHASE], tally[SIDE]
        steps -= len(members)
        if phase == START and SMALLEST <= len(members) <= LARGEST:
            return  # the caller sweeps a compact copy of it
        if phase == START:
            loops = False
            for player in range(2):
                loops = _begin(edges, order, work, members, player)
            if loops:
                tally[PHASE] = RISE
            else:
                tally[COMPONENT] += 1
            continue

        moved = 0.0 if phase == RISEN else _sweep(edges, work, members, side, phase)
        tally[_SWEEPS] += 1
        enough = 0.0 if phase == _CERTIFY else work.tolerance * work.size
        if moved > enough and tally[_SWEEPS] < most_sweeps(len(members), phase):
            continue
        tally[_SWEEPS] = 0
        _end_phase(edges, order, work, members, moved)


@kernel
def _end_phase(edges: Edges, order: Order, work: Work, members: Any, moved: float) -> None:
    """Each side rises in turn. Only if that sticks does each in turn guess, and certify its guess."""
    tally = work.tally
    phase, side = tally[PHASE], tally[SIDE]
    if phase == _GUESS:
        tally[PHASE] = _CERTIFY
        return
    if phase == _CERTIFY:
        _adopt(edges, work, members, side, moved == 0.0)

    tally[SIDE] = 1 - side
    if side == 1 and (phase == _CERTIFY or not _stuck(edges, order, work, members)):
        tally[COMPONENT] += 1
        tally[PHASE] = START
    elif side == 1 or phase == _CERTIFY:
        tally[PHASE] = _GUESS
        for position in members:
            other = (1 - side) * work.row + position
            work.saved[position], work.floors[other] = work.floors[other], 0.0


@kernel
def rise(edges: Edges, work: Work, side: int, sweeps: int) -> int:
    """Sweep all the positions that have moves. 1 if the last sweep still moved one far."""
    for _ in range(sweeps):
        if len(work.gains) or len(work.mixes):
            moved = _sweep(edges, work, range(len(edges.turns)), side, RISE)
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
