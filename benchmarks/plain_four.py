"""Connect Four with no hints. A state is the mover's stones and all the stones, with a spare bit above each column."""

import zermelo


class PlainFour(zermelo.Game):
    width: int = 6
    height: int = 4

    def start(self):
        return 0, 0

    def turn(self, state):
        return state[1].bit_count() % 2

    def is_won(self, state):
        stones = state[0] ^ state[1]
        for step in (1, self.height, self.height + 1, self.height + 2):
            pairs = stones & stones >> step
            if pairs & pairs >> 2 * step:
                return True
        return False

    def foot(self, column):
        return 1 << column * (self.height + 1)

    def moves(self, state):
        if self.is_won(state):
            return []
        return [column for column in range(self.width) if not state[1] & self.foot(column) << self.height - 1]

    def play(self, state, column):
        own, both = state
        return own ^ both, both | both + self.foot(column)

    def score(self, state):
        return 0 if not self.is_won(state) else 1 if self.turn(state) else -1
