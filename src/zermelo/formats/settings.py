"""Values that users type: parameters, ranges to sweep, and a cost's settings."""

import ast
import enum
import inspect
import re
import tomllib
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from zermelo.formats.files import read_text
from zermelo.formats.sheets.records import read_json
from zermelo.model.errors import InputError, LimitError, suggest
from zermelo.model.game import Game, parameter_names
from zermelo.model.numbers import exact, parse

MAX_RANGE = 100_000
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def assignments(texts: Iterable[str], flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not name:
            raise InputError(f'{flag} "{text}" needs the form name=value.')
        if name in found:
            raise InputError(f'{flag} names "{name}" twice.')
        found[name] = value
    return found


def _kind(game: type[Game], name: str) -> str:
    names = parameter_names(game)
    if name not in names:
        raise InputError(f'{game.__name__} has no parameter "{name}". {suggest(name, names)}')
    note = next(notes[name] for base in game.__mro__ if name in (notes := inspect.get_annotations(base)))
    return (note.__name__ if type(note) is type else str(note)).lower().removeprefix("typing.")


def parameter(game: type[Game], name: str, text: Any) -> Any:
    """Text as a value of the parameter's annotated type. Anything that is not text is taken as it is."""
    kind, default = _kind(game, name), getattr(game, name, None)
    if not isinstance(text, str):
        return text
    if isinstance(default, enum.Enum):
        members = type(default).__members__
        if text not in members:
            raise InputError(f'{name} is "{text}". {suggest(text, members)}')
        return members[text]
    return _typed(kind, text.strip(), name)


def _typed(kind: str, text: str, name: str) -> Any:
    if text.lower() == "none" and ("none" in kind or "optional" in kind):
        return None
    kind = re.sub(r" \| none$|^optional\[(.*)\]$", r"\1", kind)
    if sequence := re.fullmatch(r"(tuple|list|sequence)(?:\[(\w+)(?:, \.\.\.)?\])?", kind):
        if not re.search(r".[(\[]", text):
            items = [
                _typed(sequence[2] or "", part.strip(), name) for part in text.strip("()[]").split(",") if part.strip()
            ]
            return items if sequence[1] == "list" else tuple(items)
    if kind == "str":
        return text
    if kind == "bool":
        if text.lower() not in _TRUTH:
            raise InputError(f'{name} is "{text}"; it must be true or false.')
        return _TRUTH[text.lower()]
    if kind in ("int", "float", "fraction"):
        number = exact(text, name)
        if kind == "int" and number.denominator != 1:
            raise InputError(f"{name} is {text}; it must be a whole number.")
        return {"int": int, "float": float, "fraction": Fraction}[kind](number)
    if (guess := parse(text)) is not None:
        return guess
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
    except (RecursionError, MemoryError):
        raise InputError(f"{name} is nested too deeply.") from None


def swept(game: type[Game] | None, name: str, text: str) -> list[Any]:
    """`1..9`, `0..1:0.25` or `a,b`; where a value has commas of its own, `3,4;3,5`. With no game, numbers."""
    sequence = game is not None and _kind(game, name).startswith(("tuple", "list", "sequence"))
    words: list[str] = []
    for part in text.split(";" if sequence or ";" in text else ","):
        if span := re.fullmatch(r"\s*([^.]+(?:\.\d+)?)\.\.([^:]+)(?::(.+))?", part):
            words += _spelt_out(name, span, room=MAX_RANGE - len(words))
        elif part.strip():
            words.append(part.strip())
    return [parameter(game, name, word) if game else Fraction(exact(word, f"--vary {name}: a value")) for word in words]


def _spelt_out(name: str, span: re.Match[str], room: int) -> list[str]:
    start, stop, step = (exact(end or "1", f"--vary {name}: a limit or step") for end in span.groups())
    if step <= 0 or stop < start:
        raise InputError(
            f"--vary {name}={' '.join(span[0].split())} is empty; write the low end first, and a step above 0."
        )
    count = (stop - start) // step + 1
    if count > room:
        raise LimitError(f"--vary {name} has more than {MAX_RANGE:,} values, which is the limit for a sweep.")
    return [str(start + index * step) for index in range(count)]


def read_config(path: Path) -> dict[str, Any]:
    try:
        data = tomllib.loads(read_text(path)) if path.suffix.lower() == ".toml" else read_json(path)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be settings.") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} must hold an object of settings, such as nodeBudget and turnLimit.")
    return data
