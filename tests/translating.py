"""Runs a small function both ways."""

import itertools
import linecache

import numpy as np

from zermelo.compiler.kernel import Compiler, Fault
from zermelo.compiler.marks import kernel

PRELUDE = """
import collections, dataclasses, enum, functools, itertools, math, operator
import numpy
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

class Vec(NamedTuple):
    x: int
    y: int
    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y) if isinstance(other, Vec) else NotImplemented
    def __rmul__(self, times):
        return Vec(self.x * times, self.y * times)
    def __neg__(self):
        return Vec(-self.y, self.x)
    def __contains__(self, n):
        return self.x < n < self.y

class Wrapping(NamedTuple):
    x: int
    y: int
    def __getitem__(self, index):
        return self.y if index % 2 else self.x

class Sorted(collections.namedtuple("Sorted", "x y")):
    def __new__(cls, x, y):
        return super().__new__(cls, min(x, y), max(x, y))

@dataclasses.dataclass(frozen=True)
class Capped:
    size: int
    def __init__(self, size):
        object.__setattr__(self, "size", min(size, 3))

class Key(enum.IntFlag):
    RED = 1
    BLUE = 2

class Clock(int):
    def __add__(self, other):
        return (int(self) + other) % 12
    __radd__ = __add__

class Anything:
    def __eq__(self, other):
        return True

class Ring(tuple):
    def __getitem__(self, index):
        return tuple.__getitem__(self, index % len(self))
    def __contains__(self, item):
        return item > 0

class Doubled(dict):
    def __getitem__(self, key):
        return 2 * dict.__getitem__(self, key)
    def __contains__(self, key):
        return True

ELEVEN, ANY, RING, DOUBLED, BYTE = Clock(11), Anything(), Ring((1, 2, 3)), Doubled({1: 1, 2: 5}), numpy.int8(100)
TALLY, SPARSE = collections.Counter({1: 2, 3: 4}), collections.defaultdict(int, {1: 2})

def blend(p, q):
    return 3 * p - q

SECOND, HALF = operator.itemgetter(1), functools.partial(blend, q=2)

def hops(stride):
    at = 0
    while at < 8:
        at += stride
    return at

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


@kernel
def _into(function, out, a, b):
    out[0] = function(a, b)


def compiled(function, quick=False):
    """The function as machine code; it gives Fault where compiled code gives up."""
    compiler, out = Compiler(), np.zeros(1, np.int64)

    def call(a, b):
        try:
            compiler.run(_into, function, out, a, b, quick=quick)
        except Fault:
            return Fault
        return int(out[0])

    return call


def interpreted(function, a, b):
    try:
        return function(a, b)
    except Exception:
        return Fault
