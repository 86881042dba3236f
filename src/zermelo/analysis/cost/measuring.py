"""Measures real rules: the tree's size by Knuth's random probes, and what our own search takes."""

import math
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from zermelo.analysis.variants import cut_off
from zermelo.model.errors import InputError, RulesError
from zermelo.model.findings import Cost, Measured
from zermelo.model.game import Game
from zermelo.model.limits import Cause, Limits, Stop
from zermelo.model.walk import Walk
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
    levels = [_levels(probe) for probe, _ in probes]
    sizes = [min(sum(level), _HUGE) for level in levels]
    size, error = statistics.fmean(sizes), _Z99 * statistics.stdev(sizes) / math.sqrt(len(sizes))
    notes = []
    if longest == MAX_PLIES:
        notes.append(f"Probes were cut off at {MAX_PLIES:,} moves, so the tree is larger than shown, or endless.")

    report = formulas(branching or max(1, round(mean_width)), depth or max(1, longest), budget)
    trial = _trial(solver, start)
    by_depth = [] if trial.refused else _by_depth(start, min(report.turnLimit or 1, MAX_MEASURED_DEPTH), own)
    if trial.stop:
        notes.append(trial.stop.advice)
    if not solver.rules.hidden:
        notes += solver.workspace.engine.notes

    needed: float | None = None if trial.stop else trial.nodes
    if trial.stop and trial.nodes and not solver.rules.hidden:
        needed = _extrapolated(game, [walk for _, walk in probes], replace(own, budget=budget // 10 + 1))
        needed = needed and min(max(needed, trial.nodes), max(size, trial.nodes))
    seconds = needed and trial.seconds * needed / trial.nodes
    interval = max(1.0, size - error), size + error
    measured = Measured(len(probes), mean_width, longest, size, interval, not trial.stop, needed, seconds, limits.seed)

    rows = (
        replace(
            row,
            treeNodes=statistics.fmean(level[row.depth] if row.depth < len(level) else 0 for level in levels),
            searchNodes=by_depth[row.depth - 1] if row.depth <= len(by_depth) else None,
        )
        for row in report.depths
    )
    return replace(
        report,
        status="estimated",
        method="random probes and trial searches",
        notes=tuple(notes),
        verdict="sample" if trial.stop else "exact",
        rule=_rule(trial, own),
        depths=tuple(rows),
        measured=measured,
    )


class _Trial(NamedTuple):
    nodes: int
    seconds: float
    stop: Stop | None

    @property
    def refused(self) -> bool:
        return self.stop is not None and self.stop.cause is Cause.SIZE


def _rule(trial: _Trial, limits: Limits) -> str:
    budget = f"the budget of {limits.budget:,}"
    if trial.stop is None:
        return f"our own search took {trial.nodes:,} nodes within {budget}"
    if trial.stop.cause is Cause.NODES:
        return f"our own search did not finish within {budget}"
    if trial.refused:
        return "no exact method here solves this game"
    spent = (
        f"time (it gets {limits.seconds:.3g} s, a third of --seconds)" if trial.stop.cause is Cause.TIME else "memory"
    )
    return f"our own search ran out of {spent} after {trial.nodes:,} nodes"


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


def _trial(solver: Solver, walk: Walk) -> _Trial:
    """A whole solve, timed without its compiling."""
    try:
        _attempt(Solver(solver.rules.game, replace(solver.limits, budget=200)), walk)
        began = time.monotonic()
        nodes, stop = _attempt(solver, walk)
    except RulesError:
        raise
    except InputError as refusal:
        return _Trial(0, 0.0, Stop(Cause.SIZE, str(refusal)))
    return _Trial(nodes, time.monotonic() - began, stop)


def _attempt(solver: Solver, walk: Walk) -> tuple[int, Stop | None]:
    """With hidden information the work that is measured is the unfolding of the tree."""
    outcome = solver.survey(walk) if solver.rules.hidden else solver.attempt(walk)
    finished = outcome.solution is not None and outcome.stop is not None and outcome.stop.cause is Cause.SIZE
    return outcome.nodes, None if finished else outcome.stop


def _nodes(solver: Solver, walk: Walk) -> int | None:
    """Where every position has to be listed, the count is known before any is given its value."""
    if solver.traits.chance or solver.traits.simultaneous:
        outcome = solver.survey(walk)
        return None if outcome.stop else outcome.nodes
    nodes, stop = _attempt(solver, walk)
    return None if stop else nodes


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
