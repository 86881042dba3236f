"""The transposition table. An entry holds its whole key, so no collision can change an answer."""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import claim, prefetch, publish, version, words
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import INT, WORD, Inline, Scalar, Struct, size_of
from zermelo.engine.hashing import mixed, slot
from zermelo.engine.kernel_rules import KernelRules, Score, Spot
from zermelo.engine.program import Program
from zermelo.model.limits import Exhausted

_BYTE = Scalar("int", 1)
_LINE = 64
# How many times over one position may fill the table before it grows. A `key` hint goes with cheap nodes, beside
# which the cache misses of a larger table weigh more. With running totals an entry is asked for again at other totals.
_TURNOVER, _KEYED_TURNOVER, _TALLIED_TURNOVER = 8, 32, 1
_FIRST_BUCKETS = 1 << 10
_REHASH_CHUNK = 1 << 19
_FEW_ENTRIES, _ENDLESS = 1000, 1 << 62


class Entry:
    key: tuple[int, ...]
    lower: int
    upper: int
    move: int
    work: int


class Bucket:
    version: int
    entries: tuple[Entry, ...]


@kernel
class Buckets(NamedTuple):
    """Compiled. Threads share it under a sequence lock a bucket: nobody waits, and a torn read counts as a miss."""

    buckets: Array[Bucket]
    shared: int

    def key(self, rules: KernelRules, spot: Spot) -> Any:
        return (rules.key(spot.state),) if rules.keyed else words(spot)

    def hashed(self, key: Any) -> int:
        code = mixed(key)
        prefetch(self.buckets[slot(code, len(self.buckets))])
        return code

    def probe(self, key: Any, code: int, infinity: int) -> tuple[int, int, int]:
        """The proved bounds, and the index of the move that last cut off here."""
        bucket = self.buckets[slot(code, len(self.buckets))]
        seen = version(bucket)
        for entry in bucket.entries:
            if entry.key == key and entry.work:
                found = entry.lower, entry.upper, entry.move
                if not seen & 1 and version(bucket) == seen:
                    return found
        return -infinity, infinity, -1

    def store(self, key: Any, code: int, lower: int, upper: int, move: int, work: int) -> int:
        """Keep the bounds in place of the bucket's cheapest entry. Returns 1 if the key was new."""
        bucket = self.buckets[slot(code, len(self.buckets))]
        seen = version(bucket)
        if self.shared and (seen & 1 or not claim(bucket, seen)):
            return 0
        way, cheapest, new = 0, 127, 1
        for index, entry in enumerate(bucket.entries):
            if entry.key == key and entry.work:
                lower, upper, work = max(lower, entry.lower), min(upper, entry.upper), max(work, entry.work)
                way, new, move = index, 0, entry.move if move < 0 else move
                break
            if entry.work < cheapest:
                way, cheapest = index, entry.work
        if new and cheapest > work + 1:  # a bucket full of costly entries ages, or old searches would hold it for ever
            bucket.entries[code % len(bucket.entries)].work -= 1
        entry = bucket.entries[way]
        entry.key, entry.lower, entry.upper, entry.move, entry.work = key, lower, upper, move, work
        publish(bucket, seen + 2)
        return new


class Entries(NamedTuple):
    """Interpreted: the same methods over a dict."""

    entries: dict[Any, tuple[Any, Any, int]]
    shared: int = 0

    def key(self, rules: KernelRules, spot: Spot) -> Any:
        return rules.key(spot.state) if rules.keyed else rules.position(spot.state)

    def hashed(self, key: Any) -> int:
        return 0

    def probe(self, key: Any, code: int, infinity: Any) -> tuple[Any, Any, int]:
        return self.entries.get(key) or (-infinity, infinity, -1)

    def store(self, key: Any, code: int, lower: Any, upper: Any, move: int, work: int) -> int:
        old = self.entries.get(key)
        self.entries[key] = (max(lower, old[0]), min(upper, old[1]), max(move, old[2])) if old else (lower, upper, move)
        return old is None


Table = Buckets | Entries


@kernel
def probed(rules: KernelRules, table: Table, spot: Spot, key: Any, code: int) -> tuple[Score, Score, int]:
    """The table has what is still to be won, so that it holds whatever the running totals are."""
    lower, upper, favourite = table.probe(key, code, rules.infinity)
    if rules.tallied:
        banked = rules.banked(spot)[0]
        lower = max(lower + banked, -rules.infinity) if lower > -rules.infinity else lower
        upper = min(upper + banked, rules.infinity) if upper < rules.infinity else upper
        assert lower < rules.infinity and upper > -rules.infinity, "a very large score"
    return lower, upper, favourite


@kernel
def _rehash(rules: KernelRules, old: Array[Bucket], new: Buckets, start: int) -> None:
    for index in range(start, min(start + _REHASH_CHUNK, len(old))):
        for entry in old[index].entries:
            if entry.work:
                new.store(entry.key, mixed(entry.key), entry.lower, entry.upper, entry.move, entry.work)


def _turnover_for(rules: KernelRules) -> int:
    if rules.keyed:
        return _KEYED_TURNOVER
    return _TALLIED_TURNOVER if rules.tallied else _TURNOVER


def _bucket_for(program: Program) -> tuple[Struct, int]:
    """With how many entries it has: those that fit in a cache line, and at least two."""
    key = Inline(tuple, INT, 1 if program.rules.keyed else program.spot.key_words, True)
    entry = Struct.of(1, key=key, lower=program.value, upper=program.value, move=_BYTE, work=_BYTE)
    ways = max(2, (_LINE - WORD) // entry.size)
    entries = Inline(tuple, entry, ways, True)
    align = _LINE if size_of(entries) <= 2 * _LINE - WORD else WORD
    return Struct.of(align, version=INT, entries=entries), ways


class Memo:
    """Owns the table, which starts small enough to stay in the processor's cache and grows up to `memory`."""

    def __init__(self, program: Program, memory: int) -> None:
        self._program = program
        self._turnover = _turnover_for(program.rules)
        self.table: Any
        if program.engine == "interpreted":
            self.table = Entries({})
            self.room = self._most = memory // program.bytes_each(program.spot)
            return
        self._bucket, self._ways = _bucket_for(program)
        self._most = min((1 << 31) - 1, memory * 4 // 5 // self._bucket.size)  # old and new coexist while it grows
        self._allocate(min(_FIRST_BUCKETS, self._most))

    def _allocate(self, count: int) -> None:
        self.table = Buckets(self._program.array(self._bucket, count, shared=True).scattered(), 0)
        self._quota = count * self._ways * self._turnover if count < self._most else _ENDLESS
        self.room = self._quota  # new keys until it grows again

    def begin(self) -> None:
        """The table grows to suit the hardest position, not the sum of them all: a smaller table is a faster one."""
        if isinstance(self.table, Buckets):
            self.room = self._quota

    def grow_early(self) -> None:
        """For a search whose nodes cost so much that a cache miss is little beside them."""
        if isinstance(self.table, Buckets) and self._quota < _ENDLESS:
            self._quota = self.room = self._quota // self._turnover
        self._turnover = 1

    def shrunk(self) -> bool:
        """For interpreted states that take more memory than was reckoned. False if the table is not to blame."""
        if not isinstance(self.table, Entries) or len(self.table.entries) < _FEW_ENTRIES:
            return False
        self._most = len(self.table.entries) * 3 // 4
        self.grow()
        return True

    def grow(self) -> None:
        if isinstance(self.table, Entries):
            self.table.entries.clear()
            self.room = self._most
            return
        old = self.table.buckets
        try:
            self._allocate(4 * len(old) if 16 * len(old) <= self._most else self._most)
        except Exhausted:  # the machine has no more, and a small table only makes the search slower
            self.room = self._quota = _ENDLESS
            return
        for start in range(0, len(old), _REHASH_CHUNK):
            self._program.run(_rehash, old, self.table, start)
