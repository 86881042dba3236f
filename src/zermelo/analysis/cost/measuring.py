"""Measures real rules: the tree's size by Knuth's random probes, and what our own search takes."""

import math
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

from zermelo.analysis.variants import cut_off
from zermelo.model.errors import InputError
from zermelo.model.findings import Cost, Measured
from zermelo.model.game import Game
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.rules import Walk
from zermelo.solving.solver import Solver

PROBES = 4000
PROBE_MOVES = 150_000  # in all, so that long games take fewer probes
MAX_PLIES = 1000
MAX_MEASURED_DEPTH = 60
_Z99 = 2.576
_HUGE = 1e300
_LADDER = 5  # positions solved at each distance from the start


def measure(
    game: Game,
    branching: int | None,
    depth: int | None,
    budget: int,
    limits: Limits,
    formulas: Callable[[int, int, int], Cost],
) -> Cost:
    own = replace(limits, budget=budget, threads=1, seconds=limits.seconds / 3)
    solver = Solver(game, own)
    start = solver.walk()
    probes = _probes(start, limits)
    widths = [width for probe, _ in probes for width in probe]
    longest = max(len(probe) for probe, _ in probes)
    mean_width = statistics.geometric_mean(widths) if widths else 1.0
    report = formulas(branching or max(1, round(mean_width)), depth or max(1, longest), budget)
    levels = [_levels(probe) for probe, _ in probes]
    sizes = [min(sum(level), _HUGE) for level in levels]
    size, error = statistics.fmean(sizes), _Z99 * statistics.stdev(sizes) / math.sqrt(len(sizes))
    notes = [f"Probes were cut off at {MAX_PLIES:,} moves, so the tree is larger than shown, or endless."] * (
        longest == MAX_PLIES
    )
    try:
        whole, seconds = _timed(solver, start)
        nodes = _by_depth(start, min(report.turnLimit or 1, MAX_MEASURED_DEPTH), own)
    except InputError as refusal:
        if getattr(refusal, "explained", False):
            raise
        whole, seconds, nodes = None, 0.0, []
        notes.append(str(refusal))
    needed: float | None = whole
    if whole is None and seconds and not solver.rules.hidden:
        needed = _extrapolated(game, [walk for _, walk in probes], replace(own, budget=budget // 10 + 1))
        needed = needed and min(max(needed, budget), max(size, budget))
    time_ = seconds if whole is not None else needed and needed * seconds / budget
    measured = Measured(
        len(probes),
        mean_width,
        longest,
        size,
        (max(1.0, size - error), size + error),
        whole is not None,
        needed,
        time_,
        limits.seed,
    )
    rows = (
        replace(
            row,
            treeNodes=statistics.fmean(level[row.depth] if row.depth < len(level) else 0 for level in levels),
            searchNodes=nodes[row.depth - 1] if row.depth <= len(nodes) else None,
        )
        for row in report.depths
    )
    return replace(
        report,
        status="estimated",
        method="random probes and trial searches",
        notes=(*notes, *(() if solver.rules.hidden else solver.engine.notes)),
        verdict="sample" if whole is None else "exact",
        rule=(
            f"our own search {'did not finish' if whole is None else f'took {whole:,} nodes'} within the budget of "
            f"{budget:,}"
        ),
        depths=tuple(rows),
        measured=measured,
    )


def _probes(start: Walk, limits: Limits) -> list[tuple[list[int], Walk]]:
    """Random games, each move equally likely, with the number of moves on offer at every step."""
    chooser, probes, spent = random.Random(limits.seed), list[tuple[list[int], Walk]](), 0
    while len(probes) < 30 or (len(probes) < PROBES and spent < PROBE_MOVES and limits.part(0.2).left() > 0):
        limits.tell(f"probing the tree: {len(probes):,}")
        with start.copy() as walk:
            widths: list[int] = []
            while len(widths) < MAX_PLIES and (moves := walk.rules.possible(walk.state)):
                widths.append(len(moves))
                walk.push(chooser.choice(moves))
        probes.append((widths, walk))
        spent += len(widths)
    return probes


def _levels(widths: list[int]) -> list[float]:
    """One probe's unbiased estimate of the number of nodes at each depth."""
    levels = [1.0]
    for width in widths:
        levels.append(min(levels[-1] * width, _HUGE))
    return levels


def _timed(solver: Solver, walk: Walk) -> tuple[int | None, float]:
    """The nodes that a solve takes, or None past the budget; and its time, without compiling."""
    for trial in (Solver(solver.rules.game, replace(solver.limits, budget=200)), solver):
        began = time.monotonic()
        nodes = _nodes(trial, walk)
    return nodes, time.monotonic() - began


def _nodes(solver: Solver, walk: Walk) -> int | None:
    try:
        return solver.attempt(walk).nodes
    except Exhausted:
        return None


def _by_depth(start: Walk, deepest: int, limits: Limits) -> list[int]:
    """Stops at the budget, and once the searches together have taken three budgets."""
    horizon, found, clock = cut_off(start), list[int](), limits.afresh()
    for depth in range(1, deepest + 1):
        solver = Solver(horizon(depth=depth), replace(limits, varying=("depth",)))
        if (
            sum(found) > 3 * (limits.budget or 0)
            or clock.left() <= 0
            or (nodes := _nodes(solver, solver.walk())) is None
        ):
            break
        found.append(nodes)
    return found


def _extrapolated(game: Game, walks: list[Walk], limits: Limits) -> float | None:
    """Solve random positions ever nearer to the start, and extend the line of log(nodes) back to it."""
    walks = sorted(walks, key=lambda walk: -len(walk.steps))[: 40 * _LADDER : 40] or walks
    points, clock, reach = list[tuple[int, float]](), limits.afresh(), len(walks[-1].steps)
    for ply in range(reach - 1, 0, -max(1, reach // 20)):
        positions = [Walk(walk.rules).retrace(move for _, move in walk.steps[:ply]) for walk in walks]
        counts = [_nodes(Solver(game, limits), position) for position in positions]
        if None in counts or clock.left() <= 0:
            break
        points.append((ply, math.log(statistics.fmean(count or 1 for count in counts))))
    if len(points) < 3:
        return None
    slope, intercept = statistics.linear_regression(*zip(*points[len(points) // 3 :]))
    return math.exp(min(intercept, 690)) if slope < 0 else None
