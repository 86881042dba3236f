"""The network that values a position: sparse inputs, 128 then 16 rectified units, and a linear path from the 128."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints, Singles
from zermelo.compiler.builtins.vectors import ROW, add_row, copy_row, dot_rows, rectify_row
from zermelo.compiler.marks import kernel

UNITS = 16
MAX_ROWS = 4096  # different inputs; any that are met later count for nothing
NAME_SLOTS = 4 * MAX_ROWS


class Network(NamedTuple):
    """One set of weights, or several stacked for a kernel."""

    names: Ints  # an open-addressed table: an input's key, then 1 more than its row
    wide: Singles  # rows of 128: the first layer's bias, each unit's weights, each output's, and then the inputs'
    narrow: Floats  # each unit's bias; then for each output, its bias and its weight for each unit
    outputs: int
    rows: int  # of one set

    @classmethod
    def blank(cls, outputs: int) -> "Network":
        rows = 1 + UNITS + outputs
        narrow = np.zeros(UNITS + outputs * (1 + UNITS))
        return cls(np.zeros(2 * NAME_SLOTS, np.int32), aligned((rows, ROW)), narrow, outputs, rows)

    @classmethod
    def stacked(cls, networks: Sequence["Network"]) -> "Network":
        """Of one training, in which an input keeps its row."""
        largest = max(networks, key=lambda network: network.rows)
        wide = aligned((len(networks), largest.rows, ROW))
        for layer, network in zip(wide, networks):
            layer[: network.rows] = network.wide
        return largest._replace(wide=wide, narrow=np.concatenate([network.narrow for network in networks]))


def aligned(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a cache line."""
    size = int(np.prod(shape))
    room = np.zeros(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)


class Inputs(NamedTuple):
    """One position's inputs, and the room to work on them."""

    keys: Ints
    weights: Singles
    used: Ints  # one number
    hidden: Singles
    values: Floats  # the network's outputs

    @classmethod
    def of(cls, room: int, outputs: int) -> "Inputs":
        keys, weights = np.zeros(room, np.int32), np.zeros(room, np.float32)
        return cls(keys, weights, np.zeros(16, np.int64), aligned((ROW,)), np.zeros(outputs + 16))

    def fill(self, inputs: list[tuple[int, float]]) -> None:
        count = self.used[0] = min(len(inputs), len(self.keys))
        self.keys[:count], self.weights[:count] = zip(*inputs[:count])


@kernel
def add_input(inputs: Inputs, key: int, weight: float) -> None:
    count = inputs.used[0]
    if count < len(inputs.keys):
        inputs.keys[count], inputs.weights[count], inputs.used[0] = key, weight, count + 1


@kernel
def name_slot(names: Ints, key: int) -> int:
    """Where a key is, or belongs."""
    at = key & NAME_SLOTS - 1
    while names[2 * at + 1] and names[2 * at] != key:
        at = at + 1 & NAME_SLOTS - 1
    return 2 * at


@kernel
def forward(network: Network, which: int, inputs: Inputs) -> None:
    """Work out `inputs.values`, by the set of weights that has this number."""
    wide, narrow, outputs = network.wide, network.narrow, network.outputs
    first, biases = which * network.rows, which * (UNITS + outputs * (1 + UNITS))
    copy_row(inputs.hidden, 0, wide, first)
    for index in range(inputs.used[0]):
        if row := network.names[name_slot(network.names, inputs.keys[index]) + 1]:
            add_row(inputs.hidden, 0, wide, first + UNITS + outputs + row, inputs.weights[index])
    rectify_row(inputs.hidden, 0)

    for output in range(outputs):
        direct = dot_rows(inputs.hidden, 0, wide, first + 1 + UNITS + output)
        inputs.values[output] = direct + narrow[biases + UNITS + output * (1 + UNITS)]
    for unit in range(UNITS):
        level = max(dot_rows(inputs.hidden, 0, wide, first + 1 + unit) + narrow[biases + unit], 0.0)
        for output in range(outputs):
            inputs.values[output] += level * narrow[biases + UNITS + output * (1 + UNITS) + 1 + unit]
