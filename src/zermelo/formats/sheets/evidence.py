"""A chart's table, with what it rests on: the pairs that nobody played, and the options that few did."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np

from zermelo.model.errors import InputError, LimitError, listed
from zermelo.model.numbers import Exact, plain
from zermelo.model.readings import THIN, Pair, Source
from zermelo.model.table import SMALL, Table

Fact = TypeVar("Fact")
MAX_UNPLAYED = 1_000_000  # pairs
_TRIED = 40  # values of --min-games, past the round ones


@dataclass
class Chart:
    """Both sides choose from one list. A pair that has no cell was never played."""

    names: list[str]
    total: Exact  # of a cell and its mirror
    cells: dict[Pair, Exact]
    matches: dict[Pair, tuple[int, int, int]] = field(default_factory=dict)
    games: dict[Pair, int] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()

    @property
    def pairs(self) -> int:
        return math.comb(len(self.names), 2)

    @cached_property
    def totals(self) -> Counter[int]:
        """Each option's games."""
        totals = Counter(dict.fromkeys(range(len(self.names)), 0))
        for (one, other), games in self.games.items():
            totals[one] += games
            totals[other] += games
        return totals

    @property
    def is_thin(self) -> bool:
        return 2 * len(self.cells) < self.pairs or bool(self.games and min(self.totals.values()) < THIN)

    def with_at_least(self, games: int) -> "Chart":
        kept = [option for option, total in self.totals.items() if total >= games]
        places = {option: place for place, option in enumerate(kept)}

        def among(facts: Mapping[Pair, Fact]) -> dict[Pair, Fact]:
            return {(places[a], places[b]): fact for (a, b), fact in facts.items() if a in places and b in places}

        dropped = tuple(name for option, name in enumerate(self.names) if option not in places)
        names = [self.names[option] for option in kept]
        return Chart(names, self.total, among(self.cells), among(self.matches), among(self.games), dropped)


def chart_table(path: str, whole: Chart, min_games: int | None) -> Table:
    """Its source has the notes that come of the evidence. The first says what the chart is."""
    chart = whole if not min_games else _without_rare_options(path, whole, min_games)
    size, names = len(chart.names), chart.names
    if chart.pairs - len(chart.cells) > MAX_UNPLAYED:
        raise LimitError(
            f"{path} has {size:,} options, and over {MAX_UNPLAYED:,} pairs of them never met, which is the limit. "
            f"{_advice(whole, min_games)}".strip()
        )
    unplayed = tuple(pair for pair in itertools.combinations(range(size), 2) if pair not in chart.cells)
    caution = _caution(chart, _advice(whole, min_games)) if chart.is_thin else ""
    notes = [_described(chart)]
    if chart.left_out:
        notes.append(f"Left out, with fewer than {min_games:,} games: {listed(chart.left_out, 12)}.")
    if unplayed:
        notes.append(unplayed_note([(names[one], names[other]) for one, other in unplayed]))
    matches = dict(sorted(chart.matches.items()))
    source = Source(out_of=chart.total, matches=matches, games=chart.games, unplayed=unplayed, left_out=chart.left_out)
    return _table(chart).read_from(replace(source, notes=tuple(notes), caution=caution))


def unplayed_note(pairs: list[tuple[str, str]]) -> str:
    return f"Unplayed, and counted as even: {listed((f'{one} v {other}' for one, other in pairs), 12)}."


def _table(chart: Chart) -> Table:
    even = Fraction(chart.total, 2)
    denominators = {cell.denominator for cell in chart.cells.values()}
    unit = math.lcm(even.denominator, *denominators)
    total = int(chart.total * unit)
    parts = {denominator: unit // denominator for denominator in denominators}
    tops = [cell.numerator * parts[cell.denominator] for cell in chart.cells.values()]
    is_small = max(map(abs, (total, *tops))) < SMALL
    matrix = np.full((len(chart.names),) * 2, total // 2, np.int64 if is_small else object)
    if tops:
        rows, columns = zip(*chart.cells)
        matrix[rows, columns] = np.array(tops, matrix.dtype)
        matrix[columns, rows] = total - matrix[rows, columns]
    return Table(matrix, actions=[chart.names] * 2).over(unit)


def _described(chart: Chart) -> str:
    unit = {"0": "net payoffs", "1": "win rates"}.get(str(chart.total), f"wins out of {plain(chart.total)}")
    counted = f" from {sum(chart.games.values()):,} matches" if chart.games else ""
    draws = ", a draw counting half" if chart.matches else ""
    return f"a match-up chart: {len(chart.names):,} options, {unit}{counted}{draws}."


def _without_rare_options(path: str, chart: Chart, min_games: int) -> Chart:
    if not chart.games:
        raise InputError(f"--min-games needs counts of games, and {path} has none.")
    kept = chart.with_at_least(min_games)
    if not kept.cells:
        totals = chart.totals
        most = max(min(totals[one], totals[other]) for one, other in chart.games)
        raise InputError(
            f"No two options of {path} that met have {min_games:,} games each. Try --min-games {most} or fewer."
        )
    return kept


def _caution(chart: Chart, advice: str) -> str:
    faults, totals = [], chart.totals
    if rare := [option for option, total in totals.items() if total < THIN and chart.games]:
        records = {option: _record(chart, option) for option in sorted(rare, key=totals.__getitem__)[:50]}
        luckiest = max(records, key=lambda one: (records[one][0] - records[one][1]) / max(1, totals[one]))
        record = "-".join(map(str, records[luckiest])) if chart.matches else f"{totals[luckiest]} played"
        who = "" if len(rare) == 1 else f" and {len(rare) - 1:,} more"
        faults.append(f"{chart.names[luckiest]} ({record}){who} had fewer than {THIN} games")
    if 2 * len(chart.cells) < chart.pairs:
        faults.append(f"only {len(chart.cells):,} of the {chart.pairs:,} pairs were played")
    return f"The data are too thin to mean much: {', and '.join(faults)}. {advice or 'More games are needed.'}"


def _record(chart: Chart, option: int) -> tuple[int, int]:
    """Its wins and losses."""
    own = [
        counts[:2] if pair[0] == option else counts[1::-1] for pair, counts in chart.matches.items() if option in pair
    ]
    return sum(won for won, _ in own), sum(lost for _, lost in own)


def _advice(chart: Chart, min_games: int | None) -> str:
    """The first limit that leaves enough evidence; failing that, the one that leaves the fullest chart."""
    if not chart.games:
        return ""
    totals = sorted(chart.totals.values(), reverse=True)

    def options_with(games: int) -> int:
        return sum(total >= games for total in totals)

    merits: dict[int, tuple[bool, bool, float]] = {}
    for games in _limits(totals):
        count = options_with(games)
        if count >= options_with(min_games or 0) or math.comb(count, 2) > MAX_UNPLAYED + len(chart.cells):
            continue
        kept = chart.with_at_least(games)
        if not kept.cells:
            continue
        is_enough = not kept.is_thin
        merits[games] = count > 2, is_enough, 1 if is_enough else len(kept.cells) / kept.pairs
        if count > 2 and is_enough:
            break

    if not merits:
        return ""
    best = max(merits, key=merits.__getitem__)
    return f"With --min-games {best} there would be {options_with(best):,} of {len(totals):,} options."


def _limits(totals: list[int]) -> Iterator[int]:
    """Round numbers first. `totals` are the options' games, the most first."""
    for power in range(1, len(str(totals[0]))):
        yield from (digit * 10**power for digit in (1, 2, 3, 5))
    yield from (5, 3, 2)
    yield from sorted(set(totals[:_TRIED]))
