"""Everything that a game's behaviour depends on, so that work done for one set of rules is never used for another.

Journals of format 2 hold `digest`, so a change to what is walked here needs a new format.
"""

import contextlib
import copyreg
import enum
import functools
import hashlib
import importlib
import opcode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from zermelo.model.game import Game, parameters
from zermelo.model.libraries import is_library, is_random, reads_outside

_PLAIN = {int, str, float, bool, bytes, type(None), range}
_LONG = 1000  # integers; a longer row of them is one part
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__annotations__", "__slotnames__"),
    *("__annotate__", "__annotate_func__", "__annotations_cache__", "__objclass__", "__static_attributes__"),
    *("_value_", "_name_", "_sort_order_", "_inverted_", "__classdictcell__"),
}
_CACHES = ("__dataclass", "__orig", "_abc", "_value2member_map_")
_DYNAMIC = {"getattr", "vars", "__dict__", "attrgetter", "globals", "eval", "exec"}
_TELLING = {"open", "input", "__import__", "globals", "eval", "exec"}


class Reach:
    """All that can be read from some roots, flattened to `parts`. Equal parts mean equal behaviour, if `sealed`.

    A module is opened only at the names that the reached code mentions. With `by_name`, so is a game, starting from
    those names.
    """

    def __init__(self, *roots: Any, by_name: Iterable[str] = ()) -> None:
        self.parts: list[Any] = []
        self.borrowed: set[str] = set()  # libraries' members, by dotted name
        self._opaque = False
        self._seen: dict[int, tuple[int, Any]] = {}  # keeping a thing keeps its id from being reused
        self._names = dict.fromkeys(by_name)
        self._narrow = bool(self._names)
        self._unopened: list[dict[str, Any]] = []
        self._libraries: list[ModuleType] = []

        pending: Any = roots
        while pending:
            self._walk(pending)
            pending = list(self._newly_named())
        for module in self._libraries:
            self.borrowed.update(f"{module.__name__}.{name}" for name in self._names)

    @property
    def things(self) -> list[Any]:
        return [thing for _, thing in self._seen.values()]

    @property
    def sealed(self) -> bool:
        """Whether nothing is within reach but what `parts` records."""
        return not self._opaque and not any(map(reads_outside, self.borrowed))

    @property
    def random(self) -> bool:
        return any(map(is_random, self.borrowed))

    def _walk(self, roots: Iterable[Any]) -> None:
        parts, seen, stack = self.parts, self._seen, [iter(roots)]
        while stack:
            for thing in stack[-1]:
                kind = type(thing)
                if kind in _PLAIN:
                    parts += kind, thing
                elif id(thing) in seen:
                    parts.append(seen[id(thing)][0])
                else:
                    seen[id(thing)] = len(seen), thing
                    parts.append(thing if isinstance(thing, type | CodeType) else kind)
                    if (kind is tuple or kind is list) and len(thing) > _LONG and set(map(type, thing)) == {int}:
                        parts.append(tuple(thing))
                        continue
                    stack.append(iter(thing) if kind is tuple or kind is list else self._inside(thing))
                    break
            else:
                stack.pop()
                parts.append(...)

    def _newly_named(self) -> Iterator[Any]:
        everything = not _DYNAMIC.isdisjoint(self._names)
        for members in self._unopened:
            for name in list(members):
                if name in self._names or (everything and not name.startswith("__")):
                    yield from (name, members.pop(name))

    def _inside(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, FunctionType):
            yield from self._function(thing)
        elif isinstance(thing, CodeType):
            yield from thing.co_consts
        elif isinstance(thing, type):
            yield from self._class(thing)
        elif isinstance(thing, ModuleType):
            self._module(thing)
        elif self._narrow and isinstance(thing, Game):
            self._unopened += [dict(vars(owner)) for owner in (thing, *type(thing).__mro__[:-2])]
            self._names.update(dict.fromkeys(("__getattr__", "__getattribute__")))
        elif is_library(type(thing).__module__):
            yield from self._library_object(thing)
        else:
            yield from _users_object(thing)

    def _module(self, module: ModuleType) -> None:
        if is_library(module.__name__):
            self._libraries.append(module)
            self.parts.append(module.__name__)
        else:
            self._unopened.append(dict(vars(module)))

    def _class(self, cls: type) -> Iterator[Any]:
        if is_library(cls.__module__):
            self.borrowed.add(f"{cls.__module__}.{cls.__name__}")
            return
        yield from (*cls.__bases__, type(cls))
        members = vars(cls)
        made_for_it = {*members.get("_fields", ()), "_make", "_replace", "_asdict"} if issubclass(cls, tuple) else ()
        for name, member in members.items():
            if name in _BOOKKEEPING or name.startswith(_CACHES):
                continue
            yield name
            if name not in made_for_it or not _is_namedtuple_member(member):
                yield member
        for field in members.get("__dataclass_fields__", {}).values():
            if callable(field.default_factory) or not field.compare:
                yield from (field.name, field.compare, callable(field.default_factory) and field.default_factory)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code, home = function.__code__, function.__globals__
        if _is_written_by_dataclass(function):
            yield from (function.__qualname__, function.__defaults__, function.__kwdefaults__)
            return
        if is_library(home.get("__name__")):
            if not home["__name__"].startswith("namedtuple_"):
                self.borrowed.add(f"{home['__name__']}.{code.co_name}")
            yield from (function.__qualname__, function.__defaults__, vars(function).get("__wrapped__"))
            yield vars(function).get("registry")
            return

        yield from (code, function.__defaults__, function.__kwdefaults__, vars(function))
        mentions = _mentions(code)
        self._names.update(mentions.names)
        yield from (home[name] for name in mentions.names if name in home)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not yet assigned
                yield cell.cell_contents
        for name in mentions.builtins:
            self.borrowed.add(f"builtins.{name}")
            if name in _DYNAMIC:
                yield {name: thing for name, thing in home.items() if not name.startswith("__")}
        for name in mentions.imports:
            try:
                module = importlib.import_module(name, home.get("__package__"))
            except Exception:  # the rules will meet this themselves, if they ever get there
                self._opaque = True
            else:
                yield module

    def _library_object(self, thing: Any) -> Iterator[Any]:
        kind = type(thing)
        origin = f"{kind.__module__}.{kind.__name__}"
        self.borrowed.add(origin)
        if isinstance(thing, Mapping | set | frozenset):
            yield from _contents(thing)
        elif isinstance(thing, enum.Enum):
            yield from (thing.name, thing.value)
        elif isinstance(thing, MethodType):
            yield from (thing.__self__, thing.__func__)
        elif isinstance(thing, BuiltinFunctionType) and isinstance(thing.__self__, ModuleType):
            self.borrowed.add(f"{thing.__module__}.{thing.__name__}")
            yield thing.__name__
        elif isinstance(thing, BuiltinFunctionType):
            yield from (thing.__name__, thing.__self__)
        elif kind is Fraction or kind is object or thing is ...:
            yield repr(thing) if kind is Fraction else None
        elif hasattr(kind, "__array_interface__"):
            yield from (thing.tolist(), str(thing.dtype))
        elif isinstance(thing, property):
            yield thing.fget
        elif isinstance(thing, functools.cached_property | functools.partialmethod):
            yield from (thing.func, getattr(thing, "args", None), getattr(thing, "keywords", None))
        elif isinstance(thing, staticmethod | classmethod | functools._lru_cache_wrapper):
            yield thing.__wrapped__
        elif isinstance(name := getattr(thing, "__name__", None), str):
            self.borrowed.add(f"{getattr(thing, '__module__', None) or kind.__module__}.{name}")
            yield name
        elif not is_random(origin):  # a generator's state is no part of the rules, which may not draw from it
            yield self._as_pickled(thing)

    def _as_pickled(self, thing: Any) -> Any:
        """The pickle protocol is how any library's object tells what it holds."""
        try:
            reducer = copyreg.dispatch_table.get(type(thing))
            recipe = reducer(thing) if reducer else thing.__reduce_ex__(2)
            return [list(part) if isinstance(part, Iterator) else part for part in recipe[1:]]
        except Exception:
            self._opaque = True
            return None


def _users_object(thing: Any) -> Iterator[Any]:
    kind = type(thing)
    yield kind
    if isinstance(thing, enum.Enum):
        yield from (thing.name, thing.value)
    else:
        yield from _contents(thing)
    for name, attribute in getattr(thing, "__dict__", {}).items():
        if name not in _BOOKKEEPING:
            yield from (name, attribute)
    for owner in kind.__mro__:
        if vars(owner).get("__slots__"):
            slots = (name for name, member in vars(owner).items() if type(member).__name__ == "member_descriptor")
            yield from (getattr(thing, name, None) for name in slots)


def _contents(thing: Any) -> Iterator[Any]:
    """What a container or a number holds."""
    if isinstance(thing, Mapping) and (isinstance(thing, dict) or is_library(type(thing).__module__)):
        for pair in thing.items():
            yield from pair
        if isinstance(thing, defaultdict):
            yield thing.default_factory
    elif isinstance(thing, set | frozenset):
        yield from sorted(thing, key=repr)
    elif isinstance(thing, Iterable) and hasattr(type(thing), "__len__") and _library_base(type(thing), "__iter__"):
        yield from _library_base(type(thing), "__iter__")(thing)
    elif isinstance(thing, int | float):
        yield (int if isinstance(thing, int) else float).__repr__(thing)


def _library_base(kind: type, method: str) -> Any:
    """A method as the nearest built-in base has it."""
    built_in = (base for base in kind.__mro__ if base.__module__ in ("builtins", "collections", "array", "numpy"))
    return next((vars(base)[method] for base in built_in if method in vars(base)), None)


def _is_written_by_dataclass(function: FunctionType) -> bool:
    inner = getattr(function, "__wrapped__", function)
    return getattr(inner, "__code__", function.__code__).co_qualname.startswith("__create_fn__")


def _is_namedtuple_member(member: Any) -> bool:
    function = getattr(member, "__func__", member)
    if isinstance(function, FunctionType):
        return function.__globals__.get("__name__") == "collections"
    return not isinstance(function, property)


class _Mentions(NamedTuple):
    names: dict[str, None]  # of globals and attributes alike
    builtins: tuple[str, ...]  # those that read something which has no name in the code
    imports: tuple[str, ...]


@functools.lru_cache(maxsize=4096)
def _mentions(code: CodeType) -> _Mentions:
    names, builtins, imports = dict.fromkeys(code.co_names), [], []
    if not _TELLING.isdisjoint(names) or opcode.opmap["IMPORT_NAME"] in code.co_code[::2]:
        import dis

        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                imports.append("." * steps[at - 2].argval + step.argval)
            elif step.opname == "LOAD_GLOBAL" and step.argval in _TELLING:
                builtins.append(step.argval)
    for inner in (_mentions(part) for part in code.co_consts if isinstance(part, CodeType)):
        names |= inner.names
        builtins += inner.builtins
        imports += inner.imports
    return _Mentions(names, tuple(builtins), tuple(imports))


def reach_of(game: Game, ignoring: tuple[str, ...] = ()) -> Reach:
    """The game's code, parameters, helpers and constants. Of the parameters in `ignoring`, only the types count."""
    values = {name: type(value) if name in ignoring else value for name, value in parameters(game).items()}
    for name, value in vars(game).items():
        if name not in values and not isinstance(getattr(type(game), name, None), functools.cached_property):
            values[name] = value
    return Reach(type(game), values)


def hold_the_same(one: Game, other: Game, ignoring: tuple[str, ...] = ()) -> bool:
    """Whether two games' own attributes are equal now. Cached properties count, unless parameters are ignored."""
    for name in vars(one).keys() | vars(other).keys():
        cached = isinstance(getattr(type(one), name, None), functools.cached_property)
        if name in ignoring or (cached and ignoring):
            continue
        mine, theirs = getattr(one, name, None), getattr(other, name, None)
        if mine is not theirs and Reach(mine).parts != Reach(theirs).parts:
            return False
    return True


def digest(reach: Reach) -> str:
    """A fingerprint that is the same in another process, and after an edit to comments or layout."""
    parts = list(map(_portable, reach.parts))
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _portable(part: Any) -> Any:
    if not isinstance(part, CodeType):
        return getattr(part, "__qualname__", part)
    arguments = part.co_varnames[: part.co_argcount + part.co_kwonlyargcount]
    return part.co_code, part.co_names, part.co_exceptiontable, arguments
