"""Says how a function of ours is compiled. Any function without a mark is compiled as a user's is, with every check."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

Marked = TypeVar("Marked")
STAND_INS: dict[Any, Any] = {}
MODELS: dict[type, type] = {}
_kernels: set[FunctionType] = set()
_routines: set[Any] = set()


def kernel(marked: Marked) -> Marked:
    """In a kernel, integers wrap, floats are bare and loops are not counted. On a class, it marks every method."""
    members = vars(marked).values() if isinstance(marked, type) else [marked]
    _kernels.update(member for member in members if isinstance(member, FunctionType))
    return marked


def is_kernel(function: Any) -> bool:
    return function in _kernels


def compiled_as(stand_in: Callable[..., Any]) -> Callable[[Marked], Marked]:
    """Compile calls to the decorated function as calls to `stand_in`, which is a kernel."""

    def register(function: Marked) -> Marked:
        STAND_INS[function] = kernel(stand_in)
        return kernel(function)

    return register


def stands_in_for(function: Any) -> Callable[[Marked], Marked]:
    """Compile calls to a library's function as calls to the decorated one, which does the same in plain Python."""

    def register(stand_in: Marked) -> Marked:
        STAND_INS[function] = stand_in
        return stand_in

    return register


def models(*classes: type) -> Callable[[Marked], Marked]:
    """Compile built-in types as the decorated class. Its annotations are the fields, and `_new` is the constructor."""

    def register(model: Any) -> Any:
        MODELS.update(dict.fromkeys(classes, model))
        return model

    return register


def routine(function: Marked) -> Marked:
    """Compile it once for each shape of its arguments, and not once for each call."""
    _routines.add(function)
    return function


def is_routine(function: Any) -> bool:
    return function in _routines
