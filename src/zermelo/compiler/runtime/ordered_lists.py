"""`heapq` and `bisect`."""

import bisect
import heapq
from typing import Any

from zermelo.compiler.marks import stands_in_for


def _rise(heap: Any, top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[(place - 1) >> 1]:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = item


def _sink(heap: Any, top: int) -> None:
    """All the way to a leaf and then back up, which is what gives ties the places that they have in Python."""
    place, item = top, heap[top]
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place = heap[child], child
    heap[place] = item
    _rise(heap, top, place)


@stands_in_for(heapq.heappush)
def heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@stands_in_for(heapq.heappop)
def heappop(heap: Any, /) -> Any:
    last = heap.pop()
    if not heap:
        return last
    least, heap[0] = heap[0], last
    _sink(heap, 0)
    return least


@stands_in_for(heapq.heapreplace)
def heapreplace(heap: Any, item: Any, /) -> Any:
    least, heap[0] = heap[0], item
    _sink(heap, 0)
    return least


@stands_in_for(heapq.heappushpop)
def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


@stands_in_for(heapq.heapify)
def heapify(heap: Any, /) -> None:
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)


@stands_in_for(heapq.nsmallest)
def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    assert n > 0
    return sorted(iterable, key=key)[:n]


@stands_in_for(heapq.nlargest)
def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    assert n > 0
    return sorted(iterable, key=key, reverse=True)[:n]


def _halved(row: Any, item: Any, after_equals: bool) -> int:
    low, high = 0, len(row)
    while low < high:
        middle = (low + high) // 2
        if not item < row[middle] if after_equals else row[middle] < item:
            low = middle + 1
        else:
            high = middle
    return low


@stands_in_for(bisect.bisect_left)
def bisect_left(a: Any, x: Any) -> int:
    return _halved(a, x, False)


@stands_in_for(bisect.bisect_right)
def bisect_right(a: Any, x: Any) -> int:
    return _halved(a, x, True)


@stands_in_for(bisect.insort_right)
def insort_right(a: Any, x: Any) -> None:
    a.insert(_halved(a, x, True), x)


@stands_in_for(bisect.insort_left)
def insort_left(a: Any, x: Any) -> None:
    a.insert(_halved(a, x, False), x)
