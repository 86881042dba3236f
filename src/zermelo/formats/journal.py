"""A sweep's finished points, one JSON line each after a header, so that a stopped sweep can go on."""

import json
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from zermelo.model.errors import InputError

FORMAT = 2
_SYNC_SECONDS = 0.5  # a line outlives the process as soon as it is written, and a power cut once it is synced


class Journal:
    """`identity` says what is being swept, in a given format. A file made for anything else is never mixed in.

    A `scratch` file is ours alone: it is replaced when it does not match, and removed when the sweep is done.
    """

    def __init__(self, path: Path, identity: Callable[[int], Mapping[str, Any]], scratch: bool) -> None:
        self.path, self._identity, self._scratch = path, identity, scratch
        self.format, self._synced = FORMAT, 0.0
        self._lock = FileLock(f"{path}.lock", timeout=0)
        self.saved: list[dict[str, Any]] = []
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            self._file = open(self.path, "a+b", buffering=0)
        except Timeout:
            raise InputError(f"Another sweep is writing to {self.path}.") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}.") from None
        try:
            self._resume()
        except BaseException as error:
            self.__exit__(type(error))
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._file.close()
        if self._scratch and not failure:
            self.path.unlink(missing_ok=True)
        self._lock.release()

    def _resume(self) -> None:
        self._file.seek(0)
        *lines, torn = self._file.read().split(b"\n")  # a kill or a full disk can cut the last line short
        header, *records = [_record(line) for line in lines] or [None]
        if not lines:
            self._begin()
        elif problem := self._mismatch(header):
            self.reject(problem)
        else:
            self._file.truncate(self._file.tell() - len(torn))
            self.saved = [record for record in records if record]

    def _begin(self) -> None:
        self._file.truncate(0)
        self.format, self.saved = FORMAT, []
        self.save({"format": FORMAT, **self._identity(FORMAT)})

    def reject(self, problem: str) -> None:
        """The saved points cannot be used. A user's file is left as it is."""
        if not self._scratch:
            raise InputError(f"{self.path} {problem}, so its points cannot be used. Give another --out, or delete it.")
        self.notes.append(f"An unfinished sweep {problem}, so this one started afresh.")
        self._begin()

    def _mismatch(self, header: dict[str, Any] | None) -> str | None:
        if header is None or "format" not in header:
            return "is not a saved sweep"
        if header["format"] not in range(1, FORMAT + 1):
            return f"has format {header['format']}, which needs a newer zermelo"
        self.format = header["format"]
        expected = json.loads(json.dumps(self._identity(self.format)))
        changed = [name for name, value in expected.items() if header.get(name) != value]
        if not changed:
            return None
        problem = f"was saved before the {' and the '.join(changed)} changed"
        options = _differing(header.get("options"), expected["options"])
        return f"{problem} ({', '.join(options)})" if options else problem

    def save(self, record: Mapping[str, Any]) -> None:
        data = (json.dumps(record) + "\n").encode()
        try:
            while data:
                data = data[self._file.write(data) :]
            if time.monotonic() >= self._synced + _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be written: {error.strerror}. The points saved so far are kept; the same "
                "command resumes."
            ) from None


def _differing(saved: Any, options: dict[str, Any]) -> list[str]:
    if not isinstance(saved, dict):
        return []
    return [name for name in saved | options if saved.get(name) != options.get(name)]


def _record(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None
