"""Which classes the compiler models in full. A subclass is never taken for its base.

Any other object can only be a constant, on which Python itself does every operation.
"""

import abc
import collections
import dataclasses
import enum
import functools
import inspect
from fractions import Fraction
from types import FunctionType, MappingProxyType, SimpleNamespace
from typing import Any, Generic, Protocol

from zermelo.compiler.marks import MODELS
from zermelo.compiler.runtime.running_sums import Total
from zermelo.model.libraries import is_library, per_class

MAPPINGS = (dict, MappingProxyType, collections.OrderedDict, collections.defaultdict, collections.Counter)
VIEWS: tuple[Any, ...] = (type({}.keys()), type({}.values()), type({}.items()))
UNCHANGING = (int, float, complex, Fraction, str, bytes, tuple, frozenset, range, Total)  # the types of values
_COLLECTIONS = {tuple, list, str, range, set, frozenset, collections.deque, *MAPPINGS, *VIEWS}
_KNOWN_EQUALITY = {
    type(None),
    bool,
    int,
    float,
    complex,
    Fraction,
    str,
    bytes,
    bytearray,
    set,
    frozenset,
    collections.deque,
    *MAPPINGS,
}

_IN_PLACE = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor")
_OF_ANY_RECORD = {"__new__", "__init__", "__post_init__", "__getattr__", "__getattribute__", "__eq__", "__ne__"}
_OF_ANY_RECORD |= {f"__i{name}__" for name in _IN_PLACE}
_OF_A_TUPLE = {"__getitem__", "__iter__", "__len__", "__reversed__", "_replace", "_make"}
_OF_NO_OBJECT = {"__new__", "__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__del__", "__ne__"}
_PLAIN_BASES = (object, abc.ABC, Generic, Protocol, SimpleNamespace)
_COSMETIC = {"__repr__", "__str__", "__format__", "__new__", "__init__", "__reduce_ex__"}
_MAKERS_OF_METHODS = ("collections", "dataclasses", "enum", "reprlib", "typing", "fractions")


def own_members(cls: type) -> dict[str, Any]:
    """The methods and properties that somebody wrote for a class, as against those that Python made for it."""
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__ not in ("builtins", "enum"):
            found.update({name: member for name, member in vars(base).items() if is_written(member)})
    return found


def is_written(member: Any) -> bool:
    function = getattr(member, "__func__", member)
    if not isinstance(function, FunctionType):
        return isinstance(member, property | functools.cached_property)
    home = str(function.__globals__.get("__name__"))
    if home in _MAKERS_OF_METHODS or home.startswith("namedtuple_"):
        return False
    return not function.__code__.co_qualname.startswith("__create_fn__")


def lookup(classes: tuple[type, ...], name: str) -> tuple[Any, Any]:
    """The first of these classes to have a member of this name, and the member. Two Nones if none has."""
    return next(((cls, vars(cls)[name]) for cls in classes if name in vars(cls)), (None, None))


def model_member(cls: Any, name: str) -> Any:
    """What the model of a built-in type has of this name, or None."""
    return lookup(MODELS[cls].__mro__[:-1], name)[1] if cls in MODELS else None


@per_class
def model_fields(cls: Any) -> tuple[str, ...]:
    """Empty for a type that has no model, or whose model only adds methods."""
    bases = reversed(MODELS[cls].__mro__) if cls in MODELS else ()
    return tuple(name for base in bases for name in inspect.get_annotations(base))


@per_class
def is_plain_class(cls: type) -> bool:
    """Whether its instances are nothing but their attributes, which may be assigned. Records are not counted."""
    if type(cls) not in (type, abc.ABCMeta, type(Protocol)) or field_names(cls) is not None or cls is object:
        return False
    written = [base for base in cls.__mro__ if base not in _PLAIN_BASES]
    if any(is_library(base.__module__) for base in written) or not own_members(cls).keys().isdisjoint(_OF_NO_OBJECT):
        return False
    members = (member for base in written for member in vars(base).values())
    return all(is_library(type(member).__module__) or not hasattr(type(member), "__get__") for member in members)


@per_class
def field_names(cls: type) -> tuple[str, ...] | None:
    """The fields of a class whose instances are nothing but those fields. None for any other class."""
    if type(cls) not in (type, abc.ABCMeta):
        return None
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        names, modelled = tuple(cls._fields), _OF_ANY_RECORD | _OF_A_TUPLE
    elif dataclasses.is_dataclass(cls) and _is_plain_dataclass(cls):
        names, modelled = tuple(one.name for one in dataclasses.fields(cls)), _OF_ANY_RECORD
    else:
        return None
    return names if own_members(cls).keys().isdisjoint((*modelled, *names)) else None


def _is_plain_dataclass(cls: Any) -> bool:
    options, fields = cls.__dataclass_params__, dataclasses.fields(cls)
    if not (options.frozen and options.eq and options.init):
        return False
    if set(inspect.signature(cls).parameters) != {one.name for one in fields}:
        return False
    if issubclass(cls, tuple | list | dict | set | int | str):
        return False
    return all(one.init and one.compare for one in fields)


def is_integer(thing: Any) -> bool:
    return type(thing) is int or type(thing) is bool


def acts_as_integer(thing: Any) -> bool:
    """Whether arithmetic on it gives what it would on its number. On a flag it gives another flag."""
    if not isinstance(thing, enum.IntEnum):
        return is_integer(thing)
    return all(name in _COSMETIC for name in own_members(type(thing)) if name.startswith("__"))


def is_collection(thing: Any) -> bool:
    """Whether looping over it, searching it and indexing it are as Python's own types have them."""
    if isinstance(thing, enum.EnumMeta):
        return type(thing) is enum.EnumMeta
    return type(thing) in _COLLECTIONS or (isinstance(thing, tuple) and field_names(type(thing)) is not None)


def has_known_equality(thing: Any) -> bool:
    cls: Any = type(thing)
    if isinstance(thing, enum.Enum):
        return not own_members(cls).keys() & {"__eq__", "__ne__"}
    return cls in _KNOWN_EQUALITY or is_plain_class(cls) or compares_by_identity(cls)


def has_own_equality(cls: type) -> bool:
    return "__eq__" in own_members(cls)


def compares_by_identity(cls: Any) -> bool:
    return cls.__eq__ is object.__eq__ and cls.__ne__ is object.__ne__


def is_string(thing: Any) -> bool:
    """A string, or a member of an enum of strings that compares as one."""
    return type(thing) is str or (isinstance(thing, str) and isinstance(thing, enum.Enum) and has_known_equality(thing))
