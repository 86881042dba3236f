import zermelo


class Splitting(zermelo.Impartial):
    """Split a heap into two of different sizes. This is Grundy's game."""

    heaps: tuple[int, ...] = (11, 6)

    def start(self):
        return zermelo.Sum(*self.heaps)

    def options(self, heap):
        for smaller in range(1, (heap + 1) // 2):
            yield zermelo.Sum(smaller, heap - smaller)
