"""A whole strategy: what to play in each position, or on each history that a player can have seen."""

from collections.abc import ItemsView, Iterator, Mapping
from typing import Any

from zermelo.model.results import Shares

Choice = tuple[Shares, ...]  # by player; empty for a player who has no move there


class Policy(Mapping[Any, Choice]):
    """A mapping that works out each entry when it is read."""

    def _pairs(self) -> Iterator[tuple[Any, Choice]]:
        """Every entry, without looking each key up again."""
        return ((key, self[key]) for key in self)

    def items(self) -> ItemsView[Any, Choice]:
        return _Items(self)

    def __repr__(self) -> str:
        return "<policy: position -> each player's moves and their shares>"


class _Items(ItemsView[Any, Choice]):
    _mapping: Policy

    def __iter__(self) -> Iterator[tuple[Any, Choice]]:
        return self._mapping._pairs()
