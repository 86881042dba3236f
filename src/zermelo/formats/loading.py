"""`load`: a built-in name or a file, as a `Game` or a `Table`."""

import hashlib
import importlib
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from zermelo import games
from zermelo.formats.files import read_text
from zermelo.formats.neighbours import beside, standing_in
from zermelo.formats.settings import parameter
from zermelo.formats.sheets.opening import SUFFIXES, opened
from zermelo.formats.sheets.records import from_frame
from zermelo.model.errors import InputError, RulesError, listed, suggest
from zermelo.model.game import Game, Impartial
from zermelo.model.identity import Reach
from zermelo.model.numbers import Number
from zermelo.model.rules import located
from zermelo.model.watchdog import Stuck

if TYPE_CHECKING:
    from zermelo.model.table import Table


class Frame(Protocol):
    """A pandas `DataFrame`."""

    @property
    def columns(self) -> Any: ...


def load(
    game: "str | os.PathLike[str] | Frame",
    *,
    set: Mapping[str, Any] | None = None,
    cells: str | None = None,
    out_of: Number | None = None,
    columns: str | Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    min_games: Number | None = None,
) -> "Game | Table":
    """Read a built-in name, a `.py` rules file (which is a program, and is run), a sheet, a `.nfg` or a `.efg`.
    A pandas frame is read as a sheet is.

    `set` changes parameters. `cells` settles how to read `3,2` or `6/4`: "number", "pair", "score", "thousands" or
    "wins".
    `out_of` is what a chart's cell and its mirror add up to, or "none" to read the sheet as a plain table.
    `columns` names a log's `row`, `column` and `result`. `min_games` leaves out options that played fewer.
    """
    asked = {"cells": cells, "out_of": out_of, "columns": columns, "min_games": min_games}
    if not isinstance(game, str | os.PathLike):
        if set or sheet is not None or encoding is not None:
            raise InputError("A frame has no parameters, sheets or encoding.")
        return _from_frame(game, asked)
    name, path = os.fspath(game), Path(game)
    suffix = path.suffix.lower()
    flags = [flag for flag, given in (asked | {"sheet": sheet, "encoding": encoding}).items() if given is not None]
    if flags and suffix not in SUFFIXES:
        raise InputError(f"--{flags[0].replace('_', '-')} says how to read a sheet, but {name} is not one.")

    if name in games.RULES:
        return _with_parameters(built_in(name), set or {}, name)
    if suffix == ".py":
        return _with_parameters(_from_file(path), set or {}, name)
    if set and (name in games.TABLES or suffix in (*SUFFIXES, ".nfg", ".efg")):
        raise InputError(f"--set changes the parameters of rules, but {name} has none.")
    if name in games.TABLES:
        return _built_in_table(name)
    if suffix in SUFFIXES:
        return _from_sheet(path, None if sheet is None else str(sheet), encoding, asked)
    if suffix == ".nfg":
        from zermelo.formats.gambit.nfg import read_nfg

        return read_nfg(path)
    if suffix == ".efg":
        from zermelo.formats.gambit.efg import read_efg

        return read_efg(path)

    if suffix or os.path.exists(path):
        raise InputError(
            f"{name} is not a kind of file that holds a game. The kinds are: "
            f"{listed(('.py', *SUFFIXES, '.nfg', '.efg'))}."
        )
    raise InputError(
        f'There is no built-in game or file named "{name}". {suggest(name, [*games.RULES, *games.TABLES])}'
    )


def _with_parameters(rules: type[Game], given: Mapping[str, Any], name: str) -> Game:
    return game_of(rules, {key: parameter(rules, key, value) for key, value in given.items()}, name)


def game_of(rules: type[Game], values: Mapping[str, Any], name: str) -> Game:
    """A fault in the rules' own `__init__` is a message."""
    try:
        return rules(**values)
    except InputError:
        raise
    except (Exception, Stuck) as error:
        raise RulesError(located(error, name)) from error


def _built_in_table(name: str) -> "Table":
    from zermelo.model.readings import Source
    from zermelo.model.table import Table

    _, row, column, actions = games.TABLES[name]
    return Table(*filter(None, (row, column)), actions=[actions, actions]).read_from(Source(name))


def _from_sheet(path: Path, sheet: str | None, encoding: str | None, asked: dict[str, Any]) -> "Table":
    from zermelo.formats.sheets.reader import Asking, read_sheet

    with opened(path, sheet, encoding) as rows:
        return read_sheet(rows, Asking(**asked))


def _from_frame(frame: Any, asked: dict[str, Any]) -> "Table":
    from zermelo.formats.sheets.reader import Asking, read_sheet

    if not hasattr(frame, "columns") or not hasattr(frame, "index"):
        raise InputError(f"Expected a built-in name, a file or a pandas frame, not a {type(frame).__name__}.")
    return read_sheet(from_frame(frame), Asking(**asked))


def built_in(name: str) -> type[Game]:
    return _rules_class(importlib.import_module(f"zermelo.games.{name.replace('-', '_')}"), Path(name))


def _from_file(path: Path) -> type[Game]:
    return _rules_class(_executed(_Origin(str(path.resolve()), read_text(path))), path)


def load_player(name: str, game: Game) -> Callable[..., Any]:
    """The function that `file.py:function` names. Where that file imports the rules, it gets the ones in play."""
    file, _, function = name.rpartition(":")
    if not file.lower().endswith(".py"):
        raise InputError(f'--player "{name}" must name a function in a Python file, as in file.py:function.')
    path, home = Path(file).resolve(), sys.modules.get(type(game).__module__)
    rules_file = Path(getattr(home, "__file__", None) or "")
    if home and rules_file.resolve() == path:
        module = home
    else:
        known = {rules_file.stem: home} if home and hasattr(home, "__origin__") else {}
        module = _executed(_Origin(str(path), read_text(Path(file))), known)
    found = getattr(module, function, None)
    if not callable(found):
        own = [key for key, thing in vars(module).items() if isinstance(thing, FunctionType)]
        raise InputError(f'{file} has no function "{function}". {suggest(function, own) if own else ""}'.strip())
    return found  # type: ignore[no-any-return]


class _Origin(NamedTuple):
    """Goes into a pickled result ahead of the rules, so that any process can find their classes."""

    filename: str
    source: str

    @property
    def module_name(self) -> str:
        return f"rules_{hashlib.sha256((self.filename + self.source).encode()).hexdigest()[:16]}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, tuple(self)


def _reopened(filename: str, source: str) -> _Origin:
    origin = _Origin(filename, source)
    if origin.module_name not in sys.modules:
        _executed(origin)
    return origin


def _executed(origin: _Origin, known: Mapping[str, ModuleType] | None = None) -> ModuleType:
    """Run a rules file as a module that can import its neighbours, of which some may be `known`.

    No bytecode is cached, so none can be stale.
    """
    filename, source = origin
    module = ModuleType(origin.module_name)
    vars(module)["__origin__"] = origin
    module.__file__ = filename
    linecache.cache[filename] = len(source), None, [line + "\n" for line in source.split("\n")], filename
    sys.modules[module.__name__] = module
    try:
        with beside(Path(filename).parent), standing_in(known or {}):
            exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
            Reach(*_game_classes(module))  # imports what the rules import as they run, while the folder is on the path
    except SyntaxError as error:
        raise RulesError(f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}.") from None
    except (Exception, SystemExit, Stuck) as error:
        raise RulesError(located(error, filename)) from error
    return module


def _game_classes(module: ModuleType) -> list[type[Game]]:
    classes = dict.fromkeys(one for one in vars(module).values() if isinstance(one, type))
    return [one for one in classes if issubclass(one, Game) and one not in (Game, Impartial)]


def _rules_class(module: ModuleType, path: Path) -> type[Game]:
    classes = _game_classes(module)
    own = [one for one in classes if one.__module__ == module.__name__] or classes
    final = [one for one in own if not any(other is not one and issubclass(other, one) for other in own)]
    if len(final) != 1:
        found = (
            f"it has {listed(one.__name__ for one in final)}"
            if final
            else "it has none. `zermelo new` writes an example"
        )
        raise RulesError(f"{path} must define one subclass of zermelo.Game, but {found}.")
    return final[0]
