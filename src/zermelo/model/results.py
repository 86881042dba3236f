"""What `solve` returns. Attributes are named as the JSON keys are; those with a leading underscore are private."""

import enum
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

from zermelo.model import display
from zermelo.model.errors import LimitError
from zermelo.model.limits import amended
from zermelo.model.numbers import brief, clipped
from zermelo.model.own_words import Words
from zermelo.model.readings import Reading
from zermelo.model.rules import BOTH, DICE, OVER

if TYPE_CHECKING:
    from zermelo.model.policy import Policy

Status = Literal["exact", "bounded", "estimated"]
EngineName = Literal["compiled", "interpreted"]
Concept = Literal["nash", "subgame", "sequential", "correlated", "stable", "quantal"]
Mix = tuple[Fraction, ...]
Span = tuple[Fraction, Fraction]
Shares = Mapping[str, Fraction]
AnyResult = TypeVar("AnyResult", bound="Result")


class Detail(enum.Enum):
    """How much of a position's solution is wanted."""

    VALUE, MOVES, LINE = range(3)


def aside() -> Any:
    """A field that is neither compared nor written to JSON."""
    return field(default=None, compare=False, metadata={"json": False})


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    status: Status
    method: str
    notes: tuple[str, ...] = ()
    _words: Words = field(default=Words(), compare=False)
    _headline: ClassVar[tuple[str, ...]] = ()

    def __repr__(self) -> str:
        shown = [(name, getattr(self, name)) for name in self._headline]
        parts = [f"{name.lstrip('_')}={clipped(_short(value))}" for name, value in shown if value is not None]
        return f"<{type(self).__name__} {self.status}: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        return display.renderers["html"](self)


def noted(result: AnyResult, *notes: str) -> AnyResult:
    """The result, with more notes after its own."""
    return amended(result, notes=(*result.notes, *notes))


def _short(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_short, value[:20]))})"
    return brief(value) if isinstance(value, int | Fraction) else str(value)


def public_fields(record: Any) -> Iterator[tuple[str, Any]]:
    """The names and values that a result's JSON holds."""
    for one in fields(record):
        if not one.name.startswith("_") and one.metadata.get("json", True):
            yield one.name, getattr(record, one.name)
    for name, member in vars(type(record)).items():
        if isinstance(member, cached_property):
            yield name, getattr(record, name)


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Result):
    value: Mix | None = None
    bounds: tuple[Fraction | None, Fraction | None] | None = None  # None on a side where nothing is proved
    estimate: float | None = None
    _headline: ClassVar[tuple[str, ...]] = ("value", "bounds", "estimate")


@dataclass(frozen=True)
class Equilibrium:
    """A mix and a payoff for each player. `regret` is the most that anyone gains by deviating: 0 when exact."""

    strategies: tuple[Mix, ...]
    payoffs: Mix
    regret: Fraction = Fraction(0)
    status: Status = "exact"
    # For a tree's equilibria. A mark is None where it was not decided.
    subgame_perfect: bool | None = field(default=None, compare=False)
    sequential: bool | None = field(default=None, compare=False)
    beliefs: "tuple[Belief, ...] | None" = field(default=None, compare=False)
    line: tuple[str, ...] | None = field(default=None, compare=False)  # where its play is certain
    # With the status "bounded": proved bounds on each share of an equilibrium that the strategies are very near.
    intervals: tuple[tuple[Span, ...], ...] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Advice:
    """One cell of a correlated equilibrium: what each player is told to do, and how often."""

    actions: tuple[str, ...]
    share: Fraction
    _cell: tuple[int, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Belief:
    """A decision, with the chance that its player gives to each position that it may be at, by the moves to there."""

    player: int
    seen: str
    plays: Shares
    positions: Shares | None
    reach: float | None  # how often play comes to it
    _is_current: bool = field(default=False, repr=False, compare=False)  # whether it is the one that was asked about


@dataclass(frozen=True)
class Elimination:
    """An action that does strictly worse than the mix `by`, once earlier rounds' actions are gone."""

    round: int
    player: int
    action: str
    by: Shares


@dataclass(frozen=True, kw_only=True, repr=False)
class TableSolution(Solution):
    actions: tuple[tuple[str, ...], ...]
    equilibria: tuple[Equilibrium, ...]
    concept: Concept = "nash"
    complete: bool | None = None  # with `all`: whether the list is whole
    components: tuple[tuple[int, ...], ...] | None = None  # with `all`: connected sets, as indices into `equilibria`
    pure: tuple[tuple[int, ...], ...] = ()
    maximin: Mix = ()  # what each player can guarantee with one action
    minimax: Mix = ()  # what the others can hold each player to with one action each
    steps: tuple[str, ...] = ()
    reading: Reading | None = None
    distribution: tuple[Advice, ...] | None = None
    # The least and most that each player gets in any correlated equilibrium. An end that was not found is None.
    ranges: tuple[tuple[Fraction | None, Fraction | None], ...] | None = None
    rationality: Fraction | None = None
    branch: Sequence[tuple[float, Any]] | None = aside()  # of logit equilibria: rationalities, each with all the shares
    table: Any = aside()
    _eliminate: Callable[[], tuple[Elimination, ...] | None] = field(compare=False)

    @cached_property
    def dominance(self) -> tuple[Elimination, ...] | None:
        """Iterated strict dominance; None for a large table. It costs many solves, so it waits until it is read."""
        return self._eliminate()


@dataclass(frozen=True)
class MoveValue:
    """A move, with the value, bounds and distance of the position after it."""

    move: str
    value: Mix | None
    bounds: tuple[Fraction | None, Fraction | None] | None
    distance: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class GameSolution(Solution):
    best_moves: tuple[str, ...] | None = None
    line: tuple[str, ...] | None = None
    strategy: tuple[Shares, ...] | None = None
    turn: int | str | None = None  # a player, "chance", "together", or None when play is over
    nodes: int = 0
    actions: tuple[tuple[str, ...], ...] | None = None  # where the reduced table was solved: its strategies
    equilibria: tuple[Equilibrium, ...] | None = None
    engine: EngineName = "interpreted"
    samples: int | None = None
    uncertainty: float | None = None
    seed: int | None = None
    budget: int | None = None
    steps: tuple[str, ...] = ()
    distance: int | None = None  # moves to the end under fastest play
    moves: tuple[MoveValue, ...] | None = None  # with `each`
    positions: int | None = None  # with `whole`
    shortest_solutions: int | None = None  # for one player
    at_distance: tuple[int, ...] | None = None  # for one player, with `whole`: the positions at each distance
    trend: tuple[float, ...] | None = None  # self-play's result, each time that the training doubled
    concept: Concept = "sequential"
    regret: Fraction | None = None  # the most that any player gains by deviating; with bounds, proved to be no more
    payoffs: Mix | None = None  # of play that is only near an equilibrium, where they are known exactly
    beliefs: tuple[Belief, ...] | None = None
    grundy: int | None = None
    policy: "Policy | None" = aside()
    opening: tuple[str, ...] | None = aside()  # the moves that led to the position
    alone: bool | None = aside()  # with an estimate: whether only player 0 decides
    lists_all: Concept | None = aside()  # what `equilibria` was asked to list
    _headline = (*Solution._headline, "best_moves")

    def at(self, state: Any) -> "GameSolution":
        """That position's own solution, with its `moves`. Raises InputError for a position that is not in this one."""
        if self.policy is None:
            raise LimitError("The game was not solved in full, so only the position that was asked for has an answer.")
        return self.policy._solution_at(state)


def turn_name(turn: int) -> int | str | None:
    return {DICE: "chance", BOTH: "together", OVER: None}.get(turn, turn)


def distinct(names: Sequence[str]) -> list[str]:
    """Names that can key a mapping: one that is empty or repeated gets its position."""
    counts, found = Counter(names), []
    for index, name in enumerate(names, 1):
        if not name or counts[name] > 1:
            name = f"{name}#{index}"
            while name in counts:
                name += f"#{index}"
        found.append(name)
    return found


def shares(names: Sequence[str], mix: Sequence[Fraction]) -> Shares:
    """The actions in use, by name."""
    return {name: share for name, share in zip(distinct(names), mix) if share}
