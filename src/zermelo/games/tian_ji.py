from typing import NamedTuple

import zermelo

GRADES = ("slow", "middle", "fast")


class Meeting(NamedTuple):
    stables: tuple[tuple[int, ...], tuple[int, ...]]
    lead: int


class TianJi(zermelo.Game):
    """Three races, with horses picked in secret. The king (player 1) wins between horses of one grade."""

    def start(self) -> Meeting:
        return Meeting(((0, 1, 2), (0, 1, 2)), 0)

    def turn(self, meeting: Meeting) -> object:
        return zermelo.TOGETHER

    def choices(self, meeting: Meeting, player: int) -> tuple[int, ...]:
        return meeting.stables[player]

    def resolve(self, meeting: Meeting, horses: tuple[int, int]) -> Meeting:
        mine, kings = (tuple(one for one in stable if one != run) for stable, run in zip(meeting.stables, horses))
        return Meeting((mine, kings), meeting.lead + (1 if horses[0] > horses[1] else -1))

    def score(self, meeting: Meeting) -> int:
        return meeting.lead

    def label(self, horse: int) -> str:
        return GRADES[horse]
