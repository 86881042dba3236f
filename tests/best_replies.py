"""Random games made from data, and what a strategy earns in them against a best reply, found by brute force."""

import itertools
import random
from fractions import Fraction

from oracles import solved_exactly

import zermelo

DICE, BOTH = 2, 3


def random_maze(seed, size, kinds, players=2, loops=True):
    """For each position: its turn, its children, its score, and the columns of its table. Few scores make many ties."""
    chooser, nodes = random.Random(seed), []
    for node in range(size):
        turn, columns = chooser.choice(kinds), chooser.choice((1, 2, 2, 3)) if players == 2 else 1
        count = chooser.choice((2, 2, 3)) * (columns if turn == BOTH else 1)
        pool = range(0 if loops else node + 1, size)
        children = () if node >= size - 2 else tuple(chooser.choice(pool) for _ in range(count))
        nodes.append((turn, children, chooser.choice((-1, 0, 1, 1, 2)), columns))
    return tuple(nodes)


class Mazes(zermelo.Game):
    """Many games in one class, so that they compile once. The first move picks the game."""

    mazes: tuple = ()

    def start(self):
        return -1, 0

    def node(self, state):
        return self.mazes[state[0]][state[1]]

    def turn(self, state):
        return 0 if state[0] < 0 else (0, 1, zermelo.CHANCE, zermelo.TOGETHER)[self.node(state)[0]]

    def moves(self, state):
        return range(len(self.mazes) if state[0] < 0 else len(self.node(state)[1]))

    def play(self, state, move):
        return (move, 0) if state[0] < 0 else (state[0], self.node(state)[1][move])

    def choices(self, state, player):
        count, columns = len(self.node(state)[1]), self.node(state)[3]
        return range(0 if not count else columns if player else count // columns)

    def resolve(self, state, picks):
        _, children, _, columns = self.node(state)
        return state[0], children[columns * picks[0] + (picks[1] if self.players == 2 else 0)]

    def score(self, state):
        return self.node(state)[2]


def worth(nodes, odds):
    """Player 0's exact payoff from position 0, when each position's children have these odds. Endless play pays 0."""
    ending = {node for node, (_, children, _, _) in enumerate(nodes) if not children}
    for _ in nodes:
        ending |= {
            node for node in odds if any(share and child in ending for child, share in zip(nodes[node][1], odds[node]))
        }
    rows = []
    for node, (_, children, score, _) in enumerate(nodes):
        row = [Fraction(node == other) for other in range(len(nodes))] + [0 if children else score]
        for child, share in zip(children, odds.get(node, ()) if node in ending else ()):
            row[child] -= share
        rows.append(row)
    return solved_exactly(rows)[0]


def _options(node, player):
    turn, children, _, columns = node
    if turn == BOTH:
        return columns if player else len(children) // columns
    return len(children) if turn == player else 1


def pure_strategies(nodes, player):
    """A best reply to a strategy that looks only at the position can be found among these."""
    inner = [at for at, node in enumerate(nodes) if node[1]]
    for picks in itertools.product(*(range(_options(nodes[at], player)) for at in inner)):
        yield {at: {pick: 1} for at, pick in zip(inner, picks)}


def played(nodes, first, second):
    odds = {}
    for at, (turn, children, _, columns) in enumerate(nodes):
        cells = range(len(children))
        if turn == BOTH and children:
            odds[at] = [first[at].get(cell // columns, 0) * second[at].get(cell % columns, 0) for cell in cells]
        elif children:
            odds[at] = [
                Fraction(1, len(cells)) if turn == DICE else (first, second)[turn][at].get(cell, 0) for cell in cells
            ]
    return worth(nodes, odds)


def assured(nodes, number, policy, player):
    """What the policy of one player leaves player 0 with, against the other's best reply."""
    own = {}
    for at in range(len(nodes)):
        mix = policy[number, at][player] if (number, at) in policy else {}
        own[at] = {int(label): share for label, share in mix.items()} or {0: 1}
    if player:
        return max(played(nodes, reply, own) for reply in pure_strategies(nodes, 0))
    return min(played(nodes, own, reply) for reply in pure_strategies(nodes, 1))
