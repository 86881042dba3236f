"""The errors that a caller can meet. Each message names the cause and the place."""

from collections.abc import Iterable
from typing import Any


class ZermeloError(Exception):
    """The base of every error that zermelo raises on purpose."""


class InputError(ZermeloError, ValueError):
    """A file, table, option or move that cannot be used as given."""


class RulesError(InputError):
    """A game's rules raised an exception or broke the rules interface."""


class LimitError(InputError):
    """The work is past a stated limit of size, time or memory."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solver. `result` holds what was known by then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return Interrupted, (self.result,)


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the closest known one, or else all of them."""
    import difflib

    names = list(known)
    close = difflib.get_close_matches(word, names, n=1)
    if close:
        return f'Did you mean "{close[0]}"?'
    return f"The choices are: {listed(names)}." if names else "There are none."


def listed(names: Iterable[object], most: int = 30) -> str:
    words = [str(name) for name in names]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")
