"""The report of `cost`."""

from collections.abc import Iterator
from typing import Any

from zermelo.model.findings import Cost
from zermelo.model.numbers import brief, clipped
from zermelo.report.blocks import Block, Grid, Heading, Lines, count
from zermelo.report.solutions import mix_text

_MAX_DEPTHS = 60  # rows
_UNITS = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60}
_SIDES = ("Row", "Column")


def cost_blocks(cost: Cost) -> Iterator[Block]:
    yield Heading("Computation")
    if cost.depths:
        yield _depths(cost)
    yield Lines(list(_computation_facts(cost)))

    if not (cost.strategies and cost.actions and cost.value):
        yield Lines(cost.notes)
        return
    yield Heading("Variety")
    facts = [f"The value to Row is {brief(cost.value[0])} (exact)."]
    for side, names, mix in zip(_SIDES, cost.actions, cost.strategies):
        facts.append(f"{side} plays {clipped(mix_text(names, mix), 300)}.")
    if cost.saddle:
        facts.append("There is a pure saddle point, so this is a solved game: one action is always enough.")
    yield Lines(facts)
    yield _variety(cost, list(map(len, cost.actions)))
    yield Lines(
        [
            *cost.notes,
            "Liveness and retention are in permille, entropy in millibits.",
            "Entropy and liveness are proxies: good for comparing versions of one game, and not a measure of fun.",
        ]
    )
    yield _between_the_extremes(cost, len(cost.actions[0]))


def _depths(cost: Cost) -> Grid:
    header = ["depth", "minimax leaves", "", "alpha-beta at best", ""]
    if cost.measured:
        header += ["real tree (estimated)", "our search"]

    shown = cost.depths
    if len(shown) > _MAX_DEPTHS:
        shown = (*shown[: _MAX_DEPTHS - 1], shown[-1])
    rows = []
    for row in shown:
        cells = [str(row.depth), count(row.leaves), _fit(row.feasible), count(row.abLeaves), _fit(row.abFeasible)]
        if cost.measured:
            cells += [count(row.treeNodes), count(row.searchNodes)]
        rows.append(cells)
    return Grid(header, rows)


def _fit(is_feasible: bool) -> str:
    return "fits" if is_feasible else "over"


def _computation_facts(cost: Cost) -> Iterator[str]:
    if cost.depths:
        yield (
            f"With branching {cost.branching} and a budget of {count(cost.budget)} nodes, plain minimax reaches "
            f"depth {cost.plainMaxDepth} and alpha-beta at best depth {cost.abMaxDepth}, of {cost.turnLimit}."
        )
    if measured := cost.measured:
        low, high = map(count, measured.treeInterval)
        yield (
            f"The real tree has about {count(measured.treeSize)} nodes (99% interval {low} to {high}, from "
            f"{measured.probes:,} probes with seed {measured.seed}); its branching is {measured.branching:.2f}."
        )
        yield '"Our search" is cut off at each depth, where it scores 0.'
        if measured.solveSeconds is not None:
            guess = "would take, by a rough extrapolation that can be off by orders of magnitude,"
            work = f"{count(measured.solveNodes)} nodes and {_duration(measured.solveSeconds)}"
            yield f"An exact solve {'took' if measured.solved else guess} {work} on one thread here."
    if cost.subgamesAll is not None:
        yield (
            f"Support enumeration would try {count(cost.subgamesAll)} square sub-tables, "
            f"{count(cost.subgames2x2)} of them 2x2."
        )
    if cost.verdict:
        yield f"Verdict: {'search exactly' if cost.verdict == 'exact' else 'sample'}, because {cost.rule}."


def _duration(seconds: float) -> str:
    for unit, size in _UNITS.items():
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} seconds"


def _variety(cost: Cost, options: list[int]) -> Grid:
    columns: dict[str, tuple[Any, ...]] = {
        "": _SIDES,
        "in use": (f"{cost.playerSupport} of {options[0]}", f"{cost.enemySupport} of {options[1]}"),
        "liveness": (cost.livePermille, cost.enemyLivePermille),
        "entropy": (cost.playerEntropy, cost.enemyEntropy),
        "if uniform": (cost.uniformPlayer, cost.uniformEnemy),
        "retention": (cost.retentionPermille, cost.enemyRetentionPermille),
        "unrounded bits": (f"{cost.playerEntropyBits:.4f}", f"{cost.enemyEntropyBits:.4f}"),
    }
    rows = [["-" if cell is None else str(cell) for cell in row] for row in zip(*columns.values())]
    return Grid(list(columns), rows)


def _between_the_extremes(cost: Cost, options: int) -> Grid:
    rows: list[list[object]] = [
        ["uniform play", options, cost.uniformPlayer, 1000],
        ["this equilibrium", cost.playerSupport, cost.playerEntropy, cost.livePermille],
        ["a pure saddle point", 1, 0, 1000 // options],
    ]
    return Grid(["Row", "support", "entropy", "liveness"], [list(map(str, row)) for row in rows])
