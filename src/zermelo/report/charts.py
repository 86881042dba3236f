"""Charts, as Vega-Lite drawn to SVG. Colour is never the only cue."""

import math
from typing import Any

from zermelo.model.findings import Balance, Cost, Sweep
from zermelo.model.numbers import approximate
from zermelo.model.playtests import Playtest
from zermelo.model.results import Result, TableSolution
from zermelo.report.balances import in_order
from zermelo.report.blocks import decimals, harmless, setting
from zermelo.report.chart_parts import BLUE, GREEN, MAX_BARS, MAX_HEAT, RED, Spec, data, field, short_names
from zermelo.report.playtest_charts import playtest_specs
from zermelo.report.solutions import side_names

_FONT = "sans-serif"


def _depths(cost: Cost) -> Spec:
    """Heights are logarithms worked out here, since the counts can pass the range of floats."""
    rows = cost.depths[:: -(-len(cost.depths) // MAX_BARS)]
    budget, width = math.log10(cost.budget or 1), max(420, min(26 * len(rows), 900))
    across = field("depth", "ordinal", "depth", axis={"labelAngle": 0, "labelOverlap": True})
    up = field("log", "quantitative", "nodes (log scale)", axis={"labelExpr": "'1e' + datum.value", "tickMinStep": 1})
    fits = ["within the budget (solid)", "past the budget (dashed)"]
    bars = (
        {"depth": row.depth, "log": max(math.log10(row.leaves), 0.03), "fit": fits[not row.feasible]} for row in rows
    )
    series = {"alpha-beta at best": "abLeaves"} | (
        {"real tree (estimated)": "treeNodes", "our search": "searchNodes"} if cost.measured else {}
    )
    points = (
        {"depth": row.depth, "log": math.log10(found), "what": what}
        for what, name in series.items()
        for row in rows
        if (found := getattr(row, name))
    )
    paint = field("fit", "nominal", "minimax leaves", scale={"domain": fits, "range": [GREEN, RED]})
    outline = field("fit", "nominal", "minimax leaves", scale={"domain": fits, "range": [[1, 0], [3, 2]]})
    shape = field("what", "nominal", None, scale={"domain": list(series), "range": ["circle", "triangle-up", "square"]})
    line = {"data": data([{"log": budget, "text": f"budget {cost.budget:,}"}]), "encoding": {"y": up}}
    return {
        "title": (
            f"Computation: {'search exactly' if cost.verdict == 'exact' else 'sample'} (branching {cost.branching}, "
            f"depth {cost.turnLimit})"
        ),
        "width": width,
        "height": 300,
        "layer": [
            {
                "data": data(bars),
                "mark": {"type": "bar", "stroke": "#222", "strokeWidth": 0.8, "fillOpacity": 0.75},
                "encoding": {"x": across, "y": up, "fill": paint, "strokeDash": outline},
            },
            {
                "data": data(points),
                "encoding": {"x": across, "y": up, "detail": {"field": "what"}},
                "layer": [
                    {"mark": {"type": "line", "color": "#111", "strokeWidth": 1}},
                    {
                        "mark": {"type": "point", "fill": "white", "stroke": "#111", "opacity": 1, "size": 45},
                        "encoding": {"shape": shape},
                    },
                ],
            },
            {**line, "mark": {"type": "rule", "strokeWidth": 2}},
            {
                **line,
                "mark": {"type": "text", "align": "left", "x": 4, "dy": -8, "fontWeight": "bold"},
                "encoding": {"y": up, "text": {"field": "text"}},
            },
        ],
    }


def _shares(title: str, names: Any, shares: Any, ranges: Any = None) -> Spec:
    spans = ranges or [(share, share) for share in shares]
    rows = [
        {"name": name, "share": float(share), "least": float(low), "most": float(high)}
        for name, share, (low, high) in zip(short_names(names), shares, spans)
    ]
    rows = sorted(rows, key=lambda row: -row["share"])[:MAX_BARS]  # type: ignore[operator]
    scale = {"axis": {"format": "%", "tickCount": 5}, "scale": {"domain": [0, 1]}}
    layers = [
        {
            "mark": {"type": "bar", "color": BLUE, "opacity": 0.75},
            "encoding": {"x": field("share", "quantitative", "share", **scale)},
        },
        {
            "mark": {"type": "rule", "strokeWidth": 2},
            "encoding": {"x": field("least", "quantitative", "share"), "x2": {"field": "most"}},
        },
        {
            "mark": {"type": "text", "align": "left", "dx": 4},
            "encoding": {"x": field("most", "quantitative", "share"), "text": {"field": "share", "format": ".1%"}},
        },
    ]
    return {
        "title": harmless(title),
        "width": 260,
        "height": {"step": 20},
        "data": data(rows),
        "encoding": {"y": field("name", "nominal", sort=None)},
        "layer": layers,
    }


def _heat(title: str, cells: list[Spec], across: str | None, down: str | None, middle: float) -> Spec:
    """Each cell has `x`, `y`, `value` and `text`."""
    columns, rows = (len({cell[axis] for cell in cells}) for axis in "xy")
    reach = max((abs(cell["value"] - middle) for cell in cells if cell["value"] is not None), default=0) or 1
    colour = field(
        "value",
        "quantitative",
        scale={
            "domain": [middle - reach, middle, middle + reach],
            "range": ["#e98a7d", "#f7f7f7", "#74a9dc"],
            "interpolate": "rgb",
        },
    )
    unknown = {"condition": {"test": "datum.value === null", "value": "#b8b8b8"}}
    layers: list[Spec] = [{"mark": {"type": "rect", "invalid": None}, "encoding": {"color": unknown | colour}}]
    layers += [{"mark": {"type": "text", "fontSize": 10}, "encoding": {"text": {"field": "text"}}}] * (
        max(columns, rows) <= 30
    )
    step = 42 if columns <= 30 else max(2, 900 // columns)
    axis = {"labelOverlap": max(columns, rows) > 30}
    return {
        "title": title,
        "width": {"step": step},
        "height": {"step": min(step, 24)},
        "data": data(cells),
        "encoding": {
            "x": field("x", "ordinal", across, sort=None, axis={**axis, "orient": "top", "labelAngle": -45}),
            "y": field("y", "ordinal", down, sort=None, axis=axis),
        },
        "layer": layers,
    }


def _bounded(number: Any) -> float:
    return max(-1e300, min(approximate(number), 1e300))


def _balance(balance: Balance) -> list[Spec]:
    table, charts = balance.table, []
    if table is None:
        return []
    names = list(map(balance._words.player, (0, 1))) if balance.edge is not None else side_names(table)
    for name, side in list(zip(names, balance.players))[: 1 if balance.symmetric else 2]:
        if options := [side.actions[place] for place in in_order(side.actions)]:
            title = f"{'Shares' if balance.symmetric else name}" + ": the line spans all equilibria" * (
                not balance.unique
            )
            charts.append(
                _shares(
                    title,
                    [balance._words.move(one.name) for one in options],
                    [one.share for one in options],
                    [(one.least, one.most) for one in options],
                )
            )
    charts.append(_match_ups(balance))
    return [{"hconcat": charts, "spacing": 50}] if balance.symmetric and max(table.shape) <= 12 else charts


def _match_ups(balance: Balance) -> Spec:
    """In the order of the verdicts. Of a large table it shows the first options."""
    table = balance.table
    orders = [in_order(side.actions) for side in balance.players]
    if [*map(len, orders)] != [*table.shape]:
        orders = [list(range(count)) for count in table.shape]
    down, across = (order[:MAX_HEAT] for order in orders)
    rows, columns = (short_names(list(map(balance._words.move, side))) for side in table.actions)
    unplayed = {*table.source.unplayed, *(pair[::-1] for pair in table.source.unplayed)}
    places = [(i, j) for i in down for j in across]
    values = [None if place in unplayed else table.cell(0, *place) for place in places]
    texts = decimals(values)
    if max(map(len, texts)) > 6:
        largest = max(abs(_bounded(value or 0)) for value in values)
        style = ".3f" if 0.01 <= largest < 10 else ".1f" if 10 <= largest < 1000 else ".0e"
        texts = ["" if value is None else format(_bounded(value), style) for value in values]
    cells = [
        {"y": rows[i], "x": columns[j], "value": None if value is None else _bounded(value), "text": text or "?"}
        for (i, j), value, text in zip(places, values, texts)
    ]
    title = "What the row gets" + (f": the first {MAX_HEAT} options" if max(table.shape) > MAX_HEAT else "")
    title += ". Grey was never played" if unplayed else ""
    return _heat(title, cells, None, None, _bounded(balance.value[0] if balance.value else 0))


def _sweep(sweep: Sweep) -> list[Spec]:
    if not sweep.points:
        return []
    *others, last = sweep.points[0].parameters
    points = sweep.points[:10_000]
    cells = [
        {
            "x": harmless(setting(point.parameters[last])),
            "y": harmless(", ".join(setting(point.parameters[name]) for name in others)),
            "value": (value := _bounded(point.value[0]) if point.value else point.estimate),
            "text": "error" if value is None else "~" * (point.status != "exact") + f"{value:.2g}",
            "entropy": point.entropy,
            "status": point.status,
        }
        for point in points
    ]
    if others:
        fairest = points[0] if not sweep.fairest else sweep.points[sweep.fairest[0]]
        even = _bounded(fairest.value[0]) if fairest.value and not fairest.unfairness else 0
        even = even if sweep.target is None else _bounded(sweep.target)
        return [_heat("Value to player 0", cells, last, ", ".join(others), even)]
    across = field("x", "ordinal", last, sort=None, axis={"labelAngle": 0, "labelOverlap": True})
    layers = [
        {"mark": {"type": "line", "color": BLUE}},
        {
            "mark": {"type": "point", "filled": True, "size": 60, "color": BLUE, "opacity": 1},
            "encoding": {"shape": field("status", "nominal")},
        },
    ]
    titles = {"value": "Value to player 0", "entropy": "Entropy of the first decision, in bits"}
    return [
        {
            "title": title,
            "width": 520,
            "height": 180,
            "data": data(cells),
            "encoding": {"x": across, "y": field(name, "quantitative")},
            "layer": layers,
        }
        for name, title in titles.items()
        if any(cell[name] is not None for cell in cells)
    ]


def _specs(result: Result) -> list[Spec]:
    if isinstance(result, Cost):
        mixes = zip(("Variety: row player", "Variety: column player"), result.actions or (), result.strategies or ())
        sides = [_shares(*side) for side in mixes]
        return ([_depths(result)] if result.depths else []) + ([{"hconcat": sides}] if sides else [])
    if isinstance(result, Playtest):
        return playtest_specs(result)
    if isinstance(result, TableSolution):
        return [
            {
                "hconcat": [
                    _shares(*side)
                    for side in zip(side_names(result.table), result.actions, result.equilibria[0].strategies)
                ]
            }
        ]
    return _balance(result) if isinstance(result, Balance) else _sweep(result) if isinstance(result, Sweep) else []


def svg(result: Result) -> str | None:
    specs = _specs(result)
    if not specs:
        return None
    import vl_convert

    config = {
        "font": _FONT,
        "view": {"stroke": None},
        "axis": {"labelLimit": 200},
        "legend": {"labelLimit": 220},
        "title": {"anchor": "start"},
    }
    independent = dict.fromkeys(("color", "fill", "shape", "strokeDash"), "independent")
    return vl_convert.vegalite_to_svg(
        {"vconcat": specs, "spacing": 30, "resolve": {"scale": independent}, "config": config, "background": "white"}
    )
