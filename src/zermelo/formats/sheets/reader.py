"""Reads a sheet as a table, and says how it was read."""

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from zermelo.formats.sheets import matchups
from zermelo.formats.sheets.cells import DATE, Ambiguous, Cell, Score, is_blank, meanings
from zermelo.formats.sheets.grids import read_grid
from zermelo.formats.sheets.match_logs import long_list
from zermelo.formats.sheets.regions import Block, find_block
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact, Number, clipped, exact, plain
from zermelo.model.table import Source, Table

Matches = dict[tuple[int, int], tuple[int, int, int]]


def read_sheet(path: Path, cells: str | None = None, out_of: Number | None = None) -> Table:
    grid, notes = read_grid(path)
    block = long_list(str(path), grid) or find_block(str(path), grid)
    block.notes[:0] = notes
    values = _values(block, cells)
    kinds = {type(value) for row in values for value in row}
    if tuple in kinds:
        return _pairs(block, values)
    square = len(values) == block.width and out_of != "none"
    if out_of not in (None, "none") and not square:
        raise InputError(f"--out-of needs a square chart, but {path} has {_size(block)}.")
    rows, columns = block.row_names, block.column_names
    matched = matchups.column_order(rows, columns) if square and rows and columns else None
    order = matched or list(range(block.width))
    values = [[row[column] for column in order] for row in values] if matched else values
    values, total, matches = _scored(block, values, block.notes) if Score in kinds else (values, None, {})
    if out_of not in (None, "none"):
        return _chart(block, values, order, exact(out_of, "--out-of"), matches)
    # With two different lists of names, only a blank diagonal says that both sides have the same options.
    if square and (matched or not (rows and columns) or values[0][0] is None):
        total = matchups.chart_total(values, bool(matched or (rows and not columns))) if total is None else total
        if total is not None:
            return _chart(block, values, order, total, matches)
    if matched and len(values) > 2 and all(row[i] == 0 for i, row in enumerate(values)):
        hollow = [[None if i == j else value for j, value in enumerate(row)] for i, row in enumerate(values)]
        if total := matchups.chart_total(hollow, True):
            advice = f"If they stand for even mirror matches, give --out-of {plain(total)}."
            block.notes.append(f"The diagonal's zeros were kept. {advice}")
    return _plain(block, _as_saved(values, order) if matched else values)


def _as_saved(values: list[list[Any]], order: list[int]) -> list[list[Any]]:
    owners = sorted(range(len(order)), key=order.__getitem__)
    return [[row[owner] for owner in owners] for row in values]


def _source(block: Block, reading: str, total: Exact | None = None, matches: Matches | None = None) -> Source:
    return Source(Path(block.path).stem, (f"Read as {reading}", *block.notes), total, matches or {})


def _pairs(block: Block, values: list[list[Any]]) -> Table:
    _require(block, values, lambda value: type(value) is tuple, "is not a pair, as the other cells are")
    table = Table(*([[pair[player] for pair in row] for row in values] for player in (0, 1)), actions=_named(block))
    return table.read_from(_source(block, f"{_size(block)}; each cell pays the row player, then the column player."))


def _plain(block: Block, values: list[list[Any]]) -> Table:
    _require(block, values, _is_number, "")
    reading = f"{_size(block)}; each cell is what the row player wins from the column player."
    return Table(values, actions=_named(block)).read_from(_source(block, reading))


def _chart(block: Block, values: list[list[Any]], order: list[int], total: Exact, matches: Matches) -> Table:
    if not matches:
        matchups.refuse_shifted(block, values, order, total)
    options = _named(block)[0 if block.row_names else 1]
    chart = matchups.completed(values, options, total, block.notes)
    _require(block, _as_saved(chart, order), _is_number, "")
    if order != sorted(order):
        block.notes.append("The columns were put in the order of the rows.")
    unit = {"0": "net payoffs", "1": "win rates"}.get(str(total), f"wins out of {plain(total)}")
    counted = f" from {sum(map(sum, matches.values())):,} matches, a draw counting half" if matches else ""
    reading = f"a match-up chart: {block.width} options, {unit}{counted}. (--out-of overrules this.)"
    return Table(chart, actions=[options, options]).read_from(_source(block, reading, total, matches))


def _is_number(value: Cell) -> bool:
    return value is not None


def _size(block: Block) -> str:
    return f"{len(block.cells)} row{'s' * (len(block.cells) > 1)} by {block.width} column{'s' * (block.width > 1)}"


def _named(block: Block) -> list[list[str]]:
    sides = (block.row_names or [""] * len(block.cells), block.column_names or [""] * block.width)
    return [[name or str(number) for number, name in enumerate(side, 1)] for side in sides]


def _values(block: Block, reading: str | None) -> list[list[Any]]:
    for row, texts in enumerate(block.cells):
        if len(texts) > block.width:
            raise InputError(f"{block.row(row)}: {len(texts)} values for {block.width} columns.{_stray(block, row)}")
    try:
        known, _ = meanings(block.cells, reading)
    except Ambiguous as doubt:
        row = next(row for row, texts in enumerate(block.cells) if doubt.text in texts)
        place = block.where(row, block.cells[row].index(doubt.text))
        raise InputError(f'{place}: "{doubt.text}" can be read in more than one way. Give {doubt.advice}.') from None
    percents = 2 * sum(text.endswith("%") for text in known) > len(known)
    for row, texts in enumerate(block.cells if percents or None in known.values() else ()):
        for column, text in enumerate(texts):
            value = known.get(text, 0)
            if value is None:
                date = DATE.match(text)
                hint = (
                    " A spreadsheet may have turned a score such as 6-4 into a date; format the cells as text."
                    if date
                    else ""
                )
                raise InputError(f'{block.where(row, column)}: "{clipped(text)}" is not a number.{hint}')
            if percents and "%" not in text and not isinstance(value, tuple) and not -1 <= value <= 1:
                raise InputError(f'{block.where(row, column)}: "{text}" has no % sign, though other cells do.')
    return [[known.get(text) for text in texts] for texts in block.cells]


def _stray(block: Block, row: int) -> str:
    """Name the cell without which a long row fits the column that mirrors it."""
    texts = block.cells[row]
    if len(block.cells) != block.width or len(texts) != block.width + 1:
        return ""
    known, _ = meanings(block.cells, "number")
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


def _require(block: Block, values: list[list[Any]], fine: Any, fault: str) -> None:
    for row, cells in enumerate(values):
        for column in (column for column, value in enumerate(cells) if not fine(value)):
            text = block.cells[row][column]
            blank = "the cell has no value, and no mirror cell gives one. A blank is never read as 0"
            triangle = " If this is half of a match-up chart, give --out-of." * (
                len(values) == block.width and text == ""
            )
            raise InputError(
                f"{block.where(row, column)}: " + (f"{blank}.{triangle}" if is_blank(text) else f'"{text}" {fault}.')
            )


def _scored(block: Block, values: list[list[Any]], notes: list[str]) -> tuple[list[list[Any]], Exact | None, Matches]:
    """Scores with one total, such as 6-4, are a chart out of that total. Any others count matches."""
    scores = {(i, j): one for i, row in enumerate(values) for j, one in enumerate(row) if isinstance(one, Score)}
    totals = Counter[Exact](score.games for (i, j), score in scores.items() if i != j or len(values) != block.width)
    ((total, count),) = totals.most_common(1) or [(0, 0)]
    records = any(re.search(r"\d ?- ?\d+ ?- ?\d|\(", text) for row in block.cells for text in row)
    whole = all(part.denominator == 1 for score in scores.values() for part in score)
    counting = whole and (records or count < 0.75 * totals.total())
    for i, row in enumerate(values):
        for j, one in enumerate(row):
            if counting and i != j and one is not None and not isinstance(one, Score):
                raise InputError(f"{block.row(i)}: {plain(one)} is a plain number among counts of wins and losses.")
    found = [[None if counting else one for one in row] for row in values]
    unit = 1 if counting else total
    for (i, j), score in scores.items():
        found[i][j] = (score.won + Fraction(score.drawn, 2)) * unit / score.games if score.games else None
        if not counting and score.games != total and i != j:
            notes.append(
                f"{block.row(i)}: {plain(score.won)}-{plain(score.lost)} does not add up to {plain(total)}, so it "
                "was scaled."
            )
    matches: Matches = {}
    for (i, j), score in scores.items() if counting and len(values) == block.width else ():
        won, lost, drawn = map(int, score)
        if i != j and score.games:
            matches.setdefault((min(i, j), max(i, j)), (won, lost, drawn) if i < j else (lost, won, drawn))
    return found, unit, matches
