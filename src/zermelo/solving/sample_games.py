"""A digest of a few random games, which shows a change that the rules' source does not, as in a file that they read."""

import hashlib
import random
from collections.abc import Callable
from typing import Any

from zermelo.engine.totals import Totals
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk

# Saved solutions hold the digest, so a change to these, or to how the games are drawn, needs a new format.
_MOVES, _PLIES = 400, 100


def digest_of_play(start: Walk, key: Callable[[Any], int], totals: Totals) -> str | None:
    """It does not depend on the order of moves. None if some position has no key."""
    rules, chooser, digest, left = start.rules, random.Random(0), hashlib.sha256(), _MOVES
    seats = range(len(totals.terms))

    def told(child: Any, weight: Any) -> str:
        return f"{key(child):x} {weight} {' '.join(str(totals.banked(child, seat)) for seat in seats)}"

    state, plies = start.state, 0
    with start:
        while left > 0:
            moves = rules.possible(state)
            if not moves or plies == _PLIES:
                digest.update(" ".join(map(str, () if moves else rules.payoffs(state))).encode())
                state, plies, left = start.state, 0, left - 1
                continue
            turn, children = rules.turn(state), [rules.play(state, move) for move in moves]
            weights = rules.weights(state, moves) if turn == DICE else [1] * len(moves)
            try:
                options = dict(zip(map(told, children, weights), children))
            except KeyError:
                return None
            digest.update(f"{turn:d} {len(moves)} {sorted(options)}".encode())
            state = options[sorted(options)[int(chooser.random() * len(options))]]
            plies, left = plies + 1, left - len(moves)
    return digest.hexdigest()


def digest_of_labels(start: Walk) -> str:
    """The same for hidden information, where moves are known by their labels."""
    rules, chooser, digest, left = start.rules, random.Random(0), hashlib.sha256(), _MOVES
    while left > 0:
        with start.copy() as walk:
            while left > 0 and len(walk.steps) < _PLIES and (moves := rules.possible(walk.state)):
                turn, labels = rules.turn(walk.state), [rules.label_at(walk.state, move) for move in moves]
                weights = rules.weights(walk.state, moves) if turn == DICE else [1] * len(moves)
                digest.update(f"{turn:d} {len(moves)} {sorted(weights)}".encode())
                walk.push(moves[labels.index(sorted(labels)[int(chooser.random() * len(moves))])])
                left -= 1
            digest.update(" ".join(map(str, () if rules.moves(walk.state) else rules.payoffs(walk.state))).encode())
        left -= 1
    return digest.hexdigest()
