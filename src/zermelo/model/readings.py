"""Where a table came from, how it was read, and how much evidence stands behind its cells."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from zermelo.model.numbers import Exact

Pair = tuple[int, int]  # in a chart, the lower place first
Kind = Literal["log", "chart", "table"]
THIN = 10  # games; an option or a pair with fewer says little

# How `Table` reads a frame that is not all numbers. The package fills this in, so that the model needs no reader.
frame_readers: list[Callable[[Any], Any]] = []


@dataclass(frozen=True)
class Reading:
    """`columns` has the name of the sheet's column for each role. The pairs are of options' names."""

    kind: Kind
    columns: Mapping[str, str]
    encoding: str | None
    unplayed: tuple[tuple[str, str], ...] = ()
    uneven: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Source:
    name: str = ""
    notes: tuple[str, ...] = ()
    out_of: Exact | None = None  # a match-up chart: a cell and its mirror add up to this
    matches: Mapping[Pair, tuple[int, int, int]] = field(default_factory=dict)  # won, lost, drawn
    players: tuple[str, ...] = ()
    reading: Reading | None = None
    games: Mapping[Pair, int] = field(default_factory=dict)  # known for margins too, which have no `matches`
    unplayed: tuple[Pair, ...] = ()
    left_out: tuple[str, ...] = ()  # the options that had too few games
    caution: str = ""  # the note, if there is one, that must be read before the answer
