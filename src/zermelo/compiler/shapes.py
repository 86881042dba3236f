"""The compiler's types: how values lie in memory."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zermelo.compiler.joins import Cell

WORD = 8
OWN, LENT, COPIED = range(3)  # a list or object is the rules' own, part of the given state, or has lost its identity


class Unsupported(Exception):
    """The construct has no compiled form. The interpreter runs it instead."""

    def __init__(self, what: str, place: str = "") -> None:
        super().__init__(what)
        self.what, self.place = what, place

    def __str__(self) -> str:
        return f"{self.what} ({self.place})" if self.place else self.what


@dataclass(frozen=True)
class Never:
    """No value at all: the items of an empty sequence."""


@dataclass(frozen=True)
class Scalar:
    """One number. An `atom` numbers a constant such as a string; `mixed` is 2n for an integer, 2n + 1 for an atom."""

    kind: str  # bool, int, long (128 bits), atom or mixed; in kernels also float and wide
    size: int = WORD
    atoms: frozenset[int] = frozenset()
    blurred: bool = False  # its 0 and 1 may stand for False and True


@dataclass(frozen=True)
class Record:
    """A short tuple, named tuple, frozen dataclass or range, field by field. Or the fields of a type's model."""

    cls: type
    fields: tuple["Shape", ...]


@dataclass(frozen=True)
class Inline:
    """A sequence stored in place. Unless `fixed`, its length comes first and unused room is zero."""

    cls: type
    item: "Shape"
    capacity: int
    fixed: bool


@dataclass(frozen=True)
class Slice:
    """A pointer and a length. The items of a `str` are its code points."""

    cls: type
    item: "Shape"


@dataclass(frozen=True, eq=False)
class ListOf:
    """A pointer to a growable list, so that aliases see each other's changes."""

    cell: "Cell"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListOf) and self.cell.root is other.cell.root

    def __hash__(self) -> int:
        return 0  # its cell may yet be united with another


@dataclass(frozen=True)
class Instance:
    """A pointer to an object. Its class has one cell for each attribute."""

    cls: type


@dataclass(frozen=True)
class Boxed:
    """Any value: a word for its kind, and a word that holds it or points to it."""


@dataclass(frozen=True)
class Maybe:
    """A scalar such as None, or else an aggregate. A leading byte says which."""

    tag: Scalar
    payload: "Shape"


@dataclass(frozen=True)
class Either:
    """In place, one of several aggregates of different classes. A leading byte says which."""

    options: tuple["Shape", ...]


@dataclass(frozen=True)
class Packed:
    """In place, a list, dict, set, object, float or fraction: the tuple of parts that it is built from again.

    With `names`, the parts are an object's attributes, or the values of a dict that always has those keys.
    """

    cls: type
    parts: "Shape"
    names: tuple[Any, ...] | None = None
    owner: int | None = None  # how what is built is marked, if it can be changed


@dataclass(frozen=True)
class Bag:
    """In a key, a set's members or a dict's items. They are sorted by their bytes, so that order counts for nothing."""

    cls: type
    items: Inline


@dataclass(frozen=True)
class Number:
    """In a key, a float or fraction. One that is whole is kept as an integer, since Python finds them equal."""

    either: Maybe


@dataclass(frozen=True)
class Tally:
    """A running total, in units of 1 / `scale`. With a `tag` it is read as a `Total`, and else as an integer."""

    number: int
    tag: int
    scale: int


@dataclass(frozen=True)
class Dropped:
    """In a key, where a running total would be. It is a byte of 0."""


@dataclass(frozen=True)
class Whole:
    """A state or move with packed parts. If there is a `key`, it comes first, and it alone tells states apart."""

    value: "Shape"
    key: "Shape"


@dataclass(frozen=True)
class Struct:
    """A kernel's mutable record, padded to `size`."""

    fields: tuple[tuple[str, "Shape"], ...]
    size: int

    @classmethod
    @functools.lru_cache(maxsize=1024)
    def of(cls, align: int = WORD, /, **fields: "Shape") -> "Struct":
        return cls(tuple(fields.items()), rounded(sum(map(size_of, fields.values())), align))

    @classmethod
    def like(cls, described: type, align: int = WORD, /, **others: "Shape") -> "Struct":
        """The struct that has a class's annotated fields. Each is a word, unless `others` gives its shape."""
        fields = {name: FLOAT if kind is float else INT for name, kind in described.__annotations__.items()}
        return cls.of(align, **(fields | others))

    @functools.cached_property
    def places(self) -> dict[str, tuple[int, "Shape"]]:
        """Each field's offset and shape."""
        offsets = itertools.accumulate((size_of(shape) for _, shape in self.fields), initial=0)
        return {name: (offset, shape) for (name, shape), offset in zip(self.fields, offsets)}

    @functools.cached_property
    def key_words(self) -> int:
        """How many of its first words tell it from another."""
        first = self.fields[0][1]
        if isinstance(first, Whole) and first.key != NEVER:
            return rounded(size_of(first.key)) // WORD
        return rounded(self.size) // WORD

    @functools.cached_property
    def _hash(self) -> int:
        return hash(self.fields)

    def __hash__(self) -> int:  # taken at every kernel call
        return self._hash


Shape = (
    Never | Scalar | Record | Inline | Slice | ListOf | Instance | Boxed | Maybe
    | Either | Packed | Bag | Number | Tally | Dropped | Whole | Struct
)  # fmt: skip
NEVER, BOOL, INT, INT32, FLOAT = Never(), Scalar("bool", 1), Scalar("int"), Scalar("int", 4), Scalar("float")
ANY, LONG, SINGLE = Boxed(), Scalar("long", 2 * WORD), Scalar("float", 4)
INTEGERS = {size: Scalar("int", size) for size in (1, 2, 4, WORD)}


def inside(shape: Shape) -> tuple[Shape, ...]:
    match shape:
        case Record(fields=parts) | Either(options=parts):
            return parts
        case Inline(item=part) | Slice(item=part) | Packed(parts=part) | Bag(items=part) | Whole(value=part):
            return (part,)
        case Number(either):
            return (either,)
        case Maybe(tag, payload):
            return tag, payload
    return ()


def within(shape: Shape) -> Iterator[Shape]:
    """The shape and all that are inside it, short of what a list or an object points to."""
    yield shape
    for part in inside(shape):
        yield from within(part)


def rounded(size: int, step: int = WORD) -> int:
    return -(-size // step) * step


def size_of(shape: Shape) -> int:
    match shape:
        case Scalar(size=size) | Struct(size=size):
            return size
        case Inline():
            return shape.capacity * size_of(shape.item) + size_of(length_of(shape))
        case Slice() | Boxed():
            return 2 * WORD
        case ListOf() | Instance() | Tally():
            return WORD
        case Dropped():
            return 1
        case Maybe():
            return 1 + shape.tag.size + size_of(shape.payload)
        case Either(options):
            return 1 + max(map(size_of, options))
        case Whole(value, key):
            return rounded(size_of(key)) + size_of(value)
    return sum(map(size_of, inside(shape)))


def length_of(shape: Inline) -> Shape:
    return NEVER if shape.fixed else INTEGERS[bytes_for(shape.capacity)]


def bytes_for(number: int) -> int:
    bits = (number if number >= 0 else ~number).bit_length()
    for size in (1, 2, 4):
        if bits < 8 * size:
            return size
    return WORD


def letter_of(text: str) -> Scalar:
    """The shape of a string's code points."""
    return INTEGERS[bytes_for(ord(max(text, default=" ")))]


def family(shape: Shape) -> Any:
    """Two aggregates have a fixed shape in common only if they are of one class."""
    return list if isinstance(shape, ListOf) else getattr(shape, "cls", shape)


def options_of(shape: Shape) -> tuple[Shape, ...]:
    return shape.options if isinstance(shape, Either) else (shape,)
