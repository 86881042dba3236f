"""A number that can only be added to. Code that runs on one without a fault would do the same on any integer."""

from typing import Any, NoReturn

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import made

LOOKED_AT = "a running total that is looked at"


class Total:
    """`_amount`, known to be a constant plus multiples of some totals.

    Each total has a tag, and `_tag` is the same multiples of those. `_size` is at least the sum of the multiples'
    sizes, and while it is small beside the gaps between tags, equal tags mean equal multiples.
    """

    _amount: int
    _tag: int
    _size: int

    def __init__(self, amount: int, tag: int, size: int) -> None:
        self._amount, self._tag, self._size = amount, tag, size

    @staticmethod
    def _new(cls: Any, amount: int, tag: int, size: int) -> Any:
        return made(cls, amount, tag, size)

    @staticmethod
    def _fields_of(thing: "Total") -> tuple[int, int, int]:
        return thing._amount, thing._tag, thing._size

    def __add__(self, other: Any) -> "Total":
        if isinstance(other, Total):
            return Total(self._amount + other._amount, self._tag + other._tag, self._size + other._size)
        return Total(self._amount + _whole(other), self._tag, self._size)

    def __mul__(self, other: Any) -> "Total":
        times = _whole(other)
        return Total(self._amount * times, self._tag * times, self._size * abs(times))

    def __neg__(self) -> "Total":
        return Total(-self._amount, -self._tag, self._size)

    def __sub__(self, other: Any) -> "Total":
        return self + -other

    def __rsub__(self, other: Any) -> "Total":
        return -self + other

    def __pos__(self) -> "Total":
        return self

    def __deepcopy__(self, memo: Any) -> "Total":
        return self

    def _look(self, other: Any = None) -> NoReturn:
        assert False, "a running total that is looked at"  # noqa: B011 - compiled, only this is a fault

    __radd__, __rmul__, __copy__ = __add__, __mul__, __pos__
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _look
    __bool__ = __hash__ = __str__ = __repr__ = __abs__ = _look


models(Total)(Total)


def _whole(number: Any) -> int:
    assert not isinstance(number, Total) and isinstance(number, int), "a running total that is looked at"
    return number + 0


def form_of(number: Any) -> tuple[int, int, int]:
    """The amount, tag and size of a total or an integer."""
    if isinstance(number, Total):
        return number._amount, number._tag, number._size
    return _whole(number), 0, 0
