"""`bytes` and `bytearray`, as far as they are used for a board."""

from collections.abc import Iterator
from typing import Any

from zermelo.compiler.marks import models
from zermelo.compiler.runtime.primitives import made, spelt, viewed

Binary = bytes | bytearray


def _byte(number: Any) -> Any:
    if not 0 <= number | 0 < 256:
        raise ValueError
    return number + 0


def _holding(cls: Any, numbers: Any) -> Any:
    return made(cls, list(numbers) if cls is bytearray else tuple(numbers))


@models(bytes)
class Bytes:
    _numbers: Any

    @staticmethod
    def _fields_of(thing: Any) -> tuple[Any, ...]:
        return (list(thing) if type(thing) is bytearray else tuple(thing),)

    @staticmethod
    def _parts_of(thing: Any) -> tuple[Any, ...]:
        return (tuple(thing),)

    @staticmethod
    def _thing_from(cls: Any, parts: Any) -> Any:
        return cls(parts[0])

    def _parts(self) -> Any:
        return (viewed(self._numbers),)

    @staticmethod
    def _rebuilt(cls: Any, parts: Any) -> Any:
        return _holding(cls, parts[0])

    @staticmethod
    def _new(cls: Any, source: Any = 0, /) -> Any:
        if isinstance(source, Binary):
            return _holding(cls, source._numbers)
        assert not isinstance(source, str) and (not isinstance(source, int) or source >= 0), "TypeError"
        return _holding(cls, [0] * source if isinstance(source, int) else [_byte(number) for number in source])

    def _text(self) -> Any:
        return spelt(viewed(self._numbers))

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[int]:
        yield from self._numbers

    def __getitem__(self, key: Any) -> Any:
        return _holding(type(self), self._numbers[key]) if isinstance(key, slice) else self._numbers[key]

    def __contains__(self, part: Any) -> bool:
        return self.find(part) >= 0

    def __hash__(self) -> int:
        return hash(self._text())

    def __eq__(self, other: Any) -> Any:
        return self._text() == other._text() if isinstance(other, Binary) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self._text() < other._text()

    def __le__(self, other: Any) -> Any:
        return self._text() <= other._text()

    def __add__(self, other: Any) -> Any:
        return _holding(type(self), viewed(self._numbers) + viewed(other._numbers))

    def __mul__(self, times: int) -> Any:
        return _holding(type(self), self._numbers * times)

    def __copy__(self) -> Any:
        return _holding(type(self), self._numbers)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.__copy__()

    def find(self, part: Any, start: Any = None, end: Any = None, /) -> Any:
        return self._text().find(_sought(part), start, end)

    def index(self, part: Any, start: Any = None, end: Any = None, /) -> Any:
        return self._text().index(_sought(part), start, end)

    def count(self, part: Any, start: Any = None, end: Any = None, /) -> Any:
        return self._text().count(_sought(part), start, end)


def _sought(part: Any) -> Any:
    return part._text() if isinstance(part, Binary) else chr(_byte(part))


@models(bytearray)
class ByteArray(Bytes):
    copy = _relaid = Bytes.__copy__

    def __setitem__(self, place: int, number: int) -> None:
        self._numbers[place + 0] = _byte(number)

    def append(self, number: int, /) -> None:
        self._numbers.append(_byte(number))

    def pop(self, place: int = -1, /) -> Any:
        return self._numbers.pop(place)
