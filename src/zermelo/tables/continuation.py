"""Follows a path of logit equilibria by predicting and correcting (Turocy). All of it is in floats, and proves nothing.

A point has the logarithm of each share and, last, how sharply the players prefer what is better.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.limits import Limits

SHARPEST = 1e8  # where payoffs span 1
_MOST_STEPS, _CORRECTIONS, _LEAST_STEP = 2000, 6, 1e-7
_STRAIGHT = 0.95  # the cosine of the most that the path may turn in a step
_FINEST = 1e-6  # branches that come closer than this are taken to cross
_MOST_FOR_EIGENVALUES = 100  # unknowns


class Logit:
    """The equations of logit play, for shares that come in groups: a player's actions, or a decision's moves."""

    def __init__(self, widths: Sequence[int]) -> None:
        self.heads = np.cumsum([0, *widths[:-1]])  # where each group starts
        self.even = -np.log(np.repeat(widths, widths))
        self._head_of = np.repeat(self.heads, widths)

    def equations(self, point: Any, worths: Any, slopes: Any) -> tuple[Any, Any]:
        """`worths` has what each choice earns at the point, and `slopes` their derivatives by the logarithms."""
        logs, sharpness = point[:-1], point[-1]
        errors = logs - sharpness * worths
        matrix = np.column_stack([np.eye(len(logs)) - sharpness * slopes, -worths])

        # Each choice is measured against the first of its group, whose own equation says that the shares add up to 1.
        errors, matrix = errors - errors[self._head_of], matrix - matrix[self._head_of]
        shares = np.exp(np.minimum(logs, 1))
        errors[self.heads] = np.add.reduceat(shares, self.heads) - 1
        matrix[self._head_of, np.arange(len(logs))] = shares
        return errors, matrix


class Corrected(NamedTuple):
    point: Any
    tangent: Any
    corrections: int  # the steps of Newton's method that it took


class Path:
    def __init__(self, equations: Callable[[Any], tuple[Any, Any]], straight: float = _STRAIGHT) -> None:
        """`equations` gives how far a point is from the path, and the derivatives of that."""
        self._equations, self._straight = equations, straight

    def allows(self, point: Any, tangent: Any, found: Corrected, step: float) -> bool:
        """Whether to take a step that has come back to some path."""
        return bool(found.point[-1] >= 0)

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
                if corrections < 4:
                    step *= 1.6
                yield point

    def corrected(self, point: Any, tangent: Any) -> Corrected | None:
        """Newton's method, across the path."""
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
                    return Corrected(point, onward, corrections) if onward @ tangent > self._straight else None
        except np.linalg.LinAlgError:
            pass
        return None


class MainBranch(Path):
    """Keeps to its own branch where another comes near, for those who need more than some equilibrium."""

    fork: float | None = None  # the sharpness at which another branch first crossed it

    def allows(self, point: Any, tangent: Any, found: Corrected, step: float) -> bool:
        if not super().allows(point, tangent, found, step):
            return False
        before = np.vstack([self._equations(point)[1], tangent])
        after = np.vstack([self._equations(found.point)[1], found.tangent])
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
