"""The narrowest shape that holds two others, and the cells that widen by it.

Any two shapes have a join. Where no fixed shape holds both, it is `ANY`, whose values carry their kind at run time.
"""

from collections.abc import Iterable
from dataclasses import replace

from zermelo.compiler.alphabet import words_in
from zermelo.compiler.shapes import (
    ANY,
    LONG,
    NEVER,
    Either,
    Inline,
    ListOf,
    Maybe,
    Packed,
    Record,
    Scalar,
    Shape,
    Slice,
    Unsupported,
    bytes_for,
    family,
    inside,
    letter_of,
    options_of,
)

_MAX_DEEPENINGS = 4  # a shape that goes on nesting deeper is that of a value which holds its own earlier self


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


def _depth(shape: Shape) -> int:
    return max(map(_depth, inside(shape)), default=0) + isinstance(shape, Record | Inline | Slice)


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
    if "long" in kinds:
        if not atoms and not blurred:
            return LONG
        if in_place:
            raise Unsupported("a value that is sometimes an integer past 64 bits and sometimes no integer")
        return ANY

    if len(kinds) == 1:
        kind = first.kind
    else:
        kind = "int" if kinds == {"bool", "int"} else "mixed"
    size = max(first.size, second.size, bytes_for(2 * max(atoms, default=0) + 1))
    return Scalar(kind, size, atoms, blurred)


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
    if isinstance(first, ListOf):
        if isinstance(second, ListOf):
            first.cell.unite(second.cell)
        else:
            first.cell.widen(second.item)
        return first
    if isinstance(second, ListOf):
        second.cell.widen(first.item)
        return second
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
