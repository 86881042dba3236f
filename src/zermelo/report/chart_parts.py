"""The kinds of panel that several charts share. Colour is never the only cue."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from zermelo.model.numbers import approximate, clipped
from zermelo.model.results import distinct
from zermelo.report.blocks import harmless, percent
from zermelo.report.canvas import Panel, text_width

GREEN, RED, BLUE, INK = "#2e8b57", "#d1495b", "#2f6db5", "#111"
PLAYER_COLOURS = (BLUE, "#c0392b", "#237a4b", "#7d4fa8", "#a86400")
MAX_BARS = MAX_HEAT = 120
LINE_HEIGHT = 20
_MAX_WRITTEN = 30  # cells a side, of a heat map that shows its figures
_HEAT_COLOURS, _UNKNOWN = ["#e98a7d", "#f7f7f7", "#74a9dc"], "#b8b8b8"
_LONGEST_NAME = 28
_LARGEST = 1e300


def short_name(name: str, most: int = _LONGEST_NAME) -> str:
    return harmless(clipped(" ".join(name.split()), most))


def short_names(names: Iterable[str], most: int = _LONGEST_NAME) -> list[str]:
    return distinct([short_name(name, most) for name in names])


def drawable(number: Fraction | float) -> float:
    return max(-_LARGEST, min(number if isinstance(number, float) else approximate(number), _LARGEST))


def widest(labels: Iterable[str]) -> float:
    return max(map(text_width, labels), default=0)


def label(axis: Any, labels: Sequence[str], every: int = 1, **style: Any) -> None:
    axis.set_ticks(range(0, len(labels), every), labels[::every], **style)


def label_across(axes: Any, labels: Sequence[str], width: float) -> None:
    """As many of the labels as fit side by side."""
    label(axes.xaxis, labels, math.ceil((widest(labels) + 8) * len(labels) / width))
    axes.set_xlim(-0.6, len(labels) - 0.4)


def label_down(axes: Any, labels: Sequence[str]) -> None:
    label(axes.yaxis, labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def in_percent(axis: Any, ticks: int) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 8) + 0.0:g}%")


def legend_beside(axes: Any, handles: Sequence[Any] | None = None) -> None:
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)


def share_bars(title: str, names: Iterable[str], shares: Sequence[Any], ranges: Sequence[Any] | None = None) -> Panel:
    """The largest shares first, each with a line across its range."""
    spans = ranges or [(share, share) for share in shares]
    rows = sorted(zip(short_names(names), shares, spans), key=lambda row: -row[1])[:MAX_BARS]
    labels = [name for name, _, _ in rows]

    def draw(axes: Any) -> None:
        axes.barh(range(len(rows)), [float(share) for _, share, _ in rows], color=BLUE, alpha=0.75)
        for place, (_, share, (least, most)) in enumerate(rows):
            if least != most:
                axes.hlines(place, float(least), float(most), color=INK, linewidth=2)
            axes.text(float(most) + 0.015, place, percent(share), va="center")
        label_down(axes, labels)
        in_percent(axes.xaxis, 5)
        axes.set(xlim=(0, 1), xlabel="share")
        axes.grid(axis="x")

    return Panel(short_name(title, 80), draw, 260, LINE_HEIGHT * len(rows), left=widest(labels) + 10, right=48)


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[tuple[float | None, str]]],
    middle: float,
    axis_names: tuple[str, str] = ("", ""),
) -> Panel:
    """Each cell has a value, or None, and a text. `axis_names` are for the rows and the columns."""
    is_written = max(len(rows), len(columns)) <= _MAX_WRITTEN
    texts = (text for row in cells for _, text in row)
    cell_width = max(42, widest(texts) + 6) if is_written else min(42, 900 / len(columns))
    cell_height = min(24, cell_width, 1800 / len(rows))
    width, height = cell_width * len(columns), cell_height * len(rows)
    is_slanted = widest(columns) > cell_width - 4
    heading = 0.72 * widest(columns) + 16 if is_slanted else 18

    def draw(axes: Any) -> None:
        _paint(axes, [[value for value, _ in row] for row in cells], middle, is_written, min(max(height, 72), 180))
        for y, row in enumerate(cells if is_written else ()):
            for x, (_, text) in enumerate(row):
                axes.text(x, y, text, ha="center", va="center")
        slant = {"rotation": 45, "ha": "left", "va": "center", "rotation_mode": "anchor"} if is_slanted else {}
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        label(axes.xaxis, columns, math.ceil(16 / cell_width), **slant)
        label(axes.yaxis, rows, math.ceil(12 / cell_height))
        axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
        axes.set(ylabel=short_name(axis_names[0], 40), xlabel=short_name(axis_names[1], 40))
        axes.spines[:].set_visible(False)

    left = widest(rows) + (30 if axis_names[0] else 10)
    above = heading + (16 if axis_names[1] else 0)
    return Panel(title, draw, width, height, left, max(90, heading), above, max(8, 80 - height))


def _paint(axes: Any, values: list[list[float | None]], middle: float, as_shapes: bool, key_height: float) -> None:
    """Many cells go in as one picture, which keeps the file small."""
    import numpy as np
    from matplotlib.colors import LinearSegmentedColormap

    grid = np.ma.masked_invalid(np.array(values, float))
    reach = float(abs(grid - middle).filled(0).max()) or 1.0
    colours = LinearSegmentedColormap.from_list("heat", _HEAT_COLOURS).with_extremes(bad=_UNKNOWN)
    scale = {"cmap": colours, "vmin": -1, "vmax": 1}
    shades = (grid - middle) / reach
    if as_shapes:
        edges = (np.arange(count + 1) - 0.5 for count in reversed(grid.shape))
        painted = axes.pcolormesh(*edges, shades, edgecolor="white", linewidth=0.5, **scale)
    else:
        painted = axes.imshow(shades, aspect="auto", interpolation="none", **scale)
    width, height = axes.bbox.size
    key = axes.inset_axes((1 + 14 / width, 1 - key_height / height, 10 / width, key_height / height))
    bar = axes.figure.colorbar(painted, cax=key)
    bar.set_ticks([-1, 0, 1], labels=[f"{middle + side * reach:.3g}" for side in (-1, 0, 1)])
    bar.outline.set_visible(False)
