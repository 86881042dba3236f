"""Reads solutions, the policy and the working out of a listed game's values."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation
from zermelo.model.numbers import approximate, brief
from zermelo.model.outcomes import Method
from zermelo.model.policy import Answers, Choice, Policy, only
from zermelo.model.results import Detail, EngineName, GameSolution, shares, turn_name
from zermelo.model.rules import BOTH, DICE, OVER, Walk

MAX_STEPS = 200


class ListedAnswers(Answers):
    def __init__(self, valuation: Valuation, method: Method, engine: EngineName, engine_notes: tuple[str, ...]) -> None:
        self._valuation, self._graph, self.rules = valuation, valuation.graph, valuation.graph.rules
        self._method, self._engine, self._engine_notes = method.value, engine, engine_notes
        if self._graph.has_tables:
            self._method += ", with a table at each simultaneous turn"
        self.in_the_rules_order = False  # of equally good moves the policy takes the first, not the quickest

    def at(self, walk: Walk, detail: Detail) -> GameSolution | None:
        try:
            position = self._graph.states.find(walk.state)
        except KeyError:
            return None
        with walk:
            return self.described(position, detail)

    def described(self, position: int, detail: Detail) -> GameSolution:
        valuation, graph = self._valuation, self._graph
        (least, most), turn = valuation.bounds(position), int(graph.edges.turns[position])
        best = valuation.best(position) if turn >= 0 and detail is not Detail.VALUE else ()
        moves = graph.moves(position)
        return GameSolution(
            status="exact" if least == most else "bounded",
            method=self._method,
            notes=valuation.remarks(position) + self._engine_notes,
            value=valuation.payoffs(position) if least == most else None,
            bounds=None if least == most else (least, most),
            estimate=None if least == most else approximate((least + most) / 2),
            best_moves=None if detail is Detail.VALUE else tuple(graph.rules.label(moves[move]) for move in best),
            line=None if detail is not Detail.LINE else tuple(_line(valuation, position)),
            strategy=_choice(valuation, position) if turn == BOTH and detail is not Detail.VALUE else None,
            turn=turn_name(turn),
            nodes=len(graph),
            engine=self._engine,
            policy=Policy(self),
        )

    def choice(self, key: Any) -> Choice:
        position = self._graph.states.find(key)
        if self._graph.edges.turns[position] in (DICE, OVER):
            raise KeyError(key)
        return _choice(self._valuation, position, self.in_the_rules_order)

    def count(self) -> int:
        return len(self._deciding)

    def keys(self) -> Iterator[Any]:
        return (self._graph.states[int(position)] for position in self._deciding)

    def pairs(self) -> Iterator[tuple[Any, Choice]]:
        choices = (_choice(self._valuation, int(position), self.in_the_rules_order) for position in self._deciding)
        return zip(self.keys(), choices)

    @cached_property
    def _deciding(self) -> Any:
        return np.flatnonzero((self._graph.edges.turns >= 0) | (self._graph.edges.turns == BOTH))


def _choice(valuation: Valuation, position: int, in_the_rules_order: bool = False) -> Choice:
    graph, rules = valuation.graph, valuation.graph.rules
    turn = int(graph.edges.turns[position])
    if turn == BOTH:
        menus = graph.menus(position)
        return tuple(shares([*map(rules.pick_label, menu)], mix) for menu, mix in zip(menus, valuation.mixes(position)))
    if turn < 0:
        return only(turn, {}, rules.players)
    best = valuation.best(position)
    move = graph.moves(position)[min(best) if in_the_rules_order else best[0]]
    return only(turn, {rules.label(move): Fraction(1)}, rules.players)


def _line(valuation: Valuation, position: int) -> Iterator[str]:
    """Best play up to the end, a repeat, or the first chance or simultaneous turn."""
    graph, seen = valuation.graph, set()
    while graph.edges.turns[position] >= 0 and position not in seen:
        seen.add(position)
        move = valuation.best(position)[0]
        yield graph.rules.label(graph.moves(position)[move])
        position = graph.children(position)[move]


def working(valuation: Valuation, order: Order) -> Iterator[str]:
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
            for own in _choice(valuation, position)
            if own
        )
        who = (
            "Chance averages these"
            if turn == DICE
            else f"{'They pick' if turn == BOTH else f'Player {turn} picks'} {' against '.join(plays)}"
        )
        yield f"{' '.join(rules.show(state).split())}: {options}. {who}, so it is worth {worth(position)}."
