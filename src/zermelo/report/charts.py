"""The charts of each kind of result."""

import math
from typing import Any

from zermelo.model.findings import Balance, Cost, Point, Sweep
from zermelo.model.own_words import side_names
from zermelo.model.playtests import Playtest
from zermelo.model.results import Result, TableSolution
from zermelo.report.balances import in_order
from zermelo.report.blocks import count, decimals, setting
from zermelo.report.canvas import Panel, Rows, svg_of
from zermelo.report.chart_parts import (
    BLUE,
    GREEN,
    INK,
    MAX_BARS,
    MAX_HEAT,
    RED,
    drawable,
    heat_map,
    label_across,
    legend_beside,
    share_bars,
    short_name,
    short_names,
)
from zermelo.report.diagrams import diagrams
from zermelo.report.playtest_charts import playtest_panels
from zermelo.report.table_picture import MAX_SIDE, table_panels

_MAX_POINTS, _MAX_MARKED = 10_000, 200
_COUNTS = {
    "abLeaves": ("alpha-beta at best", "o"),
    "treeNodes": ("real tree (estimated)", "^"),
    "searchNodes": ("our search", "s"),
}
_BARS = {True: ("minimax, within the budget", GREEN, "solid"), False: ("minimax, past the budget", RED, "dashed")}
_MARKS = {"exact": "o", "bounded": "s", "estimated": "^"}


def _depths(cost: Cost) -> Panel:
    """Heights are logarithms worked out here, since the counts can pass the range of floats."""
    rows = cost.depths[:: -(-len(cost.depths) // MAX_BARS)]
    width = max(420, min(26 * len(rows), 900))

    def draw(axes: Any) -> None:
        from matplotlib.ticker import MaxNLocator

        for fits, (name, colour, outline) in _BARS.items():
            if bars := {at: max(math.log10(row.leaves), 0.03) for at, row in enumerate(rows) if row.feasible == fits}:
                style = {"color": (colour, 0.75), "edgecolor": INK, "linewidth": 0.8, "linestyle": outline}
                axes.bar(list(bars), list(bars.values()), label=name, **style)
        for field, (name, mark) in _COUNTS.items():
            if logs := {at: math.log10(nodes) for at, row in enumerate(rows) if (nodes := getattr(row, field))}:
                style = {"color": INK, "linewidth": 1, "marker": mark, "markerfacecolor": "white"}
                axes.plot(list(logs), list(logs.values()), label=name, **style)
        axes.axhline(math.log10(cost.budget or 1), color=INK, linewidth=2, label=f"budget {count(cost.budget)}")
        label_across(axes, [str(row.depth) for row in rows], width)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("1e{x:.0f}")
        axes.set(xlabel="depth", ylabel="nodes (log scale)")
        axes.grid(axis="y")
        legend_beside(axes)

    verdict = "search exactly" if cost.verdict == "exact" else "sample"
    title = f"Computation: {verdict} (branching {count(cost.branching)}, depth {cost.turnLimit})"
    return Panel(title, draw, width, 300, left=70, right=220)


def _cost(cost: Cost) -> Rows:
    mixes = zip(("Variety: row player", "Variety: column player"), cost.actions or (), cost.strategies or ())
    return [[_depths(cost)] if cost.depths else [], [share_bars(*side) for side in mixes]]


def solution_panels(solution: TableSolution) -> Rows:
    table, beside = solution.table, diagrams(solution)
    if max(table.shape) > MAX_SIDE and solution.equilibria and not beside:
        mixes = zip(side_names(table), solution.actions, solution.equilibria[0].strategies)
        beside = [share_bars(*side) for side in mixes]
    return [*table_panels(table, solution), *(beside[at : at + 2] for at in range(0, len(beside), 2))]


def _balance(balance: Balance) -> Rows:
    table, panels = balance.table, []
    if table is None:
        return []
    names = list(map(balance._words.player, (0, 1))) if balance.edge is not None else side_names(table)
    for name, side in zip(["Shares"] if balance.symmetric else names, balance.players):
        if options := [side.actions[place] for place in in_order(side.actions)]:
            title = name if balance.unique else f"{name}: the line spans all equilibria"
            labels, shares = [balance._words.move(one.name) for one in options], [one.share for one in options]
            panels.append(share_bars(title, labels, shares, [(one.least, one.most) for one in options]))
    if balance.symmetric and max(table.shape) <= 12:
        return [[*panels, _match_ups(balance)]]
    return [panels, [_match_ups(balance)]]


def _match_ups(balance: Balance) -> Panel:
    """In the order of the verdicts. Of a large table it shows the first options."""
    table = balance.table
    orders = [in_order(side.actions) for side in balance.players]
    if [*map(len, orders)] != [*table.shape]:
        orders = [list(range(size)) for size in table.shape]
    down, across = (order[:MAX_HEAT] for order in orders)
    rows, columns = (short_names(map(balance._words.move, side)) for side in table.actions)
    unplayed = {*table.source.unplayed, *(pair[::-1] for pair in table.source.unplayed)}
    values = [None if (i, j) in unplayed else table.cell(0, i, j) for i in down for j in across]
    cells = [(None, "?") if value is None else (drawable(value), text) for value, text in zip(values, _short(values))]
    title = "What the row gets" + (f": the first {MAX_HEAT} options" if max(table.shape) > MAX_HEAT else "")
    return heat_map(
        f"{title}. Grey was never played" if unplayed else title,
        [rows[i] for i in down],
        [columns[j] for j in across],
        [cells[at : at + len(across)] for at in range(0, len(cells), len(across))],
        drawable(balance.value[0]) if balance.value else 0,
    )


def _short(values: list[Any]) -> list[str]:
    texts = decimals(values)
    largest = max(abs(value or 0) for value in values)
    if max(map(len, texts)) <= 6 or not 0.01 <= largest < 1000:
        return texts
    return [format(drawable(value or 0), ".3f" if largest < 10 else ".1f") for value in values]


def _worth(point: Point) -> float | None:
    worth = point.value[0] if point.value else point.estimate
    return None if worth is None else drawable(worth)


def _sweep(sweep: Sweep) -> Rows:
    if not sweep.points:
        return []
    *others, last = sweep.points[0].parameters
    points = sweep.points[:_MAX_POINTS]
    if others:
        return [[_sweep_map(sweep, points, others, last)]]
    lines = {
        "Value to player 0": list(map(_worth, points)),
        "Entropy of the first decision, in bits": [point.entropy for point in points],
    }
    return [[_sweep_line(title, points, last, heights)] for title, heights in lines.items() if set(heights) != {None}]


def _sweep_line(title: str, points: tuple[Point, ...], parameter: str, heights: list[float | None]) -> Panel:
    def draw(axes: Any) -> None:
        axes.plot([math.nan if height is None else height for height in heights], color=BLUE)
        size = 6 if len(points) <= _MAX_MARKED else 2
        for status, mark in _MARKS.items():
            if own := [at for at, point in enumerate(points) if point.status == status and heights[at] is not None]:
                axes.plot(own, [heights[at] for at in own], mark, color=BLUE, markersize=size, label=status)
        label_across(axes, [short_name(setting(point.parameters[parameter])) for point in points], 520)
        axes.set(xlabel=short_name(parameter))
        axes.grid(axis="y")
        legend_beside(axes)

    return Panel(title, draw, 520, 180, right=110, above=8)


def _sweep_map(sweep: Sweep, points: tuple[Point, ...], others: list[str], last: str) -> Panel:
    found: dict[tuple[str, str], tuple[float | None, str]] = {}
    for point in points:
        place = ", ".join(setting(point.parameters[name]) for name in others), setting(point.parameters[last])
        worth, mark = _worth(point), "" if point.status == "exact" else "~"
        found[place] = worth, "error" if worth is None else f"{mark}{worth:.3g}"
    rows, columns = (list(dict.fromkeys(labels)) for labels in zip(*found))
    cells = [[found.get((row, column), (None, "")) for column in columns] for row in rows]

    fairest = sweep.points[sweep.fairest[0]] if sweep.fairest else points[0]
    even = drawable(fairest.value[0]) if fairest.value and not fairest.unfairness else 0
    middle = even if sweep.target is None else drawable(sweep.target)
    return heat_map(
        "Value to player 0", short_names(rows), short_names(columns), cells, middle, (", ".join(others), last)
    )


_CHARTS: dict[type, Any] = {
    Cost: _cost,
    TableSolution: solution_panels,
    Balance: _balance,
    Sweep: _sweep,
    Playtest: playtest_panels,
}


def svg(result: Result) -> str | None:
    panels = _CHARTS.get(type(result))
    rows = [row for row in panels(result) if row] if panels else []
    return svg_of(rows) if rows else None
