"""Learns how a game's states and moves lie in memory, by watching the interpreter play."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from zermelo.compiler.alphabet import words_in
from zermelo.compiler.classes import UNCHANGING
from zermelo.compiler.joins import join
from zermelo.compiler.shapes import (
    COPIED,
    INT,
    LENT,
    LONG,
    NEVER,
    WORD,
    Bag,
    Dropped,
    Either,
    Inline,
    Maybe,
    Number,
    Packed,
    Record,
    Scalar,
    Shape,
    Tally,
    Unsupported,
    Whole,
    bytes_for,
    family,
    options_of,
    size_of,
    within,
)
from zermelo.compiler.taking_apart import forgets_order
from zermelo.engine.observing import Observer
from zermelo.engine.totals import Totals
from zermelo.model.contents import Held, bare, uncompared_names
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
        return 2 if self.reach * self.scale <= 256 else 4 if self.reach * self.scale <= 1 << 24 else WORD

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
        self.totals.marked(shape, 1)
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
        reach = 1 << 8 * -(-math.ceil(abs(Fraction(number))).bit_length() // 8)
        return replace(self, scale=math.lcm(self.scale, number.denominator), reach=max(self.reach, reach, 256))

    def _with_kin(self, shape: Shape) -> Shape:
        """A place that was seen to hold some of another's strings, such as cards, gets room for the rest of them."""
        if not isinstance(shape, Scalar):
            return _mapped(shape, self._with_kin)
        wholes = self.state, self.move, self.sight
        scalars = (part for whole in wholes for part in within(whole) if isinstance(part, Scalar))
        groups, kin = [frozenset(words_in(part.atoms)) for part in scalars], frozenset[int](words_in(shape.atoms))
        while any(not group <= kin and group & kin for group in groups):
            kin = kin.union(*(group for group in groups if group & kin))
        return join(shape, Scalar(shape.kind, bytes_for(2 * max(kin) + 1), kin)) if kin else shape

    def stored_state(self) -> Shape:
        shape = _roomy(self._with_kin(self.totals.marked(self.state, self.scale)), wide=False)
        if not _is_packed(shape) and not self.totals.paths:
            return shape
        key = _as_key(shape)
        owned = _owned(shape, lambda cls: COPIED if cls in self.tangled else LENT)
        return Whole(owned, NEVER if key == shape else key)

    def stored_move(self) -> Shape:
        shape = INT if self.move == NEVER else _roomy(self._with_kin(self.move), wide=True)
        return Whole(_owned(shape, lambda _: COPIED), NEVER) if _is_packed(shape) else shape

    def stored_sight(self) -> Shape:
        """A sight is only compared, so it needs no more than a key."""
        shape = INT if self.sight == NEVER else _roomy(self._with_kin(self.sight), wide=False)
        return Whole(NEVER, _as_key(shape)) if _is_packed(shape) else shape


def _is_a_tuple(shape: Shape) -> bool:
    return isinstance(cls := family(shape), type) and issubclass(cls, tuple)


def with_headroom(shape: Shape) -> Shape:
    """Twice the bytes for each short integer. There is no key, whose sets would have to be sorted."""
    match shape:
        case Whole(value):
            return Whole(with_headroom(value), NEVER)
        case Scalar(kind="int" | "mixed", size=size) if size < 4:
            return replace(shape, size=2 * size)
        case Inline(cls=cls) if cls is str:
            return shape
    return _mapped(shape, with_headroom)


def _without_points(state: Any) -> Any:
    """Points are kept in the units of scores, whatever kind of number they are."""
    return Scored(state.state, (0,) * len(state.points)) if type(state) is Scored else state


def _is_packed(shape: Shape) -> bool:
    return any(isinstance(part, Packed) for part in within(shape))


def _mapped(shape: Shape, change: Callable[[Shape], Shape]) -> Shape:
    """The shape with each of its own parts changed."""
    match shape:
        case Record(cls, fields):
            return Record(cls, tuple(map(change, fields)))
        case Either(options):
            return Either(tuple(map(change, options)))
        case Inline():
            return replace(shape, item=change(shape.item))
        case Maybe(tag, payload):
            return Maybe(change(tag), change(payload))  # type: ignore[arg-type]
        case Packed():
            return replace(shape, parts=change(shape.parts))
    return shape


def _roomy(shape: Shape, wide: bool) -> Shape:
    """The shape with room for longer sequences than were seen and, if `wide`, for any integer."""
    if isinstance(shape, Scalar) and shape.kind in ("int", "mixed") and wide:
        return replace(shape, size=WORD)
    if isinstance(shape, Inline) and not shape.fixed:
        shape = replace(shape, capacity=(1 << shape.capacity.bit_length()) - 1)
    if isinstance(shape, Inline) and shape.cls is str:
        return shape
    return _mapped(shape, lambda part: _roomy(part, wide))


def _owned(shape: Shape, owner: Callable[[type], int]) -> Shape:
    if isinstance(shape, Packed) and shape.cls not in UNCHANGING:
        shape = replace(shape, owner=owner(shape.cls))
    return _mapped(shape, lambda part: _owned(part, owner))


def _as_key(shape: Shape) -> Shape:
    """Without what is no part of a position: running totals, the order of a set or dict, and uncompared fields."""
    if isinstance(shape, Tally):
        return Dropped()
    payload = shape.payload if isinstance(shape, Maybe) else shape
    if any(family(option) in (float, Fraction) for option in options_of(payload)):
        either: Any = join(shape, INT, in_place=True)
        options = tuple(one if family(one) in (float, Fraction) else _as_key(one) for one in options_of(payload))
        return Number(Maybe(either.tag, Either(options) if len(options) > 1 else options[0]))
    if not isinstance(shape, Packed) or not isinstance(shape.parts, Record):
        return _mapped(shape, _as_key)
    if shape.names is None and forgets_order(shape.cls) and isinstance(shape.parts.fields[0], Inline):
        items: Any = shape.parts.fields[0]
        member = items.item if issubclass(shape.cls, dict) or items.item == NEVER else items.item.fields[0]
        return Bag(shape.cls, replace(items, item=_as_key(member), fixed=False))
    if shape.names and not issubclass(shape.cls, dict):
        kept = {
            name: part for name, part in zip(shape.names, shape.parts.fields) if name not in uncompared_names(shape.cls)
        }
        shape = Packed(shape.cls, Record(tuple, tuple(kept.values())), tuple(kept))
    return _mapped(shape, _as_key)
