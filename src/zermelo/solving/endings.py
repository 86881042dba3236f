"""How far the end is, for `--each`, `--fastest` and puzzles, whichever method found the value."""

import itertools
import math
from collections import Counter
from dataclasses import replace
from typing import Any

from zermelo.model.errors import InputError, RulesError
from zermelo.model.limits import Cause, Exhausted, Limits, Stop, attempted
from zermelo.model.policy import Answers, Fastest, hurrying
from zermelo.model.results import Detail
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

SMALL = 500_000  # positions that are listed without being asked for
FEW, MANY = 300, 20_000  # positions that are searched for a distance
_MOST_COUNTED = 200_000  # positions on shortest solutions
_DEEPEST = 200  # moves
_TOO_FAR = Stop(Cause.SIZE, "")


def listed_if_small(solver: Solver, walk: Walk) -> Answers | None:
    limits = solver.limits
    small = replace(limits.afresh().part(0.25), budget=min(SMALL, limits.budget or SMALL))
    return _listed(solver, walk, small)


def _listed(solver: Solver, walk: Walk, limits: Limits) -> Answers | None:
    try:
        return solver.whole(walk, limits).answers
    except RulesError:
        raise
    except InputError:  # such as a paying loop that the search had no need to enter
        return None


class Deepening:
    """Finds a distance by searching only the moves that keep the value, a move deeper each time."""

    def __init__(self, solver: Solver, limits: Limits, most: int) -> None:
        self._solver, self._limits, self._most = solver, limits, most
        self._onward: dict[Any, tuple[bool, list[Any]]] = {}
        self._known: dict[Any, tuple[int, float]] = {}  # bounds on the distance

    def distance(self, walk: Walk) -> int:
        """Raises `Exhausted`."""
        return next(moves for moves in itertools.count() if self._ends_within(walk, moves))

    def is_at(self, walk: Walk, moves: int) -> bool:
        return self._ends_within(walk, moves) and not (moves and self._ends_within(walk, moves - 1))

    def _ends_within(self, walk: Walk, moves: int) -> bool:
        least, most = self._known.get(walk.state, (0, math.inf))
        if not least <= moves < most:
            return moves >= most
        if moves > _DEEPEST:
            raise Exhausted(_TOO_FAR)
        with walk:
            found = walk.rules.over(walk.state)
        if not found and moves:
            hurries, keeping = self._keeping(walk)
            found = (any if hurries else all)(self._ends_within(walk.after(move), moves - 1) for move in keeping)
        self._known[walk.state] = (least, moves) if found else (moves + 1, most)
        return found

    def _keeping(self, walk: Walk) -> tuple[bool, list[Any]]:
        if walk.state not in self._onward:
            self._limits.check(f"searching for the distance: {len(self._onward):,} positions")
            outcome = self._solver.attempt(walk, Detail.MOVES, self._limits)
            solution = outcome.solution
            if len(self._onward) >= self._most or outcome.stop or not solution or not isinstance(solution.turn, int):
                raise Exhausted(_TOO_FAR)
            with walk:
                best = solution.best_moves or ()
                moves = [move for move in walk.rules.moves(walk.state) if walk.rules.label(move) in best]
            self._onward[walk.state] = solution.turn in hurrying(solution.value or ()), moves
        return self._onward[walk.state]

    def fastest(self, walk: Walk, distance: int) -> list[Any]:
        return [move for move in self._keeping(walk)[1] if self.is_at(walk.after(move), distance - 1)]


def fastest_play(solver: Solver, walk: Walk, answers: Answers, insist: bool) -> tuple[int | None, Fastest | None]:
    """The distance, and the moves that keep to it. With `insist` a large game gets all the time that there is."""
    limits = solver.limits.afresh()
    if answers.positions is None:
        answers = listed_if_small(solver, walk) or answers
    if answers.positions is None:
        search = Deepening(solver, limits.part(0.3), MANY if insist else FEW)
        distance = attempted(search.distance, walk)
        if not isinstance(distance, Stop):
            return distance, search.fastest
        if insist:
            answers = _listed(solver, walk, limits) or answers
    if answers.positions is None:
        return None, None
    with walk:
        return answers.distance(walk.state), answers.fastest


def shortest_count(answers: Answers, walk: Walk, distance: int, limits: Limits) -> int | None:
    """How many lines of fastest play there are. None if that takes too long to count."""
    front, visited = {walk.state: 1}, 0
    for left in range(distance, 0, -1):
        onward: Counter[Any] = Counter()
        for state, ways in front.items():
            visited += 1
            if visited > _MOST_COUNTED or limits.stop("counting the shortest solutions"):
                return None
            here = walk.placed(state)
            for move in answers.fastest(here, left):
                onward[here.after(move).state] += ways
        front = onward
    return sum(front.values())
