"""A whole strategy: what to play in each position, or on each history that a player can have seen."""

import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

from zermelo.model.contents import bare
from zermelo.model.errors import InputError
from zermelo.model.limits import amended
from zermelo.model.results import Detail, GameSolution, MoveValue, Shares
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

Choice = tuple[Shares, ...]  # by player; empty for a player who has no move there
Fastest = Callable[[Walk, int], list[Any]]  # from a position and its distance


class Answers(ABC):
    """What a method knows of a whole game. Every method gives one, and each can be pickled."""

    rules: Rules
    by_sight = False  # whether a key is `(player, seen)`, and not a state
    whole_states: Callable[[], Any] | None = None  # gives keys in place of its own, or None if they are too many
    missing = "That position cannot be reached from the one that was solved."

    @abstractmethod
    def at(self, walk: Walk, detail: Detail) -> GameSolution | None:
        """A position's own solution, if it is known without more solving."""

    @property
    def positions(self) -> int | None:
        """How many there are, where all of them have been solved."""
        return None

    @property
    def alone(self) -> bool:
        """Whether only player 0 ever moves, as far as is known."""
        return self.rules.players == 1

    def distance(self, state: Any) -> int | None:
        """The moves to the end of a position that `at` knows, where the method has them."""
        return None

    def distance_counts(self) -> list[int] | None:
        """For a player who is alone: how many positions there are at each distance."""
        return None

    def required(self, walk: Walk, detail: Detail) -> GameSolution:
        solution = self.at(walk, detail)
        if solution is None:
            raise InputError(self.missing)
        return solution

    def solution_at(self, walk: Walk) -> GameSolution:
        solution = self.with_distance(walk, self.required(walk, Detail.LINE))
        return amended(solution, moves=self.moves(walk))

    def with_distance(self, walk: Walk, solution: GameSolution) -> GameSolution:
        """Its line is then one of that length."""
        distance, line = self.distance(walk.state), solution.line
        if distance is not None and line is not None and len(line) != distance:
            line = fastest_line(self.fastest, walk, distance)
        return amended(solution, distance=distance, line=line)

    def fastest(self, walk: Walk, distance: int) -> list[Any]:
        """The moves that keep the value, and after which the end is one move nearer."""
        with walk:
            children = [(move, walk.placed(self.rules.play(walk.state, move))) for move in self.rules.moves(walk.state)]
        value = self.required(walk, Detail.VALUE).value
        nearer = ((move, child) for move, child in children if self.distance(child.state) == distance - 1)
        return [move for move, child in nearer if self.required(child, Detail.VALUE).value == value]

    def moves(self, walk: Walk) -> tuple[MoveValue, ...]:
        with walk:
            labelled = [(self.rules.label_at(walk.state, move), move) for move in self.rules.possible(walk.state)]
        found = []
        for label, move in labelled:
            after = self.required(child := walk.after(move), Detail.VALUE)
            distance = 0 if after.turn is None else self.distance(child.state)
            found.append(MoveValue(label, after.value, after.bounds, distance))
        return tuple(found)

    def in_full(self) -> "Answers":
        """Answers that have every key's own solution."""
        return self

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
            return self._answers.choice(self._answers.rules.entered(key))
        match key:
            case int(player), tuple(seen):
                return self._answers.choice((player, tuple(map(held, seen))))
        raise KeyError(key)

    def __len__(self) -> int:
        states = _whole_states(self._answers)
        return self._answers.count() if states is None else len(states)

    def __iter__(self) -> Iterator[Any]:
        states = _whole_states(self._answers)
        return map(self._as_written, self._answers.keys() if states is None else states)

    def _as_written(self, key: Any) -> Any:
        return (key[0], tuple(map(bare, key[1]))) if self.by_sight else self._answers.rules.written(key)

    def items(self) -> ItemsView[Any, Choice]:
        return _Items(self)

    def _solution_at(self, state: Any) -> GameSolution:
        rules = self._answers.rules
        if self.by_sight:
            raise InputError(f"{rules.name} has hidden information, so a position has no solution of its own.")
        own = type(rules.written(rules.start()))
        if type(state) is not own and type(state).__qualname__ == own.__qualname__:
            raise InputError(
                f"That {own.__name__} is from another load of the rules, so it is of another class. Take states from "
                "the game that was solved, or from the keys of `policy`."
            )
        return self._answers.solution_at(Walk(rules).placed(rules.entered(state)))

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
        return _unpickled, (origins, packed(self._answers, with_script=False, game=self._answers.rules.game))


def _whole_states(answers: Answers) -> Any:
    give = answers.in_full().whole_states
    return give() if give else None


def _pairs(answers: Answers) -> Iterator[tuple[Any, Choice]]:
    states = _whole_states(answers)
    return answers.pairs() if states is None else ((state, answers.in_full().choice(state)) for state in states)


def _unpickled(origins: object, answers: bytes) -> Policy:
    """Unpickling the origins has run the rules' files, if this process had not."""
    return Policy(pickle.loads(answers))


class _Items(ItemsView[Any, Choice]):
    _mapping: Policy

    def __iter__(self) -> Iterator[tuple[Any, Choice]]:
        policy = self._mapping
        return ((policy._as_written(key), choice) for key, choice in _pairs(policy._answers))


def only(player: int, mix: Shares, players: int) -> Choice:
    """The choice at a position where one player decides."""
    return tuple(mix if one == player else {} for one in range(players))


def hurrying(payoffs: Sequence[Fraction]) -> frozenset[int]:
    """The players who want the game to end: those whom nobody is ahead of."""
    return frozenset(player for player, paid in enumerate(payoffs) if paid == max(payoffs))


def fastest_line(fastest: Fastest, start: Walk, distance: int) -> tuple[str, ...]:
    walk = start.placed(start.state)
    for left in range(distance, 0, -1):
        move = fastest(walk.placed(walk.state), left)[0]
        with walk:
            walk.push(move)
    return tuple(walk.labels())


class Valued(NamedTuple):
    state: Any  # as the rules wrote it
    choice: Choice
    solution: GameSolution
    distance: int | None


def with_values(policy: Policy) -> Iterator[Valued]:
    """Every entry of a policy whose keys are states."""
    answers = policy._answers.in_full()
    rules, start = answers.rules, Walk(answers.rules)
    for key, choice in _pairs(answers):
        walk = start.placed(rules.entered(rules.written(key)) if rules.stepped else key)
        yield Valued(rules.written(key), choice, answers.required(walk, Detail.VALUE), answers.distance(walk.state))
