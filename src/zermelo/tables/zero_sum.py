"""The value and best mixes of a zero-sum table of integers that pays the row player."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz

from zermelo.model.limits import Limits
from zermelo.model.table import Integers, compact
from zermelo.tables import float_simplex, interior_point
from zermelo.tables.linear_program import SMALL_PROGRAM, LinearProgram, Vector, floats, prove, times
from zermelo.tables.simplex import Basis, Tableau

_REACHES = (10**3, 10**5)  # how far an outlier may lie, in widths of the middle half of the cells


class Saddle(NamedTuple):
    value: Fraction
    rows: Vector
    columns: Vector


class Proposal(NamedTuple):
    """A basis that floats find optimal, and their rough mixes."""

    basis: Basis
    rows: Vector
    columns: Vector


def unit(index: int, size: int) -> Vector:
    return Vector([fmpz(place == index) for place in range(size)], fmpz(1))


def solve_zero_sum(matrix: Integers, clock: Limits) -> Saddle:
    """Floats propose a support; exact arithmetic proves it or repairs it."""
    floors, ceilings = matrix.min(axis=1), matrix.max(axis=0)
    row, column = int(floors.argmax()), int(ceilings.argmin())
    height, width = matrix.shape
    if floors[row] == ceilings[column]:
        return Saddle(Fraction(int(floors[row])), unit(row, height), unit(column, width))

    # With a positive value v, the column player's mix over v solves `max sum(y), A y <= 1`; its prices are the rows'.
    shift = 1 - int(floors.min())
    positive, limits, gains = matrix + shift, [1] * height, [1] * width
    proofs = (prove(positive, limits, gains, basis) for basis in _proposals(positive, clock))
    proved = next(filter(None, proofs), None)
    columns, rows = proved or LinearProgram(positive, limits, clock).maximize(gains)
    value = Fraction(int(columns.bottom), int(sum(columns.tops))) - shift
    return Saddle(value, rows.normalized(), columns.normalized())


def _proposals(positive: Integers, clock: Limits) -> Iterator[Basis]:
    if interior_point.suits(positive) and (basis := interior_point.interior_basis(positive, clock)):
        yield basis
    if positive.size > SMALL_PROGRAM:
        yield propose(positive, clock).basis
        for tamed in _without_outliers(positive):
            yield propose(tamed, clock).basis


def _without_outliers(matrix: Integers) -> Iterator[Integers]:
    """A cell such as -10^12, for a forbidden pair, hides the others from floats. A smaller one mostly does as well."""
    cells = np.sort(matrix, axis=None)
    low, high = int(cells[len(cells) // 4]), int(cells[-len(cells) // 4])
    for reach in _REACHES:
        least, most = low - reach * max(high - low, 1), high + reach * max(high - low, 1)
        if least > int(cells[0]) or int(cells[-1]) > most:
            yield compact(np.clip(matrix.astype(object), least, most))


def optimal_tableau(positive: list[list[Any]], clock: Limits | None = None) -> Tableau:
    tableau = Tableau(positive, [1] * len(positive), [1] * len(positive[0]))
    tableau.optimize(clock)
    return tableau


def widest_mix(gains: list[list[Any]]) -> Vector:
    """For a table of value 0: a best mix with every row that any has, and that beats every column that any beats.

    Best mixes, at any scale, form a cone, so one program can lift all of those to 1 at once (Freund, Roundy and Todd).
    """
    height, count = len(gains), len(gains) + len(gains[0])
    wanted = [*np.eye(height, dtype=int).tolist(), *zip(*gains)]
    marks = np.eye(count, dtype=int).tolist()
    reached = [[*(-entry for entry in row), *mark] for row, mark in zip(wanted, marks)]
    capped = [[0] * height + mark for mark in marks]
    tableau = Tableau(reached + capped, [0] * count + [1] * count, [0] * height + [1] * count)
    tableau.optimize()
    return Vector(tableau.primal()[:height], 1).normalized()


def propose(matrix: Integers, clock: Limits) -> Proposal:
    height, width = matrix.shape
    cells, names = _pivoted_in_floats(matrix, clock)
    free, basic = names[:width], names[width:]
    is_used, is_binding = basic < width, free >= width

    weights = np.zeros(width + height)
    weights[basic[is_used]] = cells[:height, width][is_used]
    weights[free[is_binding]] = cells[height, :width][is_binding]
    basis = sorted(basic[is_used].tolist()), sorted((free[is_binding] - width).tolist())
    return Proposal(basis, Vector.near(weights[width:]), Vector.near(weights[:width]))


def _pivoted_in_floats(matrix: Integers, clock: Limits) -> tuple[Any, Any]:
    """The last tableau that `float_simplex` reaches, and the names of its variables."""
    from zermelo.compiler.kernel import native
    from zermelo.engine.pacing import slices

    height, width = matrix.shape
    least = int(matrix.min())
    cells = np.empty((height + 1, width + 1))
    cells[:height, :width] = floats(matrix - least, int(matrix.max()) - least or 1) + 0.01
    norms, spare = np.empty(width + 1), np.empty(width + 1)
    names = np.empty(width + height, np.int64)

    native(float_simplex.prepare)(cells, norms, names, height, width, 1e-13)
    for pivots in _until(slices(1 + 30_000_000 // matrix.size), 50 * (height + width)):
        status = native(float_simplex.improve)(cells, norms, spare, names, height, width, pivots, 1e-11)
        if status == float_simplex.OPTIMAL or clock.stop("pivoting"):
            break
    return cells, names


def _until(amounts: Iterator[int], total: int) -> Iterator[int]:
    """Rounding can make floats cycle, so they get a limited number of pivots."""
    while total > 0:
        amount = min(total, next(amounts))
        total -= amount
        yield amount


def guarantees(matrix: Integers, rows: Vector, columns: Vector) -> tuple[Fraction, Fraction]:
    """What two mixes prove about the value: each is measured against its best reply."""
    least, most = min(times(matrix.T, rows)), max(times(matrix, columns))
    return Fraction(int(least), int(rows.bottom)), Fraction(int(most), int(columns.bottom))
