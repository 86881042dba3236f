"""A network that learns, from the proofs that a search has finished, which positions will be quick to prove.

It is asked about a position just after a move, and each player's moves have weights of their own. It has one layer of
rectified units, and three outputs: whether the move succeeds, and the size of the proof if it does and if it does not.
"""

import random
import statistics
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Singles
from zermelo.compiler.builtins.intrinsics import bits_of, float_of, real
from zermelo.compiler.builtins.vectors import ROW, add_row, copy_row, dot_rows, gate_row, rectify_row
from zermelo.compiler.marks import kernel, routine
from zermelo.engine.kernel_rules import Spot
from zermelo.engine.program import Compiled
from zermelo.model.walk import Walk
from zermelo.networks.changed_fields import FieldMap, changes
from zermelo.networks.fields import Schema
from zermelo.networks.network import aligned

_FIRST_WEIGHTS = 0.1
_DOUBLINGS = 4  # of a proof's size, for each unit of an output
_CAUTION = 1.5  # doublings of the work, for each halving of the chance to succeed
_SAMPLED_STATES, _SAMPLED_PLIES = 400, 200
_OUTPUTS = 3
_SUCCESS, _SIZE_IF_SO, _SIZE_IF_NOT = range(_OUTPUTS)  # which are their rows too
_WIDTHS, _NEEDS = 32, 16
# The other rows, of which the fields' come last.
_BIAS, _SAME_MOVER, _NEED = 3, 4, 5
_FIRST_NEED = 6
_FIRST_WIDTH = _FIRST_NEED + 2 * _NEEDS + 1
_FIRST_FIELD = _FIRST_WIDTH + _WIDTHS + 1
_PARENT, _UNITS, _SLOPES = range(3)  # rows of the scratch
_VAST = Fraction(1 << 62)
_ONE = float(1 << 52)  # what 1 in the exponent adds to a float's bits


class Guide(NamedTuple):
    layout: FieldMap
    weights: Singles  # player 0's rows, then player 1's
    biases: Floats  # of the outputs
    scratch: Singles
    spread: float  # of the scores of random games

    @classmethod
    def of(cls, program: Compiled, walk: Walk, seed: int, memory: int) -> "Guide":
        states, scores = _random_games(walk)
        contents = walk.rules.contents
        most_rows = memory // (2 * ROW * 4)  # two players' rows, of singles
        layout = FieldMap.of(program, Schema.of(states, contents), contents, most_rows)

        weights = aligned((2, _FIRST_FIELD + layout.rows, ROW))
        np.random.default_rng(seed).random(dtype=np.float32, out=weights)
        weights -= 0.5
        weights *= 2 * _FIRST_WEIGHTS

        units = [float(min(max(score * program.scale, -_VAST), _VAST)) for score in scores]
        spread = max(statistics.pstdev(units or [0.0]), 1.0)
        return cls(layout, weights, np.zeros(2 * _OUTPUTS), aligned((3, ROW)), spread)

    def for_another_thread(self) -> "Guide":
        """Threads that shared weights would spend their time handing the cache lines to and fro."""
        weights = aligned(self.weights.shape)
        weights[:] = self.weights
        return self._replace(weights=weights, biases=self.biases.copy(), scratch=aligned((3, ROW)))


def pool(guides: list[Guide]) -> None:
    """Give each thread the mean of what they have all learnt."""
    _average([guide.weights for guide in guides])
    _average([guide.biases for guide in guides])


def _average(arrays: list[Any]) -> None:
    mean, *others = arrays
    for other in others:
        mean += other
    mean /= len(arrays)
    for other in others:
        other[:] = mean


def _random_games(walk: Walk) -> tuple[list[Any], list[Fraction]]:
    """States and scores. They are the same every time, so that a search with a budget repeats."""
    rules, chooser = walk.rules, random.Random(0)
    states: list[Any] = []
    scores: list[Fraction] = []
    while len(states) < _SAMPLED_STATES:
        with walk.copy() as game:
            for moves in game.wander(chooser, _SAMPLED_PLIES):
                states.append(rules.written(game.state))
                if not moves:
                    scores.append(Fraction(rules.payoffs(game.state)[0]))
    return states, scores


class Prospect(NamedTuple):
    """What the network is told of a position, beside its fields."""

    by: int  # who has just moved
    mover: int
    width: int  # how many moves there are
    need: int  # what player 0 has still to win


@kernel
def _first_row(guide: Guide, by: int) -> int:
    return by * (_FIRST_FIELD + guide.layout.rows)


@routine
@kernel
def start_from(guide: Guide, spots: Any, at: int, by: int) -> None:
    """Sum a position's inputs once, for all of its children."""
    first = _first_row(guide, by)
    copy_row(guide.scratch, _PARENT, guide.weights, first + _BIAS)
    for row, weight in changes(guide.layout, guide.layout.blank[0], spots[at]):
        add_row(guide.scratch, _PARENT, guide.weights, first + _FIRST_FIELD + row, weight)


@kernel
def _other_inputs(guide: Guide, prospect: Prospect) -> Any:
    yield _FIRST_WIDTH + min(prospect.width, _WIDTHS), 1.0
    if prospect.mover == prospect.by:
        yield _SAME_MOVER, 1.0
    if prospect.need:
        need = min(max(real(prospect.need) / guide.spread, -4.0), 4.0)
        yield _FIRST_NEED + int(need * (_NEEDS / 4) + (_NEEDS + 0.5)), 1.0
        yield _NEED, need


@kernel
def _output(guide: Guide, by: int, output: int) -> Any:
    return (
        dot_rows(guide.scratch, _UNITS, guide.weights, _first_row(guide, by) + output)
        + guide.biases[by * _OUTPUTS + output]
    )


@kernel
def _activate(guide: Guide, prospect: Prospect) -> None:
    for row, weight in _other_inputs(guide, prospect):
        add_row(guide.scratch, _UNITS, guide.weights, _first_row(guide, prospect.by) + row, weight)
    rectify_row(guide.scratch, _UNITS)


@kernel
def cost_of(guide: Guide, parent: Spot, child: Spot, prospect: Prospect) -> Any:
    """About log2 of the work that it will take to succeed by this child of the position last started from."""
    first = _first_row(guide, prospect.by)
    copy_row(guide.scratch, _UNITS, guide.scratch, _PARENT)
    for row, weight in changes(guide.layout, parent, child):
        add_row(guide.scratch, _UNITS, guide.weights, first + _FIRST_FIELD + row, weight)
    _activate(guide, prospect)
    doubt = rough_log2(1.0 + _rough_exp(-_output(guide, prospect.by, _SUCCESS)))
    return _output(guide, prospect.by, _SIZE_IF_SO) * _DOUBLINGS + _CAUTION * doubt


@kernel
def learn(guide: Guide, spots: Any, at: int, prospect: Prospect, succeeded: bool, plays: int, rate: float) -> None:
    """One step down the gradient, for a position that has just been proved."""
    by, first, scratch, weights = prospect.by, _first_row(guide, prospect.by), guide.scratch, guide.weights
    start_from(guide, spots, at, by)
    copy_row(scratch, _UNITS, scratch, _PARENT)
    _activate(guide, prospect)

    size = _SIZE_IF_SO if succeeded else _SIZE_IF_NOT
    surprise = (1.0 if succeeded else 0.0) - 1.0 / (1.0 + _rough_exp(-_output(guide, by, _SUCCESS)))
    shortfall = min(max(rough_log2(real(plays)) / _DOUBLINGS - _output(guide, by, size), -2.0), 2.0)
    add_row(scratch, _SLOPES, scratch, _SLOPES, -1.0)
    for output, error in ((_SUCCESS, surprise), (size, shortfall)):
        add_row(scratch, _SLOPES, weights, first + output, rate * error)
        add_row(weights, first + output, scratch, _UNITS, rate * error)
        guide.biases[by * _OUTPUTS + output] += rate * error
    gate_row(scratch, _SLOPES, scratch, _UNITS)

    add_row(weights, first + _BIAS, scratch, _SLOPES, 1.0)
    for row, weight in _other_inputs(guide, prospect):
        add_row(weights, first + row, scratch, _SLOPES, weight)
    for row, weight in changes(guide.layout, guide.layout.blank[0], spots[at]):
        add_row(weights, first + _FIRST_FIELD + row, scratch, _SLOPES, weight)


@kernel
def rough_log2(number: float) -> float:
    """Read from a positive float's bits: exact at powers of two, and straight between them."""
    return real(bits_of(number)) / _ONE - 1023.0


@kernel
def _rough_exp(number: float) -> Any:
    power = 1.4427 * number
    within = power if -60.0 < power < 60.0 else 60.0 if power > 0.0 else -60.0  # which a NaN is too
    return float_of(int((within + 1023.0) * _ONE))
