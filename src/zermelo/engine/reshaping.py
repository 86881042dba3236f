"""From the shape that states were seen to have, to those that they are stored in and told apart by."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.compiler.classes import UNCHANGING
from zermelo.compiler.joins import join
from zermelo.compiler.shapes import (
    INT,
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
    Whole,
    family,
    options_of,
    within,
)
from zermelo.compiler.taking_apart import forgets_order
from zermelo.model.contents import uncompared_names


def is_packed(shape: Shape) -> bool:
    return any(isinstance(part, Packed) for part in within(shape))


def mapped(shape: Shape, change: Callable[[Shape], Shape]) -> Shape:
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


def roomy(shape: Shape, wide: bool) -> Shape:
    """The shape with room for longer sequences than were seen and, if `wide`, for any integer."""
    if isinstance(shape, Scalar) and shape.kind in ("int", "mixed") and wide:
        return replace(shape, size=WORD)
    if isinstance(shape, Inline) and not shape.fixed:
        shape = replace(shape, capacity=(1 << shape.capacity.bit_length()) - 1)
    if isinstance(shape, Inline) and shape.cls is str:
        return shape
    return mapped(shape, lambda part: roomy(part, wide))


def owned(shape: Shape, owner: Callable[[type], int]) -> Shape:
    if isinstance(shape, Packed) and shape.cls not in UNCHANGING:
        shape = replace(shape, owner=owner(shape.cls))
    return mapped(shape, lambda part: owned(part, owner))


def with_headroom(shape: Shape) -> Shape:
    """Twice the bytes for each short integer. There is no key, whose sets would have to be sorted."""
    match shape:
        case Whole(value):
            return Whole(with_headroom(value), NEVER)
        case Scalar(kind="int" | "mixed", size=size) if size < 4:
            return replace(shape, size=2 * size)
        case Inline(cls=cls) if cls is str:
            return shape
    return mapped(shape, with_headroom)


def as_key(shape: Shape) -> Shape:
    """Without what is no part of a position: running totals, the order of a set or dict, and uncompared fields."""
    if isinstance(shape, Tally):
        return Dropped()
    options = options_of(shape.payload if isinstance(shape, Maybe) else shape)
    if any(map(_is_fractional, options)):
        return _as_number(shape, options)
    if isinstance(shape, Packed) and isinstance(shape.parts, Record):
        fields = shape.parts.fields
        if shape.names is None and forgets_order(shape.cls) and isinstance(fields[0], Inline):
            return _as_bag(shape.cls, fields[0])
        if shape.names and not issubclass(shape.cls, dict):
            kept = {name: part for name, part in zip(shape.names, fields) if name not in uncompared_names(shape.cls)}
            shape = Packed(shape.cls, Record(tuple, tuple(kept.values())), tuple(kept))
    return mapped(shape, as_key)


def _is_fractional(shape: Shape) -> bool:
    return family(shape) in (float, Fraction)


def _as_number(shape: Shape, options: tuple[Shape, ...]) -> Number:
    with_integers: Any = join(shape, INT, in_place=True)
    keys = tuple(option if _is_fractional(option) else as_key(option) for option in options)
    return Number(Maybe(with_integers.tag, Either(keys) if len(keys) > 1 else keys[0]))


def _as_bag(cls: type, items: Inline) -> Bag:
    """A dict's items count whole. Of a set's entry, only the member does."""
    item: Any = items.item
    member = item if issubclass(cls, dict) or item == NEVER else item.fields[0]
    return Bag(cls, replace(items, item=as_key(member), fixed=False))
