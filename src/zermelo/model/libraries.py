"""Tells the user's code from libraries, and says which libraries can bring in anything from outside the rules."""

import functools
import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")
PACKAGE = Path(__file__).parent.parent
_STANDARD = Path(functools.__file__).parent
_NUMERIC = {"numpy", "scipy", "pandas"}
_SELF_CONTAINED = {
    *("abc", "array", "bisect", "builtins", "cmath", "collections", "contextlib", "copy", "copyreg", "dataclasses"),
    *("decimal", "enum", "fractions", "functools", "graphlib", "hashlib", "heapq", "itertools", "json", "math"),
    *("numbers", "numpy", "operator", "queue", "random", "re", "reprlib", "scipy", "statistics", "string", "struct"),
    *("textwrap", "types", "typing", "unicodedata", "warnings", "weakref", "zermelo"),
}
_READERS = {
    *("builtins.open", "builtins.input", "builtins.__import__"),
    *("numpy.load", "numpy.loadtxt", "numpy.genfromtxt", "numpy.fromfile"),
}
_GENERATORS = ("random.", "secrets.", "uuid.uuid", "numpy.random.", "scipy.stats.")
_ENTROPY = (".urandom", ".getrandom")


def per_class(function: Callable[[Any], Answer]) -> Callable[[Any], Answer]:
    """Remember what a function says of a class."""
    return functools.lru_cache(maxsize=256)(function)


def is_library(module: object) -> bool:
    """Whether a module's code is taken as fixed. A user's module that has a library's name is still the user's."""
    name = str(module)
    return _is_library(name, getattr(sys.modules.get(name), "__file__", None))


@functools.lru_cache(maxsize=1024)
def _is_library(name: str, file: str | None) -> bool:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names:
        return file is None or Path(file).is_relative_to(_STANDARD) or Path(file).suffix != ".py"
    if name == "zermelo.model.impartial":
        return False
    return top in _NUMERIC or name == "zermelo" or name.startswith(("zermelo.model", "namedtuple_"))


@functools.lru_cache(maxsize=1024)
def is_users_file(filename: str) -> bool:
    """The built-in games count as the user's, since they are rules like any others."""
    path = Path(filename)
    if path.is_relative_to(PACKAGE):
        return path.parent.name == "games"
    if any(folder.endswith("-packages") and name in _NUMERIC for folder, name in itertools.pairwise(path.parts)):
        return False
    return not path.is_relative_to(_STANDARD) and not filename.startswith("<frozen")


@functools.lru_cache(maxsize=4096)
def reads_outside(name: str) -> bool:
    """Whether a library's member, by its dotted name, may read a file, the clock or the like."""
    return name in _READERS or name.partition(".")[0].lstrip("_") not in _SELF_CONTAINED


@functools.lru_cache(maxsize=4096)
def is_random(name: str) -> bool:
    """Whether a library's member, by its dotted name, may give random numbers."""
    return f"{name}.".lstrip("_").startswith(_GENERATORS) or name.endswith(_ENTROPY)
