from collections.abc import Iterator
from typing import NamedTuple

import zermelo

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


class Chase(NamedTuple):
    hunter: tuple[int, int]
    prey: tuple[int, int]
    mover: int


class Pursuit(zermelo.Game):
    """A hunter (player 0) and its prey step by turns on a grid, from opposite corners. A catch pays 1; escape, 0."""

    width: int = 5
    height: int = 4

    def start(self) -> Chase:
        if self.width < 1 or self.height < 1:
            raise zermelo.InputError("width and height must be 1 or more")
        return Chase((0, 0), (self.width - 1, self.height - 1), 0)

    def turn(self, chase: Chase) -> int:
        return chase.mover

    def moves(self, chase: Chase) -> Iterator[str]:
        x, y = chase.prey if chase.mover else chase.hunter
        for name, (across, down) in STEPS.items():
            if chase.hunter != chase.prey and 0 <= x + across < self.width and 0 <= y + down < self.height:
                yield name

    def play(self, chase: Chase, step: str) -> Chase:
        (x, y), (across, down) = chase.prey if chase.mover else chase.hunter, STEPS[step]
        there = x + across, y + down
        return Chase(chase.hunter, there, 0) if chase.mover else Chase(there, chase.prey, 1)

    def score(self, chase: Chase) -> int:
        return 1

    def show(self, chase: Chase) -> str:
        marks = {chase.prey: "p", chase.hunter: "H"}
        return "\n".join(" ".join(marks.get((x, y), ".") for x in range(self.width)) for y in range(self.height))
