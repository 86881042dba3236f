"""Bytes to text and back."""

import codecs
import contextlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from zermelo.model.errors import InputError, LimitError

MAX_BYTES = 256 << 20
_PIECE = 1 << 20  # a read sets aside as much memory as it asks for
UTF_8 = "utf-8"
# Names are too short to tell all encodings apart, so only those that spreadsheets save in are guessed.
_SAVED_IN = ["utf_8", "utf_16", "utf_32", "utf_16_le", "cp1252", "gb18030", "cp932", "cp1251"]


def read_bytes(path: str | Path) -> bytes:
    """A file's bytes; `-` is standard input."""
    if str(path) == "-" and sys.stdin is None:
        raise InputError("Standard input is closed. Give a file.")
    try:
        with open(sys.stdin.fileno() if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:
            data = io.BytesIO()
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            while size <= MAX_BYTES and data.write(file.read(_PIECE)):
                size = data.tell()
            if size > MAX_BYTES:
                raise LimitError(f"{path} is larger than {MAX_BYTES >> 20} MiB, which is the limit.")
            return data.getvalue()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: str | Path) -> str:
    data = read_bytes(path)
    with as_text(data, encoding_of(path, data)) as lines:
        return lines.read().rstrip("\x1a")


def encoding_of(path: str | Path, data: bytes) -> str:
    """The library's best guess. Whatever it finds to be sound UTF-8 is that, however odd the text."""
    from charset_normalizer import from_bytes

    guesses = from_bytes(data, cp_isolation=_SAVED_IN, threshold=2)
    guess = min(guesses, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if guess is None:
        raise InputError(f"{path} is not text in any known encoding.")
    return UTF_8 if "utf_8" in guess.could_be_from_charset else codecs.lookup(guess.encoding).name


def as_text(data: bytes, encoding: str) -> TextIO:
    """The bytes as lines, which are decoded as they are read."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig" if encoding == UTF_8 else encoding)


def ensure_folder(path: Path) -> None:
    """Find out before the work, not after it, that its files would have nowhere to go."""
    existing = next((folder for folder in (path, *path.parents) if os.path.exists(folder)), Path())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            f"{path} cannot be written: {existing} is {'read-only' if existing.is_dir() else 'a file, not a folder'}."
        )


def ensure_file(path: Path) -> None:
    ensure_folder(path.parent)
    if path.is_dir():
        raise InputError(f"{path} cannot be written: it is a folder.")


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.part")


@contextlib.contextmanager
def whole_or_not_at_all(path: Path) -> Iterator[BinaryIO]:
    """The file takes its place only once all of it is on the disk."""
    draft = _draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        if os.path.isfile(draft):
            draft.unlink()


def write_whole(files: dict[Path, str]) -> None:
    """Write every file beside its place, then rename them all, so that none is ever left half written."""
    drafts = {path: _draft_of(path) for path in files}
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_text(text, encoding="utf-8", newline="")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            if os.path.isfile(draft):
                draft.unlink()
