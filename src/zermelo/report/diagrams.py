"""The diagrams that go with a table's solution: best replies, the replicator flow, and the logit branch."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.model.own_words import side_names
from zermelo.model.results import TableSolution
from zermelo.model.table import Table
from zermelo.report.blocks import short_share
from zermelo.report.canvas import Panel
from zermelo.report.chart_parts import (
    BLUE,
    INK,
    PLAYER_COLOURS,
    drawable,
    in_percent,
    legend_beside,
    short_name,
    short_names,
    widest,
)

_SIDE = 220
_MOST_CURVES = 8
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_CORNERS = np.array([[0, 0], [1, 0], [0.5, math.sqrt(3) / 2]])
_DOT = {"marker": "o", "color": INK, "linestyle": "none", "markersize": 8, "zorder": 4, "clip_on": False}


def diagrams(solution: TableSolution) -> list[Panel]:
    table = solution.table
    if solution.concept == "quantal":
        return [_branch(solution, player) for player in range(len(table.shape))]
    if solution.concept == "stable":
        flow = {2: _flow_on_a_line, 3: _flow_on_a_triangle}.get(table.shape[0])
        return [flow(solution)] if flow else []
    return [_best_replies(table)] if table.shape == (2, 2) and not solution.distribution else []


class _Lean:
    """How much a player of a 2x2 table prefers their first action, by the other's share of theirs."""

    def __init__(self, table: Table, player: int) -> None:
        grid = table.numerators[player].T if player else table.numerators[player]
        self._at_one, self._at_zero = (int(grid[0, other]) - int(grid[1, other]) for other in (0, 1))
        self.turns = [Fraction(0), Fraction(1)]  # the other's shares, between which the best reply stays the same
        if self._at_one * self._at_zero < 0:
            self.turns.insert(1, Fraction(self._at_zero, self._at_zero - self._at_one))

    def best(self, other: Fraction) -> tuple[int, int]:
        """The least and greatest share of the first action in a best reply."""
        gain = other * self._at_one + (1 - other) * self._at_zero
        return int(gain > 0), int(gain >= 0)

    def boxes(self) -> Iterator[tuple[tuple[int, int], tuple[Fraction, Fraction]]]:
        """Ranges of their own share and the other's, which together are all the best replies."""
        for low, high in [*itertools.pairwise(self.turns), *zip(self.turns, self.turns)]:
            yield self.best((low + high) / 2), (low, high)


def _best_replies(table: Table) -> Panel:
    row, column = leans = [_Lean(table, player) for player in (0, 1)]
    sides = [short_name(name, 18) for name in side_names(table)]

    def is_an_equilibrium(across: Fraction, up: Fraction) -> bool:
        return row.best(up)[0] <= across <= row.best(up)[1] and column.best(across)[0] <= up <= column.best(across)[1]

    equilibria = [point for point in itertools.product(column.turns, row.turns) if is_an_equilibrium(*point)]
    stretches = [
        (one, other)
        for one, other in itertools.combinations(equilibria, 2)
        if (one[0] == other[0] or one[1] == other[1])
        and is_an_equilibrium((one[0] + other[0]) / 2, (one[1] + other[1]) / 2)
    ]

    def draw(axes: Any) -> None:
        shaded = iter(["all best"])
        for player, lean in enumerate(leans):
            style = {"color": PLAYER_COLOURS[player], "linewidth": (4.5, 2)[player], "linestyle": _DASHES[player]}
            axes.plot([], [], label=sides[player], **style)
            for box in lean.boxes():
                xs, ys = (list(map(float, ends)) for ends in (box[::-1] if player else box))
                if xs[0] < xs[1] and ys[0] < ys[1]:
                    axes.fill_between(xs, *ys, color=PLAYER_COLOURS[player], alpha=0.2, label=next(shaded, None))
                else:
                    axes.plot(xs, ys, **style)
        for ends in stretches:
            axes.plot(*np.array(ends, float).T, color=INK, linewidth=8, alpha=0.45, zorder=3)
        axes.plot(*np.array(equilibria, float).T, label="equilibrium", **_DOT)
        for player, (axis, lean) in enumerate(((axes.xaxis, column), (axes.yaxis, row))):
            inner = lean.turns[1:-1]
            ticks = [end for end in (0, 1) if all(abs(end - turn) > 0.12 for turn in inner)] + inner
            axis.set_ticks(list(map(float, ticks)), [short_share(Fraction(tick)) for tick in ticks])
            axis.set_label_text(f"{sides[player]}: share of {short_names(table.actions[player], 18)[0]}")
        axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
        axes.grid()
        legend_beside(axes)

    return Panel("Best replies", draw, _SIDE, _SIDE, left=70, right=widest([*sides, "equilibrium"]) + 48)


def _scaled(table: Table) -> Any:
    """The row's payoffs, from 0 to 1."""
    grid = table.numerators[0].astype(object)
    return ((grid - grid.min()) / (grid.max() - grid.min() or 1)).astype(float)


def _growth(table: Table, mixes: Any) -> Any:
    """How fast each share grows, for the mixes along the last axis."""
    fitness = mixes @ _scaled(table).T
    return mixes * (fitness - (mixes * fitness).sum(axis=-1, keepdims=True))


def _stable_mixes(solution: TableSolution) -> Any:
    return np.array([one.strategies[0] for one in solution.equilibria], float).reshape(-1, solution.table.shape[0])


def _mark_a_restless_mix(axes: Any, solution: TableSolution, corners: Any) -> bool:
    """The mix of all the actions at which the flow stands still, if there is one and it is not stable."""
    size = solution.table.shape[0]
    paid = _scaled(solution.table)
    equations = np.vstack([paid[1:] - paid[0], np.ones(size)])
    if np.linalg.matrix_rank(equations) < size or (_stable_mixes(solution) > 0).all(axis=1).any():
        return False
    mix = np.linalg.solve(equations, np.eye(size)[-1])
    if mix.min() > 1e-9:
        axes.plot(*mix @ corners, label="at rest, not stable", markerfacecolor="white", **_DOT)
    return bool(mix.min() > 1e-9)


def _flow_on_a_line(solution: TableSolution) -> Panel:
    shares = np.linspace(0, 1, 201)
    growth = _growth(solution.table, np.stack([shares, 1 - shares], axis=-1))[:, 0]

    def draw(axes: Any) -> None:
        axes.axhline(0, color="#888", linewidth=1)
        axes.plot(shares, growth, color=BLUE, label="its growth")
        stable = _stable_mixes(solution)[:, 0]
        for share, speed in zip(shares[10::20], growth[10::20]):
            if abs(speed) > 1e-12 and (abs(stable - share) > 0.035).all():
                axes.plot(share, 0, ">" if speed > 0 else "<", color="#666")
        if len(stable):
            axes.plot(stable, 0 * stable, label="stable", **_DOT)
        _mark_a_restless_mix(axes, solution, np.array([[1, 0], [0, 0]]))
        in_percent(axes.xaxis, 5)
        axes.set(xlim=(0, 1), xlabel=f"share of {short_name(solution.actions[0][0])}", yticks=[0])
        legend_beside(axes)

    return Panel("Replicator flow", draw, 300, 160, left=24, right=160)


def _flow_on_a_triangle(solution: TableSolution) -> Panel:
    names, top = short_names(solution.actions[0]), _CORNERS[2, 1]
    xs, ys = np.meshgrid(np.linspace(0, 1, 160), np.linspace(0, top, 160))
    third = ys / top
    mixes = np.stack([1 - xs - third / 2, xs - third / 2, third], axis=-1)
    flow, is_outside = _growth(solution.table, mixes) @ _CORNERS, (mixes < 0).any(axis=-1)
    margin = max(widest(names[:2]) / 2, 8) + 4

    def draw(axes: Any) -> None:
        if np.abs(flow[~is_outside]).max() > 1e-12:
            across, up = (np.ma.array(flow[..., axis], mask=is_outside) for axis in (0, 1))
            axes.streamplot(xs, ys, across, up, color=BLUE, linewidth=0.8, density=0.9, arrowsize=0.9)
        axes.plot(*_CORNERS[[0, 1, 2, 0]].T, color=INK, linewidth=1.2, clip_on=False)
        for (x, y), name in zip(_CORNERS, names):
            axes.text(x, y + (0.04 if y else -0.04), name, ha="center", va="bottom" if y else "top")
        if solution.equilibria:
            axes.plot(*(_stable_mixes(solution) @ _CORNERS).T, label="stable", **_DOT)
        if _mark_a_restless_mix(axes, solution, _CORNERS) or solution.equilibria:
            axes.legend(loc="upper right", bbox_to_anchor=(1.05, 1))
        axes.set(xlim=(0, 1), ylim=(-0.015, top))
        axes.set_axis_off()

    return Panel("Replicator flow", draw, 300, 300 * top, margin, margin, above=24, below=30)


def _smooth_branch(solution: TableSolution) -> tuple[Any, Any]:
    """Rationalities and shares, with more points between those that the path stopped at."""
    from scipy.interpolate import pchip_interpolate

    points = np.array([[drawable(rationality), *shares] for rationality, shares in solution.branch or ()])
    along = np.cumsum(np.abs(np.diff(points[:, 0], prepend=0)))
    if len(points) > 2 and (np.diff(along) > 0).all():
        finer = np.interp(np.arange(6 * len(along) - 5) / 6, np.arange(len(along)), along)
        points = pchip_interpolate(along, points, finer)
    return points[:, 0], points[:, 1:]


def _branch(solution: TableSolution, player: int) -> Panel:
    table, (rationalities, every) = solution.table, _smooth_branch(solution)
    first = sum(table.shape[:player])
    shares = every[:, first : first + table.shape[player]]
    curves = sorted(np.argsort(-shares[-1], kind="stable")[:_MOST_CURVES])
    names = short_names(table.actions[player][action] for action in curves)
    moving = np.flatnonzero(np.abs(every - every[-1]).max(axis=1) > 0.02)
    end = (
        rationalities.max() if solution.rationality is not None or not len(moving) else 1.2 * rationalities[moving[-1]]
    )

    def draw(axes: Any) -> None:
        for number, (action, name) in enumerate(zip(curves, names)):
            style = {"color": PLAYER_COLOURS[number % len(PLAYER_COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}
            axes.plot(rationalities, shares[:, action], label=f" {name}", **style)
        in_percent(axes.yaxis, 5)
        axes.set(xlim=(0, end or 1), ylim=(-0.02, 1.02), xlabel="rationality")
        axes.locator_params(axis="x", nbins=5)
        axes.grid()
        legend_beside(axes)

    title = f"{short_name(side_names(table)[player])}: shares"
    return Panel(title, draw, 240, 180, left=44, right=widest(names) + 52)
