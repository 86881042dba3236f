"""In Python, a list, dict, set or object as the tuple of parts that a `Packed` shape holds, and back again."""

from collections import OrderedDict
from typing import Any

from zermelo.compiler.builtins import everything  # noqa: F401 - it registers the models
from zermelo.compiler.classes import is_plain_class, model_member
from zermelo.compiler.shapes import Packed
from zermelo.model.contents import cached_names, slot_names


def can_be_packed(cls: type) -> bool:
    return cls in (list, float) or model_member(cls, "_parts_of") is not None or is_plain_class(cls)


def forgets_order(cls: type) -> bool:
    """Whether two that hold the same in another order are one position."""
    return model_member(cls, "_members_of") is not None and cls is not OrderedDict


def attribute_names(thing: Any) -> tuple[str, ...]:
    cls = type(thing)
    names = {*getattr(thing, "__dict__", ()), *(name for name in slot_names(cls) if hasattr(thing, name))}
    return tuple(sorted(names - cached_names(cls)))


def parts_for(thing: Any, names: tuple[Any, ...] | None) -> Any:
    cls = type(thing)
    if cls is list:
        return tuple(thing)
    if cls is float:
        return thing
    if is_plain_class(cls):
        return tuple(getattr(thing, name) for name in names or ())
    parts = model_member(cls, "_parts_of")(thing)
    return parts if names is None else (tuple(thing[name.text] for name in names), parts[1])


def members_of(thing: Any) -> Any:
    return model_member(type(thing), "_members_of")(thing)


def put_together(shape: Packed, parts: Any) -> Any:
    cls: Any = shape.cls
    if cls in (list, float):
        return cls(parts)
    if is_plain_class(cls):
        thing = cls.__new__(cls)
        for name, part in zip(shape.names or (), parts):
            object.__setattr__(thing, name, part)
        return thing
    if shape.names is not None:
        parts = tuple(zip((name.text for name in shape.names), parts[0])), parts[1]
    return model_member(cls, "_thing_from")(cls, parts)
