"""Reads a block of cells as a match-up chart, a plain table or a table of pairs."""

import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.formats.sheets import matchups, titles
from zermelo.formats.sheets.cells import DATE, ERROR, Ambiguous, Score, has_draws_second, is_blank, meanings
from zermelo.formats.sheets.evidence import Chart
from zermelo.formats.sheets.regions import Block
from zermelo.formats.sheets.scorings import by_margin
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import Exact, Number, clipped, exact, plain
from zermelo.model.readings import Pair, Source
from zermelo.model.table import Table

Matches = dict[Pair, tuple[int, int, int]]


class Found(NamedTuple):
    """The first of a table's notes says what it is. A chart's table is made later, once rare options are left out."""

    content: Chart | Table
    uneven: list[tuple[str, str]]
    unplayed: list[tuple[str, str]] = []  # noqa: RUF012 - of a table that is no chart


def read_block(block: Block, cells: str | None, out_of: Number | None) -> Found:
    values = block.values or _values(block, cells)
    kinds = {type(value) for row in values for value in row}
    if tuple in kinds:
        return _pairs(block, values)
    if cells == "wins" and not (
        block.row_names and block.column_names and matchups.column_order(block.row_names, block.column_names)
    ):
        raise InputError(f"--cells wins needs the same names down the side and across the top of {block.path}.")
    square = len(values) == block.width and out_of != "none"
    given = None if out_of in (None, "none") else exact(out_of, "--out-of")
    if given is not None and not square:
        raise InputError(f"--out-of needs a square chart, but {block.path} has {_size(block)}.")

    rows, columns = block.row_names, block.column_names
    matched = matchups.column_order(rows, columns) if square and rows and columns else None
    order = matched or list(range(block.width))
    values = [[row[column] for column in order] for row in values] if matched else values
    if matched and (records := _as_records(block, values, cells)):
        values, total, matches = _scored(block, records, counting=True)
    else:
        values, total, matches = _scored(block, _in_order(block, values)) if Score in kinds else (values, None, {})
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


def _in_order(block: Block, values: list[list[Any]]) -> list[list[Any]]:
    """Three numbers are won, lost and drawn, unless the corner or the mirror cells show that draws stand second."""
    pairs = [(one, other) for row, mirrors in zip(values, zip(*values)) for one, other in zip(row, mirrors)]
    pairs = [pair for pair in pairs if all(isinstance(one, Score) for one in pair) and len(values) == block.width]
    usual = sum(one == (other.lost, other.won, other.drawn) for one, other in pairs)
    if not has_draws_second(block.corner) and sum(one == other[::-1] for one, other in pairs) <= usual:
        return values
    block.notes.append("A cell is won-drawn-lost.")
    return [[one.draws_second() if isinstance(one, Score) else one for one in row] for row in values]


def _as_records(block: Block, values: list[list[Any]], cells: str | None) -> list[list[Any]] | None:
    """For a grid in which a cell and its mirror are different matches: each pair's wins, losses and draws in all."""
    corner, given = titles.words_of(block.corner), [one for row in values for one in row if one is not None]
    if all(type(one) is int and one >= 0 for one in given):
        if cells != "wins" and (cells or not (corner & titles.WINNERS and corner & titles.LOSSES or corner == {"win"})):
            return None
        block.notes.append("A cell counts the row's wins over the column. (--cells number takes it for a payoff.)")
        scores = [[Score(one or 0, 0, 0) for one in row] for row in values]
    elif cells == "wins":
        raise InputError(f"--cells wins needs whole numbers from 0 up, and {block.path} has other cells.")
    elif all(isinstance(one, Score) for one in given) and (
        cells == "pair" or (not cells and corner >= {"home", "away"})
    ):
        block.notes.append("Each cell is one match, which the higher score wins. (--cells score counts the games.)")
        scores = [[by_margin(one.won - one.lost) if one else Score(0, 0, 0) for one in row] for row in values]
    else:
        return None
    return [
        [Score(one.won + other.lost, one.lost + other.won, one.drawn + other.drawn) for one, other in zip(row, mirrors)]
        for row, mirrors in zip(scores, zip(*scores))
    ]


def _total(block: Block, values: list[list[Any]], named: bool) -> Exact | None:
    """What the cells show, or else what their kind suggests for a chart with no diagonal."""
    shown = matchups.chart_total(values, named)
    if not named or shown in (0, 1, 10, 100) or any(row[at] is not None for at, row in enumerate(values)):
        return shown
    if block.total is None and all("%" in text or is_blank(text) for row in block.cells for text in row):
        return 0 if any(value and value < 0 for row in values for value in row) else 1
    if (
        shown is None
        and block.total is None
        and all(0 < value < 1 for row in values for value in row if value is not None)
    ):
        return 1 if not _has_mirrors(values) else None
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
    return f"{len(block.cells)} row{'s' * (len(block.cells) > 1)} by {block.width} column{'s' * (block.width > 1)}"


def _named(block: Block) -> list[list[str]]:
    sides = (block.row_names or [""] * len(block.cells), block.column_names or [""] * block.width)
    return [[name or str(number) for number, name in enumerate(side, 1)] for side in sides]


def _values(block: Block, reading: str | None) -> list[list[Any]]:
    for row, texts in enumerate(block.cells):
        if (
            len(texts) > block.width
            and block.places
            and block.places[len(texts) - 1] > block.places[len(texts) - 2] + 1
        ):
            raise InputError(
                f'{block.where(row, len(texts) - 1)}: "{clipped(texts[-1])}" stands apart from the table. Delete it, '
                "or move it to another sheet."
            )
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
                raise InputError(f'{block.where(row, column)}: "{clipped(text)}" is not a number.{_why_not(text)}')
            if percents and "%" not in text and not isinstance(value, tuple) and not -1 <= value <= 1:
                raise InputError(f'{block.where(row, column)}: "{text}" has no % sign, though other cells do.')
    return [[known.get(text) for text in texts] for texts in block.cells]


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
            advice = _chart_advice(block, values)
            raise InputError(
                f"{block.where(row, column)}: " + (f"{blank}.{advice}" if is_blank(text) else f'"{text}" {fault}.')
            )


def _chart_advice(block: Block, values: list[list[Any]]) -> str:
    """Only where the flag would get the sheet read."""
    numbers = [value for row in values for value in row if value is not None]
    if len(values) != block.width or len(numbers) < 2 or not all(isinstance(one, int | Fraction) for one in numbers):
        return ""
    if block.row_names and block.column_names and not matchups.column_order(block.row_names, block.column_names):
        return ""
    if (
        _has_mirrors(values)
        and block.row_names
        and block.column_names
        and all(type(one) is int and one >= 0 for one in numbers)
    ):
        return " Give --cells wins if a cell counts the row's wins over the column."
    total = 0 if min(numbers) < 0 else next((one for one in (1, 10, 100) if max(numbers) <= one), 0)
    try:
        matchups.refuse_shifted(block, values, list(range(block.width)), total)
    except InputError:
        return ""
    return f" Give --out-of {total} if this is a match-up chart in which a cell and its mirror add up to that."


def _scored(
    block: Block, values: list[list[Any]], counting: bool = False
) -> tuple[list[list[Any]], Exact | None, Matches]:
    """Scores with one total, such as 6-4, are a chart out of that total. Any others count matches."""
    scores = {(i, j): one for i, row in enumerate(values) for j, one in enumerate(row) if isinstance(one, Score)}
    totals = Counter[Exact](
        score.games for (i, j), score in scores.items() if score.games and (i != j or len(values) != block.width)
    )
    given = [one for row in values for one in row if one is not None]
    ((total, count),) = totals.most_common(1) or [(0, 0)]
    records = any(re.search(r"\d ?[-/] ?\d+ ?[-/] ?\d|\(|[a-z]$", text) for row in block.cells for text in row)
    whole = all(part.denominator == 1 for score in scores.values() for part in score)
    counting = whole and (counting or records or count < 0.75 * totals.total())
    for i, row in enumerate(values):
        for j, one in enumerate(row):
            if counting and i != j and one is not None and not isinstance(one, Score):
                raise InputError(f"{block.row(i)}: {plain(one)} is a plain number among counts of wins and losses.")
    found = [[None if counting else one for one in row] for row in values]
    unit = 1 if counting else total
    for (i, j), score in scores.items():
        found[i][j] = (score.won + Fraction(score.drawn, 2)) * unit / score.games if score.games else None
        if not counting and score.games not in (0, total) and i != j:
            block.notes.append(
                f"{block.row(i)}: {plain(score.won)}-{plain(score.lost)} does not add up to {plain(total)}, so it "
                "was scaled."
            )
    matches: Matches = {}
    # A total of 10 or 100 is a scale. Any other is how many games each pair played.
    are_games = counting or (whole and total not in (10, 100) and count == totals.total() and len(scores) == len(given))
    for (i, j), score in scores.items() if are_games and len(values) == block.width else ():
        won, lost, drawn = map(int, score)
        if i != j and score.games:
            matches.setdefault((min(i, j), max(i, j)), (won, lost, drawn) if i < j else (lost, won, drawn))
    return found, unit, matches
