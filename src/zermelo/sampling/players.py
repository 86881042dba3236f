"""The kinds of player that can sit at a game."""

import enum
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from zermelo.model.outcomes import Method
from zermelo.model.walk import Walk
from zermelo.networks.fields import Schema
from zermelo.networks.network import Network
from zermelo.sampling.desk import MAX_PLIES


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


@dataclass(frozen=True)
class Champion:
    """The strongest player that was found, and its weaker selves."""

    method: Method
    rungs: tuple[Player, ...]  # itself first; each has half the training and half the effort of the one before
    growth: tuple[Player, ...]  # each has twice the training of the one before
    senses: Senses = Senses()
    longest: int = MAX_PLIES  # the moves after which a game counts as endless
    games: int = 0  # that it learnt from

    @property
    def player(self) -> Player:
        return self.rungs[0]


def drawn_from(odds: Sequence[float], barred: int, chooser: random.Random) -> list[int]:
    """A decider's answer from a mix. If that has nothing but the barred pick, all others are liked equally."""
    allowed = [index for index in range(len(odds)) if index != barred]
    weights = [odds[index] for index in allowed]
    return chooser.choices(allowed, weights) if any(weights) else allowed
