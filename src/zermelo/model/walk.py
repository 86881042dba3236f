"""A way through a game, move by move, which can say how it came to a fault."""

import collections
import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from zermelo.model.contents import bare
from zermelo.model.errors import InputError, listed
from zermelo.model.game import words_of
from zermelo.model.numbers import clipped
from zermelo.model.rules import DICE, Rules, place_of_error, when
from zermelo.model.watchdog import Abandoned, Stuck

_MOST_WORDS = 30  # in the name of a move


class Walk:
    """A position together with the way there. As a context, it turns the rules' exceptions into messages."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.steps: list[tuple[Any, Any]] = []
        with self:
            self.state = rules.start()

    def __enter__(self) -> "Walk":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Abandoned) and not error.args:
            error.args = (f"It was in {place_of_error(error)}. {when(self.labels())}",)
        if isinstance(error, Exception | Stuck) and not getattr(error, "explained", False):
            blamed = self.rules.blame(error, self.labels())
            blamed.explained = True  # type: ignore[attr-defined]
            raise blamed from error

    def copy(self) -> "Walk":
        twin = object.__new__(Walk)
        twin.rules, twin.steps, twin.state = self.rules, list(self.steps), self.state
        return twin

    def placed(self, state: Any) -> "Walk":
        """A walk that starts at another state."""
        twin = object.__new__(Walk)
        twin.rules, twin.steps = self.rules, []
        twin.state = self.rules.contents.held(bare(state))
        return twin

    def labels(self) -> list[str]:
        try:
            return [self.rules.label_at(state, move) for state, move in self.steps]
        except (Exception, Stuck):  # the fault being reported may be in `label` itself
            return [repr(move) for _, move in self.steps]

    def push(self, move: Any) -> None:
        self.steps.append((self.state, move))
        self.state = self.rules.play(self.state, move)

    def after(self, move: Any) -> "Walk":
        with self.copy() as walk:
            walk.push(move)
        return walk

    def push_picks(self, picks: Sequence[Any], dice: random.Random, moves: Sequence[Any]) -> None:
        """Play each decider's pick or, where there is none, roll the dice."""
        if not picks:
            self.push(self.draw(dice, moves))
        else:
            self.push(tuple(picks) if self.rules.together(self.state) else picks[0])

    def pop(self) -> None:
        self.state = self.steps.pop()[0]

    def retrace(self, moves: Iterable[Any]) -> "Walk":
        """A copy that has played `moves`, each replaced by the equal move that the rules themselves give."""
        with self.copy() as walk:
            for move in moves:
                walk.push(next((legal for legal in self.rules.moves(walk.state) if legal == move), move))
        return walk

    def follow(self, labels: str | Iterable[object]) -> "Walk":
        """Play moves by label, or by a file's own words for them."""
        words = labels.split() if isinstance(labels, str) else list(map(str, labels))
        if words_of(self.rules.game).moves:
            try:
                self.copy()._follow(words, by_label_first=True)
            except InputError:  # a label may be only the first word of the move that was meant
                return self._follow(words, by_label_first=False)
        return self._follow(words, by_label_first=True)

    def _follow(self, words: list[str], by_label_first: bool) -> "Walk":
        left = collections.deque(words)
        while left:
            with self:
                legal = [(self.rules.label_at(self.state, move), move) for move in self.rules.moves(self.state)]
            label = left.popleft()
            found = [move for name, move in legal if name == label]
            if not (found and by_label_first):
                found = self._as_spoken(legal, label, left) or found
            if not found:
                raise illegal_move(len(self.steps) + 1, label, [name for name, _ in legal])
            with self:
                self.push(found[0])
        return self

    def _as_spoken(self, legal: list[tuple[str, Any]], first: str, left: collections.deque[str]) -> list[Any]:
        """The move whose words come next, if any does. They are taken from `left`."""
        words = words_of(self.rules.game)
        if not words.moves:
            return []
        moves = {words.move(label): move for label, move in legal}
        spoken = [first, *left]
        for count in range(min(len(spoken), _MOST_WORDS), 0, -1):
            if (phrase := " ".join(spoken[:count]).removesuffix(",")) in moves:
                for _ in range(count - 1):
                    left.popleft()
                return [moves[phrase]]
        return []

    def wander(self, chooser: random.Random, plies: int) -> Iterator[list[Any]]:
        """Play at random, yielding the legal moves of each position on the way, the last included."""
        for _ in range(plies):
            moves = self.rules.moves(self.state)
            yield moves
            if not moves:
                return
            self.push(self.draw(chooser, moves))

    def draw(self, chooser: random.Random, moves: Sequence[Any]) -> Any:
        if self.rules.turn(self.state) != DICE:
            return chooser.choice(moves)
        return moves[weighted_index(chooser.randrange, self.rules.weights(self.state, moves))]


def illegal_move(number: int, label: str, legal: Sequence[str]) -> InputError:
    options = f"The legal moves are: {listed(legal, 100)}." if legal else "The game is over."
    return InputError(f'Move {number}, "{clipped(label)}", is not legal. {options}')


def weighted_index(below: Callable[[int], int], weights: Sequence[int]) -> int:
    """Draw an index with exactly its share of the integer weights."""
    ticket = below(sum(weights))
    return next(index for index, reach in enumerate(itertools.accumulate(weights)) if ticket < reach)
