"""How values lie in memory, and the narrowest layout that holds two others."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from zermelo.compiler.classes import field_names, is_integer

WORD = 8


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

    kind: str  # bool, int, atom or mixed; in kernels also float and wide
    size: int = WORD
    atoms: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Record:
    """A short tuple, named tuple, frozen dataclass or range, field by field."""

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
    """A pointer and a length."""

    cls: type
    item: "Shape"


@dataclass(frozen=True)
class ListOf:
    """A pointer to a growable list, so that aliases see each other's changes."""

    cell: "Cell"


@dataclass(frozen=True)
class Maybe:
    """A scalar such as None, or else an aggregate. A leading byte says which."""

    tag: Scalar
    payload: "Shape"


@dataclass(frozen=True)
class Struct:
    """A kernel's mutable record, padded to `size`."""

    fields: tuple[tuple[str, "Shape"], ...]
    size: int

    @classmethod
    @functools.lru_cache(maxsize=1024)
    def of(cls, align: int = WORD, /, **fields: "Shape") -> "Struct":
        return cls(tuple(fields.items()), -(-sum(map(size_of, fields.values())) // align) * align)

    @functools.cached_property
    def places(self) -> dict[str, tuple[int, "Shape"]]:
        """Each field's offset and shape."""
        offsets = itertools.accumulate((size_of(shape) for _, shape in self.fields), initial=0)
        return {name: (offset, shape) for (name, shape), offset in zip(self.fields, offsets)}

    @functools.cached_property
    def _hash(self) -> int:
        return hash(self.fields)

    def __hash__(self) -> int:  # taken at every kernel call
        return self._hash


Shape = Never | Scalar | Record | Inline | Slice | ListOf | Maybe | Struct
NEVER, BOOL, INT, INT32, FLOAT = Never(), Scalar("bool", 1), Scalar("int"), Scalar("int", 4), Scalar("float")
_INTEGERS = {size: Scalar("int", size) for size in (1, 2, 4, WORD)}


class Cell:
    """The shape of one variable or list, which widens over passes of translation until nothing changes."""

    def __init__(self, stored: bool) -> None:
        self.shape: Shape = NEVER
        self.stored = stored  # whether the value is ever read back from memory
        self.spills = False
        self.conflict: Unsupported | None = None
        self.changed = False

    def widen(self, shape: Shape) -> None:
        wider = join(self.shape, by_pointer(shape))
        if wider != self.shape:
            self.shape = wider
            self.changed |= self.stored


class Alphabet:
    """Numbers the constants that compiled code passes around as atoms."""

    def __init__(self, things: Iterable[Any] = ()) -> None:
        self.things: list[Any] = []
        self._numbers: dict[Any, int] = {}
        for thing in things:
            self.number(thing)

    def __reduce__(self) -> tuple[Any, ...]:
        return Alphabet, (self.things,)

    def number(self, thing: Any) -> int:
        key = (type(thing), thing) if type(thing) is str else id(thing)
        if key not in self._numbers:
            self._numbers[key] = len(self.things)
            self.things.append(thing)
        return self._numbers[key]


def size_of(shape: Shape) -> int:
    match shape:
        case Scalar(size=size) | Struct(size=size):
            return size
        case Record(fields=fields):
            return sum(map(size_of, fields))
        case Inline():
            return shape.capacity * size_of(shape.item) + size_of(length_of(shape))
        case Slice():
            return 2 * WORD
        case ListOf():
            return WORD
        case Maybe():
            return 1 + shape.tag.size + size_of(shape.payload)
    return 0


def length_of(shape: Inline) -> Shape:
    return NEVER if shape.fixed else Scalar("int", bytes_for(shape.capacity))


def bytes_for(number: int) -> int:
    bits = (number if number >= 0 else ~number).bit_length()
    return 1 if bits < 8 else 2 if bits < 16 else 4 if bits < 32 else WORD


def parts_of(thing: Any) -> tuple[Any, ...] | None:
    """What a tuple, list or record holds."""
    if type(thing) in (tuple, list):
        return tuple(thing)
    if isinstance(thing, range):
        return thing.start, thing.stop, thing.step
    cls: type = type(thing)
    names = field_names(cls)
    return None if names is None else tuple(getattr(thing, name) for name in names)


def observe(thing: Any, alphabet: Alphabet) -> Shape:
    """The shape of a Python object. Integers get room to double."""
    if isinstance(thing, bool):
        return BOOL
    if is_integer(thing):
        if not -(1 << 63) <= thing < 1 << 63:
            raise Unsupported("an integer past 64 bits")
        return _INTEGERS[bytes_for(2 * thing)]
    parts = parts_of(thing)
    if parts is None:
        number = alphabet.number(thing)
        return Scalar("atom", bytes_for(number), frozenset([number]))
    shapes = tuple(observe(part, alphabet) for part in parts)
    if type(thing) is list or (type(thing) is tuple and len(shapes) > 3 and _alike(shapes)):
        return Inline(type(thing), join_all(shapes, True), len(shapes), True)
    return Record(type(thing), shapes)


def _alike(shapes: tuple[Shape, ...]) -> bool:
    """Whether a tuple looks like a row of items, such as a board, and not like a record of different things."""
    try:
        joined = join_all(shapes, True)
    except Unsupported:
        return False
    return not isinstance(joined, Maybe) or len(shapes) > 8


def join_all(shapes: Iterable[Shape], in_place: bool = False) -> Shape:
    joined: Shape = NEVER
    for shape in shapes:
        joined = join(joined, shape, in_place)
    return joined


def join(first: Shape, second: Shape, in_place: bool = False) -> Shape:
    """The narrowest shape that holds both. `in_place` keeps the result free of pointers, as a stored state must be."""
    if first is second or second is NEVER or first == second:
        return first
    if first is NEVER:
        return second
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        return _join_scalars(first, second)
    if isinstance(first, Scalar | Maybe) or isinstance(second, Scalar | Maybe):
        tags, payloads = zip(_split(first), _split(second))
        tag = join_all(tags)
        assert isinstance(tag, Scalar)
        return Maybe(tag, join_all(payloads, in_place))
    if isinstance(first, Record) and isinstance(second, Record):
        if first.cls is second.cls and len(first.fields) == len(second.fields):
            return Record(first.cls, tuple(join(*pair, in_place) for pair in zip(first.fields, second.fields)))
    return _join_sequences(_as_sequence(first, in_place), _as_sequence(second, in_place), in_place)


def _split(shape: Shape) -> tuple[Shape, Shape]:
    if isinstance(shape, Maybe):
        return shape.tag, shape.payload
    return (shape, NEVER) if isinstance(shape, Scalar) else (NEVER, shape)


def _join_scalars(first: Scalar, second: Scalar) -> Scalar:
    if first.kind == second.kind and first.size >= second.size and first.atoms >= second.atoms:
        return first
    kinds = {first.kind, second.kind}
    for kind in ("float", "wide"):
        if kind in kinds:
            return Scalar(kind, max(first.size, second.size))
    kind = first.kind if len(kinds) == 1 else "int" if kinds == {"bool", "int"} else "mixed"
    atoms = first.atoms | second.atoms
    return Scalar(kind, max(first.size, second.size, bytes_for(2 * max(atoms, default=0) + 1)), atoms)


def _as_sequence(shape: Shape, in_place: bool) -> Inline | Slice | ListOf:
    if isinstance(shape, Record) and shape.cls is tuple:
        return Inline(tuple, join_all(shape.fields, in_place), len(shape.fields), True)
    if isinstance(shape, Inline | Slice | ListOf):
        return shape
    raise Unsupported(f"a value that is sometimes a {getattr(shape, 'cls', type(shape)).__name__} and sometimes not")


def _join_sequences(first: Inline | Slice | ListOf, second: Inline | Slice | ListOf, in_place: bool) -> Shape:
    classes = [list if isinstance(shape, ListOf) else shape.cls for shape in (first, second)]
    if classes[0] is not classes[1]:
        raise Unsupported(f"a value that is sometimes a {classes[0].__name__} and sometimes a {classes[1].__name__}")
    item = join_all((one.cell.shape if isinstance(one, ListOf) else one.item for one in (first, second)), in_place)
    if lists := [shape for shape in (first, second) if isinstance(shape, ListOf)]:
        for shape in lists:
            shape.cell.widen(item)
        return lists[0]
    if in_place and isinstance(first, Inline) and isinstance(second, Inline):
        fixed = first.fixed and second.fixed and first.capacity == second.capacity
        return Inline(first.cls, item, max(first.capacity, second.capacity), fixed)
    return Slice(classes[0], item)


def by_pointer(shape: Shape) -> Shape:
    """Variables and lists are overwritten, so they hold a sequence by pointer: a view of it may outlive them."""
    match shape:
        case Inline(cls, item):
            return Slice(cls, item)
        case Record(cls, fields):
            return Record(cls, tuple(map(by_pointer, fields)))
        case Maybe(tag, payload):
            return Maybe(tag, by_pointer(payload))
    return shape
