"""The compiler's types: how values lie in memory, and the narrowest shape that holds two others.

Any two shapes have a join. Where no fixed shape holds both, it is `ANY`, whose values carry their kind at run time.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from zermelo.compiler.classes import field_names, is_integer

WORD = 8
OWN, LENT, COPIED = range(3)  # a list or object is the rules' own, part of the given state, or has lost its identity
_MAX_DEEPENINGS = 4  # a shape that goes on nesting deeper is that of a value which holds its own earlier self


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
        keyed = isinstance(first, Whole) and first.key != NEVER
        return rounded(size_of(first.key) if isinstance(first, Whole) and keyed else self.size) // WORD

    @functools.cached_property
    def _hash(self) -> int:
        return hash(self.fields)

    def __hash__(self) -> int:  # taken at every kernel call
        return self._hash


Shape = (
    Never | Scalar | Record | Inline | Slice | ListOf | Instance | Boxed | Maybe
    | Either | Packed | Bag | Number | Whole | Struct
)  # fmt: skip
NEVER, BOOL, INT, INT32, FLOAT = Never(), Scalar("bool", 1), Scalar("int"), Scalar("int", 4), Scalar("float")
ANY, LONG = Boxed(), Scalar("long", 2 * WORD)
INTEGERS = {size: Scalar("int", size) for size in (1, 2, 4, WORD)}


class Cell:
    """The shape of one variable, attribute or list, which widens over passes of translation until nothing changes.

    Lists that can meet in one variable have their cells united.
    """

    def __init__(self, stored: bool) -> None:
        self.stored = stored  # whether the value is ever read back from memory
        self.spills = False
        self.changed = False
        self._shape: Shape = NEVER
        self._lent = False
        self._deepenings = 0
        self._parent: Cell | None = None

    @property
    def root(self) -> "Cell":
        return self._parent.root if self._parent else self

    @property
    def shape(self) -> Shape:
        return self.root._shape

    @property
    def lent(self) -> bool:
        """Whether a list here may be one that the rules must not change."""
        return self.root._lent

    def lend(self) -> None:
        self.changed |= not self.lent
        self.root._lent = True

    def widen(self, shape: Shape) -> None:
        wider = join(self.shape, by_pointer(shape))
        root = self.root  # the join may have united this cell with another
        wider = join(root._shape, wider)
        if wider != root._shape:
            root._deepenings += _depth(wider) > _depth(root._shape)
            root._shape = ANY if root._deepenings > _MAX_DEEPENINGS else wider
            self.changed |= self.stored
            root._break_loop()

    def unite(self, other: "Cell") -> None:
        first, second = self.root, other.root
        if first is second:
            return
        second._parent = first
        first.changed |= first._shape != second._shape or first._lent != second._lent
        first._lent |= second._lent
        first._break_loop()
        first.widen(second._shape)

    def _break_loop(self) -> None:
        """Only through `ANY` may a list hold lists of its own shape."""
        seen, queue = set[Cell](), [self._shape]
        for shape in queue:  # grows as it is read
            if isinstance(shape, ListOf) and shape.cell.root not in seen:
                seen.add(shape.cell.root)
                queue.append(shape.cell.shape)
            queue += inside(shape)
        if self in seen:
            self._shape, self.changed = ANY, True


class Word(int):
    """The number of an atom that is a string."""

    text: str


class Alphabet:
    """Numbers the constants that compiled code passes around as atoms."""

    def __init__(self, things: Iterable[Any] = ()) -> None:
        self.things: list[Any] = []
        self._numbers: dict[Any, int] = {}
        for thing in things:
            self.number(thing)

    def __reduce__(self) -> tuple[Any, ...]:
        return Alphabet, (self.things,)

    def find(self, thing: Any) -> int | None:
        return self._numbers.get(thing if type(thing) is str else id(thing))

    def number(self, thing: Any) -> int:
        key = thing if type(thing) is str else id(thing)
        if key not in self._numbers:
            number = len(self.things)
            if type(thing) is str:
                number = Word(number)
                number.text = thing
            self._numbers[key] = number
            self.things.append(thing)
        return self._numbers[key]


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


def _depth(shape: Shape) -> int:
    return max(map(_depth, inside(shape)), default=0) + isinstance(shape, Record | Inline | Slice)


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
        case ListOf() | Instance():
            return WORD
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
    return 1 if bits < 8 else 2 if bits < 16 else 4 if bits < 32 else WORD


def letter_of(text: str) -> Scalar:
    """The shape of a string's code points."""
    return INTEGERS[bytes_for(ord(max(text, default=" ")))]


def words_in(atoms: Iterable[int]) -> list[Word]:
    return [atom for atom in sorted(atoms) if isinstance(atom, Word)]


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


def family(shape: Shape) -> Any:
    """Two aggregates have a fixed shape in common only if they are of one class."""
    return list if isinstance(shape, ListOf) else getattr(shape, "cls", shape)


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
    if first is ANY or second is ANY:
        return ANY
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        return _join_scalars(first, second, in_place)
    if isinstance(first, Scalar | Maybe) or isinstance(second, Scalar | Maybe):
        tags, payloads = zip(_split(first), _split(second))
        return _maybe(join_all(tags, in_place), join_all(payloads, in_place), in_place)
    if family(first) is not family(second) or isinstance(first, Either):
        return _either(first, second) if in_place else ANY
    if isinstance(first, Packed) and isinstance(second, Packed):
        return _join_packed(first, second)
    if isinstance(first, Record) and isinstance(second, Record) and len(first.fields) == len(second.fields):
        return Record(first.cls, tuple(join(*pair, in_place) for pair in zip(first.fields, second.fields)))
    return _join_sequences(as_sequence(first, in_place), as_sequence(second, in_place), in_place)


def _split(shape: Shape) -> tuple[Shape, Shape]:
    if isinstance(shape, Maybe):
        return shape.tag, shape.payload
    return (shape, NEVER) if isinstance(shape, Scalar) else (NEVER, shape)


def options_of(shape: Shape) -> tuple[Shape, ...]:
    return shape.options if isinstance(shape, Either) else (shape,)


def holds_text(shape: Shape) -> bool:
    return any(family(option) is str for option in options_of(_split(shape)[1]))


def _maybe(tag: Shape, payload: Shape, in_place: bool) -> Shape:
    """Beside strings that vary, a constant string is kept as they are, so that each string has one form."""
    if not isinstance(tag, Scalar) or payload is ANY or (tag == LONG and not in_place):
        return ANY
    words = words_in(tag.atoms) if holds_text(payload) else []
    for word in words:
        payload = join(payload, Inline(str, letter_of(word.text), len(word.text), True), in_place)
    tag = replace(tag, atoms=tag.atoms - set(words))
    if tag.atoms or tag.kind not in ("atom", "mixed"):
        return Maybe(tag, payload)
    return payload if tag.kind == "atom" else Maybe(replace(tag, kind="int"), payload)


def _join_scalars(first: Scalar, second: Scalar, in_place: bool) -> Shape:
    kinds, atoms = {first.kind, second.kind}, first.atoms | second.atoms
    blurred = first.blurred or second.blurred or (len(kinds) == 2 and "bool" in kinds)
    if len(kinds) == 1 and first.size >= second.size and first.atoms >= second.atoms and first.blurred == blurred:
        return first
    for kind in ("float", "wide"):
        if kind in kinds:
            return Scalar(kind, max(first.size, second.size))
    if "long" in kinds and not atoms and not blurred:
        return LONG
    if "long" in kinds and in_place:
        raise Unsupported("a value that is sometimes an integer past 64 bits and sometimes no integer")
    if "long" in kinds:
        return ANY
    kind = first.kind if len(kinds) == 1 else "int" if kinds == {"bool", "int"} else "mixed"
    return Scalar(kind, max(first.size, second.size, bytes_for(2 * max(atoms, default=0) + 1)), atoms, blurred)


def _either(first: Shape, second: Shape) -> Shape:
    options = {family(option): option for option in options_of(first)}
    for option in options_of(second):
        options[family(option)] = join(options.get(family(option), NEVER), option, True)
    return Either(tuple(options.values()))


def _join_packed(first: Packed, second: Packed) -> Packed:
    if first.names == second.names:
        return Packed(first.cls, join(first.parts, second.parts, True), first.names)
    if not issubclass(first.cls, dict):
        raise Unsupported(f"objects of the class {first.cls.__name__} that do not all have the same attributes")
    return Packed(first.cls, join(_as_pairs(first), _as_pairs(second), True))


def _as_pairs(table: Packed) -> Shape:
    """The parts of a dict whose keys vary: its items, and what makes its default."""
    if table.names is None:
        return table.parts
    assert isinstance(table.parts, Record)
    values, maker = table.parts.fields
    keys = Scalar("atom", bytes_for(max(table.names)), frozenset(table.names))
    pair = Record(tuple, (keys, as_sequence(values, True).item))  # type: ignore[union-attr]
    return Record(tuple, (Inline(tuple, pair, len(table.names), False), maker))


def as_sequence(shape: Shape, in_place: bool) -> Inline | Slice | ListOf:
    if isinstance(shape, Record):
        return Inline(tuple, join_all(shape.fields, in_place), len(shape.fields), True)
    assert isinstance(shape, Inline | Slice | ListOf)
    return shape


def _join_sequences(first: Inline | Slice | ListOf, second: Inline | Slice | ListOf, in_place: bool) -> Shape:
    if isinstance(first, ListOf) and isinstance(second, ListOf):
        first.cell.unite(second.cell)
        return first
    if isinstance(first, ListOf) or isinstance(second, ListOf):
        growable, constant = (first, second) if isinstance(first, ListOf) else (second, first)
        growable.cell.widen(constant.item)  # type: ignore[union-attr]
        return growable
    if in_place and isinstance(first, Inline) and isinstance(second, Inline):
        fixed = first.fixed and second.fixed and first.capacity == second.capacity
        return Inline(first.cls, join(first.item, second.item, True), max(first.capacity, second.capacity), fixed)
    if first.item == second.item or NEVER in (first.item, second.item):
        return Slice(first.cls, join(first.item, second.item))
    return Slice(first.cls, join(by_pointer(first.item), by_pointer(second.item)))


def by_pointer(shape: Shape) -> Shape:
    """Variables and lists are overwritten, so they hold a sequence by pointer: a view of it may outlive them."""
    match shape:
        case Inline(cls, item):
            return Slice(cls, item)
        case Record(cls, fields):
            return Record(cls, tuple(map(by_pointer, fields)))
        case Either() | Maybe(payload=Either()):
            return ANY
        case Maybe(tag, payload):
            return ANY if tag == LONG else Maybe(tag, by_pointer(payload))
    return shape
