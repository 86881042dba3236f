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


class Path:
    def __init__(self, equations: Callable[[Any], tuple[Any, Any]], straight: float = _STRAIGHT) -> None:
        """`equations` gives how far a point is from the path, and the derivatives of that."""
        self._equations, self._straight = equations, straight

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
            if found is None or found[0][-1] < 0:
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


def _tangent(matrix: Any, earlier: Any) -> Any:
    tangent = np.linalg.solve(np.vstack([matrix, earlier]), np.append(np.zeros(len(matrix)), 1))
    return tangent / np.linalg.norm(tangent)
