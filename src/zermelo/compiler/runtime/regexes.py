"""`re`, for patterns that are constants. It tries each way in Python's order, and goes back when one fails."""

import re
from collections.abc import Iterator
from typing import Any

from zermelo.compiler import regex_programs as step
from zermelo.compiler.marks import STAND_INS, models, routine
from zermelo.compiler.runtime.primitives import letters, made, program_of, viewed, zeros


@routine
def _follow(steps: Any, spans: Any, text: Any, marks: Any, at: int, place: int, least: int) -> int:
    """Where a match from instruction `at` ends, at `least` or later; or -1. `ways` also holds the marks to undo."""
    ways = [(at, place)]
    while ways:
        at, place = ways.pop()
        if at < 0:
            marks[~at] = place
        while at >= 0:
            kind, first, second = steps[at]
            at, holds = at + 1, True
            if kind == step.AMONG or kind == step.NOT_AMONG:
                among = place < len(text) and any(low <= text[place] <= high for low, high in spans[first:second])
                holds, place = place < len(text) and among == (kind == step.AMONG), place + 1
            elif kind == step.FORK:
                ways.append((second, place))
                at = first
            elif kind == step.JUMP:
                at = first
            elif kind == step.MARK:
                ways.append((~first, marks[first]))
                marks[first] = place
            elif kind == step.AT_START:
                holds = place == 0
            elif kind == step.AT_END:
                holds = place == len(text) or (first == 1 and text[place:] == (ord("\n"),))
            elif kind == step.AGAIN:
                part = text[marks[2 * first] : marks[2 * first + 1]]
                holds, place = marks[2 * first + 1] >= 0 and text[place : place + len(part)] == part, place + len(part)
            elif kind == step.ACCEPT:
                if place >= least:
                    return place
                holds = False
            else:
                there = place >= first and _follow(steps, spans, text, marks, at, place - first, 0) >= 0
                holds, at = there == (kind == step.IF_THERE), second
            at = at if holds else -1
    return -1


def _first_match(pattern: Any, string: Any, first: int, last: int, least: int) -> Any:
    """The first that starts from `first` to `last`."""
    program, text = program_of(pattern), letters(string)
    assert not program.ascii_only or all(letter < 128 for letter in text), (
        "a regular expression on text that is not ASCII"
    )
    marks = zeros(2 * program.groups + 2)
    for mark in range(len(marks)):
        marks[mark] = -1
    for start in range(first, last + 1):
        marks[0] = start
        marks[1] = _follow(viewed(program.steps), viewed(program.spans), text, marks, 0, start, least)
        if marks[1] >= 0:
            return made(re.Match, string, viewed(marks), program)
    return None


@models(re.Pattern)
class Pattern:
    def match(self: Any, string: Any) -> Any:
        return _first_match(self, string, 0, 0, 0)

    def fullmatch(self: Any, string: Any) -> Any:
        return _first_match(self, string, 0, 0, len(string))

    def search(self: Any, string: Any) -> Any:
        return _first_match(self, string, 0, len(string), 0)

    def finditer(self: Any, string: Any) -> Iterator[Any]:
        place, least = 0, 0
        while found := _first_match(self, string, place, len(string), least):
            yield found
            place = found.end()
            least = place + (found.start() == place)

    def findall(self: Any, string: Any) -> Any:
        groups = program_of(self).groups
        matches = Pattern.finditer(self, string)
        return [one.groups("") if groups > 1 else one._text(groups, "") for one in matches]

    def sub(self: Any, repl: Any, string: Any, count: int = 0) -> Any:
        assert callable(repl) or "\\" not in repl, "a replacement with a backslash"
        pieces, place = [], 0
        for number, found in enumerate(Pattern.finditer(self, string)):
            if count and number >= count:
                break
            pieces.append(string[place : found.start()] + (repl(found) if callable(repl) else repl))
            place = found.end()
        return "".join(pieces) + string[place:]


@models(re.Match)
class Match:
    string: Any
    _marks: Any
    _program: Any

    def span(self, group: Any = 0, /) -> Any:
        number = self._program.names[group] if isinstance(group, str) else group
        assert 0 <= 2 * number < len(self._marks), "IndexError"
        return self._marks[2 * number], self._marks[2 * number + 1]

    def start(self, group: Any = 0, /) -> Any:
        return self.span(group)[0]

    def end(self, group: Any = 0, /) -> Any:
        return self.span(group)[1]

    def _text(self, group: Any, default: Any) -> Any:
        start, end = self.span(group)
        return self.string[start:end] if end >= 0 else default

    def __getitem__(self, group: Any) -> Any:
        return self._text(group, None)

    def group(self, *groups: Any) -> Any:
        return tuple(self[one] for one in groups) if len(groups) > 1 else self[groups[0] if groups else 0]

    def groups(self, default: Any = None) -> Any:
        return tuple(self._text(number, default) for number in range(1, len(self._marks) // 2))


def _sub(pattern: Any, repl: Any, string: Any, count: int = 0) -> Any:
    return Pattern.sub(pattern, repl, string, count)


STAND_INS.update(
    {getattr(re, name): vars(Pattern)[name] for name in ("match", "fullmatch", "search", "finditer", "findall")}
)
STAND_INS[re.sub] = _sub
