"""Learns how a game's states and moves lie in memory, by watching the interpreter play."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from zermelo.compiler.alphabet import words_in
from zermelo.compiler.joins import join
from zermelo.compiler.shapes import (
    COPIED,
    INT,
    LENT,
    LONG,
    NEVER,
    WORD,
    Scalar,
    Shape,
    Unsupported,
    Whole,
    bytes_for,
    family,
    options_of,
    rounded,
    size_of,
    within,
)
from zermelo.engine.observing import Observer
from zermelo.engine.reshaping import as_key, is_packed, mapped, owned, roomy
from zermelo.engine.totals import Totals
from zermelo.model.contents import Held, bare
from zermelo.model.numbers import Exact
from zermelo.model.rules import MAX_MOVES
from zermelo.model.steps import Scored

MAX_STATE = 4096  # bytes
_ROOMS_FOR_MOVES = (1 << 14, 1 << 17)
_SPARE = 64  # times the most moves that were seen, which a look-ahead needs for all of its positions


@dataclass(frozen=True)
class Layout:
    """A guess, which compiled code checks at every store. A state that does not fit widens the layout."""

    state: Shape = NEVER
    move: Shape = NEVER
    sight: Shape = NEVER  # what `sees` returns
    tangled: frozenset[type] = frozenset()  # the classes of which one object may be in two places
    scale: int = 1  # scores are counted in units of 1 / scale
    fractional: bool = False  # whether a weight may be other than whole
    reach: Exact = 0  # a power of 256 above every score seen
    totals: Totals = Totals()
    most_moves: int = _ROOMS_FOR_MOVES[0]  # that arrays have room for in one position

    @property
    def value_size(self) -> int:
        units = self.reach * self.scale
        if units <= 256:
            return 2
        return 4 if units <= 1 << 24 else WORD

    @property
    def infinity(self) -> int:
        return 1 << min(8 * self.value_size - 2, 60)

    @property
    def long(self) -> bool:
        return LONG in (*within(self.state), *within(self.move), *within(self.sight))

    def with_state(self, state: Any, observer: Observer) -> "Layout":
        try:
            shape = join(self.state, observer.shape(_without_points(bare(state))), in_place=True)
            tangled = self.tangled | observer.tangled(state.state, state.move) if type(state) is Held else self.tangled
        except RecursionError:
            raise Unsupported("a state that holds itself") from None
        if shape == self.state and tangled == self.tangled:
            return self._with_totals_of(state)
        if size_of(shape) > MAX_STATE:
            raise Unsupported(f"a state of more than {MAX_STATE} bytes")
        self.totals.marked(shape, 1)  # refuses a shape in which a total has lost its place
        return replace(self, state=shape, tangled=tangled)._with_totals_of(state)

    def _with_totals_of(self, state: Any) -> "Layout":
        layout = self
        for player in range(len(self.totals.terms)):
            layout = layout.with_number(self.totals.banked(state, player))
        return self if layout == self else layout

    def with_position(self, state: Any, moves: list[Any], payoffs: tuple[Exact, ...], observer: Observer) -> "Layout":
        layout = self.with_state(state, observer)
        shape = layout.move
        for move in moves:
            shape = join(shape, observer.shape(move), in_place=True)
        room = next((room for room in _ROOMS_FOR_MOVES if room >= _SPARE * len(moves)), MAX_MOVES)
        layout = replace(layout, move=shape, most_moves=max(layout.most_moves, room))
        for payoff in payoffs:
            layout = layout.with_number(payoff)
        return layout

    def with_sight(self, sight: Any, observer: Observer) -> "Layout":
        shape = join(self.sight, observer.shape(bare(sight)), in_place=True)
        if shape == self.sight:
            return self
        if size_of(shape) > MAX_STATE:
            raise Unsupported(f"a result of `sees` of more than {MAX_STATE} bytes")
        for part in within(shape):
            if sum(_is_a_tuple(option) for option in options_of(part)) > 1:  # Python finds them equal by their items
                raise Unsupported("tuples of different classes in one place of what `sees` returns")
        return replace(self, sight=shape)

    def with_weights(self, weights: Iterable[Exact]) -> "Layout":
        return replace(self, fractional=self.fractional or any(weight.denominator > 1 for weight in weights))

    def with_number(self, number: Exact) -> "Layout":
        bits = math.ceil(abs(Fraction(number))).bit_length()
        reach = 1 << rounded(bits, 8)
        return replace(self, scale=math.lcm(self.scale, number.denominator), reach=max(self.reach, reach, 256))

    def _with_kin(self, shape: Shape) -> Shape:
        """A place that was seen to hold some of another's strings, such as cards, gets room for the rest of them."""
        if not isinstance(shape, Scalar):
            return mapped(shape, self._with_kin)
        wholes = self.state, self.move, self.sight
        scalars = (part for whole in wholes for part in within(whole) if isinstance(part, Scalar))
        groups = [frozenset(words_in(part.atoms)) for part in scalars]
        kin = frozenset[int](words_in(shape.atoms))
        while any(not group <= kin and group & kin for group in groups):
            kin = kin.union(*(group for group in groups if group & kin))
        return join(shape, Scalar(shape.kind, bytes_for(2 * max(kin) + 1), kin)) if kin else shape

    def stored_state(self) -> Shape:
        shape = roomy(self._with_kin(self.totals.marked(self.state, self.scale)), wide=False)
        if not is_packed(shape) and not self.totals.paths:
            return shape
        key = as_key(shape)
        value = owned(shape, lambda cls: COPIED if cls in self.tangled else LENT)
        return Whole(value, NEVER if key == shape else key)

    def stored_move(self) -> Shape:
        shape = INT if self.move == NEVER else roomy(self._with_kin(self.move), wide=True)
        return Whole(owned(shape, lambda _: COPIED), NEVER) if is_packed(shape) else shape

    def stored_sight(self) -> Shape:
        """A sight is only compared, so it needs no more than a key."""
        shape = INT if self.sight == NEVER else roomy(self._with_kin(self.sight), wide=False)
        return Whole(NEVER, as_key(shape)) if is_packed(shape) else shape


def _is_a_tuple(shape: Shape) -> bool:
    return isinstance(cls := family(shape), type) and issubclass(cls, tuple)


def _without_points(state: Any) -> Any:
    """Points are kept in the units of scores, whatever kind of number they are."""
    return Scored(state.state, (0,) * len(state.points)) if type(state) is Scored else state
