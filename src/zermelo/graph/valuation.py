"""What a method knows about each position, and the play that follows from it."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from zermelo.graph.attractors import ENDLESS, counted, drawn_in
from zermelo.graph.positions import Graph
from zermelo.model.results import Mix
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.tables.linear_program import Vector
from zermelo.tables.zero_sum import optimal_tableau, unit

Range = tuple[Fraction, Fraction]


class Valuation(ABC):
    """Its values are of what is still to be won."""

    notes: tuple[str, ...] = ()

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._by_hurry: dict[frozenset[int], Any] = {}

    @abstractmethod
    def bounds(self, position: int) -> Range:
        """Proved bounds on player 0's payoff; equal where it is exact."""

    def remarks(self, position: int) -> tuple[str, ...]:
        return self.notes

    def never_ends(self, position: int) -> bool:
        """False where that is not known."""
        return False

    def payoffs(self, position: int) -> Mix:
        middle = sum(self.bounds(position), Fraction(0)) / 2
        return (middle, -middle)[: self.graph.rules.players]

    def after(self, position: int) -> list[Range]:
        """The bounds of each move, with its reward."""
        ranges = list(map(self.bounds, self.graph.children(position)))
        if self.graph.rewards is None:
            return ranges
        return [(least + gain, most + gain) for (least, most), gain in zip(ranges, self.graph.gains(position))]

    def best(self, position: int) -> list[int]:
        """The indices of the mover's moves that are not proved worse than another. The one to play comes first."""
        return not_worse(self.after(position), int(self.graph.edges.turns[position]))

    def mixes(self, position: int) -> Sequence[Mix]:
        """Each player's mix at a simultaneous position, which is sure of that player's own bound."""
        return best_mixes(self.after(position), int(self.graph.edges.details[position]))[: self.graph.rules.players]

    def keeping(self) -> Any:
        """Marks the edges that keep the value, in a game without luck."""
        edges = self.graph.edges
        marks = np.zeros(len(edges.targets), bool)
        for position in np.flatnonzero(edges.turns >= 0).tolist():
            marks[edges.first[position] + np.array(self.best(position))] = True
        return marks

    @property
    def has_one_distance(self) -> bool:
        """Whether `distances` knows for itself who hurries."""
        return False

    def distances(self, hurrying: frozenset[int]) -> Any:
        """Each position's moves to the end, or -1, when all keep the value and only those players hurry."""
        if hurrying not in self._by_hurry:
            graph, keeping = self.graph, self.keeping()
            needs = np.where(np.isin(graph.edges.turns, list(hurrying)), 1, counted(graph, keeping))
            found = drawn_in(graph, keeping, np.where(graph.edges.turns == OVER, 0, needs))
            found[found == ENDLESS] = -1
            if graph.hopeless is not None:
                found[graph.hopeless] = -1
            self._by_hurry[hurrying] = found
        return self._by_hurry[hurrying]

    @abstractmethod
    def columns(self, positions: Any) -> dict[str, Any]:
        """Their values, as `ledger.Columns`."""

    def progress(self, positions: Any) -> Any:
        """For each, the move that the mover has to make so as not to stall, or -1. None where distances tell."""
        return None


def not_worse(ranges: Sequence[Range], mover: int) -> list[int]:
    """The indices of the moves that are not proved worse than another, the surest first."""
    own = [(-most, -least) for least, most in ranges] if mover else ranges
    assured = max(least for least, _ in own)
    return sorted((move for move, (_, most) in enumerate(own) if most >= assured), key=lambda move: -own[move][0])


def with_progress(ranges: Sequence[Range], mover: int, own: Range, progress: int | None) -> list[int]:
    """As `not_worse`, at a position with bounds `own`, where the move `progress` is known not to stall."""
    assured = [-most if mover else least for least, most in ranges]
    sure_of = -own[1] if mover else own[0]
    moves = not_worse(ranges, mover)
    if own[0] == own[1]:  # with an exact value, a best move is proved to keep it
        moves = [move for move in moves if assured[move] >= sure_of] or moves
    # A move that is sure of more than this position is progress in itself.
    if progress is not None and assured[moves[0]] <= sure_of:
        return [progress, *(move for move in moves if move != progress)]
    return moves


def best_mixes(ranges: Sequence[Range], width: int) -> list[Mix]:
    floors, ceilings = zip(*ranges)
    _, rows, columns = saddle([*map(rational, floors)], width)
    if ceilings != floors:
        _, _, columns = saddle([*map(rational, ceilings)], width)
    return [rows.fractions(), columns.fractions()]


def rational(number: Fraction) -> Any:
    return fmpq(number.numerator, number.denominator)


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def saddle(cells: list[Any], width: int) -> tuple[Any, Vector, Vector]:
    """The value and mixes of a small zero-sum table of FLINT fractions, given row by row."""
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    floors, ceilings = [min(row) for row in rows], [max(column) for column in zip(*rows)]
    floor, ceiling = max(floors), min(ceilings)
    if floor == ceiling:
        return floor, unit(floors.index(floor), len(rows)), unit(ceilings.index(floor), width)

    shift = 1 - min(floors).floor()  # the tableau takes whole numbers above 0
    scale = fmpz(1)
    for cell in cells:
        scale = scale.lcm(cell.q)
    tableau = optimal_tableau([[(cell.p + shift * cell.q) * (scale // cell.q) for cell in row] for row in rows])
    total = tableau.cells[len(rows), width]
    return fmpq(tableau.scale, total * scale) - shift, Vector(tableau.dual(), total), Vector(tableau.primal(), total)


def backed_up(turn: int, detail: int, values: list[Any], weights: list[int]) -> Any:
    """A zero-sum position's exact value, from its children's."""
    if turn == DICE:
        return sum(map(operator.mul, weights, values) if weights else values) / (sum(weights) or len(values))
    if turn == BOTH:
        return saddle(values, detail)[0]
    return min(values) if turn else max(values)


def onward(graph: Graph, position: int, value: Callable[[int], Any]) -> list[Any]:
    """Each move's exact worth, with its reward."""
    values = list(map(value, graph.children(position)))
    return [one + rational(gain) for one, gain in zip(values, graph.gains(position))] if graph.rewards else values
