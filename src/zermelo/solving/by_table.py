"""The plan's steps for a payoff table."""

from typing import Any

from zermelo.model.limits import CTRL_C
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Equilibrium, TableSolution, noted
from zermelo.solving.tasks import TableTask


def _found(task: TableTask, equilibria: list[Equilibrium], bounds: Any = None) -> TableSolution:
    from zermelo.tables.equilibria import solution_of

    return solution_of(task.table, task.pure, task.method, equilibria, bounds)


def program(task: TableTask) -> Outcome[TableSolution]:
    from zermelo.tables.equilibria import by_program

    return Outcome(_found(task, [by_program(task.table, task.limits)]))


def best_replies(task: TableTask) -> Outcome[TableSolution]:
    from zermelo.tables.equilibria import at_cells

    cells = _best_first(task)
    if task.traits.players == 2:
        return Outcome(_found(task, at_cells(task.table, cells[:1])))
    return Outcome(_found(task, at_cells(task.table, cells))) if task.one_suffices else Outcome()


def _best_first(task: TableTask) -> Any:
    """The pure equilibria. Where all players are paid alike, the best comes first."""
    first, *others = task.table.numerators
    if not all((grid == first).all() for grid in others):
        return task.pure
    return task.pure[(-first[tuple(task.pure.T)]).argsort(kind="stable")]


def lemke_howson(task: TableTask) -> Outcome[TableSolution]:
    from zermelo.tables.equilibria import by_lemke_howson

    return Outcome(_found(task, [by_lemke_howson(task.table, task.limits)]))


def numerical_search(task: TableTask) -> Outcome[TableSolution]:
    from zermelo.tables.equilibria import by_numerical_search

    return Outcome(_found(task, by_numerical_search(task.table, _best_first(task), task.limits)))


def floats(task: TableTask) -> Outcome[TableSolution]:
    from zermelo.tables.equilibria import by_floats

    assert task.stop
    limits = task.limits.hurried() if task.stop is CTRL_C else task.limits.afresh().part(0.1)
    mixes, bounds = by_floats(task.table, limits)
    return Outcome(noted(_found(task, [mixes], bounds), task.stop.advice))
