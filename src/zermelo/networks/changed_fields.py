"""The inputs in which one packed state differs from another, so that a child costs only what its move changed.

It reads the fields that the learner's script reads, but each at a fixed place, and gives rows of weights and not keys.
What a state lacks is zeros, which give no input. So a state's own inputs are its differences from a blank one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import real, signed_at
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
        chunks: list[dict[str, Any]] = []
        fields: list[dict[str, Any]] = []
        first_rows: dict[Any, int] = {}
        rows = end = 0
        for line in sorted(_fixed_lines(script_lines(program, schema, contents)), key=lambda line: line["offset"]):
            offset, size, owner = line["offset"], line["size"], line.get("set", line["offset"])
            kind = _MEMBERS if "set" in line else _BITS if line.get("bits") else _VALUES
            # One row more than is needed keeps the same row of each field out of the same set of the cache.
            wanted = (
                0 if owner in first_rows else 1 + {_VALUES: _VALUE_ROWS, _BITS: 8 * size, _MEMBERS: _MEMBER_ROWS}[kind]
            )
            if offset < end or rows + wanted > most_rows:
                continue
            row, rows, end = first_rows.setdefault(owner, rows), rows + wanted, offset + size
            if not chunks or end > chunks[-1]["offset"] + WORD:
                chunks.append({"offset": offset, "mask": 0})
                fields += [{}] * WORD
            start = offset - chunks[-1]["offset"]
            chunks[-1]["mask"] |= _signed((1 << 8 * size) - 1 << 8 * start)
            field = {"kind": kind, "row": row, "shift": 8 * start, "width": 8 * size, "times": line.get("times", 0.0)}
            for byte in range(start, start + size):
                fields[byte - WORD] = field | {"step": max(line.get("step", 1), 1)}
        return cls(filled(program, Chunk, chunks), filled(program, Field, fields), program.array(program.spot, 2), rows)


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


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
