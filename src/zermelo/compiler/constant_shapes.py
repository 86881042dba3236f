"""The shape of a constant."""

from typing import Any

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import field_names, is_integer
from zermelo.compiler.joins import join_all
from zermelo.compiler.shapes import (
    BOOL,
    INTEGERS,
    LONG,
    Either,
    Inline,
    Maybe,
    Record,
    Scalar,
    Shape,
    Unsupported,
    bytes_for,
    within,
)


def parts_of(thing: Any) -> tuple[Any, ...] | None:
    """What a tuple, list or record holds."""
    if type(thing) in (tuple, list):
        return tuple(thing)
    if isinstance(thing, range):
        return thing.start, thing.stop, thing.step
    cls: type = type(thing)
    names = field_names(cls)
    return None if names is None else tuple(getattr(thing, name) for name in names)


def record_of(cls: type, parts: list[Any]) -> Any:
    if cls in (tuple, range):
        return tuple(parts) if cls is tuple else range(*parts)
    return cls(**dict(zip(field_names(cls) or (), parts)))


def observe(thing: Any, alphabet: Alphabet) -> Shape:
    """The shape of a constant. Integers get room to double."""
    if isinstance(thing, bool):
        return BOOL
    if is_integer(thing):
        if not -(1 << 127) <= thing < 1 << 127:
            raise Unsupported("an integer past 128 bits")
        return INTEGERS[bytes_for(2 * thing)] if -(1 << 63) <= thing < 1 << 63 else LONG
    parts = parts_of(thing)
    if parts is None:
        number = alphabet.number(thing)
        return Scalar("atom", bytes_for(number), frozenset([number]))
    return row_of(type(thing), tuple(observe(part, alphabet) for part in parts))


def row_of(cls: type, shapes: tuple[Shape, ...]) -> Shape:
    if cls is list or (cls is tuple and len(shapes) > 3 and _alike(shapes)):
        return Inline(cls, join_all(shapes, True), len(shapes), True)
    return Record(cls, shapes)


def _alike(shapes: tuple[Shape, ...]) -> bool:
    """Whether a tuple looks like a row of items, such as a board, and not like a record of different things."""
    if len(shapes) > 8:
        return True
    try:
        joined = join_all(shapes, True)
    except Unsupported:
        return False
    return not isinstance(joined, Maybe) and not any(isinstance(part, Either) for part in within(joined))
