"""Grundy values, depth first: a part's is the least that none of its options has, and a sum's is the XOR of its parts'.

A part's mark is 0 until it is opened, and then minus the number of times that its options have been gone through. Each
time, twice as many of those that are still unknown go on the stack. At last the mark is 1 more than its value.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget, words
from zermelo.compiler.marks import kernel
from zermelo.compiler.shapes import INT, Scalar, Struct
from zermelo.engine.hashing import mixed
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.model.errors import RulesError
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.numbers import clipped
from zermelo.model.walk import Walk

_DONE, _PAUSED, _FULL, _TOO_DEEP, _TOO_WIDE, _STRAY, _LOOP = range(7)
_HALF = Scalar("int", 4)
_FIRST_ROOM = 1 << 12
_MOST_ROOM = 1 << 30


class Progress:
    height: int  # of the stack
    nodes: int
    stamp: int
    count: int  # of the parts that have been numbered
    met: int  # the part that a loop came back to, or that has no room


class Desk(NamedTuple):
    progress: Array[Progress]
    stack: Array[int]
    seen: Array[int]  # by value: the stamp of the last pass in which an option had it
    probe: Array[Spot]


@kernel
class Numbers(NamedTuple):
    """For parts that are small natural numbers, each of which is its own index."""

    marks: Array[int]

    def part(self, index: int) -> Any:
        return index

    def place(self, desk: Desk, part: Any) -> int:
        if 0 <= part < len(self.marks):
            return int(part)
        desk.progress[0].met = min(max(part, -1), 1 << 62)
        return -_STRAY


@kernel
class Hashed(NamedTuple):
    marks: Array[int]
    spots: Array[Spot]
    slots: Array[int]  # open addressing: 1 more than an index

    def part(self, index: int) -> Any:
        return self.spots[index].state

    def slot(self, spot: Spot) -> int:
        slot = mixed(words(spot)) & len(self.slots) - 1
        while self.slots[slot] and words(self.spots[self.slots[slot] - 1]) != words(spot):
            slot = slot + 1 & len(self.slots) - 1
        return slot

    def place(self, desk: Desk, part: Any) -> int:
        desk.probe[0].state = part
        slot, progress = self.slot(desk.probe[0]), desk.progress[0]
        if not self.slots[slot]:
            if progress.count == len(self.marks):
                return -_FULL
            self.spots[progress.count] = desk.probe[0]
            progress.count += 1
            self.slots[slot] = progress.count
        return self.slots[slot] - 1


class Listed(NamedTuple):
    """Interpreted."""

    marks: list[int]
    parts: list[Any]
    indices: dict[Any, int]

    def part(self, index: int) -> Any:
        return self.parts[index]

    def place(self, desk: Desk, part: Any) -> int:
        if part not in self.indices:
            self.indices[part] = desk.progress[0].count = len(self.parts)
            self.parts.append(part)
            self.marks.append(0)
        return self.indices[part]


@kernel
def _descend(rules: KernelRules, table: Any, desk: Desk, stop: int) -> int:
    progress = desk.progress[0]
    while progress.height:
        index = desk.stack[progress.height - 1]
        if table.marks[index] > 0:
            progress.height -= 1
        elif progress.nodes >= stop:
            return _PAUSED
        elif status := _gone_through(rules, table, desk, index):
            return status
    return _DONE


@kernel
def _gone_through(rules: KernelRules, table: Any, desk: Desk, index: int) -> int:
    """Value a part, or else put some of its unknown options on the stack."""
    progress, marks = desk.progress[0], table.marks
    forget()
    marks[index] = max(marks[index] - 1, -30)
    progress.stamp += 1
    stamp, height, nodes, total = progress.stamp, progress.height, progress.nodes + 1, 0
    highest, state = height + (1 << -marks[index] - 1), table.part(index)
    for piece in rules.moves(state):
        nodes += 1
        if piece.ends != 2:
            child = table.place(desk, rules.play(state, piece))
            if child < 0:
                return int(-child)
            if marks[child] < 0:
                progress.met = child
                return _LOOP
            if marks[child] == 0:
                if height == len(desk.stack):
                    return _TOO_DEEP
                desk.stack[height] = child
                height += 1
                if height == highest:
                    break
            total ^= marks[child] - 1
        if piece.ends:
            if 0 <= total < len(desk.seen):
                desk.seen[total] = stamp
            total = 0
    progress.nodes = nodes
    if height > progress.height:
        progress.height = height
        return 0

    value = 0
    while desk.seen[value] == stamp:
        value += 1
        if value == len(desk.seen):
            return _TOO_WIDE
    marks[index] = value + 1
    return 0


@kernel
def _entered(rules: KernelRules, table: Any, desk: Desk) -> int:
    """Put the probe's part on the empty stack."""
    index = table.place(desk, desk.probe[1].state)
    desk.stack[0], desk.progress[0].height = index, int(index >= 0)
    return int(max(-index, 0))


@kernel
def _rehash(rules: KernelRules, table: Hashed, count: int) -> None:
    for index in range(count):
        table.slots[table.slot(table.spots[index])] = index + 1


class Valuer:
    """The values of one game's parts, which are kept from one question to the next."""

    def __init__(self, program: Program, memory: int) -> None:
        self.program, self._memory = program, memory
        arrays = (Struct.like(Progress), 1), (_HALF, _FIRST_ROOM), (INT, _FIRST_ROOM), (program.spot, 2)
        self._desk: Any = Desk(*(program.array(*array) for array in arrays))
        self._progress = self._desk.progress[0]
        shape = program.spot.places["state"][1]
        self._table: Any = Listed([], [], {})
        self._readable: Sequence[int] = ()  # the marks of numbers, for Python; they cannot grow while this is held
        if program.engine == "compiled":
            is_a_number = isinstance(shape, Scalar) and shape.kind == "int" and shape.size <= INT.size
            self._table = Numbers(program.array(_HALF, _FIRST_ROOM)) if is_a_number else self._hashed()

    @property
    def nodes(self) -> int:
        return int(self._progress.nodes)

    def _hashed(self) -> Hashed:
        array, self._progress.count = self.program.array, 0
        return Hashed(array(_HALF, _FIRST_ROOM), array(self.program.spot, _FIRST_ROOM), array(_HALF, 2 * _FIRST_ROOM))

    def known(self, part: Any) -> int | None:
        """A value that can be read at once."""
        marks = self._readable
        return marks[part] - 1 if type(part) is int and 0 <= part < len(marks) and marks[part] > 0 else None

    def value(self, walk: Walk, limits: Limits) -> int:
        """Of the part that the walk is at. After an exception the valuer is of no more use."""
        self.program.admit(walk)
        self._readable = ()
        self._desk.probe[1].state, progress = walk.state, self._progress
        root = self._enter()
        amounts = slices(100_000 if self.program.engine == "compiled" else 200, lambda: progress.nodes)
        while progress.height:
            stop = min(progress.nodes + next(amounts), limits.budget or 1 << 62)
            with self.program.watching(lambda: walk.placed(self._part(self._desk.stack[progress.height - 1]))):
                status = self.program.run(_descend, self._table, self._desk, stop)
            if status == _LOOP:
                raise self._loop(walk)
            if status == _PAUSED:
                limits.check(f"working out Grundy values: {progress.nodes:,} nodes", progress.nodes)
            elif status != _DONE and not self._made_room(status):
                root = self._enter()
        if isinstance(self._table, Numbers):
            marks: Any = self._table.marks
            self._readable = memoryview(marks.numbers())
        return int(self._table.marks[root] - 1)

    def _enter(self) -> int:
        while status := self.program.run_once(_entered, self._table, self._desk):
            self._made_room(status)
        return int(self._desk.stack[0])

    def _part(self, index: int) -> Any:
        return self._table.part(index)

    def _made_room(self, status: int) -> bool:
        """False if the work has to start again, since the parts are not all small natural numbers."""
        desk, table, number = self._desk, self._table, self._progress.met
        if status == _STRAY and not 0 <= number < min(self._memory // 16, _MOST_ROOM):
            self._table = self._hashed()
            return False
        if status == _STRAY:
            table.marks.grow(max(number + 1, 2 * len(table.marks)))
        elif status == _FULL:
            room = 2 * len(table.marks)
            self._afford(room * (self.program.spot.size + 12), room // 2)
            table.marks.grow(room)
            table.spots.grow(room)
            self._table = table._replace(slots=self.program.array(_HALF, 2 * room).scattered())
            self.program.run(_rehash, self._table, self._progress.count)
        else:
            array = desk.stack if status == _TOO_DEEP else desk.seen
            self._afford(16 * len(array), len(array))
            array.grow(max(4 * len(array), len(table.marks) if status == _TOO_DEEP else 0))
        return True

    def _afford(self, size: int, positions: int) -> None:
        if size > self._memory or positions >= _MOST_ROOM:
            raise Exhausted(out_of_memory(positions, size))

    def _loop(self, walk: Walk) -> RulesError:
        """The open parts on the stack are the way to where the search is."""
        way = dict.fromkeys(
            index
            for index in (self._desk.stack[at] for at in reversed(range(self._progress.height)))
            if self._table.marks[index] < 0
        )
        ring = [*reversed(list(way)[: list(way).index(self._progress.met) + 1]), self._progress.met]
        names = [
            clipped(repr(walk.rules.written(self._part(index))))
            for index in (ring if len(ring) < 9 else [*ring[:4], *ring[-4:]])
        ]
        if len(ring) >= 9:
            names.insert(4, "...")
        return RulesError(
            f"The options of {walk.rules.name} loop: {' -> '.join(names)}. An impartial game has to end. Rules with "
            "`moves` and `play` may loop."
        )
