"""Fits the network to what play showed: TD(lambda) targets, a replay of recent steps, and a falling rate."""

from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Floats, Ints, Singles
from zermelo.compiler.builtins.vectors import ROW
from zermelo.compiler.kernel import Ready, native
from zermelo.compiler.marks import kernel
from zermelo.networks.network import MAX_ROWS, NAME_SLOTS, UNITS, Network, aligned, name_slot
from zermelo.sampling.gradients import BATCH, Bench, Model, Pace, Replay, update

_CARRIED = 0.7  # of the next step's error
_MOST_KEPT = 1 << 16  # steps
_RATE, _UPPER_RATE, _DECAY = 0.04, 0.05, 0.02  # the rate above the first layer is a share of the first's
_SLOWING = 500  # updates
_AVERAGED = 0.05  # the share of all updates that play's weights are the mean of
_DRIFT = 0.01
_FURTHEST = 1e9  # a standardised target


class Notes(NamedTuple):
    """Steps of play in order. A step has a position's inputs, the value that it got, and what the next step showed."""

    keys: Ints
    weights: Singles
    used: Ints
    values: Floats
    shown: Floats
    goes_on: Ints  # whether the next step is of the same game

    @classmethod
    def of(cls, steps: int, room: int, outputs: int) -> "Notes":
        keys, weights = np.zeros(steps * room, np.int32), np.zeros(steps * room, np.float32)
        values, shown = np.zeros((2, steps * outputs))
        return cls(keys, weights, np.zeros(steps, np.int32), values, shown, np.zeros(steps, np.int32))


@kernel
def _keep(notes: Notes, steps: int, replay: Replay, first: int, names: Ints, named: int) -> int:
    """Copy steps to the replay, with a row for each key. Gives the count of rows."""
    room = replay.room
    for step in range(steps):
        place, used = (first + step) % len(replay.used), 0
        for index in range(step * room, step * room + notes.used[step]):
            at = name_slot(names, notes.keys[index])
            if not names[at + 1] and named < MAX_ROWS:
                named += 1
                names[at], names[at + 1] = notes.keys[index], named
            if names[at + 1]:
                replay.rows[place * room + used] = names[at + 1] - 1
                replay.weights[place * room + used] = notes.weights[index]
                used += 1
        replay.used[place] = used
    return named


@kernel
def _carry_back(notes: Notes, steps: int, outputs: int, patience: float) -> None:
    for step in range(steps - 2, -1, -1):
        if notes.goes_on[step]:
            for at in range(step * outputs, (step + 1) * outputs):
                notes.shown[at] += _CARRIED * (patience * notes.shown[at + outputs] - notes.values[at + outputs])


class Trainer:
    def __init__(
        self, room: int, middles: Floats, spread: float, seed: int, memory: int, patience: float = 1.0
    ) -> None:
        """Targets are standardised by `middles` and `spread`. Play gets values that are multiplied by `patience`."""
        self._middles, self._spread, self._patience = middles, spread, patience
        self._outputs = len(middles)
        self._chooser = np.random.default_rng(seed)
        self._names, self._named = np.zeros(2 * NAME_SLOTS, np.int32), 0
        self.steps = self.updates = 0
        self._owed = 0.0  # samples that did not fill a batch

        kept = min(_MOST_KEPT, memory // (8 * room))
        self._targets = np.zeros((kept, self._outputs))
        inputs = np.zeros(kept * room, np.int32), np.zeros(kept * room, np.float32), np.zeros(kept, np.int32)
        self._replay = Ready(Replay(*inputs, self._targets, room))
        self._model = Model.of(self._outputs)
        self._arguments = Ready(self._model), self._replay, Ready(Bench.of(self._outputs))
        self._draw_first_weights()

    def _draw_first_weights(self) -> None:
        """The inputs' rows start at 0."""
        wide, narrow = self._model.wide.weights, self._model.narrow.weights
        heads = UNITS + self._outputs
        wide[0] = self._chooser.uniform(0, 0.02, ROW)
        wide[1 : 1 + heads] = self._chooser.normal(0, ROW**-0.5, (heads, ROW))
        narrow[UNITS:] = self._chooser.normal(0, UNITS**-0.5, self._outputs * (1 + UNITS))

    def learn(self, notes: Notes, steps: int, passes: float) -> None:
        """Keep new steps, and draw so many samples for each of them."""
        native(_carry_back)(notes, steps, self._outputs, self._patience)
        self._named = native(_keep)(notes, steps, self._replay, self.steps, self._names, self._named)
        targets = (notes.shown.reshape(-1, self._outputs)[:steps] - self._middles) / self._spread
        places = (self.steps + np.arange(steps)) % len(self._targets)
        self._targets[places] = np.clip(np.nan_to_num(targets), -_FURTHEST, _FURTHEST)
        self.steps += steps

        batches, self._owed = divmod(self._owed + passes * steps, BATCH)
        for drawn in self._chooser.integers(min(max(self.steps, 1), len(self._targets)), size=(int(batches), BATCH)):
            self.updates += 1
            native(update)(*self._arguments, drawn, self._named, self._pace())

    def _pace(self) -> Pace:
        rate = _RATE * (1 + self.updates / _SLOWING) ** -0.8
        unbiased = (1 - 0.999**self.updates) ** 0.5 / (1 - 0.9**self.updates)
        averaging, drift = min(1.0, 1 / (_AVERAGED * self.updates)), max(1 / self.updates, _DRIFT)
        return Pace(rate, rate * _UPPER_RATE, _DECAY, unbiased, averaging, drift)

    def network(self) -> Network:
        """The averaged weights, with the centring and the targets' scale worked into them."""
        model = self._model
        first = 1 + UNITS + self._outputs  # of the inputs' rows
        times = self._spread * self._patience
        wide = aligned((first + self._named, ROW))
        wide[0], wide[1:] = model.first_shifts, model.wide.means[1 : len(wide)]
        wide[1 + UNITS : first] *= times

        narrow = model.narrow.means.astype(float)
        narrow[:UNITS], narrow[UNITS :: 1 + UNITS] = model.head_shifts[:UNITS], model.head_shifts[UNITS:]
        narrow[UNITS:] *= times
        narrow[UNITS :: 1 + UNITS] += self._middles * self._patience
        return Network(self._names.copy(), wide, narrow, self._outputs, len(wide))
