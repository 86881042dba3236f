"""An impartial game as rules with turns. This module is compiled and fingerprinted as a user's rules are."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.model.errors import RulesError, listed
from zermelo.model.game import Game, Impartial


class Sum:
    """Independent parts of a position. A move is made in any one of them."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts
        for part in parts:
            if isinstance(part, Sum):
                self.parts = tuple(inner for outer in parts for inner in parts_in(outer))

    def __repr__(self) -> str:
        return f"Sum({', '.join(map(repr, self.parts))})"


def parts_in(position: Any) -> tuple[Any, ...]:
    return position.parts if isinstance(position, Sum) else (position,)


class Parts(NamedTuple):
    parts: tuple[Any, ...]  # those in which there is still a move
    mover: int


class Change(NamedTuple):
    part: Any
    into: tuple[Any, ...]
    is_alone: bool  # whether there was no other part


class TakingTurns(Game):
    def __init__(self, game: Impartial) -> None:
        if missing := [name for name in ("start", "options") if not callable(getattr(type(game), name, None))]:
            raise RulesError(f"{type(game).__name__} has no method named {listed(missing)}.")
        self.impartial = copy.copy(game)

    def start(self) -> Parts:
        return Parts(self.in_play(list(parts_in(self.impartial.start()))), 0)

    def in_play(self, parts: list[Any]) -> tuple[Any, ...]:
        """Numbers are sorted, so that the same heaps in another order are the same position."""
        live = [part for part in parts if any(True for _ in self.impartial.options(part))]
        return tuple(sorted(live) if all(type(part) is int for part in live) else live)

    def turn(self, state: Parts) -> int:
        return state.mover

    def moves(self, state: Parts) -> Iterator[Change]:
        for place, part in enumerate(state.parts):
            if part not in state.parts[:place]:
                for option in self.impartial.options(part):
                    yield Change(part, parts_in(option), len(state.parts) == 1)

    def play(self, state: Parts, move: Change) -> Parts:
        place = state.parts.index(move.part)
        return Parts(self.in_play([*state.parts[:place], *move.into, *state.parts[place + 1 :]]), 1 - state.mover)

    def score(self, state: Parts) -> int:
        return 1 if (state.mover == 1) != bool(self.impartial.misere) else -1

    def name_of(self, part: Any) -> str:
        if callable(getattr(type(self.impartial), "label", None)):
            return str(self.impartial.label(part))
        return f"({','.join(map(str, part))})" if isinstance(part, tuple | list) and part else str(part) or "-"

    def label(self, move: Change) -> str:
        into = "+".join(map(self.name_of, move.into)) or "-"
        return into if move.is_alone else f"{self.name_of(move.part)}:{into}"

    def show(self, state: Parts) -> str:
        shown = self.impartial.show if callable(getattr(type(self.impartial), "show", None)) else self.name_of
        return " + ".join(str(shown(part)) for part in state.parts) or "No moves are left."


class Piece(NamedTuple):
    part: Any
    ends: int  # 1 for the last part of an option; 2 for an option with no parts, where `part` means nothing


class OnePart(Game):
    """Its states are single parts, and its moves are the parts of each option in turn. Nobody wins it."""

    def __init__(self, game: Impartial, origin: Any) -> None:
        self.impartial, self.origin = game, origin

    def start(self) -> Any:
        return self.origin

    def turn(self, part: Any) -> int:
        return 0

    def moves(self, part: Any) -> Iterator[Piece]:
        for option in self.impartial.options(part):
            if not isinstance(option, Sum):
                yield Piece(option, 1)
                continue
            left = len(option.parts)
            if not left:
                yield Piece(part, 2)
            for piece in option.parts:
                left -= 1
                yield Piece(piece, int(not left))

    def play(self, part: Any, piece: Piece) -> Any:
        return piece.part

    def score(self, part: Any) -> int:
        return 0

    def label(self, piece: Piece) -> str:
        return TakingTurns(self.impartial).name_of(piece.part)
