"""The plan's steps for hidden information. They start from the start: players do not know where they are later."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import CTRL_C, Cause, Stop
from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Outcome
from zermelo.model.policy import Choice
from zermelo.model.results import GameSolution
from zermelo.model.walk import Walk
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.hidden.sequence_form import SequenceForm
    from zermelo.sampling.players import Decider

EMPTY_THREATS = "These are Nash equilibria of the whole game; they may rest on threats that nobody would carry out."


def unfold(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.engine.rehearsal import check_repeatable
    from zermelo.hidden.sequence_form import sequence_form

    check_repeatable(task.workspace.rules)
    task.workspace.form = form = sequence_form(Walk(task.workspace.rules), task.share(0.5), task.proof)
    return Outcome(traits=replace(task.traits, listed=True, constant_sum=form.constant_sum))


def program(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.hidden.sequence_program import fits, value_and_plans

    form = _form(task)
    if not fits(form, task.limits):
        return Outcome(stop=Stop(Cause.SIZE, "The tree is past the size of an exact program."))
    value, plans = value_and_plans(form, task.share(0.8))
    (total,) = form.totals
    whole = GameSolution(status="exact", method=task.method.value, value=(value, total - value))
    return by_sight(task, whole, form.choices(plans))


def reduced(task: RulesTask) -> Outcome[GameSolution]:
    import numpy as np

    from zermelo.hidden.reduced_table import reduced_table
    from zermelo.solving.table_solver import solve_part

    table, uses = reduced_table(_form(task))
    solved = solve_part(table, task.limits, task.steps)
    whole = GameSolution(
        status=solved.status,
        method=f"{task.method.value}, by {solved.method}",
        notes=(*solved.notes, EMPTY_THREATS),
        value=solved.value and solved.value[: len(uses)],
        bounds=solved.bounds,
        estimate=solved.estimate,
        actions=solved.actions,
        equilibria=solved.equilibria,
        steps=solved.steps,
    )
    plans = [np.array(mix, object) @ use for mix, use in zip(solved.equilibria[0].strategies, uses)]
    return by_sight(task, whole, _form(task).choices(plans))


def regret(task: RulesTask) -> Outcome[GameSolution]:
    from zermelo.hidden.cfr import minimize_regret

    assert task.stop
    found = minimize_regret(_form(task), task.limits.hurried() if task.stop is CTRL_C else task.limits)
    whole = GameSolution(
        status="bounded",
        method=task.method.value,
        notes=(task.stop.advice,),
        bounds=(found.least, found.most),
        estimate=approximate((found.least + found.most) / 2),
        samples=found.rounds,
    )
    return by_sight(task, whole, _form(task).choices(found.plans))


def by_sight(
    task: RulesTask, whole: GameSolution, choices: dict[Any, Choice], learnt: "Decider | None" = None
) -> Outcome[GameSolution]:
    from zermelo.hidden.sights import SightAnswers

    answers = SightAnswers(task.workspace.frozen_rules, replace(whole, nodes=task.proof.nodes), choices, learnt)
    return Outcome(answers.at(task.walk, task.detail), answers=answers)


def _form(task: RulesTask) -> "SequenceForm":
    assert task.workspace.form
    return task.workspace.form
