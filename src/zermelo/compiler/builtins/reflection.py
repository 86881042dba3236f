"""The built-ins that ask about an object's class or attributes, and those that make a record from another."""

import copy
import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodType
from typing import Any

from zermelo.compiler.builtins import objects
from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.library import Partial
from zermelo.compiler.builtins.ownership import require_no_boolean, require_no_lost_cache, require_own, watch
from zermelo.compiler.builtins.registry import METHODS, rewrites
from zermelo.compiler.classes import field_names, is_plain_class, lookup
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.attributes import assign_attribute, attribute
from zermelo.compiler.frontend.flow import MAX_CASES, cases, choose
from zermelo.compiler.frontend.functions import KeptFunction
from zermelo.compiler.frontend.protocols import invoke
from zermelo.compiler.frontend.values import (
    NONE,
    Const,
    Fn,
    Lazy,
    Obj,
    Rec,
    Seq,
    Value,
    boolean,
    class_of,
    described,
    fields_of,
    shape_of,
)
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import lend
from zermelo.compiler.lowering.words import as_word
from zermelo.compiler.runtime.running_sums import Total
from zermelo.compiler.shapes import ANY, COPIED, ListOf, Shape, Unsupported, within
from zermelo.model.contents import cached_names, slot_names

_ITERATORS: tuple[Any, ...] = (
    *(GeneratorType, type(iter(())), type(iter([])), enumerate, zip, map, filter, reversed),
    *(cls for cls in vars(itertools).values() if isinstance(cls, type) and issubclass(cls, Iterator)),
)
_FUNCTIONS: tuple[Any, ...] = FunctionType, MethodType, BuiltinMethodType, functools._lru_cache_wrapper


def _possible_classes(value: Value) -> tuple[type, ...]:
    """An iterator or a function is compiled in one way, whichever of Python's classes it has."""
    cls = class_of(value)
    if isinstance(value, Lazy) or cls is GeneratorType and not isinstance(value, Const):
        return _ITERATORS
    if isinstance(value, Fn) or issubclass(cls, KeptFunction):
        return _FUNCTIONS
    if issubclass(cls, Partial):
        return (functools.partial,)
    if (cls is object and not isinstance(value, Const)) or cls.__module__.startswith("zermelo.compiler"):
        raise Unsupported(f"asking the type of {described(value)}")
    return (cls,)


def _agreed(value: Value, question: Callable[[type], Any]) -> Any:
    answer, *others = map(question, _possible_classes(value))
    if any(other is not answer for other in others):
        raise Unsupported("asking what kind of iterator or function a value is")
    return answer


@rewrites(isinstance)
def _isinstance(code: Code, value: Value, classes: Value) -> Value:
    def test(one: Value, kinds: Value) -> Value:
        if not isinstance(kinds, Const):
            raise Unsupported("isinstance() of classes that vary")
        if kinds.thing is Total:
            return Const(class_of(one) is Total)
        if class_of(one) is Total:
            return Const(issubclass(int, kinds.thing))
        if isinstance(one, Const):
            return fold(code, isinstance, one.thing, kinds.thing)
        if issubclass(bool, kinds.thing) != issubclass(int, kinds.thing):
            require_no_boolean(code, one)
        return Const(_agreed(one, lambda cls: issubclass(cls, kinds.thing)))

    return cases(code, classes, lambda kinds: cases(code, value, lambda one: test(one, kinds), many=0))


@rewrites(type)
def _type(code: Code, value: Value) -> Value:
    def find(one: Value) -> Value:
        require_no_boolean(code, one)
        return Const(_agreed(one, lambda cls: cls))

    return cases(code, value, find, many=0)


@rewrites(callable)
def _callable(code: Code, value: Value) -> Value:
    return cases(code, value, lambda one: Const(isinstance(one, Fn) or "__call__" in dir(class_of(one))))


def _by_name(code: Code, owner: Value, name: Value, emit: Callable[[Value, str], Value]) -> Value:
    def with_owner(one: Value) -> Value:
        return cases(code, name, lambda word: with_both(one, word), MAX_CASES)

    def with_both(one: Value, word: Value) -> Value:
        if isinstance(word, Seq):
            names = [*_names(code, one)]
            word = as_word(
                code, word, frozenset(map(code.alphabet.number, names)), "an attribute whose name is made up"
            )
            return cases(code, word, lambda known: with_both(one, known), MAX_CASES)
        if not isinstance(word, Const) or type(word.thing) is not str:
            code.fail("TypeError")
        return emit(one, word.thing)

    return cases(code, owner, with_owner)


def _names(code: Code, owner: Value) -> list[str]:
    own = objects.attributes(code, owner.cls) if isinstance(owner, Obj) else field_names(class_of(owner)) or ()
    shared = dir(owner.thing if isinstance(owner, Const) else class_of(owner))
    return sorted({*own, *(name for name in shared if not name.startswith("__"))})


def _has(code: Code, owner: Value, name: str) -> Value:
    if isinstance(owner, Const):
        return fold(code, hasattr, owner.thing, name)
    cls = class_of(owner)
    if name in (field_names(cls) or ()):
        return Const(True)
    if isinstance(owner, Obj) and (not hasattr(cls, name) or inspect.ismemberdescriptor(getattr(cls, name))):
        return boolean(objects.has(code, owner, name))
    return Const(_agreed(owner, lambda one: lookup(one.__mro__, name)[0] is not None))


@rewrites(hasattr)
def _hasattr(code: Code, owner: Value, name: Value) -> Value:
    return _by_name(code, owner, name, lambda one, word: _has(code, one, word))


@rewrites(getattr)
def _getattr(code: Code, owner: Value, name: Value, default: Value | None = None) -> Value:
    def get(one: Value, word: str) -> Value:
        there = truth(code, _has(code, one, word)) if default else True
        return choose(code, there, lambda: attribute(code, one, word), lambda: default or NONE)

    return _by_name(code, owner, name, get)


@rewrites(setattr)
def _setattr(code: Code, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, owner, name, lambda one, word: assign_attribute(code, one, word, value))


@rewrites(object.__setattr__)
def _set_anyway(code: Code, owner: Value, name: Value, value: Value) -> Value:
    def change(one: Value, word: str) -> Value:
        if not isinstance(one, Obj):
            raise Unsupported(f"changing {described(one)}")
        objects.change(code, one, word, value)
        return NONE

    return _by_name(code, owner, name, change)


@rewrites(object.__new__)
def _new(code: Code, cls: Value) -> Value:
    if not isinstance(cls, Const) or not isinstance(cls.thing, type) or not is_plain_class(cls.thing):
        raise Unsupported("this call to __new__()")
    return objects.blank(code, cls.thing)


@rewrites(dataclasses.replace)
def _replaced(code: Code, value: Value, /, **changes: Value) -> Value:
    def remake(one: Value) -> Value:
        cls: Any = class_of(one)
        if dataclasses.is_dataclass(cls):
            kept = [field.name for field in dataclasses.fields(cls) if field.init and field.name not in changes]
        elif (names := field_names(cls)) is not None:
            kept = [name for name in names if name not in changes]
        else:
            raise Unsupported(f"replacing fields of {described(one)}")
        return invoke(code, cls, **{name: attribute(code, one, name) for name in kept}, **changes)

    return cases(code, value, remake)


def copy_attributes(code: Code, target: Value, source: Value) -> Value:
    """`target.__dict__.update(source.__dict__)`."""

    def carry(to: Value, one: Value) -> Value:
        if not isinstance(to, Obj) or not isinstance(one, Obj) or slot_names(one.cls):
            raise Unsupported(f"`.__dict__` of {described(one)}")
        require_own(code, to)
        require_no_lost_cache(code, one)
        for name in objects.attributes(code, one.cls):
            code.when(objects.has(code, one, name), lambda: objects.put(code, to, name, objects.get(code, one, name)))  # noqa: B023
        watch(code, to.cls)
        return NONE

    return cases(code, target, lambda to: cases(code, source, lambda one: carry(to, one)))


def attribute_pairs(code: Code, value: Value) -> list[tuple[Value, Value]]:
    """`vars(value)` in any order. It is a fault if the object lacks an attribute that others of its class have."""

    def row(one: Value) -> Value:
        if slot_names(class_of(one)) or cached_names(class_of(one)) or found:
            raise Unsupported(f"`.__dict__` of {described(one)}")
        names = objects.attributes(code, one.cls) if isinstance(one, Obj) else _field_names(one)
        for name in names if isinstance(one, Obj) else ():
            code.require(objects.has(code, one, name), "objects of one class with different attributes")  # type: ignore[arg-type]
        values = tuple(attribute(code, one, name) for name in names)
        found.extend(names)
        return Rec(tuple, values)

    found: list[str] = []
    values = fields_of(cases(code, value, row)) or ()
    return list(zip(map(Const, found), values))


def _field_names(value: Value) -> list[str]:
    cls = class_of(value)
    if not dataclasses.is_dataclass(cls):
        raise Unsupported(f"the fields of {described(value)}")
    return [field.name for field in dataclasses.fields(cls)]


def _table_of(code: Code, names: Iterable[str], values: Iterable[Value]) -> Value:
    return invoke(code, dict, Rec(tuple, tuple(Rec(tuple, (Const(name), value)) for name, value in zip(names, values))))


@rewrites(vars)
def _vars(code: Code, value: Value) -> Value:
    """Only of a dataclass, whose attributes are sure to be in one order. It is a copy, which may not be changed."""
    names = _field_names(value)
    extra = (
        set(objects.attributes(code, value.cls)) - set(names)
        if isinstance(value, Obj)
        else cached_names(class_of(value))
    )
    if extra or slot_names(class_of(value)) or not all(field.init for field in dataclasses.fields(class_of(value))):
        raise Unsupported(f"`.__dict__` of {described(value)}")
    table = _table_of(code, names, (attribute(code, value, name) for name in names))
    for column in (fields_of(table) or ())[:2]:
        lend(code, column, COPIED)  # type: ignore[arg-type]
    return table


@rewrites(dataclasses.fields)
def _fields(code: Code, value: Value) -> Value:
    return fold(code, dataclasses.fields, value.thing if isinstance(value, Const) else class_of(value))


def _plain_fields(code: Code, value: Value, convert: Any) -> list[Value]:
    """The fields for `astuple` or `asdict`, which go on into each dataclass that they meet."""

    def plain(part: Value) -> Value:
        if dataclasses.is_dataclass(class_of(part)):
            return invoke(code, convert, part)
        if any(_may_be_a_dataclass(code, inner) for inner in _all_within(shape_of(code, part))):
            raise Unsupported(f"{convert.__name__}() of a dataclass with others in its containers")
        return invoke(code, copy.deepcopy, part)

    return [cases(code, attribute(code, value, name), plain) for name in _field_names(value)]


def _all_within(shape: Shape) -> Iterator[Shape]:
    for part in within(shape):
        yield from _all_within(part.cell.shape) if isinstance(part, ListOf) else [part]


def _may_be_a_dataclass(code: Code, shape: Shape) -> bool:
    things = [code.alphabet.things[atom] for atom in getattr(shape, "atoms", ())]
    return shape == ANY or any(map(dataclasses.is_dataclass, [getattr(shape, "cls", None), *things]))


@rewrites(dataclasses.astuple)
def _astuple(code: Code, value: Value) -> Value:
    return cases(code, value, lambda one: Rec(tuple, tuple(_plain_fields(code, one, dataclasses.astuple))))


@rewrites(dataclasses.asdict)
def _asdict(code: Code, value: Value) -> Value:
    return cases(
        code, value, lambda one: _table_of(code, _field_names(one), _plain_fields(code, one, dataclasses.asdict))
    )


def _as_dict(code: Code, value: Rec) -> Value:
    return _table_of(code, field_names(value.cls) or (), value.fields)


METHODS[tuple, "_replace"], METHODS[tuple, "_asdict"] = _replaced, _as_dict
