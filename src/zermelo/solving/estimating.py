"""Joins a sampler's estimate to whatever has been proved of the value."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from zermelo.model.numbers import approximate
from zermelo.model.outcomes import Method
from zermelo.model.results import EngineName, GameSolution, noted
from zermelo.model.walk import Walk
from zermelo.solving.by_short_wins import with_its_win
from zermelo.solving.tasks import RulesTask

if TYPE_CHECKING:
    from zermelo.sampling.estimate import Estimate

Bounds = tuple[Fraction | None, Fraction | None]
_ALONE = "These players are not perfect, so best play may get much more. Only the bounds are proved."
_TOGETHER = "These players are not perfect, so the true value may lie far to either side. Only the bounds are proved."


def estimated(task: RulesTask, found: "Estimate", method: Method) -> GameSolution:
    """The estimate is kept within the proved bounds. Where those meet, the value is exact."""
    assert task.stop
    least, most = narrowest(list(_proved_bounds(task, found)))
    estimate = kept_within(found.mean, (least, most))

    alone = task.traits.players == 1 or (not task.traits.hidden and task.workspace.engine.seems_alone)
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

    value = (least, -least)[: task.traits.players]
    note = f"The value is proved, but the move is sampled. {task.stop.advice}"
    return replace(
        solution, status="exact", value=value, bounds=None, estimate=None, uncertainty=None, trend=None, notes=(note,)
    )


def narrowest(known: list[Bounds]) -> Bounds:
    least = max((end for end, _ in known if end is not None), default=None)
    most = min((end for _, end in known if end is not None), default=None)
    return least, most


def kept_within(estimate: float, bounds: Bounds) -> float:
    least, most = bounds
    if least is not None:
        estimate = max(estimate, approximate(least))
    if most is not None:
        estimate = min(estimate, approximate(most))
    return estimate


def with_engine(task: RulesTask, solution: GameSolution, name: EngineName, notes: tuple[str, ...]) -> GameSolution:
    """`engine` goes with `nodes`, so its name and notes are those of the exact method, from before any sampling."""
    engine = task.workspace.engine
    if engine.name != name:
        notes = (f"The sampler was interpreted, so slower, because of {engine.refusal}.",)
    return noted(replace(solution, engine=name), *notes)


def _proved_bounds(task: RulesTask, found: "Estimate") -> Iterator[Bounds]:
    from zermelo.engine.score_range import score_range

    yield task.proof.least, task.proof.most
    yield found.least, found.most
    if win := task.short_win:
        yield (None, -win.gain) if win.player else (win.gain, None)
    yield _hinted(task.walk)
    yield score_range(task.walk.rules)


def _hinted(walk: Walk) -> Bounds:
    rules = walk.rules
    with walk:
        if rules.hidden or not rules.bounded or not rules.moves(walk.state):
            return None, None
        least, most = (None if isinstance(end, float) else Fraction(end) for end in rules.bounds(walk.state))
    return least, most
