"""Bytes to text and back."""

import os
import sys
from pathlib import Path

from zermelo.model.errors import InputError, LimitError

MAX_BYTES = 256 << 20


def read_bytes(path: str | Path) -> bytes:
    """A file's bytes; `-` is standard input."""
    try:
        with open(sys.stdin.fileno() if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:
            data = b"" if os.fstat(file.fileno()).st_size > MAX_BYTES else file.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES or os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise LimitError(f"{path} is larger than {MAX_BYTES >> 20} MiB, which is the limit.")
            return data
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: str | Path) -> str:
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        from charset_normalizer import from_bytes

        # Names are too short to tell all encodings apart, so those that spreadsheets save in are asked about first.
        usual = ["utf_16", "utf_32", "utf_16_le", "cp1252", "gb18030", "cp932", "cp1251"]
        guess = from_bytes(data, cp_isolation=usual).best() or from_bytes(data).best()
        if guess is None or "\0" in str(guess):
            raise InputError(f"{path} is not text in any known encoding.")
        text = str(guess).lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def ensure_folder(path: Path) -> None:
    """Find out before the work, not after it, that its files would have nowhere to go."""
    existing = next((folder for folder in (path, *path.parents) if os.path.exists(folder)), Path())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            f"{path} cannot be written: {existing} is {'read-only' if existing.is_dir() else 'a file, not a folder'}."
        )


def write_whole(files: dict[Path, str]) -> None:
    """Write every file beside its place, then rename them all, so that none is ever left half written."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in files}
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
