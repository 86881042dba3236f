"""Merging stones."""

import itertools
import operator
from collections.abc import Iterable, Iterator
from fractions import Fraction

from zermelo.model.classic_results import Stones
from zermelo.model.errors import InputError, LimitError, listed
from zermelo.model.numbers import whole, written

MAX_PILES = 10_000_000
MAX_LINE = 2000  # piles; a line of play takes quadratic time
_SHOWN = 30


def stones(piles: Iterable[int], maximiser_starts: bool = False, *, steps: bool = False) -> Stones:
    """The last pile under best play, when a move merges two neighbours or throws away an end pile."""
    row = list(itertools.islice(piles, MAX_PILES + 1))
    if not row:
        raise InputError("There are no piles; the game needs at least one.")
    if len(row) > MAX_PILES:
        raise LimitError(f"There are more than {MAX_PILES:,} piles, which is the limit.")
    if set(map(type, row)) != {int} or min(row) < 1:
        row = [whole(pile, f"Pile {place}", 1) for place, pile in enumerate(row, 1)]
    windows = (len(row) % 2 == 0) == bool(maximiser_starts)  # the maximiser moves last
    value = _lightest_window(row)[0] if windows else _evenest_cut(row)
    played = list(_played(row, value, windows)) if steps and len(row) <= MAX_LINE else None
    return Stones(
        status="exact",
        method="the lightest window" if windows else "the evenest cut",
        value=Fraction(value),
        best_move=_label(_move(row, value, windows), len(row)) if len(row) > 1 else None,
        line=None if played is None else tuple(label for label, _ in played),
        steps=tuple(_working(row, value, windows, bool(maximiser_starts), played)) if steps else (),
    )


def _lightest_window(row: list[int]) -> tuple[int, int]:
    sums = [0, *itertools.accumulate(row)]
    weights = list(map(operator.sub, sums[len(row) // 2 + 1 :], sums))
    return min(weights), weights.index(min(weights))


def _evenest_cut(row: list[int]) -> int:
    """Bisect. Each greedy pass moves a bound to a sum that really occurs, so huge piles cost few extra passes."""
    needed = len(row) // 2 + 1
    least, most = min(row), sum(row) // needed
    while least < most:
        if most >> 16 > least:  # halve the gap between their lengths in bits
            trial = least << (most.bit_length() - least.bit_length()) // 2
        else:
            trial = (least + most + 1) // 2
        runs, total, lightest, nearest = 0, 0, most, 0
        for pile in row:
            if total + pile < trial:
                total += pile
                continue
            if total > nearest:
                nearest = total
            if total + pile < lightest:
                lightest = total + pile
            runs, total = runs + 1, 0
        least, most = (lightest, most) if runs >= needed else (least, max(nearest, total))
    return least


def _cuts(row: Iterable[int], weight: int) -> list[int]:
    """Where the greedy runs of at least `weight` end, after a leading 0."""
    cuts, total = [0], 0
    for end, pile in enumerate(row, 1):
        total += pile
        if total >= weight:
            cuts.append(end)
            total = 0
    return cuts


def _move(row: list[int], value: int, windows: bool) -> int:
    """A best move, as a gap: gap 0 throws the left pile, gap n the right one, and any other merges across it."""
    count = len(row)
    if windows and count % 2 == 0:  # the maximiser merges in the middle
        return count // 2
    if windows:  # the minimiser trims toward the lightest window
        return 0 if _lightest_window(row)[1] else count
    if count % 2:  # the maximiser merges inside a run
        cuts = set(_cuts(row, value)[: count // 2 + 1])
        return next(gap for gap in range(1, count) if gap not in cuts)
    # The minimiser spoils a gap that every cut into heavier runs needs: one where the greedy cuts from both ends meet.
    earliest, latest = _cuts(row, value + 1), [count - cut for cut in reversed(_cuts(reversed(row), value + 1))]
    return next((early for early, late in zip(earliest, latest) if early == late), 0)


def _label(gap: int, count: int) -> str:
    return {0: "left", count: "right"}.get(gap, f"merge{gap}")


def _after(row: list[int], gap: int) -> list[int]:
    if gap == 0:
        return row[1:]
    if gap == len(row):
        return row[:-1]
    return [*row[: gap - 1], row[gap - 1] + row[gap], *row[gap + 1 :]]


def _played(row: list[int], value: int, windows: bool) -> Iterator[tuple[str, list[int]]]:
    while len(row) > 1:
        gap = _move(row, value, windows)
        label = _label(gap, len(row))
        row = _after(row, gap)
        yield label, row[: _SHOWN + 1]


def _shown(row: list[int]) -> str:
    text = " ".join(map(written, row[:_SHOWN]))
    return f"{text} ..." if len(row) > _SHOWN else text


def _working(
    row: list[int], value: int, windows: bool, maximiser: bool, played: list[tuple[str, list[int]]] | None
) -> Iterator[str]:
    size = len(row) // 2 + 1
    if windows:
        start = _lightest_window(row)[1]
        yield f"The maximiser moves last, so the value is the lightest window of {size} neighbouring piles."
        yield (
            f"That is piles {start + 1} to {start + size}: {_shown(row[start : start + size])}, which add up to "
            f"{written(value)}."
        )
        yield "The minimiser trims toward that window. The maximiser merges in the middle, which every window covers."
    else:
        cuts = [*_cuts(row, value)[:size], len(row)]
        runs = (f"[{_shown(row[start:end])}]" for start, end in itertools.pairwise(cuts))
        yield (
            f"The minimiser moves last, so the value is the largest x such that the row cuts into {size} runs of x or "
            "more."
        )
        yield f"With x = {written(value)}: {listed(runs, _SHOWN)}. No such cut exists for {written(value + 1)}."
        yield "The maximiser merges inside a run. Each move of the minimiser's spoils one run at most, so one survives."
    if played is None:
        yield (
            f"A best first move is {_label(_move(row, value, windows), len(row))}. A whole line is shown for up to "
            f"{MAX_LINE:,} piles."
        )
    for ply, (label, after) in enumerate(played or ()):
        yield f"{ply + 1}. {'maximiser' if maximiser == (ply % 2 == 0) else 'minimiser'}: {label} -> {_shown(after)}"
