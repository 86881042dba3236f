"""The plan's steps that solve every position of a large game with no loops, depth first."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.model.limits import CTRL_C, Cause, Exhausted, Limits, Stop
from zermelo.model.outcomes import Method, Outcome
from zermelo.model.results import GameSolution
from zermelo.solving.tasks import RulesTask
from zermelo.solving.whole_states import give_whole_states

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.graph.depth_first import DepthFirst
    from zermelo.graph.ledger import LedgerAnswers

_A_POSITION, _A_MOVE = 100, 12  # bytes, in a listing with exact values
_SLOWER = 3  # that listing, beside the descent
_TOO_MANY = Stop(
    Cause.SIZE, "Exact fractions need a list of every move, for which there was not the time or the memory."
)


def descend(task: RulesTask) -> Outcome[GameSolution]:
    """With chance it proves bounds, and lets the plan go on to exact values only if those are within the limits."""
    from zermelo.graph import descent

    before, began, limits = task.proof.nodes, time.monotonic(), task.share()
    solver, status = _descended(task, limits, with_chance=True)
    if solver is None or status != descent.DONE:
        loops, simultaneous = status == descent.REPEATED, status == descent.MET_TOGETHER
        return Outcome(traits=replace(task.traits, loops=loops, simultaneous=simultaneous))

    traits = replace(task.traits, chance=solver.form is descent.BOUNDS, constant_sum=True, large=True)
    task.descended = _answers(task, solver)
    if not traits.chance:
        return bounds(task)._replace(traits=traits)
    memory = _A_POSITION * task.proof.positions + _A_MOVE * solver.moves
    is_within_reach = memory < limits.memory and _SLOWER * (time.monotonic() - began) < limits.left()
    if is_within_reach and not solver.forgot:
        task.proof.nodes = before
        return Outcome(traits=traits)
    task.stop = _TOO_MANY
    return bounds(task)._replace(traits=traits, stop=_TOO_MANY)


def in_place_of_search(task: RulesTask) -> Outcome[GameSolution]:
    """If every position is too much for half of the time or for the memory, the search gets the rest."""
    from zermelo.graph import descent

    try:
        solver, status = _descended(task, task.share().part(0.5), with_chance=False)
    except Exhausted as limit:
        if limit.stop is CTRL_C:
            raise
        return Outcome()
    if solver is None or status != descent.DONE:
        return Outcome()
    task.descended = _answers(task, solver)
    return bounds(task)


def _descended(task: RulesTask, limits: Limits, with_chance: bool) -> "tuple[DepthFirst | None, int | None]":
    """The solver, and the kernel's status. Interpreted rules get neither."""
    from zermelo.engine.program import Compiled
    from zermelo.graph import descent
    from zermelo.graph.depth_first import DepthFirst

    before = task.proof.nodes
    wider = {descent.TOO_FAR: descent.LONG}
    if with_chance:
        wider[descent.MET_CHANCE] = descent.BOUNDS

    def work(program: "Program") -> "tuple[DepthFirst | None, int | None]":
        if not isinstance(program, Compiled):
            return None, None
        task.proof.nodes = before
        form = DepthFirst.form_for(program, task.traits.chance)
        while True:
            solver = DepthFirst(program, form, limits, may_forget=not task.whole)
            status = solver.solve(task.walk, limits, task.proof)
            if status not in wider:
                return solver, status
            form = wider[status]

    solver, status = task.workspace.engine.run(task.walk, work)
    if solver and status == descent.DONE and not solver.forgot:  # a position that two threads were at counts once
        task.proof.nodes = before + task.proof.positions
    return solver, status


def bounds(task: RulesTask) -> Outcome[GameSolution]:
    if task.descended is None:
        return Outcome()
    if task.stop:
        model = task.descended.model
        task.descended.model = replace(model, notes=(task.stop.advice, *model.notes))
    return Outcome(task.descended.at(task.walk, task.detail), answers=task.descended)


def _answers(task: RulesTask, solver: "DepthFirst") -> "LedgerAnswers":
    from zermelo.graph.descent import BOUNDS
    from zermelo.graph.ledger import LedgerAnswers
    from zermelo.solving.forgetful import ForgetfulLedger

    rules, engine = task.workspace.frozen_rules, task.workspace.engine
    ledger = ForgetfulLedger(solver, rules, task.limits) if solver.forgot else solver.ledger()
    method = Method.DEPTH_FIRST.value + (", with rounding outward" if solver.form is BOUNDS else "")
    model = GameSolution(status="exact", method=method, nodes=task.proof.nodes, engine=engine.name)
    answers = LedgerAnswers(ledger, rules, task.walk.state, model)
    give_whole_states(answers, ledger.totals, task.walk.state, task.limits)
    return answers
