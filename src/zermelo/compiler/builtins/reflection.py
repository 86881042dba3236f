"""The built-ins that ask about an object's class, or that reach an attribute by its name."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodType
from typing import Any

from zermelo.compiler.builtins import objects
from zermelo.compiler.builtins.comparisons import truth
from zermelo.compiler.builtins.library import Partial
from zermelo.compiler.builtins.ownership import require_no_boolean
from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.classes import field_names, is_plain_class, lookup
from zermelo.compiler.folding import fold
from zermelo.compiler.frontend.attributes import assign_attribute, attribute
from zermelo.compiler.frontend.closures import KeptFunction
from zermelo.compiler.frontend.flow import MAX_CASES, cases, choose
from zermelo.compiler.frontend.values import NONE, Const, Fn, Lazy, Obj, Seq, Value, boolean, class_of, described
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.words import as_word
from zermelo.compiler.runtime.running_sums import Total
from zermelo.compiler.shapes import Unsupported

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
            atoms = frozenset(map(code.alphabet.number, _names(code, one)))
            word = as_word(code, word, atoms, "an attribute whose name is made up")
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
