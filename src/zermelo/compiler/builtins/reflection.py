"""The built-ins that ask about an object's class or attributes, and those that make a record from another."""

import dataclasses
from collections.abc import Callable
from types import GeneratorType
from typing import Any

from zermelo.compiler.backend.code import Code
from zermelo.compiler.backend.words import as_word
from zermelo.compiler.builtins import objects
from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.ownership import require_no_boolean
from zermelo.compiler.builtins.registry import METHODS, rewrites
from zermelo.compiler.classes import field_names, is_plain_class
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.attributes import assign_attribute, attribute
from zermelo.compiler.frontend.flow import MAX_CASES, cases, choose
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
    record,
)
from zermelo.compiler.shapes import Unsupported


def _known_class(value: Value) -> type:
    if class_of(value) is object and not isinstance(value, Const):
        raise Unsupported(f"asking the type of {described(value)}")
    return class_of(value)


@rewrites(isinstance)
def _isinstance(code: Code, value: Value, classes: Value) -> Value:
    def test(one: Value, kinds: Value) -> Value:
        if not isinstance(kinds, Const):
            raise Unsupported("isinstance() of classes that vary")
        if isinstance(one, Const):
            return fold(code, isinstance, one.thing, kinds.thing)
        if isinstance(one, Lazy) and not issubclass(type(iter(())), kinds.thing):
            return Const(False)
        if issubclass(bool, kinds.thing) != issubclass(int, kinds.thing):
            require_no_boolean(code, one)
        return Const(issubclass(_known_class(one), kinds.thing))

    return cases(code, classes, lambda kinds: cases(code, value, lambda one: test(one, kinds), many=0))


@rewrites(type)
def _type(code: Code, value: Value) -> Value:
    def find(one: Value) -> Value:
        require_no_boolean(code, one)
        return Const(GeneratorType if isinstance(one, Lazy) else _known_class(one))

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
    if isinstance(owner, Lazy):
        return Const(name in ("__iter__", "__next__"))
    member = getattr(_known_class(owner), name, dataclasses.MISSING)
    if isinstance(owner, Obj) and (member is dataclasses.MISSING or type(member).__name__ == "member_descriptor"):
        return boolean(objects.has(code, owner, name))
    return Const(member is not dataclasses.MISSING or name in (field_names(class_of(owner)) or ()))


@rewrites(hasattr)
def _hasattr(code: Code, owner: Value, name: Value) -> Value:
    return _by_name(code, owner, name, lambda one, word: _has(code, one, word))


@rewrites(getattr)
def _getattr(code: Code, owner: Value, name: Value, default: Value | None = None) -> Value:
    def get(one: Value, word: str) -> Value:
        there = truth(code, _has(code, one, word)) if default else "true"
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


def _as_dict(code: Code, value: Rec) -> Value:
    names = map(Const, field_names(value.cls) or ())
    return invoke(code, dict, record(tuple, [record(tuple, list(pair)) for pair in zip(names, fields_of(value) or ())]))


METHODS[tuple, "_replace"], METHODS[tuple, "_asdict"] = _replaced, _as_dict
