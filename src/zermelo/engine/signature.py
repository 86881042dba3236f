"""A fingerprint of a game's rules that is the same under any version of Python, since it reads their source.

Comments, layout, docstrings and annotations are left out, and so are hints and `show` unless the rules call them. Saved
solutions hold it, and name classes and constants by their places in `things`, so a change to what is walked here needs
a new format.
"""

import ast
import contextlib
import dataclasses
import enum
import functools
import hashlib
import importlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from types import FunctionType, MethodType, ModuleType
from typing import Any

from zermelo.compiler.classes import field_names, is_written
from zermelo.compiler.frontend.source import definition
from zermelo.compiler.shapes import Unsupported
from zermelo.model.contents import cached_names, slot_names
from zermelo.model.game import Game, parameters
from zermelo.model.libraries import is_library
from zermelo.model.rules import HINTS

_PLAIN = (str, float, bool, bytes, complex, type(None), range, Fraction, Decimal)
_UNREAD = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx", "decorator_list"}
_COSMETIC = {"show", "__repr__", "__str__", *HINTS}
_PRINTING = {"str", "repr", "format"}


class Signature:
    def __init__(self, game: Game) -> None:
        self._game, self._cosmetic = game, set(_COSMETIC)
        self._walk()
        while called := self._cosmetic & self._mentioned:  # the rules themselves use them
            self._cosmetic -= called
            self._walk()

    def _walk(self) -> None:
        self.things: list[Any] = []  # the user's classes, functions and objects
        self._numbers: dict[int, int] = {}
        self._mentioned: set[str] = set()
        self._orders: list[list[int]] = []
        game, values = self._game, parameters(self._game)
        self._left_out = {*values, *cached_names(type(game)), *self._cosmetic}
        derived = {name: value for name, value in sorted(vars(game).items()) if name not in self._left_out}
        self.rules = _digest([self._described(type(game)), self._described(derived)])
        self.parameters = {name: _digest(self._described(value)) for name, value in sorted(values.items())}
        # Apart, since a dict that is made from a set has another order in each process.
        self.order = _digest(self._orders)

    def _described(self, thing: Any) -> Any:
        """Nested lists of strings."""
        kind: type = type(thing)
        if kind is int:
            return hex(thing)
        if thing is self._game:
            return "the game"
        if kind in _PLAIN:
            return ascii(thing)
        if kind in (tuple, list):
            return [kind.__name__, *map(self._described, thing)]
        if id(thing) in self._numbers:
            return ["again", self._numbers[id(thing)]]
        is_code = isinstance(thing, type | FunctionType)
        if is_library(thing.__module__ if is_code else kind.__module__):
            return self._of_a_library(thing)
        is_a_value = isinstance(thing, tuple) or (field_names(kind) is not None)  # equal ones may or may not be one
        if not is_a_value:
            self._number(thing)
        if isinstance(thing, FunctionType):
            return self._function(thing)
        return self._class(thing) if isinstance(thing, type) else self._object(thing)

    def _number(self, thing: Any) -> None:
        self._numbers[id(thing)] = len(self.things)
        self.things.append(thing)

    def _of_a_library(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return thing.__name__ if is_library(thing.__name__) else self._module(thing)
        if isinstance(thing, property | functools.cached_property | functools.partial):
            function = thing.fget if isinstance(thing, property) else thing.func
            return self._described([function, getattr(thing, "args", ()), getattr(thing, "keywords", None)])
        if isinstance(thing, MethodType):
            return self._described([thing.__self__, thing.__func__])
        if hasattr(thing, "__wrapped__"):
            return self._described(thing.__wrapped__)
        if type(thing) is object:
            self._number(thing)
        if isinstance(thing, type | FunctionType | enum.Enum):
            return getattr(thing, "__name__", None) or repr(thing)
        if callable(thing):
            name = getattr(thing, "__name__", None) or repr(thing).partition(" at 0x")[0]
            owner = getattr(thing, "__self__", None)
            return [name, self._described(None if isinstance(owner, ModuleType) else owner), self._functions_in(thing)]
        return [type(thing).__name__, self._contents(thing), getattr(thing, "pattern", None), self._functions_in(thing)]

    def _module(self, module: ModuleType) -> Any:
        """All of it, since code that is handed a module may read any name."""
        self._number(module)
        return self._described(_public(module, hiding="__"))

    def _functions_in(self, thing: Any) -> Any:
        """The user's, that a library's object holds."""
        held = [getattr(thing, "default_factory", None), *_public(thing).values()]
        own = [one for one in held if isinstance(one, FunctionType) and not is_library(one.__module__)]
        return self._described(own or held[:1])

    def _contents(self, thing: Any) -> Any:
        if isinstance(thing, Mapping):
            places, keys = {key: place for place, key in enumerate(thing)}, self._in_order(thing)
            self._orders.append([places[key] for key in keys])
            return [self._described([key, thing[key]]) for key in keys]
        if isinstance(thing, set | frozenset):
            return self._described(self._in_order(thing))
        if hasattr(thing, "tolist"):
            return self._described(thing.tolist())
        if isinstance(thing, Iterable) and hasattr(thing, "__len__") and not isinstance(thing, str | enum.Enum):
            return self._described(list(thing))
        return self._described(vars(thing)) if type(thing).__name__ == "SimpleNamespace" else None

    def _in_order(self, things: Iterable[Any]) -> list[Any]:
        """Whatever the hashes are in this process."""

        def on_its_own(thing: Any) -> str:
            twin = object.__new__(Signature)
            vars(twin).update(vars(self), things=[], _orders=[], _numbers=dict(self._numbers))
            return repr(twin._described(thing))

        return sorted(things, key=lambda one: ascii(one) if type(one) in (int, str) else on_its_own(one))

    def _object(self, thing: Any) -> Any:
        if isinstance(thing, enum.Enum):
            return [self._described(type(thing)), thing.name, self._described([thing.value, _public(thing)])]
        own = {name: getattr(thing, name, None) for name in slot_names(type(thing))} | getattr(thing, "__dict__", {})
        own = {name: own[name] for name in sorted(own) if name not in cached_names(type(thing))}
        is_a_container = isinstance(thing, tuple | list | dict | set | frozenset)
        return [self._described(type(thing)), self._described(own), self._contents(thing) if is_a_container else None]

    def _class(self, cls: type) -> Any:
        found: list[Any] = [self._described([base for base in cls.__bases__ if base.__module__ != "typing"])]
        if issubclass(cls, enum.Enum):
            found.append(self._described(list(cls)))
        if dataclasses.is_dataclass(cls):
            fields = [(one.name, one.compare, one.default_factory) for one in dataclasses.fields(cls)]
            found.append(self._described([[part for part in one if part is not dataclasses.MISSING] for one in fields]))
        found.append(self._described([getattr(cls, "_fields", None), getattr(cls, "_field_defaults", None)]))
        left_out = (self._left_out if issubclass(cls, Game) else self._cosmetic) - cached_names(cls)
        for name, member in sorted(vars(cls).items()):
            is_code = is_written(member) or hasattr(member, "cache_info")
            is_data = not name.startswith("__") and not hasattr(type(member), "__get__") and not _is_made(cls, name)
            if name not in left_out and not name.startswith("__annotate") and (is_code or is_data):
                found.append([name, self._described(member)])
        return found

    def _function(self, function: FunctionType) -> Any:
        imported: dict[str, ModuleType] = {}
        try:
            tree = definition(function)
        except Unsupported:  # with no source, it holds for this version of Python alone
            code = function.__code__
            constants = [one for one in code.co_consts if type(one) in (int, tuple, *_PLAIN)]
            names, text = set(code.co_names), [code.co_code.hex(), list(code.co_names), self._described(constants)]
        else:
            names, text = _names_in(tree), _syntax(tree)
            imported = _imported_by(tree, function.__globals__.get("__package__"))
        self._mentioned |= names | ({"__str__", "__repr__"} if names & _PRINTING else set())
        outer = {name: function.__globals__[name] for name in names if name in function.__globals__} | imported
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # not yet assigned
                outer[name] = cell.cell_contents
        defaults = [function.__defaults__, function.__kwdefaults__]
        return [text, self._described([defaults, _public(function), dict(sorted(outer.items()))])]


def _public(thing: Any, hiding: str = "_") -> dict[str, Any]:
    own = getattr(thing, "__dict__", {})
    return {name: own[name] for name in sorted(own) if not name.startswith(hiding)}


def _is_made(cls: type, name: str) -> bool:
    """Whether Python put the member there."""
    if issubclass(cls, enum.Enum):
        return name.startswith("_") or name in cls.__members__
    return name.startswith("_abc") or name in ("_fields", "_field_defaults", "_is_protocol", "_is_runtime_protocol")


def _names_in(tree: ast.AST) -> set[str]:
    names, waiting = set(), [tree]
    for node in waiting:  # grows as it is read
        names.add(node.name if isinstance(node, ast.alias) else getattr(node, "id", getattr(node, "attr", "")))
        if isinstance(node, ast.FormattedValue):
            names.add("format")
        for name, field in ast.iter_fields(node):
            if name not in _UNREAD:
                parts = field if isinstance(field, list) else [field]
                waiting += [part for part in parts if isinstance(part, ast.AST)]
    return names


def _imported_by(tree: ast.AST, package: str | None) -> dict[str, ModuleType]:
    found = {}
    for node in ast.walk(tree):
        for name in _modules_named(node):
            with contextlib.suppress(Exception):  # the rules will meet this themselves, if they ever get there
                found[name] = importlib.import_module(name, package)
    return found


def _modules_named(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or "")]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def _syntax(node: Any) -> Any:
    if isinstance(node, list):
        return [_syntax(part) for part in node if not _says_nothing(part)]
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = [[name, _syntax(field)] for name, field in ast.iter_fields(node) if name not in _UNREAD]
    return [type(node).__name__, *(field for field in fields if field[1] not in (None, []))]


def _says_nothing(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _digest(description: Any) -> str:
    return hashlib.sha256(ascii(description).encode()).hexdigest()
