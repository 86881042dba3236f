"""The pieces that every report is made of, and their form in a terminal."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.model.alignment import aligned, columns_of
from zermelo.model.numbers import brief, plain, rounded
from zermelo.model.own_words import share_of

MAX_ROWS = 40
_HEAD = 20  # rows that are shown at first of a table that is longer than that
_MOST_PLACES = 6
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Heading(NamedTuple):
    text: str


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    head: int | None = None  # how many rows show at first, where a file has them all


class Lines(NamedTuple):
    """Lines that are kept as they are, one below another."""

    lines: Sequence[str]


Block = str | Heading | Grid | Lines


def percent(share: Fraction | float) -> str:
    """Rounding never shows an option in use as 0%, or one that is not alone as 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 < share < 1:
        return ">99.9%"
    return f"{float(share):.1%}"


def figure(number: Fraction | float | int | None) -> str:
    """A number for a table: exact where it is short, else marked with `~`."""
    if number is None:
        return ""
    if isinstance(number, float):
        return f"~{number:.4g}" if number else "0"
    text = plain(number)
    return text if len(text) <= 9 and text[0] != "~" else f"~{rounded(number, '.4g')}"


def short_share(share: Fraction) -> str:
    """For a picture."""
    return brief(share) if share.denominator < 100 else percent(share)


def roughly(number: float) -> str:
    """An estimate, to three figures or to the nearest whole."""
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number + 0.0:.3g}"


def span(interval: tuple[float, float]) -> str:
    return "all alike" if interval[0] == interval[1] else " to ".join(to_match(interval, *interval))


def to_match(interval: tuple[float, float], *numbers: float) -> list[str]:
    """With as many places as show the width of an interval to two figures."""
    width = interval[1] - interval[0]
    if not 1e-7 < width < 1e12:
        return [f"{number + 0.0:.6g}" for number in numbers]
    places = max(0, 1 - math.floor(math.log10(width)))
    return [f"{round(number, places) + 0.0:,.{places}f}" for number in numbers]


def decimals(numbers: Sequence[Fraction | float | int | None]) -> list[str]:
    """A column of numbers in one style: as many places for each, and none that is not zero shown as zero."""
    column = [None if number is None else _as_decimal(number) for number in numbers]
    sizes = [abs(number) for number in column if number]
    if sizes and (max(sizes) >= 10**12 or max(sizes) < Decimal("1e-4")):
        return ["" if number is None else _with_an_exponent(number) for number in column]
    needed = max((-int(number.normalize().as_tuple().exponent) for number in sizes), default=0)
    enough = max(2 - max(sizes).adjusted(), min(1 - min(sizes).adjusted(), _MOST_PLACES), 1) if sizes else 0
    places = max(0, needed if needed <= 4 else min(needed, enough))
    return ["" if number is None else _to_places(number, places) for number in column]


def _as_decimal(number: Fraction | float | int) -> Decimal:
    return Decimal(f"{number:.12g}") if isinstance(number, float) else Decimal(number.numerator) / number.denominator


def _with_an_exponent(number: Decimal) -> str:
    return f"{number:.2e}" if number else "0.00e+0"


def _to_places(number: Decimal, places: int) -> str:
    least = Decimal(10) ** -places
    if 0 < 2 * abs(number) <= least:
        return f"<{least:f}" if number > 0 else f">-{least:f}"
    return f"{number:.{places}f}"


def in_one_style(number_of: Callable[[Any], Any], items: Sequence[Any]) -> Callable[[Any], str]:
    """A column for `filled`."""
    texts = dict(zip(map(id, items), decimals([number_of(item) for item in items])))
    return lambda item: texts[id(item)]


def both(number: Fraction) -> str:
    """An exact number, with its decimal where the fraction does not show it."""
    text = plain(number)
    return f"{text} ({rounded(number, '.4g')})" if "/" in text else text


def mixture(mix: Any) -> str:
    return " + ".join(name if share == 1 else _part_of_a_mix(name, share) for name, share in mix.items())


def _part_of_a_mix(name: str, share: Fraction) -> str:
    return share_of(figure(share) if share.denominator > 99 else brief(share), name)


def count(number: int | float | None) -> str:
    if number is None:
        return ""
    if isinstance(number, float) and number < 1e6:
        return f"{number:,.0f}"
    if isinstance(number, int) and number < 10**18:
        return f"{number:,}"
    return f"{Decimal(number):.2e}"


def plural(noun: str, number: int) -> str:
    return noun if number == 1 else f"{noun}s"


def setting(value: Any) -> str:
    if isinstance(value, Fraction):
        return plain(value)
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(getattr(value, "name", value))


def filled(columns: dict[str, Any], items: Sequence[Any], head: int | None = None) -> Grid:
    """A table without the columns that have nothing in them."""
    cells = {title: [cell(item) for item in items] for title, cell in columns.items()}
    cells = {title: column for title, column in cells.items() if any(column)}
    return Grid(list(cells), list(zip(*cells.values())), head)


def head_of(items: Sequence[Any]) -> int | None:
    """The `head` of a grid with a row for each."""
    return _HEAD if len(items) > MAX_ROWS else None


def working(steps: Sequence[str]) -> Iterator[Block]:
    if steps:
        yield Heading("Working")
        yield Lines(steps)


def harmless(text: str) -> str:
    """Users' names cannot move the cursor or recolour the terminal, or hold what XML and UTF-8 forbid."""
    return _NOT_TEXT.sub("\N{REPLACEMENT CHARACTER}", text)


def as_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Grid):
            rows = [block.header, *block.rows[: block.head]]
            parts.append("\n".join(aligned(rows)))
            if more := len(block.rows) + 1 - len(rows):
                parts[-1] += f"\n  and {more:,} more; --out DIR saves them all."
        elif isinstance(block, Heading):
            parts.append(f"{block.text}\n{'-' * columns_of(block.text)}")
        else:
            parts.append("\n".join(block.lines) if isinstance(block, Lines) else block)
    return harmless("\n\n".join(filter(None, parts)))
