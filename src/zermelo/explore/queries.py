"""What the page sends, checked before anything reads it."""

from typing import Any, TypeVar

from zermelo.analysis.balance.edits import Edit
from zermelo.model.errors import InputError, LimitError

MAX_EDITS = 5000
Value = TypeVar("Value")


class Query:
    def __init__(self, body: object) -> None:
        if not isinstance(body, dict):
            raise InputError("A request must be a JSON object.")
        self._body: dict[str, Any] = body

    def one(self, name: str, default: Value) -> Value:
        """Of the default's type."""
        value: Value = self._body.get(name, default)
        if type(value) is not type(default):
            raise _malformed(name)
        return value

    def texts(self, name: str) -> tuple[str, ...]:
        values = self.one(name, list[Any]())
        if not all(isinstance(value, str) for value in values):
            raise _malformed(name)
        return tuple(values)

    def named_texts(self, name: str) -> dict[str, str]:
        values = self.one(name, dict[str, Any]())
        if not all(isinstance(value, str) for value in values.values()):
            raise _malformed(name)
        return values

    def edits(self) -> list[Edit]:
        given = self.one("edits", list[Any]())
        if len(given) > MAX_EDITS:
            raise LimitError(f"There are more than {MAX_EDITS:,} edits. Undo one, download the sheet, and open that.")
        return list(map(_edit, given))


def _edit(given: object) -> Edit:
    match given:
        case ["cell" | "buff" | "ban" as kind, int(first), int(second), str(text)]:
            return Edit(kind, first, second, text)
    raise _malformed("edits")


def _malformed(name: str) -> InputError:
    return InputError(f'The "{name}" in the address or request cannot be read.')
