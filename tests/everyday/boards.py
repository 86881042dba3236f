"""Board games written as someone would who has never heard of a compiler. Do not bend them to ours."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import zermelo

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def winner(board):
    for a, b, c in LINES:
        if board[a] != " " and board[a] == board[b] == board[c]:
            return board[a]
    return None


class Noughts(zermelo.Game):
    """Strings as pieces, tuple slicing and `count`."""

    def start(self):
        return (" ",) * 9

    def turn(self, board):
        return 0 if board.count("X") == board.count("O") else 1

    def moves(self, board):
        if winner(board):
            return []
        return [i for i, cell in enumerate(board) if cell == " "]

    def play(self, board, i):
        mark = "XO"[self.turn(board)]
        return board[:i] + (mark,) + board[i + 1 :]

    def score(self, board):
        return {"X": 1, "O": -1, None: 0}[winner(board)]


class DropFour(zermelo.Game):
    """Connect Four as a tuple of columns that grow."""

    width: int = 4
    height: int = 4

    def start(self):
        return tuple(() for _ in range(self.width)), 0

    def turn(self, state):
        return state[1]

    def cell(self, columns, x, y):
        if 0 <= x < self.width and 0 <= y < len(columns[x]):
            return columns[x][y]
        return None

    def has_four(self, columns, player):
        for x, column in enumerate(columns):
            for y, piece in enumerate(column):
                if piece != player:
                    continue
                for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
                    if all(self.cell(columns, x + k * dx, y + k * dy) == player for k in range(1, 4)):
                        return True
        return False

    def moves(self, state):
        columns, player = state
        if self.has_four(columns, 1 - player):
            return []
        return [x for x in range(self.width) if len(columns[x]) < self.height]

    def play(self, state, x):
        columns, player = state
        return (*columns[:x], columns[x] + (player,), *columns[x + 1 :]), 1 - player

    def score(self, state):
        columns, player = state
        if not self.has_four(columns, 1 - player):
            return 0
        return 1 if player == 1 else -1


class Sowing(NamedTuple):
    pits: tuple
    player: int


class Mancala(zermelo.Game):
    """`list(board)`, changed in place, then `tuple(...)`."""

    size: int = 4
    seeds: int = 3

    def start(self):
        return Sowing(tuple(([self.seeds] * self.size + [0]) * 2), 0)

    def turn(self, state):
        return state.player

    def side(self, player):
        first = player * (self.size + 1)
        return range(first, first + self.size)

    def moves(self, state):
        if any(sum(state.pits[i] for i in self.side(p)) == 0 for p in (0, 1)):
            return []
        return [i for i in self.side(state.player) if state.pits[i] > 0]

    def play(self, state, pit):
        pits = list(state.pits)
        store = self.size if state.player == 0 else len(pits) - 1
        skip = len(pits) - 1 if state.player == 0 else self.size
        hand, pits[pit] = pits[pit], 0
        while hand:
            pit = (pit + 1) % len(pits)
            if pit != skip:
                pits[pit] += 1
                hand -= 1
        if pit == store:
            return state._replace(pits=tuple(pits))
        opposite = 2 * self.size - pit
        if pit in self.side(state.player) and pits[pit] == 1 and pits[opposite]:
            pits[store] += pits[opposite] + 1
            pits[pit] = pits[opposite] = 0
        return Sowing(tuple(pits), 1 - state.player)

    def score(self, state):
        half = self.size + 1
        return sum(state.pits[:half]) - sum(state.pits[half:])


class Piece(Enum):
    EMPTY = 0
    WHITE = 1
    BLACK = 2

    @property
    def other(self):
        return Piece.BLACK if self is Piece.WHITE else Piece.WHITE


@dataclass(frozen=True)
class Field:
    grid: tuple
    side: Piece = Piece.WHITE


class Pawns(zermelo.Game):
    """Hexapawn: enums, a frozen dataclass, and a grid of nested tuples."""

    rows: int = 4
    columns: int = 4

    def start(self):
        middle = [[Piece.EMPTY] * self.columns for _ in range(self.rows - 2)]
        grid = [[Piece.WHITE] * self.columns, *middle, [Piece.BLACK] * self.columns]
        return Field(tuple(map(tuple, grid)))

    def turn(self, field):
        return field.side.value - 1

    def moves(self, field):
        if Piece.WHITE in field.grid[-1] or Piece.BLACK in field.grid[0]:
            return
        step = 1 if field.side == Piece.WHITE else -1
        for r, row in enumerate(field.grid):
            for c, piece in enumerate(row):
                if piece is not field.side:
                    continue
                if field.grid[r + step][c] is Piece.EMPTY:
                    yield (r, c), (r + step, c)
                for d in (c - 1, c + 1):
                    if 0 <= d < self.columns and field.grid[r + step][d] is piece.other:
                        yield (r, c), (r + step, d)

    def play(self, field, move):
        (r, c), (r2, c2) = move
        grid = [list(row) for row in field.grid]
        grid[r2][c2] = grid[r][c]
        grid[r][c] = Piece.EMPTY
        return replace(field, grid=tuple(tuple(row) for row in grid), side=field.side.other)

    def score(self, field):
        return -1 if field.side is Piece.WHITE else 1


class Chomp(zermelo.Game):
    """Row lengths, rebuilt by a generator expression."""

    rows: int = 6
    columns: int = 7

    def start(self):
        return (self.columns,) * self.rows, True

    def turn(self, state):
        return 0 if state[1] else 1

    def moves(self, state):
        lengths, _ = state
        return [(r, c) for r, length in enumerate(lengths) for c in range(length) if (r, c) != (0, 0)]

    def play(self, state, bite):
        lengths, first = state
        row, column = bite
        return tuple(min(n, column) if r >= row else n for r, n in enumerate(lengths)), not first

    def score(self, state):
        return -1 if state[1] else 1


BOXES = [0b000101000101, 0b001010001010 >> 1 | 0b1, 0b010100010100, 0b101000101000, 0b110000000011]


class Fences(zermelo.Game):
    """Dots and boxes in spirit: bit masks, `bit_count` and extra turns."""

    edges: int = 12

    def start(self):
        return 0, 0, 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        return (edge for edge in range(self.edges) if not state[0] >> edge & 1)

    def play(self, state, edge):
        drawn, player, lead = state
        drawn |= 1 << edge
        closed = sum(1 for box in BOXES if box & (1 << edge) and (drawn & box).bit_count() == box.bit_count())
        if closed:
            return drawn, player, lead + (closed if player == 0 else -closed)
        return drawn, player ^ 1, lead

    def score(self, state):
        return state[2]


class Frogs(zermelo.Game):
    """Toads and frogs on a board that is one string."""

    strip: str = "TTT..T..F.FFF"

    def start(self):
        return self.strip, "T"

    def turn(self, state):
        return "TF".index(state[1])

    def moves(self, state):
        strip, who = state
        step = 1 if who == "T" else -1
        found = []
        for i in range(len(strip)):
            if strip[i] != who:
                continue
            if 0 <= i + step < len(strip) and strip[i + step] == ".":
                found.append((i, i + step))
            elif 0 <= i + 2 * step < len(strip) and strip[i + 2 * step] == "." and strip[i + step] != who:
                found.append((i, i + 2 * step))
        return found

    def play(self, state, move):
        strip, who = state
        cells = list(strip)
        cells[move[0]], cells[move[1]] = ".", who
        return "".join(cells), "F" if who == "T" else "T"

    def score(self, state):
        return -1 if state[1] == "T" else 1
