"""Atoms: the constants, such as strings and None, that compiled code passes around by number."""

from collections.abc import Iterable
from typing import Any


class Word(int):
    """The number of an atom that is a string."""

    text: str


class Alphabet:
    """Numbers the constants that compiled code passes around as atoms."""

    def __init__(self, things: Iterable[Any] = ()) -> None:
        self.things: list[Any] = []
        self._numbers: dict[Any, int] = {}
        for thing in things:
            self.number(thing)

    def __reduce__(self) -> tuple[Any, ...]:
        return Alphabet, (self.things,)

    def find(self, thing: Any) -> int | None:
        return self._numbers.get(thing if type(thing) is str else id(thing))

    def number(self, thing: Any) -> int:
        key = thing if type(thing) is str else id(thing)
        if key not in self._numbers:
            number = len(self.things)
            if type(thing) is str:
                number = Word(number)
                number.text = thing
            self._numbers[key] = number
            self.things.append(thing)
        return self._numbers[key]


def words_in(atoms: Iterable[int]) -> list[Word]:
    return [atom for atom in sorted(atoms) if isinstance(atom, Word)]
