"""Slow, plain solvers that share no code with the product, and games made from data to hold it to them."""

import functools
import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

import zermelo

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
HARD_TABLES = json.loads((CASES / "hard-tables.json").read_text())


def minimax(game):
    """The value of any state, for rules with `score` and perhaps chance."""

    @functools.cache
    def value(state):
        moves = list(game.moves(state))
        if not moves:
            return Fraction(str(game.score(state)))
        values = [value(game.play(state, move)) for move in moves]
        if game.turn(state) is zermelo.CHANCE:
            weights = [game.weight(state, move) if hasattr(game, "weight") else 1 for move in moves]
            return sum(w * v for w, v in zip(weights, values)) / sum(weights)
        return min(values) if game.turn(state) else max(values)

    return value


def float_saddle(matrix):
    """The value and the row player's mix, by SciPy."""
    matrix = np.array(matrix, float)
    rows, columns = matrix.shape
    bounds = [(0, None)] * rows + [(None, None)]
    found = linprog(
        [0] * rows + [-1], np.c_[-matrix.T, np.ones(columns)], np.zeros(columns), [[1] * rows + [0]], [1], bounds
    )
    return -found.fun, found.x[:-1]


def assert_equilibrium(table, equilibrium):
    grids = [np.array(grid, object) for grid in table.payoffs]
    for player, (grid, mix) in enumerate(zip(grids, equilibrium.strategies)):
        assert sum(mix) == 1 and min(mix) >= 0 and all(type(share) is Fraction for share in mix)
        earned = np.moveaxis(grid, player, 0)
        for other in reversed([one for at, one in enumerate(equilibrium.strategies) if at != player]):
            earned = earned @ np.array(other, object)
        assert earned @ np.array(mix, object) == equilibrium.payoffs[player]
        assert max(earned) - equilibrium.payoffs[player] <= equilibrium.regret


def solved_exactly(rows):
    """Gauss-Jordan on an augmented square system of fractions; None if singular."""
    for column in range(len(rows)):
        pivot = next((at for at in range(column, len(rows)) if rows[at][column]), None)
        if pivot is None:
            return None
        rows[column], rows[pivot] = rows[pivot], rows[column]
        top = rows[column] = [Fraction(cell) / rows[column][column] for cell in rows[column]]
        rows = [row if row is top else [a - row[column] * b for a, b in zip(row, top)] for row in rows]
    return [row[-1] for row in rows]


def extreme_equilibria(row, column):
    """Try every choice of tight constraints on both best-reply polytopes."""

    def vertices(matrix):
        matrix = matrix - matrix.min() + 1
        size = matrix.shape[1]
        constraints = [[*line, 1] for line in matrix.tolist()] + [
            [*line, 0] for line in np.eye(size, dtype=int).tolist()
        ]
        points = (solved_exactly(list(map(list, tight))) for tight in itertools.combinations(constraints, size))
        fine = (x for x in points if x and any(x) and min(x) >= 0 and max(matrix @ np.array(x)) <= 1)
        return {(tuple(share / sum(x) for share in x), tuple(matrix @ np.array(x) == 1)) for x in fine}

    pairs = itertools.product(vertices(np.array(column, object).T), vertices(np.array(row, object)))
    return {
        (x, y)
        for (x, columns), (y, rows) in pairs
        if all(best or not share for share, best in zip(x + y, rows + columns))
    }


def random_graph(seed, size, kinds=(0, 1), loops=False):
    """For each position: its turn (2 is chance, 3 a 2x2 simultaneous turn), its children, and its score."""
    chooser, nodes = random.Random(seed), []
    for node in range(size):
        turn, pool = chooser.choice(kinds), range(size) if loops else range(node + 1, size)
        ends = node >= size - 3 or (node and chooser.random() < 0.1)
        children = () if ends else tuple(chooser.choice(pool) for _ in range(4 if turn == 3 else chooser.randint(1, 3)))
        nodes.append((turn, children, chooser.randint(-5, 5)))
    return tuple(nodes)


class Graphs(zermelo.Game):
    """Many random games in one class, so that they compile once. A state is a game's number and a position."""

    graphs: tuple = ()

    def start(self):
        return -1, 0

    def node(self, state):
        return self.graphs[state[0]][state[1]]

    def turn(self, state):
        return 0 if state[0] < 0 else (0, 1, zermelo.CHANCE, zermelo.TOGETHER)[self.node(state)[0]]

    def moves(self, state):
        return range(len(self.graphs) if state[0] < 0 else len(self.node(state)[1]))

    def play(self, state, move):
        return (move, 0) if state[0] < 0 else (state[0], self.node(state)[1][move])

    def weight(self, state, move):
        return move + 1

    def score(self, state):
        return self.node(state)[2]


class TableGraphs(Graphs):
    def choices(self, state, player):
        return range(2 if self.node(state)[1] else 0)

    def resolve(self, state, picks):
        return state[0], self.node(state)[1][2 * picks[0] + picks[1]]


def iterated(nodes, rounds):
    """The value when play is cut off, for 0, after so many moves. It tends to the value of endless play."""
    values = [0.0 if children else score for _, children, score in nodes]
    for _ in range(rounds):
        last = list(values)
        for node, (turn, children, _) in enumerate(nodes):
            seen = [last[child] for child in children]
            if seen and turn == 3:
                a, b, c, d = seen
                floor, ceiling = max(min(a, b), min(c, d)), min(max(a, c), max(b, d))
                values[node] = floor if ceiling - floor < 1e-12 else a + (a - b) * (a - c) / (b + c - a - d)
            elif seen:
                mean = sum(weight * one for weight, one in enumerate(seen, 1)) / sum(range(len(seen) + 1))
                values[node] = (max(seen), min(seen), mean)[turn]
        if values == last:
            break
    return values
