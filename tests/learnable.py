"""Small games whose best play is known, and which a budget can keep from being solved."""

import zermelo


class Drift(zermelo.Game):
    """Each round a die is shown, and may be taken, up to `takes` times. The points are in the state."""

    players = 1
    rounds: int = 12
    takes: int = 3

    def start(self):
        return self.rounds, self.takes, 0, 0

    def turn(self, state):
        return 0 if state[2] else zermelo.CHANCE

    def moves(self, state):
        rounds, takes, die, _ = state
        return [] if not rounds or not takes else [0, -1] if die else [1, 2, 3, 4, 5, 6]

    def play(self, state, move):
        rounds, takes, die, points = state
        if not die:
            return rounds, takes, move, points
        return (rounds - 1, takes - 1, 0, points + die) if move else (rounds - 1, takes, 0, points)

    def score(self, state):
        return state[3]


class Signals(zermelo.Game):
    """Player 0 is shown a colour among noise, three times, and gets a point for naming it. A secret doubles the stake."""

    def start(self):
        return 0, None, None, 0

    def turn(self, state):
        return zermelo.CHANCE if state[1] is None or state[2] is None else 0

    def moves(self, state):
        rounds, secret, shown, _ = state
        if rounds == 3:
            return []
        if secret is None:
            return [1, 2]
        return ["red", "blue"] if shown else [(colour, noise) for colour in ("red", "blue") for noise in range(9)]

    def play(self, state, move):
        rounds, secret, shown, points = state
        if secret is None or shown is None:
            return (rounds, move, None, points) if secret is None else (rounds, secret, move, points)
        return rounds + 1, secret, None, points + secret * (move == shown[0])

    def sees(self, state, player):
        return state[2] if player == 0 else None

    def score(self, state):
        return state[3]
