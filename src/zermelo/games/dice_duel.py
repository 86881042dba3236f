from typing import NamedTuple

import zermelo

DAMAGE = {"jab": (0, 1, 1, 1, 1, 1), "swing": (0, 0, 0, 1, 2, 3)}  # by the face of a die


class Fight(NamedTuple):
    health: tuple[int, int]
    mover: int
    attack: str | None  # chosen, and waiting for the die
    turns: int


class DiceDuel(zermelo.Game):
    """Choose a safe jab or a wild swing, then roll a die for damage. A knockout pays 1; time running out pays 0."""

    health: int = 4
    turn_limit: int = 10

    def start(self) -> Fight:
        return Fight((self.health, self.health), 0, None, 0)

    def turn(self, fight: Fight) -> object:
        return zermelo.CHANCE if fight.attack else fight.mover

    def moves(self, fight: Fight) -> tuple[int | str, ...]:
        if min(fight.health) <= 0 or fight.turns >= self.turn_limit:
            return ()
        return (1, 2, 3, 4, 5, 6) if fight.attack else ("jab", "swing")

    def play(self, fight: Fight, move: int | str) -> Fight:
        if isinstance(move, str):
            return fight._replace(attack=move)
        (first, second), damage = fight.health, DAMAGE[fight.attack or ""][move - 1]
        health = (max(0, first - damage), second) if fight.mover else (first, max(0, second - damage))
        return Fight(health, 1 - fight.mover, None, fight.turns + 1)

    def score(self, fight: Fight) -> int:
        return (fight.health[1] <= 0) - (fight.health[0] <= 0)
