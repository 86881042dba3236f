from collections.abc import Iterator

import zermelo


class Kayles(zermelo.Impartial):
    """Knock down one pin, or two neighbours, from a row; whoever takes the last wins. The move 3+5 leaves 3 and 5."""

    pins: int = 10

    def start(self) -> int:
        if self.pins < 0:
            raise zermelo.InputError("a row cannot be negative")
        return self.pins

    def options(self, row: int) -> Iterator[zermelo.Sum]:
        for left in (row - 1, row - 2):
            for shorter in range(left // 2 + 1):
                yield zermelo.Sum(shorter, left - shorter)
