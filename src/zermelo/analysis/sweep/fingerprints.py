"""What a sweep's journal records of the game, and when that is not enough to trust its points."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from types import CodeType
from typing import Any

from zermelo.analysis.sweep import format_1
from zermelo.model.game import Game
from zermelo.model.identity import digest, reach_of
from zermelo.model.table import Table


def fingerprint(game: Game | Table, journal_format: int) -> str:
    if isinstance(game, Table):
        parts = [grid.tolist() for grid in game.numerators], game.denominator, game.actions, game.source.out_of
        return hashlib.sha256(repr(parts).encode()).hexdigest()
    return format_1.digest(game) if journal_format == 1 else digest(reach_of(game))


def doubt(game: Game | Table, journal_format: int) -> str | None:
    """Why points may be wrong although the fingerprint matches."""
    if isinstance(game, Table):
        return None
    reach = reach_of(game)
    if not reach.sealed:
        return "The rules can read things outside themselves, such as files"
    if journal_format == 1 and _facts(reach.parts) - _facts(format_1.stamp(game)):
        return "The journal has format 1, which does not record all of these rules"
    if journal_format == 1 and (reach.random or (game.players == 1 and hasattr(game, "choices"))):
        return "The journal has format 1, whose version of zermelo could get this kind of game wrong"
    return None


def _facts(parts: Sequence[Any]) -> Counter[Any]:
    """The code and the plain values among some flattened parts, in which each value follows its type."""
    values = (part for kind, part in zip(parts, parts[1:]) if type(part) is kind and kind not in (type, type(None)))
    return Counter(values) + Counter(part for part in parts if isinstance(part, CodeType))
