"""Each method's equilibria of a table, as a solution."""

import functools
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from zermelo.model.errors import listed as listed_briefly
from zermelo.model.limits import Limits, Stop, amended
from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Method
from zermelo.model.results import Equilibrium, Span, TableSolution, noted
from zermelo.model.table import Table
from zermelo.tables.bimatrix import components, extreme_equilibria, lemke_howson
from zermelo.tables.dominance import eliminations
from zermelo.tables.many_players import mixed_equilibrium
from zermelo.tables.profiles import assessed, pure_guarantees
from zermelo.tables.zero_sum import guarantees, propose, solve_zero_sum, unit

if TYPE_CHECKING:
    from zermelo.tables.supports import Census

MAX_PURE = 10_000
_SOME = (
    "With more than two players, every pure equilibrium is listed, but at most one mixed one. There may be more, even "
    "infinitely many; --all looks for them."
)
_MOST_NAMED = 4  # supports
_NEAR = Fraction(1, 10**6)


def described(table: Table, pure: Any, method: Method) -> TableSolution:
    """What every solution says of its table. `pure` has every pure equilibrium's cell."""
    maximin, minimax = pure_guarantees(table)
    notes = table.source.notes
    if len(pure) > MAX_PURE:
        notes += (f"Only the first {MAX_PURE:,} of {len(pure):,} pure equilibria are listed.",)
    return TableSolution(
        status="exact",
        method=method.value,
        notes=notes,
        actions=table.actions,
        equilibria=(),
        pure=tuple(map(tuple, pure[:MAX_PURE].tolist())),
        maximin=maximin,
        minimax=minimax,
        reading=table.source.reading,
        table=table,
        _eliminate=functools.partial(eliminations, table),
    )


def solution_of(
    table: Table, pure: Any, method: Method, equilibria: list[Equilibrium], bounds: Span | None = None
) -> TableSolution:
    solution = headed(described(table, pure, method), equilibria, bounds)
    if len(table.shape) > 2 and len(equilibria) > 1:
        return noted(solution, _SOME)
    return solution


def headed(solution: TableSolution, equilibria: list[Equilibrium], bounds: Span | None = None) -> TableSolution:
    """The first of `equilibria` is the headline."""
    first, table = equilibria[0], solution.table
    status = "bounded" if bounds else first.status
    estimate = sum(bounds) / Fraction(2) if bounds else first.payoffs[0]
    grid = table.numerators[0]
    if status == "estimated":  # in every equilibrium a player gets their maximin or more
        bounds = solution.maximin[0], Fraction(int(grid.max()), table.denominator)
    elif first.intervals:
        doubt = sum(most - least for side in first.intervals for least, most in side)
        doubt *= Fraction(int(grid.max()) - int(grid.min()), table.denominator)
        bounds = first.payoffs[0] - doubt, first.payoffs[0] + doubt
    return amended(
        solution,
        status=status,
        value=None if bounds else first.payoffs,
        bounds=bounds,
        estimate=approximate(estimate) if bounds else None,
        equilibria=tuple(equilibria),
    )


def at_cells(table: Table, cells: Any) -> list[Equilibrium]:
    found = []
    for cell in np.asarray(cells[:MAX_PURE]).tolist():
        strategies = tuple(unit(action, count).fractions() for action, count in zip(cell, table.shape))
        found.append(Equilibrium(strategies, tuple(table.cell(player, *cell) for player in range(len(cell)))))
    return found


def by_program(table: Table, clock: Limits) -> Equilibrium:
    value, rows, columns = solve_zero_sum(table.numerators[0], clock)
    value /= table.denominator
    total = table.cell(0, 0, 0) + table.cell(1, 0, 0)
    return Equilibrium((rows.fractions(), columns.fractions()), (value, total - value))


def by_floats(table: Table, clock: Limits) -> tuple[Equilibrium, tuple[Fraction, Fraction]]:
    """Rough mixes for a constant-sum table, and the bounds that they prove."""
    _, rows, columns = propose(table.numerators[0], clock)
    least, most = guarantees(table.numerators[0], rows, columns)
    return assessed(table, (rows, columns)), (least / table.denominator, most / table.denominator)


def by_lemke_howson(table: Table, clock: Limits) -> Equilibrium:
    return assessed(table, lemke_howson(table.numerators[0], table.numerators[1], clock))


def by_numerical_search(table: Table, pure: Any, clock: Limits) -> list[Equilibrium]:
    """The pure equilibria; and a mixed one if there is no other, or if one is found closely enough."""
    listed = at_cells(table, pure)
    mixed = mixed_equilibrium(table, 12 if listed else 300, clock)
    spread = max(Fraction(int(grid.max()) - int(grid.min()), table.denominator) for grid in table.numerators)
    if not listed or (mixed not in listed and mixed.regret <= spread / 10**9):
        listed.append(mixed)
    return listed


def with_every_equilibrium(solution: TableSolution, clock: Limits) -> tuple[TableSolution, Stop | None]:
    """Adds to the list, and leaves the headline first."""
    table, known = solution.table, solution.equilibria[0]
    if len(table.shape) > 2:
        return _with_every_support(solution, clock)
    if solution.status == "bounded":
        return solution, None

    pairs, stop = extreme_equilibria(table.numerators[0], table.numerators[1], table.constant_sum, clock)
    listed = [known, *(assessed(table, pair) for pair in pairs)]
    if stop:
        listed += at_cells(table, solution.pure)
    _, *rest = {one.strategies: one for one in listed}.values()
    equilibria = (known, *sorted(rest, key=lambda one: one.strategies, reverse=True))
    solution = replace(
        solution,
        method=Method.VERTICES.value,
        equilibria=equilibria,
        complete=not stop,
        components=components([one.strategies for one in equilibria]),
    )
    if stop:
        solution = noted(solution, _cut_short(stop))
    return solution, stop


def _cut_short(stop: Stop) -> str:
    return f"The list of equilibria is incomplete. {stop.advice}"


def _with_every_support(solution: TableSolution, clock: Limits) -> tuple[TableSolution, Stop | None]:
    from zermelo.tables.supports import census

    table = solution.table
    found = census(table, clock)
    is_whole = not found.stop and not found.unsettled
    listed = _with_the_known([*at_cells(table, solution.pure), *found.equilibria], solution, is_whole)

    notes = [note for note in solution.notes if note != _SOME]
    if any(one.intervals for one in listed):
        notes.append("The shares of a bounded equilibrium are not short fractions. --json has proved `intervals`.")
    if found.unsettled:
        notes.append(_where_unsettled(table, found))
    if found.stop:
        notes.append(_cut_short(found.stop))

    method = Method.SUPPORTS.value if found.tried else solution.method
    complete = is_whole and len(solution.pure) < MAX_PURE
    return headed(amended(solution, method=method, notes=tuple(notes), complete=complete), listed), found.stop


def _with_the_known(listed: list[Equilibrium], solution: TableSolution, is_whole: bool) -> list[Equilibrium]:
    """The headline goes first. What was known and is not on the list is kept, unless the list is whole."""
    headline = solution.equilibria[0]
    for known in reversed([headline, *solution.equilibria[len(solution.pure) :]]):
        twin = next((one for one in listed if _are_near(one, known)), None)
        if twin is None and is_whole:
            continue
        if known is headline:
            listed = [twin or known, *(one for one in listed if one is not twin)]
        elif twin is None:
            listed = [*listed, known]
    return listed


def _where_unsettled(table: Table, found: "Census") -> str:
    names = []
    for support in found.unsettled:
        sides = (" or ".join(side[action] for action in used) for side, used in zip(table.actions, support))
        names.append(f"({', '.join(sides)})")
    return (
        "The list is incomplete: there may be more equilibria, even infinitely many, where the players use "
        f"{listed_briefly(names, _MOST_NAMED)}."
    )


def _are_near(one: Equilibrium, other: Equilibrium) -> bool:
    if not one.regret and not other.regret:
        return one.strategies == other.strategies
    return all(
        abs(mine - theirs) < _NEAR for pair in zip(one.strategies, other.strategies) for mine, theirs in zip(*pair)
    )
