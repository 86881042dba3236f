"""Reads solutions, the policy and the working out of a listed game's values."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.graph.ledger import hopeless, labelled, never_ends, valued
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation
from zermelo.model.game import words_of
from zermelo.model.limits import amended
from zermelo.model.numbers import brief
from zermelo.model.outcomes import Method
from zermelo.model.policy import Answers, Choice, Policy, hurrying, only
from zermelo.model.results import Detail, EngineName, GameSolution, Mix, turn_name
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk

MAX_STEPS = 200
_MOST_OPTIONS = 25  # moves that one step of the working shows


class ListedAnswers(Answers):
    def __init__(self, valuation: Valuation, method: Method, engine: EngineName, engine_notes: tuple[str, ...]) -> None:
        self.valuation = valuation
        self._graph = valuation.graph
        self.rules = valuation.graph.rules
        name = method.value
        if self._graph.has_tables:
            name += ", with a table at each simultaneous turn"
        self.model = GameSolution(status="exact", method=name, notes=engine_notes, nodes=self.positions, engine=engine)
        self.in_the_rules_order = False  # of equally good moves the policy takes the first, not the quickest

    @property
    def positions(self) -> int:
        return len(self._graph)

    @cached_property
    def alone(self) -> bool:
        return not self._graph.has_tables and self._graph.edges.turns.max() < 1

    @cached_property
    def lucky(self) -> bool:
        return self._graph.has_chance or self._graph.has_tables

    def at(self, walk: Walk, detail: Detail) -> GameSolution | None:
        try:
            position = self._graph.states.find(walk.state)
        except KeyError:
            return None
        with walk:
            return self.described(position, walk.state, detail)

    def described(self, position: int, state: Any, detail: Detail) -> GameSolution:
        valuation, graph = self.valuation, self._graph
        turn = int((graph.original or graph).edges.turns[position])
        solution = amended(self.model, turn=turn_name(turn), policy=Policy(self))
        if graph.is_hopeless(position):
            return hopeless(solution)

        least, most = valuation.bounds(position)
        banked = graph.totals.banked(state)
        remarks = (never_ends(self.rules),) if valuation.never_ends(position) else valuation.remarks(position)
        solution = valued(solution, (least + banked, most + banked), self.payoffs(position, state))
        solution = amended(solution, notes=remarks + solution.notes)
        if detail is Detail.VALUE:
            return solution

        moves = graph.moves(position) if turn >= 0 else []
        return amended(
            solution,
            best_moves=tuple(self.rules.label(moves[move]) for move in valuation.best(position)) if moves else (),
            line=tuple(_line(valuation, position)) if detail is Detail.LINE else None,
            strategy=choice_at(valuation, position) if turn == BOTH else None,
        )

    def payoffs(self, position: int, state: Any) -> Mix:
        future = self.valuation.payoffs(position)
        return tuple(paid + self._graph.totals.banked(state, player) for player, paid in enumerate(future))

    def distance(self, state: Any) -> int | None:
        if self.lucky:
            return None
        position = self._graph.states.find(state)
        found = int(self.valuation.distances(hurrying(self.payoffs(position, state)))[position])
        return found if found >= 0 else None

    def distance_counts(self) -> list[int] | None:
        if self.lucky:
            return None
        distances = self.valuation.distances(frozenset([0]))
        return list(np.bincount(distances[distances >= 0]).tolist())

    def choice(self, key: Any) -> Choice:
        position = self._graph.states.find(key)
        if self._graph.edges.turns[position] in (DICE, OVER):
            raise KeyError(key)
        return choice_at(self.valuation, position, self.in_the_rules_order)

    def count(self) -> int:
        return int(np.count_nonzero(self._graph.decides))

    def keys(self) -> Iterator[Any]:
        return (self._graph.states[int(position)] for position in np.flatnonzero(self._graph.decides))

    def pairs(self) -> Iterator[tuple[Any, Choice]]:
        for position in map(int, np.flatnonzero(self._graph.decides)):
            yield self._graph.states[position], choice_at(self.valuation, position, self.in_the_rules_order)


def choice_at(valuation: Valuation, position: int, in_the_rules_order: bool = False) -> Choice:
    graph, rules = valuation.graph, valuation.graph.rules
    turn = int(graph.edges.turns[position])
    if turn == BOTH:
        return labelled(rules, graph.menus(position), valuation.mixes(position))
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


def working(answers: ListedAnswers, order: Order) -> Iterator[str]:
    """A sentence for each position that has moves, in the order of solving."""
    valuation = answers.valuation
    graph, rules = valuation.graph, valuation.graph.rules
    words = words_of(rules.game)

    def worth(state: Any) -> str:
        position = graph.states.find(state)
        if graph.is_hopeless(position):
            return "endless cost"
        paid = answers.payoffs(position, state)
        return brief(paid[0]) if rules.scored else f"({', '.join(map(brief, paid))})"

    inner = order.positions[graph.edges.turns[order.positions] != OVER]
    if len(inner) > MAX_STEPS:
        yield f"Of {len(inner):,} positions, these are the {MAX_STEPS} solved last."
    for position in inner[-MAX_STEPS:].tolist():
        state = graph.states[position]
        if rules.stepped:
            state = rules.entered(rules.written(state))
        options = ", ".join(
            f"{words.move(rules.label_at(state, move))} gives {worth(rules.play(state, move))}"
            for move in itertools.islice(graph.moves(position), _MOST_OPTIONS)
        )
        shown = " ".join(rules.show(state).split())
        yield f"{shown}: {options}. {_decision(valuation, position)}, so it is worth {worth(state)}."


def _decision(valuation: Valuation, position: int) -> str:
    """Who picks what at a position, in words."""
    turn = int(valuation.graph.edges.turns[position])
    if turn == DICE:
        return "Chance averages these"

    words = words_of(valuation.graph.rules.game)
    plays = [
        " / ".join(f"{move} {brief(share)}" if share < 1 else move for move, share in words.mix(mix).items())
        for mix in choice_at(valuation, position)
        if mix
    ]
    who = "They pick" if turn == BOTH else f"{words.player(turn)} picks"
    return f"{who} {' against '.join(plays)}"
