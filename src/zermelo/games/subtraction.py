from collections.abc import Iterator

import zermelo


class Subtraction(zermelo.Impartial):
    """Take one of some amounts from a heap; whoever cannot move loses. A move is named by what it leaves."""

    heap: int = 21
    takes: tuple[int, ...] = (1, 3, 4)

    def start(self) -> int:
        if self.heap < 0 or min(self.takes, default=1) < 1:
            raise zermelo.InputError("the heap cannot be negative, and each amount must be 1 or more")
        return self.heap

    def options(self, heap: int) -> Iterator[int]:
        for take in self.takes:
            if take <= heap:
                yield heap - take
