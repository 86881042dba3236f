from collections.abc import Iterator

import zermelo


class Wythoff(zermelo.Impartial):
    """Take any number from one heap, or as many from both; whoever takes the last wins. The move 3,5 leaves those."""

    first: int = 10
    second: int = 14

    def start(self) -> tuple[int, int]:
        if min(self.first, self.second) < 0:
            raise zermelo.InputError("a heap cannot be negative")
        return self.first, self.second

    def options(self, heaps: tuple[int, int]) -> Iterator[tuple[int, int]]:
        first, second = heaps
        for left in range(first):
            yield left, second
        for left in range(second):
            yield first, left
        for take in range(min(first, second), 0, -1):
            yield first - take, second - take
