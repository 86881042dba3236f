"""Reading and assigning attributes."""

import functools
import inspect
from types import FunctionType, MethodType
from typing import Any

from zermelo.compiler.builtins import objects
from zermelo.compiler.builtins.registry import METHODS, Rewrite
from zermelo.compiler.builtins.sequences import fresh
from zermelo.compiler.classes import field_names, is_written, lookup, model_fields, model_member
from zermelo.compiler.folding import fold, is_made_afresh
from zermelo.compiler.frontend.flow import cases, choose
from zermelo.compiler.frontend.protocols import apply, invoke, method_among
from zermelo.compiler.frontend.values import (
    NONE,
    Const,
    Fn,
    Num,
    Obj,
    Rec,
    Ref,
    Value,
    class_of,
    described,
    exact,
    fields_of,
    is_open,
    lift,
)
from zermelo.compiler.lowering.code import VARYING, Code
from zermelo.compiler.lowering.storage import load, store_count
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.shapes import BOOL, INT, WORD, Unsupported
from zermelo.model.libraries import is_users_file

_RANGE_FIELDS = ("start", "stop", "step")


class Direct:
    """A rewrite as something to call."""

    def __init__(self, rewrite: Rewrite, name: str) -> None:
        self.rewrite, self.name = rewrite, name


def attribute(code: Code, value: Value, name: str, kernel: bool = False) -> Value:
    if is_open(value):
        return cases(code, value, lambda one: attribute(code, one, name, kernel))
    if isinstance(value, Ref):
        offset, shape = value.struct.places[name]
        return load(code, code.at(value.pointer, offset), shape)
    cls = class_of(value)
    names = _RANGE_FIELDS if cls is range else model_fields(cls) or field_names(cls) or ()
    if name in names and (fields := fields_of(thawed(code, value))) is not None:
        return fields[names.index(name)]
    if isinstance(value, Const):
        return _of_constant(code, value, name, kernel)
    if name == "__class__":
        return invoke(code, type, value)
    if name == "__dict__":
        return invoke(code, vars, value)
    if isinstance(value, Obj):
        return _of_object(code, value, name)
    return _of_class(code, value, name, cls.__mro__)


def _of_constant(code: Code, value: Const, name: str, kernel: bool) -> Value:
    thing, site = value.thing, code.site
    member = lookup(type(thing).__mro__, name)[1]
    if thing is code.owner and name in code.varying:
        shape = BOOL if isinstance(getattr(thing, name), bool) else INT
        return load(code, code.at(VARYING, code.varying.index(name), WORD), shape)
    if thing is code.owner and code.varying and isinstance(member, property | functools.cached_property):
        return _of_class(code, value, name, type(thing).__mro__)
    if member is None and (helper := model_member(type(thing), name)):
        return _bound(code, helper, value)
    found = fold(code, getattr, thing, name)
    if not isinstance(found, Const):
        return found
    if isinstance(member, property) and is_made_afresh(code, found.thing, getattr, thing, name):
        return fresh(code, found, site)
    return lift(found.thing, kernel)


def _of_object(code: Code, value: Obj, name: str) -> Value:
    member = lookup(value.cls.__mro__, name)[1]
    if isinstance(member, property):
        return _of_class(code, value, name, value.cls.__mro__)

    def inherited() -> Value:
        found = _of_class(code, value, name, value.cls.__mro__)
        if isinstance(member, functools.cached_property):
            objects.put(code, value, name, found)
        return found

    return choose(code, objects.has(code, value, name), lambda: objects.get(code, value, name), inherited)


def _bound(code: Code, function: Any, value: Value) -> Value:
    """A method that the user wrote can be kept, like any record."""
    if isinstance(function, FunctionType) and is_users_file(function.__code__.co_filename):
        return Rec(MethodType, (Const(function), value))
    return Fn(lambda arguments, named: apply(code, Const(function), [value, *arguments], named))


def rewritten_method(cls: type, name: str) -> Rewrite | None:
    if is_written(getattr(cls, name, None)) or not hasattr(cls, name):
        return None
    return next((found for (owner, known), found in METHODS.items() if known == name and issubclass(cls, owner)), None)


def _of_class(code: Code, value: Value, name: str, classes: tuple[type, ...]) -> Value:
    cls = class_of(value)
    home, member = lookup(classes, name)
    if not isinstance(value, Num) and (modelled := model_member(cls, name)):
        return _bound(code, modelled, value)
    if rewrite := rewritten_method(cls, name):
        return _bound(code, Direct(rewrite, name), value)
    if isinstance(member, property):
        return apply(code, Const(member.fget), [value], {})
    if isinstance(member, functools.cached_property):
        return invoke(code, member.func, value)
    if method := method_among(classes, name):
        return _bound(code, method, value)
    if cls is int and name in ("numerator", "denominator"):
        return Num("int", exact(code, value)) if name == "numerator" else Const(1)
    if (home is None and cls is not object) or inspect.ismemberdescriptor(member):
        code.fail("AttributeError")
    if isinstance(value, Rec | Obj | Const) and not model_fields(cls):
        if isinstance(member, classmethod) and isinstance(member.__func__, FunctionType):
            return _bound(code, member.__func__, Const(cls)) if is_written(member) else lift(getattr(cls, name))
        if isinstance(member, staticmethod):
            return lift(member.__func__)
        if not hasattr(member, "__get__"):
            return lift(member)
        if isinstance(member, functools._lru_cache_wrapper):
            return _bound(code, member, value)
    raise Unsupported(f"`.{name}` of {described(value)}")


def inherited_attribute(code: Code, value: Value, after: type, name: str) -> Value:
    """`super().name`."""
    if is_open(value):
        raise Unsupported("super() on one of several constants")
    classes = class_of(value).__mro__
    if after not in classes:
        raise Unsupported("super() in a class method")
    later = classes[classes.index(after) + 1 :]
    if name == "__init__" and lookup(later, name)[0] is object:
        return Fn(lambda arguments, named: code.fail("TypeError") if arguments or named else NONE)
    if not isinstance(lookup(later, name)[1], FunctionType | property | staticmethod | classmethod):
        raise Unsupported(f"`super().{name}`")
    return _of_class(code, value, name, later)


def assign_attribute(code: Code, owner: Value, name: str, value: Value) -> Value:
    if is_open(owner):
        return cases(code, owner, lambda one: assign_attribute(code, one, name, value))
    if isinstance(owner, Ref):
        offset, shape = owner.struct.places[name]
        store_count(code, code.at(owner.pointer, offset), shape, value)
    elif isinstance(owner, Obj) and not name.endswith("__"):
        objects.assign(code, owner, name, value)
    elif isinstance(owner, Rec | Num):
        code.fail("AttributeError")
    else:
        raise Unsupported(f"assigning to `.{name}` of {described(owner)} that is a constant")
    return NONE
