"""Constant dicts, sets, floats and the like, as their models have them. Their lists are views, which cannot change."""

import struct
from typing import Any

from zermelo.compiler.classes import model_fields
from zermelo.compiler.frontend.values import Const, Num, Rec, Seq, Value, lift
from zermelo.compiler.ir.operands import Data, Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import load, view
from zermelo.compiler.lowering.words import as_text
from zermelo.compiler.marks import MODELS
from zermelo.compiler.shapes import FLOAT, INT, WORD, Unsupported, size_of


class Hashed(list[int]):
    """Integers that depend on hashes, and so differ from one process to the next."""


def thawed(code: Code, value: Value) -> Value:
    """Any other value is given back as it is."""
    if not isinstance(value, Const) or not model_fields(cls := type(value.thing)):
        return value
    if cls is float:
        return Rec(float, (lift(_number(value.thing), floats=True),))
    fields = code.tables.derived("fields", (value.thing,), lambda: MODELS[cls]._fields_of(value.thing))  # type: ignore[attr-defined]
    return Rec(cls, tuple(_field(code, field) for field in fields))


def _number(thing: float) -> float:
    if thing != thing:
        raise Unsupported("a float that is not a number")
    return thing


def _field(code: Code, field: Any) -> Value:
    if isinstance(field, Hashed):
        return Seq(list, INT, _linked(field), len(field))
    return thawed(code, Const(field)) if type(field) is float else Const(field)


def _linked(numbers: list[int]) -> Operand:
    return Data(struct.pack(f"{len(numbers)}q", *numbers), linked=True)


def thawed_atoms(code: Code, value: Num) -> Value:
    """One of several constants of one class."""
    atoms = sorted(value.atoms)
    things = tuple(code.alphabet.things[atom] for atom in atoms)
    cls = type(things[0])
    if cls is str:
        return as_text(code, value)
    places = {atom: place for place, atom in enumerate(atoms)}
    table = struct.pack(f"{atoms[-1] + 1}q", *(places.get(atom, 0) for atom in range(atoms[-1] + 1)))
    place = code.get(code.at(Data(table), value.operand, WORD))
    if cls is float:
        numbers = Data(struct.pack(f"{len(things)}d", *map(_number, things)))
        return Rec(float, (load(code, code.at(numbers, place, WORD), FLOAT),))
    columns = code.tables.derived("columns", things, lambda: tuple(zip(*map(MODELS[cls]._fields_of, things))))  # type: ignore[attr-defined]
    return Rec(cls, tuple(_from_column(code, column, place) for column in columns))


def _from_column(code: Code, column: tuple[Any, ...], place: Operand) -> Value:
    if not isinstance(column[0], Hashed):
        rows = view(code, Const(column))
        return load(code, code.at(rows.pointer, place, size_of(rows.item)), rows.item)
    step = 1 + max(map(len, column))
    numbers: list[int] = []
    for row in column:  # its length, its numbers, and zeros to fill the step
        numbers += [len(row), *row] + [0] * (step - 1 - len(row))
    start = code.at(_linked(numbers), place, step * WORD)
    return Seq(list, INT, code.at(start, WORD), code.get(start))
