"""The cache on disk. An entry is sealed with a hash of its name and contents, so a damaged one is passed over."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path


def cache_folder(writable: bool = False) -> Path:
    """With `writable`, a fresh temporary folder stands in for a cache that cannot be written."""
    import platformdirs

    folder = Path(os.environ.get("ZERMELO_CACHE") or platformdirs.user_cache_dir("zermelo"))
    if writable:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            return Path(tempfile.mkdtemp(prefix="zermelo-"))
    return folder


def _seal(path: Path, contents: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + contents).digest()


def read_entry(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    return data[32:] if data[:32] == _seal(path, data[32:]) else None


def write_entry(path: Path, contents: bytes, most: int) -> None:
    """Racing runs each rename a whole file into place. A cache that cannot be written is done without.

    Past `most` entries with this ending, the older half goes.
    """
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=path.suffix, delete=False) as draft:
            draft.write(_seal(path, contents) + contents)
        os.replace(draft.name, path)
        entries = list(path.parent.glob("?" * 64 + path.suffix))
        if len(entries) > most:
            for old in sorted(entries, key=os.path.getmtime)[: most // 2]:
                old.unlink()
