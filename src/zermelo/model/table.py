"""A game as a table of payoffs."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from zermelo.model import display
from zermelo.model.errors import InputError, LimitError
from zermelo.model.numbers import exact, parse
from zermelo.model.readings import Source, frame_readers

MAX_CELLS = 25_000_000
Integers = NDArray[Any]  # int64 where every entry is below SMALL, else Python integers as objects
SMALL = 1 << 40


class Table:
    """Payoffs, one array a player, indexed by each player's action in turn.

    `Table(row_payoffs)` is zero-sum and pays the row player. `Table(row_payoffs, column_payoffs)` is any two-player
    table, and more arrays make more players. Lists, NumPy arrays and pandas frames are read exactly: a float means
    its shortest decimal. `actions` names each player's actions; a frame's own labels are the default. A frame that is a
    match log is read as a sheet would be.

    The public attributes are `payoffs`, `actions` and `shape`. The solvers read those declared here.
    """

    numerators: tuple[Integers, ...]  # by player
    denominator: int
    source: Source

    def __init__(self, *payoffs: Any, actions: Sequence[Iterable[object]] | None = None) -> None:
        if not payoffs:
            raise InputError("A table needs payoffs.")
        if len(payoffs) == 1 and actions is None and (read := _as_a_sheet(payoffs[0])):
            vars(self).update(vars(read))
            return
        if actions is None and hasattr(payoffs[0], "columns"):
            actions = (payoffs[0].index, payoffs[0].columns)
        grids = [_integers(_aligned(grid, payoffs[0]), max(2, len(payoffs))) for grid in payoffs]
        shape = grids[0][0].shape
        for player, (grid, _) in enumerate(grids):
            if grid.shape != shape:
                raise InputError(f"Player {player}'s payoffs have shape {grid.shape}, but player 0's have {shape}.")
        self.denominator = math.lcm(*(denominator for _, denominator in grids))
        scaled = [g if d == self.denominator else compact(g.astype(object) * (self.denominator // d)) for g, d in grids]
        self.numerators = tuple(scaled) if len(scaled) > 1 else (scaled[0], -scaled[0])
        if len(scaled) == 1:
            self.constant_sum = True
        self.source = Source()
        self._actions = _names(actions, shape)

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        """Each player's action names."""
        return self._actions

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numerators[0].shape

    @property
    def payoffs(self) -> tuple[Any, ...]:
        """Each player's payoffs, as nested lists of fractions."""
        divide = np.frompyfunc(lambda top: Fraction(top, self.denominator), 1, 1)
        return tuple(divide(grid.astype(object)).tolist() for grid in self.numerators)

    @cached_property
    def constant_sum(self) -> bool:
        total = self.numerators[0] + self.numerators[1]
        return len(self.shape) == 2 and bool((total == total.flat[0]).all())

    def cell(self, player: int, *profile: int) -> Fraction:
        return Fraction(int(self.numerators[player][profile]), self.denominator)

    def over(self, denominator: int) -> Self:
        """The same table, with every payoff divided by this."""
        self.denominator *= denominator
        return self

    def read_from(self, source: Source) -> Self:
        self.source = source
        return self

    def _repr_html_(self) -> str:
        return display.renderers["html"](self)

    def __repr__(self) -> str:
        return f"<Table {'x'.join(map(str, self.shape))}{', constant-sum' if self.constant_sum else ''}>"


def best_replies(table: Table) -> list[Any]:
    """For each player, whether each cell is their best against the others' actions there."""
    return [grid == grid.max(axis=player, keepdims=True) for player, grid in enumerate(table.numerators)]


def compact(grid: Integers) -> Integers:
    """Machine integers where they are small enough to add up safely, else Python's own."""
    small = grid.size == 0 or (int(grid.min()) > -SMALL and int(grid.max()) < SMALL)
    return grid.astype(np.int64 if small else object)


def _as_a_sheet(frame: Any) -> Table | None:
    """A frame with words or gaps may be a log, or a chart with unplayed pairs. None for anything else."""
    if not hasattr(frame, "notna") or not hasattr(frame, "columns") or not frame.size:
        return None
    has_words = any(isinstance(cell, str) and parse(cell) is None for cell in frame.head(50).to_numpy(object).flat)
    is_one_list = set(frame.index) == set(frame.columns) and len(frame) > 2
    if not has_words and (not is_one_list or frame.notna().all(axis=None)):
        return None
    table: Table = frame_readers[0](frame)
    return table


def _aligned(grid: Any, first: Any) -> Any:
    """A second frame with the first one's labels in another order is put in the first one's order."""
    if grid is not first and hasattr(grid, "columns") and hasattr(first, "columns"):
        axes = ((grid.index, first.index), (grid.columns, first.columns))
        if all(mine.is_unique and set(mine) == set(theirs) for mine, theirs in axes):
            return grid.loc[first.index, first.columns]
    return grid


def _integers(grid: Any, players: int) -> tuple[Integers, int]:
    """The payoffs' numerators, and their common denominator."""
    if hasattr(grid, "to_numpy"):
        grid = grid.to_numpy() if len(set(np.atleast_1d(grid.dtypes))) == 1 else grid.to_numpy(dtype=object)
    array = np.asarray(grid) if isinstance(grid, np.ndarray) else np.array(grid, dtype=object)
    if array.ndim != players or array.size == 0:
        raise _misshapen(grid, array, players)
    if array.size > MAX_CELLS:
        raise LimitError(f"The table has {array.size:,} cells; the limit is {MAX_CELLS:,}.")
    if array.dtype.kind in "iub" or (array.dtype == object and set(map(type, array.flat)) == {int}):
        return compact(array), 1
    if array.dtype == np.float64 and (np.abs(array) < SMALL).all() and (array == np.rint(array)).all():
        return array.astype(np.int64), 1
    return _cell_by_cell(array)


def _misshapen(grid: Any, array: NDArray[Any], players: int) -> InputError:
    rows = [len(row) for row in grid if isinstance(row, Sequence)] if array.ndim == 1 else []
    if odd := [index for index, length in enumerate(rows) if length != rows[0]]:
        return InputError(f"Row {odd[0] + 1} has {rows[odd[0]]} values, but row 1 has {rows[0]}.")
    return InputError(f"Payoffs for {players} players need {players} dimensions, none empty; got {array.shape}.")


def _cell_by_cell(array: NDArray[Any]) -> tuple[Integers, int]:
    cells = []
    try:
        for cell in array.flat:
            cells.append(exact(cell))
    except InputError as error:
        place = ", ".join(str(index + 1) for index in np.unravel_index(len(cells), array.shape))
        raise InputError(f"Cell ({place}): {error}") from None
    denominator = math.lcm(*{cell.denominator for cell in cells})
    tops = np.array([cell.numerator * (denominator // cell.denominator) for cell in cells], dtype=object)
    return compact(tops.reshape(array.shape)), denominator


def _names(actions: Sequence[Iterable[object]] | None, shape: tuple[int, ...]) -> tuple[tuple[str, ...], ...]:
    if actions is None:
        return tuple(tuple(map(str, range(1, count + 1))) for count in shape)
    names = tuple(tuple(map(str, side)) for side in actions)
    if tuple(map(len, names)) != shape:
        raise InputError(f"The table has shape {shape}, but the names given number {tuple(map(len, names))}.")
    return names
