"""Moves values into and out of memory, converting them to the shape that is there."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from zermelo.compiler.classes import is_collection, is_integer
from zermelo.compiler.frontend.values import (
    Box,
    Const,
    Lst,
    Num,
    Obj,
    Opt,
    Rec,
    Ref,
    Seq,
    Value,
    as_num,
    class_of,
    described,
    exact,
    fields_of,
    integer,
    is_scalar,
    is_text,
    shape_of,
    unreachable,
)
from zermelo.compiler.ir import operations as ops
from zermelo.compiler.ir.operands import F32, F64, I8, I64, I128, PTR, Data, Literal, Operand, integer_of
from zermelo.compiler.joins import Cell, holds_text, join_all
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.failures import OVERFLOW
from zermelo.compiler.lowering.words import as_text, as_word, each_stray
from zermelo.compiler.shapes import (
    COPIED,
    FLOAT,
    NEVER,
    OWN,
    SINGLE,
    WORD,
    Either,
    Inline,
    Instance,
    ListOf,
    Maybe,
    Record,
    Scalar,
    Shape,
    Slice,
    Struct,
    Unsupported,
    family,
    length_of,
    size_of,
)

OUTGROWN = "a state or move of a new shape"
_HEADER, _SPARE = 4 * WORD, 16  # a list's, in bytes and in items

# The shapes that take more than moving bytes. The modules that know them fill these in.
LOADERS: dict[type, Callable[[Code, Operand, Any], Value]] = {}
STORERS: dict[type, Callable[[Code, Operand, Any, Value], None]] = {}
OPENERS: dict[type, Callable[[Code, Any, Callable[[Value], object]], None]] = {}


def load(code: Code, pointer: Operand, shape: Shape) -> Value:
    if type(shape) in LOADERS:
        return LOADERS[type(shape)](code, pointer, shape)
    match shape:
        case Scalar(kind="float", size=4):
            return Num("float", code.emit(ops.TO_DOUBLE, F64, code.get(pointer, F32)))
        case Scalar(kind="float"):
            return Num("float", code.get(pointer, F64))
        case Scalar(kind, size, atoms):
            raw = code.get(pointer, integer_of(size))
            if kind == "bool":
                return Num(kind, code.test("ne", raw, 0))
            operand = code.resized(raw, I64) if size < WORD else raw
            return Num(kind, operand, atoms, size=max(size, WORD), blurred=shape.blurred)
        case Record(cls, fields):
            return Rec(cls, tuple(load(code, at, field) for at, field in zip(places(code, pointer, fields), fields)))
        case Inline(cls, item, capacity, fixed):
            length = capacity if fixed else exact(code, load(code, pointer, length_of(shape)))
            return Seq(cls, item, code.at(pointer, size_of(length_of(shape))), length)
        case Slice(cls, item):
            return Seq(cls, item, code.get(pointer, PTR), code.get(code.at(pointer, WORD)))
        case ListOf(cell):
            return Lst(cell, code.get(pointer, PTR))
        case Instance(cls):
            return Obj(cls, code.get(pointer, PTR))
        case Maybe(tag, payload):
            present = code.test("ne", code.get(pointer, I8), 0)
            scalar = as_num(code, load(code, code.at(pointer, 1), tag))
            return Opt(present, scalar, load(code, code.at(pointer, 1 + tag.size), payload))
        case Struct():
            return Ref(shape, pointer)
    raise unreachable(code)


def places(code: Code, pointer: Operand, fields: tuple[Shape, ...]) -> list[Operand]:
    return [code.at(pointer, sum(map(size_of, fields[:index]))) for index in range(len(fields))]


def store(code: Code, pointer: Operand, shape: Shape, value: Value) -> None:
    """Write every byte of the shape, so that equal values are equal bytes. A value that does not fit faults."""
    if type(shape) in STORERS:
        STORERS[type(shape)](code, pointer, shape, value)
    else:
        each_form(code, shape, value, lambda one: _store_form(code, pointer, shape, one))


def store_count(code: Code, pointer: Operand, shape: Shape, value: Value) -> None:
    """As `store`, but a kernel's own integers take a bool as its number."""
    counted = isinstance(shape, Scalar) and shape.kind == "int" and class_of(value) is bool
    store(code, pointer, shape, Num("int", exact(code, value)) if counted else value)


def each_form(code: Code, shape: Shape, value: Value, visit: Callable[[Value], object]) -> None:
    """Take an open value apart, just so far that each alternative has one place in the shape."""
    if isinstance(value, Opt):
        payload, tag = value.payload, value.tag
        code.fork(
            value.present, lambda: each_form(code, shape, payload, visit), lambda: each_form(code, shape, tag, visit)
        )
    elif isinstance(value, Box):
        OPENERS[Box](code, value, lambda one: each_form(code, shape, one, visit))
    elif isinstance(value, Num) and value.atoms and not isinstance(shape, Scalar):
        each_stray(code, value, shape.tag.atoms if isinstance(shape, Maybe) else frozenset(), holds_text(shape), visit)
    else:
        visit(value)


def _store_form(code: Code, pointer: Operand, shape: Shape, value: Value) -> None:
    if isinstance(shape, Struct) and isinstance(value, Ref):
        code.move(pointer, value.pointer, shape.size)
    elif isinstance(shape, Maybe):
        present = not _belongs_in_tag(code, shape, value)
        code.fill(pointer, size_of(shape))
        code.put(pointer, int(present), I8)
        offset, part = (1 + shape.tag.size, shape.payload) if present else (1, shape.tag)
        store(code, code.at(pointer, offset), part, value)
    elif isinstance(shape, Scalar) and isinstance(value, Seq) and value.cls is str:
        _store_scalar(code, pointer, shape, as_word(code, value, shape.atoms, OUTGROWN))
    elif shape == SINGLE and is_scalar(value):
        code.put(pointer, code.emit(ops.TO_SINGLE, F32, converted(code, as_num(code, value), FLOAT)))
    elif isinstance(shape, Scalar) and is_scalar(value):
        _store_scalar(code, pointer, shape, value)
    elif isinstance(shape, Either):
        _store_option(code, pointer, shape, value)
    elif shape == NEVER or family(shape) is not class_of(value) or isinstance(value, Num):
        code.fail(OUTGROWN)
    elif isinstance(shape, Record):
        _store_record(code, pointer, shape, value)
    elif isinstance(shape, ListOf):
        code.put(pointer, _as_list(code, shape.cell, value).header)
    elif isinstance(shape, Instance) and isinstance(value, Obj):
        code.put(pointer, value.pointer)
    elif isinstance(shape, Inline):
        _store_inline(code, pointer, shape, value)
    elif isinstance(shape, Slice):
        items = view(code, value)
        if items.item != shape.item:
            items = copied(code, shape.cls, shape.item, [value])
        code.put(pointer, items.pointer)
        code.put(code.at(pointer, WORD), items.length)
    else:
        code.fail(OUTGROWN)


def _belongs_in_tag(code: Code, shape: Maybe, value: Value) -> bool:
    if is_text(value):
        return not holds_text(shape)
    if isinstance(value, Const) and is_scalar(value) and not is_integer(value.thing):
        return code.alphabet.number(value.thing) in shape.tag.atoms
    return is_scalar(value)


def _store_option(code: Code, pointer: Operand, shape: Either, value: Value) -> None:
    for number, option in enumerate(shape.options):
        if family(option) is class_of(value):
            code.fill(pointer, size_of(shape))
            code.put(pointer, number, I8)
            store(code, code.at(pointer, 1), option, value)
            return
    code.fail(OUTGROWN)


def _as_list(code: Code, cell: Cell, value: Value) -> Lst:
    if isinstance(value, Lst):
        cell.unite(value.cell)
        return value
    stand_in = new_list(code, cell, value)
    lend(code, stand_in, COPIED)
    return stand_in


def mark_of(code: Code, value: Lst | Obj) -> Operand:
    """The address of a word whose low two bits say whose it is. The rest is the number of the last walk to meet it."""
    return code.at(value.header, 3 * WORD) if isinstance(value, Lst) else value.pointer


def owner_of(code: Code, value: Lst | Obj) -> Operand:
    return code.masked(code.get(mark_of(code, value)), 3)


def lend(code: Code, value: Lst | Obj, owner: int) -> None:
    if isinstance(value, Lst):
        value.cell.lend()
    code.put(mark_of(code, value), owner)


def _store_scalar(code: Code, pointer: Operand, shape: Scalar, value: Value) -> None:
    if class_of(value) is bool and shape.kind in ("int", "mixed") and not shape.blurred:
        code.fail(OUTGROWN)
    operand = as_long(code, value) if shape.kind == "long" else converted(code, as_num(code, value), shape)
    if shape.size < WORD:
        reach = 1 << 8 * shape.size
        code.require(code.test("ult", code.add(operand, reach // 2), reach), OUTGROWN)
        operand = code.resized(operand, integer_of(shape.size))
    code.put(pointer, operand)


def as_long(code: Code, value: Value) -> Operand:
    """The operand of an integer that is known, from here on, to fit 128 bits."""
    if isinstance(value, Const) and is_integer(value.thing):
        code.require(-(1 << 127) <= value.thing < 1 << 127, "an integer past 128 bits")
        return Literal(I128, int(value.thing))
    if isinstance(value, Num) and value.kind == "long":
        code.require(code.negate(value.spilled), "an integer past 128 bits")
        return value.operand
    return code.resized(exact(code, value), I128)


def converted(code: Code, number: Num, shape: Scalar) -> Operand:
    """The operand that stands for `number` in a scalar of another kind."""
    if shape.kind in ("float", "wide"):
        if number.kind == shape.kind:
            return number.operand
        if shape.kind == "float":
            return code.emit(ops.TO_FLOAT, F64, exact(code, number))
        return code.resized(exact(code, number), integer_of(shape.size))
    if number.kind in ("float", "wide"):
        raise Unsupported(f"keeping a {number.kind} where integers belong")
    if number.kind in ("atom", "mixed"):
        return _from_atoms(code, number, shape)
    return _from_integer(code, number, shape)


def _from_integer(code: Code, number: Num, shape: Scalar) -> Operand:
    plain = exact(code, number)
    if shape.kind == "mixed":
        code.require(code.test("sge", code.add(plain, 1 << 62), 0), OVERFLOW)
        return code.add(plain, plain)
    code.require(shape.kind != "atom", OUTGROWN)
    if shape.kind == "bool" and number.kind != "bool":
        code.require(code.test("ult", plain, 2) if number.blurred else False, OUTGROWN)
    return plain


def _from_atoms(code: Code, number: Num, shape: Scalar) -> Operand:
    """By way of the `mixed` form, whose low bit says whether it is an atom."""
    tagged = number.operand
    if number.kind == "atom":
        tagged = code.add(code.add(tagged, tagged), 1)
    for atom in sorted(number.atoms - shape.atoms):
        code.require(code.test("ne", tagged, 2 * atom + 1), OUTGROWN)
    if shape.kind == "mixed":
        return tagged
    code.require(code.test("eq", code.masked(tagged, 1), int(shape.kind == "atom")), OUTGROWN)
    untagged = code.binary(ops.ASHR, tagged, 1)
    if shape.kind == "atom":
        return untagged
    return _from_integer(code, Num("int", untagged, blurred=number.blurred), shape)


def _store_record(code: Code, pointer: Operand, shape: Record, value: Value) -> None:
    fields = fields_of(value)
    if fields is not None and len(fields) != len(shape.fields):
        code.fail(OUTGROWN)
    if fields is None:
        items = view(code, value)
        code.require(code.test("eq", items.length, len(shape.fields)), OUTGROWN)
        fields = tuple(item_at(code, items, index) for index in range(len(shape.fields)))
    for at, part, field in zip(places(code, pointer, shape.fields), shape.fields, fields):
        store(code, at, part, field)


def _store_inline(code: Code, pointer: Operand, shape: Inline, value: Value) -> None:
    length = length_now(code, value)
    code.require(code.test("eq" if shape.fixed else "ule", length, shape.capacity), OUTGROWN)
    if not shape.fixed:
        code.fill(pointer, size_of(shape))
        store(code, pointer, length_of(shape), integer(length))
    count = shape.capacity if shape.fixed else length
    _write(code, code.at(pointer, size_of(length_of(shape))), shape.item, value, count)


def _write(code: Code, pointer: Operand, item: Shape, value: Value, count: Operand) -> None:
    step = size_of(item)
    fields = fields_of(value)
    if fields is not None and len(fields) <= 8:
        for index, field in enumerate(fields):
            store(code, code.at(pointer, index, step), item, field)
        return
    items = replace(view(code, value), cls=tuple)
    if items.item == item and isinstance(count, int):
        code.move(pointer, items.pointer, count * step)
    elif items.item == item and step >= WORD:
        code.move(pointer, items.pointer, code.mul(count, step))
    else:
        code.repeat(count, lambda index: store(code, code.at(pointer, index, step), item, item_at(code, items, index)))


def length_now(code: Code, value: Value) -> Operand:
    fields = fields_of(value)
    return view(code, value).length if fields is None else len(fields)


def item_shape(code: Code, value: Value) -> Shape:
    fields = fields_of(value)
    return view(code, value).item if fields is None else join_all(shape_of(code, field) for field in fields)


def view(code: Code, value: Value) -> Seq:
    """A tuple or list as a run of items in memory, as it stands now."""
    match value:
        case Seq():
            return value
        case Lst(cell, header):
            return Seq(list, cell.shape, code.get(header, PTR), code.get(code.at(header, WORD)))
        case Const(thing) if isinstance(thing, tuple | list) and is_collection(thing):
            item, data = code.tables.packed(thing)
            return Seq(list if isinstance(thing, list) else tuple, item, Data(data), len(thing))
        case Const() | Num() if is_text(value):
            return as_text(code, value)
        case Rec(cls, fields) if issubclass(cls, tuple):
            item = item_shape(code, value)
            pointer = arena.allocate(code, len(fields), size_of(item))
            for index, field in enumerate(fields):
                store(code, code.at(pointer, index, size_of(item)), item, field)
            return Seq(tuple, item, pointer, len(fields))
    raise Unsupported(f"using {described(value)} as a sequence")


def item_at(code: Code, items: Seq, index: Operand) -> Value:
    return load(code, code.at(items.pointer, index, size_of(items.item)), items.item)


def copied(code: Code, cls: type, item: Shape, parts: list[Value], spare: int = 0) -> Seq:
    """New memory that holds the items of each part in turn."""
    lengths = [length_now(code, part) for part in parts]
    starts: list[Operand] = [0]
    for length in lengths:
        starts.append(code.add(starts[-1], length))
    pointer = arena.allocate(code, code.add(starts[-1], spare), size_of(item))
    for part, start, length in zip(parts, starts, lengths):
        _write(code, code.at(pointer, start, size_of(item)), item, part, length)
    return Seq(cls, item, pointer, starts[-1])


def new_list(code: Code, cell: Cell, *parts: Value) -> Lst:
    """The header and the items take one piece of the arena."""
    for part in parts:
        cell.widen(item_shape(code, part))
    step = size_of(cell.shape)
    for_the_header = -(-_HEADER // step) if step else 0  # items
    items = copied(code, list, cell.shape, list(parts), _SPARE + for_the_header)
    room = code.add(items.length, _SPARE)
    place = code.at(items.pointer, room, step) if step else arena.allocate(code, 1, _HEADER)
    header = code.emit(ops.FRESH, PTR, place, detail=_HEADER)
    for field, operand in enumerate((items.pointer, items.length, room, OWN)):
        code.put(code.at(header, field, WORD), operand)
    return Lst(cell, header)
