"""Reports as HTML, for a notebook or as one page that needs no network and no script."""

import html
from collections.abc import Iterable

from zermelo.model.results import Result
from zermelo.report.blocks import Block, Grid, Heading, Lines, harmless
from zermelo.report.charts import svg
from zermelo.report.text import blocks

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
body { color: #1c1c1c; background: white }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem .8rem; border-bottom: 1px solid #ddd }
h1 + p { font-size: 1.2rem; font-weight: 600 }
"""


def escape(text: str) -> str:
    return html.escape(harmless(text))


def _cells(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    body = "".join(_cells("td", row) for row in rows)
    table = f"<table><thead>{_cells('th', header)}</thead><tbody>{body}</tbody></table>"
    return f'<div style="overflow-x: auto">{table}</div>'


def _html(block: Block) -> str:
    if isinstance(block, Grid):
        shown = block.rows[: block.head]
        if rest := block.rows[len(shown) :]:
            folded = f"<details><summary>{len(rest):,} more</summary>{_table(block.header, rest)}</details>"
            return _table(block.header, shown) + folded
        return _table(block.header, shown)
    if isinstance(block, Heading):
        return f"<h2>{escape(block.text)}</h2>"
    text = "\n".join(block.lines) if isinstance(block, Lines) else block
    return text and f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def fragment(result: Result, chart: str | None = None) -> str:
    """The chart stands below the opening sentences."""
    found, chart = list(blocks(result)), chart or svg(result)
    lead = next((at for at, block in enumerate(found) if isinstance(block, Heading | Grid)), 1)
    parts = list(map(_html, found))
    parts.insert(lead, f'<div style="overflow-x: auto">{chart}</div>' if chart else "")
    return "\n".join(filter(None, parts))


def page(result: Result, title: str) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    body = f"<h1>{escape(title)}</h1>\n{fragment(result)}\n"
    return f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head>\n<body>{body}</body></html>\n'
