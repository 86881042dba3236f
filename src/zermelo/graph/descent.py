"""The kernel that solves a game with no loops depth first, and keeps each position's value but none of its moves.

Threads start from one position, take its moves in different orders, and share the table. A position's value is
worked out from its children in the rules' order, so it is the same whichever thread gets there.
"""

from typing import Any, NamedTuple

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import bits_of, float_of, forget, real, release, version, words
from zermelo.compiler.marks import kernel
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.graph.codebook import Codebook, pack, pack_anew, width_of
from zermelo.graph.key_table import LEAST_HEAD, Slots, add, code_of, find, prepare
from zermelo.graph.rounding import HUGE, mean_below, sum_below
from zermelo.model.rules import BOTH, DICE, OVER

DONE, PAUSED, CROWDED, UNSEEN, CRAMPED, FULL, REPEATED, MET_CHANCE, MET_TOGETHER, TOO_FAR = range(10)
NO_CODE = -1
SHORT_BITS = 15  # of a value that shares the head with its distance
_SHORT_DISTANCE = (1 << 16) - 2


class Form:
    """What a record holds before its key. To the compiler it is a constant."""

    def __init__(self, words: int) -> None:
        self.words = words

    def __reduce__(self) -> str:
        return next(name for name, form in globals().items() if form is self)


SHORT = Form(1)  # the distance and the value
LONG = Form(3)  # the distance, then the value
TALLIED = Form(5)  # as LONG, with the distance if both players hurry; then those if player 0 does, and player 1
BOUNDS = Form(5)  # the log of the work that it took, then lower bounds on the value and on minus the value


class Control:
    depth: int
    nodes: int
    stored: int
    deciding: int
    rivalled: int  # positions where player 1 decides
    moves: int
    salt: int


class Frame:
    own: int  # among the nodes
    turn: int
    first: int
    count: int
    next: int
    left: int
    began: int


class Node:
    code: int
    weight: int
    reward: int
    value: int  # or the bits of the lower bound
    distance: int  # or those of the lower bound on minus the value
    first_hurries: int
    second_hurries: int


class Halt:
    version: int


class Path(NamedTuple):
    """One thread's memory. Frame 0 has the first position as its only child."""

    control: Array[Control]
    frames: Array[Frame]
    nodes: Array[Node]
    spots: Array[Spot]
    keys: Ints
    halt: Array[Halt]  # shared: set to make every thread pause


@kernel
def descend(
    rules: KernelRules, form: Form, path: Path, book: Codebook, slots: Slots, stop: int, room: int, shared: int
) -> int:
    control = path.control[0]
    while control.nodes < stop and not (shared and version(path.halt[0])):
        frame = path.frames[control.depth]
        if control.stored >= room:
            return CROWDED
        if frame.left:
            if status := _visit(rules, form, path, book, slots, frame, shared):
                return status
        elif control.depth == 0:
            return DONE
        elif not _close(rules, form, path, book, slots, frame, shared):
            return TOO_FAR
    return PAUSED


@kernel
def _visit(rules: KernelRules, form: Form, path: Path, book: Codebook, slots: Slots, frame: Frame, shared: int) -> int:
    """Read the children from the table, up to one that is not there, and open that."""
    while frame.left:
        index = frame.first + frame.next
        node = path.nodes[index]
        if node.code == NO_CODE:
            if not pack_anew(book, path.keys, index * book.room, words(path.spots[index]), not shared):
                return UNSEEN if shared else FULL
            node.code = code_of(path.keys, index * book.room, width_of(book))
            if width_of(book) > slots.width:
                return CROWDED
        start = find(slots, path.keys, index * book.room, node.code)
        if start < 0:
            return _open(rules, form, path, book, slots, index, frame.first + frame.count)
        _read(form, slots.cells, start, node)
        _pass_on(frame)
    return 0


@kernel
def _pass_on(frame: Frame) -> None:
    frame.next = frame.next + 1 if frame.next + 1 < frame.count else 0
    frame.left -= 1


@kernel
def _open(rules: KernelRules, form: Form, path: Path, book: Codebook, slots: Slots, own: int, first: int) -> int:
    control, spot = path.control[0], path.spots[own]
    depth = control.depth + 1
    if depth == len(path.frames) or first + rules.most_moves > len(path.nodes):
        return CRAMPED
    # Brent's check: compare with one earlier position on the path, which moves up at each power of two.
    if depth > 2 and words(spot) == words(path.spots[path.frames[1 << (depth - 1).bit_length() - 1].own]):
        return REPEATED

    forget()
    state, banked, count, turn = spot.state, rules.banked(spot)[0], 0, OVER
    for move in list(rules.moves(state)):
        assert count < rules.most_moves, "too many moves"
        if turn == OVER:
            turn = rules.turn(state)
            unit = rules.odds_unit(state) if rules.weighted and turn == DICE else 1
        weight = rules.weight_in(state, move, unit) if rules.weighted and turn == DICE else 1
        if weight:
            node, child = path.nodes[first + count], path.spots[first + count]
            child.state = rules.play(state, move)
            node.weight, node.reward = weight, rules.banked(child)[0] - banked
            _pack_child(path, book, slots, own, first + count)
            count += 1
    assert count or turn == OVER, "weights that are all 0"

    if turn == BOTH or (turn == DICE and form is not BOUNDS):
        return MET_TOGETHER if turn == BOTH else MET_CHANCE
    for index in range(first, first + count):
        prepare(slots, path.nodes[index].code)
    if turn == OVER:
        path.nodes[own].value = rules.score(state) - banked

    frame = path.frames[depth]
    frame.own, frame.turn, frame.first, frame.count, frame.left = own, turn, first, count, count
    frame.next = (path.nodes[own].code * control.salt & 0x7FFFFFFF) * count >> 31
    frame.began = control.nodes
    control.nodes += 1
    control.depth = depth
    return 0


@kernel
def _pack_child(path: Path, book: Codebook, slots: Slots, parent: int, index: int) -> None:
    at, node = index * book.room, path.nodes[index]
    for part in range(slots.width):
        path.keys[at + part] = path.keys[parent * book.room + part]
    node.code = NO_CODE
    if pack(book, path.keys, at, words(path.spots[parent]), words(path.spots[index]), False):
        node.code = code_of(path.keys, at, slots.width)


@kernel
def _close(rules: KernelRules, form: Form, path: Path, book: Codebook, slots: Slots, frame: Frame, shared: int) -> bool:
    """False if the distance does not fit the form."""
    control, node = path.control[0], path.nodes[frame.own]
    if form is BOUNDS:
        _bound(path, frame, node)
    else:
        _choose(rules, form, path, frame, node)
    if form is SHORT and node.distance >= _SHORT_DISTANCE:
        return False
    start = add(slots, path.keys, frame.own * book.room, node.code, shared)
    if start < 0:
        _write(form, slots.cells, ~start, node, (control.nodes - frame.began).bit_length())
        control.stored += 1
        control.moves += frame.count
        control.deciding += frame.turn >= 0
        control.rivalled += frame.turn > 0
    control.depth -= 1
    _pass_on(path.frames[control.depth])
    return True


@kernel
def _choose(rules: KernelRules, form: Form, path: Path, frame: Frame, node: Node) -> None:
    sign, best = 1 - 2 * frame.turn, -(1 << 62)
    soonest, latest, if_first, if_second = -1, -1, -1, -1  # distances, among the best moves
    for index in range(frame.first, frame.first + frame.count):
        child = path.nodes[index]
        worth = sign * (child.value + child.reward)
        if worth > best:
            best, soonest, latest = worth, child.distance, child.distance
            if_first, if_second = child.first_hurries, child.second_hurries
        elif worth == best:
            soonest, latest = min(soonest, child.distance), max(latest, child.distance)
            if form is TALLIED:
                if_first = sign * min(sign * if_first, sign * child.first_hurries)
                if_second = sign * max(sign * if_second, sign * child.second_hurries)
    if frame.count:
        node.value = sign * best
        assert -(1 << 61) < best < 1 << 61, "a very large score"
    node.distance = 1 + (latest if best < 0 and rules.players > 1 and form is not TALLIED else soonest)
    node.first_hurries, node.second_hurries = 1 + if_first, 1 + if_second


@kernel
def _bound(path: Path, frame: Frame, node: Node) -> None:
    if frame.count:
        node.value, node.distance = bits_of(_floor(path, frame, 0)), bits_of(_floor(path, frame, 1))
        return
    score = real(node.value)
    doubt = 0.0 if abs(node.value) < 1 << 53 else abs(score) * 1e-15
    node.value, node.distance = bits_of(score - doubt), bits_of(-score - doubt)


@kernel
def _floor(path: Path, frame: Frame, side: int) -> float:
    least, most, total, mass = HUGE, -HUGE, 0.0, 0.0
    for index in range(frame.first, frame.first + frame.count):
        child = path.nodes[index]
        floor = sum_below(float_of(child.distance if side else child.value), real((1 - 2 * side) * child.reward))
        weight = real(child.weight)
        least, most, total, mass = min(least, floor), max(most, floor), total + weight * floor, mass + weight
    if frame.turn == DICE:
        return mean_below(total, mass, least, most, frame.count)
    return most if frame.turn == side else least


@kernel
def _write(form: Form, cells: Any, start: int, node: Node, work: int) -> None:
    if form is SHORT:
        release(cells, start, LEAST_HEAD + (node.distance << SHORT_BITS) + node.value + (1 << SHORT_BITS - 1))
        return
    _write_word(cells, start + 1, node.value)
    if form is BOUNDS:
        _write_word(cells, start + 3, node.distance)
    if form is TALLIED:
        cells[start + 3], cells[start + 4] = node.first_hurries, node.second_hurries
    release(cells, start, LEAST_HEAD + (work if form is BOUNDS else node.distance))


@kernel
def _read(form: Form, cells: Any, start: int, node: Node) -> None:
    head = cells[start] - LEAST_HEAD
    if form is SHORT:
        node.value, node.distance = (head & (1 << SHORT_BITS) - 1) - (1 << SHORT_BITS - 1), head >> SHORT_BITS
        return
    node.value = _read_word(cells, start + 1)
    node.distance = _read_word(cells, start + 3) if form is BOUNDS else head
    if form is TALLIED:
        node.first_hurries, node.second_hurries = cells[start + 3], cells[start + 4]


@kernel
def _write_word(cells: Any, at: int, word: int) -> None:
    cells[at], cells[at + 1] = word << 32 >> 32, word >> 32


@kernel
def _read_word(cells: Any, at: int) -> Any:
    return cells[at] & 0xFFFFFFFF | cells[at + 1] << 32
