"""Exact solutions of a sparse square system, by Gaussian elimination in an order that keeps it sparse."""

import heapq
from typing import Any, NamedTuple

from zermelo.model.limits import Limits

Sparse = dict[int, Any]  # what is not 0, by place


class _Step(NamedTuple):
    row: int
    column: int
    pivot: Any
    below: list[tuple[int, Any]]  # each later row, and how many times this one is taken from it


class Factors:
    """A matrix of fractions, factored. A column can be replaced, at a cost to each later solution."""

    def __init__(self, columns: list[Sparse], clock: Limits) -> None:
        """Raises ZeroDivisionError if the matrix is singular."""
        self._rows: list[Sparse] = [{} for _ in columns]
        self._open = [set(column) for column in columns]  # each column's rows that have had no pivot
        for place, column in enumerate(columns):
            for row, entry in column.items():
                self._rows[row][place] = entry
        # Each column's entries in earlier pivots' rows.
        self._above: list[list[tuple[int, Any]]] = [[] for _ in columns]

        self._steps = self._eliminated(clock)
        self._forward = [step for step in self._steps if step.below]
        self.replacements: list[tuple[int, Sparse]] = []

    def _eliminated(self, clock: Limits) -> list[_Step]:
        """A row with one entry goes first, and else the shortest row of the shortest column."""
        rows, steps, done = self._rows, list[_Step](), set[int]()
        lone = [row for row, entries in enumerate(rows) if len(entries) == 1]
        shortest = sorted((len(open_rows), column) for column, open_rows in enumerate(self._open))
        while len(steps) < len(rows):
            if lone:
                if len(rows[row := lone.pop()]) != 1:
                    continue
                (column,) = rows[row]
            else:
                length, column = heapq.heappop(shortest)
                if column in done or length != len(self._open[column]):
                    continue
                if not length:
                    raise ZeroDivisionError
                row = min(self._open[column], key=lambda one: len(rows[one]))
            entries = rows[row]
            steps.append(step := self._pivot(row, column))
            done.add(column)
            lone += [other for other, _ in step.below if len(rows[other]) == 1]
            for touched in entries:
                heapq.heappush(shortest, (len(self._open[touched]), touched))
            if len(step.below) * len(entries) > 1000 or len(steps) % 4096 == 0:
                clock.check("solving exactly")
        return steps

    def _pivot(self, row: int, column: int) -> _Step:
        entries, self._rows[row] = self._rows[row], {}
        pivot, below = entries.pop(column), []
        for place, entry in entries.items():
            self._open[place].remove(row)
            self._above[place].append((row, entry))
        for other in self._open[column] - {row}:
            target = self._rows[other]
            times = target.pop(column) / pivot
            below.append((other, times))
            for place, entry in entries.items():
                if left := target.get(place, 0) - times * entry:
                    target[place] = left
                    self._open[place].add(other)
                else:
                    del target[place]
                    self._open[place].remove(other)
        return _Step(row, column, pivot, below)

    def solve(self, targets: Sparse) -> Sparse:
        """How much of each column makes the targets, which may be fractions or polynomials."""
        left, found = dict(targets), {}
        for step in self._forward:
            if amount := left.get(step.row):
                for row, times in step.below:
                    left[row] = left.get(row, 0) - amount * times
        for row, column, pivot, _ in reversed(self._steps):
            if amount := left.get(row):
                found[column] = amount = amount / pivot
                for earlier, entry in self._above[column]:
                    left[earlier] = left.get(earlier, 0) - amount * entry
        for place, column in self.replacements:
            if amount := found.get(place):
                amount /= column[place]
                for other, entry in column.items():
                    found[other] = found.get(other, 0) - amount * entry
                found[place] = amount
        return {place: amount for place, amount in found.items() if amount}

    def replace(self, place: int, solved: Sparse) -> None:
        """Put another column there. `solved` is what `solve` gave for it."""
        self.replacements.append((place, solved))
