from typing import NamedTuple

import zermelo


class Pot(NamedTuple):
    passes: int
    taken: bool


class Centipede(zermelo.Game):
    """Take the larger share of a pot, or pass it on to double. After the last pass, the next player gets that share."""

    rounds: int = 4

    def start(self) -> Pot:
        return Pot(0, False)

    def turn(self, pot: Pot) -> int:
        return pot.passes % 2

    def moves(self, pot: Pot) -> tuple[str, ...]:
        return () if pot.taken or pot.passes >= self.rounds else ("take", "pass")

    def play(self, pot: Pot, move: str) -> Pot:
        return Pot(pot.passes, True) if move == "take" else Pot(pot.passes + 1, False)

    def payoffs(self, pot: Pot) -> tuple[int, int]:
        large, small = 4 << pot.passes, 1 << pot.passes
        return (small, large) if pot.passes % 2 else (large, small)

    def show(self, pot: Pot) -> str:
        return f"a pot of {5 << pot.passes}"
