"""Puts a payoff table to the plan."""

from dataclasses import replace

from zermelo.model.limits import Exhausted, Limits
from zermelo.model.outcomes import Outcome, Traits
from zermelo.model.results import TableSolution
from zermelo.model.table import Table
from zermelo.solving.delivery import delivered
from zermelo.solving.plan import follow
from zermelo.solving.tasks import TableTask
from zermelo.tables.equilibria import with_every_equilibrium
from zermelo.tables.profiles import pure_equilibria
from zermelo.tables.working import working

UNFINISHED = "No equilibrium of this table was found yet."


def table_outcome(
    table: Table, limits: Limits, every: bool = False, steps: bool = False, one_suffices: bool = False
) -> Outcome[TableSolution]:
    pure = pure_equilibria(table)
    traits = Traits(len(table.shape), table=True, constant_sum=table.constant_sum, pure=len(pure) > 0)
    outcome = follow(TableTask(limits=limits, traits=traits, table=table, pure=pure, one_suffices=one_suffices))
    solution, stop = outcome.solution, None
    if solution and every:
        solution, stop = with_every_equilibrium(solution, limits)
    if solution and steps:
        solution = replace(solution, steps=tuple(working(table, solution)))
    return outcome._replace(solution=solution, stop=stop or outcome.stop)


def solve_table(table: Table, limits: Limits, every: bool = False, steps: bool = False) -> TableSolution:
    with limits.ctrl_c:
        return delivered(table_outcome(table, limits, every, steps), limits, UNFINISHED)


def solve_part(table: Table, limits: Limits, steps: bool = False) -> TableSolution:
    """One equilibrium of a table that is part of a larger game."""
    outcome = table_outcome(table, limits, steps=steps, one_suffices=True)
    if outcome.solution is None:
        assert outcome.stop
        raise Exhausted(outcome.stop, UNFINISHED)
    return outcome.solution
