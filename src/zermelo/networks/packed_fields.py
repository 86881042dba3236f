"""Reads a network's inputs straight from a state's bytes, by a script that is written from the state's shape."""

import collections
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import float_of, real, signed_at
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import (
    NEVER,
    WORD,
    Either,
    Inline,
    Maybe,
    Packed,
    Record,
    Scalar,
    Shape,
    Struct,
    Whole,
    length_of,
    rounded,
    size_of,
)
from zermelo.compiler.taking_apart import forgets_order
from zermelo.engine.hashing import stirred
from zermelo.engine.kernel_rules import Spot
from zermelo.engine.program import Compiled
from zermelo.model.contents import Contents, uncompared_names
from zermelo.networks.fields import PLAIN, Schema, field_inputs, path_code
from zermelo.networks.leaves import ANY_KEY, FLOAT_STEPS, MEMBER, NAMED, Place, constant_code
from zermelo.networks.network import Inputs, add_input

FIELD, OPEN, FOLD, _FOLD_CONSTANT, END_OF_MEMBER, _UNLESS_LONGER, _UNLESS_EQUAL = range(7)
_KINDS = {"atom": 1, "mixed": 2, "float": 3}
_ATOM, _MIXED, _FLOAT = _KINDS.values()
_LEVELS = 64


class Line:
    action: int
    offset: int
    size: int
    kind: int
    level: int  # of the dicts and sets that it is inside
    number: int  # a slot, or what to compare or fold
    skip_to: int
    step: int
    bits: int
    middle: float
    times: float


class Script(NamedTuple):
    lines: Array[Line]
    atoms: Ints  # each atom's code
    contexts: Ints  # by level: the code of the keys that lead there

    @classmethod
    def of(cls, program: Compiled, schema: Schema, contents: Contents) -> "Script":
        lines = filled(program, Line, script_lines(program, schema, contents))
        atoms = [constant_code(thing, contents) for thing in list(program.compiler.alphabet.things)]
        return cls(lines, np.array([*atoms, 0], np.int64), np.zeros(_LEVELS, np.int64))


def script_lines(program: Compiled, schema: Schema, contents: Contents) -> list[dict[str, Any]]:
    """Each has some of a `Line`'s fields."""
    shape, offset = program.spot.places["state"][1], 0
    if isinstance(shape, Whole):
        offset, shape = rounded(size_of(shape.key)), shape.value
    if program.layout.totals.by_hand and isinstance(shape, Record):
        shape = shape.fields[0]
    writer = _Writer(schema, contents)
    writer.write(shape, offset, Place())
    return writer.lines


def filled(program: Compiled, described: type, items: list[dict[str, Any]]) -> Any:
    array = program.array(Struct.like(described), len(items))
    for index, item in enumerate(items):
        for name, value in item.items():
            setattr(array[index], name, value)
    return array


class _Writer:
    """A place's `context` is its level here."""

    def __init__(self, schema: Schema, contents: Contents) -> None:
        self.lines: list[dict[str, Any]] = []
        self._pooled, self._treatments, self._contents = schema.pooled, dict(schema.treatments), contents

    def write(self, shape: Shape, offset: int, place: Place, folding: bool = False) -> None:
        """With `folding`, the values go into the code of a key or member, and give no inputs of their own."""
        match shape:
            case Scalar(size=size) if size > WORD:
                self._scalar(Scalar("int"), offset, place, folding)
                self._scalar(Scalar("int"), offset + WORD, place.into("high"), folding)
            case Scalar():
                self._scalar(shape, offset, place, folding)
            case Record() | Inline():
                is_pooled = place.general in self._pooled and not folding
                for index, (part, at) in enumerate(self._items(shape, offset)):
                    if is_pooled:
                        self._member(part, at, place)
                    else:
                        self.write(part, at, place.into(index), folding)
            case Maybe(tag, payload):
                self._one_of([(tag, offset + 1), (payload, offset + 1 + tag.size)], offset, place, folding)
            case Either(options):
                self._one_of([(option, offset + 1) for option in options], offset, place, folding)
            case Packed():
                self._packed(shape, offset, place, folding)

    def _scalar(self, shape: Scalar, offset: int, place: Place, folding: bool) -> None:
        line = {"offset": offset, "size": shape.size, "kind": _KINDS.get(shape.kind, 0), "level": place.context}
        if folding:
            self.lines.append(line | {"action": FOLD})
        else:
            treatment = self._treatments.get(place.exact, PLAIN)._asdict()
            self.lines.append(line | treatment | {"action": FIELD, "number": path_code(place.general)})

    def _items(self, shape: Shape, offset: int) -> Any:
        """Each item's shape and offset. Lines that are written meanwhile are skipped where the item is not there."""
        if isinstance(shape, Record):
            for field in shape.fields:
                yield field, offset
                offset += size_of(field)
        elif isinstance(shape, Inline) and shape.item != NEVER:
            head, guards = size_of(length_of(shape)), []
            for index in range(shape.capacity):
                if not shape.fixed:
                    guards.append({"action": _UNLESS_LONGER, "offset": offset, "size": head, "number": index})
                    self.lines.append(guards[-1])
                yield shape.item, offset + head + index * size_of(shape.item)
            for guard in guards:
                guard["skip_to"] = len(self.lines)

    def _one_of(self, options: list[tuple[Shape, int]], offset: int, place: Place, folding: bool) -> None:
        for number, (option, at) in enumerate(options):
            guard = {"action": _UNLESS_EQUAL, "offset": offset, "size": 1, "number": number}
            self.lines.append(guard)
            self.write(option, at, place, folding)
            guard["skip_to"] = len(self.lines)

    def _opened(self, place: Place) -> Place:
        self.lines.append({"action": OPEN, "level": place.context + 1})
        return place._replace(context=place.context + 1)

    def _member(self, shape: Shape, offset: int, place: Place) -> None:
        inside = self._opened(place).into(MEMBER)
        self.write(shape, offset, inside, folding=True)
        self.lines.append({"action": END_OF_MEMBER, "level": inside.context, "number": path_code(inside.general)})

    def _packed(self, shape: Packed, offset: int, place: Place, folding: bool) -> None:
        parts = shape.parts
        first = parts.fields[0] if isinstance(parts, Record) and parts.fields else NEVER
        if shape.names is not None and not issubclass(shape.cls, dict):
            for (part, at), name in zip(self._items(parts, offset), shape.names):
                if name not in uncompared_names(shape.cls):
                    self.write(part, at, place.into(name), folding)
        elif issubclass(shape.cls, dict) and not folding:
            self._dict(first, shape.names, offset, place)
        elif forgets_order(shape.cls) and not folding:
            for item, at in self._items(first, offset):
                self._member(item.fields[0], at, place)
        else:
            is_a_row = issubclass(shape.cls, collections.deque | bytes | bytearray)
            self.write(first if is_a_row else parts, offset, place, folding)

    def _dict(self, items: Shape, names: Any, offset: int, place: Place) -> None:
        for index, (item, at) in enumerate(self._items(items, offset)):
            inside = self._opened(place).into(ANY_KEY)
            if names is None:
                key, value = item.fields
                self.write(key, at, inside, folding=True)
                self.write(value, at + size_of(key), inside._replace(exact=inside.general))
            else:
                code = constant_code(names[index].text, self._contents)
                self.lines.append({"action": _FOLD_CONSTANT, "level": inside.context, "number": code})
                self.write(item, at, inside._replace(exact=(*place.exact, names[index].text)))


@kernel
def read_packed(script: Script, spot: Spot, inputs: Inputs) -> None:
    at, last_member, rank = 0, 0, 0
    while at < len(script.lines):
        line = script.lines[at]
        at += 1
        if line.action == FIELD:
            value, slot = _value(script, line, spot), line.number ^ script.contexts[line.level]
            step, size, bits = line.step, (real(value) - line.middle) * line.times, line.bits
            if value >> 32 == NAMED >> 32:
                step, size, bits = 1, 0.0, 0
            for key, weight in field_inputs(slot, value, step, size, bits):
                add_input(inputs, key, weight)
        elif line.action == _UNLESS_LONGER:
            at = at if signed_at(spot, line.offset, line.size) > line.number else line.skip_to
        elif line.action == _UNLESS_EQUAL:
            at = at if signed_at(spot, line.offset, 1) == line.number else line.skip_to
        elif line.action == OPEN:
            script.contexts[line.level] = stirred(script.contexts[line.level - 1], 0)
        elif line.action == END_OF_MEMBER:
            slot = line.number ^ script.contexts[line.level]
            last_member, rank = slot, rank + 1 if slot == last_member else 1
            for key, weight in field_inputs(slot, rank, 1, 0.0, 0):
                add_input(inputs, key, weight)
        else:
            value = _value(script, line, spot) if line.action == FOLD else line.number
            script.contexts[line.level] = stirred(script.contexts[line.level], value)


@kernel
def _value(script: Script, line: Line, spot: Spot) -> Any:
    value = signed_at(spot, line.offset, line.size)
    if line.kind == _ATOM:
        return script.atoms[value]
    if line.kind == _MIXED:
        return script.atoms[value >> 1] if value & 1 else value >> 1
    if line.kind == _FLOAT:
        return int(min(max(float_of(value) * FLOAT_STEPS, -1e15), 1e15))
    return value
