"""`sweep`: every combination of some parameters, each saved as it is solved."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, Protocol

from zermelo.analysis.cluster import on_cluster
from zermelo.analysis.parcels import Job
from zermelo.analysis.sweep.fingerprints import doubt, fingerprint
from zermelo.analysis.sweep.grundy_runs import SharedTable, options_of, period_of
from zermelo.analysis.sweep.points import Testers, cell_named, solve_point
from zermelo.analysis.sweep.stored_points import contradict, restored, stored
from zermelo.analysis.sweep.turning_points import thresholds
from zermelo.analysis.workers import locally
from zermelo.model.errors import InputError, Interrupted, LimitError
from zermelo.model.findings import Point, Sweep, worth_of
from zermelo.model.game import Game, Impartial, changed
from zermelo.model.identity import Reach, digest
from zermelo.model.limits import LEAST_MEMORY, Exhausted, Limits
from zermelo.model.numbers import Exact, approximate, exact, plain
from zermelo.model.readings import Source
from zermelo.model.results import Status, noted
from zermelo.model.rules import Rules
from zermelo.model.table import Table

MAX_POINTS = 100_000
_WORKER_MEMORY = 256 << 20  # the least that is worth starting another worker for
_DIED = Point({}, "error", error="The worker died while solving this point.")


class Record(Protocol):
    format: int
    saved: list[dict[str, Any]]
    notes: list[str]

    def save(self, record: Mapping[str, Any]) -> None: ...

    def reject(self, problem: str) -> None: ...


class Grid:
    def __init__(
        self,
        game: Game | Table,
        axes: Mapping[str, Iterable[Any]],
        limits: Limits,
        workers: int,
        testers: Testers | None = None,
        target: Exact | None = None,
    ) -> None:
        self.game, self.limits, self.workers, self.testers, self.target = game, limits, workers, testers, target
        self.axes = {name: list(itertools.islice(values, MAX_POINTS + 1)) for name, values in axes.items()}
        size = math.prod(map(len, self.axes.values()))
        if not self.axes or not size:
            raise InputError("A sweep needs --vary with one or more values, such as --vary health=10..30.")
        if size > MAX_POINTS:
            raise LimitError(f"The sweep has {size:,} points or more; the limit is {MAX_POINTS:,}.")
        if target is not None and math.isinf(approximate(target)):
            raise InputError("--target is too large; the limit is about 1e308.")
        self.alone = False
        if isinstance(game, Table):
            for name in self.axes:
                cell_named(game, name)
        else:
            rules = Rules(changed(game, {name: values[0] for name, values in self.axes.items()}))
            self.alone = rules.players == 1
        self.tested_by: list[str] = []
        if testers:
            from zermelo.analysis.playtest.lineup import name_of, seated

            self.tested_by = [name_of(one) for one in seated(testers.entrants, rules.players, rules.name)]
        self.outline = [(name, list(map(repr, values))) for name, values in self.axes.items()]

    def identity(self, journal_format: int) -> dict[str, Any]:
        options = {name: getattr(self.limits, name) for name in ("seconds", "budget", "seed", "memory")}
        if self.testers:
            code = digest(Reach(*self.testers.functions))
            options |= {"players": self.tested_by, "games": self.testers.games, "players' code": code}
        return {"rules": fingerprint(self.game, journal_format), "grid": self.outline, "options": options}

    def _resumed(self, journal: Record, grid: list[dict[str, Any]]) -> tuple[dict[int, Point], list[str]]:
        """The saved points. Where the fingerprint cannot vouch for them, a few are solved again first."""
        points = dict(filter(None, (restored(record, len(grid)) for record in journal.saved)))
        if not points:
            return {}, list(journal.notes)
        notes = [f"Resumed: {len(points):,} of {len(grid):,} points were saved already."]
        if reason := doubt(self.game, journal.format):
            proved = sorted(index for index, point in points.items() if point.status in ("exact", "bounded"))
            tried = sorted({proved[0], proved[len(proved) // 2], proved[-1]}) if proved else []
            limits = replace(self.limits, threads=1)
            if any(contradict(points[index], solve_point(self.game, limits, None, grid[index])) for index in tried):
                journal.reject("holds values that the rules no longer give")
                return {}, list(journal.notes)
            notes.append(
                f"{reason}. Of the saved points, {len(tried)} were solved again and agree; the others are taken on "
                "trust. If anything has changed since they were saved, start a new sweep."
            )
        return points, notes

    def run(self, journal: Record, scheduler: str | None) -> Sweep:
        grid = [dict(zip(self.axes, values)) for values in itertools.product(*self.axes.values())]
        points, notes = self._resumed(journal, grid)
        tasks = {index: values for index, values in enumerate(grid) if index not in points}
        workers = max(1, min(self.workers, len(tasks), self.limits.memory // _WORKER_MEMORY))
        if self._has_one_table(grid):
            workers = 1
        memory = self.limits.memory if scheduler else max(LEAST_MEMORY, self.limits.memory // workers)
        own = replace(self.limits, threads=1, memory=memory, progress=None, varying=tuple(self.axes))
        job = self._job(own)
        solved = on_cluster(job, tasks, scheduler) if scheduler and tasks else locally(job, tasks, workers)
        try:
            with contextlib.closing(solved):
                for index, point in solved:
                    journal.save(stored(index, point or _DIED))
                    points[index] = point or _DIED
                    self.limits.tell(f"sweeping: {len(points):,} of {len(grid):,} points")
        except KeyboardInterrupt:
            notes.append(f"Stopped after {len(points):,} of {len(grid):,} points. The same command resumes.")
            raise Interrupted(self._ranked(grid, points, notes)) from None
        return self._with_findings(self._ranked(grid, points, notes))

    def _job(self, limits: Limits) -> Job:
        if isinstance(self.game, Impartial) and not self.testers:
            return Job(SharedTable(self.game, limits), self.game)
        functions = self.testers.functions if self.testers else ()
        return Job(functools.partial(solve_point, self.game, limits, self.testers), self.game, functions)

    def _has_one_table(self, grid: list[dict[str, Any]]) -> bool:
        if not isinstance(self.game, Impartial) or self.testers or self.game.misere:
            return False
        try:
            return options_of(changed(self.game, grid[0])) == options_of(changed(self.game, grid[-1]))
        except InputError:  # that point will say so
            return False

    def _with_findings(self, sweep: Sweep) -> Sweep:
        """What only a sweep of one parameter shows."""
        if len(self.axes) > 1 or self.testers:
            return sweep
        if isinstance(self.game, Impartial):
            values = [(point.value, point.grundy) for point in sweep.points]
            period = period_of(values) if all(point.value for point in sweep.points) else None
            return replace(sweep, impartial=True, period=period)
        if isinstance(self.game, Table) and self.game.constant_sum:
            ((name, settings),) = self.axes.items()
            try:
                return replace(sweep, thresholds=thresholds(self.game, name, settings, self.limits.afresh()))
            except Exhausted as limit:
                return noted(sweep, f"The exact thresholds were not found. {limit.stop.advice}")
            except KeyboardInterrupt:
                raise Interrupted(sweep) from None
        return sweep

    def _aimed(self, point: Point) -> Point:
        """The journal does not hold the target, so the same points can be ranked for another."""
        if self.target is None or point.status == "error":
            return point
        gap = point.value[0] - self.target if point.value else (point.estimate or 0) - approximate(self.target)
        return replace(point, unfairness=abs(gap if isinstance(gap, float) else approximate(gap)))

    def _ranked(self, grid: list[dict[str, Any]], found: dict[int, Point], notes: list[str]) -> Sweep:
        places = sorted(found)
        points = tuple(self._aimed(replace(found[index], parameters=grid[index])) for index in places)
        source = self.game.source if isinstance(self.game, Table) else Source()
        method = "a solve for each point"
        if self.testers:
            method = f"a playtest for each point: {' against '.join(self.tested_by)}"
        return Sweep(
            status=_worst_status(points),
            method=method,
            target=None if self.target is None else Fraction(self.target),
            notes=(*source.notes, *notes, *self._caveats(points), *self._missed_target(points)),
            alone=self.alone,
            reading=source.reading,
            points=points,
            fairest=self._fairest(points),
            changes=tuple(at for at, place in enumerate(places) if self._is_a_change(found, place)),
        )

    def _fairest(self, points: tuple[Point, ...]) -> tuple[int, ...]:
        """With no target, estimates come last. Of points that are as fair, the more varied comes first."""

        def rank(at: int) -> tuple[bool, float, float]:
            point = points[at]
            comes_last = point.status == "estimated" and self.target is None
            return comes_last, round(point.unfairness or 0, 9), -(point.entropy or 0)

        solved = [at for at, point in enumerate(points) if point.status != "error"]
        return tuple(sorted(solved, key=rank))

    def _is_a_change(self, found: dict[int, Point], place: int) -> bool:
        """Whether a point's viable options differ from those of the one before, along the last parameter."""
        *_, last_axis = self.axes.values()
        if place % len(last_axis) == 0 or place - 1 not in found:
            return False
        before, point = found[place - 1], found[place]
        return "error" not in (before.status, point.status) and before.viable != point.viable

    def _caveats(self, points: tuple[Point, ...]) -> Iterator[str]:
        def among(chosen: Iterable[bool | None]) -> str | None:
            count = sum(map(bool, chosen))
            return f"{count:,} of {len(points):,} points" if count else None

        if out_of := isinstance(self.game, Table) and self.game.source.out_of:
            cells = (map(exact, point.parameters.values()) for point in points if point.status != "error")
            if strays := among(any(not 0 <= cell <= out_of for cell in own) for own in cells):
                advice = " Write a win rate as 40% or 0.4." if out_of == 1 else ""
                yield f"At {strays} a cell is outside the chart's range, 0 to {plain(out_of)}.{advice}"
        if failed := among(point.status == "error" for point in points):
            yield f"{failed} failed."
        if unsolved := among(point.stood_in for point in points):
            yield f"At {unsolved} the game was not solved, so the learnt player stands in for best."
        if not self.testers and (sampled := among(point.status == "estimated" for point in points)):
            meaning = "Best play gets at least about that" if self.alone else "Best play may get more or less"
            yield f"At {sampled} the game was not solved, so the value is what imperfect play got. {meaning}."

    def _missed_target(self, points: tuple[Point, ...]) -> Iterator[str]:
        values = [value for value in map(worth_of, points) if value is not None]
        if self.target is None or len(points) < 2 or not values:
            return
        if min(values) > self.target:
            yield "Every value is above the target, so try a wider range."
        elif max(values) < self.target:
            yield "Every value is below the target, so try a wider range."


def _worst_status(points: tuple[Point, ...]) -> Status:
    statuses = {point.status for point in points}
    if "estimated" in statuses:
        return "estimated"
    return "bounded" if "bounded" in statuses else "exact"
