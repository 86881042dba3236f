"""A saved solution: a zip archive of a header, an index, and blocks of positions in the order of their keys.

The header is JSON. The index has each block's first key. A block is one Zstandard frame with a checksum: the length of
its JSON description, that description, then the keys and each column, as planes of bytes. A key's words are stored
less those of the key before.

A strategy for hidden information has no index and no blocks. Its header names some arrays, and each is one such frame.
"""

import contextlib
import dataclasses
import functools
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from zermelo.formats.files import whole_or_not_at_all
from zermelo.model.errors import InputError
from zermelo.model.numbers import written

FORMAT = 1
_KIND = "zermelo solution"
_HEADER, _INDEX = "zermelo.json", "index"
_LEVEL = 3
_MOST_BYTES = 1 << 30  # in one part, unpacked
_DAMAGE = (
    zipfile.BadZipFile,
    zstandard.ZstdError,
    zlib.error,
    ValueError,
    LookupError,
    EOFError,
    TypeError,
    RuntimeError,
)

Block = tuple[Any, dict[str, Any]]  # rows of 64-bit words, the highest first; and columns


def require_replaceable(path: Path) -> None:
    """A slip such as `--save rules.py` must not cost anyone a file."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        if (start := file.read(100)) and _HEADER.encode() not in start:
            raise InputError(f"{path} is there already, and is not a saved solution. Give --save another name.")


def write_solution(path: Path, header: dict[str, Any], blocks: Iterable[Block]) -> None:
    packer, firsts = zstandard.ZstdCompressor(_LEVEL, write_checksum=True), list[bytes]()
    with whole_or_not_at_all(path) as file, zipfile.ZipFile(file, "w") as archive:
        text = json.dumps({"kind": _KIND, "format": FORMAT, **header})
        archive.writestr(zipfile.ZipInfo(_HEADER), text, zipfile.ZIP_DEFLATED)
        for keys, columns in blocks:
            archive.writestr(zipfile.ZipInfo(str(len(firsts))), _packed(packer, keys, columns))
            firsts.append(keys[0].astype(">u8").tobytes())
        archive.writestr(zipfile.ZipInfo(_INDEX), b"".join(firsts))


def write_strategy(path: Path, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    packer = zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
    narrow = {name: _narrowed(array) for name, array in arrays.items()}
    sizes = {name: array.itemsize for name, array in narrow.items()}
    with whole_or_not_at_all(path) as file, zipfile.ZipFile(file, "w") as archive:
        text = json.dumps({"kind": _KIND, "format": FORMAT, "arrays": sizes, **header}, default=written)
        archive.writestr(zipfile.ZipInfo(_HEADER), text, zipfile.ZIP_DEFLATED)
        for name, array in narrow.items():
            planes = array.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
            archive.writestr(zipfile.ZipInfo(name), packer.compress(planes))


def _packed(packer: zstandard.ZstdCompressor, keys: Any, columns: dict[str, Any]) -> bytes:
    lists = {name: column[0] for name, column in columns.items() if isinstance(column, tuple)}
    numbers = [_narrowed(column[1] if name in lists else column) for name, column in columns.items()]
    sizes = {name: column.itemsize for name, column in zip(columns, numbers)}
    text = json.dumps({"rows": len(keys), "sizes": sizes, "lists": lists}, default=written).encode()
    steps = np.diff(keys, axis=0, prepend=np.zeros_like(keys[:1])).astype("<u8")

    planes = [plane.tobytes() for part in (steps, *numbers) for plane in part.view(np.uint8).reshape(len(keys), -1).T]
    pieces = [len(text).to_bytes(4, "little") + text, *planes]
    frame = packer.compressobj(sum(map(len, pieces)))
    # Each plane gets codes of its own, since its bytes are unlike the next one's.
    packed = [frame.compress(piece) + frame.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) for piece in pieces]
    return b"".join(packed) + frame.flush()


def _narrowed(column: Any) -> Any:
    largest = max(int(column.max(initial=0)), ~int(column.min(initial=0)))
    return np.ascontiguousarray(column, f"<i{next(size for size in (1, 2, 4, 8) if largest < 1 << 8 * size - 1)}")


class SolutionFile:
    """Reads a block only when a key in it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            with path.open("rb") as file:
                start = file.read(100)
                if not zipfile.is_zipfile(file):
                    is_cut = _HEADER.encode() in start or (len(start) < 100 and b"PK".startswith(start[:2]))
                    raise self._damaged() if is_cut else self._another_kind()
            self._archive = zipfile.ZipFile(path)
            if _HEADER.encode() not in start and _INDEX not in self._archive.namelist():
                raise self._another_kind()
            self.header = self._header()
            if "arrays" not in self.header:
                self._size = 8 * self.header["words"]
                self._firsts = np.frombuffer(self._member(_INDEX), f"S{self._size}")
        self._block = functools.lru_cache(maxsize=32)(self._unpacked)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Remembered, (self.path.resolve(), self.header)

    def _header(self) -> dict[str, Any]:
        header: dict[str, Any] = json.loads(self._member(_HEADER))
        if header["kind"] != _KIND:
            raise self._another_kind()
        if header["format"] > FORMAT:
            raise InputError(
                f"{self.path} is in format {header['format']}, which is newer than this zermelo reads "
                f"(up to {FORMAT}). Upgrade zermelo to open it."
            )
        return header

    def _member(self, name: str) -> bytes:
        if self._archive.getinfo(name).file_size > _MOST_BYTES:
            raise self._damaged()
        return self._archive.read(name)

    def _another_kind(self) -> InputError:
        return InputError(f"{self.path} is not a saved solution. `zermelo solve GAME --save FILE` writes one.")

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged or cut short. Copy it again, or solve the game again with --save.")

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except _DAMAGE:
            raise self._damaged() from None
        except OSError as error:
            if error.filename is None:  # a seek to where a damaged entry points
                raise self._damaged() from None
            raise InputError(f"{self.path} cannot be read: {error.strerror}.") from None

    def row(self, key: int) -> tuple[dict[str, Any], int]:
        """The columns of the key's block, and its row there. Raises KeyError."""
        wanted = np.array(key.to_bytes(self._size, "big"), self._firsts.dtype)
        keys, columns = self._block(max(int(self._firsts.searchsorted(wanted, side="right")) - 1, 0))
        row = int(keys.searchsorted(wanted))
        if row == len(keys) or keys[row] != wanted:
            raise KeyError(key)
        return columns, row

    def arrays(self) -> dict[str, Any]:
        with self._reading():
            planes = {name: np.frombuffer(self._frame(name), np.uint8) for name in self.header["arrays"]}
            sizes = self.header["arrays"].items()
            return {name: planes[name].reshape(size, -1).T.copy().view(f"<i{size}").ravel() for name, size in sizes}

    def fractions(self, texts: list[str]) -> list[Fraction]:
        with self._reading():
            return list(map(_fraction, texts))

    def _frame(self, name: str) -> bytes:
        frame = self._member(name)
        if not 0 <= zstandard.frame_content_size(frame) <= _MOST_BYTES:
            raise self._damaged()
        return zstandard.decompress(frame)

    def _unpacked(self, number: int) -> Block:
        with self._reading():
            data = self._frame(str(number))
            end = 4 + int.from_bytes(data[:4], "little")
            described = json.loads(data[4:end])
            planes = np.frombuffer(data, np.uint8, offset=end).reshape(-1, described["rows"])
            sizes = [self._size, *described["sizes"].values()]
            steps, *parts = (np.ascontiguousarray(part.T) for part in np.split(planes, np.cumsum(sizes)[:-1]))
            keys = steps.view("<u8").cumsum(axis=0, dtype=np.uint64).astype(">u8").view(self._firsts.dtype).ravel()

            columns: dict[str, Any] = {}
            for (name, size), part in zip(described["sizes"].items(), parts):
                numbers = part.view(f"<i{size}").ravel()
                columns[name] = (_Listed(described["lists"][name]), numbers) if name in described["lists"] else numbers
            return keys, columns


@dataclasses.dataclass
class _Remembered:
    """A file that a pickle names. It is opened when it is first needed, and has to be the same one."""

    path: Path
    header: dict[str, Any]

    @functools.cached_property
    def _file(self) -> SolutionFile:
        file = SolutionFile(self.path)
        if file.header != self.header:
            raise InputError(f"{self.path} has been replaced since this result was read from it.")
        return file

    def row(self, key: int) -> tuple[dict[str, Any], int]:
        return self._file.row(key)


class _Listed:
    """Rows of fractions, which are read from their text when they are asked for."""

    def __init__(self, rows: list[Any]) -> None:
        self._rows = rows

    def __getitem__(self, index: int) -> Any:
        return [_fraction(cell) if isinstance(cell, str) else cell for cell in self._rows[index]]


def _fraction(text: str) -> Fraction:
    """Python refuses to read very long integers from decimal text."""
    return Fraction(*(int(Decimal(part)) for part in text.split("/")))
