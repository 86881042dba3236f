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


class Purse(Drift):
    """Drift, with the points paid as rewards."""

    def play(self, state, move):
        rounds, takes, die, points = super().play(state, move)
        return zermelo.Step((rounds, takes, die, 0), points)


class Lanes(zermelo.Game):
    """Players roll in turn, and bank the die, stake it on a coin that doubles it, or pay it. Each gets its lead."""

    seats: int = 2
    rounds: int = 3

    @property
    def players(self):
        return self.seats

    def start(self):
        return 0, 0, False, (0,) * self.seats

    def turn(self, state):
        played, die, staked, _ = state
        return played % self.seats if die and not staked else zermelo.CHANCE

    def moves(self, state):
        played, die, staked, _ = state
        return [] if played == self.rounds * self.seats else [0, 2] if staked else [1, 0, -1] if die else [1, 2, 3, 4]

    def play(self, state, move):
        played, die, staked, points = state
        if not die or (not staked and not move):
            return played, die or move, bool(die), points
        seat = played % self.seats
        return played + 1, 0, False, (*points[:seat], points[seat] + die * move, *points[seat + 1 :])

    def payoffs(self, state):
        return tuple(self.seats * own - sum(state[3]) for own in state[3])


class Boss(zermelo.Game):
    """Flee, or strike with a ten-sided die. A strike that reaches the boss's health pays 1."""

    players = 1
    health: int = 5

    def start(self):
        return -1

    def turn(self, state):
        return 0 if state < 0 else zermelo.CHANCE

    def moves(self, state):
        return [0, -2] if state == -1 else range(1, 11) if state == 0 else []

    def play(self, state, move):
        return move

    def score(self, state):
        return 1 if state >= self.health else 0


class Pennies(zermelo.Game):
    """Matching pennies, in which two heads pay 5, so each shows heads one time in four. A coin then blurs the score."""

    def start(self):
        return 0, 0

    def turn(self, state):
        return zermelo.CHANCE if state[0] else zermelo.TOGETHER

    def choices(self, state, player):
        return ["heads", "tails"]

    def resolve(self, state, picks):
        return 1, -1000 if picks[0] != picks[1] else 5000 if picks[0] == "heads" else 1000

    def moves(self, state):
        return [] if state[0] == 2 else [-1, 1]

    def play(self, state, move):
        return 2, state[1] + move

    def score(self, state):
        return state[1]
