import functools
import operator
from collections.abc import Iterator
from typing import NamedTuple

import zermelo
from zermelo.model.theories import theories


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


class NimSums:
    """Bouton's: the mover wins unless the heaps' XOR is 0."""

    def grundy(self, state: Heaps) -> int:
        return functools.reduce(operator.xor, state.sizes, 0)

    def moves(self, state: Heaps, winning: bool) -> Iterator[tuple[int, int]]:
        if not winning:
            return Nim().moves(state)
        total = self.grundy(state)
        return ((heap, size - (size ^ total)) for heap, size in enumerate(state.sizes) if size ^ total < size)

    def working(self, state: Heaps) -> Iterator[str]:
        total, digits = self.grundy(state), max(state.sizes, default=0).bit_length()
        yield "A heap's Grundy value is its size. In binary, add the heaps with no carry:"
        yield from (f"  {size:0{digits}b}  heap {heap} has {size}" for heap, size in enumerate(state.sizes, 1))
        yield f"  {total:0{digits}b}  the sum is {total}"
        if not total:
            yield "Any move leaves a sum that is not 0, and the other player can make it 0 again."
        for heap, take in self.moves(state, winning=True):
            yield f"Taking {take} from heap {heap + 1} leaves a sum of 0."


theories[Nim] = NimSums()
