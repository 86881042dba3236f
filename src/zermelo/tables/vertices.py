"""Every vertex of a polytope, by reverse search (Avis and Fukuda) with lexicographic pivoting.

The kernel computes on integers as wide as Hadamard's bound asks for, so it is exact without a big-number library.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.kernel import native
from zermelo.compiler.marks import compiled_as, kernel
from zermelo.compiler.memory import Buffer, Sparse
from zermelo.compiler.shapes import INT, Scalar
from zermelo.engine.pacing import slices
from zermelo.model.table import Integers
from zermelo.tables.simplex import Tableau

POSITIVE, ZERO, FREE = 0, 1, 2  # what a variable is at a vertex: basic and positive, basic and zero, or not basic
_WIDEST = 768  # bits; wider arithmetic takes longer to compile than Python takes to run it
_FEW = 2000  # bases; fewer are not worth compiling for
_BATCH = 1 << 16


class _Search(NamedTuple):
    """A stack of tableaus. At each level, `names` lists the columns' variables, then the rows'."""

    cells: Array[int]
    scales: Array[int]
    names: Array[int]
    cursors: Array[int]  # cursors[0] is the depth; cursors[1 + level] is the next column to try
    height: int
    width: int


def _modular(divisor: Any) -> tuple[Any, int]:
    """An exact quotient is a product with the inverse modulo 2^bits, once the factors of 2 are shifted out."""
    shift = 0
    while divisor & 1 == 0:
        divisor, shift = divisor >> 1, shift + 1
    inverse = divisor
    while inverse * divisor != 1:
        inverse *= 2 - inverse * divisor
    return inverse, shift


@compiled_as(_modular)
def _divider(divisor: Any) -> Any:
    return divisor


@compiled_as(lambda number, divider: (number >> divider[1]) * divider[0])
def _quotient(number: Any, divider: Any) -> Any:
    return number // divider


@kernel
def _advance(search: _Search, found: Ints, quota: int) -> int:
    """Visit up to `quota` more bases, and write a row of `found` for each. Fewer means that none are left."""
    height, width, cursors, count = search.height, search.width, search.cursors, 0
    while cursors[0] >= 0 and count < quota:
        level = cursors[0]
        column = cursors[1 + level]
        if column == width:
            cursors[0] -= 1
            continue
        cursors[1 + level] += 1
        base = level * (height + 1) * (width + 1)
        if search.cells[base + height * (width + 1) + column] > 0:
            row = _leaving(search, level, column)
            if _leads_back(search, level, row, column):
                _descend(search, level, row, column)
                _record(search, level + 1, found, count)
                count += 1
    return count


@kernel
def _leaving(search: _Search, level: int, column: int) -> int:
    cells, span, best = search.cells, search.width + 1, -1
    base, names = level * (search.height + 1) * span, level * (search.height + search.width)
    for row in range(search.height):
        if cells[base + row * span + column] > 0:
            mine, theirs, source, variable = base + row * span, base + best * span, search.width, 0
            while best >= 0:
                gap = cells[mine + source] * cells[theirs + column] - cells[theirs + source] * cells[mine + column]
                if gap != 0:
                    best = row if gap < 0 else best
                    break
                # A tie: compare by the first basis's variables in order. Those are numbered from 0.
                source = -1
                while (
                    source < 0
                    and search.names[names + search.width + row]
                    != variable
                    != search.names[names + search.width + best]
                ):
                    for place in range(search.width):
                        source = place if search.names[names + place] == variable else source
                    variable += 1
                if source < 0:
                    best = row if search.names[names + search.width + best] == variable else best
                    break
            best = row if best < 0 else best
    return best


@kernel
def _leads_back(search: _Search, level: int, row: int, column: int) -> bool:
    """Whether Bland's rule, from the basis after this pivot, would undo it."""
    cells, span = search.cells, search.width + 1
    base, names = level * (search.height + 1) * span, level * (search.height + search.width)
    costs, across = base + search.height * span, base + row * span
    for j in range(search.width):
        if j != column and search.names[names + j] < search.names[names + search.width + row]:
            if cells[costs + j] * cells[across + column] < cells[costs + column] * cells[across + j]:
                return False
    return True


@kernel
def _descend(search: _Search, level: int, row: int, column: int) -> None:
    cells, span, count = search.cells, search.width + 1, search.height + search.width
    size = (search.height + 1) * span
    assert (level + 2) * size <= len(cells), "a search too deep"
    old, new = level * size, (level + 1) * size
    pivot, divider = cells[old + row * span + column], _divider(search.scales[level])
    for i in range(search.height + 1):
        factor = cells[old + i * span + column]
        for j in range(span):
            cell = cells[old + i * span + j]
            if i != row:
                cell = (
                    -factor if j == column else _quotient(cell * pivot - factor * cells[old + row * span + j], divider)
                )
            cells[new + i * span + j] = cell
    cells[new + row * span + column], search.scales[level + 1] = search.scales[level], pivot
    names, at = search.names, (level + 1) * count
    for place in range(count):
        names[at + place] = names[at - count + place]
    names[at + column], names[at + search.width + row] = names[at + search.width + row], names[at + column]
    search.cursors[0], search.cursors[2 + level] = level + 1, 0


@kernel
def _record(search: _Search, level: int, found: Ints, index: int) -> None:
    count, span = search.height + search.width, search.width + 1
    for place in range(count):
        status = FREE
        if place >= search.width:
            cell = search.cells[(level * (search.height + 1) + place - search.width) * span + search.width]
            status = ZERO if cell == 0 else POSITIVE
        found[index * count + search.names[level * count + place]] = status


def bases(positive: Integers, start: Tableau, columns: list[int]) -> Iterator[Any]:
    """Batches of the bases of `positive @ x <= 1, x >= 0` in which only `columns` of `start` have left zero.

    A batch has a row for each basis, and in it each variable's status, numbered as in `Tableau`.
    """
    height, width = start.height, len(columns)
    size = _bytes_needed(positive, width)
    compiled = 8 * size <= _WIDEST and math.comb(height + width, width) > _FEW
    search = _begun(start, columns, size, Buffer if compiled else Sparse)
    variables = [*start.basic, *(start.free[column] for column in columns)]
    found = np.empty(_BATCH * (height + width), np.int8)

    def batch(count: int) -> Any:
        statuses = np.full((count, start.height + start.width), FREE, np.int8)
        statuses[:, variables] = found[: count * (height + width)].reshape(count, height + width)
        return statuses

    _record(search, 0, found, 0)
    yield batch(1)
    advance = native(_advance) if compiled else _advance
    for amount in slices(16):
        quota = min(amount, _BATCH)
        count = advance(search, found, quota)
        yield batch(count)
        if count < quota:
            return


def _bytes_needed(positive: Integers, width: int) -> int:
    """For a product of two cells, in whole words. A cell is a determinant, so Hadamard's bound holds for it."""
    lengths = sorted((sum(cell * cell for cell in row) + 1 for row in positive.tolist()), reverse=True)
    determinant_bits = math.prod(lengths[: min(positive.shape) + 1]).bit_length() // 2 + 1
    bits = 2 * (determinant_bits + width.bit_length()) + 2
    return 8 * math.ceil(bits / 64)


def _begun(start: Tableau, columns: list[int], size: int, array: Any) -> _Search:
    """A stack that holds only `start`, with an objective that is best there."""
    height, width = start.height, len(columns)
    number = Scalar("wide", max(16, size))
    levels = max(64, (1 << 30) // (size * (height + 1) * (width + 1)))
    cells = array(number, levels * (height + 1) * (width + 1))
    names = array(INT, levels * (height + width))
    search = _Search(cells, array(number, levels), names, array(INT, levels + 1), height, width)

    rows = [[start.cells[row, column] for column in (*columns, start.width)] for row in range(height)]
    objective = [start.scale] * width + [0]
    for index, cell in enumerate(itertools.chain(*rows, objective)):
        cells[index] = int(cell)
    search.scales[0] = int(start.scale)
    for place, name in enumerate((*range(height, height + width), *range(height))):
        names[place] = name
    return search
