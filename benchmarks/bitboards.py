"""Games as an expert would write them, with no hints. Hex and Dots have the natural ones' moves, in the same order."""

from functools import cached_property

import zermelo


class Hex(zermelo.Game):
    """A row has a spare bit at its end, so that a shift never wraps round."""

    n: int = 4

    @cached_property
    def cells(self):
        return tuple(1 << row * (self.n + 1) + column for row in range(self.n) for column in range(self.n))

    @cached_property
    def edges(self):
        n, cells = self.n, self.cells
        return (sum(cells[:n]), sum(cells[-n:])), (sum(cells[::n]), sum(cells[n - 1 :: n]))

    def start(self):
        return 0, 0

    def turn(self, stones):
        return (stones[0] | stones[1]).bit_count() & 1

    def connected(self, stones, player):
        own, (near, far) = stones[player], self.edges[player]
        reached, before = own & near, 0
        while reached != before:
            before = reached
            forward = reached << 1 | reached << self.n | reached << self.n + 1
            reached |= own & (forward | reached >> 1 | reached >> self.n | reached >> self.n + 1)
        return reached & far != 0

    def moves(self, stones):
        if self.connected(stones, 0) or self.connected(stones, 1):
            return []
        return [cell for cell in self.cells if not cell & (stones[0] | stones[1])]

    def play(self, stones, cell):
        return (stones[0], stones[1] | cell) if self.turn(stones) else (stones[0] | cell, stones[1])

    def score(self, stones):
        return 1 if self.connected(stones, 0) else -1


class Dots(zermelo.Game):
    rows: int = 2
    cols: int = 2

    @cached_property
    def boxes(self):
        across = (self.rows + 1) * self.cols
        corners = [
            (row * self.cols + col, across + row * (self.cols + 1) + col)
            for row in range(self.rows)
            for col in range(self.cols)
        ]
        return tuple(1 << top | 1 << top + self.cols | 3 << left for top, left in corners)

    def start(self):
        return 0, 0, 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        count = 2 * self.rows * self.cols + self.rows + self.cols
        return [edge for edge in range(count) if not state[0] >> edge & 1]

    def play(self, state, edge):
        edges, player, margin = state[0] | 1 << edge, state[1], state[2]
        made = sum(box >> edge & 1 and box & edges == box for box in self.boxes)
        return (edges, player, margin - made if player else margin + made) if made else (edges, 1 - player, margin)

    def score(self, state):
        return state[2]


def _bits(mask):
    while mask:
        yield mask & -mask
        mask &= mask - 1


class Domineering(zermelo.Game):
    """A state is the free squares and the mover. A row has a spare bit at its end, and a move is its two squares."""

    n: int = 5

    def start(self):
        return sum((1 << self.n) - 1 << row * (self.n + 1) for row in range(self.n)), 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        free, step = state[0], 1 if state[1] else self.n + 1
        for square in _bits(free & free >> step):
            yield square | square << step

    def play(self, state, squares):
        return state[0] ^ squares, 1 - state[1]

    def score(self, state):
        return 1 if state[1] else -1


class Breakthrough(zermelo.Game):
    """A state is each side's pawns and the mover. A row has a spare bit, and a move is where from and where to."""

    width: int = 3
    height: int = 5

    def rows(self, *numbers):
        return sum((1 << self.width) - 1 << number * (self.width + 1) for number in numbers)

    @cached_property
    def areas(self):
        return self.rows(*range(self.height)), self.rows(self.height - 1), self.rows(0)

    def start(self):
        return self.rows(0, 1), self.rows(self.height - 2, self.height - 1), 0

    def turn(self, state):
        return state[2]

    def moves(self, state):
        white, black, mover = state
        board, far, near = self.areas
        if white & far or black & near:
            return
        for step in (self.width, self.width + 1, self.width + 2):
            free = board & ~(white | black if step == self.width + 1 else black if mover else white)
            for target in _bits((black >> step if mover else white << step) & free):
                yield target | (target << step if mover else target >> step)

    def play(self, state, squares):
        white, black, mover = state
        return (white & ~squares, black ^ squares, 0) if mover else (white ^ squares, black & ~squares, 1)

    def score(self, state):
        return 1 if state[2] else -1


class Clobber(zermelo.Game):
    """A stone takes the other side's next to it. A state is the mover's stones, the other's, and the mover."""

    width: int = 4
    height: int = 4

    def start(self):
        squares = [(row, column) for row in range(self.height) for column in range(self.width)]
        sides = [sum(1 << r * (self.width + 1) + c for r, c in squares if (r + c) % 2 == side) for side in (0, 1)]
        return sides[0], sides[1], 0

    def turn(self, state):
        return state[2]

    def moves(self, state):
        own, other, _ = state
        for step in (1, self.width + 1):
            for square in _bits(own & other >> step | other & own >> step):
                yield square | square << step

    def play(self, state, squares):
        return state[1] & ~squares, state[0] ^ squares, 1 - state[2]

    def score(self, state):
        return 1 if state[2] else -1
