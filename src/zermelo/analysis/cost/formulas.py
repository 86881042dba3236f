"""The leaves of a uniform tree: all of them, and those of alpha-beta's best case."""

import math

from zermelo.model.errors import LimitError
from zermelo.model.findings import Cost, Depth

MAX_DIGITS = 4000


def formulas(branching: int, depth: int, budget: int) -> Cost:
    if depth * math.log10(branching) > MAX_DIGITS:
        raise LimitError(
            f"--branching {branching} to --depth {depth} has more than {MAX_DIGITS:,} digits, which is the limit."
        )
    counts = [(ply, branching**ply, branching ** -(-ply // 2)) for ply in range(1, depth + 1)]
    depths = tuple(Depth(ply, plain, plain <= budget, pruned, pruned <= budget) for ply, plain, pruned in counts)
    plain, pruned = sum(row.feasible for row in depths), sum(row.abFeasible for row in depths)
    return Cost(
        status="exact",
        method="counting",
        branching=branching,
        turnLimit=depth,
        budget=budget,
        fullLeaves=branching**depth,
        plainMaxDepth=plain,
        abMaxDepth=pruned,
        verdict="exact" if pruned == depth else "sample",
        rule=f"alpha-beta's best case reaches depth {pruned} of {depth} within {budget:,} nodes",
        depths=depths,
    )
