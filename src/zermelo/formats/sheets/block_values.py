"""A block's cells as values, or a message that points at the first that has none."""

from collections import Counter
from fractions import Fraction
from typing import Any

from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.cells import DATE, ERROR, Ambiguous, Cell, meanings
from zermelo.model.errors import InputError
from zermelo.model.numbers import clipped


def values_of(block: Block, reading: str | None) -> list[list[Any]]:
    """A blank is None."""
    _refuse_long_rows(block)
    try:
        known = meanings(block.cells, reading)
    except Ambiguous as doubt:
        row = next(row for row, texts in enumerate(block.cells) if doubt.text in texts)
        place = block.where(row, block.cells[row].index(doubt.text))
        raise InputError(f'{place}: "{doubt.text}" can be read in more than one way. Give {doubt.advice}.') from None
    _refuse_odd_cells(block, known)
    return [[known.get(text) for text in texts] for texts in block.cells]


def _refuse_long_rows(block: Block) -> None:
    for row, texts in enumerate(block.cells):
        if len(texts) <= block.width:
            continue
        last = len(texts) - 1
        if block.places and block.places[last] > block.places[last - 1] + 1:
            raise InputError(
                f'{block.where(row, last)}: "{clipped(texts[last])}" stands apart from the table. Delete it, '
                "or move it to another sheet."
            )
        raise InputError(f"{block.row(row)}: {len(texts)} values for {block.width} columns.{_stray(block, row)}")


def _refuse_odd_cells(block: Block, known: dict[str, Cell]) -> None:
    percents = 2 * sum(text.endswith("%") for text in known) > len(known)
    if not percents and None not in known.values():
        return
    for row, texts in enumerate(block.cells):
        for column, text in enumerate(texts):
            value = known.get(text, 0)
            if value is None:
                raise InputError(f'{block.where(row, column)}: "{clipped(text)}" is not a number.{_why_not(text)}')
            if percents and "%" not in text and not isinstance(value, tuple) and not -1 <= value <= 1:
                raise InputError(f'{block.where(row, column)}: "{text}" has no % sign, though other cells do.')


def _why_not(text: str) -> str:
    if DATE.match(text):
        return " A spreadsheet may have turned a score such as 6-4 into a date; format the cells as text."
    if text.startswith("="):
        return " It is a formula with no saved result; open the file in a spreadsheet program, and save it."
    return " The spreadsheet shows an error there." if ERROR.fullmatch(text) else ""


def _stray(block: Block, row: int) -> str:
    """Name the cell without which a long row fits the column that mirrors it."""
    texts = block.cells[row]
    if len(block.cells) != block.width or len(texts) != block.width + 1:
        return ""
    known = meanings(block.cells, "number")
    mirrors = [known.get(other[row]) if at != row else None for at, other in enumerate(block.cells)]

    def fit(place: int) -> int:
        pairs = zip((known.get(text) for text in texts[:place] + texts[place + 1 :]), mirrors)
        sums = Counter(a + b for a, b in pairs if isinstance(a, int | Fraction) and isinstance(b, int | Fraction))
        return max(sums.values(), default=0)

    place = max(range(len(texts)), key=fit)
    return (
        f' Is the "{texts[place]}" in {block.column(place)} a stray cell?'
        if fit(place) > max(2, block.width // 2)
        else ""
    )
