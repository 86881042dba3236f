from typing import Any, NamedTuple

import zermelo


class Turn(NamedTuple):
    mine: int  # the banked points of the player to move
    theirs: int
    pot: int
    mover: int
    rolling: bool


class Pig(zermelo.Game):
    """Roll to add to the turn's points, or hold to bank them; a 1 loses them. First to the goal wins 1."""

    goal: int = 100

    def start(self) -> Turn:
        return Turn(0, 0, 0, 0, False)

    def turn(self, now: Turn) -> object:
        return zermelo.CHANCE if now.rolling else now.mover

    def moves(self, now: Turn) -> tuple[int | str, ...]:
        if now.mine >= self.goal:
            return ()
        if now.rolling:
            return 1, 2, 3, 4, 5, 6
        return ("roll", "hold") if now.pot else ("roll",)

    def play(self, now: Turn, move: Any) -> Turn:
        if move == "roll":
            return now._replace(rolling=True)
        if move == "hold" or move == 1:
            return Turn(now.theirs, now.mine + (now.pot if move == "hold" else 0), 0, 1 - now.mover, False)
        if now.mine + now.pot + move >= self.goal:
            return Turn(self.goal, 0, 0, now.mover, False)
        return now._replace(pot=now.pot + move, rolling=False)

    def score(self, now: Turn) -> int:
        return -1 if now.mover else 1

    def show(self, now: Turn) -> str:
        return f"player {now.mover} has {now.mine} and {now.pot} this turn; the other has {now.theirs}"
