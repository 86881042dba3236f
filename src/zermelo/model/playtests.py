"""What `playtest` returns. Attributes are named as the JSON keys are, and every interval is a 95% one."""

from dataclasses import dataclass

from zermelo.model.results import EngineName, Result, Status, aside

Interval = tuple[float, float]


@dataclass(frozen=True)
class Spread:
    mean: float
    interval: Interval
    deviation: float
    least: float
    quartiles: tuple[float, float, float]
    most: float
    counts: tuple[tuple[float, int], ...]  # each value and its games; where there are many values, they are rounded


@dataclass(frozen=True)
class Seat:
    """Over the games that ended. Where none did, the figures are None."""

    player: str
    mean: float | None
    interval: Interval | None
    wins: int
    draws: int
    losses: int
    win_interval: Interval  # of the share of games, as are the next two
    draw_interval: Interval
    loss_interval: Interval
    scores: Spread | None


@dataclass(frozen=True)
class Standing:
    """Over every rotation of the seats. In `win_rate`, players who tie for first share the win."""

    name: str
    games: int
    mean: float
    interval: Interval
    win_rate: float
    win_interval: Interval


@dataclass(frozen=True)
class Rung:
    stronger: str
    weaker: str
    games: int
    win_rate: float
    interval: Interval
    even: float  # the rate if skill counted for nothing


@dataclass(frozen=True)
class BanLoss:
    """The interval is widened so that those of all the bans hold together."""

    loss: float
    interval: Interval
    games: int
    matters: bool  # whether the interval leaves out 0


@dataclass(frozen=True)
class MoveUse:
    seat: int
    move: str
    offered: int  # where there was a choice
    taken: int
    ban: BanLoss | None = None


def move_order(move: tuple[int, str]) -> tuple[int, int, str]:
    """For a list of seats and labels: by seat, then words, and then numbers by their size."""
    seat, label = move
    return seat, len(label) if label.isdigit() else 0, label


@dataclass(frozen=True)
class Blunder:
    player: str
    seat: int
    moves: tuple[str, ...]  # one way to the position
    position: str  # or what the player has seen
    played: str
    better: str
    loss: float
    times: int
    status: Status


@dataclass(frozen=True, kw_only=True, repr=False)
class Playtest(Result):
    games: int
    endless: int
    seats: tuple[Seat, ...]
    lengths: Spread | None  # in decisions
    edge: Standing | None = None  # of the first seat; its mean is what it gets above the mean of all seats
    players: tuple[Standing, ...] = ()
    ladder: tuple[Rung, ...] | None = None
    moves: tuple[MoveUse, ...] = ()
    blunders: tuple[Blunder, ...] | None = None
    seed: int = 0
    engine: EngineName = "interpreted"
    alone: bool | None = aside()  # whether only player 0 decides
    _headline = ("games", "_means")

    @property
    def _means(self) -> tuple[str, ...]:
        return tuple(
            f"{seat.player} {'none' if seat.mean is None else format(seat.mean, '.4g')}" for seat in self.seats
        )
