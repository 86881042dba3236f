"""A dense simplex method in floats, with the steepest-edge rule. It only ever proposes."""

from zermelo.compiler.arrays import Floats, Ints
from zermelo.compiler.marks import kernel

OPTIMAL, UNFINISHED = 0, 1


@kernel
def prepare(cells: Floats, norms: Floats, names: Ints, height: int, width: int, jitter: float) -> None:
    """Start `max sum(y), A y <= 1`, where `cells` holds a positive A in rows of `width + 1`.

    `names` holds each column's variable, then each row's. The limits differ by `jitter`, so that no ratios tie.
    """
    for column in range(width):
        cells[height * (width + 1) + column], norms[column], names[column] = -1.0, 1.0, column
    cells[height * (width + 1) + width] = 0.0
    for row in range(height):
        cells[row * (width + 1) + width] = 1.0 + jitter * (row * 7919 % 1009)
        names[width + row] = width + row


@kernel
def improve(
    cells: Floats, norms: Floats, spare: Floats, names: Ints, height: int, width: int, pivots: int, tolerance: float
) -> int:
    span = width + 1
    for _ in range(pivots):
        column, steepest = -1, 0.0
        for j in range(width):
            cost = cells[height * span + j]
            if cost < -tolerance and cost * cost > steepest * norms[j]:
                column, steepest = j, cost * cost / norms[j]
        row, least = -1, 1e300
        for i in range(height if column >= 0 else 0):
            entry = cells[i * span + column]
            if entry > 1e-9 and max(cells[i * span + width], 0.0) < least * entry:
                row, least = i, max(cells[i * span + width], 0.0) / entry
        if row < 0:
            return OPTIMAL
        _pivot(cells, norms, spare, height, span, row, column)
        names[column], names[width + row] = names[width + row], names[column]
    return UNFINISHED


@kernel
def _pivot(cells: Floats, norms: Floats, spare: Floats, height: int, span: int, row: int, column: int) -> None:
    inverse = 1.0 / cells[row * span + column]
    cells[row * span + column] = 1.0
    for j in range(span):
        spare[j] = cells[row * span + j] * inverse
        cells[row * span + j], norms[j] = spare[j], 1.0 + spare[j] * spare[j]
    for i in range(height + 1):
        if i != row:
            factor = cells[i * span + column]
            cells[i * span + column] = 0.0
            for j in range(span):
                entry = cells[i * span + j] - factor * spare[j]
                cells[i * span + j] = entry
                norms[j] += entry * entry
