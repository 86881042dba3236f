"""The plan's last steps, for when there is no time to learn; and how any estimate is joined to the proved bounds."""

import functools
import math
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from zermelo.model.limits import CTRL_C, TOO_EXTREME, Exhausted, Limits
from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Method, Outcome
from zermelo.model.policy import Policy
from zermelo.model.results import GameSolution
from zermelo.model.walk import Walk
from zermelo.solving.by_short_wins import with_its_win
from zermelo.solving.by_tree import by_sight
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.sampling.estimate import Estimate

SAMPLING_SECONDS = 6.0  # at most, and where there is no clock
NODES_A_SAMPLE = 10
_ALONE = "These players are not perfect, so best play may get much more. Only the bounds are proved."
_TOGETHER = "These players are not perfect, so the true value may lie far to either side. Only the bounds are proved."


def tree_searched(task: RulesTask) -> "Estimate":
    from zermelo.engine.program import Program
    from zermelo.sampling.sampler import sampled

    limits, samples = _allowance(task, min(SAMPLING_SECONDS, task.limits.seconds / 10 or math.inf))
    work = functools.partial(sampled, walk=task.walk, limits=limits, samples=samples)
    # In a hurry there is no time to compile the sampler.
    return work(Program(task.walk.rules)) if task.stop is CTRL_C else task.workspace.engine.run(task.walk, work)


def tree_search(task: RulesTask) -> Outcome[GameSolution]:
    make_ready(task)
    engine = task.workspace.engine
    name, notes = engine.name, engine.notes  # `engine` goes with `nodes`, so it describes the exact method
    found = tree_searched(task)
    if engine.name != name:
        notes = (f"The sampler was interpreted, so slower, because of {engine.refusal}.",)
    solution = estimated(task, found, task.method)
    return Outcome(replace(solution, engine=name, notes=solution.notes + notes))


def blind_play(task: RulesTask) -> Outcome[GameSolution]:
    """With hidden information its play is learnt for the whole game; otherwise from the position on."""
    from zermelo.hidden.mccfr import sampled_blindly
    from zermelo.hidden.sights import SightAnswers

    make_ready(task)
    workspace, hidden = task.workspace, task.traits.hidden
    longest = task.limits.seconds if hidden and task.limits.seconds else SAMPLING_SECONDS
    found = sampled_blindly(Walk(workspace.rules) if hidden else task.walk, *_allowance(task, longest))
    solution = estimated(task, found, task.method)
    if hidden:
        return by_sight(task, solution, found.policy or {})
    solution = replace(solution, engine=workspace.engine.name, notes=solution.notes + workspace.engine.notes)
    return Outcome(replace(solution, policy=Policy(SightAnswers(workspace.frozen_rules, solution, found.policy or {}))))


def make_ready(task: RulesTask) -> None:
    """Free the exact methods' tables and lists before the sampler takes its own, and stop if it can do nothing."""
    assert task.stop
    if task.workspace.engine.has_extreme_scores:
        raise Exhausted(task.stop if task.stop is CTRL_C else task.stop.with_note(TOO_EXTREME))
    task.workspace.prover = task.workspace.tree = task.graph = task.order = task.bounded = None


def _allowance(task: RulesTask, longest: float) -> tuple[Limits, int | None]:
    """The sampler's limits, and with a budget, its number of games."""
    limits = task.limits
    if task.stop is CTRL_C:
        return limits.hurried(), None
    if limits.budget:
        return limits, max(100, limits.budget // NODES_A_SAMPLE)
    return replace(limits.afresh(), seconds=min(max(limits.left(), limits.seconds / 20), longest)), None


def estimated(task: RulesTask, found: "Estimate", method: Method) -> GameSolution:
    from zermelo.engine.score_range import score_range

    assert task.stop
    win = task.short_win
    known = (
        (task.proof.least, task.proof.most),
        (found.least, found.most),
        (None, None) if not win else (None, -win.gain) if win.player else (win.gain, None),
        _hinted(task.walk),
        score_range(task.walk.rules),
    )
    least = max((end for end, _ in known if end is not None), default=None)
    most = min((end for _, end in known if end is not None), default=None)
    alone = task.traits.players == 1 or (not task.traits.hidden and task.workspace.engine.seems_alone)
    estimate = found.mean if least is None else max(found.mean, approximate(least))
    estimate = estimate if most is None else min(estimate, approximate(most))
    notes = [task.stop.advice, _ALONE if alone else _TOGETHER, *found.notes]
    if not math.isclose(estimate, found.mean, abs_tol=1e-9):
        notes.append(f"The games averaged {found.mean + 0.0:.3g}, so the estimate is the nearest of the bounds.")
    solution = GameSolution(
        status="estimated",
        method=method.value,
        notes=tuple(notes),
        bounds=(least, most),
        estimate=estimate,
        best_moves=found.best_moves,
        line=found.best_moves,
        strategy=found.strategy,
        samples=found.samples,
        uncertainty=found.uncertainty,
        seed=task.limits.seed,
        trend=found.trend,
        alone=alone,
    )
    if least is None or least != most:
        return with_its_win(task, solution)
    value, note = (
        (least, -least)[: task.traits.players],
        f"The value is proved, but the move is sampled. {task.stop.advice}",
    )
    return replace(
        solution, status="exact", value=value, bounds=None, estimate=None, uncertainty=None, trend=None, notes=(note,)
    )


def _hinted(walk: Walk) -> list[Fraction | None]:
    rules = walk.rules
    with walk:
        if rules.hidden or not rules.bounded or not rules.moves(walk.state):
            return [None, None]
        return [None if isinstance(end, float) else Fraction(end) for end in rules.bounds(walk.state)]
