"""Sorts lists that are too long for insertion. With `ranked`, an item is a pair, and only its first part counts."""

from typing import Any

from zermelo.compiler.marks import routine


def _before(one: Any, other: Any, ranked: Any) -> Any:
    return one[0] < other[0] if ranked is not None else one < other


@routine
def sort_long(items: Any, ranked: Any) -> None:
    width = 1
    while width < len(items):
        runs = tuple(items)
        for start in range(0, len(runs), 2 * width):
            middle, end = min(start + width, len(runs)), min(start + 2 * width, len(runs))
            left, right = start, middle
            for place in range(start, end):
                from_right = left == middle or (right < end and _before(runs[right], runs[left], ranked))
                items[place] = runs[right if from_right else left]
                left, right = (left, right + 1) if from_right else (left + 1, right)
        width *= 2


@routine
def require_one_order(items: Any, ranked: Any) -> None:
    """Every stable sort gives the same list only if the items fall into ranks, as sets under `<` need not."""
    assert len(items) <= 1000, "sorting many sets or objects"
    for first in range(len(items)):
        tied = True
        for later in range(first + 1, len(items)):
            tied = tied and not _before(items[later - 1], items[later], ranked)
            in_rank = _before(items[first], items[later], ranked) != tied
            assert in_rank and not _before(items[later], items[first], ranked), "sorting items that are in no one order"
