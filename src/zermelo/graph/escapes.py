"""Proves that values on a loop are the true ones, by finding play that keeps them and also gets out.

A fixed point is the value if each player, where ahead, can keep it and still not be held in the loop.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from zermelo.graph.positions import Graph
from zermelo.graph.valuation import onward, saddle
from zermelo.model.results import Mix
from zermelo.model.rules import BOTH, DICE
from zermelo.tables.linear_program import Vector
from zermelo.tables.zero_sum import unit, widest_mix

Play = int | Mix | None  # a move's index, a mix, or nothing where the player does not decide


class _Way(NamedTuple):
    """Play that keeps the value, and for each reply that costs the opponent nothing, the positions that may follow."""

    play: Play
    replies: list[list[int]]


def escapes(graph: Graph, members: Sequence[int], value: Callable[[int], Any], player: int) -> dict[int, Play] | None:
    """The player's play wherever they are ahead, each a step nearer to a way out. None if they can be held."""
    sign = -1 if player else 1
    held = {position: [*_ways(graph, position, value, player)] for position in members if sign * value(position) > 0}
    plays = _freed(held)

    # The best mix that uses the most picks, and punishes the most replies, escapes if any best mix does.
    for position, ways in held.items():
        if graph.edges.turns[position] == BOTH:
            stage = _Stage(graph, position, value, player)
            ways.append(stage.way(stage.widest()))
    plays |= _freed(held)
    return None if held else plays


def _freed(held: dict[int, list[_Way]]) -> dict[int, Play]:
    """Remove, nearest first, the positions from which some way may leave `held` against every reply."""
    parents: dict[int, set[int]] = {}
    for position, ways in held.items():
        for child in {child for way in ways for reply in way.replies for child in reply}:
            parents.setdefault(child, set()).add(position)

    plays, frontier = {}, set(held)
    while frontier:
        freed = {}
        for position in frontier:
            leaving = (way for way in held[position] if all(not held.keys() >= set(reply) for reply in way.replies))
            if way := next(leaving, None):
                freed[position] = way.play
        plays.update(freed)
        for position in freed:
            del held[position]
        frontier = {parent for position in freed for parent in parents.get(position, ()) if parent in held}
    return plays


def _ways(graph: Graph, position: int, value: Callable[[int], Any], player: int) -> Iterator[_Way]:
    turn, children = graph.edges.turns[position], graph.children(position)
    if turn == DICE:
        yield _Way(None, [children])
    elif turn == BOTH:
        stage = _Stage(graph, position, value, player)
        yield from map(stage.way, stage.simple_mixes())
    elif turn == player:
        yield from (_Way(move, [[children[move]]]) for move in _keeping(graph, position, value))
    else:
        yield _Way(None, [[children[move]] for move in _keeping(graph, position, value)])


def _keeping(graph: Graph, position: int, value: Callable[[int], Any]) -> list[int]:
    return [move for move, worth in enumerate(onward(graph, position, value)) if worth == value(position)]


def _rows(cells: list[Any], width: int, player: int) -> list[list[Any]]:
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    return [list(column) for column in zip(*rows)] if player else rows


class _Stage:
    """A simultaneous turn from one player's side: a row for each of their picks, and what each cell gains them."""

    def __init__(self, graph: Graph, position: int, value: Callable[[int], Any], player: int) -> None:
        children, width = graph.children(position), int(graph.edges.details[position])
        gains = [(worth - value(position)) * (-1 if player else 1) for worth in onward(graph, position, value)]
        self.children, self.gains = _rows(children, width, player), _rows(gains, width, player)

    def simple_mixes(self) -> list[Vector]:
        pure = [unit(pick, len(self.gains)) for pick, row in enumerate(self.gains) if min(row) >= 0]
        return pure or [saddle([gain for row in self.gains for gain in row], len(self.gains[0]))[1]]

    def widest(self) -> Vector:
        scale = math.lcm(*(int(gain.q) for row in self.gains for gain in row))
        return widest_mix([[(gain * scale).p for gain in row] for row in self.gains])

    def way(self, mix: Vector) -> _Way:
        replies = [
            [children[pick] for pick in mix.support()]
            for children, gains in zip(zip(*self.children), zip(*self.gains))
            if sum(top * gain for top, gain in zip(mix.tops, gains)) == 0
        ]
        return _Way(mix.fractions(), replies)
