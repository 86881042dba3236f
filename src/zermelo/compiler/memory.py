"""Python's view of the memory that kernels work on."""

import contextlib
import ctypes
import mmap
import struct
from collections import defaultdict
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from zermelo.compiler.alphabet import Alphabet
from zermelo.compiler.classes import is_integer
from zermelo.compiler.constant_shapes import parts_of, record_of
from zermelo.compiler.joins import holds_text
from zermelo.compiler.shapes import (
    INT,
    NEVER,
    WORD,
    Bag,
    Dropped,
    Either,
    Inline,
    Maybe,
    Number,
    Packed,
    Record,
    Scalar,
    Shape,
    Struct,
    Tally,
    Unsupported,
    Whole,
    family,
    length_of,
    rounded,
    size_of,
)
from zermelo.model.contents import bare
from zermelo.model.limits import REFUSED, Exhausted

_HUGE_PAGE = 2 << 20
_LARGE, _HEADROOM = 8 << 20, 128 << 20
_PRIVATE = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
_WORD = struct.Struct("q")


def encode(thing: Any, shape: Shape, alphabet: Alphabet) -> bytes:
    """The bytes of `thing`, which `shape` must be wide enough for. Equal things give equal bytes."""
    match shape:
        case Whole(value, key):
            first = b"" if key == NEVER else encode(bare(thing), key, alphabet)
            return first.ljust(rounded(len(first)), b"\0") + encode(bare(thing), value, alphabet)
        case Number(either):
            from zermelo.compiler.runtime.floats import whole_if_possible

            return encode(whole_if_possible(thing) if type(thing) in (float, Fraction) else thing, either, alphabet)
        case Tally(scale=scale):
            return int(thing * scale).to_bytes(WORD, "little", signed=True)
        case Dropped():
            return b"\0"
        case Packed() | Bag():
            return _encode_packed(thing, shape, alphabet)
        case Either(options):
            number = [family(option) for option in options].index(type(thing))
            return (bytes([number]) + encode(thing, options[number], alphabet)).ljust(size_of(shape), b"\0")
        case Scalar(kind="int" | "long", size=size):
            return int(thing).to_bytes(size, "little", signed=True)
        case Scalar(kind="float"):
            return struct.pack("d", thing)
        case Scalar(kind=kind, size=size):
            return _code_of(thing, kind, alphabet).to_bytes(size, "little", signed=True)
        case Maybe() if is_tag(thing, shape, alphabet):
            return (b"\0" + encode(thing, shape.tag, alphabet)).ljust(size_of(shape), b"\0")
        case Maybe():
            return b"\1" + bytes(shape.tag.size) + encode(thing, shape.payload, alphabet)
        case Record():
            return b"".join(encode(part, field, alphabet) for part, field in zip(parts_of(thing) or (), shape.fields))
        case Inline():
            items = map(ord, thing) if shape.cls is str else thing
            return _row([encode(item, shape.item, alphabet) for item in items], shape, alphabet)
    raise Unsupported(f"a constant such as {thing!r}")


def _code_of(thing: Any, kind: str, alphabet: Alphabet) -> int:
    if is_integer(thing):
        return 2 * thing if kind == "mixed" else int(thing)
    atom = alphabet.number(thing)
    return 2 * atom + 1 if kind == "mixed" else atom


def is_tag(thing: Any, shape: Maybe, alphabet: Alphabet) -> bool:
    if type(thing) is str:
        return not holds_text(shape)
    return is_integer(thing) or (parts_of(thing) is None and alphabet.find(thing) in shape.tag.atoms)


def _row(items: list[bytes], shape: Inline, alphabet: Alphabet) -> bytes:
    length = b"" if shape.fixed else encode(len(items), length_of(shape), alphabet)
    return (length + b"".join(items)).ljust(size_of(shape), b"\0")


def _encode_packed(thing: Any, shape: Packed | Bag, alphabet: Alphabet) -> bytes:
    from zermelo.compiler.taking_apart import members_of, parts_for  # the models use constants, which are encoded here

    if type(thing) is not shape.cls:
        raise TypeError(type(thing))
    if isinstance(shape, Packed):
        return encode(parts_for(thing, shape.names), shape.parts, alphabet)
    members = [encode(member, shape.items.item, alphabet) for member in members_of(thing)]
    return _row(sorted(members, key=lambda data: data[::-1]), shape.items, alphabet)


def decode(data: bytes, shape: Shape, alphabet: Alphabet) -> Any:
    match shape:
        case Whole(value, key):
            return decode(data[rounded(size_of(key)) :], value, alphabet)
        case Packed():
            from zermelo.compiler.taking_apart import put_together

            return put_together(shape, decode(data, shape.parts, alphabet))
        case Tally(scale=scale):
            amount = decode(data, INT, alphabet)
            return amount if scale == 1 else Fraction(amount, scale)
        case Either(options):
            return decode(data[1:], options[data[0]], alphabet)
        case Scalar(kind="float"):
            return struct.unpack_from("d", data)[0]
        case Scalar(kind=kind, size=size):
            code = int.from_bytes(data[:size], "little", signed=True)
            if kind == "mixed":
                return alphabet.things[code >> 1] if code & 1 else code >> 1
            if kind == "atom":
                return alphabet.things[code]
            return bool(code) if kind == "bool" else code
        case Maybe():
            if data[0]:
                return decode(data[1 + shape.tag.size :], shape.payload, alphabet)
            return decode(data[1:], shape.tag, alphabet)
        case Record():
            parts = []
            for field in shape.fields:
                parts.append(decode(data, field, alphabet))
                data = data[size_of(field) :]
            return record_of(shape.cls, parts)
        case Inline():
            length = shape.capacity if shape.fixed else decode(data, length_of(shape), alphabet)
            start, step = size_of(length_of(shape)), size_of(shape.item)
            items = (data[start + index * step : start + (index + 1) * step] for index in range(length))
            things = (decode(item, shape.item, alphabet) for item in items)
            return "".join(map(chr, things)) if shape.cls is str else shape.cls(things)
    return None


def _mapped(size: int) -> mmap.mmap:
    """A large block is taken only if it leaves some room, since LLVM and the BLAS abort when they are refused."""
    try:
        if size >= _LARGE:
            mmap.mmap(-1, size + _HEADROOM, **_PRIVATE).close()
        return mmap.mmap(-1, max(1, size), **_PRIVATE)
    except (OSError, OverflowError):
        raise Exhausted(REFUSED) from None


class Buffer:
    """An array of one shape, which starts as zeros.

    Windows, and a cap on address space, charge for pages that are never touched, so start it small and let it grow.
    """

    def __init__(self, shape: Shape, length: int, alphabet: Alphabet | None = None, shared: bool = False) -> None:
        self.shape, self.shared = shape, shared
        self.alphabet = alphabet or Alphabet()
        self.step = size_of(shape)
        self._adopt(_mapped(self.step * length), length)

    def _adopt(self, data: mmap.mmap, length: int) -> None:
        self.data, self.length = data, length
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(data))

    def grow(self, length: int, used: int | None = None) -> None:
        """Keep the first `used` items, or all. The array moves, so any view of it or `Ready` has to be made again."""
        if length <= self.length:
            return
        data = _mapped(self.step * length)
        kept = self.length if used is None else min(used, self.length)
        chunk = 1 + _LARGE // max(self.step, 1)
        with memoryview(self.data) as old:
            for first in range(0, kept, chunk):  # the old pages go as the new ones fill
                last = min(first + chunk, kept)
                data[first * self.step : last * self.step] = old[first * self.step : last * self.step]
                self.release(0, last)
        self._adopt(data, length)

    def numbers(self) -> Any:
        """A NumPy view of an array of integers."""
        import numpy as np

        return np.frombuffer(self.data, f"i{self.step}", self.length)

    def scattered(self) -> "Buffer":
        """Ask for huge pages, which random access all over a large array needs to be fast."""
        if len(self.data) >= _HUGE_PAGE:
            with contextlib.suppress(AttributeError, OSError):
                self.data.madvise(mmap.MADV_HUGEPAGE)
        return self

    def release(self, start: int, stop: int) -> None:
        """Give the pages of these items back, where the system can. What they hold afterwards is not defined."""
        first = rounded(start * self.step, mmap.PAGESIZE)
        last = stop * self.step // mmap.PAGESIZE * mmap.PAGESIZE
        if first < last and hasattr(mmap, "MADV_DONTNEED"):
            self.data.madvise(mmap.MADV_DONTNEED, first, last - first)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Any:
        return self.read(index * self.step, self.shape)

    def __setitem__(self, index: int, thing: Any) -> None:
        self.write(index * self.step, self.shape, thing)

    def read(self, offset: int, shape: Shape) -> Any:
        if isinstance(shape, Struct):
            return _Fields(self, offset, shape)
        return decode(self.data[offset : offset + size_of(shape)], shape, self.alphabet)

    def write(self, offset: int, shape: Shape, thing: Any) -> None:
        data = encode(thing, shape, self.alphabet)
        self.data[offset : offset + len(data)] = data


def integers(size: int, count: int) -> Any:
    """A buffer of integers of `size` bytes."""
    return Buffer(Scalar("int", size), count)


class _Fields:
    """One struct of a buffer, read and written by attribute as a kernel does."""

    def __init__(self, buffer: Buffer, offset: int, shape: Struct) -> None:
        vars(self)["_at"] = buffer, offset, shape

    def __getattr__(self, name: str) -> Any:
        buffer, base, whole = self._at
        offset, shape = whole.places[name]
        return _WORD.unpack_from(buffer.data, base + offset)[0] if shape is INT else buffer.read(base + offset, shape)

    def __setattr__(self, name: str, thing: Any) -> None:
        buffer, base, whole = self._at
        offset, shape = whole.places[name]
        if shape is INT:
            _WORD.pack_into(buffer.data, base + offset, thing)
        else:
            buffer.write(base + offset, shape, thing)


class Sparse(defaultdict[int, Any]):
    """What stands in for a `Buffer` when a kernel runs in the interpreter: it holds any Python object."""

    def __init__(self, shape: Shape, length: int) -> None:
        super().__init__(lambda: _zero(shape))
        self.length = length

    def __len__(self) -> int:
        return self.length

    def grow(self, length: int, used: int | None = None) -> None:
        self.length = max(self.length, length)


def _zero(shape: Shape) -> Any:
    return SimpleNamespace(**{name: _zero(part) for name, part in shape.fields}) if isinstance(shape, Struct) else 0
