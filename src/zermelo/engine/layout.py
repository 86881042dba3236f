"""Learns how a game's states and moves lie in memory, by watching the interpreter play."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from zermelo.compiler.shapes import (
    NEVER,
    WORD,
    Alphabet,
    Inline,
    Maybe,
    Record,
    Scalar,
    Shape,
    Unsupported,
    join,
    observe,
    size_of,
)
from zermelo.model.contents import Held
from zermelo.model.numbers import Exact

MAX_ATOMS = 120
MAX_STATE = 4096  # bytes


@dataclass(frozen=True)
class Layout:
    """A guess, which compiled code checks at every store. A state that does not fit widens the layout."""

    state: Shape = NEVER
    move: Shape = NEVER
    scale: int = 1  # scores are counted in units of 1 / scale
    odds_scale: int = 1  # and weights in units of 1 / odds_scale
    reach: Exact = 0  # a power of 256 above every score seen

    @property
    def value_size(self) -> int:
        return 2 if self.reach * self.scale <= 256 else 4 if self.reach * self.scale <= 1 << 24 else WORD

    @property
    def infinity(self) -> int:
        return 1 << min(8 * self.value_size - 2, 60)

    def with_state(self, state: Any, alphabet: Alphabet) -> "Layout":
        if type(state) is Held:
            raise Unsupported("a state that holds a list, dict, set or object")
        shape = _grown(self.state, state, alphabet)
        if shape == self.state:
            return self
        if size_of(shape) > MAX_STATE:
            raise Unsupported(f"a state of more than {MAX_STATE} bytes")
        return replace(self, state=shape)

    def with_position(self, state: Any, moves: list[Any], payoffs: tuple[Exact, ...], alphabet: Alphabet) -> "Layout":
        layout = self.with_state(state, alphabet)
        shape = layout.move
        for move in moves:
            shape = _grown(shape, move, alphabet)
        layout = replace(layout, move=shape)
        for payoff in payoffs:
            layout = layout.with_number(payoff)
        return layout

    def with_weights(self, weights: Iterable[Exact]) -> "Layout":
        return replace(self, odds_scale=math.lcm(self.odds_scale, *(weight.denominator for weight in weights)))

    def with_number(self, number: Exact) -> "Layout":
        reach = 1 << 8 * -(-math.ceil(abs(Fraction(number))).bit_length() // 8)
        return replace(self, scale=math.lcm(self.scale, number.denominator), reach=max(self.reach, reach, 256))


def is_token(atom: Any) -> bool:
    """Whether a constant can stand in a state or a move."""
    return atom is None or isinstance(atom, str) or hasattr(type(atom), "__members__")


def _grown(shape: Shape, thing: Any, alphabet: Alphabet) -> Shape:
    known = len(alphabet.things)
    wider = join(shape, observe(thing, alphabet), in_place=True)
    for atom in alphabet.things[known:]:
        if not is_token(atom):
            raise Unsupported(f"a {type(atom).__name__} in a state or move")
    if len(alphabet.things) > MAX_ATOMS and _atoms(wider) > MAX_ATOMS:
        raise Unsupported(f"more than {MAX_ATOMS} different strings in states or moves")
    return wider


def _atoms(shape: Shape) -> int:
    match shape:
        case Scalar(atoms=atoms):
            return len(atoms)
        case Record(fields=parts):
            return max(map(_atoms, parts), default=0)
        case Inline(item=item):
            return _atoms(item)
        case Maybe(tag, payload):
            return max(_atoms(tag), _atoms(payload))
    return 0


def roomy(shape: Shape, wide: bool = False) -> Shape:
    """The shape with room for longer sequences than were seen and, if `wide`, for any integer."""
    match shape:
        case Scalar(kind="int" | "mixed") if wide:
            return replace(shape, size=WORD)
        case Record(cls, fields):
            return Record(cls, tuple(roomy(field, wide) for field in fields))
        case Inline(cls, item, capacity, fixed):
            return Inline(cls, roomy(item, wide), capacity if fixed else (1 << capacity.bit_length()) - 1, fixed)
        case Maybe(tag, payload):
            return Maybe(replace(tag, size=WORD) if wide else tag, roomy(payload, wide))
    return shape
