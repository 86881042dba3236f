"""Text in columns, as a terminal shows it."""

import unicodedata
from collections.abc import Iterable, Sequence


def columns_of(text: str) -> int:
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(columns_of, column)) for column in zip(*cells)]
    padded = ("   ".join(cell + " " * (width - columns_of(cell)) for cell, width in zip(row, widths)) for row in cells)
    return [f"  {line}".rstrip() for line in padded]
