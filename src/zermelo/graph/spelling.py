"""The packed key of a state that the interpreter has made."""

from collections.abc import Iterator
from fractions import Fraction
from numbers import Rational
from typing import Any

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import is_integer
from zermelo.compiler.constant_shapes import parts_of
from zermelo.compiler.memory import encode, is_tag
from zermelo.compiler.shapes import (
    NEVER,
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
    Struct,
    Unsupported,
    Whole,
    within,
)
from zermelo.compiler.taking_apart import members_of, parts_for
from zermelo.graph.codebook import Codebook
from zermelo.graph.key_table import KeyTable
from zermelo.model.contents import bare


class Spelling:
    """It pickles, and means the same in any process."""

    def __init__(self, shape: Shape, alphabet: Alphabet, numbers: list[dict[int, int]]) -> None:
        self.shape, self.alphabet, self.numbers = shape, alphabet, numbers

    @classmethod
    def of(cls, spot: Struct, alphabet: Alphabet, book: Codebook) -> "Spelling":
        shape = spot.places["state"][1]
        if isinstance(shape, Whole):
            shape = shape.value if shape.key == NEVER else shape.key
        # A copy, since looking up a stranger adds to it; and without the constants that may not pickle.
        used = {atom for part in within(shape) if isinstance(part, Scalar) for atom in part.atoms}
        things = enumerate(list(alphabet.things))
        kept = Alphabet(thing if number in used or type(thing) is str else object() for number, thing in things)
        return cls(shape, kept, book.as_numbers())

    def key(self, state: Any) -> int:
        """Raises KeyError for a state unlike any that was packed."""
        try:
            if self._fits(bare(state), self.shape):
                data = encode(bare(state), self.shape, self.alphabet)
                return sum(own[value] for own, value in zip(self.numbers, data))
        except (Unsupported, TypeError, ValueError, OverflowError, AttributeError, LookupError):
            pass
        raise KeyError(state)

    def found_in(self, table: KeyTable, states: list[Any]) -> Iterator[bool]:
        for state in states:
            try:
                yield bool(table.record(self.key(state)))
            except (KeyError, OverflowError):  # the table's keys may yet have to grow to this one's length
                yield False

    def is_as_written(self, state: Any) -> bool:
        """Whether its named tuples are named, so that the rules can read it."""
        return _has_its_classes(state, self.shape)

    def _fits(self, thing: Any, shape: Shape) -> bool:
        """Whether its bytes would say all that it holds."""
        match shape:
            case Scalar(kind="atom"):
                return not is_integer(thing)
            case Dropped():
                return isinstance(thing, Rational)
            case Scalar(kind="int" | "long" | "bool"):
                return bool(thing == int(thing))
            case Maybe(tag, payload):
                return self._fits(thing, tag if is_tag(thing, shape, self.alphabet) else payload)
            case Either(options):
                return any(self._fits(thing, option) for option in options)
            case Number(either):
                is_whole = type(thing) in (float, Fraction) and abs(thing) < 1 << 62 and thing == int(thing)
                return is_whole or self._fits(thing, either)
            case Packed(cls, parts, names):
                has_others = isinstance(thing, dict) and names is not None and len(thing) != len(names)
                return type(thing) is cls and not has_others and self._fits(parts_for(thing, names), parts)
            case Bag(cls, items):
                return type(thing) is cls and self._fits(tuple(members_of(thing)), items)
            case Record(cls, fields):
                found = parts_of(thing) or ()
                return _is_a(thing, cls) and len(found) == len(fields) and all(map(self._fits, found, fields))
            case Inline(cls, item, capacity, fixed):
                if not _is_a(thing, cls) or len(thing) > capacity or (fixed and len(thing) < capacity):
                    return False
                return cls is str or all(self._fits(part, item) for part in thing)
        return shape != NEVER


def _is_a(thing: Any, cls: type) -> bool:
    """A named tuple equals a plain one."""
    return isinstance(thing, tuple) if issubclass(cls, tuple) else type(thing) is cls


def _has_its_classes(thing: Any, shape: Shape) -> bool:
    match shape:
        case Record(cls, fields):
            return type(thing) is cls and all(map(_has_its_classes, parts_of(thing) or (), fields))
        case Inline(item=item):
            return isinstance(item, Scalar) or all(_has_its_classes(part, item) for part in thing)
        case Maybe(payload=payload):
            return parts_of(thing) is None or _has_its_classes(thing, payload)
    return not isinstance(shape, Either)
