"""Picks the method for a listed game with nothing hidden, and reads the play out of its values."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from zermelo.graph.induction import Exploded, Induction
from zermelo.graph.intervals import intervals
from zermelo.graph.positions import Graph
from zermelo.graph.retrograde import Retrograde
from zermelo.graph.stochastic_loops import Bounded
from zermelo.graph.strong_components import Order, ordered
from zermelo.graph.subgame_perfect import Subgame
from zermelo.graph.valuation import Valuation
from zermelo.model.errors import Interrupted, LimitError
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.numbers import approximate, brief
from zermelo.model.policy import Choice, Policy
from zermelo.model.results import Detail, GameSolution, shares, turn_name
from zermelo.model.rules import BOTH, DICE, OVER

MAX_STEPS = 200
_SMALL = 5_000  # positions; below this, exact induction is tried before any bounds are made


def valued(graph: Graph, limits: Limits) -> tuple[Valuation, Order]:
    order = ordered(graph, limits)
    if not graph.zero_sum or not (graph.rules.scored or order.loops or len(graph) > _SMALL):
        try:
            return Subgame(graph, order, limits), order
        except Exploded as why:
            raise LimitError(f"{why} Bounds are given only for zero-sum games.") from None
    if not graph.has_chance and not graph.has_tables:
        valuation: Valuation = Retrograde(graph, limits)
        valuation.method = valuation.method if order.loops else Induction.method
        return valuation, order
    bounded = (
        None if len(graph) < _SMALL and not order.loops else Bounded(graph, order, intervals(graph, order, limits))
    )
    try:
        if bounded and order.loops:
            bounded.make_exact(limits)
            return bounded, order
        return Induction(graph, order, limits), order
    except (Exploded, Exhausted, KeyboardInterrupt) as why:
        bounded = bounded or Bounded(graph, order, intervals(graph, order, limits.afresh()))
        if isinstance(why, KeyboardInterrupt):
            raise Interrupted(described(bounded, 0, Detail.MOVES)) from None
        bounded.notes += (getattr(why, "advice", str(why)),)
        return bounded, order


def choice(valuation: Valuation, position: int) -> Choice:
    graph, rules = valuation.graph, valuation.graph.rules
    turn = int(graph.edges.turns[position])
    if turn == BOTH:
        menus = rules.menus(graph.states[position])
        return tuple(shares([*map(rules.pick_label, menu)], mix) for menu, mix in zip(menus, valuation.mixes(position)))
    picked = {rules.label(graph.moves(position)[valuation.best(position)[0]]): Fraction(1)} if turn >= 0 else {}
    return tuple(picked if player == turn else {} for player in range(rules.players))


class PositionPolicy(Policy):
    def __init__(self, valuation: Valuation) -> None:
        self._valuation, self._graph = valuation, valuation.graph
        self._deciding = (self._graph.edges.turns >= 0) | (self._graph.edges.turns == BOTH)

    def __getitem__(self, state: Any) -> Choice:
        position = self._graph.find(state)
        if not self._deciding[position]:
            raise KeyError(state)
        return choice(self._valuation, position)

    def __len__(self) -> int:
        return int(self._deciding.sum())

    def __iter__(self) -> Iterator[Any]:
        return (self._graph.states[int(position)] for position in self._deciding.nonzero()[0])

    def _pairs(self) -> Iterator[tuple[Any, Choice]]:
        return zip(self, (choice(self._valuation, int(position)) for position in self._deciding.nonzero()[0]))


def _line(valuation: Valuation, position: int) -> Iterator[str]:
    """Best play up to the end, a repeat, or the first chance or simultaneous turn."""
    graph, seen = valuation.graph, set()
    while graph.edges.turns[position] >= 0 and position not in seen:
        seen.add(position)
        move = valuation.best(position)[0]
        yield graph.rules.label(graph.moves(position)[move])
        position = graph.children(position)[move]


def _working(valuation: Valuation, order: Order) -> Iterator[str]:
    graph, rules = valuation.graph, valuation.graph.rules

    def worth(position: int) -> str:
        paid = valuation.payoffs(position)
        return brief(paid[0]) if rules.scored else f"({', '.join(map(brief, paid))})"

    inner = order.positions[graph.edges.turns[order.positions] != OVER]
    if len(inner) > MAX_STEPS:
        yield f"Of {len(inner):,} positions, these are the {MAX_STEPS} solved last."
    for position in inner[-MAX_STEPS:].tolist():
        state, turn = graph.states[position], graph.edges.turns[position]
        pairs = zip(graph.moves(position), graph.children(position))
        options = ", ".join(
            f"{rules.label_at(state, move)} gives {worth(child)}" for move, child in itertools.islice(pairs, 25)
        )
        plays = (
            " / ".join(f"{n} {brief(s)}" if s < 1 else n for n, s in own.items())
            for own in choice(valuation, position)
            if own
        )
        who = (
            "Chance averages these"
            if turn == DICE
            else f"{'They pick' if turn == BOTH else f'Player {turn} picks'} {' against '.join(plays)}"
        )
        yield f"{' '.join(rules.show(state).split())}: {options}. {who}, so it is worth {worth(position)}."


def described(valuation: Valuation, position: int, detail: Detail, order: Order | None = None) -> GameSolution:
    """The solution of one position; with `order`, the working too."""
    graph = valuation.graph
    (least, most), turn = valuation.bounds(position), int(graph.edges.turns[position])
    best = valuation.best(position) if turn >= 0 and detail is not Detail.VALUE else ()
    moves = graph.moves(position)
    return GameSolution(
        status="exact" if least == most else "bounded",
        method=valuation.method + ", with a table at each simultaneous turn" * graph.has_tables,
        notes=valuation.remarks(position),
        value=valuation.payoffs(position) if least == most else None,
        bounds=None if least == most else (least, most),
        estimate=None if least == most else approximate((least + most) / 2),
        best_moves=None if detail is Detail.VALUE else tuple(graph.rules.label(moves[move]) for move in best),
        line=None if detail is not Detail.LINE else tuple(_line(valuation, position)),
        strategy=choice(valuation, position) if turn == BOTH and detail is not Detail.VALUE else None,
        turn=turn_name(turn),
        nodes=len(graph),
        steps=tuple(_working(valuation, order)) if order else (),
        policy=PositionPolicy(valuation),
    )
