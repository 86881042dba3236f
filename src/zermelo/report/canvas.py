"""Lays panels out in rows, and draws them with Matplotlib, which is imported only then.

Sizes are in points, which are also the SVG's pixels. Text stays text, so a reader's own fonts show any script.
"""

import contextlib
import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from zermelo.model.alignment import columns_of

FONT_SIZE, TITLE_SIZE = 10, 12
_EDGE, _GAP, _TITLE_HEIGHT = 8, 24, 26
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "zermelo",
    "text.parse_math": False,
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e2e2e2",
    "legend.frameon": False,
}
_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans", "Arial Unicode MS")
_one_at_a_time = threading.Lock()  # Matplotlib's style is global


class Panel(NamedTuple):
    title: str
    draw: Callable[[Any], None]  # on Matplotlib's axes
    width: float
    height: float
    left: float = 56  # the margins, for labels and legends
    right: float = 12
    above: float = 0
    below: float = 40

    @property
    def outer_width(self) -> float:
        return max(self.left + self.width + self.right, text_width(self.title, TITLE_SIZE * 1.1))

    @property
    def outer_height(self) -> float:
        return _TITLE_HEIGHT + self.above + self.height + self.below


Rows = Sequence[Sequence[Panel]]


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous guess, since the reader's font is not known."""
    capitals = sum(map(str.isupper, text))
    return size * (0.62 * columns_of(text) + 0.14 * capitals)


@contextlib.contextmanager
def _in_our_style() -> Iterator[None]:
    import matplotlib.style

    with _one_at_a_time, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def _figure(rows: Rows) -> Any:
    from matplotlib.figure import Figure

    heights = [max(panel.outer_height for panel in row) + _GAP for row in rows]
    width = max(sum(panel.outer_width + _GAP for panel in row) for row in rows) - _GAP + 2 * _EDGE
    height = sum(heights) - _GAP + 2 * _EDGE
    figure, top = Figure((width / 72, height / 72), dpi=72), height - _EDGE
    for row, row_height in zip(rows, heights):
        left = float(_EDGE)
        for panel in row:
            figure.text(left / width, (top - TITLE_SIZE) / height, panel.title, size=TITLE_SIZE, weight="bold")
            bottom = top - panel.outer_height + panel.below
            box = (left + panel.left) / width, bottom / height, panel.width / width, panel.height / height
            panel.draw(figure.add_axes(box))
            left += panel.outer_width + _GAP
        top -= row_height
    return figure


def svg_of(rows: Rows) -> str:
    """The `svg` element alone, which serves as a file and within a page."""
    with _in_our_style(), io.StringIO() as file:
        _figure(rows).savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        document = file.getvalue()
    return re.sub(r'(?<=\d)pt"', '"', document[document.index("<svg") :], count=2)


def png_of(rows: Rows) -> bytes:
    """Scripts that Matplotlib's own font lacks are drawn with the machine's, where it has a common one."""
    from matplotlib import font_manager, rc_context

    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)]
    with _in_our_style(), rc_context({"font.family": fonts}), io.BytesIO() as file:
        _figure(rows).savefig(file, format="png", dpi=144, metadata={"Software": None})
        return file.getvalue()
