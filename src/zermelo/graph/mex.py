"""The kernel that works out Grundy values, depth first.

A part's is the least that none of its options has, and a sum's is the XOR of its parts'.

A part's mark is 0 until it is opened, and then minus the number of times that its options have been gone through. Each
time, twice as many of those that are still unknown go on the stack. At last the mark is 1 more than its value.
"""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget, words
from zermelo.compiler.marks import kernel
from zermelo.engine.hashing import mixed
from zermelo.engine.kernel_rules import KernelRules, Spot

DONE, PAUSED, FULL, TOO_DEEP, TOO_WIDE, STRAY, LOOP = range(7)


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
        return -STRAY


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
                return -FULL
            self.spots[progress.count] = desk.probe[0]
            progress.count += 1
            self.slots[slot] = progress.count
        return self.slots[slot] - 1


class Listed(NamedTuple):
    """For interpreted rules, whose parts can be the keys of a dict."""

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
def descend(rules: KernelRules, table: Any, desk: Desk, stop: int) -> int:
    progress = desk.progress[0]
    while progress.height:
        index = desk.stack[progress.height - 1]
        if table.marks[index] > 0:
            progress.height -= 1
        elif progress.nodes >= stop:
            return PAUSED
        elif status := _gone_through(rules, table, desk, index):
            return status
    return DONE


@kernel
def _gone_through(rules: KernelRules, table: Any, desk: Desk, index: int) -> int:
    """Value a part, or else put some of its unknown options on the stack."""
    progress, marks = desk.progress[0], table.marks
    forget()
    marks[index] = max(marks[index] - 1, -30)
    progress.stamp += 1
    stamp, height, nodes = progress.stamp, progress.height, progress.nodes + 1
    highest = height + (1 << -marks[index] - 1)

    state = table.part(index)
    total = 0  # the XOR of the option's parts so far
    for piece in rules.moves(state):
        nodes += 1
        if piece.ends != 2:
            child = table.place(desk, rules.play(state, piece))
            if child < 0:
                return int(-child)
            if marks[child] < 0:
                progress.met = child
                return LOOP
            if marks[child] == 0:
                if height == len(desk.stack):
                    return TOO_DEEP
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
            return TOO_WIDE
    marks[index] = value + 1
    return 0


@kernel
def entered(rules: KernelRules, table: Any, desk: Desk) -> int:
    """Put the probe's part on the empty stack."""
    index = table.place(desk, desk.probe[1].state)
    desk.stack[0], desk.progress[0].height = index, int(index >= 0)
    return int(max(-index, 0))


@kernel
def rehash(rules: KernelRules, table: Hashed, count: int) -> None:
    for index in range(count):
        table.slots[table.slot(table.spots[index])] = index + 1
