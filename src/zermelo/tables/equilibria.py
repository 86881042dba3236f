"""Picks the method for a table."""

import functools
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.model.errors import Interrupted, LimitError
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.numbers import approximate
from zermelo.model.results import Equilibrium, TableSolution
from zermelo.model.table import Table
from zermelo.tables.bimatrix import CTRL_C, components, extreme_equilibria, lemke_howson
from zermelo.tables.dominance import eliminations
from zermelo.tables.many_players import mixed_equilibrium
from zermelo.tables.profiles import assessed, pure_equilibria, pure_guarantees
from zermelo.tables.working import working
from zermelo.tables.zero_sum import guarantees, propose, solve_zero_sum, unit

MAX_PURE = 10_000


def solve_table(
    table: Table, clock: Limits, every: bool = False, steps: bool = False, pure_suffices: bool = False
) -> TableSolution:
    cells = pure_equilibria(table)
    pure = tuple(map(tuple, cells[:MAX_PURE].tolist()))
    notes = table.source.notes
    if len(cells) > MAX_PURE:
        notes += (f"Only the first {MAX_PURE:,} of {len(cells):,} pure equilibria are listed.",)
    if len(table.shape) > 2:
        found = _many_players(table, pure, clock, pure_suffices)
        if every:
            notes += ("With more than two players, every pure equilibrium is listed, but at most one mixed one.",)
            found["complete"] = False
    else:
        found = _zero_sum(table, clock) if table.constant_sum else _any_payoffs(table, pure, clock)
        if every and "bounds" not in found:
            found |= _every(table, found["equilibria"][0], pure, clock)
    first: Equilibrium = found["equilibria"][0]
    maximin, minimax = pure_guarantees(table)
    solution = TableSolution(
        status="bounded" if "bounds" in found else first.status,
        value=None if "bounds" in found or first.regret else first.payoffs,
        estimate=approximate(first.payoffs[0]) if "bounds" in found or first.regret else None,
        notes=notes + found.pop("notes", ()),
        actions=table.actions,
        pure=pure,
        maximin=maximin,
        minimax=minimax,
        table=table,
        _eliminate=functools.partial(eliminations, table),
        **found,
    )
    if solution.status == "estimated":  # in every equilibrium a player gets their maximin or more
        most = Fraction(int(table.numerators[0].max()), table.denominator)
        solution = replace(solution, bounds=(maximin[0], most))
    if solution.complete is False and solution.notes[-1].endswith(CTRL_C):
        raise Interrupted(solution)
    return replace(solution, steps=tuple(working(table, solution))) if steps else solution


def _at(table: Table, cell: tuple[int, ...]) -> Equilibrium:
    strategies = tuple(unit(action, count).fractions() for action, count in zip(cell, table.shape))
    return Equilibrium(strategies, tuple(table.cell(player, *cell) for player in range(len(cell))))


def _zero_sum(table: Table, clock: Limits) -> dict[str, Any]:
    matrix = table.numerators[0]
    try:
        value, rows, columns = solve_zero_sum(matrix, clock)
    except Exhausted as limit:
        _, rows, columns = propose(matrix, clock.afresh().part(0.1))
        return {
            "method": "linear program in floats, with bounds from best replies",
            "equilibria": (assessed(table, (rows, columns)),),
            "bounds": tuple(end / table.denominator for end in guarantees(matrix, rows, columns)),
            "notes": (limit.advice,),
        }
    value /= table.denominator
    payoffs = value, table.cell(0, 0, 0) + table.cell(1, 0, 0) - value
    return {"method": "linear program", "equilibria": (Equilibrium((rows.fractions(), columns.fractions()), payoffs),)}


def _any_payoffs(table: Table, pure: tuple[tuple[int, ...], ...], clock: Limits) -> dict[str, Any]:
    if pure:
        return {"method": "best replies", "equilibria": (_at(table, pure[0]),)}
    try:
        mixes = lemke_howson(table.numerators[0], table.numerators[1], clock)
    except Exhausted as limit:
        raise LimitError(f"No equilibrium of this table was found yet. {limit.advice}") from None
    return {"method": "Lemke-Howson", "equilibria": (assessed(table, mixes),)}


def _every(table: Table, known: Equilibrium, pure: tuple[tuple[int, ...], ...], clock: Limits) -> dict[str, Any]:
    pairs, stopped = extreme_equilibria(table.numerators[0], table.numerators[1], table.constant_sum, clock)
    listed = [known, *(assessed(table, pair) for pair in pairs), *(_at(table, cell) for cell in pure if stopped)]
    _, *rest = {one.strategies: one for one in listed}.values()
    equilibria = (known, *sorted(rest, key=lambda one: one.strategies, reverse=True))
    return {
        "method": "vertex enumeration",
        "equilibria": equilibria,
        "complete": not stopped,
        "components": components([one.strategies for one in equilibria]),
        "notes": (f"The list of equilibria is incomplete. {stopped}",) if stopped else (),
    }


def _many_players(
    table: Table, pure: tuple[tuple[int, ...], ...], clock: Limits, pure_suffices: bool
) -> dict[str, Any]:
    listed = [_at(table, cell) for cell in pure]
    if listed and pure_suffices:
        return {"method": "best replies", "equilibria": tuple(listed)}
    mixed = mixed_equilibrium(table, 12 if pure else 300, clock)
    spread = max(Fraction(int(grid.max()) - int(grid.min()), table.denominator) for grid in table.numerators)
    if not pure or (mixed not in listed and mixed.regret <= spread / 10**9):
        listed.append(mixed)
    return {"method": "best replies, and a numerical search for a mix", "equilibria": tuple(listed)}
