"""The inputs in which one packed state differs from another, so that a child costs only what its move changed.

It reads the fields that the learner's script reads, but each at a fixed place, and gives rows of weights and not keys.
What a state lacks is zeros, which give no input. So a state's own inputs are its differences from a blank one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import real, signed_at
from zermelo.compiler.ir.operands import wrapped
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import WORD
from zermelo.engine.hashing import mixed
from zermelo.engine.kernel_rules import Spot
from zermelo.engine.program import Compiled
from zermelo.model.contents import Contents
from zermelo.networks.fields import Schema
from zermelo.networks.packed_fields import END_OF_MEMBER, FIELD, FOLD, OPEN, filled, script_lines

_VALUES, _BITS, _MEMBERS = range(3)
_VALUE_ROWS, _MEMBER_ROWS = 32, 256  # a field's; values that are further apart share rows


class Chunk:
    """Whole fields that lie within one word."""

    offset: int
    mask: int


class Field:
    kind: int
    row: int  # its first
    shift: int  # of its lowest bit, in the chunk
    width: int  # in bits
    step: int
    times: float


class FieldMap(NamedTuple):
    chunks: Array[Chunk]
    fields: Array[Field]  # for each byte of each chunk
    blank: Array[Spot]
    rows: int

    @classmethod
    def of(cls, program: Compiled, schema: Schema, contents: Contents, most_rows: int) -> "FieldMap":
        """Fields that would take it past `most_rows` are not read."""
        writer = _MapWriter(most_rows)
        for line in sorted(_fixed_lines(script_lines(program, schema, contents)), key=lambda line: line["offset"]):
            writer.add(line)
        chunks, fields = filled(program, Chunk, writer.chunks), filled(program, Field, writer.fields)
        return cls(chunks, fields, program.array(program.spot, 2), writer.rows)


class _MapWriter:
    """Takes fields in the order of their offsets. One that overlaps the last is left out."""

    def __init__(self, most_rows: int) -> None:
        self.chunks: list[dict[str, Any]] = []
        self.fields: list[dict[str, Any]] = []
        self.rows = 0
        self._most_rows = most_rows
        self._first_rows: dict[Any, int] = {}  # the members of a set share theirs
        self._end = 0  # of the last field

    def add(self, line: dict[str, Any]) -> None:
        offset, size = line["offset"], line["size"]
        owner = line.get("set", offset)
        kind, rows = _kind_and_rows(line)
        # One row more than is needed keeps the same row of each field out of the same set of the cache.
        wanted = 0 if owner in self._first_rows else rows + 1
        if offset < self._end or self.rows + wanted > self._most_rows:
            return

        row = self._first_rows.setdefault(owner, self.rows)
        self.rows += wanted
        self._end = offset + size
        field = {"kind": kind, "row": row, "step": max(line.get("step", 1), 1), "times": line.get("times", 0.0)}
        self._place(field, offset, size)

    def _place(self, field: dict[str, Any], offset: int, size: int) -> None:
        """In the last chunk, or in a new one if it would reach past that one's word."""
        if not self.chunks or offset + size > self.chunks[-1]["offset"] + WORD:
            self.chunks.append({"offset": offset, "mask": 0})
            self.fields += [{}] * WORD
        chunk = self.chunks[-1]
        start = offset - chunk["offset"]
        shift, width = 8 * start, 8 * size
        chunk["mask"] |= wrapped(((1 << width) - 1) << shift)
        for byte in range(start, start + size):
            self.fields[byte - WORD] = field | {"shift": shift, "width": width}


def _kind_and_rows(line: dict[str, Any]) -> tuple[int, int]:
    if "set" in line:
        return _MEMBERS, _MEMBER_ROWS
    if line.get("bits"):
        return _BITS, 8 * line["size"]
    return _VALUES, _VALUE_ROWS


def _fixed_lines(lines: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The script's fields. A member of a set is one field, of its first word, and names its "set"."""
    parts: list[dict[str, Any]] = []
    for line in lines:
        if line["action"] == FIELD:
            yield line
        elif line["action"] == OPEN:
            parts = []
        elif line["action"] == FOLD:
            parts.append(line)
        elif line["action"] == END_OF_MEMBER and parts:
            start, end = parts[0]["offset"], max(part["offset"] + part["size"] for part in parts)
            yield {"offset": start, "size": min(end - start, WORD), "set": ("set", line["number"])}


@kernel
def changes(layout: FieldMap, old: Spot, new: Spot) -> Iterator[tuple[int, float]]:
    """Each row whose weight differs, and by how much. A word must follow each spot."""
    for index in range(len(layout.chunks)):
        chunk = layout.chunks[index]
        before, after = signed_at(old, chunk.offset, WORD), signed_at(new, chunk.offset, WORD)
        left = (before ^ after) & chunk.mask
        while left:
            bit = ((left & -left) - 1 & 0x7FFFFFFFFFFFFFFF).bit_count()
            field = layout.fields[WORD * index + (bit >> 3)]
            if field.kind == _BITS:
                yield field.row + bit - field.shift, real(2 * (after >> bit & 1) - 1)
                left &= left - 1
                continue
            was, now = _value(field, before), _value(field, after)
            if was:
                yield _row(field, was), -1.0
            if now:
                yield _row(field, now), 1.0
            if field.times != 0.0:
                yield field.row + _VALUE_ROWS, _size(field, now) - _size(field, was)
            left &= -2 << (field.shift + field.width - 1 & 63)


@kernel
def _value(field: Field, word: int) -> int:
    return word << (64 - field.shift - field.width & 63) >> (64 - field.width & 63)


@kernel
def _row(field: Field, value: int) -> int:
    if field.kind == _MEMBERS:
        return field.row + mixed((value,)) % _MEMBER_ROWS
    return field.row + (value if field.step == 1 else value // field.step) % _VALUE_ROWS


@kernel
def _size(field: Field, value: int) -> float:
    return min(max(real(value) * field.times, -3.0), 3.0)
