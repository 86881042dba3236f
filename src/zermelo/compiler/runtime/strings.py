"""The methods of a string that varies. Those that turn on a letter's class, such as `upper`, take ASCII alone."""

from typing import Any

from zermelo.compiler.marks import models, routine
from zermelo.compiler.runtime.primitives import letters, spelt

_CASE = ord("a") - ord("A")


def _matches(text: Any, part: Any, start: int) -> bool:
    return all(text[start + place] == letter for place, letter in enumerate(part))


def _span(length: int, start: Any, end: Any) -> tuple[int, int]:
    first = 0 if start is None else max(0, start + length) if start < 0 else start
    last = length if end is None else max(0, end + length) if end < 0 else min(end, length)
    return first, last


@routine
def _find(text: Any, part: Any, first: int, last: int) -> int:
    return next((start for start in range(first, last - len(part) + 1) if _matches(text, part, start)), -1)


def _ascii(letter: int) -> int:
    assert letter < 128, "a method of a string that is not ASCII"
    return letter


def _is_upper(letter: int) -> bool:
    return ord("A") <= _ascii(letter) <= ord("Z")


def _is_lower(letter: int) -> bool:
    return ord("a") <= _ascii(letter) <= ord("z")


def _is_digit(letter: int) -> bool:
    return ord("0") <= _ascii(letter) <= ord("9")


def _is_space(letter: int) -> bool:
    return 9 <= _ascii(letter) <= 13 or 28 <= letter <= 32


def _is_stripped(letter: int, chosen: Any) -> bool:
    return _is_space(letter) if chosen is None else letter in letters(chosen)


def _words(text: Any, most: int) -> Any:
    words, rest = [], text.lstrip()
    while rest and len(words) != most:
        end = next((place for place, letter in enumerate(letters(rest)) if _is_space(letter)), len(rest))
        words.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*words, rest] if rest else words


def _found(place: int) -> int:
    if place < 0:
        raise ValueError
    return place


@models(str)
class Text:
    def __contains__(self: Any, part: Any) -> bool:
        return _find(letters(self), letters(part), 0, len(self)) >= 0

    def find(self: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
        return _find(letters(self), letters(part), *_span(len(self), start, end))

    def rfind(self: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
        first, last = _span(len(self), start, end)
        starts = range(last - len(part), first - 1, -1)
        return next((place for place in starts if _matches(letters(self), letters(part), place)), -1)

    def index(self: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
        return _found(self.find(part, start, end))

    def rindex(self: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
        return _found(self.rfind(part, start, end))

    def count(self: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
        place, last = _span(len(self), start, end)
        if len(part) == 1:
            return letters(self)[place:last].count(letters(part)[0])
        count = 0
        while (place := _find(letters(self), letters(part), place, last)) >= 0:
            count, place = count + 1, place + max(1, len(part))
        return count

    def startswith(self: Any, prefix: Any, start: Any = None, /) -> bool:
        first, last = _span(len(self), start, None)
        options = prefix if isinstance(prefix, tuple) else (prefix,)
        return any(first + len(one) <= last and _matches(letters(self), letters(one), first) for one in options)

    def endswith(self: Any, suffix: Any, /) -> bool:
        options = suffix if isinstance(suffix, tuple) else (suffix,)
        return any(
            len(one) <= len(self) and _matches(letters(self), letters(one), len(self) - len(one)) for one in options
        )

    def removeprefix(self: Any, prefix: Any, /) -> Any:
        return self[len(letters(prefix)) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: Any, /) -> Any:
        return self[: len(self) - len(letters(suffix))] if self.endswith(suffix) else self

    def join(self: Any, parts: Any, /) -> Any:
        joined: list[int] = []
        for place, part in enumerate(parts):
            if self and place:
                joined.extend(letters(self))
            joined.extend(letters(part))
        return spelt(joined)

    def replace(self: Any, old: Any, new: Any, count: int = -1, /) -> Any:
        assert len(letters(old)), "replacing an empty string"
        text, changed, place = letters(self), [], 0
        while place < len(text):
            if count and place + len(old) <= len(text) and _matches(text, letters(old), place):
                changed.extend(letters(new))
                place, count = place + len(old), count - 1
            else:
                changed.append(text[place])
                place += 1
        return spelt(changed)

    def split(self: Any, sep: Any = None, maxsplit: int = -1) -> Any:
        if sep is None:
            return _words(self, maxsplit)
        assert len(letters(sep)), "ValueError"
        parts, start = [], 0
        while len(parts) != maxsplit and (end := self.find(sep, start)) >= 0:
            parts.append(self[start:end])
            start = end + len(sep)
        parts.append(self[start:])
        return parts

    def rsplit(self: Any, sep: Any = None, maxsplit: int = -1) -> Any:
        return [part[::-1] for part in reversed(self[::-1].split(sep and sep[::-1], maxsplit))]

    def splitlines(self: Any) -> Any:
        assert all(letter == 10 or 32 <= letter < 128 for letter in letters(self)), "a line end that is not a newline"
        return self.removesuffix("\n").split("\n") if self else []

    def partition(self: Any, sep: Any, /) -> Any:
        assert len(letters(sep)), "ValueError"
        place = self.find(sep)
        return (self, "", "") if place < 0 else (self[:place], sep, self[place + len(sep) :])

    def rpartition(self: Any, sep: Any, /) -> Any:
        assert len(letters(sep)), "ValueError"
        place = self.rfind(sep)
        return ("", "", self) if place < 0 else (self[:place], sep, self[place + len(sep) :])

    def lstrip(self: Any, chosen: Any = None, /) -> Any:
        kept = (place for place, letter in enumerate(letters(self)) if not _is_stripped(letter, chosen))
        return self[next(kept, len(self)) :]

    def rstrip(self: Any, chosen: Any = None, /) -> Any:
        kept = (end for end in range(len(self), 0, -1) if not _is_stripped(letters(self)[end - 1], chosen))
        return self[: next(kept, 0)]

    def strip(self: Any, chosen: Any = None, /) -> Any:
        return self.lstrip(chosen).rstrip(chosen)

    def ljust(self: Any, width: int, fill: Any = " ", /) -> Any:
        return self + chr(ord(fill)) * (width - len(self))

    def rjust(self: Any, width: int, fill: Any = " ", /) -> Any:
        return chr(ord(fill)) * (width - len(self)) + self

    def center(self: Any, width: int, fill: Any = " ", /) -> Any:
        spare = width - len(self)
        return self.rjust(len(self) + spare // 2 + (spare & width & 1), fill).ljust(width, fill)

    def title(self: Any) -> Any:
        return "".join(one.lower() if self[:place][-1:].isalpha() else one.upper() for place, one in enumerate(self))

    def zfill(self: Any, width: int, /) -> Any:
        signed = self.startswith(("+", "-"))
        return self[:signed] + self[signed:].rjust(width - signed, "0")

    def upper(self: Any) -> Any:
        return spelt([letter - _CASE * _is_lower(letter) for letter in letters(self)])

    def lower(self: Any) -> Any:
        return spelt([letter + _CASE * _is_upper(letter) for letter in letters(self)])

    def swapcase(self: Any) -> Any:
        return spelt([letter + _CASE * (_is_upper(letter) - _is_lower(letter)) for letter in letters(self)])

    def capitalize(self: Any) -> Any:
        return self[:1].upper() + self[1:].lower()

    def isupper(self: Any) -> bool:
        return any(map(_is_upper, letters(self))) and not any(map(_is_lower, letters(self)))

    def islower(self: Any) -> bool:
        return any(map(_is_lower, letters(self))) and not any(map(_is_upper, letters(self)))

    def isdigit(self: Any) -> bool:
        return len(self) > 0 and all(map(_is_digit, letters(self)))

    isdecimal = isnumeric = isdigit

    def isalpha(self: Any) -> bool:
        return len(self) > 0 and all(_is_upper(letter) or _is_lower(letter) for letter in letters(self))

    def isalnum(self: Any) -> bool:
        return len(self) > 0 and all(letter.isalpha() or letter.isdigit() for letter in self)

    def isspace(self: Any) -> bool:
        return len(self) > 0 and all(map(_is_space, letters(self)))

    def translate(self: Any, table: Any, /) -> Any:
        assert type(table) is dict, "translating by what is no dict"
        changed: list[int] = []
        for letter in letters(self):
            new = table.get(letter, letter)
            if new is not None:
                changed.extend(letters(new if isinstance(new, str) else chr(new)))
        return spelt(changed)


def character(point: int) -> Any:
    if not 0 <= point < 0x110000:
        raise ValueError
    return spelt((point + 0,))


def code_point(letter: Any) -> Any:
    assert len(letters(letter)) == 1, "TypeError"
    return letters(letter)[0]


@routine
def digits(number: int, base: int) -> Any:
    left, found = abs(number), []
    while left or not found:
        left, digit = divmod(left, base)
        found.append(ord("0") + digit if digit < 10 else ord("a") + digit - 10)
    if number < 0:
        found.append(ord("-"))
    found.reverse()
    return spelt(found)


def signed(text: Any) -> Any:
    return text if text.startswith("-") else "+" + text


def binary(number: int) -> Any:
    return ("-0b" if number < 0 else "0b") + digits(abs(number), 2)


def parsed(text: Any, base: int = 10) -> Any:
    """`int` of a string."""
    assert 2 <= base <= 36
    text = text.strip(" \t\n")
    body, total = letters(text[1:] if text.startswith(("+", "-")) else text), 0
    assert not any(_is_space(letter) or letter == ord("_") for letter in body), (
        "a number with an underscore or an odd space"
    )
    assert base == 10 or len(body) < 2 or body[0] != ord("0") or _is_digit(body[1]), "a number with a prefix"
    if not body:
        raise ValueError
    for letter in body:
        digit = letter - ord("0") if _is_digit(letter) else (letter | _CASE) - ord("a") + 10
        if digit >= base or not (_is_digit(letter) or _is_upper(letter) or _is_lower(letter)):
            raise ValueError
        total = total * base + digit
    return -total if text.startswith("-") else total


def listing(items: Any) -> Any:
    """`repr` of a tuple or a list."""
    inner = ", ".join([repr(item) for item in items])
    return "[" + inner + "]" if isinstance(items, list) else "(" + inner + (",)" if len(items) == 1 else ")")


def quoted(text: Any) -> Any:
    assert all(32 <= letter < 127 and letter not in letters("'\\") for letter in letters(text)), "a string with escapes"
    return "'" + text + "'"
