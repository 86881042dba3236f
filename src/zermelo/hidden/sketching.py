"""As many levels of a game's tree as a picture has room for, with the moves that a solution chooses."""

from collections.abc import Sequence
from fractions import Fraction

from zermelo.hidden.information_sets import Observer, Offer, SameLooks, offers
from zermelo.model.errors import LimitError
from zermelo.model.game_tree import Branch, Sketch
from zermelo.model.limits import Limits
from zermelo.model.policy import Answers
from zermelo.model.results import Detail
from zermelo.model.rules import DICE, OVER
from zermelo.model.walk import Walk

MAX_LEAVES, MAX_LEVELS = 64, 12


class _NoRoom(Exception):
    pass


def sketch(walk: Walk, answers: Answers | None, clock: Limits) -> Sketch:
    levels = 1
    with walk:
        while levels < MAX_LEVELS and _fits(walk, levels + 1, clock):
            levels += 1
        return _Artist(walk, answers, clock).position(levels)


def is_small(walk: Walk, clock: Limits) -> bool:
    """Whether the tree from here on has room in a picture, as deep as any is drawn."""
    with walk:
        return _fits(walk, MAX_LEVELS, clock)


def _fits(walk: Walk, levels: int, clock: Limits) -> bool:
    try:
        _Artist(walk.copy(), None, clock, room=MAX_LEAVES).position(levels)
    except _NoRoom:
        return False
    return True


class _Artist:
    def __init__(self, walk: Walk, answers: Answers | None, clock: Limits, room: int | None = None) -> None:
        self._walk, self._observer, self._looks = walk, Observer(walk), SameLooks()
        self._answers, self._clock, self._room = answers, clock, room

    def position(self, levels: int) -> Sketch:
        walk, rules = self._walk, self._walk.rules
        moves = rules.moves(walk.state)
        if not moves:
            return self._leaf(Sketch(OVER, payoffs=rules.payoffs(walk.state)))
        return self._decision(offers(self._observer, self._looks, moves), 0, moves, levels)

    def _leaf(self, node: Sketch) -> Sketch:
        if self._room == 0:
            raise _NoRoom
        if self._room:
            self._room -= 1
        return node

    def _decision(self, pending: Sequence[Offer], place: int, moves: list[object], levels: int) -> Sketch:
        """A simultaneous turn has a decision for each player. `place` is among its moves, from the picks so far."""
        offer, *later = pending
        node = offer.node
        if not levels:
            return self._leaf(Sketch(node.turn, node.seen, payoffs=self._value(pending)))
        if self._room is not None and len(node.labels) > MAX_LEAVES:
            raise _NoRoom

        shares, branches = self._shares(offer), []
        chosen_first = sorted(range(len(shares)), key=lambda pick: not shares[pick])
        for pick in sorted(chosen_first[:MAX_LEAVES]):
            onward = place * len(offer.menu) + offer.places[pick]
            if later:
                after = self._decision(later, onward, moves, levels - 1)
            else:
                self._observer.push(moves[onward])
                after = self.position(levels - 1)
                self._observer.pop()
            branches.append(Branch(node.labels[pick], shares[pick], after))
        return Sketch(node.turn, node.seen, tuple(branches), left_out=len(shares) - len(branches))

    def _shares(self, offer: Offer) -> Sequence[Fraction | None]:
        node, answers = offer.node, self._answers
        if node.turn == DICE:
            return node.odds
        unknown = [None] * len(node.labels)
        if answers is None or not self._clock.left():
            return unknown
        try:
            choice = answers.choice((node.turn, node.seen) if answers.by_sight else self._walk.state)[node.turn]
        except KeyError:
            return unknown
        except LimitError:
            self._answers = None
            return unknown
        return [choice.get(label, Fraction(0)) for label in node.labels]

    def _value(self, pending: Sequence[Offer]) -> tuple[Fraction, ...] | None:
        walk, answers = self._walk, self._answers
        if answers is None or answers.by_sight:
            return None
        if walk.rules.together(walk.state) and len(pending) < walk.rules.players:
            return None  # halfway through a simultaneous turn there is no position
        known = answers.at(walk, Detail.VALUE)
        return known.value if known else None
