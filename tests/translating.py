"""Runs a small function both ways."""

import itertools
import linecache

import numpy as np

from zermelo.compiler.kernel import Compiler, Fault
from zermelo.compiler.marks import kernel

PRELUDE = """
import bisect, collections, contextlib, copy, dataclasses, enum, functools, heapq, itertools, math, operator, re, types
from collections import Counter, defaultdict, deque
from fractions import Fraction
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

class Piece:
    worth = 1
    def __init__(self, at):
        self.at, self.__seen = at, [at]
    def moved(self, by):
        self.at += by
        self.__seen.append(self.at)
        return self
    @property
    def seen(self):
        return tuple(self.__seen)
    @classmethod
    def home(cls):
        return cls(0)

class King(Piece):
    worth = 9
    def __init__(self, at, crowns=1):
        super().__init__(at + 1)
        self.crowns = crowns
    def moved(self, by):
        return super().moved(by * self.crowns)

@dataclasses.dataclass
class Hand:
    cards: list = dataclasses.field(default_factory=list)
    owner: str = "north"
    size: int = dataclasses.field(init=False, compare=False)
    def __post_init__(self):
        self.size = len(self.cards)
    @functools.cached_property
    def points(self):
        return sum(self.cards)

@dataclasses.dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str

@functools.total_ordering
class Grid:
    __slots__ = ("cells",)
    def __init__(self, cells):
        self.cells = list(cells)
    def __getitem__(self, at):
        return self.cells[at]
    def __setitem__(self, at, piece):
        self.cells[at] = piece
    def __len__(self):
        return len(self.cells)
    def __eq__(self, other):
        return isinstance(other, Grid) and self.cells == other.cells
    def __lt__(self, other):
        return sum(self.cells) < sum(other.cells)
    def __hash__(self):
        return hash(tuple(self.cells))
    def __iadd__(self, more):
        self.cells.append(more)
        return self
    def __str__(self):
        return "/".join(map(str, self.cells))

@dataclasses.dataclass
class Link:
    head: int
    rest: object = None

class Odd(Piece):
    def __eq__(self, other):
        return self.at > 0

class Vague(Piece):
    def __lt__(self, other):
        return self.at < other.at if self.at else 'first'

class Ranked(Piece):
    def __lt__(self, other):
        return self.at < other.at

class Higher(Ranked):
    pass

class Snapshot(Piece):
    def __iter__(self):
        return iter(self.seen)

class Illegal(ValueError):
    pass

def checked(n):
    if n % 3 == 2:
        raise Illegal(f"{n} is not allowed")
    return 6 // n if n < 4 else checked(n - 4) + 1

@functools.lru_cache(maxsize=None)
def ways(n, coins):
    return n == 0 or sum(ways(n - coin, coins) for coin in coins if coin <= n)

@functools.cache
def tally(dice):
    return Counter(map(sum, itertools.product(range(4), repeat=dice)))

def parts(n, most):
    if n == 0:
        yield ()
    for first in range(min(n, most), 0, -1):
        for rest in parts(n - first, first):
            yield (first, *rest)

def changed(record, **fields):
    return dataclasses.replace(record, **fields)

def spread(a, b):
    return [(a * 7 + n * (b + 8)) % 61 - 9 for n in range(3 * (a + 4))]

def seen(*things):
    return hash(tuple(tuple(thing) for thing in things))

LINES = [frozenset({n, 3 * n + 1, 8 * n}) for n in range(7)]
SPELLS = {"bolt": {"cost": 1, "hurts": 3}, "ward": {"cost": 2, "lasts": (1, 2)}, "mend": {"cost": 0.5}}
NAMES = {f"{letter}{n}": n * ord(letter) for letter in "abcdefg" for n in range(12)}
TEMPLATE = {"rows": [[0, 1], [2, 3]], "who": "c"}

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

@dataclasses.dataclass
class Doubling:
    x: int
    def scale(self, times):
        self.x *= times
    __post_init__ = functools.partialmethod(scale, 2)

@functools.cache
def twice(n, by=2):
    return n * by
"""
_numbers = itertools.count()


def _run(source, names):
    name = f"<translated {next(_numbers)}>"
    linecache.cache[name] = 0, None, source.splitlines(True), name
    exec(compile(source, name, "exec"), names)
    return names


_PRELUDE_NAMES = _run(PRELUDE, {"__name__": "translated"})


def defined(body):
    source = "def f(a, b):\n" + "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    return _run(source, dict(_PRELUDE_NAMES))["f"]


@kernel
def _into(function, out, a, b):
    out[0] = function(a, b)


def compiled(function, quick=False, long=False):
    """The function as machine code; it gives Fault where compiled code gives up."""
    compiler, out = Compiler(), np.zeros(1, np.int64)
    if long:
        compiler.lengthen()

    def call(a, b):
        try:
            compiler.run(_into, function, out, a, b, quick=quick)
        except Fault as fault:
            call.fault = fault
            return Fault
        return int(out[0])

    return call


def interpreted(function, a, b):
    try:
        return function(a, b)
    except Exception:
        return Fault
