"""The parameters that a page may change. A request never brings a path, or text that rules could run."""

import enum
import os
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from zermelo.formats.loading import game_of
from zermelo.formats.settings import parameter
from zermelo.model.errors import InputError
from zermelo.model.game import Game, parameters
from zermelo.report.blocks import setting

_WORDS = re.compile(r"[\w -]{0,100}")


def described(game: Game) -> list[dict[str, Any]]:
    return [
        {"name": name, "text": setting(value), "fixed": not _is_plain(value)}
        for name, value in parameters(game).items()
    ]


def tuned(game: Game, texts: Mapping[str, str]) -> Game:
    values, first = {name: parameter(type(game), name, text) for name, text in texts.items()}, parameters(game)
    for name, value in values.items():
        if not _is_plain(value) or not _is_plain(first[name]):
            raise InputError(
                f"The page takes only numbers and plain words, and never a file's name. Give {name} with --set."
            )
    return game_of(type(game), first | values, type(game).__name__) if values else game


def _is_plain(value: object) -> bool:
    if isinstance(value, str) and not isinstance(value, enum.Enum):
        return bool(_WORDS.fullmatch(value)) and not os.path.lexists(value)
    if isinstance(value, tuple | list | set | frozenset):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        return _is_plain(list(value.items()))
    return value is None or isinstance(value, int | float | Fraction | enum.Enum)
