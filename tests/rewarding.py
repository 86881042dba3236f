"""Games with points along the way, and plain solvers for them."""

import functools
import itertools
import math
import random
from fractions import Fraction

import numpy as np
from oracles import Graphs, float_saddle, random_graph

import zermelo


def reach_of(nodes):
    """For each position, those that one move or more can lead to."""
    reach = [set(node[1]) for node in nodes]
    for _ in nodes:
        reach = [own.union(*(reach[child] for child in own)) for own in reach]
    return reach


def rewarded_graph(seed, size, kinds=(0, 1), loops=False, on_loops=(0,)):
    """As `random_graph`, with a reward for each move. One that can come round again is drawn from `on_loops`."""
    nodes, chooser = random_graph(seed, size, kinds, loops), random.Random(seed)
    if loops:  # most moves go forward, so that there are several loops
        nodes = [
            (turn, tuple(min(size - 1, max(0, at + child % 7 - 2)) for child in children), score)
            for at, (turn, children, score) in enumerate(nodes)
        ]
    reach = reach_of(nodes)
    return tuple(
        (*node, tuple(chooser.choice(on_loops if at in reach[child] else range(-3, 4)) for child in node[1]))
        for at, node in enumerate(nodes)
    )


class Stepped(Graphs):
    def play(self, state, move):
        if state[0] < 0:
            return move, 0
        return zermelo.Step((state[0], self.node(state)[1][move]), self.node(state)[3][move])


class SteppedTables(Stepped):
    def choices(self, state, player):
        return range(2 if self.node(state)[1] else 0)

    def resolve(self, state, picks):
        return self.play(state, 2 * picks[0] + picks[1])


class Tallied(Graphs):
    """The same game, with the total in the state."""

    def start(self):
        return -1, 0, 0

    def play(self, state, move):
        if state[0] < 0:
            return move, 0, state[2]
        return state[0], self.node(state)[1][move], state[2] + self.node(state)[3][move]

    def score(self, state):
        return self.node(state)[2] + state[2]


class SteppedAlone(Stepped):
    players = 1


class TalliedAlone(Tallied):
    players = 1


def backed_up(turn, worths):
    if turn == 3:
        return float_saddle([worths[:2], worths[2:]])[0]
    mean = sum(weight * one for weight, one in enumerate(worths, 1)) / Fraction(sum(range(len(worths) + 1)))
    return (max(worths), min(worths), mean)[turn]


def to_come(nodes):
    """What is still to be won at each position of a game with no loops."""

    @functools.cache
    def value(at):
        turn, children, score, rewards = nodes[at]
        return backed_up(turn, [value(child) + gain for child, gain in zip(children, rewards)]) if children else score

    return [value(at) for at in range(len(nodes))]


def to_come_on_loops(nodes, rounds=3000):
    """Each loop is settled after those that it leads to. On it, play that is cut off after so many moves pays 0."""
    values, reach = [0.0 if node[1] else node[2] for node in nodes], reach_of(nodes)
    for onward in sorted({frozenset(own | {at}) for at, own in enumerate(reach)}, key=len):
        loop = [at for at in onward if reach[at] | {at} == onward and nodes[at][1]]
        for _ in range(rounds):
            last = list(values)
            for at in loop:
                turn, children, _, rewards = nodes[at]
                values[at] = float(backed_up(turn, [last[child] + gain for child, gain in zip(children, rewards)]))
            if values == last:
                break
    return values


def best_of_all_policies(nodes):
    """For one player, with a discount so slight that only endless cost shows it, as minus infinity."""
    best = np.full(len(nodes), -math.inf)
    for policy in itertools.product(*(range(len(node[1]) if node[1] and node[0] == 0 else 1) for node in nodes)):
        system, paid = np.eye(len(nodes)), np.zeros(len(nodes))
        for at, ((turn, children, score, rewards), move) in enumerate(zip(nodes, policy)):
            weights = [index + 1 if turn == 2 else index == move for index in range(len(children))]
            paid[at] = np.average(rewards, weights=weights) if children else score
            for child, weight in zip(children, weights):
                system[at, child] -= (1 - 1e-10) * weight / sum(weights)
        best = np.maximum(best, np.linalg.solve(system, paid))
    return [value if value > -1e5 else -math.inf for value in best]


def distances(nodes, values, hurrying):
    """Moves to the end along moves that keep the value, or None."""
    found = [math.inf if node[1] else 0 for node in nodes]
    for _ in nodes:
        for at, (turn, children, _, rewards) in enumerate(nodes):
            keeping = [found[child] for child, gain in zip(children, rewards) if values[child] + gain == values[at]]
            if children and keeping:
                found[at] = 1 + (min if turn in hurrying else max)(keeping)
    return [None if distance == math.inf else distance for distance in found]


def hurrying(value, players=2):
    return {0} if players == 1 or value > 0 else {1} if value < 0 else {0, 1}


class Maze(zermelo.Game):
    """Each step costs 1, and a step into the wall stays where it is."""

    players = 1
    side: int = 4

    def start(self):
        return 0, 0

    def turn(self, cell):
        return 0

    def moves(self, cell):
        return [] if cell == (self.side - 1, self.side - 1) else ["n", "e", "s", "w"]

    def play(self, cell, move):
        x, y = cell[0] + (move == "e") - (move == "w"), cell[1] + (move == "s") - (move == "n")
        return zermelo.Step((x, y) if 0 <= x < self.side and 0 <= y < self.side else cell, -1)

    def score(self, cell):
        return 0
