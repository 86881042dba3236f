"""The kernel that lists positions.

Each thread plays the moves of some positions in a lane of its own, and looks the results up. Then one thread numbers
those that were new, lane by lane, so the numbers are the same however many threads there are.
"""

from typing import NamedTuple

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import forget, words
from zermelo.compiler.marks import kernel
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.graph.codebook import Codebook, pack, pack_anew, width_of
from zermelo.graph.key_table import LEAST_HEAD, Slots, add, code_of, find, prepare
from zermelo.graph.positions import Edges
from zermelo.model.rules import BOTH, DICE, OVER

_FINE, _CROWDED, CRAMPED, FULL = range(4)
_UNSEEN = -1  # in place of the code of a state that could not be packed yet
_AHEAD = 24  # records that are fetched before they are needed
_TOGETHER = 400  # children that are looked up at a time, so that their waits for memory overlap
ALONE = 256  # positions in a batch for one thread
FILL_ONLY = -1  # in place of the position to go on to


class Counts:
    done: int
    count: int
    ends: int
    dropped: int  # the positions that have left the queue
    room: int  # in the table


class Lists(NamedTuple):
    control: Array[Counts]
    queue: Array[Spot]
    payoffs: Ints
    rewards: Ints


class Batch:
    start: int
    stop: int
    reached: int
    moves: int
    strangers: int
    staged: int  # the strangers, and after them the children that are still to be looked up
    ends: int


class Lane(NamedTuple):
    batch: Array[Batch]
    spots: Array[Spot]  # the strangers: states that were not in the table
    keys: Ints  # the parent's, then the strangers'
    codes: Ints
    targets: Ints  # a position, or the inverse of a stranger's index
    weights: Ints
    rewards: Ints
    payoffs: Ints
    enough: int  # moves


@kernel
def advance(
    rules: KernelRules, lists: Lists, edges: Edges, book: Codebook, slots: Slots, lane: Lane, until: int
) -> int:
    """Fill the lane if it is empty. Unless `until` is `FILL_ONLY`, also merge it, and go on up to that position."""
    control, batch = lists.control[0], lane.batch[0]
    while True:
        while _has_more(lane):
            _expand(rules, lists, edges, book, slots, lane)
            if batch.staged - batch.strangers >= _TOGETHER or not _has_more(lane):
                _look_up(book, slots, lane)
        if until == FILL_ONLY:
            return _FINE
        batch.stop = batch.reached
        if status := _merge(lists, edges, book, slots, lane):
            return status
        batch.start, batch.moves, batch.strangers, batch.staged, batch.ends = control.done, 0, 0, 0, 0
        batch.stop = min(until, control.count, control.done + ALONE)
        if batch.stop <= batch.start:
            return _FINE


@kernel
def _has_more(lane: Lane) -> bool:
    batch = lane.batch[0]
    return batch.reached < batch.stop and batch.moves + batch.ends < lane.enough


@kernel
def _expand(rules: KernelRules, lists: Lists, edges: Edges, book: Codebook, slots: Slots, lane: Lane) -> None:
    forget()
    batch = lane.batch[0]
    position = batch.reached
    spot = lists.queue[position - lists.control[0].dropped]
    state, banked, count, turn = spot.state, rules.banked(spot), 0, OVER
    pack_anew(book, lane.keys, 0, words(spot), False)
    for move in list(rules.moves(state)):
        assert count < rules.most_moves, "too many moves"
        if turn == OVER:
            turn = rules.turn(state)
            unit = rules.odds_unit(state) if rules.weighted and turn == DICE else 1
        weight = rules.weight_in(state, move, unit) if rules.weighted and turn == DICE else 1
        if weight:
            child = lane.spots[batch.staged + count]
            child.state = rules.play(state, move)
            _pack_child(book, slots, lane, spot, batch.staged + count)
            if rules.weighted:
                lane.weights[batch.moves + count] = weight
            if rules.tallied:
                for player, won in enumerate(rules.banked(child)):
                    lane.rewards[(batch.moves + count) * len(banked) + player] = won - banked[player]
            count += 1
    assert count or turn == OVER, "weights that are all 0"
    if turn == OVER:
        for player, paid in enumerate((rules.score(state),) if rules.scored else rules.payoffs(state)):
            lane.payoffs[batch.ends] = paid - banked[player]
            batch.ends += 1
    edges.turns[position], edges.first[position + 1] = turn, count
    if turn == BOTH:
        edges.details[position] = rules.width(state)
    batch.reached, batch.moves, batch.staged = position + 1, batch.moves + count, batch.staged + count


@kernel
def _pack_child(book: Codebook, slots: Slots, lane: Lane, parent: Spot, index: int) -> None:
    at = (index + 1) * book.room
    for part in range(slots.width):
        lane.keys[at + part] = lane.keys[part]
    lane.codes[index] = _UNSEEN
    if pack(book, lane.keys, at, words(parent), words(lane.spots[index]), False):
        lane.codes[index] = code_of(lane.keys, at, slots.width)


@kernel
def _look_up(book: Codebook, slots: Slots, lane: Lane) -> None:
    """Of the staged children, keep only the strangers."""
    batch = lane.batch[0]
    first, kept, move = batch.strangers, batch.strangers, batch.moves - batch.staged
    for index in range(first - _AHEAD, batch.staged):
        if index + _AHEAD < batch.staged:
            prepare(slots, lane.codes[index + _AHEAD])
        if index < first:
            continue
        at, code = (index + 1) * book.room, lane.codes[index]
        start = -1 if code == _UNSEEN else find(slots, lane.keys, at, code)
        lane.targets[move + index] = ~kept if start < 0 else slots.cells[start] - LEAST_HEAD
        if start < 0:
            lane.spots[kept], lane.codes[kept] = lane.spots[index], code
            for part in range(slots.width):
                lane.keys[(kept + 1) * book.room + part] = lane.keys[at + part]
            kept += 1
    batch.strangers = batch.staged = kept


@kernel
def _merge(lists: Lists, edges: Edges, book: Codebook, slots: Slots, lane: Lane) -> int:
    """It changes nothing but the codebook unless there is room for all of the lane."""
    control, batch = lists.control[0], lane.batch[0]
    for index in range(batch.strangers):
        if lane.codes[index] == _UNSEEN:
            if not pack_anew(book, lane.keys, (index + 1) * book.room, words(lane.spots[index]), True):
                return FULL
            lane.codes[index] = code_of(lane.keys, (index + 1) * book.room, width_of(book))
    most, edge = control.count + batch.strangers, edges.first[batch.start]
    if most > len(edges.turns) or edge + batch.moves > len(edges.targets) or most - control.dropped > len(lists.queue):
        return CRAMPED
    if width_of(book) > slots.width or most > control.room:
        return _CROWDED

    _number_strangers(lists, book, slots, lane)
    for move in range(batch.moves):
        target = lane.targets[move]
        edges.targets[edge + move] = lane.codes[~target] if target < 0 else target
    _append(edges.weights, edge, lane.weights, batch.moves)
    columns = len(lists.rewards) // len(edges.targets)
    _append(lists.rewards, edge * columns, lane.rewards, batch.moves * columns)
    _append(lists.payoffs, control.ends, lane.payoffs, batch.ends)
    for position in range(batch.start, batch.reached):
        edges.first[position + 1] += edges.first[position]
    control.done, control.ends = batch.reached, control.ends + batch.ends
    return _FINE


@kernel
def _number_strangers(lists: Lists, book: Codebook, slots: Slots, lane: Lane) -> None:
    """Each one's position takes the place of its code."""
    control, count = lists.control[0], lane.batch[0].strangers
    for index in range(count):
        if index + _AHEAD < count:
            prepare(slots, lane.codes[index + _AHEAD])
        start = add(slots, lane.keys, (index + 1) * book.room, lane.codes[index], False)
        if start < 0:
            start = ~start
            slots.cells[start] = control.count + LEAST_HEAD
            lists.queue[control.count - control.dropped] = lane.spots[index]
            control.count += 1
        lane.codes[index] = slots.cells[start] - LEAST_HEAD


@kernel
def _append(whole: Ints, at: int, part: Ints, count: int) -> None:
    for index in range(count if len(whole) else 0):
        whole[at + index] = part[index]
