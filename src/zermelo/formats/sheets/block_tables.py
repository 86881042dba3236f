"""Reads a block of cells as a match-up chart, a plain table or a table of pairs."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.formats.sheets import matchups
from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.block_scores import Matches, as_records, in_order, scored
from zermelo.formats.sheets.block_values import values_of
from zermelo.formats.sheets.cells import Score, is_blank
from zermelo.formats.sheets.evidence import Chart
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import Exact, Number, exact, plain
from zermelo.model.readings import Pair, Source
from zermelo.model.table import Table


class Found(NamedTuple):
    """The first of a table's notes says what it is. A chart's table is made later, once rare options are left out."""

    content: Chart | Table
    uneven: list[tuple[str, str]]
    unplayed: list[tuple[str, str]] = []  # noqa: RUF012 - of a table that is no chart


def read_block(block: Block, cells: str | None, out_of: Number | None) -> Found:
    values = block.values or values_of(block, cells)
    kinds = {type(value) for row in values for value in row}
    if tuple in kinds:
        return _pairs(block, values)

    rows, columns = block.row_names, block.column_names
    if cells == "wins" and not (rows and columns and matchups.column_order(rows, columns)):
        raise InputError(f"--cells wins needs the same names down the side and across the top of {block.path}.")
    square = len(values) == block.width and out_of != "none"
    given = None if out_of in (None, "none") else exact(out_of, "--out-of")
    if given is not None and not square:
        raise InputError(f"--out-of needs a square chart, but {block.path} has {_size(block)}.")

    matched = matchups.column_order(rows, columns) if square and rows and columns else None
    order = matched or list(range(block.width))
    if matched:
        values = [[row[column] for column in order] for row in values]
    if matched and (records := as_records(block, values, cells)):
        values, total, matches = scored(block, records, counting=True)
    elif Score in kinds:
        values, total, matches = scored(block, in_order(block, values))
    else:
        total, matches = None, {}

    # With two different lists of names, only a blank diagonal says that both sides have the same options.
    one_list = square and (matched or not (rows and columns) or (values[0][0] is None and block.lines))
    if given is not None:
        total = given
    elif one_list and total is None:
        total = _total(block, values, named=bool(matched or (rows and not columns)))
    if total is not None and (one_list or given is not None):
        return _chart(block, values, order, total, matches)

    uneven = _doubts(block, values, bool(matched)) if one_list else []
    found = _plain(block, _as_saved(values, order) if matched else values, block.total if total is None else total)
    return found._replace(uneven=uneven)


def _total(block: Block, values: list[list[Any]], named: bool) -> Exact | None:
    """What the cells show, or else what their kind suggests for a chart with no diagonal."""
    shown = matchups.chart_total(values, named)
    if not named or shown in (0, 1, 10, 100) or any(row[at] is not None for at, row in enumerate(values)):
        return shown
    if block.total is None and all("%" in text or is_blank(text) for row in block.cells for text in row):
        return 0 if any(value and value < 0 for row in values for value in row) else 1
    if shown is None and block.total is None:
        are_rates = all(0 < value < 1 for row in values for value in row if value is not None)
        return 1 if are_rates and not _has_mirrors(values) else None
    return shown if block.total is None else block.total


def _has_mirrors(values: list[list[Any]]) -> bool:
    return any(values[i][j] is not None and values[j][i] is not None for i in range(len(values)) for j in range(i))


def _doubts(block: Block, values: list[list[Any]], named: bool) -> list[tuple[str, str]]:
    """Say what makes a plain table look like a chart, and return its uneven pairs."""
    if any(value is None for row in values for value in row):
        return []
    names = _named(block)[0]
    if pairs := matchups.uneven_margins(values):
        claims = (f"{names[i]} v {names[j]} ({plain(values[i][j])} and {plain(values[j][i])})" for i, j in pairs)
        block.notes.append(
            f"Pairs whose margins do not cancel, kept as they are: {listed(claims, 50)}. "
            "Give --out-of 0 to replace each by the mean of its two claims."
        )
    elif named and len(values) > 2 and all(row[at] == 0 for at, row in enumerate(values)):
        hollow = [[None if i == j else value for j, value in enumerate(row)] for i, row in enumerate(values)]
        if total := matchups.chart_total(hollow, True):
            advice = f"Give --out-of {plain(total)} if they stand for even mirror matches."
            block.notes.append(f"The diagonal's zeros were kept. {advice}")
        elif all(type(value) is int and value >= 0 for row in values for value in row):
            block.notes.append("Give --cells wins if a cell counts the row's wins over the column.")
    return [(names[i], names[j]) for i, j in pairs]


def _described(table: Table, reading: str) -> Table:
    return table.read_from(Source(notes=(reading,)))


def _pairs(block: Block, values: list[list[Any]]) -> Found:
    _require(block, values, lambda value: type(value) is tuple, "is not a pair, as the other cells are")
    table = Table(*([[pair[player] for pair in row] for row in values] for player in (0, 1)), actions=_named(block))
    return Found(_described(table, f"{_size(block)}; each cell pays the row player, then the column player."), [])


def _plain(block: Block, values: list[list[Any]], total: Exact | None) -> Found:
    """With a `total` the cells are results of matches, so a pair that has none was never played."""
    (rows, columns), unplayed = _named(block), []
    if total is not None and len(rows) > 1 < len(columns):
        blanks = [(i, j) for i, row in enumerate(values) for j, value in enumerate(row) if value is None]
        unplayed = [(rows[i], columns[j]) for i, j in blanks if rows[i] != columns[j]]
        values = [[Fraction(total, 2) if value is None else value for value in row] for row in values]
    _require(block, values, lambda value: value is not None, "")
    reading = f"{_size(block)}; each cell is what the row player wins from the column player."
    return Found(_described(Table(values, actions=[rows, columns]), reading), [], unplayed)


def _chart(block: Block, values: list[list[Any]], order: list[int], total: Exact, matches: Matches) -> Found:
    if block.lines and not (matches and total == 1):
        matchups.refuse_shifted(block, values, order, total)
    options = _named(block)[0 if block.row_names else 1]
    chart, uneven = matchups.completed(values, options, total, block.notes, name_blanks=bool(block.lines))
    if not chart.cells and len(options) > 1:
        raise InputError(f"{block.path} has no pair of different options that was played.")
    if order != sorted(order):
        block.notes.append("The columns were put in the order of the rows.")
    chart.matches = matches or _implied_matches(chart, block.games)
    chart.games = {pair: sum(counts) for pair, counts in chart.matches.items()} or _games(chart, block.games)
    return Found(chart, [(options[i], options[j]) for i, j in uneven])


def _games(chart: Chart, listed_games: Mapping[tuple[str, str], int]) -> dict[Pair, int]:
    """A count that is the same from both sides is of the same games."""
    games = {}
    for i, j in chart.cells if listed_games else ():
        one, other = chart.names[i], chart.names[j]
        games[i, j] = sum({listed_games.get((one, other), 0), listed_games.get((other, one), 0)})
    return games


def _implied_matches(chart: Chart, listed_games: Mapping[tuple[str, str], int]) -> Matches:
    """The wins and losses that come nearest to each rate."""
    games = _games(chart, listed_games) if all(0 <= cell <= chart.total > 0 for cell in chart.cells.values()) else {}
    wins = {pair: round(Fraction(chart.cells[pair] * count, chart.total)) for pair, count in games.items()}
    return {pair: (won, games[pair] - won, 0) for pair, won in wins.items()}


def _as_saved(values: list[list[Any]], order: list[int]) -> list[list[Any]]:
    owners = sorted(range(len(order)), key=order.__getitem__)
    return [[row[owner] for owner in owners] for row in values]


def _size(block: Block) -> str:
    height, width = len(block.cells), block.width
    return f"{height} {'rows' if height > 1 else 'row'} by {width} {'columns' if width > 1 else 'column'}"


def _named(block: Block) -> list[list[str]]:
    sides = (block.row_names or [""] * len(block.cells), block.column_names or [""] * block.width)
    return [[name or str(number) for number, name in enumerate(side, 1)] for side in sides]


def _require(block: Block, values: list[list[Any]], fine: Callable[[Any], bool], fault: str) -> None:
    for row, cells in enumerate(values):
        for column, value in enumerate(cells):
            if fine(value):
                continue
            place, text = block.where(row, column), block.cells[row][column]
            if not is_blank(text):
                raise InputError(f'{place}: "{text}" {fault}.')
            raise InputError(
                f"{place}: the cell has no value, and no mirror cell gives one. A blank is never read as 0."
                f"{_chart_advice(block, values)}"
            )


def _chart_advice(block: Block, values: list[list[Any]]) -> str:
    """Only where the flag would get the sheet read."""
    numbers = [value for row in values for value in row if value is not None]
    if len(values) != block.width or len(numbers) < 2 or not all(isinstance(one, int | Fraction) for one in numbers):
        return ""
    rows, columns = block.row_names, block.column_names
    if rows and columns and not matchups.column_order(rows, columns):
        return ""
    if rows and columns and _has_mirrors(values) and all(type(one) is int and one >= 0 for one in numbers):
        return " Give --cells wins if a cell counts the row's wins over the column."
    total = 0 if min(numbers) < 0 else next((one for one in (1, 10, 100) if max(numbers) <= one), 0)
    try:
        matchups.refuse_shifted(block, values, list(range(block.width)), total)
    except InputError:
        return ""
    return f" Give --out-of {total} if this is a match-up chart in which a cell and its mirror add up to that."
