"""A network that values a move by its label and by what the player has seen, so that it cannot peek.

It carries over to histories that it has never met, which a table cannot. It does not learn to bluff.
"""

import collections
import functools
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.kernel import Ready, native
from zermelo.engine.hashing import LOW
from zermelo.hidden.information_sets import Seen, labels_of, seen_by
from zermelo.model.contents import Contents, bare
from zermelo.model.numbers import approximate
from zermelo.model.walk import Walk
from zermelo.networks.fields import Input, Reader, Schema
from zermelo.networks.network import Inputs, Network, forward
from zermelo.sampling.training import Notes, Trainer

_ENDS = 4  # sights at each end of a history that are read in their places
_COMMON, _WORDS = 200, 7  # sights that are read wherever they are; inputs for a label
_LOOKED_AT, _MAX_PLIES = 600, 1000  # decisions in the first random games; moves in any game
_EXPLORING = 0.1
_PASSES = 8


@functools.lru_cache(maxsize=4096)
def _label_inputs(label: str) -> tuple[Input, ...]:
    parts = [label, *enumerate(re.findall(r"\d+|[^\W\d]+", label))][:_WORDS]
    return tuple((zlib.crc32(ascii(("label", part)).encode()) & LOW, 1.0) for part in parts)


def _view(seat: int, seen: Seen, common: frozenset[Any]) -> tuple[Any, ...]:
    sights = [sight for sight in seen if sight is not None]
    first, last = (tuple(map(bare, part)) for part in (sights[:_ENDS], sights[: -_ENDS - 1 : -1]))
    return f"seat {seat}", len(seen), first, last, frozenset(sight for sight in sights if sight in common)


@dataclass(frozen=True)
class Eyes:
    schema: Schema
    common: frozenset[Any]

    @property
    def room(self) -> int:
        return self.schema.room + _WORDS


class Sighted:
    """Plays the move that the network values most."""

    steady = False

    def __init__(self, eyes: Eyes, network: Network) -> None:
        self._eyes, self._network, self._inputs = eyes, Ready(network), Ready(Inputs.of(eyes.room, 1))

    def __reduce__(self) -> tuple[Any, ...]:
        return Sighted, (self._eyes, self._network.argument)

    def appraised(self, walk: Walk, seat: int, menu: list[Any]) -> Iterator[tuple[float, list[Input]]]:
        """Each pick's worth, and the inputs that gave it."""
        eyes, inputs = self._eyes, self._inputs.argument
        view = _reader(eyes, walk.rules.contents).inputs(_view(seat, seen_by(walk, seat), eyes.common))
        for label in labels_of(walk, menu):
            inputs.fill(given := [*_label_inputs(label), *view])
            native(forward)(self._network, 0, self._inputs)
            yield float(inputs.values[0]), given

    def picks(self, walk: Walk, seat: int, menu: list[Any], barred: int, chooser: random.Random) -> list[int]:
        worths = {index: one[0] for index, one in enumerate(self.appraised(walk, seat, menu)) if index != barred}
        best = max(worths.values())
        return [index for index, worth in worths.items() if not worth < best]


@functools.lru_cache(maxsize=2)
def _reader(eyes: Eyes, contents: Contents) -> Reader:
    return Reader(eyes.schema, contents)


class _Step(NamedTuple):
    inputs: list[Input]
    worth: float
    best: float  # the worth of the best pick there


class _Lesson(NamedTuple):
    step: _Step
    shown: float  # what followed it
    goes_on: bool  # whether the next lesson is the same player's in the same game


def _paid(walk: Walk) -> list[float]:
    return [approximate(paid) for paid in walk.rules.payoffs(walk.state)]


class SightLearner:
    def __init__(self, start: Walk, seed: int, memory: int, greedy: bool = False, scores_early: bool = False) -> None:
        """If `greedy`, it plays at random, and learns only what a move scores at once."""
        self._start, self._chooser, self._greedy, self._scores_early = start, random.Random(seed), greedy, scores_early
        self._eyes, scores = self._glance()
        middle = np.zeros(1) if greedy else np.array([np.mean(scores)])
        self._trainer = Trainer(self._eyes.room, middle, float(np.std(scores)) or 1.0, seed, memory)
        self.games = 0

    def _glance(self) -> tuple[Eyes, list[float]]:
        """What there is to see in a few random games, and how they end."""
        rules = self._start.rules
        histories: list[tuple[int, Seen]] = []
        scores = [0.0]
        for _ in range(_LOOKED_AT // 4):
            with self._start.copy() as walk:
                for moves in walk.wander(self._chooser, _MAX_PLIES):
                    histories += [(seat, seen_by(walk, seat)) for seat, _ in rules.deciders(walk.state, moves)]
                    if not moves:
                        scores += _paid(walk)
            if len(histories) > _LOOKED_AT:
                break
        plain = (sight for _, seen in histories for sight in seen[-2:] if type(sight) in (str, int))
        common = frozenset(sight for sight, count in collections.Counter(plain).most_common(_COMMON) if count > 2)
        return Eyes(Schema.of([_view(*history, common) for history in histories], rules.contents), common), scores

    def player(self) -> Sighted:
        return Sighted(self._eyes, self._trainer.network())

    def practise(self, decisions: int) -> int:
        """Play whole games until so many decisions are made, and learn from them. Gives the number of moves."""
        player = self.player()
        lessons: list[_Lesson] = []
        plies = 0
        while len(lessons) < decisions and plies < 20 * decisions:
            with self._start.copy() as walk:
                lessons += self._played(walk, player)
            self.games += 1
            plies += len(walk.steps) + 1
        if lessons:
            self._trainer.learn(self._noted(lessons), len(lessons), _PASSES)
        return plies

    def _played(self, walk: Walk, player: Sighted) -> list[_Lesson]:
        rules, lessons = walk.rules, list[_Lesson]()
        steps: list[list[_Step]] = [[] for _ in range(rules.players)]
        while (moves := rules.moves(walk.state)) and len(walk.steps) < _MAX_PLIES:
            made = {seat: self._decided(walk, seat, menu, player) for seat, menu in rules.deciders(walk.state, moves)}
            picks, before = tuple(pick for pick, _ in made.values()), self._standing(walk)
            walk.push_picks(picks, self._chooser, moves)
            for seat, (_, step) in made.items():
                steps[seat].append(step)
                if self._greedy:
                    lessons.append(_Lesson(step, self._standing(walk)[seat] - before[seat], False))
        if not self._greedy:
            for own, paid in zip(steps, [0.0] * rules.players if moves else _paid(walk)):
                lessons += [_Lesson(step, after.best, True) for step, after in zip(own, own[1:])]
                lessons += [_Lesson(step, paid, False) for step in own[-1:]]
        return lessons

    def _standing(self, walk: Walk) -> list[float]:
        has_a_score = self._greedy and (self._scores_early or walk.rules.over(walk.state))
        return _paid(walk) if has_a_score else [0.0] * walk.rules.players

    def _decided(self, walk: Walk, seat: int, menu: list[Any], player: Sighted) -> tuple[Any, _Step]:
        worths, inputs = zip(*player.appraised(walk, seat, menu))
        explores = self._greedy or self._chooser.random() < _EXPLORING
        pick = self._chooser.randrange(len(menu)) if explores else int(np.argmax(worths))
        return menu[pick], _Step(inputs[pick], worths[pick], max(worths))

    def _noted(self, lessons: list[_Lesson]) -> Notes:
        room = self._eyes.room
        notes = Notes.of(len(lessons), room, 1)
        for index, (step, shown, goes_on) in enumerate(lessons):
            used = notes.used[index] = min(len(step.inputs), room)
            place = slice(index * room, index * room + used)
            notes.keys[place], notes.weights[place] = zip(*step.inputs[:used])
            notes.values[index], notes.shown[index], notes.goes_on[index] = step.worth, shown, goes_on
        return notes
