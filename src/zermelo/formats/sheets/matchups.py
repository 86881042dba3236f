"""Match-up charts: both sides choose from one list, and a cell and its mirror add up to a constant."""

import itertools
import re
from collections import Counter
from fractions import Fraction

from zermelo.formats.sheets.block_columns import Block
from zermelo.formats.sheets.evidence import Chart
from zermelo.model.errors import InputError, listed
from zermelo.model.numbers import Exact, plain
from zermelo.model.readings import Pair

Values = list[list[Exact | None]]
_ROUND = (1, 10, 100)
_FLOAT = 10**7  # a float of 32 bits is right to one part in about this many
_SURELY_SHIFTED = 6  # cells


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"^vs?\.? ", "", name.casefold())) or name


def _abbreviates(one: str, other: str) -> bool:
    one, other = sorted((one, other), key=len)
    letters = iter(other)
    return one[:1] == other[:1] and all(letter in letters for letter in one)


def column_order(rows: list[str], columns: list[str]) -> list[int] | None:
    """For each row, the column with its name or an abbreviation of it. None if the two sides are different things."""
    full, short = [_key(name) for name in rows], [_key(name) for name in columns]
    if len(full) != len(short):
        return None
    if full == short or (not set(short) & set(full) and all(map(_abbreviates, short, full))):
        return list(range(len(full)))

    # The surest fits come first. Each can leave one candidate for another name, so the loosest is tried twice.
    found: dict[int, int] = {}
    for fits in (str.__eq__, str.startswith, _abbreviates, _abbreviates):
        for column in sorted(set(range(len(short))) - set(found.values())):
            matches = [row for row, name in enumerate(full) if row not in found and fits(name, short[column])]
            if len(matches) == 1:
                found[matches[0]] = column

    left = [row for row in range(len(full)) if row not in found]
    spare = sorted(set(range(len(short))) - set(found.values()))
    few_and_in_place = left == spare and 2 * len(left) < len(full)
    only_one = len(left) == 1 and len(full) >= 3
    if left and not few_and_in_place and not only_one:
        return None
    found.update(zip(left, spare))
    return [found[row] for row in range(len(full))]


def _sum(one: Exact, other: Exact) -> Exact:
    """A cell and its mirror, added up without what the rounding of floats left over."""
    total = one + other
    if total.denominator < _FLOAT:
        return total
    rounding, size = Fraction(total - round(total)), max(one, -one, other, -other)
    return round(total) if abs(rounding) * _FLOAT <= 2 * size else total


def chart_total(values: Values, named: bool) -> Exact | None:
    """What a cell and its mirror add up to, if this square table is a chart."""
    size = len(values)
    diagonal = {values[i][i] for i in range(size)}
    even = list({_sum(value, value) for value in diagonal if value is not None})
    pairs = [(values[i][j], values[j][i]) for i in range(size) for j in range(i)]
    # Two zeros stand for a pair that never met, unless zero is an even match.
    sums = [_sum(one, other) for one, other in pairs if one is not None and other is not None and (one or other)]
    if even == [0] or not (named and sums) or 2 * sums.count(0) > len(sums):
        sums += [0] * pairs.count((0, 0))

    if size < 2 or len(even) > 1 or not (even or sums):
        return None
    if not named and (not sums or (even and None in diagonal)):  # too little to tell a chart from a row cut short
        return None

    total = even[0] if even else Counter(sums).most_common(1)[0][0]
    if not even and sums.count(total) * 2 <= len(sums):
        middle = Fraction(sorted(sums)[len(sums) // 2])
        total = min(_ROUND, key=lambda whole: abs(middle - whole))
    agreeing = sums.count(total)
    if agreeing == len(sums):
        return total
    if total in _ROUND and named:
        near = sum(abs(Fraction(one - total)) * 10 <= total for one in sums)
        return total if 2 * near > len(sums) else None
    return total if None in diagonal and 2 * agreeing > len(sums) else None


def refuse_shifted(block: Block, values: Values, order: list[int], total: Exact) -> None:
    """A row whose cells mostly fit their mirrors once they are moved along by one has gained or lost a cell."""
    owners = sorted(range(len(order)), key=order.__getitem__)
    for row, cells in enumerate(values):
        mine = [cells[owner] for owner in owners]
        mirrors = [values[owner][row] if owner != row else None for owner in owners]
        if shift := _shift(mine, mirrors, total):
            fault, place = shift
            raise InputError(
                f"{block.row(row)}: the row looks shifted, since its cells fit their mirrors only when moved "
                f"along by one. Is there a cell {fault} {block.column(place)}?"
            )


def _shift(cells: list[Exact | None], mirrors: list[Exact | None], total: Exact) -> tuple[str, int] | None:
    """The fault, in words, and its place."""

    def misfits(trial: list[Exact | None]) -> int:
        return sum(
            _sum(one, other) != total for one, other in zip(trial, mirrors) if one is not None and other is not None
        )

    is_short = cells[-1] is None and mirrors[-1] is not None
    wrong = misfits(cells) + is_short
    # In a row of full width, a few uneven pairs can fit their neighbours' mirrors by chance.
    if wrong < (2 if is_short else _SURELY_SHIFTED):
        return None

    for place in range(len(cells) - 1):
        trials = {"missing at": [*cells[:place], None, *cells[place:-1]]}
        if wrong > 2:
            trials["too many in"] = [*cells[:place], *cells[place + 1 :], None]
        for fault, trial in trials.items():
            compared = sum(one is not None and other is not None for one, other in zip(trial[place:], mirrors[place:]))
            if 4 * misfits(trial) < wrong <= compared + 1:
                return fault, place
    return None


def completed(
    values: Values, names: list[str], total: Exact, notes: list[str], name_blanks: bool
) -> tuple[Chart, list[Pair]]:
    """Take each blank from its mirror, and settle the pairs that do not add up, which are returned too."""
    chart, filled, uneven, clashes = Chart(names, total, {}), [], [], []
    for i, j in itertools.combinations(range(len(values)), 2):
        one, other = values[i][j], values[j][i]
        if one is not None and other is not None and (one or other or not total):
            chart.cells[i, j] = one if one + other == total else Fraction(one + total - other, 2)
            if _sum(one, other) != total:
                uneven.append((i, j))
                clashes.append(
                    f"{names[i]} v {names[j]} ({plain(one)} and {plain(other)}; used {plain(chart.cells[i, j])})"
                )
        elif one is None and other is not None:
            chart.cells[i, j] = total - other
            filled.append(f"{names[i]} v {names[j]}")
        elif other is None and one is not None:
            chart.cells[i, j] = one
            filled.append(f"{names[j]} v {names[i]}")
    if filled and name_blanks:
        notes.append(f"Blank, and taken from the mirror cell: {listed(filled, 12)}.")
    if clashes:
        notes.append(
            f"Pairs that do not add up to {plain(total)}, each replaced by the mean of its two claims: "
            f"{listed(clashes, 50)}."
        )
    return chart, uneven


def uneven_margins(values: Values) -> list[Pair]:
    """In a table with zeros on its diagonal, the pairs that do not cancel, if most do."""
    size = len(values)
    if size < 3 or any(values[i][i] != 0 for i in range(size)):
        return []
    pairs = list(itertools.combinations(range(size), 2))
    uneven = [(i, j) for i, j in pairs if _sum(values[i][j] or 0, values[j][i] or 0)]
    opposed = sum((values[i][j] or 0) * (values[j][i] or 0) < 0 for i, j in pairs)
    return uneven if opposed and (2 * len(uneven) < len(pairs) or 4 * opposed > 3 * len(pairs)) else []
