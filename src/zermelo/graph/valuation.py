"""What a method knows about each position, and the play that follows from it."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from zermelo.graph.positions import Graph
from zermelo.model.results import Mix
from zermelo.model.rules import BOTH, DICE
from zermelo.tables.linear_program import Vector
from zermelo.tables.zero_sum import optimal_tableau, unit


class Valuation(ABC):
    notes: tuple[str, ...] = ()

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        """Proved bounds on player 0's payoff; equal where it is exact."""

    def remarks(self, position: int) -> tuple[str, ...]:
        return self.notes

    def payoffs(self, position: int) -> Mix:
        middle = sum(self.bounds(position), Fraction(0)) / 2
        return (middle, -middle)[: self.graph.rules.players]

    def best(self, position: int) -> list[int]:
        """The indices of the mover's moves that are not proved worse than another. The one to play comes first."""
        sign = -1 if self.graph.edges.turns[position] else 1
        ranges = [sorted(sign * end for end in self.bounds(child)) for child in self.graph.children(position)]
        assured = max(least for least, _ in ranges)
        return sorted((move for move, (_, most) in enumerate(ranges) if most >= assured), key=lambda m: -ranges[m][0])

    def mixes(self, position: int) -> Sequence[Mix]:
        """Each player's mix at a simultaneous position, which is sure of that player's own bound."""
        width = int(self.graph.edges.details[position])
        floors, ceilings = zip(*map(self.bounds, self.graph.children(position)))
        _, rows, columns = saddle([*map(rational, floors)], width)
        if ceilings != floors:
            _, _, columns = saddle([*map(rational, ceilings)], width)
        return [rows.fractions(), columns.fractions()][: self.graph.rules.players]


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
    scale, shift = fmpz(1), 1 - min(floors).floor()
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
