"""The games of `tests/everyday`: compiled beside interpreted, and two of them beside easyAI and OpenSpiel."""

import os
import sys
from unittest import mock

import pyspiel
from easyAI import Negamax, TranspositionTable, TwoPlayerGame
from open_spiel.python.algorithms.minimax import alpha_beta_search

import zermelo
from benchmarks.racing import ROOT, fact, report, timed

sys.path.append(str(ROOT / "tests"))
import everyday

# Sizes at which the interpreter needs about a second, so that the fixed cost of a solve does not decide the ratio.
SIZES = {
    "Mancala": {"size": 3, "seeds": 4},
    "Pawns": {"rows": 4, "columns": 6},
    "Chomp": {"rows": 7, "columns": 8},
    "Fences": {"edges": 14},
    "Coins": {"count": 34},
}


class Adapted(TwoPlayerGame):
    """The same rules, for easyAI."""

    def __init__(self, game):
        self.game, self.states, self.current_player, self.players = game, [game.start()], 1, [None, None]

    def possible_moves(self):
        return self.game.moves(self.states[-1])

    def make_move(self, move):
        self.states.append(self.game.play(self.states[-1], move))

    def unmake_move(self, move):
        self.states.pop()

    def is_over(self):
        return not self.possible_moves()

    def scoring(self):
        return self.game.score(self.states[-1]) * (1 if self.current_player == 1 else -1)

    def ttentry(self):
        return self.states[-1]


def by_easyai(game):
    search = Negamax(17, win_score=1, tt=TranspositionTable())
    search(Adapted(game))
    return search.alpha


def solved(game, repeats):
    return timed(lambda: zermelo.solve(game, value_only=True, threads=1), repeats)


def main():
    for rules in everyday.GAMES:
        game = rules(**SIZES.get(rules.__name__, {}))
        solved(game, 1)
        ours, compiled = solved(game, 2)
        with mock.patch.dict(os.environ, ZERMELO_INTERPRET="1"):
            theirs, reference = solved(game, 2)
        assert compiled.value == reference.value
        if compiled.engine == "compiled":
            report(rules.__name__, ours, "interpreted", theirs, 20)
        else:
            fact(rules.__name__, compiled.notes[0])
    for game, name in ((everyday.Noughts(), "tic_tac_toe"), (everyday.DropFour(), "connect_four(rows=4,columns=4)")):
        ours, solution = solved(game, 10)
        peers = {
            "easyAI": timed(lambda game=game: by_easyai(game), 10),
            "OpenSpiel": timed(lambda name=name: alpha_beta_search(pyspiel.load_game(name))[0], 10),
        }
        assert all(value == solution.value[0] for _, value in peers.values())
        fastest = min(peers, key=peers.get)
        report(f"{type(game).__name__}, no hints", ours, fastest, peers[fastest][0], 100)
