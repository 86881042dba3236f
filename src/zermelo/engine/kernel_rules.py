"""What a kernel may ask of a game. `Rules` answers in the interpreter, and `Adapter` in compiled code."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

State: TypeAlias = Any
Move: TypeAlias = Any
Score: TypeAlias = Any  # a whole number of the layout's units when compiled; else exact, or an infinity


class Spot:
    state: State


class MoveSpot:
    move: Move


class SightSpot:
    sight: Any


class KernelRules(Protocol):
    players: int
    infinity: Score
    scale: int
    most_moves: int  # in one position
    scored: bool
    hidden: bool
    weighted: bool
    simultaneous: bool
    bounded: bool
    keyed: bool
    ordered: bool
    narrowed: bool
    stepped: bool
    tallied: bool  # whether running totals are left out of a position

    def banked(self, spot: Spot) -> Sequence[Score]:
        """What the totals have already of the score, or of each payoff."""

    def position(self, state: State) -> Any:
        """A state without its totals. Interpreted code only."""

    def turn(self, state: State) -> int: ...

    def over(self, state: State) -> bool: ...

    def moves(self, state: State) -> Iterable[Move]: ...

    def width(self, state: State) -> int: ...

    def menu_size(self, state: State, player: int) -> int: ...

    def play(self, state: State, move: Move) -> State: ...

    def sees(self, state: State, player: int) -> Any: ...

    def odds_unit(self, state: State) -> int: ...

    def weight_in(self, state: State, move: Move, unit: int) -> Any: ...

    def score(self, state: State) -> Score: ...

    def payoffs(self, state: State) -> Sequence[Score]: ...

    def bounds(self, state: State) -> tuple[Score, Score]: ...

    def key(self, state: State) -> Any: ...

    def priority(self, state: State, move: Move) -> Any: ...

    def candidates(self, state: State) -> Iterable[Move]: ...
