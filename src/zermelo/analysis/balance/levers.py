"""What a designer can change in a zero-sum table. Each suggestion is checked by solving the changed table."""

import math
from fractions import Fraction

import numpy as np

from zermelo.analysis.balance.optimal_set import Face, regrets
from zermelo.model.findings import Ban, Buff
from zermelo.model.table import Integers, compact
from zermelo.tables.linear_program import Vector, times
from zermelo.tables.profiles import vector
from zermelo.tables.zero_sum import solve_zero_sum


def _shifted(matrix: Integers, scale: int, rows: list[int], columns: list[int]) -> Integers:
    """`matrix * scale`, with an amount added to each row and one taken from each column."""
    small = matrix.dtype != object and max(scale, *map(abs, rows), *map(abs, columns)) < 1 << 22
    kind = np.int64 if small else object
    return compact(matrix.astype(kind) * scale + np.array(rows, kind)[:, None] - np.array(columns, kind))


def buff(face: Face, other: Face, row: int, symmetric: bool, unit: int) -> Buff:
    """A dead row stays dead while some best mix of the opponent's holds it below the value, so find the last one."""
    matrix = face.matrix
    reply = face.saddle.columns if other.single else vector(other.best([-int(cell) for cell in matrix[row]]))
    least = face.saddle.value - Fraction(int(times(matrix[[row]], reply)[0]), int(reply.bottom))

    grain = Fraction(10) ** math.floor(math.log10(int(matrix.max()) - int(matrix.min())) - math.log10(unit) - 3)
    tried = (least / unit // grain + 1) * grain  # the next round number, at about a thousandth of the table's span
    top, scale = (tried * unit).as_integer_ratio()
    gains, losses = [0] * matrix.shape[0], [0] * matrix.shape[1]
    gains[row] = top
    if symmetric:
        losses[row] = top
    mix = solve_zero_sum(_shifted(matrix, scale, gains, losses), face.clock).rows
    return Buff(least / unit, tried, Fraction(int(mix.tops[row]), int(mix.bottom)))


def ban(face: Face, row: int, names: list[str], symmetric: bool, unit: int) -> Ban | None:
    """The loss is that of a player who alone is banned. In a symmetric game, the change in play is when both are."""
    kept, used = [other for other in range(len(names)) if other != row], set(face.used)
    if not kept:
        return None
    if row not in used:
        return Ban(Fraction(0))

    matrix = face.matrix[kept]
    after = solve_zero_sum(matrix, face.clock)
    loss = (face.saddle.value - after.value) / unit
    if symmetric:
        matrix = matrix[:, kept]
        after = solve_zero_sum(matrix, face.clock)

    earned = times(matrix, after.columns)
    most = max(earned)
    enters = tuple(names[kept[place]] for place in after.rows.support() if kept[place] not in used)
    leaves = tuple(names[one] for one, got in zip(kept, earned) if one in used and got < most)
    return Ban(loss, enters, leaves)


def handicaps(face: Face, unit: int) -> tuple[list[Fraction], list[Fraction]]:
    """Amounts to add to each row's and each column's own payoffs so that even play is an equilibrium."""
    matrix = face.matrix.astype(object)
    height, width = matrix.shape
    total, cells = matrix.sum(), matrix.size
    rows = (total - height * matrix.sum(axis=1)).tolist()
    columns = (width * matrix.sum(axis=0) - total).tolist()

    changed = _shifted(face.matrix, cells, rows, columns)
    even = regrets(changed, Vector([1] * width, width)) + regrets(-changed.T, Vector([1] * height, height))
    if any(even) or solve_zero_sum(changed, face.clock).value != total:
        raise AssertionError("the handicaps failed their check")
    return [Fraction(one, cells * unit) for one in rows], [Fraction(one, cells * unit) for one in columns]
