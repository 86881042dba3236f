"""A built-in game may bring what is known of it, apart from its rules, whose fingerprint then stays as it is."""

from collections.abc import Iterator
from typing import Any, Protocol


class Theory(Protocol):
    """Of a game in which whoever cannot move loses."""

    def grundy(self, state: Any) -> int: ...

    def moves(self, state: Any, winning: bool) -> Iterator[Any]:
        """In the rules' order: those that leave a Grundy value of 0, or all."""

    def working(self, state: Any) -> Iterator[str]: ...


theories: dict[type, Theory] = {}  # a subclass may change the rules, so it has none
