from collections.abc import Iterator
from typing import NamedTuple

import zermelo


class Heaps(NamedTuple):
    sizes: tuple[int, ...]
    mover: int


class Nim(zermelo.Game):
    """Take any number from one heap; whoever takes the last stone wins. The move 2:3 takes 3 from heap 2."""

    heaps: tuple[int, ...] = (3, 4, 5)

    def start(self) -> Heaps:
        if any(size < 0 for size in self.heaps):
            raise zermelo.InputError("a heap cannot be negative")
        return Heaps(tuple(self.heaps), 0)

    def turn(self, state: Heaps) -> int:
        return state.mover

    def moves(self, state: Heaps) -> Iterator[tuple[int, int]]:
        for heap, size in enumerate(state.sizes):
            for take in range(size, 0, -1):
                yield heap, take

    def play(self, state: Heaps, move: tuple[int, int]) -> Heaps:
        heap, take = move
        sizes = list(state.sizes)
        sizes[heap] -= take
        return Heaps(tuple(sizes), 1 - state.mover)

    def score(self, state: Heaps) -> int:
        return 1 if state.mover else -1

    def bounds(self, state: Heaps) -> tuple[int, int]:
        return -1, 1

    def label(self, move: tuple[int, int]) -> str:
        return f"{move[0] + 1}:{move[1]}"

    def show(self, state: Heaps) -> str:
        return "\n".join(f"heap {heap}: {'o' * size} ({size})" for heap, size in enumerate(state.sizes, 1))
