"""A table as a course draws it, with each best reply underlined."""

import itertools
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.model.own_words import side_names
from zermelo.model.results import TableSolution
from zermelo.model.table import Table, best_replies
from zermelo.report.blocks import figure, short_share
from zermelo.report.canvas import Panel, Rows, text_width
from zermelo.report.chart_parts import PLAYER_COLOURS, short_name, short_names, widest

MAX_SIDE, MAX_PANELS = 12, 12
_WIDEST_ROW = 900
_LINE, _SHADE = 14, "#fdf0c2"
Cell = tuple[int, ...]


class _Marks(NamedTuple):
    mixes: Sequence[Sequence[Fraction]] = ()  # written beside the actions
    shaded: Mapping[Cell, str] = {}  # with what is written under the payoffs
    meaning: str = ""


def _marks(solution: TableSolution | None) -> _Marks:
    if solution is None or solution.concept == "stable":
        return _Marks()
    if solution.distribution:
        shaded = {one._cell: short_share(one.share) for one in solution.distribution}
        return _Marks((), shaded, "Shaded cells are drawn, by the shares in them.")
    meaning = "Shaded cells are pure equilibria." if solution.pure else ""
    mixes = solution.equilibria[0].strategies
    if min(map(max, mixes)) == 1:
        return _Marks((), dict.fromkeys(solution.pure, ""), meaning)
    return _Marks(mixes, dict.fromkeys(solution.pure, ""), f"{meaning} Shares are in brackets.".strip())


class _Drawing:
    def __init__(self, table: Table, marks: _Marks) -> None:
        self._table, self._marks, self._best = table, marks, best_replies(table)
        self._sides = [short_name(name, 18) for name in side_names(table)]
        self.shown = [self._most_used(player) for player in range(len(table.shape))]
        self._names = [self._labels(player) for player in range(len(table.shape))]
        self.layers = list(itertools.islice(itertools.product(*self.shown[2:]), MAX_PANELS))
        cells = [(*pair, *layer) for layer in self.layers for pair in itertools.product(*self.shown[:2])]
        self._slot = widest(figure(table.cell(player, *cell)) for cell in cells for player in range(len(cell))) + 12
        self._width = max(self._slot * len(table.shape) + 12, widest(self._names[1].values()) + 8)
        self._height = 30 + (_LINE if any(marks.shaded.values()) else 0)

    def _most_used(self, player: int) -> list[int]:
        used = {cell[player] for cell in self._marks.shaded}
        if self._marks.mixes:
            used |= {action for action, share in enumerate(self._marks.mixes[player]) if share}
        return sorted(sorted(range(self._table.shape[player]), key=lambda action: action not in used)[:MAX_SIDE])

    def _labels(self, player: int) -> dict[int, str]:
        shown, mixes = self.shown[player], self._marks.mixes
        names = dict(zip(shown, short_names(self._table.actions[player][action] for action in shown)))
        return {
            action: f"{name} [{short_share(mixes[player][action])}]" if mixes else name
            for action, name in names.items()
        }

    def panel(self, layer: Cell, key: Sequence[str]) -> Panel:
        rows, columns = self.shown[:2]
        width, height = self._width * len(columns), self._height * len(rows)
        left = max(widest(self._names[0].values()), text_width(self._sides[0]) * 1.1) + 10

        def draw(axes: Any) -> None:
            for (y, row), (x, column) in itertools.product(enumerate(rows), enumerate(columns)):
                self._draw_cell(axes, x * self._width, y * self._height, (row, column, *layer))
            self._draw_names(axes, width)
            axes.text(-left, height + 8, "\n".join(key), va="top", color="#555", linespacing=1.4)
            axes.set(xlim=(0, width), ylim=(height, 0))
            axes.set_axis_off()

        others = (
            f"{self._sides[player]} plays {self._names[player][action]}" for player, action in enumerate(layer, 2)
        )
        right = max(8, widest(key) - left - width)
        return Panel(", ".join(others) or "The table", draw, width, height, left, right, 34, 12 + 15 * len(key))

    def _draw_names(self, axes: Any, width: float) -> None:
        first, second = PLAYER_COLOURS[:2]
        axes.text(-8, -5, self._sides[0], color=first, weight="bold", ha="right", va="bottom")
        axes.text(width / 2, -5 - _LINE, self._sides[1], color=second, weight="bold", ha="center", va="bottom")
        for y, name in enumerate(self._names[0].values()):
            axes.text(-8, (y + 0.5) * self._height, name, color=first, ha="right", va="center")
        for x, name in enumerate(self._names[1].values()):
            axes.text((x + 0.5) * self._width, -5, name, color=second, ha="center", va="bottom")

    def _draw_cell(self, axes: Any, x: float, y: float, cell: Cell) -> None:
        from matplotlib.patches import Rectangle

        fill = _SHADE if cell in self._marks.shaded else "white"
        axes.add_patch(Rectangle((x, y), self._width, self._height, facecolor=fill, edgecolor="#888", clip_on=False))
        for player in range(len(cell)):
            text, colour = figure(self._table.cell(player, *cell)), PLAYER_COLOURS[player % len(PLAYER_COLOURS)]
            middle = x + self._width / 2 + (player - (len(cell) - 1) / 2) * self._slot
            axes.text(middle, y + 18, text, color=colour, ha="center")
            if self._best[player][cell]:
                reach = text_width(text) / 2 + 1
                axes.plot([middle - reach, middle + reach], [y + 22] * 2, color=colour, linewidth=1.4)
        if below := self._marks.shaded.get(cell):
            axes.text(x + self._width / 2, y + 23 + _LINE, below, ha="center", weight="bold")


def table_panels(table: Table, solution: TableSolution | None = None) -> Rows:
    """With more than two players there is a panel for each choice of the others."""
    marks = _marks(solution)
    drawing = _Drawing(table, marks)
    key = ["Best replies are underlined.", *filter(None, [marks.meaning])]
    cells = len(drawing.layers) * len(drawing.shown[0]) * len(drawing.shown[1])
    if cells < table.numerators[0].size:
        key.append(f"{cells:,} of {table.numerators[0].size:,} cells are shown, with the actions in use first.")

    abreast = max(1, int(_WIDEST_ROW // drawing.panel(drawing.layers[0], ()).outer_width))
    starts = range(0, len(drawing.layers), abreast)
    panels = [drawing.panel(layer, key if at == starts[-1] else ()) for at, layer in enumerate(drawing.layers)]
    return [panels[start : start + abreast] for start in starts]
