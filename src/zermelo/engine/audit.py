"""Compares compiled rules with the interpreter, position by position."""

import contextlib
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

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
    inspectors = _Inspector(program, True), _Inspector(Program(walks[0].rules), True)
    for walk in walks:
        program.admit(walk)
        if difference := _difference(inspectors, walk):
            with walk:
                raise RulesError(f"compiled and interpreted rules differ in their {difference}")


def vet(program: Program, rehearsed: list[Walk], hinted: bool) -> None:
    """Refuse to compile rules that differ in a rehearsed position. A fault gives no answer, so it is no difference.

    Only a search needs the hints to compile, so `hinted` is false for other games.
    """
    inspectors, states = (_Inspector(program, hinted), _Inspector(Program(rehearsed[0].rules), hinted)), set()
    for walk in rehearsed:
        if walk.state in states:
            continue
        states.add(walk.state)
        with contextlib.suppress(Stumble):
            if difference := _difference(inspectors, walk):
                raise Unsupported(
                    f"a fault of the compiler, which gave other {difference.partition(':')[0]} than Python"
                )


def _difference(inspectors: tuple["_Inspector", "_Inspector"], walk: Walk) -> str | None:
    compiled, reference = (inspector.facts(walk, inspectors[0].program) for inspector in inspectors)
    differing = (what for what in compiled if compiled[what] != reference[what])
    what = next(differing, None)
    return what and f"{what}: {compiled[what]!r} against {reference[what]!r}"


class _Inspector:
    def __init__(self, program: Program, hinted: bool) -> None:
        self.program, self._hinted = program, hinted
        self._spots = program.array(program.spot, program.rules.most_moves + 1)
        self._options = program.array(Struct.like(_Option, move=program.move), program.rules.most_moves)
        self._facts = program.array(INT, 104)
        self._sights = program.array(program.sight, program.rules.players)

    def facts(self, walk: Walk, compiled: Program) -> dict[str, Any]:
        program, rules, facts = self.program, walk.rules, self._facts
        self._spots[0].state = walk.state
        with program.watching(lambda: walk):
            count = program.run_once(_inspect, self._spots, self._options, facts, self._sights, self._hinted)
        weights = [self._options[at].weight for at in range(count)]
        numbers = rules.players if not count else 2 if self._hinted and rules.bounded else 0
        state_shape = compiled.spot.places["state"][1]
        after = [self._spots[1 + at].state for at, weight in enumerate(weights) if weight]
        return {
            "moves": [_plain(self._options[at].move, compiled.move, compiled, rules) for at in range(count)],
            "weights": [Fraction(weight, sum(weights) or 1) for weight in weights],
            "next states": [_plain(state, state_shape, compiled, rules) for state in after],
            "turn": facts[0],
            "payoffs or bounds": [_within(compiled, program.number(facts[1 + at])) for at in range(numbers)],
            "key": facts[3] if self._hinted and count and rules.keyed else None,
            "sights": [self._sight(player, compiled) for player in range(rules.players) if count and rules.hidden],
        }

    def _sight(self, player: int, compiled: Any) -> Any:
        """As the bytes that compiled code compares."""
        shape = compiled.sight.places["sight"][1]
        if self.program is compiled:
            return self._sights.data[player * compiled.sight.size :][: size_of(shape)]
        try:
            return encode(bare(self._sights[player].sight), shape, compiled.compiler.alphabet)
        except _NOT_STORABLE:
            return self._sights[player].sight


def _plain(thing: Any, shape: Shape, program: Any, rules: Rules) -> Any:
    return _Stored(thing, shape, program.compiler.alphabet, rules) if isinstance(shape, Whole) else thing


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
