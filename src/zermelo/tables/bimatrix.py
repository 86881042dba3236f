"""Equilibria of two-player tables with any payoffs: one by Lemke and Howson, or every extreme one."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from zermelo.model.limits import OUT_OF_MEMORY, Cause, Limits, Stop, attempted
from zermelo.model.table import Integers
from zermelo.tables.linear_program import Vector, solved, to_flint
from zermelo.tables.simplex import Tableau
from zermelo.tables.zero_sum import optimal_tableau

Pair = tuple[Vector, Vector]
MAX_EQUILIBRIA = 100_000


def _polytopes(row_payoffs: Integers, column_payoffs: Integers) -> list[Integers]:
    """For each player, the positive matrix M whose `M x <= 1` says that no reply earns the other more than 1."""
    return [matrix + (1 - int(matrix.min())) for matrix in (column_payoffs.T, row_payoffs)]


def _origin(matrix: Integers) -> Tableau:
    return Tableau(matrix.tolist(), [1] * matrix.shape[0], [0] * matrix.shape[1])


def lemke_howson(row_payoffs: Integers, column_payoffs: Integers, clock: Limits) -> Pair:
    """Paths differ greatly in length, so a long one is dropped for the next label's, with a cap that keeps doubling."""
    matrices = _polytopes(row_payoffs, column_payoffs)
    attempt = 0
    while not (found := _end_of_path(matrices, attempt % len(row_payoffs), 8 << (attempt // 3), clock)):
        attempt += 1
    return found


def _end_of_path(matrices: list[Integers], missing: int, most_pivots: int, clock: Limits) -> Pair | None:
    sides = [_origin(matrix) for matrix in matrices]
    entering = missing
    for pivots in range(most_pivots):
        clock.check("following a Lemke-Howson path")
        side = sides[pivots % 2]
        column = side.free.index(entering)
        row = side.leaving(column)
        assert row is not None  # the polytopes are bounded
        left = side.basic[row]
        side.pivot(row, column)

        # One side's variable is complementary to the other side's slack of the same action.
        entering = (left + side.height) % (side.height + side.width)
        label = left if side is sides[0] else entering
        if label == missing:
            return Vector(sides[0].primal(), 1).normalized(), Vector(sides[1].primal(), 1).normalized()
    return None


def extreme_equilibria(
    row_payoffs: Integers, column_payoffs: Integers, constant_sum: bool, clock: Limits
) -> tuple[list[Pair], Stop | None]:
    """Pairs of vertices at which every action is unused or a best reply; and why the list is cut short, if it is."""
    matrices = _polytopes(row_payoffs, column_payoffs)
    found: list[dict[bytes, bytes]] = [{}, {}]  # for each side, a vertex's positive variables -> one of its bases
    stopped = attempted(_collect_vertices, matrices, constant_sum, found, clock)
    matches = list(itertools.islice(_complementary(found, *row_payoffs.shape), MAX_EQUILIBRIA + 2))
    mixes = [
        {key: _mix(matrices[side], found[side][key]) for key in {pair[side] for pair in matches}} for side in (0, 1)
    ]
    pairs = [(mixes[0][first], mixes[1][second]) for first, second in matches if mixes[0][first].bottom]
    if len(pairs) > MAX_EQUILIBRIA:
        stopped = Stop(Cause.SIZE, f"The limit is {MAX_EQUILIBRIA:,} equilibria.")
    return pairs[:MAX_EQUILIBRIA], stopped


def _collect_vertices(
    matrices: list[Integers], constant_sum: bool, found: list[dict[bytes, bytes]], clock: Limits
) -> Stop | None:
    from zermelo.tables.vertices import POSITIVE, bases

    width, height = matrices[0].shape
    walks = []
    for matrix in matrices:
        start = optimal_tableau(matrix.tolist(), clock) if constant_sum else _origin(matrix)
        # A constant-sum table's equilibria lie on the optimal face, which is all that needs walking.
        walks.append(bases(matrix, start, [j for j in range(start.width) if start.cells[start.height, j] == 0]))

    seen = 0
    for batches in itertools.zip_longest(*walks):
        for side, batch in enumerate(batches):
            if batch is not None:
                # Both sides' labels in one order: the rows' actions, then the columns'.
                positive = np.roll(batch == POSITIVE, side * height, axis=1)
                found[side].update(zip(_rows(np.packbits(positive, axis=1)), _rows(batch)))
                seen += len(batch)
        if stop := clock.stop(f"listing vertices: {seen:,}", seen):
            return stop
        if sum(map(len, found)) * (400 + 2 * (height + width)) > clock.memory:
            return OUT_OF_MEMORY
    return None


def _rows(array: Any) -> list[bytes]:
    rows: list[bytes] = np.ascontiguousarray(array).view(f"V{array.shape[1]}").ravel().tolist()
    return rows


def _complementary(found: list[dict[bytes, bytes]], height: int, width: int) -> Iterator[tuple[bytes, bytes]]:
    """Vertices with no positive label in common. Two simple vertices must be each other's exact complement."""
    if not all(found):
        return
    keys = [list(side) for side in found]
    bits = [np.frombuffer(b"".join(side), np.uint8).reshape(len(side), -1) for side in keys]
    simple = [np.bitwise_count(side).sum(axis=1) == count for side, count in zip(bits, (width, height))]

    every = np.packbits(np.ones(height + width, bool))
    for index, complement in zip(np.flatnonzero(simple[0]), _rows(bits[0][simple[0]] ^ every)):
        if complement in found[1]:
            yield keys[0][index], complement

    # A vertex that is not simple is compared with all of the other side's, and no pair is compared twice.
    words = [np.pad(side, ((0, 0), (0, -side.shape[1] % 8))).view(np.uint64).T.copy() for side in bits]
    for side, eligible in ((0, True), (1, simple[0])):
        for index in np.flatnonzero(~simple[side]):
            apart = ~(words[1 - side] & words[side][:, index, None]).any(axis=0)
            for other in np.flatnonzero(apart & eligible):
                yield (keys[0][other], keys[1][index]) if side else (keys[0][index], keys[1][other])


def _mix(matrix: Integers, basis: bytes) -> Vector:
    from zermelo.tables.vertices import FREE

    width = matrix.shape[1]
    used = [column for column in range(width) if basis[column] != FREE]
    tight = [row for row in range(matrix.shape[0]) if basis[width + row] == FREE]
    vertex = solved(to_flint(matrix[np.ix_(tight, used)]), [1] * len(used), used, width)
    assert vertex is not None  # a basis is never singular
    return vertex.normalized()


def components(profiles: list[tuple[Any, ...]]) -> tuple[tuple[int, ...], ...]:
    """Connected sets of equilibria. Two extreme ones are joined by a segment when they share a player's mix."""
    sharing: dict[Any, list[int]] = {}
    for index, profile in enumerate(profiles):
        for mix in enumerate(profile):
            sharing.setdefault(mix, []).append(index)

    groups, placed = [], set[int]()
    for first in range(len(profiles)):
        if first in placed:
            continue
        group = [first]
        placed.add(first)
        for index in group:  # grows as it is read
            for mix in enumerate(profiles[index]):
                joining = [other for other in sharing.pop(mix, ()) if other not in placed]
                group += joining
                placed.update(joining)
        groups.append(tuple(sorted(group)))
    return tuple(groups)
