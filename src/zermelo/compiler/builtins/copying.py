"""`copy.copy` and `copy.deepcopy`. A deep copy that meets one list twice is left to the interpreter."""

import copy
import enum
from collections.abc import Hashable
from typing import Any

from zermelo.compiler.builtins import lists, objects
from zermelo.compiler.builtins.ownership import anchor, is_watched, meet_once, new_walk, require_no_lost_cache
from zermelo.compiler.builtins.registry import rewrites
from zermelo.compiler.builtins.sequences import frozen
from zermelo.compiler.classes import is_plain_class, model_fields, own_members
from zermelo.compiler.constant_shapes import parts_of
from zermelo.compiler.frontend.flow import cases
from zermelo.compiler.frontend.protocols import ask, invoke, special
from zermelo.compiler.frontend.routines import specialised
from zermelo.compiler.frontend.values import (
    NONE,
    Box,
    Const,
    Fn,
    Lst,
    Num,
    Obj,
    Rec,
    Seq,
    Value,
    class_of,
    described,
    exact,
    is_open,
    lift,
    shape_of,
)
from zermelo.compiler.ir.operands import Operand
from zermelo.compiler.lowering.code import Code
from zermelo.compiler.lowering.storage import item_at, new_list, view
from zermelo.compiler.lowering.thawing import thawed
from zermelo.compiler.shapes import OWN, Boxed, Instance, ListOf, Scalar, Shape, Unsupported, family, within

_HOOKS = {"__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__"}
_ATOMIC = (int, float, complex, str, bytes, enum.Enum, type)
_SHARED = "a deep copy of a list or object that is a constant, or is in two places"


def _is_kept(thing: Any) -> bool:
    """Whether a deep copy of a constant is as good as the constant."""
    if type(thing) is not list and (parts := parts_of(thing)) is not None:
        return all(map(_is_kept, parts))
    if type(thing) is frozenset:
        return len(thing) < 2 and all(map(_is_kept, thing))  # a larger one is built again, maybe in another order
    if type(thing).__module__ == "fractions":
        return True
    atomic = thing is None or isinstance(thing, _ATOMIC) or callable(thing)
    return atomic and not is_plain_class(type(thing))


def _is_flat(code: Code, shape: Shape) -> bool:
    for part in within(shape):
        if isinstance(part, ListOf | Instance | Boxed) or family(part) in (list, frozenset):
            return False
        if isinstance(part, Scalar) and not all(_is_kept(code.alphabet.things[atom]) for atom in part.atoms):
            return False
        if isinstance(family(part), type) and "__deepcopy__" in own_members(family(part)):
            return False
    return True


def _clone(code: Code, value: Obj) -> Obj:
    if not _HOOKS.isdisjoint(own_members(value.cls)):
        raise Unsupported(f"copying {described(value)}, which has its own way to be pickled")
    require_no_lost_cache(code, value)
    twin = objects.blank(code, value.cls)
    code.move(twin.pointer, value.pointer, objects.size(code, value.cls))
    code.put(twin.pointer, OWN)
    return twin


@rewrites(copy.copy)
def _shallow(code: Code, value: Value) -> Value:
    def one_copy(one: Value) -> Value:
        if method := special(one, "__copy__"):
            return invoke(code, method, one)
        if class_of(one) is list:
            return new_list(code, code.cell(code.site), one)
        if isinstance(one, Const) and not isinstance(one.thing, tuple | frozenset) and not _is_kept(one.thing):
            raise Unsupported(f"copying {described(one)} that is a constant")
        return _clone(code, one) if isinstance(one, Obj) else one

    return cases(code, value, one_copy)


@rewrites(copy.deepcopy)
def _deep(code: Code, value: Value, memo: Value = NONE) -> Value:
    if isinstance(value, Const):
        return _rebuilt(code, value.thing, code.site, set())
    within_a_copy = isinstance(memo, Rec) and memo.cls is _Memo
    if memo != NONE and not within_a_copy:
        raise Unsupported("deepcopy() with a memo")
    return _copied(code, value, exact(code, memo.fields[0]) if isinstance(memo, Rec) else new_walk(code))


class _Memo:
    """What a `__deepcopy__` is given. It can only be passed on."""


def _copied(code: Code, value: Value, walk: Operand) -> Value:
    if isinstance(value, Fn) or _is_flat(code, shape_of(code, value)):
        return value
    if isinstance(value, Box | Obj):
        arguments: list[Value] = [value, Num("int", walk)]
        return specialised(code, "deepcopy", arguments, lambda one, serial: _by_kind(code, one, serial.operand))
    return _by_kind(code, value, walk)


def _by_kind(code: Code, value: Value, walk: Operand) -> Value:
    if is_open(value):
        return cases(code, value, lambda one: _copied(code, one, walk))
    site, cls = code.site, class_of(value)
    if (held := anchor(value)) and is_watched(code, held):
        meet_once(code, held, walk, _SHARED)
    if method := special(value, "__deepcopy__"):
        return invoke(code, method, value, Rec(_Memo, (Num("int", walk),)))
    if isinstance(value, Obj):
        return _copied_object(code, value, walk)
    if isinstance(value, Rec) and not model_fields(cls):
        return Rec(cls, tuple(_part(code, field, walk, (site, at)) for at, field in enumerate(value.fields)))
    if not isinstance(value, Lst) and not (isinstance(value, Seq | Const) and cls is tuple):
        code.fail(_SHARED)
    items = view(code, value)
    if _is_flat(code, items.item):
        return new_list(code, code.cell(site), value)
    twin = new_list(code, code.cell(site))
    code.repeat(
        items.length, lambda at: lists.append(code, twin, _part(code, item_at(code, items, at), walk, (site, 0)))
    )
    return twin if cls is list else frozen(code, twin)


def _part(code: Code, value: Value, walk: Operand, site: Hashable) -> Value:
    code.site = site
    return _copied(code, value, walk)


def _copied_object(code: Code, value: Obj, walk: Operand) -> Value:
    site, twin = code.site, _clone(code, value)

    def deepen(name: str) -> None:
        objects.put(code, twin, name, _part(code, objects.get(code, value, name), walk, (site, name)))

    for name in objects.attributes(code, value.cls):
        if not _is_flat(code, objects.cell_of(code, value.cls, name).shape):
            code.when(objects.has(code, value, name), lambda: deepen(name))  # noqa: B023 - called at once
    return twin


def _rebuilt(code: Code, thing: Any, site: Hashable, met: set[int]) -> Value:
    """A deep copy of a constant, such as a template for a board."""
    if _is_kept(thing):
        return lift(thing)
    if id(thing) in met and not isinstance(thing, tuple | frozenset):
        code.fail(_SHARED)
    met.add(id(thing))

    def parts(things: Any) -> Rec:
        return Rec(tuple, tuple(_rebuilt(code, part, (site, at), met) for at, part in enumerate(things)))

    code.site = site
    if type(thing) is list:
        return new_list(code, code.cell(site), Const(thing) if all(map(_is_kept, thing)) else parts(thing))
    if type(thing) is tuple:
        return parts(thing)
    if type(thing) is dict:
        return invoke(code, dict, parts([*thing.items()]))
    if model_fields(type(thing)) and all(map(_is_kept, thing.items() if isinstance(thing, dict) else thing)):
        return ask(code, thawed(code, Const(thing)), "__copy__" if isinstance(thing, dict) else "_relaid")
    raise Unsupported(f"a deep copy of {described(Const(thing))} that is a constant")
