"""Follows a path of logit equilibria by predicting and correcting (Turocy). All of it is in floats, and proves nothing.

A point has the logarithm of each share and, last, how sharply the players prefer what is better.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from zermelo.model.limits import Limits

SHARPEST = 1e8  # where payoffs span 1
_MOST_STEPS, _CORRECTIONS, _LEAST_STEP = 2000, 6, 1e-7
_STRAIGHT = 0.95  # the cosine of the most that the path may turn in a step
_FINEST = 1e-6  # branches that come closer than this are taken to cross
_MOST_FOR_EIGENVALUES = 100  # unknowns


class Path:
    def __init__(self, equations: Callable[[Any], tuple[Any, Any]], straight: float = _STRAIGHT) -> None:
        """`equations` gives how far a point is from the path, and the derivatives of that."""
        self._equations, self._straight = equations, straight

    def allows(self, point: Any, tangent: Any, found: tuple[Any, Any, int], step: float) -> bool:
        """Whether to take a step that has come back to some path."""
        return bool(found[0][-1] >= 0)

    def points(self, even: Any, sharpest: float, clock: Limits) -> Iterator[Any]:
        """From `even` play, to the first point that is past `sharpest`, or as far as it can be followed."""
        point, onward = np.append(even, 0), np.append(np.zeros(len(even)), 1)
        tangent, step = _tangent(self._equations(point)[1], onward), 0.3
        yield point
        for _ in range(_MOST_STEPS):
            if point[-1] > sharpest or step < _LEAST_STEP * max(1, point[-1]):
                return
            clock.check(f"following the logit path: sharpness {point[-1]:.3g}")
            found = self.corrected(point + step * tangent, tangent)
            if found is None or not self.allows(point, tangent, found, step):
                step /= 2
            else:
                point, tangent, corrections = found
                step *= 1.6 if corrections < 4 else 1
                yield point

    def corrected(self, point: Any, tangent: Any) -> tuple[Any, Any, int] | None:
        """Newton's method, across the path. Gives the point, the path's direction there, and the steps that it took."""
        longest = np.inf
        try:
            for corrections in range(_CORRECTIONS):
                errors, matrix = self._equations(point)
                change = np.linalg.solve(np.vstack([matrix, tangent]), np.append(errors, 0))
                length = np.abs(change / np.maximum(np.abs(point), 1)).max()
                if not length < min(longest / 2, 0.5):
                    return None
                point, longest = point - change, length
                if length < 1e-6:
                    onward = _tangent(matrix, tangent)
                    return (point, onward, corrections) if onward @ tangent > self._straight else None
        except np.linalg.LinAlgError:
            pass
        return None


class MainBranch(Path):
    """Keeps to its own branch where another comes near, for those who need more than some equilibrium."""

    fork: float | None = None  # the sharpness at which another branch first crossed it

    def allows(self, point: Any, tangent: Any, found: tuple[Any, Any, int], step: float) -> bool:
        if not super().allows(point, tangent, found, step):
            return False
        before, after = (np.vstack([self._equations(end)[1], along]) for end, along in ((point, tangent), found[:2]))
        if not _is_singular_between(before, after):
            return True
        if step < _FINEST * max(1, point[-1]):
            self.fork = self.fork or point[-1]
            return True
        return False


def _is_singular_between(before: Any, after: Any) -> bool:
    """The equations are singular where branches cross. The determinant's sign misses two crossings in one step."""
    if len(before) > _MOST_FOR_EIGENVALUES:
        return bool(np.linalg.slogdet(before)[0] != np.linalg.slogdet(after)[0])
    try:
        return bool(np.linalg.eigvals(np.linalg.solve(before, after)).real.min() <= 0)
    except np.linalg.LinAlgError:
        return True


def _tangent(matrix: Any, earlier: Any) -> Any:
    tangent = np.linalg.solve(np.vstack([matrix, earlier]), np.append(np.zeros(len(matrix)), 1))
    return tangent / np.linalg.norm(tangent)
