"""Chomp: bite the chocolate bar, and whoever eats the poisoned corner loses."""

import zermelo


class Chomp(zermelo.Game):
    rows: int = 3
    cols: int = 5

    def start(self):
        return {(r, c) for r in range(self.rows) for c in range(self.cols)}, 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        return sorted(state[0])

    def play(self, state, move):
        bar, who = state
        return bar - {(r, c) for r, c in bar if r >= move[0] and c >= move[1]}, 1 - who

    def score(self, state):
        return 1 if state[1] == 0 else -1
