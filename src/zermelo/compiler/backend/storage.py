"""Moves values into and out of memory, converting them to the shape that is there."""

from zermelo.compiler.backend.code import Code, literal
from zermelo.compiler.classes import is_collection
from zermelo.compiler.frontend.values import (
    Const,
    Lst,
    Num,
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
    shape_of,
    unreachable,
)
from zermelo.compiler.shapes import (
    NEVER,
    WORD,
    Cell,
    Inline,
    ListOf,
    Maybe,
    Record,
    Scalar,
    Shape,
    Slice,
    Struct,
    Unsupported,
    join,
    join_all,
    length_of,
    size_of,
)

OUTGROWN = "a state or move of a new shape"


def load(code: Code, pointer: str, shape: Shape) -> Value:
    match shape:
        case Scalar(kind="float"):
            return Num("float", code.get(pointer, "double"))
        case Scalar(kind, size, atoms):
            raw = code.get(pointer, f"i{8 * size}")
            if kind == "bool":
                return Num(kind, code.op(f"icmp ne i{8 * size} {raw}, 0"))
            return Num(
                kind, code.op(f"sext i{8 * size} {raw} to i64") if size < WORD else raw, atoms, size=max(size, WORD)
            )
        case Record(cls, fields):
            return Rec(cls, tuple(load(code, at, field) for at, field in zip(_places(code, pointer, fields), fields)))
        case Inline(cls, item, capacity, fixed):
            length = str(capacity) if fixed else exact(code, load(code, pointer, length_of(shape)))
            return Seq(cls, item, code.at(pointer, size_of(length_of(shape))), length)
        case Slice(cls, item):
            return Seq(cls, item, code.get(pointer, "ptr"), code.get(code.at(pointer, WORD)))
        case ListOf(cell):
            return Lst(cell, code.get(pointer, "ptr"))
        case Maybe(tag, payload):
            present = code.op(f"icmp ne i8 {code.get(pointer, 'i8')}, 0")
            scalar = as_num(code, load(code, code.at(pointer, 1), tag))
            return Opt(present, scalar, load(code, code.at(pointer, 1 + tag.size), payload))
        case Struct():
            return Ref(shape, pointer)
    raise unreachable(code)


def _places(code: Code, pointer: str, fields: tuple[Shape, ...]) -> list[str]:
    return [code.at(pointer, sum(map(size_of, fields[:index]))) for index in range(len(fields))]


def store(code: Code, pointer: str, shape: Shape, value: Value) -> None:
    """Write every byte of the shape, so that equal values are equal bytes. A value that does not fit faults."""
    if isinstance(value, Opt):
        code.when(value.present, lambda: store(code, pointer, shape, value.payload))
        code.when(code.negate(value.present), lambda: store(code, pointer, shape, value.tag))
    elif isinstance(shape, Struct) and isinstance(value, Ref):
        code.llvm(
            "memmove.p0.p0.i64", "void", f"ptr {pointer}", f"ptr {value.pointer}", f"i64 {shape.size}", "i1 false"
        )
    elif isinstance(shape, Maybe):
        _clear(code, pointer, size_of(shape))
        code.put(pointer, "0" if is_scalar(value) else "1", "i8")
        offset, part = (1, shape.tag) if is_scalar(value) else (1 + shape.tag.size, shape.payload)
        store(code, code.at(pointer, offset), part, value)
    elif shape == NEVER or isinstance(shape, Scalar) != is_scalar(value):
        code.fail(OUTGROWN)
    elif isinstance(shape, Scalar):
        _store_scalar(code, pointer, shape, value)
    elif isinstance(shape, Record):
        _store_record(code, pointer, shape, value)
    elif isinstance(shape, ListOf):
        if isinstance(value, Lst):
            join(shape, ListOf(value.cell))
        code.put(pointer, (value if isinstance(value, Lst) else new_list(code, shape.cell, value)).header, "ptr")
    elif not isinstance(shape, Inline | Slice) or class_of(value) is not shape.cls:
        code.fail(OUTGROWN)
    elif isinstance(shape, Inline):
        _store_inline(code, pointer, shape, value)
    else:
        items = view(code, value)
        items = items if items.item == shape.item else copied(code, shape.cls, shape.item, [value])
        code.put(pointer, items.pointer, "ptr")
        code.put(code.at(pointer, WORD), items.length)


def _clear(code: Code, pointer: str, size: int) -> None:
    code.llvm("memset.p0.i64", "void", f"ptr {pointer}", "i8 0", f"i64 {size}", "i1 false")


def _store_scalar(code: Code, pointer: str, shape: Scalar, value: Value) -> None:
    operand = converted(code, as_num(code, value), shape)
    kind = "double" if shape.kind == "float" else f"i{8 * shape.size}"
    if shape.size < WORD:
        reach = 1 << 8 * shape.size
        code.require(code.test("ult", code.add(operand, reach // 2), reach), OUTGROWN)
        operand = code.op(f"trunc i64 {operand} to {kind}")
    code.put(pointer, operand, kind)


def converted(code: Code, number: Num, shape: Scalar) -> str:
    """The operand that stands for `number` in a scalar of another kind."""
    if shape.kind in ("float", "wide"):
        if number.kind == shape.kind:
            return number.operand
        cast = "sitofp i64 {} to double" if shape.kind == "float" else f"sext i64 {{}} to i{8 * shape.size}"
        return code.op(cast.format(exact(code, number)))
    if number.kind in ("float", "wide"):
        raise Unsupported(f"keeping a {number.kind} where integers belong")
    tagged = number.operand
    if number.kind in ("bool", "int"):
        plain = exact(code, number)
        if shape.kind == "mixed":
            code.require(code.test("sge", code.add(plain, 1 << 62), 0), "an integer past 64 bits")
            return code.add(plain, plain)
        code.require("false" if shape.kind == "atom" else "true", OUTGROWN)
        if shape.kind == "bool" and number.kind == "int":
            code.require(code.test("ult", plain, 2), OUTGROWN)
        return plain
    if number.kind == "atom":
        tagged = code.add(code.add(tagged, tagged), 1)
    for atom in sorted(number.atoms - shape.atoms):
        code.require(code.test("ne", tagged, 2 * atom + 1), OUTGROWN)
    if shape.kind == "mixed":
        return tagged
    code.require(code.test("eq", code.op(f"and i64 {tagged}, 1"), int(shape.kind == "atom")), OUTGROWN)
    untagged = code.op(f"ashr i64 {tagged}, 1")
    return untagged if shape.kind == "atom" else converted(code, Num("int", untagged), shape)


def _store_record(code: Code, pointer: str, shape: Record, value: Value) -> None:
    fields = fields_of(value)
    if class_of(value) is not shape.cls or (fields is not None and len(fields) != len(shape.fields)):
        code.fail(OUTGROWN)
    if fields is None:
        items = view(code, value)
        code.require(code.test("eq", items.length, len(shape.fields)), OUTGROWN)
        fields = tuple(item_at(code, items, str(index)) for index in range(len(shape.fields)))
    for at, part, field in zip(_places(code, pointer, shape.fields), shape.fields, fields):
        store(code, at, part, field)


def _store_inline(code: Code, pointer: str, shape: Inline, value: Value) -> None:
    length = length_now(code, value)
    code.require(code.test("eq" if shape.fixed else "ule", length, shape.capacity), OUTGROWN)
    if not shape.fixed:
        _clear(code, pointer, size_of(shape))
        store(code, pointer, length_of(shape), integer(length))
    count = str(shape.capacity) if shape.fixed else length
    _write(code, code.at(pointer, size_of(length_of(shape))), shape.item, value, count)


def _write(code: Code, pointer: str, item: Shape, value: Value, count: str) -> None:
    step = size_of(item)
    fields = fields_of(value)
    if fields is not None and len(fields) <= 8:
        for index, field in enumerate(fields):
            store(code, code.at(pointer, index, step), item, field)
        return
    items = view(code, value)
    if items.item == item and literal(count) is not None:
        size = f"i64 {int(count) * step}"
        code.llvm("memmove.p0.p0.i64", "void", f"ptr {pointer}", f"ptr {items.pointer}", size, "i1 false")
    else:
        code.repeat(count, lambda index: store(code, code.at(pointer, index, step), item, item_at(code, items, index)))


def length_now(code: Code, value: Value) -> str:
    fields = fields_of(value)
    return view(code, value).length if fields is None else str(len(fields))


def item_shape(code: Code, value: Value) -> Shape:
    fields = fields_of(value)
    return view(code, value).item if fields is None else join_all(shape_of(code, field) for field in fields)


def view(code: Code, value: Value) -> Seq:
    """A tuple or list as a run of items in memory, as it stands now."""
    match value:
        case Seq():
            return value
        case Lst(cell, header):
            return Seq(list, cell.shape, code.get(header, "ptr"), code.get(code.at(header, WORD)))
        case Const(thing) if isinstance(thing, tuple | list) and is_collection(thing):
            item, data = code.tables.packed(thing)
            return Seq(list if isinstance(thing, list) else tuple, item, code.constant(data), str(len(thing)))
        case Rec(cls, fields) if issubclass(cls, tuple):
            item = item_shape(code, value)
            pointer = code.allocate(str(len(fields)), size_of(item))
            for index, field in enumerate(fields):
                store(code, code.at(pointer, index, size_of(item)), item, field)
            return Seq(tuple, item, pointer, str(len(fields)))
    raise Unsupported(f"using {described(value)} as a sequence")


def item_at(code: Code, items: Seq, index: str) -> Value:
    return load(code, code.at(items.pointer, index, size_of(items.item)), items.item)


def copied(code: Code, cls: type, item: Shape, parts: list[Value], spare: int = 0) -> Seq:
    """New memory that holds the items of each part in turn."""
    lengths = [length_now(code, part) for part in parts]
    starts = ["0"]
    for length in lengths:
        starts.append(code.add(starts[-1], length))
    pointer = code.allocate(code.add(starts[-1], spare), size_of(item))
    for part, start, length in zip(parts, starts, lengths):
        _write(code, code.at(pointer, start, size_of(item)), item, part, length)
    return Seq(cls, item, pointer, starts[-1])


def new_list(code: Code, cell: Cell, *parts: Value) -> Lst:
    for part in parts:
        cell.widen(item_shape(code, part))
    header = code.allocate("3", WORD)
    refill(code, Lst(cell, header), list(parts), 16)
    return Lst(cell, header)


def refill(code: Code, target: Lst, parts: list[Value], spare: int) -> None:
    items = copied(code, list, target.cell.shape, parts, spare)
    code.put(target.header, items.pointer, "ptr")
    code.put(code.at(target.header, WORD), items.length)
    code.put(code.at(target.header, 2 * WORD), code.add(items.length, spare))
