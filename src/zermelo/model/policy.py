"""A whole strategy: what to play in each position, or on each history that a player can have seen."""

import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import ItemsView, Iterator, Mapping
from typing import Any, Self

from zermelo.model.contents import bare
from zermelo.model.results import Detail, GameSolution, Shares
from zermelo.model.rules import Rules, Walk

Choice = tuple[Shares, ...]  # by player; empty for a player who has no move there


class Answers(ABC):
    """What a method knows of a whole game. Every method gives one, and each can be pickled."""

    rules: Rules
    by_sight = False  # whether a key is `(player, seen)`, and not a state

    @abstractmethod
    def at(self, walk: Walk, detail: Detail) -> GameSolution | None:
        """A position's own solution, if it is known without more solving."""

    @abstractmethod
    def choice(self, key: Any) -> Choice:
        """Raises KeyError where nobody decides."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def keys(self) -> Iterator[Any]: ...

    def pairs(self) -> Iterator[tuple[Any, Choice]]:
        return ((key, self.choice(key)) for key in self.keys())


class Policy(Mapping[Any, Choice]):
    """A read-only mapping that works out each entry when it is read."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self.by_sight = answers.by_sight

    def __getitem__(self, key: Any) -> Choice:
        held = self._answers.rules.contents.held
        if not self.by_sight:
            return self._answers.choice(held(key))
        match key:
            case int(player), tuple(seen):
                return self._answers.choice((player, tuple(map(held, seen))))
        raise KeyError(key)

    def __len__(self) -> int:
        return self._answers.count()

    def __iter__(self) -> Iterator[Any]:
        return map(self._as_written, self._answers.keys())

    def _as_written(self, key: Any) -> Any:
        return (key[0], tuple(map(bare, key[1]))) if self.by_sight else bare(key)

    def items(self) -> ItemsView[Any, Choice]:
        return _Items(self)

    def __repr__(self) -> str:
        key = "(player, seen)" if self.by_sight else "position"
        return f"<policy: {key} -> each player's moves and their shares>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from zermelo.model.shipping import packed

        homes = (sys.modules.get(kind.__module__) for kind in type(self._answers.rules.game).__mro__)
        origins = [getattr(home, "__origin__", None) for home in homes]
        return _unpickled, (origins, packed(self._answers, with_script=False))


def _unpickled(origins: object, answers: bytes) -> Policy:
    """Unpickling the origins has run the rules' files, if this process had not."""
    return Policy(pickle.loads(answers))


class _Items(ItemsView[Any, Choice]):
    _mapping: Policy

    def __iter__(self) -> Iterator[tuple[Any, Choice]]:
        policy = self._mapping
        return ((policy._as_written(key), choice) for key, choice in policy._answers.pairs())


def only(player: int, mix: Shares, players: int) -> Choice:
    """The choice at a position where one player decides."""
    return tuple(mix if one == player else {} for one in range(players))
