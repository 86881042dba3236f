"""Values of the shape `ANY`. Each class that is ever boxed is a kind, and has one shape for all its boxes."""

from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any

from zermelo.compiler.classes import field_names
from zermelo.compiler.frontend.values import (
    ATOM_KIND,
    BOOL_KIND,
    INT_KIND,
    Box,
    Num,
    Opt,
    Value,
    as_num,
    exact,
    is_scalar,
    shape_of,
)
from zermelo.compiler.ir.operands import I64, PTR, Label, Operand
from zermelo.compiler.joins import Cell
from zermelo.compiler.lowering import arena
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import LOADERS, OPENERS, STORERS, load, store
from zermelo.compiler.lowering.words import switch_atoms
from zermelo.compiler.shapes import ANY, LONG, NEVER, WORD, Boxed, Record, Scalar, Shape, Slice, family, size_of

_BARE = {"int": INT_KIND, "bool": BOOL_KIND, "atom": ATOM_KIND}


def _kind(code: Code, name: Hashable) -> tuple[int, Cell]:
    number = _BARE[name] if isinstance(name, str) else len(_BARE) + code.inference.number("kinds", name)
    return number, code.cell(("kind", name))


def _for_all(shape: Shape) -> Shape:
    """What is boxed may hold boxes, so the parts of a tuple or record are boxed too."""
    if family(shape) is tuple:
        return Slice(tuple, ANY)
    if isinstance(shape, Record) and (shape.cls is MethodType or field_names(shape.cls) is not None):
        return Record(shape.cls, (ANY,) * len(shape.fields))
    return shape


def _store(code: Code, pointer: Operand, _: Boxed, value: Value) -> None:
    def write(one: Value) -> None:
        _store(code, pointer, ANY, one)

    if isinstance(value, Opt):
        code.fork(value.present, lambda: write(value.payload), lambda: write(value.tag))
    elif isinstance(value, Num) and value.kind == "mixed":
        switch_atoms(code, value, [sorted(value.atoms)] if value.atoms else [], write, write)
    else:
        box = value if isinstance(value, Box) else _boxed(code, value)
        code.put(pointer, box.kind)
        code.put(code.at(pointer, WORD), box.word)


def _boxed(code: Code, value: Value) -> Box:
    shape = _for_all(shape_of(code, value))
    bare = is_scalar(value) and shape != LONG
    number, cell = _kind(code, shape.kind if isinstance(shape, Scalar) and bare else family(shape))
    cell.widen(shape)
    if bare:
        return Box(number, as_num(code, value).operand if number == ATOM_KIND else exact(code, value))

    size = size_of(cell.shape)
    if size <= WORD:
        slot = code.counter()
        store(code, slot, cell.shape, value)
        return Box(number, code.get(slot))
    place = arena.allocate(code, 1, size)
    store(code, place, cell.shape, value)
    return Box(number, code.reinterpreted(place, I64))


def each_kind(code: Code, box: Box, visit: Callable[[Value], object]) -> None:
    """Emit `visit` for each kind that a box may have."""
    kinds = [_kind(code, name) for name in (*_BARE, *code.inference.listed("kinds"))]
    shapes = {number: cell.shape for number, cell in kinds if cell.shape != NEVER}
    labels = {number: Label() for number in shapes}
    other, done = Label(), Label()
    code.switch(box.kind, labels, other)
    for number, label in labels.items():
        code.start(label)
        code.run(lambda: visit(_opened(code, box, number, shapes[number])))  # noqa: B023 - called at once
        code.jump(done)
    code.never(other)
    code.resume(done)


def _opened(code: Code, box: Box, number: int, shape: Any) -> Value:
    if number == BOOL_KIND:
        return Num("bool", code.test("ne", box.word, 0))
    if number < len(_BARE):
        return Num(shape.kind, box.word, shape.atoms, blurred=shape.blurred)
    place = code.counter(box.word) if size_of(shape) <= WORD else code.reinterpreted(box.word, PTR)
    return load(code, place, shape)


def _load(code: Code, pointer: Operand, _: Boxed) -> Box:
    return Box(code.get(pointer), code.get(code.at(pointer, WORD)))


LOADERS[Boxed] = _load
STORERS[Boxed] = _store
OPENERS[Box] = each_kind
