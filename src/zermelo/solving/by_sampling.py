"""The plan's last steps, for when there is no time to learn."""

import functools
import math
from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.model.limits import CTRL_C, TOO_EXTREME, Exhausted, Limits
from zermelo.model.outcomes import Outcome
from zermelo.model.policy import Policy
from zermelo.model.results import GameSolution
from zermelo.model.walk import Walk
from zermelo.solving.by_tree import by_sight
from zermelo.solving.estimating import estimated, with_engine
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.sampling.estimate import Estimate

SAMPLING_SECONDS = 6.0  # at most, and where there is no clock
NODES_A_SAMPLE = 10


def tree_searched(task: RulesTask) -> "Estimate":
    from zermelo.engine.program import Program
    from zermelo.sampling.sampler import sampled

    limits, samples = _allowance(task, min(SAMPLING_SECONDS, task.limits.seconds / 10 or math.inf))
    work = functools.partial(sampled, walk=task.walk, limits=limits, samples=samples)
    # In a hurry there is no time to compile the sampler.
    return work(Program(task.walk.rules)) if task.stop is CTRL_C else task.workspace.engine.run(task.walk, work)


def tree_search(task: RulesTask) -> Outcome[GameSolution]:
    make_ready(task)
    name, notes = task.workspace.engine.name, task.workspace.engine.notes
    solution = estimated(task, tree_searched(task), task.method)
    return Outcome(with_engine(task, solution, name, notes))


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
    solution = with_engine(task, solution, workspace.engine.name, workspace.engine.notes)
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
