"""Drives the kernel of Grundy values: limits, and room for the parts."""

from collections.abc import Sequence
from typing import Any

from zermelo.compiler.shapes import INT, Scalar, Struct
from zermelo.engine.pacing import slices
from zermelo.engine.program import Program
from zermelo.graph import mex
from zermelo.graph.mex import Desk, Hashed, Listed, Numbers, Progress
from zermelo.model.errors import RulesError
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.numbers import clipped
from zermelo.model.walk import Walk

_HALF = Scalar("int", 4)
_FIRST_ROOM = 1 << 12
_MOST_ROOM = 1 << 30


class Valuer:
    """The values of one game's parts, which are kept from one question to the next."""

    def __init__(self, program: Program, memory: int) -> None:
        self.program, self._memory = program, memory
        self._desk: Any = Desk(
            progress=program.array(Struct.like(Progress), 1),
            stack=program.array(_HALF, _FIRST_ROOM),
            seen=program.array(INT, _FIRST_ROOM),
            probe=program.array(program.spot, 2),
        )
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
        self._progress.count = 0
        array = self.program.array
        return Hashed(array(_HALF, _FIRST_ROOM), array(self.program.spot, _FIRST_ROOM), array(_HALF, 2 * _FIRST_ROOM))

    def known(self, part: Any) -> int | None:
        """A value that can be read at once."""
        marks = self._readable
        return marks[part] - 1 if type(part) is int and 0 <= part < len(marks) and marks[part] > 0 else None

    def value(self, walk: Walk, limits: Limits) -> int:
        """Of the part that the walk is at. After an exception the valuer is of no more use."""
        self.program.admit(walk)
        self._readable = ()
        self._desk.probe[1].state = walk.state
        root = self._enter()

        progress = self._progress
        amounts = slices(100_000 if self.program.engine == "compiled" else 200, lambda: progress.nodes)
        while progress.height:
            stop = min(progress.nodes + next(amounts), limits.budget or 1 << 62)
            with self.program.watching(lambda: walk.placed(self._part_on_top())):
                status = self.program.run(mex.descend, self._table, self._desk, stop)
            if status == mex.LOOP:
                raise self._loop(walk)
            if status == mex.PAUSED:
                limits.check(f"working out Grundy values: {progress.nodes:,} nodes", progress.nodes)
            elif status != mex.DONE and not self._made_room(status):
                root = self._enter()

        if isinstance(self._table, Numbers):
            marks: Any = self._table.marks
            self._readable = memoryview(marks.numbers())
        return int(self._table.marks[root] - 1)

    def _enter(self) -> int:
        while status := self.program.run_once(mex.entered, self._table, self._desk):
            self._made_room(status)
        return int(self._desk.stack[0])

    def _part_on_top(self) -> Any:
        return self._table.part(self._desk.stack[self._progress.height - 1])

    def _made_room(self, status: int) -> bool:
        """False if the work has to start again, since the parts are not all small natural numbers."""
        desk, table, number = self._desk, self._table, self._progress.met
        if status == mex.STRAY and not 0 <= number < min(self._memory // 16, _MOST_ROOM):
            self._table = self._hashed()
            return False
        if status == mex.STRAY:
            table.marks.grow(max(number + 1, 2 * len(table.marks)))
        elif status == mex.FULL:
            room = 2 * len(table.marks)
            self._afford(room * (self.program.spot.size + 12), room // 2)
            table.marks.grow(room)
            table.spots.grow(room)
            self._table = table._replace(slots=self.program.array(_HALF, 2 * room).scattered())
            self.program.run(mex.rehash, self._table, self._progress.count)
        else:
            array = desk.stack if status == mex.TOO_DEEP else desk.seen
            self._afford(16 * len(array), len(array))
            array.grow(max(4 * len(array), len(table.marks) if status == mex.TOO_DEEP else 0))
        return True

    def _afford(self, size: int, positions: int) -> None:
        if size > self._memory or positions >= _MOST_ROOM:
            raise Exhausted(out_of_memory(positions, size))

    def _ring(self) -> list[int]:
        """The loop that was met, from a part back to itself. The open parts on the stack are the way to its end."""
        met = self._progress.met
        downward = (self._desk.stack[at] for at in reversed(range(self._progress.height)))
        way_back = list(dict.fromkeys(index for index in downward if self._table.marks[index] < 0))
        return [*reversed(way_back[: way_back.index(met) + 1]), met]

    def _loop(self, walk: Walk) -> RulesError:
        def named(indices: list[int]) -> list[str]:
            return [clipped(repr(walk.rules.written(self._table.part(index)))) for index in indices]

        ring = self._ring()
        names = named(ring) if len(ring) < 9 else [*named(ring[:4]), "...", *named(ring[-4:])]
        return RulesError(
            f"The options of {walk.rules.name} loop: {' -> '.join(names)}. An impartial game has to end. Rules with "
            "`moves` and `play` may loop."
        )
