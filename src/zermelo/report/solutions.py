"""What the reports of a table's solution and of a game's share: the verdict that leads them, and their grids."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from zermelo.model.numbers import brief, plain, rounded
from zermelo.model.results import Equilibrium, GameSolution, Solution, TableSolution
from zermelo.report.blocks import (
    MAX_ROWS,
    Block,
    Grid,
    Lines,
    both,
    decimals,
    figure,
    mixture,
    percent,
    plural,
    roughly,
    working,
)

MAX_LISTED = 5 * MAX_ROWS  # equilibria, or moves


def verdict(solution: Solution, names: list[str], table: Any = None, has_json: bool = True) -> str:
    if solution.estimate == -math.inf:
        sentence = f"{names[0]} may lose without limit, so this position has no value."
    elif solution.value is None:
        sentence = _inexact(solution, names, table)
    else:
        sentence = _exact(solution.value, names, table)

    reading = table and table.source.reading
    if reading and (unplayed := len(reading.unplayed)):
        pairs = f"{unplayed:,} unplayed pairs are" if unplayed > 1 else "One unplayed pair is"
        sentence += f" {pairs} counted as even."
    if any(brief(payoff).startswith("~") for payoff in solution.value or ()):
        sentence += " The fraction is long, so it is rounded here"
        sentence += "; --json has it whole." if has_json else "."
    return sentence


def _exact(value: tuple[Fraction, ...], names: list[str], table: Any) -> str:
    if table is not None and (total := table.source.out_of) and value[0] * 2 == total:
        each = "50%" if total == 1 else f"{plain(value[0])} out of {plain(total)}"
        return f"An even match with best play: {each} each (exact)."

    may_vary = table is not None and not table.constant_sum  # from one equilibrium to another
    if may_vary:
        return f"In this equilibrium, {each_gets(names, map(both, value))} (exact)."
    if len(value) != 2 or sum(value) != 0:
        return f"With best play, {each_gets(names, map(both, value))} (exact)."
    if value[0] == 0:
        return "An even game with best play: the value is 0 (exact)."
    verb = "wins" if value[0] > 0 else "loses"
    how_often = "" if table is None else " a round"
    return f"{names[0]} {verb} {both(abs(value[0]))}{how_often} with best play (exact)."


def _inexact(solution: Solution, names: list[str], table: Any) -> str:
    estimate = solution.estimate or 0.0
    regret: Fraction | None = getattr(solution, "regret", None)
    if solution.status == "estimated" and regret is not None:
        payoffs = getattr(solution, "payoffs", None) or (estimate,)
        paid = each_gets(names, (f"about {rounded(payoff, '.6g')}" for payoff in payoffs))
        return f"Near an equilibrium, {paid} (estimated). Nobody gains more than {_at_most(regret)} by deviating."

    span = bounds_text(solution.bounds)
    proved = f"The proved bounds are from {span}." if span else "No bounds are proved."
    if solution.status != "estimated" or table is not None:
        return f"{names[0]} gets about {rounded(_estimate(solution), '.9g')} ({solution.status}). {proved}"
    if getattr(solution, "alone", None):
        return f"Best play gets at least about {roughly(estimate)} (estimated). {proved}"
    first = solution._words.player(0, "player {}")
    return f"In self-play, {first} gets about {roughly(estimate)} (estimated). {proved}"


def _estimate(solution: Solution) -> Fraction | float:
    """A float is infinite or 0 where the bounds are past its range."""
    least, most = solution.bounds or (None, None)
    if least is None or most is None or least <= (solution.estimate or 0) <= most:
        return solution.estimate or 0.0
    return (least + most) / 2


def _at_most(number: Fraction) -> str:
    return f"{Context(2, ROUND_CEILING).divide(Decimal(number.numerator), number.denominator):g}"


def bounds_text(bounds: tuple[Fraction | None, Fraction | None] | None) -> str:
    """Empty where neither is proved."""
    least, most = bounds or (None, None)
    if least is None and most is None:
        return ""
    return f"{_outward(least, ROUND_FLOOR)} to {_outward(most, ROUND_CEILING)}"


def _outward(end: Fraction | None, rounding: str) -> str:
    """A bound in print is rounded outward, so that it is still a proof."""
    if end is None:
        return "unknown"
    if end.denominator < 1000:
        return brief(end)
    return str(Context(12, rounding).divide(Decimal(end.numerator), end.denominator))


def each_gets(names: Iterable[str], amounts: Iterable[str]) -> str:
    return ", ".join(f"{name} gets {amount}" for name, amount in zip(names, amounts))


def moves_text(moves: int) -> str:
    return f"{moves:,} {plural('move', moves)}"


def share_text(share: Fraction) -> str:
    return figure(share) if share.denominator > 9999 else brief(share)


def mixes_grid(names: list[str], actions: Any, strategies: Any) -> Grid:
    """The players stand side by side, each with the actions in use."""
    blank = "", "", ""
    columns = []
    for side, mix in zip(actions, strategies):
        used = [(name, share_text(share), percent(share)) for name, share in zip(side, mix) if share]
        if len(used) > MAX_ROWS:
            used[MAX_ROWS:] = [(f"and {len(used) - MAX_ROWS} more", "", "")]
        columns.append(used)
    rows = [[cell for part in row for cell in part] for row in itertools.zip_longest(*columns, fillvalue=blank)]
    return Grid([title for name in names for title in (name, "share", "")], rows)


def equilibria_grid(names: list[str], actions: Any, equilibria: tuple[Equilibrium, ...], groups: Any = None) -> Grid:
    """`groups` are the connected sets, as indices. Those of one set stand together."""
    sets = {index: number for number, group in enumerate(groups or (), 1) for index in group}
    shown = sorted(enumerate(equilibria), key=lambda pair: sets.get(pair[0], 0))[:MAX_LISTED]
    payoffs = iter(decimals([payoff for _, one in shown for payoff in one.payoffs]))

    rows = []
    for index, one in shown:
        row = [str(sets[index])] if sets else []
        row += map(mix_text, actions, one.strategies)
        row.append(", ".join(next(payoffs) for _ in one.payoffs))
        is_only_near = one.regret and not one.intervals
        row.append(f"{one.status}, regret {rounded(one.regret, '.1e')}" if is_only_near else one.status)
        rows.append(row)
    header = [*names, "payoffs", "status"]
    return Grid(["set", *header] if sets else header, rows)


def mix_text(actions: Iterable[str], mix: Iterable[Fraction]) -> str:
    return mixture({name: share for name, share in zip(actions, mix) if share})


def left_out_of(items: Sequence[object]) -> Iterator[Block]:
    if len(items) > MAX_LISTED:
        yield f"The first {MAX_LISTED} are shown; --json has them all."


def closing(solution: TableSolution | GameSolution, method: str) -> Iterator[Block]:
    yield from working(solution.steps)
    yield Lines([*solution.notes, method])
