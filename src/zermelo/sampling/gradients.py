"""One update of the network from a batch of steps, by AdamW, as a kernel.

Each layer's inputs are centred on their means, without which nearly all units die. The errors are centred too, so the
outputs' biases are set and not learnt.
"""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints, Singles
from zermelo.compiler.builtins.vectors import ROW, add_row, copy_row, dot_rows, gate_row, inverse_root, rectify_row
from zermelo.compiler.marks import kernel
from zermelo.networks.network import MAX_ROWS, UNITS, aligned

BATCH = 256
_CENTRED, _MEAN, _COMMON, _BLAME, _ZERO = range(BATCH, BATCH + 5)  # rows of the bench, after each sample's hidden layer
_FURTHEST = 30.0  # an error counts for no more


class Replay(NamedTuple):
    """Recent steps: the rows of their inputs, and their standardised targets."""

    rows: Ints
    weights: Singles
    used: Ints
    targets: Floats
    room: int


class Layer(NamedTuple):
    """Weights, and what AdamW keeps of them."""

    weights: Singles
    slopes: Singles
    momenta: Singles
    squares: Singles
    means: Singles  # over recent updates

    @classmethod
    def of(cls, *shape: int) -> "Layer":
        return cls(*(aligned(shape) for _ in range(5)))


class Model(NamedTuple):
    """`wide` and `narrow` are laid out as in a `Network`. The heads are the units, and then the outputs."""

    wide: Layer
    narrow: Layer
    usual: Floats  # each input's running mean
    first_shifts: Singles  # the first layer's biases with the centring in them, averaged
    head_shifts: Floats
    outputs: int

    @classmethod
    def of(cls, outputs: int) -> "Model":
        layers = Layer.of(1 + UNITS + outputs + MAX_ROWS, ROW), Layer.of(UNITS + outputs * (1 + UNITS))
        return cls(*layers, np.zeros(MAX_ROWS), aligned((ROW,)), np.zeros(UNITS + outputs), outputs)


class Bench(NamedTuple):
    """Room to work on one batch."""

    rows: Singles
    heads: Floats  # by sample and head: the level, and later the slope
    shifts: Floats  # by head
    totals: Floats  # by head
    uses: Floats  # by input

    @classmethod
    def of(cls, outputs: int) -> "Bench":
        heads = UNITS + outputs
        return cls(
            aligned((BATCH + 5, ROW)), np.zeros(BATCH * heads), np.zeros(heads), np.zeros(heads), np.zeros(MAX_ROWS)
        )


class Pace(NamedTuple):
    rate: float  # of the inputs' rows
    upper_rate: float
    decay: float  # as a share of the rate
    unbiased: float
    averaging: float
    drift: float  # of the inputs' running means


@kernel
def update(model: Model, replay: Replay, bench: Bench, drawn: Ints, named: int, pace: Pace) -> None:
    """`named` is the number of inputs that have rows."""
    _first_layer(model, replay, bench, drawn, named)
    _errors(model, replay, bench, drawn)
    _head_slopes(model, bench)
    _row_slopes(model, replay, bench, drawn)

    first = 1 + UNITS + model.outputs
    for row in range(named):
        add_row(model.wide.slopes, first + row, model.wide.slopes, 0, -bench.uses[row] / BATCH)
        model.usual[row] += pace.drift * (bench.uses[row] / BATCH - model.usual[row])
        bench.uses[row] = 0.0
    for at in range(ROW):
        model.first_shifts[at] += pace.averaging * (bench.rows[_CENTRED * ROW + at] - model.first_shifts[at])
    for head in range(UNITS + model.outputs):
        model.head_shifts[head] += pace.averaging * (bench.shifts[head] - model.head_shifts[head])
    _adam(model.wide, first * ROW, (first + named) * ROW, pace.rate, pace)
    _adam(model.wide, 0, first * ROW, pace.upper_rate, pace)
    _adam(model.narrow, 0, len(model.narrow.weights), pace.upper_rate, pace)


@kernel
def _first_layer(model: Model, replay: Replay, bench: Bench, drawn: Ints, named: int) -> None:
    rows, weights, first = bench.rows, model.wide.weights, 1 + UNITS + model.outputs
    copy_row(rows, _CENTRED, weights, 0)
    for row in range(named):
        add_row(rows, _CENTRED, weights, first + row, -model.usual[row])
    copy_row(rows, _MEAN, rows, _ZERO)
    for sample in range(BATCH):
        copy_row(rows, sample, rows, _CENTRED)
        start = drawn[sample] * replay.room
        for index in range(start, start + replay.used[drawn[sample]]):
            add_row(rows, sample, weights, first + replay.rows[index], replay.weights[index])
            bench.uses[replay.rows[index]] += replay.weights[index]
        rectify_row(rows, sample)
        add_row(rows, _MEAN, rows, sample, 1.0 / BATCH)


@kernel
def _errors(model: Model, replay: Replay, bench: Bench, drawn: Ints) -> None:
    """Leaves each unit's level and each output's error in `bench.heads`, and each output's mean error in `totals`."""
    weights, narrow, heads = model.wide.weights, model.narrow.weights, UNITS + model.outputs
    for head in range(heads):
        bench.shifts[head] = (narrow[head] if head < UNITS else 0.0) - dot_rows(bench.rows, _MEAN, weights, 1 + head)
        bench.totals[head] = 0.0
    for sample in range(BATCH):
        at = sample * heads
        for head in range(heads):
            level = dot_rows(bench.rows, sample, weights, 1 + head) + bench.shifts[head]
            bench.heads[at + head] = max(level, 0.0) if head < UNITS else level
        for output in range(model.outputs):
            error = bench.heads[at + UNITS + output] - replay.targets[drawn[sample] * model.outputs + output]
            for unit in range(UNITS):
                error += bench.heads[at + unit] * narrow[_link(output, unit)]
            bench.heads[at + UNITS + output] = error
            bench.totals[UNITS + output] += error / BATCH


@kernel
def _link(output: int, unit: int) -> int:
    return UNITS + output * (1 + UNITS) + 1 + unit


@kernel
def _head_slopes(model: Model, bench: Bench) -> None:
    """Turns `bench.heads` into slopes, with their sums in `totals`."""
    narrow, heads = model.narrow, UNITS + model.outputs
    for head in range(UNITS, heads):
        bench.shifts[head] -= bench.totals[head]
        for sample in range(BATCH):
            error = bench.heads[sample * heads + head] - bench.totals[head]
            bench.heads[sample * heads + head] = min(max(error, -_FURTHEST), _FURTHEST) / BATCH
        bench.totals[head] = 0.0
    for sample in range(BATCH):
        for unit in range(UNITS):
            level, slope = bench.heads[sample * heads + unit], 0.0
            for output in range(model.outputs):
                error = bench.heads[sample * heads + UNITS + output]
                narrow.slopes[_link(output, unit)] += error * level
                slope += error * narrow.weights[_link(output, unit)]
            bench.heads[sample * heads + unit] = slope if level > 0.0 else 0.0
            bench.totals[unit] += bench.heads[sample * heads + unit]
    for unit in range(UNITS):
        narrow.slopes[unit] = bench.totals[unit]


@kernel
def _row_slopes(model: Model, replay: Replay, bench: Bench, drawn: Ints) -> None:
    rows, weights, slopes, heads = bench.rows, model.wide.weights, model.wide.slopes, UNITS + model.outputs
    copy_row(rows, _COMMON, rows, _ZERO)
    for unit in range(UNITS):
        add_row(rows, _COMMON, weights, 1 + unit, -bench.totals[unit] / BATCH)
        add_row(slopes, 1 + unit, rows, _MEAN, -bench.totals[unit])
    for sample in range(BATCH):
        copy_row(rows, _BLAME, rows, _COMMON)
        for head in range(heads):
            slope = bench.heads[sample * heads + head]
            if slope != 0.0:
                add_row(rows, _BLAME, weights, 1 + head, slope)
                add_row(slopes, 1 + head, rows, sample, slope)
        gate_row(rows, _BLAME, rows, sample)
        add_row(slopes, 0, rows, _BLAME, 1.0)
        start = drawn[sample] * replay.room
        for index in range(start, start + replay.used[drawn[sample]]):
            add_row(slopes, 1 + heads + replay.rows[index], rows, _BLAME, replay.weights[index])


@kernel
def _adam(layer: Layer, start: int, stop: int, rate: float, pace: Pace) -> None:
    kept, stride = 1.0 - rate * pace.decay, rate * pace.unbiased
    for at in range(start, stop):
        slope = layer.slopes[at]
        momentum = 0.9 * layer.momenta[at] + 0.1 * slope + 1e-20  # never so small that arithmetic slows down
        square = 0.999 * layer.squares[at] + 0.001 * slope * slope + 1e-20
        weight = layer.weights[at] * kept - stride * momentum * inverse_root(square + 1e-12)
        layer.momenta[at], layer.squares[at], layer.weights[at], layer.slopes[at] = momentum, square, weight, 0.0
        layer.means[at] += pace.averaging * (weight - layer.means[at])
