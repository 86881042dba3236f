"""Runs a small function both ways."""

import itertools
import linecache

import numpy as np

from zermelo.compiler.kernel import Compiler, Fault

PRELUDE = """
import dataclasses, enum, functools, itertools, math
from typing import NamedTuple

class Pair(NamedTuple):
    x: int
    y: int = 7
    def total(self):
        return self.x + self.y

@dataclasses.dataclass(frozen=True)
class Box:
    size: int
    tag: str = "plain"
    @property
    def double(self):
        return 2 * self.size

class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2

class Rank(enum.IntEnum):
    LOW = 1
    HIGH = 2

RAGGED = [[1], [], [2, 3, 4]]
COSTS = {"ab": 1, "c": 5, "def": 9}
WORDS = ("ab", "c", "def")
ROW = (5, 3, 8, 3, 0, -2)

def evens(n):
    for i in range(n):
        if i % 2 == 0:
            yield i

@functools.cache
def twice(n, by=2):
    return n * by
"""
_numbers = itertools.count()


def defined(body):
    source = f"{PRELUDE}\ndef f(a, b):\n" + "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    name = f"<translated {next(_numbers)}>"
    linecache.cache[name] = 0, None, source.splitlines(True), name
    names = {"__name__": "translated"}
    exec(compile(source, name, "exec"), names)
    return names["f"]


def _into(function, out, a, b):
    out[0] = function(a, b)


def compiled(function):
    """The function as machine code; it gives Fault where compiled code gives up."""
    compiler, out = Compiler(), np.zeros(1, np.int64)

    def call(a, b):
        try:
            compiler.run(_into, function, out, a, b)
        except Fault:
            return Fault
        return int(out[0])

    return call


def interpreted(function, a, b):
    try:
        return function(a, b)
    except Exception:
        return Fault
