"""Proves where the roots of some multi-affine equations lie, by cutting the unit cube into boxes.

A function is an array with an axis for each player. Index 0 of an axis stands for 1, and the others for that player's
variables. In a box it is expanded about the middle, with each variable running from -1 to 1, so that it can differ from
its constant term by no more than the sum of its other coefficients' sizes. A box is dropped where that rules out a
root. It holds exactly one where Newton's step, with the slopes of the middle, maps it into itself and shrinks
distances. Every bound is widened by more than the floats can have erred.
"""

from typing import Any, NamedTuple

import numpy as np

_ROUNDING = 1e-13  # of the sum of the sizes of all that was added up
_SWELL, _LEAST_RADIUS = 1.3, 1e-8  # a box is tried a little larger, so that a root on its side is inside
_TOO_SMALL = 1e-7
_INSIDE = 0.9
_TIGHTENINGS = 12
_AT_ONCE = 1 << 21  # coefficients
SAME = 1e-9  # roots of two boxes that are this near are one root


class Boxes(NamedTuple):
    middles: Any  # by box and variable
    radii: Any

    def where(self, chosen: Any) -> "Boxes":
        return Boxes(self.middles[chosen], self.radii[chosen])


def _joined(parts: list[Boxes]) -> Boxes:
    return Boxes(*map(np.concatenate, zip(*parts)))


class System:
    """Its `equations` must be 0, and its `conditions` 0 or more. No coefficient is larger than 1."""

    def __init__(self, equations: Any, conditions: Any) -> None:
        self._functions, self.size = np.concatenate([equations, conditions]), len(equations)
        self._shape = equations.shape[1:]
        self._degrees = (np.indices(self._shape) > 0).sum(axis=0).ravel()
        strides = np.cumprod([1, *self._shape[:0:-1]])[::-1]
        self._linear = [stride * index for stride, side in zip(strides, self._shape) for index in range(1, side)]

    def _expanded(self, functions: Any, boxes: Boxes) -> Any:
        """By box, function and term."""
        terms, first = np.repeat(functions[None], len(boxes.middles), axis=0), 0
        for axis, side in enumerate(self._shape):
            own = slice(first, first + side - 1)
            first = own.stop
            along, spread = np.moveaxis(terms, axis + 2, -1), (-1, *[1] * len(self._shape), side - 1)
            if side > 1:
                along[..., 0] += (along[..., 1:] * boxes.middles[:, own].reshape(spread)).sum(axis=-1)
                along[..., 1:] *= boxes.radii[:, own].reshape(spread)
        return terms.reshape(len(terms), len(functions), -1)

    def _terms(self, boxes: Boxes) -> tuple[Any, Any]:
        """Each function's terms in each box, and the most by which they can be wrong in all."""
        far = Boxes(np.abs(boxes.middles).max(axis=0, keepdims=True), boxes.radii.max(axis=0, keepdims=True))
        errors = _ROUNDING * (self._expanded(np.abs(self._functions), far).sum(axis=2) + 1e-200)
        return self._expanded(self._functions, boxes), errors

    def ranges(self, boxes: Boxes) -> tuple[Any, Any]:
        """Bounds on each condition in each box."""
        terms, errors = self._terms(boxes)
        reach = np.abs(terms[..., 1:]).sum(axis=2) + errors
        return (terms[..., 0] - reach)[:, self.size :], (terms[..., 0] + reach)[:, self.size :]

    def _stepped(self, boxes: Boxes) -> tuple[Any, Any, Boxes, Any]:
        """Which boxes may hold a root; which hold exactly one; where any root is; and each variable's weight."""
        terms, errors = self._terms(boxes)
        reach = np.abs(terms[..., 1:]).sum(axis=2) + errors
        is_live = (terms[..., 0] + reach >= 0).all(axis=1)
        is_live &= (terms[:, : self.size, 0] <= reach[:, : self.size]).all(axis=1)
        equations, errors = terms[:, : self.size], errors[:, : self.size, None]

        left, sizes, right = np.linalg.svd(equations[..., self._linear])
        blends = left.transpose(0, 2, 1)  # where the slopes are singular, some blend of the equations has none
        blended = np.abs(blends @ equations)
        is_live &= (2 * blended[..., 0] <= blended.sum(axis=2) + 2 * (np.abs(blends) @ errors)[..., 0]).all(axis=1)

        inverses = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-9 * sizes[:, :1] + 1e-100)
        inverse = right.transpose(0, 2, 1) * inverses[:, None] @ blends
        step, doubt = -inverse @ equations, 2 * (np.abs(inverse) @ errors)[..., 0] + _ROUNDING
        step[:, np.arange(self.size), self._linear] += 1
        middle, radius = step[..., 0], np.abs(step[..., 1:]).sum(axis=2) + doubt
        stretch = np.abs(step) @ self._degrees + len(self._shape) * doubt
        is_single = ((np.abs(middle) + radius < _INSIDE) & (stretch < _INSIDE)).all(axis=1)

        least, most = np.maximum(middle - radius, -1), np.minimum(middle + radius, 1)
        is_live &= (least <= most).all(axis=1)
        found = Boxes(boxes.middles + boxes.radii * (least + most) / 2, boxes.radii * (most - least) / 2 + 1e-15)
        weights = (np.abs(equations[..., self._linear]) / reach[:, : self.size, None]).sum(axis=1)
        return is_live, is_single, found, (weights + 0.1) * found.radii

    def isolated(self, most_boxes: int) -> tuple[Boxes, Boxes, int]:
        """Tight boxes with one root each, boxes that were not settled, and how many were tried.

        Every root in the unit cube that meets the conditions is in one of them. Not every root in them is such a one.
        """
        boxes = Boxes(np.full((1, self.size), 0.5), np.full((1, self.size), 0.5))
        roots, unsettled, tried = [boxes.where(slice(0))], [boxes.where(slice(0))], 0
        most_at_once = max(_AT_ONCE // self._functions.size, 1)
        while len(boxes.middles) and tried < most_boxes:
            now, later = boxes.where(slice(most_at_once)), boxes.where(slice(most_at_once, None))
            swollen = Boxes(now.middles, np.maximum(_SWELL * now.radii, _LEAST_RADIUS))
            is_live, is_single, found, weights = self._stepped(swollen)
            roots.append(found.where(is_live & is_single))

            narrowed = _within(found, now)
            is_live &= ~is_single & (narrowed.radii > 0).all(axis=1)
            is_tiny = now.radii.max(axis=1) < _TOO_SMALL
            unsettled.append(narrowed.where(is_live & is_tiny))
            halves = _halved(narrowed.where(is_live & ~is_tiny), weights[is_live & ~is_tiny].argmax(axis=1))
            boxes = _joined([later, halves])
            tried += len(now.middles)
        return self._tightened(_joined(roots)), _joined([*unsettled, boxes]), tried

    def _tightened(self, roots: Boxes) -> Boxes:
        if not len(roots.middles):
            return roots
        for _ in range(_TIGHTENINGS):
            roots = self._stepped(roots)[2]
        return roots


def _within(boxes: Boxes, others: Boxes) -> Boxes:
    least = np.maximum(boxes.middles - boxes.radii, others.middles - others.radii)
    most = np.minimum(boxes.middles + boxes.radii, others.middles + others.radii)
    return Boxes((least + most) / 2, (most - least) / 2 + 1e-15)


def _halved(boxes: Boxes, variables: Any) -> Boxes:
    shift = np.zeros_like(boxes.radii)
    places = np.arange(len(variables)), variables
    shift[places] = boxes.radii[places] / 2
    radii = boxes.radii - shift + 1e-15
    return _joined([Boxes(boxes.middles - shift, radii), Boxes(boxes.middles + shift, radii)])
