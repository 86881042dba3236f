"""What each player has seen, and the tree of information sets that rules unfold to."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from zermelo.model.errors import LimitError, RulesError, listed
from zermelo.model.game_tree import Node
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk

Seen = tuple[Any, ...]


class Observer:
    """What each player has seen along a walk: an observation at the start and after every move, and their own moves."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.rules = walk, walk.rules
        self._trail: list[tuple[Seen, ...]] = []
        self.catch_up()

    def catch_up(self) -> None:
        """Note the moves that have been made on the walk itself."""
        steps = self.walk.steps
        for made in range(len(self._trail), len(steps) + 1):
            self._note(steps[made][0] if made < len(steps) else self.walk.state, steps[made - 1] if made else None)

    def _note(self, state: Any, step: tuple[Any, Any] | None) -> None:
        rules, views = self.rules, []
        turn = rules.turn(step[0]) if step else OVER
        for player in range(rules.players):
            own: Seen = ()
            if step and (turn in (player, BOTH) or not rules.hidden):
                own = (
                    (rules.pick_label(step[1][player]),) if turn == BOTH and rules.hidden else (rules.label_at(*step),)
                )
            sight = (rules.sees(state, player),) if rules.hidden else ()
            views.append((self._trail[-1][player] if step else ()) + own + sight)
        self._trail.append(tuple(views))

    def push(self, move: Any) -> None:
        self.walk.push(move)
        self._note(self.walk.state, self.walk.steps[-1])

    def pop(self) -> None:
        self.walk.pop()
        self._trail.pop()

    def seen(self, player: int) -> Seen:
        named = self.rules.game.information_set(self.walk.state) if self.rules.from_data else None
        return self._trail[-1][player] if named is None else (named,)


_following: list[Observer] = []


def seen_by(walk: Walk, player: int) -> Seen:
    """For a walk that only ever goes on. Asking again about the same one costs only its new moves."""
    with walk:
        observer = next((one for one in _following if one.walk is walk), None) or Observer(walk)
        observer.catch_up()
    _following[:] = [observer]
    return observer.seen(player)


def labels_of(walk: Walk, menu: list[Any]) -> list[str]:
    with walk:
        return [*map(walk.rules.pick_label if walk.rules.together(walk.state) else walk.rules.label, menu)]


class SameLooks:
    """Checks that positions which look the same to a player offer that player the same moves."""

    def __init__(self) -> None:
        self._offers: dict[tuple[int, Seen], tuple[str, ...]] = {}

    def aligned(
        self, player: int, seen: Seen, labels: list[str], moves: list[Any]
    ) -> tuple[tuple[str, ...], list[Any]]:
        """The labels and the moves, in the order that this information set first had them."""
        known = self._offers.setdefault((player, seen), tuple(labels))
        if known == tuple(labels):
            return known, moves
        if sorted(known) != sorted(labels):
            raise RulesError(
                f"two positions look the same to player {player}, but one offers {listed(known)} and the other "
                f"{listed(labels)}; `sees` must show whatever decides the legal moves"
            )
        return known, [moves[labels.index(label)] for label in known]


def offers(observer: Observer, looks: SameLooks, moves: list[Any]) -> list[tuple[Node, list[Any]]]:
    """The decisions at the observer's position, each with its moves."""
    rules, state = observer.rules, observer.walk.state
    turn = rules.turn(state)
    if turn == DICE:
        weights = rules.weights(state, moves)
        total, kept = sum(weights), [move for move, weight in zip(moves, weights) if weight]
        odds = tuple(Fraction(weight, total) for weight in weights if weight)
        return [(Node(DICE, None, tuple(map(rules.label, kept)), odds), kept)]
    found = []
    for player, menu in rules.deciders(state, moves):
        seen, label = observer.seen(player), rules.pick_label if turn == BOTH else rules.label
        labels, menu = looks.aligned(player, seen, [label(move) for move in menu], menu)
        found.append((Node(player, seen, labels), menu))
    return found


def unfold(start: Walk) -> Iterator[Node]:
    looks, on_path = SameLooks(), set[Any]()

    def visit() -> Iterator[Node | None]:
        """A position's nodes. It yields None once it has played a move, to have the position after it visited."""
        state = walk.state
        moves = walk.rules.moves(state)
        if not moves:
            yield Node(OVER, payoffs=walk.rules.payoffs(state))
            return
        if state in on_path:
            raise LimitError(
                f"A position of {walk.rules.name} repeats after the moves {' '.join(walk.labels())}, so its tree is "
                "endless. Hidden information and trees need play that ends; a turn limit in the state gives that."
            )
        on_path.add(state)
        decisions, together = offers(observer, looks, moves), walk.rules.together(state)
        for picks in itertools.product(*(range(len(menu)) for _, menu in decisions)):
            fresh = next((depth + 1 for depth in reversed(range(len(picks))) if picks[depth]), 0)
            yield from (node for node, _ in decisions[fresh:])
            move = tuple(menu[pick] for (_, menu), pick in zip(decisions, picks))
            observer.push(move if together else move[0])
            yield None
            observer.pop()
        on_path.remove(state)

    with start.copy() as walk:
        observer = Observer(walk)
        stack = [visit()]
        while stack:
            for node in stack[-1]:
                if node is None:
                    stack.append(visit())
                    break
                yield node
            else:
                stack.pop()
