"""What a game is, which method met it, and what came of that. Code branches on these, never on a result's words."""

import contextlib
import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from zermelo.model.limits import Stop
from zermelo.model.results import Solution

if TYPE_CHECKING:
    from zermelo.model.policy import Answers

Found = TypeVar("Found", bound=Solution, covariant=True)


@dataclass(frozen=True)
class Traits:
    """What is known of a game. Until it is `listed`, a trait that is False may only not have been met yet."""

    players: int
    table: bool = False
    scored: bool = False  # it has `score`, so it is zero-sum before any position is seen
    may_pick: bool = False  # it has `choices`, whether or not a simultaneous turn has been met
    impartial: bool = False  # the Grundy values of its parts can be worked out
    hidden: bool = False
    chance: bool = False
    simultaneous: bool = False
    loops: bool = False
    constant_sum: bool = False  # for listed positions the constant must be 0, which is what endless play pays
    pure: bool = False  # a table with a pure equilibrium
    listed: bool = False  # every position, or the whole tree, is at hand
    large: bool = False
    rewards: bool = False  # some listed move adds to a running total
    long_rewards: bool = False  # their sums may pass 64 bits
    costs: bool = False  # one player, and loops on which points are only lost
    revisits: bool = False  # a search gave way, since it met the same positions with ever other totals
    vast: bool = False  # a listing was given up, for a method that keeps no moves


class Method(enum.Enum):
    """Each value is what a result's `method` says."""

    LINEAR_PROGRAM = "linear program"
    FLOAT_PROGRAM = "linear program in floats, with bounds from best replies"
    BEST_REPLIES = "best replies"
    LEMKE_HOWSON = "Lemke-Howson"
    NUMERICAL_SEARCH = "best replies, and a numerical search for a mix"
    VERTICES = "vertex enumeration"
    SUPPORTS = "support enumeration, with interval proofs"
    CORRELATED = "linear program over the cells"
    STABLE = "support enumeration, with an exact test of stability"

    ALPHA_BETA = "alpha-beta search"
    SHORT_WIN = "a search for a short win"
    GRUNDY = "Grundy values"
    LISTING = "listing every position"
    DEPTH_FIRST = "backward induction, depth first"
    SUBGAME_PERFECT = "subgame-perfect backward induction"
    INDUCTION = "backward induction"
    RETROGRADE = "retrograde analysis"
    SHORTEST_PATHS = "shortest paths"
    ROUNDED_INDUCTION = "backward induction with rounding outward"
    ITERATION = "iteration from above and below"
    PROVED_ITERATION = "iteration from above and below, then an exact proof"

    UNFOLDING = "unfolding the tree"
    SEQUENCE_FORM = "sequence-form linear program"
    LEMKE = "Lemke's method on the sequence form"
    TEAM_SEARCH = "branch and bound"
    LOGIT = "the path of logit equilibria"
    CFR = "discounted CFR, with bounds from best replies"

    NETWORK = "a value learnt by self-play, with a short look-ahead"
    SIGHT_NETWORK = "a value learnt by self-play from what each player sees"
    TREE_SEARCH = "Monte Carlo tree search"
    SAMPLED_CFR = "outcome-sampling CFR"


@dataclass
class Proof:
    """What is proved so far. Methods fill it in as they go, so that it outlasts a limit or Ctrl-C."""

    least: Fraction | None = None
    most: Fraction | None = None
    best_moves: list[Any] = field(default_factory=list)
    all_moves_tried: bool = False
    line: list[str] | None = None
    grundy: int | None = None
    nodes: int = 0
    positions: int = 0  # that a whole solve has reached
    holding: Callable[[list[Any]], Iterator[bool]] | None = None  # while it runs: which of some states it has reached

    @contextlib.contextmanager
    def showing(self, holding: Callable[[list[Any]], Iterator[bool]]) -> Iterator[None]:
        self.holding = holding
        try:
            yield
        finally:
            self.holding = None

    @property
    def exact(self) -> bool:
        return self.least is not None and self.least == self.most


class Outcome(NamedTuple, Generic[Found]):
    """What a method, or the whole plan, proved and why it stopped. With no solution, the plan goes on."""

    solution: Found | None = None
    stop: Stop | None = None
    traits: Traits | None = None  # as they are now known
    answers: "Answers | None" = None  # for the other positions
    method: Method | None = None
    nodes: int = 0
