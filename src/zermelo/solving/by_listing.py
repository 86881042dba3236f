"""The plan's steps that list every position, and then solve the list."""

from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.model.errors import InputError
from zermelo.model.limits import CTRL_C, Limits
from zermelo.model.outcomes import Outcome
from zermelo.model.results import GameSolution, TableSolution
from zermelo.model.table import Table
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.graph.positions import Graph
    from zermelo.graph.strong_components import Order
    from zermelo.graph.valuation import Valuation

LARGE = 5_000  # positions; from here on, bounds are made before exact fractions are tried


def list_all(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.listing import list_positions
    from zermelo.graph.strong_components import ordered

    before = task.proof.nodes

    def work(program: "Program") -> "Graph":
        task.proof.nodes = before  # the engine may start the work again
        return list_positions(program, task.walk, task.share(), task.proof)

    task.graph = graph = task.workspace.engine.run(task.walk, work)
    graph.rules = task.workspace.frozen_rules
    task.order = ordered(graph, _clock(task))
    traits = replace(
        task.traits,
        listed=True,
        chance=graph.has_chance,
        simultaneous=graph.has_tables,
        loops=bool(task.order.loops),
        constant_sum=graph.zero_sum,
        large=len(graph) >= LARGE,
    )
    return Outcome(traits=traits)


def refuse(task: RulesTask) -> Outcome[GameSolution]:
    raise InputError(
        f"{task.workspace.rules.name} has positions that repeat and payoffs that are not zero-sum between two players. "
        "No method here solves that kind of game; a turn limit in the state would make it one that can be."
    )


def subgames(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.subgame_perfect import Subgame

    return _read(task, Subgame(*_listing(task), _clock(task), _one_equilibrium))


def retrograde(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.retrograde import Retrograde

    return _read(task, Retrograde(_listing(task)[0], _clock(task)))


def induction(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.graph.induction import Induction

    return _read(task, Induction(*_listing(task), _clock(task)))


def bound(task: RulesTask, limits: Limits | None = None) -> Outcome[GameSolution]:
    from zermelo.graph.intervals import intervals
    from zermelo.graph.stochastic_loops import Bounded

    task.bounded = Bounded(*_listing(task), intervals(*_listing(task), limits or _clock(task)))
    return Outcome()


def prove_loops(task: RulesTask) -> Outcome[GameSolution]:
    assert task.bounded
    stop = task.bounded.make_exact(_clock(task))
    return Outcome(stop=stop) if stop else _read(task, task.bounded)


def bounds(task: RulesTask) -> Outcome[GameSolution]:
    assert task.stop
    if not task.traits.large and not task.traits.loops:
        bound(task, task.limits.hurried() if task.stop is CTRL_C else _clock(task).afresh())
    if task.bounded is None:
        return Outcome()
    task.bounded.notes += (task.stop.advice,)
    return _read(task, task.bounded)


def _listing(task: RulesTask) -> tuple["Graph", "Order"]:
    assert task.graph and task.order
    return task.graph, task.order


def _clock(task: RulesTask) -> Limits:
    """The budget counts the positions that are listed, and not the work on them."""
    return replace(task.share(), budget=None)


def _one_equilibrium(table: Table, limits: Limits) -> TableSolution:
    from zermelo.solving.table_solver import solve_part

    return solve_part(table, limits)


def _read(task: RulesTask, valuation: "Valuation") -> Outcome[GameSolution]:
    from zermelo.graph.answers import ListedAnswers, working

    engine = task.workspace.engine
    answers = ListedAnswers(valuation, task.method, engine.name, engine.notes)
    with task.walk:
        solution = answers.described(0, task.detail)
        if task.steps:
            solution = replace(solution, steps=tuple(working(valuation, _listing(task)[1])))
    return Outcome(solution, answers=answers)
