"""A way through a game as labels: one for a move or a roll, and one for each player at a simultaneous turn."""

import itertools
import math
import random
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.hidden.information_sets import places_once_each
from zermelo.model.errors import InputError, LimitError
from zermelo.model.results import Shares, distinct
from zermelo.model.rules import DICE, Rules
from zermelo.model.walk import Walk, illegal_move, weighted_index
from zermelo.tables.profiles import vector

MAX_LABELS = 2000
Labels = tuple[str, ...]
Menus = dict[int, dict[str, Any]]  # each decider's moves by label, where DICE is one; empty at the end
Picks = Mapping[int, str]


class Halt(NamedTuple):
    """A position on a route."""

    labels: Labels  # that lead to it
    walk: Walk
    menus: Menus

    @classmethod
    def at(cls, labels: Labels, walk: Walk) -> "Halt":
        return cls(labels, walk, menus_at(walk))

    def labels_after(self, picks: Picks) -> Labels:
        return (*self.labels, *(picks[player] for player in self.menus))

    def walk_after(self, picks: Picks) -> Walk:
        moves = tuple(menu[picks[player]] for player, menu in self.menus.items())
        with self.walk as walk:
            is_together = walk.rules.together(walk.state)
        return walk.after(moves if is_together else moves[0])

    def after(self, picks: Picks) -> "Halt":
        return Halt.at(self.labels_after(picks), self.walk_after(picks))

    def cells(self) -> Iterator[dict[int, str]]:
        """Each way that the deciders can pick."""
        return (dict(zip(self.menus, labels)) for labels in itertools.product(*self.menus.values()))

    @property
    def cell_count(self) -> int:
        return math.prod(map(len, self.menus.values())) if self.menus else 0

    def picks_towards(self, later: "Halt") -> dict[int, str]:
        return dict(zip(self.menus, later.labels[len(self.labels) :]))

    def asks(self, player: int) -> bool:
        """A player with no choices at a simultaneous turn is not asked."""
        menu = self.menus.get(player, {})
        with self.walk as walk:
            return bool(menu) and not (list(menu.values()) == [None] and walk.rules.together(walk.state))

    def odds(self) -> Shares:
        """Of a chance turn."""
        with self.walk as walk:
            weights = walk.rules.weights(walk.state, list(self.menus[DICE].values()))
        total = sum(weights)
        return {label: Fraction(weight, total) for label, weight in zip(self.menus[DICE], weights)}

    def legal(self, player: int, label: str, number: int) -> str:
        if label not in self.menus[player]:
            raise illegal_move(number, label, list(self.menus[player]))
        return label


def menus_at(walk: Walk) -> Menus:
    rules = walk.rules
    with walk:
        moves = rules.possible(walk.state)
        if not moves:
            return {}
        menus = rules.deciders(walk.state, moves)
        if rules.hidden:
            menus = [(player, [menu[place] for place in places_once_each(menu)]) for player, menu in menus]
        label = rules.pick_label if rules.together(walk.state) else rules.label
        return {player: dict(zip(distinct([*map(label, menu)]), menu)) for player, menu in menus or [(DICE, moves)]}


def route(rules: Rules, labels: Sequence[str]) -> list[Halt]:
    """Every position from the start to where the labels lead."""
    require_few(labels)
    halts, left = [Halt.at((), Walk(rules))], deque(labels)
    while left:
        here, number = halts[-1], len(halts)
        if not here.menus:
            raise illegal_move(number, left[0], [])
        if len(left) < len(here.menus):
            raise InputError(f"Move {number} is a simultaneous turn, so it needs a pick for each player.")
        halts.append(here.after({player: here.legal(player, left.popleft(), number) for player in here.menus}))
    return halts


def require_few(labels: Sequence[str]) -> None:
    if len(labels) > MAX_LABELS:
        raise LimitError(f"The game has gone past {MAX_LABELS:,} moves, which is the limit here.")


def evenly(labels: Iterable[str]) -> Shares:
    names = list(labels)
    return dict.fromkeys(names, Fraction(1, len(names)))


def joint_picks(mixes: Mapping[int, Shares]) -> list[tuple[Picks, Fraction]]:
    """Each way that players who mix can pick together, with its chance."""
    ways: list[tuple[Picks, Fraction]] = [({}, Fraction(1))]
    for player, mix in mixes.items():
        ways = [({**picks, player: label}, chance * share) for picks, chance in ways for label, share in mix.items()]
    return ways


def drawn(mix: Shares, chooser: random.Random) -> str:
    return list(mix)[weighted_index(chooser.randrange, vector(list(mix.values())).tops)]
