"""The fingerprint of rules in a sweep journal of format 1. Saved journals depend on every detail, so it never changes.

It misses some things that rules can read, such as the methods of a named tuple that is only reached as data.
"""

import enum
import functools
import hashlib
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from zermelo.model.game import Game, parameter_names, parameters

_PLAIN = (int, str, float, bool, bytes, type(None), range)
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "pandas"}
_BOOKKEEPING = (
    "__dict__",
    "__weakref__",
    "__module__",
    "__doc__",
    "__firstlineno__",
    "__annotations__",
    "__slotnames__",
)


def stamp(game: Game) -> tuple[Any, ...]:
    """The game's code, parameters, helpers and constants, flattened."""
    game = _as_it_was(game)
    values = parameters(game)
    cached = functools.cached_property
    extra = {
        k: v for k, v in vars(game).items() if k not in values and not isinstance(getattr(type(game), k, 0), cached)
    }
    found: list[Any] = []
    _visit((type(game), values, extra), found, {})
    return tuple(found)


def _as_it_was(game: Game) -> Game:
    """A built-in game gains parameters in a subclass. At their defaults, it is the game that the journal was of."""
    kind = type(game)
    (base, *_), values = kind.__bases__, parameters(game)
    if not all(one.__module__.startswith("zermelo.games.") for one in (kind, base)):
        return game
    added = {name: values.pop(name) for name in list(values) if name not in parameter_names(base)}
    return base(**values) if all(value == getattr(kind, name) for name, value in added.items()) else game


def digest(game: Game) -> str:
    """A stamp that is the same in another process, and after an edit to comments or layout."""
    parts = [
        (part.co_code, part.co_names) if isinstance(part, CodeType) else getattr(part, "__qualname__", part)
        for part in stamp(game)
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _foreign(module: object) -> bool:
    name = str(module)
    return name.partition(".")[0] in _LIBRARIES or name == "zermelo" or name.startswith("zermelo.model")


@functools.lru_cache(maxsize=4096)
def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return tuple(dict.fromkeys((*code.co_names, *inner)))


def _visit(thing: Any, found: list[Any], seen: dict[int, Any]) -> None:
    kind = type(thing)
    if kind in _PLAIN:
        found += kind, thing
    elif id(thing) not in seen:
        seen[id(thing)] = len(seen), thing  # keeping the thing keeps its id from being reused
        found.append(thing if isinstance(thing, type | CodeType) else kind)
        for part in _parts(thing):
            _visit(part, found, seen)
        found.append(...)
    else:
        found.append(seen[id(thing)][0])


def _parts(thing: Any) -> Iterator[Any]:
    if isinstance(thing, tuple | list):
        yield from thing
    elif isinstance(thing, FunctionType):
        yield from _function_parts(thing)
    elif isinstance(thing, CodeType):
        yield from thing.co_consts
    elif isinstance(thing, Mapping):
        yield from (part for pair in thing.items() for part in pair)
    elif isinstance(thing, set | frozenset):
        yield from sorted(thing, key=repr)
    elif isinstance(thing, type):
        if not _foreign(thing.__module__):
            yield from thing.__bases__
            own = vars(thing).items()
            yield {
                k: v for k, v in own if k not in _BOOKKEEPING and not k.startswith(("__dataclass", "__orig", "_abc"))
            }
    elif isinstance(thing, enum.Enum):
        yield from (type(thing), thing.name, thing.value)
    elif isinstance(thing, MethodType):
        yield from (thing.__self__, thing.__func__)
    elif hasattr(thing, "__array_interface__"):
        yield thing.tolist()
    elif inner := next(filter(None, (getattr(thing, name, None) for name in ("__wrapped__", "fget", "func"))), None):
        yield from (inner, getattr(thing, "args", None), getattr(thing, "keywords", None))
    elif not _foreign(type(thing).__module__) or type(thing).__name__ == "SimpleNamespace":
        yield from (type(thing), getattr(thing, "__dict__", None))
        yield from (getattr(thing, name, None) for name in getattr(thing, "__slots__", ()))
    else:
        yield getattr(thing, "__name__", None) or (" at 0x" not in repr(thing) and repr(thing))


def _function_parts(function: FunctionType) -> Iterator[Any]:
    code = function.__code__
    if _foreign(function.__globals__.get("__name__")) or code.co_filename == "<string>":
        yield from (function.__qualname__, function.__defaults__)
        return
    yield from (code, function.__defaults__, function.__kwdefaults__)
    names = _names(code)
    reached = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        try:
            reached.append(cell.cell_contents)
        except ValueError:  # not yet assigned
            continue
    modules = []
    for thing in reached:  # grows as modules are opened
        if not isinstance(thing, ModuleType):
            yield thing
        elif not _foreign(thing.__name__) and thing not in modules:
            modules.append(thing)
            reached += [vars(thing)[name] for name in names if name in vars(thing)]
