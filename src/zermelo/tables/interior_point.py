"""Mehrotra's interior-point method on LAPACK. For a large table without ties, it proposes sooner than pivoting."""

from typing import Any

import numpy as np

from zermelo.model.limits import Limits
from zermelo.model.table import Integers
from zermelo.tables.linear_program import floats
from zermelo.tables.simplex import Basis

LEAST_SIDE = 1000
_ROUNDS = 40
_ROUGH = 1e-3
_APART = 1e3  # how much larger each variable must be than its complement, or smaller, for the support to be clear


def suits(matrix: Integers) -> bool:
    """With copies of a row or column, the method ends in the middle of a face, which is not a basis."""
    if min(matrix.shape) < LEAST_SIDE or max(matrix.shape) > 2 * min(matrix.shape) or matrix.dtype == object:
        return False
    weigh = np.random.default_rng(0).integers
    return all(len(np.unique(side @ weigh(1 << 20, size=side.shape[1]))) == len(side) for side in (matrix, matrix.T))


def interior_basis(positive: Integers, clock: Limits) -> Basis | None:
    cells = floats(positive, int(positive.max()))
    height, width = cells.shape
    limit, gain = cells.sum() / height, cells.sum() / width
    # The columns' weights and the rows' slacks; then what is complementary to each.
    primal = np.concatenate([np.ones(width), np.full(height, width**0.5 / 2)])
    dual = np.concatenate([np.full(width, height**0.5 / 2), np.ones(height)])
    rough, start = cells.astype(np.float32), primal @ dual

    for _ in range(_ROUNDS):
        clock.check("following the central path")
        ratios = primal / dual
        used, tight = np.flatnonzero(ratios[:width] > 1), np.flatnonzero(ratios[width:] < 1)
        if len(used) == len(tight) and np.abs(np.log(ratios)).min() > np.log(_APART):
            return used.tolist(), tight.tolist()

        # Far from the end, single precision gives a good enough step in half the time.
        factor = _factored(rough, ratios) if primal @ dual > _ROUGH * start else None
        if (factor := factor or _factored(cells, ratios)) is None:
            return None

        # A step straight for the optimum shows how far toward the central path the real one has to lean.
        gaps = limit - cells @ primal[:width] - primal[width:], gain - dual[width:] @ cells + dual[:width]
        products = primal * dual
        ahead = _step(cells, factor, primal, dual, gaps, -products)
        reached = (primal + _length(primal, ahead[0]) * ahead[0]) @ (dual + _length(dual, ahead[1]) * ahead[1])
        target = (reached / products.sum()) ** 3 * products.mean() - products - ahead[0] * ahead[1]
        steps = _step(cells, factor, primal, dual, gaps, target)
        primal, dual = (now + 0.995 * _length(now, step) * step for now, step in zip((primal, dual), steps))
    return None


def _factored(cells: Any, ratios: Any) -> Any:
    """The Cholesky factor of the normal equations, or None if rounding has spoilt them."""
    from scipy.linalg import LinAlgError, cho_factor, get_blas_funcs

    height, width = cells.shape
    normal = get_blas_funcs("syrk", [cells])(1.0, (cells * np.sqrt(ratios[:width]).astype(cells.dtype)).T, trans=1)
    normal[np.diag_indices(height)] += ratios[width:]
    try:
        return cho_factor(normal, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return None


def _step(cells: Any, factor: Any, primal: Any, dual: Any, gaps: tuple[Any, Any], target: Any) -> tuple[Any, Any]:
    """The Newton step that closes the gaps in feasibility, and moves each product of complements by `target`."""
    from scipy.linalg import cho_solve

    width = cells.shape[1]
    pull = cells @ ((target[:width] + primal[:width] * gaps[1]) / dual[:width]) + target[width:] / dual[width:]
    prices = cho_solve(factor, (pull - gaps[0]).astype(factor[0].dtype), check_finite=False)
    change = np.concatenate([prices @ cells - gaps[1], prices])
    return (target - primal * change) / dual, change


def _length(now: Any, step: Any) -> float:
    return 1 / max(1.0, float((-step / now).max()))
