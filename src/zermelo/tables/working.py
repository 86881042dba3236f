"""The working of a small table, as a course would set it out."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from zermelo.model.alignment import aligned
from zermelo.model.limits import Limits
from zermelo.model.numbers import brief, plain, rounded
from zermelo.model.own_words import share_of, side_names
from zermelo.model.results import Advice, Mix, TableSolution
from zermelo.model.table import Table, best_replies
from zermelo.tables.profiles import earnings, own_first, vector
from zermelo.tables.stability import every_candidate

MAX_SIDE = 8
_MOST_WORKED = 12  # equilibria
_SIDES = ("Row", "Column")


def working(table: Table, solution: TableSolution) -> Iterator[str]:
    yield from _written_out(table)
    if not _is_small(table):
        return
    if len(table.shape) > 2:
        yield from _of_many(table, solution)
        return
    yield from _worst_cases(table, solution)
    yield from _dropped(solution)
    yield from _replies(table, solution)
    yield from _indifference(table, solution.equilibria[0].strategies)


def _is_small(table: Table) -> bool:
    return max(table.shape) <= MAX_SIDE and math.prod(table.shape) <= MAX_SIDE**2


def _written_out(table: Table) -> Iterator[str]:
    if not _is_small(table):
        yield f"Steps are shown for tables of up to {MAX_SIDE} actions a side, and {MAX_SIDE**2} cells."
        return
    rows, columns, *others = table.actions
    marks = best_replies(table)

    def text(*cell: int) -> str:
        paid = (brief(table.cell(player, *cell)) + ("*" if marks[player][cell] else "") for player in range(len(cell)))
        return ", ".join(paid)

    yield "The table, with * at each best reply:"
    for rest in itertools.product(*map(range, table.shape[2:])):
        corner = ", ".join(names[action] for names, action in zip(others, rest))
        cells = ([name, *(text(row, column, *rest) for column in range(len(columns)))] for row, name in enumerate(rows))
        yield from aligned([[corner and f"with {corner}", *columns], *cells])


def _mix_text(names: Sequence[str], mix: Sequence[Fraction]) -> str:
    return " + ".join(name if share == 1 else share_of(_rough(share), name) for name, share in zip(names, mix) if share)


def _rough(number: Fraction) -> str:
    return brief(number) if number.denominator < 1000 else f"~{rounded(number, '.5g')}"


def _earnings_text(table: Table, player: int, mixes: Sequence[Mix]) -> str:
    earned = earnings(table, player, list(map(vector, mixes)))
    return ", ".join(f"{name} earns {_rough(paid)}" for name, paid in zip(table.actions[player], earned))


def _of_many(table: Table, solution: TableSolution) -> Iterator[str]:
    yield "A cell in which every payoff has a * is a pure equilibrium."
    for one in [one for one in solution.equilibria if min(map(max, one.strategies)) < 1][:_MOST_WORKED]:
        mixes = ", ".join(map(_mix_text, table.actions, one.strategies))
        yield f"At ({mixes}), no action earns more than those in use:"
        for player, side in enumerate(side_names(table)):
            yield f"  {side}: {_earnings_text(table, player, one.strategies)}"


def of_advice(table: Table, distribution: Sequence[Advice]) -> Iterator[str]:
    yield from _written_out(table)
    if not _is_small(table):
        return
    for player, side in enumerate(side_names(table)):
        names = table.actions[player]
        for told, name in enumerate(names):
            if cells := {one._cell: one.share for one in distribution if one._cell[player] == told}:
                chance = sum(cells.values(), Fraction(0))
                earned = (_earned_in(table, cells, player, action) for action in range(len(names)))
                options = ", ".join(f"{option} earns {_rough(paid / chance)}" for option, paid in zip(names, earned))
                yield f"{side} is told {name} with chance {_rough(chance)}. Then {options}, so it pays to obey."


def _earned_in(table: Table, cells: dict[tuple[int, ...], Fraction], player: int, action: int) -> Fraction:
    paid = (share * table.cell(player, *cell[:player], action, *cell[player + 1 :]) for cell, share in cells.items())
    return sum(paid, Fraction(0))


def of_stability(table: Table) -> Iterator[str]:
    yield from _written_out(table)
    if not _is_small(table):
        return
    names = table.actions[0]
    yield "A stable mix is a best reply to itself, and does better against any other best reply than that does."
    for mix, replies, is_stable in every_candidate(table.numerators[0], Limits(seconds=0)):
        against = f"Against {_mix_text(names, mix.fractions())}: {_earnings_text(table, 0, [mix.fractions()] * 2)}."
        rivals = " and ".join(names[action] for action in replies)
        if len(replies) == 1:
            yield f"{against} It is the only best reply, so it is stable."
        elif is_stable:
            yield f"{against} Any other mix of {rivals} does worse against itself than this does, so it is stable."
        else:
            yield f"{against} Some other mix of {rivals} does at least as well against itself, so it is not stable."
    yield "No other mix is both a best reply to itself and safe from changes among its own actions."


def of_responses(table: Table, solution: TableSolution) -> Iterator[str]:
    yield from _written_out(table)
    if not _is_small(table):
        return
    mixes, rationality = solution.equilibria[0].strategies, solution.rationality
    if rationality is None:
        yield "As rationality grows, only best replies keep a share:"
    else:
        yield f"Each share is in proportion to exp({plain(rationality)} x what the action earns at these shares):"
    for player, side in enumerate(side_names(table)):
        yield f"  {side}: {_earnings_text(table, player, mixes)}; so {_mix_text(table.actions[player], mixes[player])}"


def _paid(table: Table, player: int, own: int, other: int) -> str:
    cell = (other, own) if player else (own, other)
    return brief(table.cell(player, *cell))


def _worst_cases(table: Table, solution: TableSolution) -> Iterator[str]:
    for player, side in enumerate(_SIDES):
        replies = own_first(table, player).argmin(axis=1).tolist()
        worst = ", ".join(
            f"{name} {_paid(table, player, own, replies[own])}" for own, name in enumerate(table.actions[player])
        )
        yield f"{side}'s worst cases: {worst}. The best of them, the maximin, is {brief(solution.maximin[player])}."


def _dropped(solution: TableSolution) -> Iterator[str]:
    if not solution.dominance:
        yield "No action is strictly dominated."
        return
    for gone in solution.dominance:
        by = " + ".join(name if share == 1 else share_of(brief(share), name) for name, share in gone.by.items())
        yield f"Round {gone.round}: {_SIDES[gone.player]} drops {gone.action}, which always does worse than {by}."


def _replies(table: Table, solution: TableSolution) -> Iterator[str]:
    names = table.actions
    for player, side in enumerate(_SIDES):
        replies = []
        for other, earned in zip(names[1 - player], own_first(table, player).T):
            best = " or ".join(name for name, paid in zip(names[player], earned) if paid == earned.max())
            replies.append(f"{best} to {other}")
        yield f"{side}'s best replies: {'; '.join(replies)}."

    if cells := "; ".join(f"({names[0][row]}, {names[1][column]})" for row, column in solution.pure):
        yield f"Both are best replies at {cells}."
    else:
        yield "No cell is a best reply for both, so the players must mix."


def _indifference(table: Table, mixes: Sequence[Mix]) -> Iterator[str]:
    for player, side in enumerate(_SIDES):
        rival = _SIDES[1 - player]
        yield f"Against {rival}'s play, every action that {side} uses earns the same, and no other earns more:"
        played = [(other, share) for other, share in enumerate(mixes[1 - player]) if share]
        for action, earned in enumerate(earnings(table, player, list(map(vector, mixes)))):
            terms = " + ".join(f"{brief(share)} x {_paid(table, player, action, other)}" for other, share in played)
            mark = " (used)" if mixes[player][action] else ""
            yield f"  {table.actions[player][action]}: {terms} = {brief(earned)}{mark}"
