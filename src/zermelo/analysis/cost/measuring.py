"""Measures real rules: the tree's size by Knuth's random probes, and what our own search takes."""

import math
import random
import statistics
import time
from dataclasses import replace
from typing import Any, NamedTuple

from zermelo.analysis.cost.formulas import formulas
from zermelo.analysis.variants import cut_off
from zermelo.model.errors import InputError, Interrupted, RulesError
from zermelo.model.findings import Cost, Measured
from zermelo.model.game import Game
from zermelo.model.limits import CTRL_C, Cause, Limits, Stop
from zermelo.model.results import noted
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

PROBES, _FEW_PROBES = 4000, 30
PROBE_MOVES = 150_000  # in all, so that long games take fewer probes
MAX_PLIES = 1000
MAX_MEASURED_DEPTH = 60
_Z99 = 2.576
_HUGE = 1e300
_LADDER = 5  # positions solved at each distance from the start


class _Probe(NamedTuple):
    widths: list[int]  # the number of moves on offer at every step
    moves: list[Any]


class _Trial(NamedTuple):
    nodes: int
    seconds: float
    stop: Stop | None

    @property
    def refused(self) -> bool:
        return self.stop is not None and self.stop.cause is Cause.SIZE


def measure(game: Game, branching: int | None, depth: int | None, budget: int, limits: Limits) -> Cost:
    """Raises `Interrupted` at Ctrl-C, with what was measured by then."""
    own = replace(limits, budget=budget, threads=1, seconds=limits.seconds / 3)
    solver = Solver(game, own)
    start = solver.walk()
    probes = _probes(start, limits)
    report = _probed(probes, branching, depth, budget, limits.seed)
    try:
        trial = _trial(solver, start)
        report = _with_trial(report, trial, solver)
        if not trial.refused:
            report = _with_searches(report, _by_depth(start, min(report.turnLimit or 1, MAX_MEASURED_DEPTH), own))
        if trial.stop and trial.nodes and not solver.rules.hidden:
            needed = _extrapolated(start, [probe.moves for probe in probes], replace(own, budget=budget // 10 + 1))
            report = _with_forecast(report, trial, needed)
    except KeyboardInterrupt:
        raise Interrupted(noted(report, CTRL_C.advice)) from None
    return report


def _probed(probes: list[_Probe], branching: int | None, depth: int | None, budget: int, seed: int) -> Cost:
    widths = [width for probe in probes for width in probe.widths]
    longest = max(len(probe.widths) for probe in probes)
    mean_width = statistics.geometric_mean(widths) if widths else 1.0
    levels = [_levels(probe.widths) for probe in probes]
    sizes = [min(sum(level), _HUGE) for level in levels]
    size, error = statistics.fmean(sizes), _Z99 * statistics.stdev(sizes) / math.sqrt(len(sizes))
    interval = max(1.0, size - error), size + error

    report = formulas(branching or max(1, round(mean_width)), depth or max(1, longest), budget)
    rows = (
        replace(row, treeNodes=statistics.fmean(level[row.depth] if row.depth < len(level) else 0 for level in levels))
        for row in report.depths
    )
    cut_short = f"Probes were cut off at {MAX_PLIES:,} moves, so the tree is larger than shown, or endless."
    return replace(
        report,
        status="estimated",
        method="random probes and trial searches",
        notes=(cut_short,) if longest == MAX_PLIES else (),
        depths=tuple(rows),
        measured=Measured(len(probes), mean_width, longest, size, interval, False, None, None, seed),
    )


def _with_trial(report: Cost, trial: _Trial, solver: Solver) -> Cost:
    if trial.stop:
        report = noted(report, trial.stop.advice)
    if not solver.rules.hidden:
        report = noted(report, *solver.workspace.engine.notes)
    report = replace(report, verdict="sample" if trial.stop else "exact", rule=_rule(trial, solver.limits))
    return report if trial.stop else _with_forecast(report, trial, trial.nodes)


def _with_searches(report: Cost, nodes: list[int]) -> Cost:
    searched = (replace(row, searchNodes=count) for row, count in zip(report.depths, nodes))
    return replace(report, depths=(*searched, *report.depths[len(nodes) :]))


def _with_forecast(report: Cost, trial: _Trial, needed: float | None) -> Cost:
    """`needed` is the nodes of a whole solve, which is no less than the trial took and no more than the tree has."""
    assert report.measured
    needed = needed and min(max(needed, trial.nodes), max(report.measured.treeSize, trial.nodes))
    seconds = needed and trial.seconds * needed / trial.nodes
    return replace(
        report, measured=replace(report.measured, solved=not trial.stop, solveNodes=needed, solveSeconds=seconds)
    )


def _rule(trial: _Trial, limits: Limits) -> str:
    budget = f"the budget of {limits.budget:,}"
    if trial.stop is None:
        return f"our own search took {trial.nodes:,} nodes within {budget}"
    if trial.stop.cause is Cause.NODES:
        return f"our own search did not finish within {budget}"
    if trial.refused:
        return "no exact method here solves this game"
    spent = "memory"
    if trial.stop.cause is Cause.TIME:
        spent = f"time (it gets {limits.seconds:.3g} s, a third of --seconds)"
    return f"our own search ran out of {spent} after {trial.nodes:,} nodes"


def _probes(start: Walk, limits: Limits) -> list[_Probe]:
    """Random games, each move equally likely."""
    chooser, probes, spent = random.Random(limits.seed), list[_Probe](), 0

    def wants_more() -> bool:
        if len(probes) < _FEW_PROBES:
            return len(probes) < 2 or limits.part(0.5).left() > 0
        return len(probes) < PROBES and spent < PROBE_MOVES and limits.part(0.2).left() > 0

    while wants_more():
        limits.tell(f"probing the tree: {len(probes):,}")
        with start.copy() as walk:
            widths: list[int] = []
            while len(widths) < MAX_PLIES and (moves := walk.rules.possible(walk.state)):
                widths.append(len(moves))
                walk.push(chooser.choice(moves))
        probes.append(_Probe(widths, [move for _, move in walk.steps]))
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
    horizon, clock = cut_off(start), limits.afresh()
    found: list[int] = []
    for depth in range(1, deepest + 1):
        solver = Solver(horizon(depth=depth), replace(clock.rest(), varying=("depth",)))
        if sum(found) > 3 * (limits.budget or 0) or clock.left() <= 0:
            break
        nodes = _nodes(solver, solver.walk())
        if nodes is None:
            break
        found.append(nodes)
    return found


def _extrapolated(start: Walk, lines: list[list[Any]], limits: Limits) -> float | None:
    """Solve random positions ever nearer to the start, and extend the line of log(nodes) back to it."""
    lines = sorted(lines, key=len, reverse=True)[: 40 * _LADDER : 40]
    clock, reach = limits.afresh(), len(lines[-1])
    points: list[tuple[int, float]] = []
    for ply in range(reach - 1, 0, -max(1, reach // 20)):
        counts = [_nodes(Solver(start.rules.game, clock.rest()), start.retrace(line[:ply])) for line in lines]
        if None in counts or clock.left() <= 0:
            break
        points.append((ply, math.log(statistics.fmean(count or 1 for count in counts))))
    if len(points) < 3:
        return None
    slope, intercept = statistics.linear_regression(*zip(*points[len(points) // 3 :]))
    return math.exp(min(intercept, 690)) if slope < 0 else None
