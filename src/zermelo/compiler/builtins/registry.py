"""The functions and methods that have a rewrite: code that emits their instructions from their arguments."""

from collections.abc import Callable
from typing import Any

from zermelo.compiler.frontend.values import Const, Value
from zermelo.compiler.shapes import Unsupported

Rewrite = Callable[..., Value]
FUNCTIONS: dict[Any, Rewrite] = {}
METHODS: dict[tuple[type, str], Rewrite] = {}
TAKE_A_SPREAD: set[Rewrite] = set()  # those whose last argument may be `*items` of any length
ZERO, LAST, FALSE, EMPTY = Const(0), Const(-1), Const(False), Const(())


def rewrites(*functions: Any) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        FUNCTIONS.update(dict.fromkeys(functions, rewrite))
        return rewrite

    return register


def method(name: str, *classes: type) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        METHODS.update({(cls, name): rewrite for cls in classes})
        return rewrite

    return register


def flag(value: Value) -> bool:
    if not isinstance(value, Const):
        raise Unsupported("an option whose value varies")
    return bool(value.thing)
