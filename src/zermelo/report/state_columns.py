"""A state as named cells, so that a strategy can be pivoted on its fields."""

import enum
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from zermelo.model.contents import cached_names, slot_names

_DEEPEST = 3  # records within records


def cells_of(state: Any) -> dict[str, Any]:
    fields = _named_parts(state)
    if fields is None and isinstance(state, Mapping):
        fields = {str(name): part for name, part in state.items()}
    elif fields is None and isinstance(state, tuple | list):
        fields = {f"state[{index}]": part for index, part in enumerate(state)}
    return dict(_spread({"state": state} if fields is None else fields, _DEEPEST))


def _spread(fields: dict[str, Any], depth: int) -> Iterator[tuple[str, Any]]:
    for name, part in fields.items():
        inner = _named_parts(part) if depth else None
        if inner is None:
            yield name, _cell(part)
        else:
            yield from _spread({f"{name}.{own}": value for own, value in inner.items()}, depth - 1)


def _named_parts(thing: Any) -> dict[str, Any] | None:
    if hasattr(thing, "_fields"):
        return dict(zip(thing._fields, thing))
    if isinstance(thing, Mapping):
        return dict(thing) if all(isinstance(key, str) for key in thing) else None
    if isinstance(thing, enum.Enum | Fraction | type) or callable(thing):
        return None
    own = [*slot_names(type(thing)), *getattr(thing, "__dict__", ())]
    return {name: getattr(thing, name, None) for name in own if name not in cached_names(type(thing))} or None


def _cell(part: Any) -> Any:
    """Equal sets and dicts are written alike, so that they fall in one row of a pivot."""
    if isinstance(part, set | frozenset):
        return f"{{{', '.join(sorted(map(repr, part)))}}}"
    if type(part) is dict:
        return f"{{{', '.join(sorted(f'{key!r}: {value!r}' for key, value in part.items()))}}}"
    if isinstance(part, enum.Enum):
        return part.name
    return part if part is None or isinstance(part, int | float | Fraction | str) else repr(part)
