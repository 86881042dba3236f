"""The path of agent logit equilibria (McKelvey and Palfrey; Turocy), whose limit is a sequential equilibrium.

The unknowns are the logarithm of each move's chance and, last, how sharply the players prefer better moves. A move's
worth is its player's mean payoff over the leaves after it. All of this is in floats, and proves nothing.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse

from zermelo.hidden.sequence_form import SequenceForm
from zermelo.model.limits import Limits
from zermelo.tables.continuation import SHARPEST, Logit, Path


class LogitPath:
    def __init__(self, form: SequenceForm) -> None:
        """Move m is the sequence m + `form.players`."""
        moves, leaves = form.count - form.players, list(form.leaves.values())
        ways: list[list[int]] = [[] for _ in range(form.players)]
        for decision in form.decisions:
            ways += [[*ways[decision.parent], move - form.players] for move in decision.sequences]
        pairs = [(move, leaf) for leaf, ends in enumerate(form.leaves) for end in ends for move in ways[end]]
        self._moves, self._leaves = np.array(sorted(pairs)).T
        self._starts = np.searchsorted(self._moves, np.arange(moves + 1))
        self._on_way = sparse.csr_array((np.ones(len(pairs)), (self._leaves, self._moves)), (len(leaves), moves))

        widths = [len(decision.sequences) for decision in form.decisions]
        self._logit = Logit(widths)
        self._luck = np.array([_logarithm(leaf[0]) for leaf in leaves])
        payoffs = np.zeros((form.players, len(leaves)))
        for player in form.choosers:
            least, most = form.extremes(player)
            payoffs[player] = [float((paid[1 + player] / paid[0] - least) / (most - least or 1)) for paid in leaves]
        movers = np.repeat([decision.player for decision in form.decisions], widths)
        self._payoffs = payoffs[movers[self._moves], self._leaves]

    def _equations(self, point: Any) -> tuple[Any, Any]:
        """How far the point is from the path, and the derivatives of that."""
        logs, starts = point[:-1], self._starts[:-1]
        weights = (self._luck + self._on_way @ logs)[self._leaves]
        weights = np.exp(weights - np.maximum.reduceat(weights, starts)[self._moves])
        weights /= np.add.reduceat(weights, starts)[self._moves]
        worths = np.add.reduceat(weights * self._payoffs, starts)
        swings = weights * (self._payoffs - worths[self._moves])
        slopes = (sparse.csr_array((swings, self._leaves, self._starts), self._on_way.T.shape) @ self._on_way).toarray()
        return self._logit.equations(point, worths, slopes)

    def followed(self, clock: Limits) -> tuple[Any, float]:
        """The logarithms and the sharpness, as far as the path could be followed."""
        *_, point = Path(self._equations).points(self._logit.even, SHARPEST, clock)
        return point[:-1], float(point[-1])


def _logarithm(chance: Any) -> float:
    """Right even where the chance is too small for a float."""
    return math.log(int(chance.p)) - math.log(int(chance.q))
