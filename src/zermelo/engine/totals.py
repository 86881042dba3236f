"""The running totals in a state: where they are, and how often each counts in the result."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from zermelo.compiler.constant_shapes import parts_of, record_of
from zermelo.compiler.shapes import NEVER, Inline, Packed, Record, Scalar, Shape, Tally, Unsupported
from zermelo.compiler.taking_apart import parts_for, put_together
from zermelo.model.contents import bare
from zermelo.model.numbers import Exact
from zermelo.model.rules import Rules

Path = tuple[int | Packed, ...]  # an index into a record, or a list, dict or object to take apart
MOST_TOTALS = 12
_MOVED = "a running total that does not keep its place in the state"


@dataclass(frozen=True)
class Totals:
    paths: tuple[Path, ...] = ()
    terms: tuple[tuple[int, ...], ...] = ()  # for the score, or each payoff: how many times each total counts
    by_hand: bool = False  # they are the points of `Step`, which need no proof

    @classmethod
    def of_steps(cls, rules: Rules) -> "Totals":
        if not rules.stepped:
            return cls()
        seats = range(1 if rules.scored else rules.players)
        terms = tuple(tuple(int(seat == other) for other in seats) for seat in seats)
        return cls(tuple((1, seat) for seat in seats), terms, by_hand=True)

    @property
    def gap(self) -> int:
        """The ratio of one total's tag to the last one's."""
        return 1 << 61 // max(len(self.paths), 1)

    @property
    def tags(self) -> tuple[int, ...]:
        return tuple(0 if self.by_hand else self.gap**number for number in range(len(self.paths)))

    def banked(self, state: Any, player: int = 0) -> Exact:
        """The part of a player's result that the totals have already."""
        if not self.paths:
            return 0
        if player == len(self.terms):  # the second player, with `score`
            return -self.banked(state)
        amounts = [part_at(bare(state), path) for path in self.paths]
        found: Exact = sum(map(operator.mul, self.terms[player], amounts))
        return found

    def marked(self, shape: Shape, scale: int) -> Shape:
        for number, (path, tag) in enumerate(zip(self.paths, self.tags)):
            shape = _marked(shape, path, Tally(number, tag, scale if self.by_hand else 1))
        return shape


def _marked(shape: Shape, path: Path, tally: Tally) -> Shape:
    match path, shape:
        case (), Scalar(kind="int"):
            return tally
        case (Packed(cls, _, names), *rest), Packed() if (shape.cls, shape.names) == (cls, names):
            return replace(shape, parts=_marked(shape.parts, tuple(rest), tally))
        case (int(index), *rest), Record() | Inline():
            fields = list(shape.fields if isinstance(shape, Record) else [shape.item] * shape.capacity)
            if index < len(fields):
                fields[index] = _marked(fields[index], tuple(rest), tally)
                return Record(shape.cls, tuple(fields))
    raise Unsupported(_MOVED)


def integer_paths(shape: Shape, path: Path = ()) -> Iterator[Path]:
    """The places that hold an integer in every state."""
    match shape:
        case Scalar(kind="int", blurred=False) if path:
            yield path
        case Record(cls, fields) if cls is not range:
            for index, field in enumerate(fields):
                yield from integer_paths(field, (*path, index))
        case Inline(cls, item, capacity, fixed) if cls is tuple and (fixed or _is_of_a_dict(path)):
            for index in range(capacity):
                yield from integer_paths(item, (*path, index))
        case Packed(cls, parts, names) if cls is list or names is not None or issubclass(cls, dict):
            yield from integer_paths(parts, (*path, Packed(cls, NEVER, names)))


def _is_of_a_dict(path: Path) -> bool:
    return len(path) > 1 and isinstance(path[-2], Packed) and issubclass(path[-2].cls, dict)


def part_at(thing: Any, path: Path) -> Any:
    for step in path:
        thing = parts_for(thing, step.names) if isinstance(step, Packed) else (parts_of(thing) or ())[step]
    return thing


def with_part(thing: Any, path: Path, part: Any) -> Any:
    """A copy that has another part at that place."""
    if not path:
        return part
    step = path[0]
    if isinstance(step, Packed):
        return put_together(step, with_part(parts_for(thing, step.names), path[1:], part))
    parts = list(parts_of(thing) or ())
    parts[step] = with_part(parts[step], path[1:], part)
    return record_of(type(thing), parts)
