"""Logit equilibria of a table (McKelvey and Palfrey): each share is in proportion to exp(rationality x payoff).

The main branch is the one that starts from even play, at a rationality of 0.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.errors import LimitError
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate
from zermelo.model.results import Equilibrium
from zermelo.model.table import Table
from zermelo.tables.continuation import SHARPEST, Logit, MainBranch, Path
from zermelo.tables.linear_program import Vector, floats, solved, to_flint
from zermelo.tables.profiles import assessed, own_first, vector

MAX_ACTIONS = 1000  # of all the players
_STRAIGHT = 0.995
_FAR_ENOUGH = 1e4  # a sharpness from which the path stands for its limit
_WIDEST = 10**30  # ratio of the largest loss to the smallest
_UNUSED, _NEAR = 1e-5, 1e-3


class Response(NamedTuple):
    equilibrium: Equilibrium
    branch: list[tuple[float, Any]]  # rationalities, each with every player's shares in one row
    fork: float | None  # about where another branch first crosses this one


class _Responses:
    def __init__(self, table: Table) -> None:
        # Only what an action loses beside the best reply counts. Small losses then keep their figures beside huge ones.
        losses = [grid.max(axis=player, keepdims=True) - grid for player, grid in enumerate(table.numerators)]
        self.spread = max(int(grid.max()) for grid in losses) or 1
        self._grids = [-floats(grid, self.spread) for grid in losses]
        least = min((int(grid[grid > 0].min()) for grid in losses if grid.any()), default=1)
        self.sharpest = max(SHARPEST, _FAR_ENOUGH * min(self.spread // least, _WIDEST))
        self._logit = Logit(table.shape)
        self.even = self._logit.even

    def mixes(self, logs: Any) -> list[Any]:
        return np.split(np.exp(logs), self._logit.heads[1:])

    def equations(self, point: Any) -> tuple[Any, Any]:
        mixes = self.mixes(np.minimum(point[:-1], 1))
        players = range(len(mixes))
        slopes = np.block(
            [[self._against(mixes, player, other) * mixes[other] for other in players] for player in players]
        )
        worths = slopes.sum(axis=1) / (len(mixes) - 1)
        return self._logit.equations(point, worths, slopes)

    def _against(self, mixes: list[Any], player: int, other: int) -> Any:
        """What each of a player's actions earns against each of another's, while the rest mix."""
        if player == other:
            return np.zeros((len(mixes[player]),) * 2)
        paid = np.moveaxis(self._grids[player], (player, other), (0, 1))
        for mix in reversed([mix for third, mix in enumerate(mixes) if third not in (player, other)]):
            paid = paid @ mix
        return paid


def quantal_response(table: Table, rationality: Fraction | None, clock: Limits) -> Response:
    """With no rationality, the limit of the branch."""
    if sum(table.shape) > MAX_ACTIONS:
        raise LimitError(f"The limit for a logit equilibrium is {MAX_ACTIONS:,} actions, over all the players.")
    responses = _Responses(table)
    unit = Fraction(responses.spread, table.denominator)

    def rationality_at(sharpness: float) -> float:
        return approximate(Fraction(sharpness) / unit)

    if rationality is None:
        goal, enough = responses.sharpest, _FAR_ENOUGH
    else:
        goal = min(approximate(rationality * unit), responses.sharpest)
        enough = min(goal, responses.sharpest / 100)

    path = MainBranch(responses.equations, _STRAIGHT)
    points = list(path.points(responses.even, goal, clock))
    sharpness = points[-1][-1]
    if sharpness > goal and goal < responses.sharpest:
        points[-1] = _landed(path, points[-2], points[-1], goal)
    elif sharpness < enough:
        reached = rationality_at(sharpness)
        raise LimitError(f"The branch of logit equilibria could not be followed past a rationality of {reached:.3g}.")

    mixes = responses.mixes(points[-1][:-1])
    found = _exact_limit(table, mixes) if rationality is None else None
    if found is None:
        found = assessed(table, [vector(list(map(_as_fraction, mix))).normalized() for mix in mixes])
    branch = [(rationality_at(point[-1]), np.exp(point[:-1])) for point in points]
    return Response(found, branch, path.fork and rationality_at(path.fork))


def _as_fraction(share: float) -> Fraction:
    return Fraction(f"{share:.10g}") if share > 1e-30 else Fraction(0)


def _landed(path: Path, before: Any, after: Any, goal: float) -> Any:
    """The point of this sharpness between two others, by halving."""
    for _ in range(60):
        along = (after - before) / np.linalg.norm(after - before)
        middle = before + (after - before) * min(max((goal - before[-1]) / (after[-1] - before[-1]), 0.001), 0.999)
        if found := path.corrected(middle, along):
            middle = found.point
        if middle[-1] <= goal:
            before = middle
        else:
            after = middle
        if after[-1] - before[-1] < 1e-6 * max(goal, 1e-3):
            break
    return before + (after - before) * (goal - before[-1]) / (after[-1] - before[-1])


def _exact_limit(table: Table, mixes: list[Any]) -> Equilibrium | None:
    """An exact Nash equilibrium that is very near these mixes."""
    used = [np.flatnonzero(mix > _UNUSED).tolist() for mix in mixes]
    tries = [[_simplified(mix, most) for mix in mixes] for most in (100, 10_000)]
    if len(mixes) == 2 and len(used[0]) == len(used[1]):
        rows, columns = _levelling(table, 0, used), _levelling(table, 1, used)
        if rows and columns:
            tries.insert(0, [rows, columns])

    for guess in tries:
        gaps = (np.abs(np.array(one.fractions(), float) - mix).max() for one, mix in zip(guess, mixes))
        if max(gaps) < _NEAR and not (found := assessed(table, guess)).regret:
            return found
    return None


def _simplified(mix: Any, most: int) -> Vector:
    shares = [Fraction(share).limit_denominator(most) for share in mix]
    shares[mix.argmax()] += 1 - sum(shares)
    return vector([max(share, Fraction(0)) for share in shares]).normalized()


def _levelling(table: Table, player: int, used: list[list[int]]) -> Vector | None:
    """The player's mix at which the other's actions in use all earn the same."""
    theirs = own_first(table, 1 - player)[np.ix_(used[1 - player], used[player])]
    found = solved(to_flint(theirs - theirs.min() + 1), [1] * len(theirs), used[player], table.shape[player])
    return found.normalized() if found and min(found.tops) >= 0 else None
