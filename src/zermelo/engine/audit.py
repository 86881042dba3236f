"""Compares compiled rules with the interpreter, position by position."""

import contextlib
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.marks import kernel
from zermelo.compiler.memory import decode, encode
from zermelo.compiler.shapes import INT, Shape, Struct, Unsupported, Whole, size_of
from zermelo.engine.kernel_rules import KernelRules, Move, SightSpot, Spot
from zermelo.engine.program import Program, Stumble
from zermelo.model.contents import bare
from zermelo.model.errors import RulesError
from zermelo.model.rules import DICE, OVER, Rules
from zermelo.model.walk import Walk

_NOT_STORABLE = (TypeError, ValueError, OverflowError, AttributeError, LookupError)
_FACTS = 104  # the turn; then a payoff for each of up to 100 players, or two bounds and a key


class _Option:
    move: Move
    weight: Any


@kernel
def _inspect(
    rules: KernelRules,
    spots: Array[Spot],
    options: Array[_Option],
    facts: Array[Any],
    sights: Array[SightSpot],
    hinted: bool,
) -> int:
    """Writes each move with its weight and the state after it; then the turn, the payoffs or hints, and the sights."""
    state, count = spots[0].state, 0
    for move in list(rules.moves(state)):
        assert count < len(options), "too many moves"
        options[count].move = move
        if count == 0:
            unit = rules.odds_unit(state) if rules.turn(state) == DICE else 0
        options[count].weight = rules.weight_in(state, move, unit) if unit else 1
        if options[count].weight:
            spots[1 + count].state = rules.play(state, move)
        count += 1
    facts[0] = rules.turn(state) if count else OVER
    if count == 0:
        for player, paid in enumerate(rules.payoffs(state)):
            facts[1 + player] = paid
    elif hinted and rules.bounded:
        facts[1], facts[2] = rules.bounds(state)
    if hinted and count and rules.keyed:
        facts[3] = rules.key(state)
    if rules.hidden and count:
        for player in range(rules.players):
            sights[player].sight = rules.sees(state, player)
    return count


def differences(program: Program, walks: list[Walk]) -> None:
    """Raises at the first position where the two differ."""
    if program.engine == "interpreted":
        return
    comparison = _Comparison(program, walks[0].rules, hinted=True)
    for walk in walks:
        program.admit(walk)
        if difference := comparison.at(walk):
            what, compiled, interpreted = difference
            with walk:
                raise RulesError(
                    f"compiled and interpreted rules differ in their {what}: {compiled!r} against {interpreted!r}"
                )


def vet(program: Program, rehearsed: list[Walk], hinted: bool) -> None:
    """Refuse to compile rules that differ in a rehearsed position. A fault gives no answer, so it is no difference.

    Only a search needs the hints to compile, so `hinted` is false for other games.
    """
    comparison = _Comparison(program, rehearsed[0].rules, hinted)
    states = set()
    for walk in rehearsed:
        if walk.state in states:
            continue
        states.add(walk.state)
        with contextlib.suppress(Stumble):
            if difference := comparison.at(walk):
                raise Unsupported(f"a fault of the compiler, which gave other {difference.what} than Python")


class _Difference(NamedTuple):
    what: str
    compiled: Any
    interpreted: Any


class _Comparison:
    def __init__(self, program: Program, rules: Rules, hinted: bool) -> None:
        self._compiled = _Inspector(program, program, hinted)
        self._interpreted = _Inspector(Program(rules), program, hinted)

    def at(self, walk: Walk) -> _Difference | None:
        compiled, interpreted = self._compiled.facts(walk), self._interpreted.facts(walk)
        for what in compiled:
            if compiled[what] != interpreted[what]:
                return _Difference(what, compiled[what], interpreted[what])
        return None


class _Inspector:
    """Asks `program` about a position, and gives the answers in the forms that `compiled` keeps them in."""

    def __init__(self, program: Program, compiled: Any, hinted: bool) -> None:
        self._program, self._compiled, self._hinted = program, compiled, hinted
        self._spots = program.array(program.spot, program.rules.most_moves + 1)
        self._options = program.array(Struct.like(_Option, move=program.move), program.rules.most_moves)
        self._facts = program.array(INT, _FACTS)
        self._sights = program.array(program.sight, program.rules.players)

    def facts(self, walk: Walk) -> dict[str, Any]:
        rules = walk.rules
        self._spots[0].state = walk.state
        with self._program.watching(lambda: walk):
            count = self._program.run_once(
                _inspect, self._spots, self._options, self._facts, self._sights, self._hinted
            )

        moves = [self._options[at].move for at in range(count)]
        weights = [self._options[at].weight for at in range(count)]
        states = [self._spots[1 + at].state for at, weight in enumerate(weights) if weight]
        state_shape = self._compiled.spot.places["state"][1]
        return {
            "moves": [self._comparable(move, self._compiled.move, rules) for move in moves],
            "weights": [Fraction(weight, sum(weights) or 1) for weight in weights],
            "next states": [self._comparable(state, state_shape, rules) for state in states],
            "turn": self._facts[0],
            "payoffs or bounds": self._numbers(rules, is_over=not count),
            "key": self._facts[3] if self._hinted and count and rules.keyed else None,
            "sights": [self._sight(player) for player in range(rules.players) if count and rules.hidden],
        }

    def _comparable(self, thing: Any, shape: Shape, rules: Rules) -> Any:
        return _Stored(thing, shape, self._compiled.compiler.alphabet, rules) if isinstance(shape, Whole) else thing

    def _numbers(self, rules: Rules, is_over: bool) -> list[Any]:
        if is_over:
            count = rules.players
        else:
            count = 2 if self._hinted and rules.bounded else 0
        return [_within(self._compiled, self._program.number(self._facts[1 + at])) for at in range(count)]

    def _sight(self, player: int) -> Any:
        """As the bytes that compiled code compares."""
        compiled = self._compiled
        shape = compiled.sight.places["sight"][1]
        if self._program is compiled:
            return self._sights.data[player * compiled.sight.size :][: size_of(shape)]
        try:
            return encode(bare(self._sights[player].sight), shape, compiled.compiler.alphabet)
        except _NOT_STORABLE:
            return self._sights[player].sight


@dataclass(repr=False, eq=False)
class _Stored:
    """A list or object is compared by what it holds, and not by where else it is."""

    thing: Any
    shape: Whole
    alphabet: Any
    rules: Rules

    def __eq__(self, other: Any) -> bool:
        snapshot = self.rules.contents.snapshot
        with contextlib.suppress(*_NOT_STORABLE):
            if snapshot(self.thing) == snapshot(other.thing):
                return True
        return bool(self._copied() == other._copied())

    def _copied(self) -> Any:
        try:
            copy = decode(encode(self.thing, self.shape, self.alphabet), self.shape, self.alphabet)
            return self.rules.contents.snapshot(copy)
        except _NOT_STORABLE:
            return self.thing  # compiled code has stored something else, or it would have faulted

    def __repr__(self) -> str:
        return repr(self.thing)


def _within(program: Program, number: Any) -> Any:
    """Compiled code treats a bound past its range as no bound."""
    return None if number is None or abs(number) * program.scale >= program.rules.infinity else number
