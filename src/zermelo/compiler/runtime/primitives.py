"""What the models need and Python lacks. These exist only in compiled code; `builtins/for_models.py` writes them."""

from collections.abc import Callable
from typing import Any


def made(cls: Any, *fields: Any) -> Any:
    """A value of a built-in type, from its model's fields."""


def letters(text: Any) -> Any:
    """A string's code points, as a tuple."""


def spelt(points: Any) -> Any:
    """The string that has these code points. Their list must not change afterwards."""


def viewed(items: Any) -> Any:
    """A list as a tuple, with no copy. It is good until the list changes."""


def zeros(count: int) -> Any:
    """A list of integers, all 0."""


def same_words(numbers: Any) -> Any:
    """A copy of a list that `zeros` made. An index into such a list is not checked."""


def fitted(items: Any, item: Any) -> Any:
    """The item in the shape that the list's items have, which is widened if need be."""


def take_over(target: Any, source: Any) -> None:
    """Give a list the items of another, which must not be used again."""


def same_items(one: Any, other: Any) -> Any:
    """Whether two lists that are not empty are one."""


def is_simple(key: Any) -> Any:
    """Whether the key's type makes sure that it has a hash, and the hash of whatever it equals."""


def pairs(named: Any) -> Any:
    """A function's `**` argument, as a tuple of names with their values."""


def asked(function: Callable[..., Any], result: type, *numbers: Any) -> Any:
    """Have Python work out a function of one or two numbers. The result is a float, an int or a Fraction."""


def resumed(control: int) -> Any:
    """Run a coroutine to its next `yield`. False if it has ended."""


def program_of(pattern: Any) -> Any:
    """The instructions for a regular expression that is a constant."""


def like(items: Any, item: Any) -> Any:
    """The item, in the shape of the list's items if that can hold it, so that a routine is compiled once for all."""


def real(number: Any) -> float:
    """A kernel's bare float. This one also runs in Python."""
    return float(number)
