"""What best play looks like: how long it is, how often it draws, and how narrow its path is."""

import itertools
import math
import random
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

from zermelo.model.findings import Play
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.results import Detail, GameSolution, distinct
from zermelo.model.rules import BOTH, DICE, Walk
from zermelo.solving.solver import Solver

MAX_PLIES = 1000
_NEGLIGIBLE = 1e-9


def spread(walk: Walk, solution: GameSolution, moves: list[Any]) -> Iterator[tuple[Any, Fraction]]:
    """Each move that best play makes here, and its share. Equally good moves share evenly unless order matters."""
    rules, turn = walk.rules, walk.rules.turn(walk.state)
    if turn == DICE:
        weights = rules.weights(walk.state, moves)
        yield from ((move, Fraction(weight, sum(weights))) for move, weight in zip(moves, weights) if weight)
        return
    options = []
    for player, menu in rules.deciders(walk.state, moves):
        labels = [(rules.pick_label if turn == BOTH else rules.label)(move) for move in menu]
        if solution.strategy:
            mix = [solution.strategy[player].get(label, Fraction(0)) for label in distinct(labels)]
        else:
            # On a loop only the first best move is sure to make progress, and without zero-sum a tie can matter.
            free = rules.scored and not solution.method.startswith(("retrograde", "iteration"))
            best = (solution.best_moves or labels)[: None if free or not solution.best_moves else 1]
            mix = [Fraction(label in best, sum(one in best for one in labels)) for label in labels]
        options.append([(move, share) for move, share in zip(menu, mix) if share])
    for picks in itertools.product(*options):
        chosen = tuple(move for move, _ in picks)
        yield chosen if turn == BOTH else chosen[0], math.prod((share for _, share in picks), start=Fraction(1))


def best_play(solver: Solver, start: Walk, limits: Limits, width: int, met: dict[tuple[int, str], Any]) -> Play:
    """Push all of best play forward a move at a time. Past `width` positions at once, follow a seeded sample of them.

    `met` collects each player's moves, by label, from every position on the way.
    """
    rules, chooser, exact = solver.rules, random.Random(limits.seed), True
    front: list[tuple[Walk, Any]] = [(start, Fraction(1))]
    length = draws = decisions = narrow = 0
    for ply in range(MAX_PLIES):
        onward: dict[Hashable, tuple[Walk, Any]] = {}
        for walk, chance in front:
            limits.check(f"following best play: move {ply + 1}")
            with walk:
                moves = rules.moves(walk.state)
                turn = rules.turn(walk.state) if moves else DICE
                draws += chance * (not moves and len({*rules.payoffs(walk.state), *[0] * rules.scored}) == 1)
            if not moves:
                continue
            solution = solver.solve(walk, Detail.MOVES) if turn != DICE else GameSolution(status="exact", method="")
            if solution.status == "estimated":
                raise Exhausted("nodes" if limits.budget else "time")
            exact &= solution.status == "exact"
            length += chance * (turn != DICE)
            with walk:
                for player, menu in rules.deciders(walk.state, moves):
                    met.update({(player, rules.label(move)): move for move in menu if move is not None})
                    right = len(solution.strategy[player] if solution.strategy else solution.best_moves or ())
                    decisions, narrow = (
                        decisions + chance * (len(menu) > 1),
                        narrow + chance * (len(menu) > 1 and right == 1),
                    )
                for move, share in spread(walk, solution, moves):
                    child = walk.copy()
                    child.push(move)
                    key = tuple(child.steps) if rules.hidden else child.state
                    onward[key] = child, onward.get(key, (None, 0))[1] + chance * (share if exact else float(share))
        front = list(onward.values())
        mass = sum(chance for _, chance in front)
        if len(front) > width:
            drawn = chooser.choices(front, [float(chance) for _, chance in front], k=width)
            front, exact = [(walk, float(mass) / width) for walk, _ in drawn], False
        if mass < _NEGLIGIBLE:
            break
    exact &= not front
    figure = Fraction if exact else float
    return Play(
        "exact" if exact else "estimated",
        figure(length),
        figure(draws + mass * (mass >= _NEGLIGIBLE)),
        figure(narrow / decisions) if decisions else None,
    )
