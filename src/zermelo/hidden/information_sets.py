"""What each player has seen, and the tree of information sets that rules unfold to."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.model.contents import hashes
from zermelo.model.errors import InputError, LimitError, RulesError, listed
from zermelo.model.game import words_of
from zermelo.model.game_tree import Node
from zermelo.model.rules import BOTH, DICE, OVER, Rules
from zermelo.model.walk import Walk

Seen = tuple[Any, ...]


class Observer:
    """What each player has seen along a walk: an observation at the start and after every move, and their own moves."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.rules = walk, walk.rules
        self.trail: list[tuple[Seen, ...]] = []
        self.catch_up()

    def catch_up(self) -> None:
        """Note the moves that have been made on the walk itself."""
        steps = self.walk.steps
        for made in range(len(self.trail), len(steps) + 1):
            state = steps[made][0] if made < len(steps) else self.walk.state
            if made:
                self._note(state, steps[made - 1])
            else:
                self.trail.append(tuple(self._sight(state, player) for player in range(self.rules.players)))

    def _sight(self, state: Any, player: int) -> Seen:
        return (self.rules.sees(state, player),) if self.rules.hidden else ()

    def _note(self, state: Any, step: tuple[Any, Any]) -> None:
        """Where nothing is hidden, a player sees every move and needs no sight."""
        rules = self.rules
        before, move = step
        turn = rules.turn(before)
        views = []
        for player, seen in enumerate(self.trail[-1]):
            if turn == player or not rules.hidden:
                seen += (rules.label_at(before, move),)
            elif turn == BOTH:
                seen += (rules.pick_label(move[player]),)
            views.append(seen + self._sight(state, player))
        self.trail.append(tuple(views))

    def push(self, move: Any) -> None:
        self.walk.push(move)
        self._note(self.walk.state, self.walk.steps[-1])

    def pop(self) -> None:
        self.walk.pop()
        self.trail.pop()

    def seen(self, player: int) -> Seen:
        named = self.rules.game.information_set(self.walk.state) if self.rules.from_data else None
        return self.trail[-1][player] if named is None else (named,)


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


def places_once_each(menu: list[Any]) -> Sequence[int]:
    """A move that is listed twice, as from a hand with two equal cards, is one move."""
    if not hashes(tuple(menu)):
        return [place for place, move in enumerate(menu) if move not in menu[:place]]
    firsts: dict[Any, int] = {}
    for place, move in enumerate(menu):
        firsts.setdefault(move, place)
    return list(firsts.values())


def different_offers(player: int, known: Sequence[str], labels: Sequence[str]) -> RulesError:
    return RulesError(
        f"two positions look the same to player {player}, but one offers {listed(known)} and the other "
        f"{listed(labels)}; `sees` must show whatever decides the legal moves"
    )


def forgetful(rules: Rules, player: int, state: Any = None) -> InputError:
    if not rules.from_data:
        return RulesError(f"two different moves of player {player} share a label, so that player cannot recall which")
    number = rules.game.information_set(state)
    name = words_of(rules.game).decisions.get((player, number), number)
    return InputError(
        f"The game has imperfect recall: {rules.player_names[player]} reaches one information set, {name}, after "
        "different moves of their own. No method here solves such a game."
    )


def endless(walk: Walk) -> LimitError:
    return LimitError(
        f"A position of {walk.rules.name} repeats after the moves {' '.join(walk.labels())}, so its tree is "
        "endless. Hidden information and trees need play that ends; a turn limit in the state gives that."
    )


class SameLooks:
    """Checks that positions which look the same to a player offer that player the same moves."""

    def __init__(self) -> None:
        self._offers: dict[tuple[int, Seen], tuple[str, ...]] = {}
        self._orders: dict[tuple[str, ...], tuple[str, ...]] = {}  # by the labels, sorted

    def aligned(
        self, player: int, seen: Seen, labels: list[str], as_compiled: bool
    ) -> tuple[tuple[str, ...], Sequence[int]]:
        """The labels in the order that this information set first had them, and their places in these.

        `as_compiled` takes the order that any set first had them in, so that both engines find the same equilibrium.
        """
        known = self._offers.get((player, seen))
        if known is None:
            known = tuple(labels)
            if as_compiled:
                known = self._orders.setdefault(tuple(sorted(labels)), known)
            self._offers[player, seen] = known
        if known == tuple(labels):
            return known, range(len(labels))
        if sorted(known) != sorted(labels):
            raise different_offers(player, known, labels)
        places: dict[str, list[int]] = {}
        for place, label in enumerate(labels):
            places.setdefault(label, []).append(place)
        return known, [places[label].pop(0) for label in known]


class Offer(NamedTuple):
    node: Node
    menu: list[Any]  # as the rules gave it
    places: list[int]  # in the menu, of the node's moves


def offers(observer: Observer, looks: SameLooks, moves: list[Any]) -> list[Offer]:
    """The decisions at the observer's position."""
    rules, state = observer.rules, observer.walk.state
    turn = rules.turn(state)
    if turn == DICE:
        weights = rules.weights(state, moves)
        total, kept = sum(weights), [place for place, weight in enumerate(weights) if weight]
        odds = tuple(Fraction(weights[place], total) for place in kept)
        return [Offer(Node(DICE, None, tuple(rules.label(moves[place]) for place in kept), odds), moves, kept)]
    found = []
    for player, menu in rules.deciders(state, moves):
        seen, label = observer.seen(player), rules.pick_label if turn == BOTH else rules.label
        once = places_once_each(menu) if rules.hidden else range(len(menu))
        labels = [label(menu[place]) for place in once]
        known, order = looks.aligned(player, seen, labels, rules.hidden and not rules.from_data)
        found.append(Offer(Node(player, seen, known), menu, [once[one] for one in order]))
    return found


def unfold(observer: Observer, places: list[int], is_cut: Callable[[], bool] | None = None) -> Iterator[Node]:
    """The nodes from the observer's position on. It is at each as that is given, and `places` has its way there.

    A position that `is_cut` is given as a leaf with no payoffs.
    """
    walk, looks = observer.walk, SameLooks()
    on_path: set[Any] = set()

    def visit() -> Iterator[Node | None]:
        """A position's nodes. It yields None once it has played a move, to have the position after it visited."""
        if is_cut and is_cut():
            yield Node(OVER)
            return
        state = walk.state
        moves = walk.rules.moves(state)
        if not moves:
            yield Node(OVER, payoffs=walk.rules.payoffs(state))
            return
        if state in on_path:
            raise endless(walk)

        on_path.add(state)
        decisions = offers(observer, looks, moves)
        for picks in itertools.product(*(range(len(offer.places)) for offer in decisions)):
            # A later player's node comes again only after an earlier player's pick has changed.
            fresh = next((depth + 1 for depth in reversed(range(len(picks))) if picks[depth]), 0)
            yield from (offer.node for offer in decisions[fresh:])
            place = 0
            for offer, pick in zip(decisions, picks):
                place = place * len(offer.menu) + offer.places[pick]
            places.append(place)
            observer.push(moves[place])
            yield None
            observer.pop()
            places.pop()
        on_path.remove(state)

    with walk:
        stack = [visit()]
        while stack:
            for node in stack[-1]:
                if node is None:
                    stack.append(visit())
                    break
                yield node
            else:
                stack.pop()
