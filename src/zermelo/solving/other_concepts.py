"""A table's correlated, evolutionarily stable and logit equilibria, as solutions."""

import functools
import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np

from zermelo.model.limits import Exhausted, Limits, Stop, attempted
from zermelo.model.numbers import approximate, brief, rounded
from zermelo.model.outcomes import Method, Outcome
from zermelo.model.own_words import side_names
from zermelo.model.results import Advice, Equilibrium, TableSolution, noted
from zermelo.model.table import Table
from zermelo.solving.delivery import delivered
from zermelo.solving.table_solver import table_outcome
from zermelo.tables import working
from zermelo.tables.correlated import Draw, Polytope
from zermelo.tables.equilibria import by_program, described, headed
from zermelo.tables.profiles import assessed, own_first, pure_equilibria
from zermelo.tables.quantal import quantal_response
from zermelo.tables.stability import Candidate, candidates, symmetric

_FOR_THE_BEST, _FOR_AN_END = 0.85, 0.25  # of the time that is left
_LIMIT = "That the branch ends at this equilibrium was found in floats."


def solve_by_concept(
    table: Table, concept: str, rationality: Fraction | None, limits: Limits, steps: bool
) -> TableSolution:
    unfinished = f"No {concept} equilibrium of this table was found yet."
    with limits.ctrl_c:
        try:
            if concept == "quantal":
                outcome = _quantal(table, rationality, limits, steps)
            elif concept == "stable":
                outcome = _stable(table, limits, steps)
            else:
                outcome = _correlated(table, limits, steps)
        except Exhausted as limit:
            outcome = Outcome(stop=limit.stop)
        return delivered(outcome, limits, unfinished)


def _correlated(table: Table, limits: Limits, steps: bool) -> Outcome[TableSolution]:
    if table.constant_sum:  # then every correlated equilibrium pays the value, so the players may as well mix apart
        solution = _with_draw(table, _apart(by_program(table, limits)), steps)
        return Outcome(replace(solution, ranges=tuple((paid, paid) for paid in solution.value or ())))
    draw = attempted(Polytope(table, limits.part(_FOR_THE_BEST)).best, np.sum(table.numerators, axis=0))
    if isinstance(draw, Stop):
        return Outcome(_by_a_nash_equilibrium(table, limits, draw), draw)
    return _ranged(_with_draw(table, draw, steps), limits)


def _with_draw(table: Table, draw: Draw, steps: bool) -> TableSolution:
    cells = (tuple(map(int, np.unravel_index(number, table.shape))) for number in draw.shares)
    advice = tuple(
        Advice(tuple(names[action] for names, action in zip(table.actions, cell)), share, cell)
        for cell, share in zip(cells, draw.shares.values())
    )
    return replace(
        described(table, pure_equilibria(table), Method.CORRELATED),
        concept="correlated",
        value=tuple(draw.mean(grid, table.denominator) for grid in table.numerators),
        distribution=advice,
        steps=tuple(working.of_advice(table, advice)) if steps else (),
    )


def _by_a_nash_equilibrium(table: Table, limits: Limits, stop: Stop) -> TableSolution | None:
    """It is correlated too, though not the best."""
    nash = table_outcome(table, limits, one_suffices=True).solution
    if nash is None or nash.value is None:
        return None
    most = Fraction(int(np.sum(table.numerators, axis=0).max()), table.denominator)
    note = f"The greatest total is from {brief(sum(nash.value))}, which this pays, to {brief(most)}. {stop.advice}"
    solution = _with_draw(table, _apart(nash.equilibria[0]), steps=False)
    return noted(replace(solution, status="estimated", value=None, estimate=approximate(nash.value[0])), note)


def _ranged(solution: TableSolution, limits: Limits) -> Outcome[TableSolution]:
    """A player's least can need thousands of cells, so each end has only a part of the time."""
    table, players = solution.table, range(len(solution.actions))
    stop = None
    ends: dict[tuple[int, int], Fraction] = {}
    for sign, player in itertools.product((1, -1), players):
        grid = table.numerators[player]
        own = limits.rest().part(_FOR_AN_END)
        draw = attempted(Polytope(table, own).best, sign * grid)
        if isinstance(draw, Stop):
            stop = draw
        else:
            ends[player, sign] = draw.mean(grid, table.denominator)

    notes = [f"Some ends of the ranges were not found. {stop.advice}"] if stop else []
    for player, name in enumerate(side_names(table)):
        if (player, -1) not in ends and not isinstance(floor := attempted(_guarantee, table, player, limits), Stop):
            notes.append(f"{name}'s least is no lower than {brief(floor)}, which {name} can make sure of by mixing.")
    ranges = tuple((ends.get((player, -1)), ends.get((player, 1))) for player in players)
    return Outcome(noted(replace(solution, ranges=ranges), *notes), stop)


def _guarantee(table: Table, player: int, limits: Limits) -> Fraction:
    return by_program(Table(own_first(table, player)).over(table.denominator), limits).payoffs[0]


def _apart(equilibrium: Equilibrium) -> Draw:
    shares = functools.reduce(np.outer, (np.array(mix, object) for mix in equilibrium.strategies)).ravel()
    return Draw({cell: shares[cell] for cell in np.flatnonzero(shares).tolist()})


def _stable(table: Table, limits: Limits, steps: bool) -> Outcome[TableSolution]:
    table = symmetric(table)
    met: list[Candidate] = []
    stop = attempted(met.extend, candidates(table.numerators[0], limits))
    solution = replace(described(table, pure_equilibria(table), Method.STABLE), concept="stable", complete=not stop)
    if stable := [assessed(table, [one.mix, one.mix]) for one in met if one.is_stable]:
        solution = headed(solution, stable)
    elif stop:
        return Outcome(stop=stop)
    if stop:
        solution = noted(solution, f"The list is incomplete. {stop.advice}")
    return Outcome(replace(solution, steps=tuple(working.of_stability(table)) if steps else ()), stop)


def _quantal(table: Table, rationality: Fraction | None, limits: Limits, steps: bool) -> Outcome[TableSolution]:
    found, branch, fork = quantal_response(table, rationality, limits)
    solution = replace(described(table, pure_equilibria(table), Method.LOGIT), concept="quantal", branch=branch)
    if rationality is None:
        note = _LIMIT
        if found.regret:
            note = (
                f"The branch was followed to a rationality of {branch[-1][0]:.2g}, where nobody gains more than about "
                f"{rounded(found.regret, '.2g')} by deviating."
            )
        solution = replace(headed(solution, [found]), notes=(*solution.notes, note))
    else:
        solution = replace(
            solution,
            status="estimated",
            estimate=approximate(found.payoffs[0]),
            equilibria=(replace(found, status="estimated"),),
            rationality=rationality,
        )
    if fork is not None:
        note = (
            f"Another branch crosses this one, as far as floats can tell, at a rationality of about {fork:.2g}. It was "
            "followed straight on."
        )
        solution = noted(solution, note)
    return Outcome(replace(solution, steps=tuple(working.of_responses(table, solution)) if steps else ()))
