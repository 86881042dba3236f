"""The report of `cost`."""

from collections.abc import Iterator

from zermelo.model.findings import Cost
from zermelo.model.numbers import brief, clipped
from zermelo.report.blocks import (
    Block,
    Grid,
    Heading,
    Lines,
    count,
    mixture,
)


def _duration(seconds: float) -> str:
    unit, size = next(
        (
            (unit, size)
            for unit, size in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60))
            if seconds >= 2 * size
        ),
        ("seconds", 1),
    )
    return f"{seconds / size:.3g} {unit}"


def cost_blocks(cost: Cost) -> Iterator[Block]:
    yield Heading("Computation")
    if cost.depths:
        shown = cost.depths if len(cost.depths) <= 60 else (*cost.depths[:59], cost.depths[-1])
        rows = [
            [
                str(row.depth),
                count(row.leaves),
                "fits" if row.feasible else "over",
                count(row.abLeaves),
                "fits" if row.abFeasible else "over",
            ]
            + [count(row.treeNodes), count(row.searchNodes)] * bool(cost.measured)
            for row in shown
        ]
        yield Grid(
            [
                "depth",
                "minimax leaves",
                "",
                "alpha-beta at best",
                "",
                *["real tree (estimated)", "our search"] * bool(cost.measured),
            ],
            rows,
        )
    facts = []
    if cost.depths:
        facts.append(
            f"With branching {cost.branching} and a budget of {count(cost.budget)} nodes, plain minimax reaches "
            f"depth {cost.plainMaxDepth} and alpha-beta at best depth {cost.abMaxDepth}, of {cost.turnLimit}."
        )
    if measured := cost.measured:
        low, high = map(count, measured.treeInterval)
        facts.append(
            f"The real tree has about {count(measured.treeSize)} nodes (99% interval {low} to {high}, from "
            f"{measured.probes:,} probes with seed {measured.seed}); its branching is {measured.branching:.2f}."
        )
        facts.append('"Our search" is cut off at each depth, where it scores 0.')
        if measured.solveSeconds is not None:
            how = (
                "took"
                if measured.solved
                else "would take, by a rough extrapolation that can be off by orders of magnitude,"
            )
            facts.append(
                f"An exact solve {how} {count(measured.solveNodes)} nodes and {_duration(measured.solveSeconds)} "
                "on one thread here."
            )
    if cost.subgamesAll is not None:
        facts.append(
            f"Support enumeration would try {count(cost.subgamesAll)} square sub-tables, "
            f"{count(cost.subgames2x2)} of them 2x2."
        )
    if cost.verdict:
        facts.append(f"Verdict: {'search exactly' if cost.verdict == 'exact' else 'sample'}, because {cost.rule}.")
    yield Lines(facts)
    if not (cost.strategies and cost.actions and cost.value):
        yield Lines(cost.notes)
        return
    yield Heading("Variety")
    sides = (
        (
            "Row",
            cost.playerSupport,
            cost.livePermille,
            cost.playerEntropy,
            cost.uniformPlayer,
            cost.retentionPermille,
            cost.playerEntropyBits,
        ),
        (
            "Column",
            cost.enemySupport,
            cost.enemyLivePermille,
            cost.enemyEntropy,
            cost.uniformEnemy,
            cost.enemyRetentionPermille,
            cost.enemyEntropyBits,
        ),
    )
    plays = [
        f"{side[0]} plays {clipped(mixture({n: s for n, s in zip(names, mix) if s}), 300)}."
        for side, names, mix in zip(sides, cost.actions, cost.strategies)
    ]
    solved = ["There is a pure saddle point, so this is a solved game: one action is always enough."] * bool(
        cost.saddle
    )
    yield Lines([f"The value to Row is {brief(cost.value[0])} (exact).", *plays, *solved])
    rows = [
        [name, f"{used} of {len(names)}", *("-" if part is None else str(part) for part in parts), f"{exact:.4f}"]
        for (name, used, *parts, exact), names in zip(sides, cost.actions)
    ]
    yield Grid(["", "in use", "liveness", "entropy", "if uniform", "retention", "unrounded bits"], rows)
    yield Lines(
        [
            *cost.notes,
            "Liveness and retention are in permille, entropy in millibits.",
            "Entropy and liveness are proxies: good for comparing versions of one game, and not a measure of fun.",
        ]
    )
    options = len(cost.actions[0])
    plays_compared: list[list[object]] = [
        ["uniform play", options, cost.uniformPlayer, 1000],
        ["this equilibrium", cost.playerSupport, cost.playerEntropy, cost.livePermille],
        ["a pure saddle point", 1, 0, 1000 // options],
    ]
    yield Grid(["Row", "support", "entropy", "liveness"], [list(map(str, row)) for row in plays_compared])
