"""Turns a regular expression into the instructions that `runtime/regexes.py` follows."""

import re
from dataclasses import dataclass
from re import _constants as sre  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from zermelo.compiler.shapes import Unsupported

AMONG, NOT_AMONG, FORK, JUMP, MARK, AT_START, AT_END, AGAIN, IF_THERE, UNLESS_THERE, ACCEPT = range(11)
_MAX_STEPS = 2000
_CATEGORIES = {
    sre.CATEGORY_DIGIT: ((48, 57),),
    sre.CATEGORY_SPACE: ((9, 13), (28, 32)),
    sre.CATEGORY_WORD: ((48, 57), (65, 90), (95, 95), (97, 122)),
}


@dataclass(eq=False)
class Program:
    steps: tuple[tuple[int, int, int], ...]  # each is an operation and two numbers
    spans: tuple[tuple[int, int], ...]  # of code points, for `AMONG`
    groups: int
    names: dict[str, int]
    ascii_only: bool  # whether it has a class such as `\d`, which is known here only for ASCII


def program_for(pattern: Any) -> Program:
    pattern = re.compile(pattern)
    if not isinstance(pattern.pattern, str) or pattern.flags & ~(re.UNICODE | re.VERBOSE):
        raise Unsupported("a regular expression with flags")
    writer = _Writer()
    writer.sequence(_parser.parse(pattern.pattern, pattern.flags), True)
    writer.add(ACCEPT)
    steps = tuple((kind, first, second) for kind, first, second in writer.steps)
    return Program(steps, (*writer.spans, (0, 0)), pattern.groups, dict(pattern.groupindex), writer.ascii_only)


class _Writer:
    """Groups that are optional within a repeat, and repeats that can be empty, follow rules of CPython's own."""

    def __init__(self) -> None:
        self.steps: list[list[int]] = []
        self.spans: list[tuple[int, int]] = []
        self.ascii_only = False

    def add(self, kind: int, first: int = 0, second: int = 0) -> list[int]:
        if len(self.steps) > _MAX_STEPS:
            raise Unsupported("a very long regular expression")
        self.steps.append([kind, first, second])
        return self.steps[-1]

    def sequence(self, parts: Any, may_capture: bool) -> None:
        for kind, details in parts:
            self._part(kind, details, may_capture)

    def _part(self, kind: Any, details: Any, may_capture: bool) -> None:
        if kind in (sre.LITERAL, sre.NOT_LITERAL):
            self._letters([(sre.LITERAL, details)], kind is sre.NOT_LITERAL)
        elif kind is sre.ANY:
            self._letters([(sre.LITERAL, ord("\n"))], True)
        elif kind is sre.IN:
            negated = details[0][0] is sre.NEGATE
            self._letters(details[1:] if negated else details, negated)
        elif kind is sre.BRANCH:
            self._either(details[1], may_capture)
        elif kind is sre.SUBPATTERN and not any(details[1:3]) and (may_capture or details[0] is None):
            self._group(details[0], details[3], may_capture)
        elif kind in (sre.MAX_REPEAT, sre.MIN_REPEAT) and details[2].getwidth()[0] > 0:
            least, most, parts = details
            self._repeat(least, most, parts, kind is sre.MAX_REPEAT, may_capture and most == 1)
        elif kind is sre.AT and details in (sre.AT_BEGINNING, sre.AT_BEGINNING_STRING):
            self.add(AT_START)
        elif kind is sre.AT and details in (sre.AT_END, sre.AT_END_STRING):
            self.add(AT_END, int(details is sre.AT_END))
        elif kind is sre.GROUPREF:
            self.add(AGAIN, details)
        elif kind in (sre.ASSERT, sre.ASSERT_NOT):
            self._look(IF_THERE if kind is sre.ASSERT else UNLESS_THERE, *details)
        else:
            raise Unsupported("this regular expression")

    def _letters(self, options: Any, negated: bool) -> None:
        start = len(self.spans)
        for kind, details in options:
            if kind is sre.CATEGORY and details in _CATEGORIES:
                self.spans += _CATEGORIES[details]
                self.ascii_only = True
            elif kind in (sre.LITERAL, sre.RANGE):
                self.spans.append(details if kind is sre.RANGE else (details, details))
            else:
                raise Unsupported("this regular expression")
        self.add(NOT_AMONG if negated else AMONG, start, len(self.spans))

    def _either(self, options: Any, may_capture: bool) -> None:
        jumps = []
        for option in options[:-1]:
            fork = self.add(FORK, len(self.steps) + 1)
            self.sequence(option, may_capture)
            jumps.append(self.add(JUMP))
            fork[2] = len(self.steps)
        self.sequence(options[-1], may_capture)
        for jump in jumps:
            jump[1] = len(self.steps)

    def _group(self, number: int | None, parts: Any, may_capture: bool) -> None:
        if number:
            self.add(MARK, 2 * number)
        self.sequence(parts, may_capture)
        if number:
            self.add(MARK, 2 * number + 1)

    def _repeat(self, least: int, most: int, parts: Any, greedy: bool, may_capture: bool) -> None:
        for _ in range(least):
            self.sequence(parts, may_capture)

        endless = most == sre.MAXREPEAT
        forks = []
        for _ in range(1 if endless else most - least):
            forks.append((len(self.steps), self.add(FORK)))
            self.sequence(parts, may_capture)
        if endless:
            self.add(JUMP, forks[0][0])
        for place, fork in forks:
            once_more, onward = place + 1, len(self.steps)
            fork[1:] = (once_more, onward) if greedy else (onward, once_more)

    def _look(self, kind: int, direction: int, parts: Any) -> None:
        step = self.add(kind, parts.getwidth()[0] if direction < 0 else 0)
        self.sequence(parts, False)
        self.add(ACCEPT, 1)
        step[2] = len(self.steps)
