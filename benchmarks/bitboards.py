"""Hex and Dots and Boxes as an expert would write them, with the same moves in the same order as the natural ones."""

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
