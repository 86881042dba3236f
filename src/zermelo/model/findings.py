"""What `cost`, `balance` and `sweep` return. Attributes are named as the JSON keys are."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from zermelo.model.readings import Reading
from zermelo.model.results import Mix, Result, Shares, Solution, Status, aside

Figure = Fraction | float  # a fraction where it is exact


@dataclass(frozen=True)
class Depth:
    depth: int
    leaves: int
    feasible: bool
    abLeaves: int
    abFeasible: bool
    treeNodes: float | None = None  # estimated by random probes
    searchNodes: int | None = None  # what our own search took, cut off at this depth


@dataclass(frozen=True)
class Measured:
    probes: int
    branching: float
    longest: int
    treeSize: float
    treeInterval: tuple[float, float]
    solved: bool  # whether the next two were measured on a whole solve, and not extrapolated
    solveNodes: float | None
    solveSeconds: float | None
    seed: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Cost(Result):
    id: str = "cost"
    branching: int | None = None
    turnLimit: int | None = None
    budget: int | None = None
    fullLeaves: int | None = None
    plainMaxDepth: int | None = None
    abMaxDepth: int | None = None
    verdict: Literal["exact", "sample"] | None = None
    rule: str | None = None
    depths: tuple[Depth, ...] = ()
    measured: Measured | None = None
    subgamesAll: int | None = None
    subgames2x2: int | None = None
    actions: tuple[tuple[str, ...], ...] | None = None
    strategies: tuple[Mix, ...] | None = None
    value: Mix | None = None
    saddle: bool | None = None
    playerSupport: int | None = None
    enemySupport: int | None = None
    livePermille: int | None = None
    enemyLivePermille: int | None = None
    playerEntropy: int | None = None
    enemyEntropy: int | None = None
    playerEntropyBits: float | None = None
    enemyEntropyBits: float | None = None
    uniformPlayer: int | None = None
    uniformEnemy: int | None = None
    retentionPermille: int | None = None
    enemyRetentionPermille: int | None = None
    elapsedMs: int = 0
    reading: Reading | None = None
    table: Any = aside()
    _headline = ("verdict", "abMaxDepth", "playerSupport", "retentionPermille")


@dataclass(frozen=True)
class Buff:
    """`least` brings the option to the edge of play. Solving the game with `tried`, just above it, gave it `share`."""

    least: Fraction
    tried: Fraction
    share: Fraction


@dataclass(frozen=True)
class Ban:
    """What the player loses without the option, and the options that then come into play or drop out."""

    loss: Fraction
    enters: tuple[str, ...] = ()
    leaves: tuple[str, ...] = ()


@dataclass(frozen=True)
class Option:
    name: str
    verdict: Literal["must", "viable", "dead"]
    share: Fraction
    least: Fraction
    most: Fraction
    regret: Fraction
    dominated_by: Shares | None = None
    slack_least: Fraction | None = None
    slack_most: Fraction | None = None
    buff: Buff | None = None
    ban: Ban | None = None
    handicap: Fraction | None = None
    viable_rate: float | None = None  # estimated by resampling the match counts
    quantal_share: float | None = None  # what imperfect players pick, at the balance's `rationality`
    holds: bool | None = None  # whether the verdict is the same whatever the unplayed pairs are, if that is proved


@dataclass(frozen=True)
class NextTest:
    """An unplayed or thin pair. `weight` is its estimated share of the doubt about best play."""

    pair: tuple[str, str]
    games: int
    weight: float


@dataclass(frozen=True)
class Side:
    actions: tuple[Option, ...]
    entropy: float  # of the shares, in bits


@dataclass(frozen=True)
class Reply:
    """The row player's best replies to a field, what they earn, and how much more that is than the value."""

    best: tuple[str, ...]
    payoff: Fraction
    gain: Fraction
    payoffs: Shares


@dataclass(frozen=True)
class Play:
    """Best play from the start, where a player picks evenly among equally good moves."""

    status: Status
    length: Figure  # infinite if some games never end
    draw_rate: Figure
    one_right_move: Figure | None  # the share of real decisions that have exactly one best move


@dataclass(frozen=True)
class MoveBan:
    player: int
    move: str
    status: Status
    loss: Figure
    interval: tuple[float, float] | None = None  # where it is from a playtest


@dataclass(frozen=True, kw_only=True, repr=False)
class Balance(Solution):
    players: tuple[Side, ...] = ()
    symmetric: bool = False
    unique: bool | None = None
    slack: Fraction | None = None
    rationality: Fraction | None = None
    field_reply: Reply | None = None
    resamples: int | None = None
    seed: int | None = None
    edge: Figure | None = None
    play: Play | None = None
    move_bans: tuple[MoveBan, ...] | None = None
    never_needed: tuple[tuple[str, ...], ...] | None = None
    reading: Reading | None = None
    shares_hold: bool | None = None  # whether the shares are best play whatever the unplayed pairs are
    test_next: tuple[NextTest, ...] | None = None
    alone: bool | None = aside()  # whether only player 0 decides
    regret: Fraction | None = aside()  # of the play that was found, where it was measured
    table: Any = aside()


@dataclass(frozen=True)
class Point:
    parameters: Mapping[str, Any]
    status: Status | Literal["error"]
    value: Mix | None = None
    bounds: tuple[Fraction | None, Fraction | None] | None = None
    estimate: float | None = None
    unfairness: float | None = None  # how far the value is from even, or from the target
    nodes: int | None = None
    seconds: float | None = None
    options: int | None = None  # of player 0 in a table, or of whoever moves first
    viable: tuple[str, ...] | None = None
    entropy: float | None = None
    length: float | None = None
    draw_rate: float | None = None
    one_right_move: float | None = None
    error: str | None = None
    interval: tuple[float, float] | None = None  # the rest are from a playtest
    win_rate: float | None = None
    endless: int | None = None
    stood_in: bool | None = None  # whether `learnt` played for `best`
    grundy: int | None = None


@dataclass(frozen=True)
class Threshold:
    """A value of the swept cell, the table's value there, and each player's viable options on either side of it."""

    at: Fraction
    value: Mix
    before: tuple[tuple[str, ...], ...]
    after: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Period:
    """From the point `start` on, the values repeat every `length` points, as far as the sweep goes. It is no proof."""

    start: int
    length: int


def worth_of(point: Point) -> Figure | None:
    """What player 0 gets: the value where it is exact, else the estimate."""
    return point.value[0] if point.value else point.estimate


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Result):
    points: tuple[Point, ...]
    fairest: tuple[int, ...]  # indices into `points`, the fairest first
    changes: tuple[int, ...]  # the points whose viable options differ from the point before, along the last parameter
    reading: Reading | None = None
    target: Fraction | None = None
    thresholds: tuple[Threshold, ...] | None = None
    period: Period | None = None
    impartial: bool | None = aside()  # whether it is of one parameter of an impartial game, and so a sequence
    alone: bool | None = aside()  # whether the game has one player
    _headline = ("count", "best")

    @property
    def count(self) -> int:
        return len(self.points)

    @property
    def best(self) -> Mapping[str, Any] | None:
        """The parameters of the fairest point, or the nearest to the target."""
        return self.points[self.fairest[0]].parameters if self.fairest else None


@dataclass(frozen=True, kw_only=True, repr=False)
class Check(Result):
    faults: tuple[str, ...]
    positions: int
    seed: int
