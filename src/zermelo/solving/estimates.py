"""What `solve` answers when the exact methods were cut short."""

import functools
from dataclasses import replace
from fractions import Fraction

from zermelo.engine.program import Engine, Program
from zermelo.hidden.mccfr import sampled_blindly
from zermelo.model.errors import Interrupted
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.results import GameSolution
from zermelo.model.rules import Walk
from zermelo.sampling.sampler import Estimate, sampled
from zermelo.search.prover import Proof

SAMPLING_SECONDS = 6.0  # at most, and where there is no clock
HURRIED_SECONDS = 0.2
NODES_A_SAMPLE = 10
_HONESTLY = (
    "The uncertainty is the sampling noise alone (95%). Sampled play is not best play, so the true value can lie "
    "further off; only the bounds are proved."
)


def estimated(engine: Engine | None, walk: Walk, limits: Limits, proof: Proof, why: BaseException) -> GameSolution:
    """Sample, and join the estimate to the bounds already proved. After Ctrl-C, sample only for a moment."""
    interrupted = isinstance(why, KeyboardInterrupt)
    method, found = _sampled(engine, walk, limits, interrupted)
    with walk:
        hinted = walk.rules.bounds(walk.state) if engine and walk.rules.bounded and walk.rules.moves(walk.state) else ()
    hint = [None if isinstance(end, float) else Fraction(end) for end in hinted] or [None, None]
    least = max((end for end in (proof.least, found.least, hint[0]) if end is not None), default=None)
    most = min((end for end in (proof.most, found.most, hint[1]) if end is not None), default=None)
    estimate = found.mean if least is None else max(found.mean, approximate(least))
    advice = getattr(why, "advice", "The search was stopped by Ctrl-C.")
    solution = GameSolution(
        status="estimated",
        method=method,
        notes=(advice, _HONESTLY, *found.notes),
        bounds=(least, most),
        estimate=estimate if most is None else min(estimate, approximate(most)),
        best_moves=found.best_moves,
        line=found.best_moves,
        strategy=found.strategy,
        nodes=proof.nodes,
        samples=found.samples,
        uncertainty=found.uncertainty,
        seed=limits.seed,
        policy=found.policy,
    )
    if least is not None and least == most:
        value, note = (least, -least)[: walk.rules.players], f"The value is proved, but the move is sampled. {advice}"
        solution = replace(
            solution, status="exact", value=value, bounds=None, estimate=None, uncertainty=None, notes=(note,)
        )
    if interrupted or found.interrupted:
        raise Interrupted(solution)
    return solution


def _sampled(engine: Engine | None, walk: Walk, limits: Limits, hurried: bool) -> tuple[str, Estimate]:
    samples = None if hurried else limits.budget and max(100, limits.budget // NODES_A_SAMPLE)
    if not samples:
        most = HURRIED_SECONDS if hurried else SAMPLING_SECONDS if engine or not limits.seconds else limits.seconds
        limits = replace(limits.afresh(), seconds=min(max(limits.left(), limits.seconds / 20), most))
    if not engine or (walk.rules.simultaneous and walk.rules.players != 2):
        return "outcome-sampling CFR", sampled_blindly(walk, limits, samples)
    work = functools.partial(sampled, walk=walk, limits=limits, samples=samples)
    # In a hurry there is no time to compile the sampler.
    return "Monte Carlo tree search", work(Program(walk.rules)) if hurried else engine.run(walk, work)
