"""Pools a log's tally into one cell for each pair."""

import functools
import itertools
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from zermelo.formats.sheets import titles
from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.cells import Ambiguous, Score, meanings
from zermelo.formats.sheets.evidence import Chart
from zermelo.formats.sheets.match_logs import Named, Record, Tally
from zermelo.formats.sheets.roles import Roles
from zermelo.formats.sheets.scorings import Form, Rank, Value, by_margin
from zermelo.model.errors import InputError, LimitError
from zermelo.model.numbers import Exact, plain
from zermelo.model.readings import Pair
from zermelo.model.table import MAX_CELLS

_ECHOES = 10  # pairs; so many single matches do not all mirror each other by chance


def pooled(path: str, tally: Tally, roles: Roles, cells: str | None) -> Chart | Block:
    """Counts of matches make a chart. Other cells are laid out as a sheet's are, to be read as those are."""
    scoring, names, notes = roles.scoring, list(tally.names.values()), tally.notes
    results, totals = tally.results, tally.totals
    if scoring.flipped:
        results = {pair[::-1]: found for pair, found in results.items()}
        totals = {pair: _turned(total) for pair, total in totals.items()}
    if scoring.form is Form.VALUE:
        return _from_values(path, names, results, roles, cells, notes)
    if scoring.form is Form.SCORE:
        if cells == "pair" or (cells != "score" and _are_single_matches(results)):
            notes.append("Each row is one match, which the higher score wins. (--cells score counts the games.)")
            results = {pair: _winners(found) for pair, found in results.items()}
        else:
            notes.append("A score counts games won and lost. (--cells pair takes it for one match.)")
            if all(found.total() == 1 for found in results.values()):
                return _block(path, names, {pair: _written(*found) for pair, found in results.items()}, notes)
        totals = {pair: _summed(found) for pair, found in results.items()}
    return _from_counts(path, names, totals, roles, notes)


def _are_single_matches(results: Mapping[Named, Counter[Score]]) -> bool:
    """Whether two options have several rows, other than the same totals from both sides."""
    if any(found.total() > 1 for found in results.values()):
        return True
    scores = {pair: next(iter(found)) for pair, found in results.items()}
    echoes = [score == _turned(scores[b, a]) for (a, b), score in scores.items() if a < b and (b, a) in scores]
    return 2 * sum(echoes) < len(echoes) and len({score.games for score in scores.values()}) > 1


def _winners(scores: Counter[Score]) -> Counter[Score]:
    found = Counter[Score]()
    for score, count in scores.items():
        found[by_margin(score.won - score.lost)] += count
    return found


def _turned(record: Record) -> Record:
    return record[1], record[0], record[2]


def _written(score: Score) -> str:
    return "-".join(map(plain, score if score.drawn else score[:2]))


def _summed(scores: Counter[Score]) -> Record:
    won, lost, drawn = (sum(score[part] * count for score, count in scores.items()) for part in range(3))
    return won, lost, drawn


@functools.lru_cache(maxsize=1 << 16)
def _rate(record: Record) -> Fraction:
    return Fraction(2 * record[0] + record[2], 2 * sum(record))


def _from_counts(
    path: str, names: list[str], totals: dict[Named, Record], roles: Roles, notes: list[str]
) -> Chart | Block:
    if mirrors := sum(sum(totals.pop((name, name), ())) for name in names):
        notes.append(f"Mirror matches say nothing of balance, and {plain(mirrors)} were passed over.")
    if not any(map(any, totals.values())):
        raise InputError(f"{path} has no match between two different options.")
    if _are_two_lists(totals) and not roles.sides.by_outcome:
        rates = {pair: _rate(record) for pair, record in totals.items() if any(record)}
        return _block(path, names, dict.fromkeys(totals, ""), notes, total=1, values=rates)

    met = set(itertools.chain.from_iterable(totals))
    chart = Chart([name for name in names if name in met], 1, {})
    places = {name: place for place, name in enumerate(chart.names)}
    echoed = _is_echoed(totals, Form.MATCH if roles.sides.meet_again else roles.scoring.form, notes)
    records: dict[Pair, Record] = {}
    for (first, second), (won, lost, drawn) in totals.items():
        pair = places[first], places[second]
        if pair[0] > pair[1]:
            pair, won, lost = pair[::-1], lost, won
        before = (0, 0, 0) if echoed else records.get(pair, (0, 0, 0))
        records[pair] = before[0] + won, before[1] + lost, before[2] + drawn

    for pair, record in records.items():
        if games := sum(record):
            chart.cells[pair], chart.games[pair] = _rate(record), round(games)
            chart.matches[pair] = (
                record if type(games) is int else (round(record[0]), round(record[1]), round(record[2]))
            )
    return chart


def _is_echoed(totals: Mapping[Named, Record], form: Form, notes: list[str]) -> bool:
    """Whether the list has everything twice, once from each side."""
    if form is Form.MATCH:
        echoed = len(totals) >= 2 * _ECHOES and all(totals.get(pair[::-1]) == _turned(totals[pair]) for pair in totals)
    elif twice := [totals[pair[::-1]] == _turned(totals[pair]) for pair in totals if pair[::-1] in totals]:
        echoed = all(twice)
        if not echoed:
            notes.append("Pairs listed from both sides differ, so their matches are added.")
    else:
        return False
    if echoed:
        notes.append("Pairs listed from both sides agree, so they count once.")
    return echoed


def _are_two_lists(pairs: Mapping[Named, Any]) -> bool:
    """Whether each side has options of its own, as attackers and defenders do, and not just by chance."""
    firsts, seconds = {first for first, _ in pairs}, {second for _, second in pairs}
    is_full = len(pairs) == len(firsts) * len(seconds) and min(len(firsts), len(seconds)) > 1
    return not firsts & seconds and (is_full or 2 * len(pairs) >= 3 * max(len(firsts), len(seconds)))


def _block(
    path: str,
    names: list[str],
    texts: Mapping[Named, str],
    notes: list[str],
    total: Exact | None = None,
    values: Mapping[Named, Exact] | None = None,
) -> Block:
    down = across = names
    sides = [list(dict.fromkeys(side)) for side in zip(*texts)]
    is_a_line = total is None and len(texts) == len(sides[0]) * len(sides[1]) and not {*sides[0]} & {*sides[1]}
    if _are_two_lists(texts) or is_a_line:
        down, across = sides
    if len(down) * len(across) > MAX_CELLS:
        raise LimitError(
            f"{path} has {max(len(down), len(across)):,} options; a list of values may have {MAX_CELLS:,} cells."
        )
    cells = [[texts.get((first, second), "") for second in across] for first in down]
    block = Block(path, cells, [], [], down, across, len(across), notes, total=total)
    if values is not None:
        block.values = [[values.get((first, second)) for second in across] for first in down]
    return block


def _from_values(
    path: str,
    names: list[str],
    results: Mapping[Named, Counter[Value]],
    roles: Roles,
    cells: str | None,
    notes: list[str],
) -> Chart | Block:
    claims: dict[Named, Counter[str]] = {}  # each with its weight
    games = Counter[Named]()
    for (first, second), found in results.items():
        for value, count in found.items():
            weight = count * (1 if value.games is None else value.games)
            games[first, second] += weight if value.games else 0
            for pair, text in (((first, second), value.text), ((second, first), value.mirror)):
                if text and weight:
                    claims.setdefault(pair, Counter())[text] += weight
    if not claims:
        raise InputError(f"{path} has no pair that played a game.")
    numbers = _numbers({text for found in claims.values() for text in found}, cells)
    total = _likely_total(roles, claims, numbers)
    repeated = [pair for pair, found in claims.items() if len({numbers.get(text, text) for text in found}) > 1]
    if not repeated:
        block = _block(path, names, {pair: next(iter(found)) for pair, found in claims.items()}, notes, total)
    else:
        _require_averages(path, roles, repeated, claims, numbers)
        notes.append("A pair that is listed more than once has the mean of its values.")
        if total == 0 and not _are_two_lists(claims):
            return _from_margins(names, claims, numbers)
        means = {pair: _mean(found, numbers) for pair, found in claims.items()}
        block = _block(path, names, dict.fromkeys(claims, ""), notes, total, means)
    block.games = {pair: count for pair, count in games.items() if count}
    return block


def _numbers(texts: set[str], cells: str | None) -> dict[str, Exact]:
    """Those of the texts that are sure to be numbers."""
    try:
        known = meanings([sorted(texts)], cells)
    except Ambiguous:
        return {}
    return {text: value for text, value in known.items() if isinstance(value, int | Fraction)}


def _likely_total(roles: Roles, claims: Mapping[Named, Any], numbers: Mapping[str, Exact]) -> Exact | None:
    """What a cell and its mirror would add up to, for a list that has too few mirrors to show it."""
    least, most = min(numbers.values(), default=-1), max(numbers.values(), default=-1)
    words = roles.scoring.columns[0].words
    if words & titles.MARGINS and (least < 0 or not words & titles.RATES):
        return 0
    is_rate = bool(words & titles.RATES) or any("%" in text for text in numbers)
    if is_rate and least >= 0 and most <= 100:
        return 1 if most <= 1 else 100
    has_one_list = bool({first for first, _ in claims} & {second for _, second in claims})
    if not numbers or not has_one_list or any(first == second for first, second in claims):
        return None
    has_repeats = any(found.total() > 1 for found in claims.values())
    if not has_repeats and any((second, first) in claims for first, second in claims):
        return None  # the mirrors show it
    if least < 0:
        return 0
    return 1 if most <= 1 else None


def _require_averages(
    path: str, roles: Roles, repeated: list[Named], claims: Mapping[Named, Counter[str]], numbers: Mapping[str, Exact]
) -> None:
    """A few repeats in a list of payoffs are more likely slips than further matches."""
    place = f"{path}: {repeated[0][0]} v {repeated[0][1]} is listed twice, with different values."
    if not all(text in numbers for found in claims.values() for text in found):
        raise InputError(place)
    is_measured = roles.scoring.rank >= Rank.RATE or roles.scoring.columns[0].words & titles.MARGINS
    if not is_measured and (len(repeated) < 2 or 5 * len(repeated) < len(claims)):
        raise InputError(f"{place} Give {roles.flag} to take their mean.")


def _mean(claims: Counter[str], numbers: Mapping[str, Exact]) -> Fraction:
    return Fraction(sum(numbers[text] * weight for text, weight in claims.items()), claims.total())


def _from_margins(names: list[str], claims: Mapping[Named, Counter[str]], numbers: Mapping[str, Exact]) -> Chart:
    places, chart = {name: place for place, name in enumerate(names)}, Chart(names, 0, {})
    for (first, second), found in claims.items():
        one, other = places[first], places[second]
        if one != other:
            pair, margin = (min(one, other), max(one, other)), _mean(found, numbers) * found.total()
            chart.cells[pair] = chart.cells.get(pair, 0) + (margin if one < other else -margin)
            chart.games[pair] = chart.games.get(pair, 0) + found.total()
    chart.cells = {pair: Fraction(margin, chart.games[pair]) for pair, margin in chart.cells.items()}
    return chart
