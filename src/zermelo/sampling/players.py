"""The kinds of player that can sit at a game."""

import enum
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from zermelo.model.rules import Walk
from zermelo.sampling.fields import Schema
from zermelo.sampling.network import Network


class Kind(enum.IntEnum):
    RANDOM, GREEDY, NETWORK, TREE, ASKED = range(5)


class Decider(Protocol):
    """A player that is written in Python."""

    steady: bool  # whether its answer at one player's turn depends on the position alone

    def picks(self, walk: Walk, seat: int, menu: list[object], barred: int, chooser: random.Random) -> Sequence[int]:
        """The places in the menu that it likes equally. The one that is `barred` is not allowed; -1 is none."""


@dataclass(frozen=True)
class Senses:
    """How a network meets a game."""

    schema: Schema = Schema()
    sees_the_end: bool = True
    usual: float = 1.0  # the work of valuing the moves of a usual position


@dataclass(frozen=True, eq=False)
class Player:
    kind: Kind
    effort: int = 0  # units of work for each decision
    network: Network | None = None
    decider: Decider | None = None


RANDOM, GREEDY = Player(Kind.RANDOM), Player(Kind.GREEDY)
