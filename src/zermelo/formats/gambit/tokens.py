"""The token stream that Gambit's .nfg and .efg files share."""

import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn, TypeVar

from zermelo.formats.files import read_text
from zermelo.model.errors import InputError
from zermelo.model.numbers import Exact, clipped, parse

Item = TypeVar("Item")
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKEN = re.compile(rf'{STRING}|[{{}}"]|[^\s{{}}",]+', re.DOTALL)
_GROUP = re.compile(rf'\{{[^"{{}}]*(?:{STRING}[^"{{}}]*)*\}}', re.DOTALL)


class Tokens:
    def __init__(self, path: Path, kind: str, version: str) -> None:
        self.path, self._text = path, read_text(path)
        self._matches = _TOKEN.finditer(self._text)
        self.ahead, self._at, self._last = "", 0, 0
        self.take()
        for word in (kind, version):
            self.expect(word)
        self.expect("R" if self.ahead != "D" else "D")
        self.string()
        self.players = self.braced(self.string)
        if not self.players:
            self.fail("the game has no players")

    def take(self) -> str:
        token, match, self._last = self.ahead, next(self._matches, None), self._at
        self.ahead, self._at = (match[0], match.start()) if match else ("", len(self._text.rstrip()))
        return token

    def fail(self, why: str) -> NoReturn:
        """Refuse the file at the token last taken."""
        line = self._text.count("\n", 0, self._last) + 1
        raise InputError(f"{self.path}, line {line}: {why}.")

    def unexpected(self, wanted: str) -> NoReturn:
        found = " ".join(self.take().split())
        self.fail(f"expected {wanted}, but {f'found {clipped(found)}' if found else 'the file ends'}")

    def expect(self, word: str) -> None:
        if self.ahead != word:
            self.unexpected(word)
        self.take()

    def at_string(self) -> bool:
        return len(self.ahead) > 1 and self.ahead[0] == '"'

    def string(self) -> str:
        if not self.at_string():
            self.unexpected("a quoted string")
        text = self.take()[1:-1]
        return re.sub(r'\\(["\\])', r"\1", text) if "\\" in text else text

    def optional_string(self) -> str:
        return self.string() if self.at_string() else ""

    def number(self) -> Exact:
        value = parse(self.ahead)
        if value is None or "%" in self.ahead:
            self.unexpected("a number")
        self.take()
        return value

    def natural(self) -> int:
        if not self.ahead.isdecimal() or len(self.ahead) > 18:
            self.unexpected("a whole number")
        return int(self.take())

    def braced(self, item: Callable[[], Item]) -> list[Item]:
        self.expect("{")
        items = []
        while self.ahead != "}":
            items.append(item())
        self.take()
        return items

    def remembered(self, read: Callable[[], Item], known: dict[str, Item]) -> Item:
        """What `read` makes of the braces ahead. A large tree has the same few over and over."""
        group = _GROUP.match(self._text, self._at)
        if group is None:
            return read()
        if group[0] not in known:
            known[group[0]] = read()
        else:
            self._matches, self._at = _TOKEN.finditer(self._text, group.end()), group.end() - 1
            self.take()
        return known[group[0]]

    def has_more_than(self, most: int, pattern: re.Pattern[str]) -> bool:
        """Whether so many matches lie ahead, each of which has a string."""
        if self._text.count('"') <= 2 * most:
            return False
        return any(itertools.islice(pattern.finditer(self._text, self._at), most, None))

    def payoffs(self, values: list[Exact]) -> tuple[Exact, ...]:
        if len(values) != len(self.players):
            self.fail(f"an outcome has {len(values)} payoffs for {len(self.players)} players")
        return tuple(values)

    def finish(self) -> None:
        if self.ahead:
            self.unexpected("the end of the file")


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", " ".join(text.split())) + '"'


def braced(items: Iterable[str]) -> str:
    return "{ " + " ".join(items) + " }"
