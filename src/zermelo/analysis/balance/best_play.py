"""What best play looks like: how long it is, how often it draws, and how narrow its path is."""

import itertools
import math
import random
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

from zermelo.analysis.balance.right_moves import RightMoves
from zermelo.hidden.information_sets import places_once_each
from zermelo.model.findings import Play
from zermelo.model.limits import Cause, Limits, Stop, attempted
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Detail, GameSolution, distinct
from zermelo.model.rules import BOTH, DICE
from zermelo.model.walk import Walk
from zermelo.solving.solver import Solver

MAX_PLIES = 20_000
VISITS_A_LINE = 1000
_NEGLIGIBLE = 1e-9
_TOLERABLE = 1e-3  # of games may be left unfinished, in an estimate
_LONG_FRACTION = 10**300
_TOO_LONG = Stop(Cause.SIZE, "It goes on for too long, and was not proved endless.")

Front = list[tuple[Walk, Any]]  # positions, each with the chance of being there


def spread(walk: Walk, outcome: Outcome[GameSolution], moves: list[Any]) -> Iterator[tuple[Any, Fraction]]:
    """Each move that best play makes at a decision, and its share. Equally good moves share evenly if they can."""
    rules, solution = walk.rules, outcome.solution
    turn = rules.turn(walk.state)
    assert solution and outcome.traits
    # On a loop only the first best move is sure to make progress, and without zero-sum a tie can matter.
    interchangeable = rules.scored and not outcome.traits.loops
    options = []
    for player, menu in rules.deciders(walk.state, moves):
        if rules.hidden:
            menu = [menu[place] for place in places_once_each(menu)]
        labels = [(rules.pick_label if turn == BOTH else rules.label)(move) for move in menu]
        if solution.strategy:
            mix = [solution.strategy[player].get(label, Fraction(0)) for label in distinct(labels)]
        else:
            best = solution.best_moves[: None if interchangeable else 1] if solution.best_moves else labels
            mix = [Fraction(label in best, sum(one in best for one in labels)) for label in labels]
        options.append([(move, share) for move, share in zip(menu, mix) if share])
    for picks in itertools.product(*options):
        chosen = tuple(move for move, _ in picks)
        yield chosen if turn == BOTH else chosen[0], math.prod((share for _, share in picks), start=Fraction(1))


class BestPlay:
    """Pushes all of best play forward a move at a time. Past `width` positions at once, it follows a seeded sample."""

    def __init__(self, solver: Solver, limits: Limits, width: int) -> None:
        self.met: dict[tuple[int, str], Any] = {}  # each player's moves, by label, from every position on the way
        self._solver, self._limits, self._width = solver, limits, width
        self._right, self._chooser = RightMoves(solver), random.Random(limits.seed)
        self._successors: dict[Hashable, list[Hashable]] = {}
        self._exact = True
        self._length = self._draws = self._decisions = self._narrow = self._endless = 0

    def followed(self, start: Walk) -> Play | Stop:
        return attempted(self._followed, start)

    def _followed(self, start: Walk) -> Play | Stop:
        front: Front = [(start, Fraction(1))]
        visits_left = VISITS_A_LINE * self._width
        for ply in range(1, MAX_PLIES + 1):
            onward: dict[Hashable, tuple[Walk, Any]] = {}
            for walk, chance in front:
                if stop := self._limits.stop(f"following best play: move {ply}") or self._visit(walk, chance, onward):
                    return stop
            visits_left -= len(front)
            front = self._thinned(list(onward.values()))
            if ply.bit_count() == 1 and ply > 8:
                front = self._without_endless(front)
            if _mass(front) < _NEGLIGIBLE or visits_left < 0:
                break
        front = self._without_endless(front)
        if _mass(front) > _TOLERABLE:
            return _TOO_LONG

        exact = self._exact and not front and not self._endless
        figure = Fraction if exact else float
        return Play(
            "exact" if exact else "estimated",
            math.inf if self._endless else figure(self._length),
            figure(self._draws + self._endless),
            figure(self._narrow / self._decisions) if self._decisions else None,
        )

    def _visit(self, walk: Walk, chance: Any, onward: dict[Hashable, tuple[Walk, Any]]) -> Stop | None:
        rules = walk.rules
        with walk:
            moves = rules.moves(walk.state)
            if not moves:
                payoffs = rules.payoffs(walk.state)
                if len(set(payoffs)) == 1 and (rules.players > 1 or payoffs[0] == 0):
                    self._draws += chance
                return None
            weights = rules.weights(walk.state, moves) if rules.turn(walk.state) == DICE else None

        if weights:
            shares = [(move, Fraction(weight, sum(weights))) for move, weight in zip(moves, weights) if weight]
        else:
            outcome = self._solver.outcome(walk, Detail.MOVES)
            solution = self._solver.delivered(outcome)
            if solution.status == "estimated" and solution.regret is None:
                return outcome.stop or _TOO_LONG
            self._count(walk, chance, solution, moves, bool(outcome.traits and outcome.traits.constant_sum))
            with walk:
                shares = list(spread(walk, outcome, moves))

        children = [(walk.after(move), share) for move, share in shares]
        for child, share in children:
            reach = chance * (share if self._exact else float(share))
            key = _key(child)
            _, so_far = onward.get(key, (None, 0))
            onward[key] = child, so_far + reach
        if not rules.hidden:
            self._successors[walk.state] = [child.state for child, _ in children]
        return None

    def _count(self, walk: Walk, chance: Any, solution: GameSolution, moves: list[Any], zero_sum: bool) -> None:
        self._exact &= solution.status == "exact"
        self._length += chance
        with walk:
            deciders = walk.rules.deciders(walk.state, moves)
            for player, menu in deciders:
                self.met.update({(player, walk.rules.label(move)): move for move in menu if move is not None})
        for player, menu in deciders:
            if len(places_once_each(menu) if walk.rules.hidden else menu) > 1:
                self._decisions += chance
                if self._right.just_one(walk, solution, player, zero_sum):
                    self._narrow += chance

    def _thinned(self, front: Front) -> Front:
        if len(front) > self._width:
            self._exact = False
            drawn = self._chooser.choices(front, [float(chance) for _, chance in front], k=self._width)
            each = float(_mass(front)) / self._width
            return [(walk, each) for walk, _ in drawn]
        if self._exact and any(chance.denominator > _LONG_FRACTION for _, chance in front):
            self._exact = False
        return front

    def _without_endless(self, front: Front) -> Front:
        """Set aside the positions from which best play can reach neither an end nor anywhere new."""
        parents: dict[Hashable, list[Hashable]] = {}
        for state, children in self._successors.items():
            for child in children:
                parents.setdefault(child, []).append(state)
        trapped = set(self._successors)
        queue = [state for state in parents if state not in trapped]
        for state in queue:  # grows as it is read
            freed = trapped.intersection(parents.get(state, ()))
            trapped -= freed
            queue += freed
        self._endless += sum(chance for walk, chance in front if walk.state in trapped)
        return [(walk, chance) for walk, chance in front if walk.state not in trapped]


def _key(walk: Walk) -> Hashable:
    return tuple(walk.steps) if walk.rules.hidden else walk.state


def _mass(front: Front) -> Any:
    return sum(chance for _, chance in front)
