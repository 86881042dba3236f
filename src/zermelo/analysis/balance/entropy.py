"""The most varied equilibrium: floats find the mix of most entropy, and an exact one next to it is proved."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz_mat

from zermelo.analysis.balance.optimal_set import Face
from zermelo.model.numbers import approximate
from zermelo.model.results import Mix
from zermelo.tables.linear_program import LinearProgram, times, to_flint
from zermelo.tables.profiles import vector

NEAR = 3e-7
_ROUGH = (
    "The table is too finely balanced for floats: the shares are a proved equilibrium, but perhaps not the most varied."
)


def bits(mix: Iterable[Fraction]) -> float:
    return abs(sum(share * math.log2(share) for share in map(float, mix) if share))


def most_varied(face: Face, other: Face) -> tuple[Mix, tuple[str, ...]]:
    if face.unique:
        return face.saddle.rows.fractions(), ()
    rows, level = face.used, other.used
    loose = sorted(set(range(face.matrix.shape[1])) - set(level))
    centre = _inside(face, rows, loose)
    equations = np.vstack([face.matrix[np.ix_(rows, level)].T, np.ones((1, len(rows)), np.int64)])
    free, directions, scale = _directions(equations)

    # Along each direction: how the shares change, and how each loose column's slack changes, as a part of itself.
    paid = face.matrix[np.ix_(rows, loose)].T
    start = vector(centre)
    slacks = [Fraction(int(top), start.bottom) - face.floor for top in times(paid, start)]
    rates = [
        [int(rate) / (scale * slack) for rate in row]
        for row, slack in zip((to_flint(paid) * directions).tolist(), slacks)
    ]
    moves = np.array([[int(entry) / scale for entry in row] for row in directions.tolist()])
    float_rates = np.array([[_clipped(rate) for rate in row] for row in rates]).reshape(-1, len(free))
    best, steps = _climb(np.array(centre, float), moves, float_rates)

    for trial in _roundings([centre[place] for place in free], steps):
        step = vector(trial)
        shifts = (directions * fmpz_mat(len(free), 1, step.tops)).entries()
        mix = [share + Fraction(int(shift), scale * step.bottom) for share, shift in zip(centre, shifts)]
        exact = vector(mix)
        sound = min(mix) > 0 and all(Fraction(int(top), exact.bottom) >= face.floor for top in times(paid, exact))
        if sound and np.abs(np.array(mix, float) - best).max() < NEAR:
            return _spread(mix, rows, len(face.matrix)), ()
    return _spread(centre, rows, len(face.matrix)), (_ROUGH,)


def _clipped(rate: Fraction) -> float:
    return max(min(approximate(rate), 1e100), -1e100)


def _spread(mix: list[Fraction], rows: list[int], size: int) -> Mix:
    shares = dict(zip(rows, mix))
    return tuple(shares.get(row, Fraction(0)) for row in range(size))


def _inside(face: Face, rows: list[int], loose: list[int]) -> list[Fraction]:
    """A mix with every share and every loose column's slack above zero. Strict complementarity says there is one."""
    matrix, limits = face.constraints(rows)
    margin = np.zeros((len(matrix) + len(rows), 1), np.int64)
    margin[loose] = margin[len(matrix) :] = 1
    whole = np.hstack([np.vstack([matrix, -np.eye(len(rows), dtype=np.int64)]), margin])
    program = LinearProgram(whole, limits + [0] * len(rows), face.clock, face.floor.denominator)
    return list(program.maximize([0] * len(rows) + [1])[0].fractions()[:-1])


def _directions(equations: Any) -> tuple[list[int], Any, int]:
    """The free shares, and for each the change in all shares, times a scale, that keeps the equations true."""
    reduced, scale, rank = to_flint(equations).rref()
    size = equations.shape[1]
    pivots = [next(j for j in range(size) if reduced[row, j] != 0) for row in range(rank)]
    free = sorted(set(range(size)) - set(pivots))
    directions = fmpz_mat(size, len(free))
    for column, place in enumerate(free):
        directions[place, column] = scale
        for row, pivot in enumerate(pivots):
            directions[pivot, column] = -reduced[row, place]
    return free, directions, int(scale)


def _climb(shares: Any, moves: Any, rates: Any) -> tuple[Any, Any]:
    """Newton's method with a logarithmic barrier. Slacks are updated by ratio, so tiny ones keep their precision."""
    steps, slacks, shares = np.zeros(moves.shape[1]), np.ones(len(rates)), shares.clip(1e-200)
    for barrier in 10.0 ** -np.arange(1, 17):
        for _ in range(100):
            curve, relative = np.sqrt(shares + barrier) / shares, rates / slacks[:, None]
            system = np.vstack([moves * curve[:, None], relative * math.sqrt(barrier)])
            target = np.concatenate(
                [(barrier / shares - np.log(shares * len(shares))) / curve, np.full(len(rates), math.sqrt(barrier))]
            )
            sizes = np.abs(system).max(axis=0)
            step = np.linalg.lstsq(system / sizes, target, rcond=1e-15)[0] / sizes
            changes = np.concatenate([moves @ step / shares, relative @ step])
            length = min(1.0, 0.9 / max(-changes.min(), 1e-9))
            steps = steps + length * step
            shares = shares + length * (moves @ step)
            slacks = slacks * (1 + length * (relative @ step))
            if np.abs(changes).max() < 1e-3:
                break
    return shares, steps


def _roundings(starts: list[Fraction], steps: Any) -> Iterator[list[Fraction]]:
    """Exact steps near the float ones: the simplest first, then ones drawn back from the boundary."""
    for back, largest in ((0, 100), (0, 10**4), (0, 10**7), (1e-7, 10**9), (1e-7, 10**13)):
        yield [
            (start + Fraction(step * (1 - back))).limit_denominator(largest) - start
            for start, step in zip(starts, steps)
        ]
    yield [Fraction(step * (1 - 1e-7)) for step in steps]
