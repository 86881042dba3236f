"""What `solve` answers when the exact methods were cut short."""

from dataclasses import replace

from zermelo.model.errors import Interrupted
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.results import GameSolution
from zermelo.model.rules import Walk
from zermelo.native.program import Engine
from zermelo.search.proving import Proof

SAMPLING_SECONDS = 6.0  # at most, and where there is no clock
NODES_A_SAMPLE = 10
_HONESTLY = (
    "The uncertainty is the sampling noise alone (95%). Sampled play is not best play, so the true value can lie "
    "further off; only the bounds are proved."
)


def estimated(engine: Engine | None, walk: Walk, limits: Limits, proof: Proof, why: BaseException) -> GameSolution:
    """Sample, and join the estimate to the bounds already proved. After Ctrl-C, say at once what is known."""
    from zermelo.search.blind import sampled_blindly
    from zermelo.search.sampling import sampled

    if isinstance(why, KeyboardInterrupt):
        ends = [approximate(end) for end in (proof.least, proof.most) if end is not None]
        known = GameSolution(
            status="bounded", method="stopped by Ctrl-C", bounds=(proof.least, proof.most), nodes=proof.nodes
        )
        if proof.exact and proof.least is not None:
            raise Interrupted(replace(known, status="exact", value=(proof.least, -proof.least), bounds=None))
        raise Interrupted(replace(known, estimate=sum(ends) / 2 if len(ends) == 2 else None))
    samples = limits.budget and max(100, limits.budget // NODES_A_SAMPLE)
    if not samples:
        most = SAMPLING_SECONDS if engine or not limits.seconds else limits.seconds
        limits = replace(limits.afresh(), seconds=min(max(limits.left(), limits.seconds / 20), most))
    if engine and not (walk.rules.simultaneous and walk.rules.players != 2):
        method, found = (
            "Monte Carlo tree search",
            engine.run(walk, lambda program: sampled(program, walk, limits, samples)),
        )
    else:
        method, found = "outcome-sampling CFR", sampled_blindly(walk, limits, samples)
    least = max((end for end in (proof.least, found.least) if end is not None), default=None)
    most_ = min((end for end in (proof.most, found.most) if end is not None), default=None)
    estimate = found.mean if least is None else max(found.mean, approximate(least))
    solution = GameSolution(
        status="estimated",
        method=method,
        notes=(getattr(why, "advice", ""), _HONESTLY, *found.notes),
        bounds=(least, most_),
        estimate=estimate if most_ is None else min(estimate, approximate(most_)),
        best_moves=found.best_moves,
        line=found.best_moves,
        strategy=found.strategy,
        nodes=proof.nodes,
        samples=found.samples,
        uncertainty=found.uncertainty,
        seed=limits.seed,
        policy=found.policy,
    )
    if least is not None and least == most_:
        value, notes = (
            (least, -least)[: walk.rules.players],
            (f"The value is proved, but the move is sampled. {solution.notes[0]}",),
        )
        solution = replace(
            solution, status="exact", value=value, bounds=None, estimate=None, uncertainty=None, notes=notes
        )
    if found.interrupted:
        raise Interrupted(solution)
    return solution
