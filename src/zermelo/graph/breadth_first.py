"""Lists positions with compiled rules, on every thread.

Each thread plays the moves of some positions in a lane of its own, and looks the results up. Then one thread numbers
those that were new, lane by lane, so the numbers are the same however many threads there are.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from zermelo.compiler.arrays import Array, Ints
from zermelo.compiler.builtins.intrinsics import forget, words
from zermelo.compiler.marks import kernel
from zermelo.compiler.memory import Buffer, zeros
from zermelo.compiler.shapes import WORD, Struct
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled
from zermelo.graph.codebook import Codebook, pack, pack_anew, width_of
from zermelo.graph.key_table import LEAST_HEAD, KeyTable, Slots, add, code_of, find, prepare
from zermelo.graph.positions import Edges, Finders, Graph, Rewards
from zermelo.graph.spelling import Spelling
from zermelo.graph.states import PackedStates
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.outcomes import Proof
from zermelo.model.rules import BOTH, DICE, MAX_MOVES, OVER, Walk

_FINE, _CROWDED, _FULL = range(3)
_UNSEEN = -1  # in place of the code of a state that could not be packed yet
_AHEAD = 24  # records that are fetched before they are needed
_TOGETHER = 400  # children that are looked up at a time, so that their waits for memory overlap
_ALONE, _WORTH_SHARING = 256, 1000  # positions: in a batch for one thread, and for each of several
_MANY_WEIGHTS = 1 << 24  # from here on, small ones are worth a narrower copy
_LANE_BYTES = 8 << 20


class _Counts:
    done: int
    count: int
    ends: int
    dropped: int  # the positions that have left the queue
    room: int  # in the table


class _Lists(NamedTuple):
    control: Array[_Counts]
    queue: Array[Spot]
    payoffs: Ints
    rewards: Ints


class _Batch:
    start: int
    stop: int
    reached: int
    moves: int
    strangers: int
    staged: int  # the strangers, and after them the children that are still to be looked up
    ends: int


class _Lane(NamedTuple):
    batch: Array[_Batch]
    spots: Array[Spot]  # the strangers: states that were not in the table
    keys: Ints  # the parent's, then the strangers'
    codes: Ints
    targets: Ints  # a position, or the inverse of a stranger's index
    weights: Ints
    rewards: Ints
    payoffs: Ints
    enough: int  # moves


@kernel
def _advance(
    rules: KernelRules, lists: _Lists, edges: Edges, book: Codebook, slots: Slots, lane: _Lane, until: int
) -> int:
    """Fill the lane if it is empty. With `until` from 0 up, also merge it, and go on up to that position."""
    control, batch = lists.control[0], lane.batch[0]
    while True:
        while _has_more(lane):
            _expand(rules, lists, edges, book, slots, lane)
            if batch.staged - batch.strangers >= _TOGETHER or not _has_more(lane):
                _look_up(book, slots, lane)
        if until < 0:
            return _FINE
        batch.stop = batch.reached
        if status := _merge(lists, edges, book, slots, lane):
            return status
        batch.start, batch.moves, batch.strangers, batch.staged, batch.ends = control.done, 0, 0, 0, 0
        batch.stop = min(until, control.count, control.done + _ALONE)
        if batch.stop <= batch.start:
            return _FINE


@kernel
def _has_more(lane: _Lane) -> bool:
    batch = lane.batch[0]
    return batch.reached < batch.stop and batch.moves + batch.ends < lane.enough


@kernel
def _expand(rules: KernelRules, lists: _Lists, edges: Edges, book: Codebook, slots: Slots, lane: _Lane) -> None:
    forget()
    batch = lane.batch[0]
    position = batch.reached
    spot = lists.queue[position - lists.control[0].dropped]
    state, banked, count, turn = spot.state, rules.banked(spot), 0, OVER
    pack_anew(book, lane.keys, 0, words(spot), False)
    for move in list(rules.moves(state)):
        assert count < MAX_MOVES, "too many moves"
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
def _pack_child(book: Codebook, slots: Slots, lane: _Lane, parent: Spot, index: int) -> None:
    at = (index + 1) * book.room
    for part in range(slots.width):
        lane.keys[at + part] = lane.keys[part]
    lane.codes[index] = _UNSEEN
    if pack(book, lane.keys, at, words(parent), words(lane.spots[index]), False):
        lane.codes[index] = code_of(lane.keys, at, slots.width)


@kernel
def _look_up(book: Codebook, slots: Slots, lane: _Lane) -> None:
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
def _merge(lists: _Lists, edges: Edges, book: Codebook, slots: Slots, lane: _Lane) -> int:
    """It changes nothing but the codebook unless there is room for all of the lane."""
    control, batch = lists.control[0], lane.batch[0]
    for index in range(batch.strangers):
        if lane.codes[index] == _UNSEEN:
            if not pack_anew(book, lane.keys, (index + 1) * book.room, words(lane.spots[index]), True):
                return _FULL
            lane.codes[index] = code_of(lane.keys, (index + 1) * book.room, width_of(book))
    most, edge = control.count + batch.strangers, edges.first[batch.start]
    if most > len(edges.turns) or edge + batch.moves > len(edges.targets) or most - control.dropped > len(lists.queue):
        return _FULL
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
def _number_strangers(lists: _Lists, book: Codebook, slots: Slots, lane: _Lane) -> None:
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


class BreadthFirst:
    """The arrays are as large as the memory limit allows from the start; a page costs nothing until it is touched."""

    def __init__(self, program: Compiled, walk: Walk, limits: Limits, reserve: int) -> None:
        """`reserve` is the bytes a position that solving the list will take."""
        self._program, self._walk, self._limits, rules = program, walk, limits, program.rules
        self._paid, value = 1 if rules.scored else rules.players, program.layout.value_size
        detail = 4 * rules.simultaneous
        offset = 4 if limits.memory < 8 << 30 else WORD
        self._per_position = 1 + detail + offset + reserve
        self._per_edge = 4 + 4 * rules.weighted + self._paid * value * rules.tallied

        most = min(limits.memory // (self._per_position + 8), (1 << 31) - 4)
        most_edges = limits.memory // self._per_edge
        sizes = (
            (1, most),
            (4, most * rules.simultaneous),
            (offset, most + 1),
            (4, most_edges),
            (4, most_edges * rules.weighted),
        )
        self._edges = Edges(*(zeros(size, count) for size, count in sizes))
        self._queue: Buffer = program.array(program.spot, limits.memory // program.spot.size)
        amounts = (zeros(value, count * self._paid) for count in (most, most_edges * rules.tallied))
        self._lists = _Lists(program.array(Struct.like(_Counts), 1), cast(Any, self._queue), *amounts)
        self._counts, self._table, self._lanes = self._lists.control[0], KeyTable(own=1), list[_Lane]()

        self._queue[0].state = walk.state
        self._book = Codebook.of(self._queue.data[: WORD * program.spot.key_words], limits.memory)
        self._table.add_origin()
        self._counts.count, self._counts.room = 1, self._table.room

    def finished(self, proof: Proof, gives_way: Callable[[int], bool]) -> Graph | None:
        limits, counts, before = self._limits, self._counts, proof.nodes
        pace = slices(500, lambda: counts.done)
        with ThreadPoolExecutor(limits.threads) as pool:
            while counts.done < counts.count:
                limits.check(f"listing positions: {counts.count:,}", proof.nodes)
                self._keep_to_the_limit()
                until = counts.done + min(next(pace), 1 + limits.memory // 4096)
                if limits.budget:
                    until = min(until, limits.budget - before)
                self._work(pool, until)
                proof.nodes, proof.positions = before + counts.done, counts.count
                if gives_way(int(self._edges.first[counts.done])):
                    return None
        return self._graph()

    def _work(self, pool: ThreadPoolExecutor, until: int) -> None:
        counts, edges = self._counts, self._edges
        waiting = min(until, counts.count) - counts.done
        threads = min(self._limits.threads, waiting // _WORTH_SHARING)
        if threads < 2:
            self._merged(self._lane(0, counts.done, min(waiting, _ALONE)), until)
            return
        recent = min(counts.done, 10_000)
        moves = 1 + int(edges.first[counts.done] - edges.first[counts.done - recent]) / max(recent, 1)
        share = max(1, min(waiting // threads, int(0.6 * self._lanes[0].enough / moves)))
        lanes = [self._lane(number, counts.done + number * share, share) for number in range(threads)]
        helpers = [pool.submit(self._run, lane, -1) for lane in lanes[1:]]
        self._run(lanes[0], -1)
        for helper in helpers:
            helper.result()
        for lane in lanes:
            if lane.batch[0].start == counts.done:  # or else the lane before it filled up early
                self._merged(lane, 0)

    def _lane(self, number: int, start: int, count: int) -> _Lane:
        program, rules = self._program, self._program.rules
        if number == len(self._lanes):
            enough = max(100, min(_LANE_BYTES, self._limits.memory // 32 // self._limits.threads) // program.spot.size)
            most, value = enough + MAX_MOVES + 1, program.layout.value_size
            spots, keys = program.array(program.spot, most), zeros(4, most * self._book.room)
            numbers = zeros(4, most), zeros(4, most), zeros(4, most * rules.weighted)
            amounts = zeros(value, most * self._paid * rules.tallied), zeros(value, enough + self._paid)
            self._lanes.append(_Lane(program.array(Struct.like(_Batch), 1), spots, keys, *numbers, *amounts, enough))
        batch = self._lanes[number].batch[0]
        batch.start, batch.reached, batch.stop = start, start, start + count
        batch.moves = batch.strangers = batch.staged = batch.ends = 0
        return self._lanes[number]

    def _run(self, lane: _Lane, until: int) -> int:
        with self._program.watching(lambda: self._way_to(lane.batch[0].reached)):
            return self._program.run(_advance, self._lists, self._edges, self._book, self._table.slots, lane, until)

    def _merged(self, lane: _Lane, until: int) -> None:
        while status := self._run(lane, until):
            counts, width = self._counts, int(width_of(self._book))
            each = self._outside_the_table() / counts.count + self._table.bytes_each(width)
            wanted, most = counts.count + lane.batch[0].strangers, int(self._limits.memory / each)
            if status == _FULL or not self._table.make_room(wanted, most, width, self._limits):
                raise self._too_large()
            counts.room = self._table.room

    def _outside_the_table(self) -> int:
        counts = self._counts
        lists = counts.count * self._per_position + int(self._edges.first[counts.done]) * self._per_edge
        return lists + counts.ends * self._lists.payoffs.itemsize

    def _keep_to_the_limit(self) -> None:
        counts, size = self._counts, self._program.spot.size
        used, waiting = counts.done - counts.dropped, counts.count - counts.done
        if used * size > max(waiting * size // 4, self._limits.memory >> 9):
            self._queue.data.move(0, used * size, waiting * size)
            self._queue.release(waiting, used + waiting)
            counts.dropped = counts.done
        if self._used() > self._limits.memory:
            raise self._too_large()

    def _used(self) -> int:
        queued = (self._counts.count - self._counts.dropped) * self._program.spot.size
        return self._outside_the_table() + self._table.nbytes + queued

    def _too_large(self) -> Exhausted:
        counts = self._counts
        unlisted = (counts.count - counts.done) * int(self._edges.first[counts.done]) // max(counts.done, 1)
        wanted = max(self._used(), self._limits.memory) + unlisted * self._per_edge
        return Exhausted(out_of_memory(counts.count, wanted))

    def _way_to(self, position: int) -> Walk:
        done, edges = self._counts.done, self._edges
        return Finders(edges.first[: done + 1], edges.targets[: edges.first[done]]).route(self._walk, position)

    def _graph(self) -> Graph:
        program, rules, count = self._program, self._walk.rules, self._counts.count
        total = int(self._edges.first[count])
        edges = Edges(*(part[:size] for part, size in zip(self._edges, (count, count, count + 1, total, total))))
        if len(edges.weights) > _MANY_WEIGHTS and edges.weights.max() < 128:
            edges = edges._replace(weights=edges.weights.astype(np.int8))
        outcomes, which = self._outcomes()
        if not rules.simultaneous:
            edges = edges._replace(details=np.zeros(count, np.int8 if len(outcomes) < 128 else np.int32))
        edges.details[edges.turns == OVER] = which

        spelling = Spelling.of(program.spot, self._queue.alphabet, self._book)
        states = PackedStates(rules, self._walk.state, edges, spelling, self._table)
        amounts = self._lists.rewards[: total * self._paid].reshape(-1, self._paid)
        rewards = Rewards(amounts, program.scale) if amounts.any() else None
        return Graph(rules, edges, outcomes, states, program.layout.totals, rewards, self._table.nbytes)

    def _outcomes(self) -> tuple[list[tuple[Fraction, ...]], Any]:
        """The different payoffs, and which of them each final position has."""
        rules, paid, table = self._walk.rules, self._paid, self._lists.payoffs[: self._counts.ends]
        if paid == 1:
            different = np.unique(table)
            which = different.searchsorted(table)
        else:
            different, which = np.unique(table.reshape(-1, paid), axis=0, return_inverse=True)
        rows = different.reshape(-1, paid).tolist()
        outcomes = [tuple(Fraction(one, self._program.scale) for one in row) for row in rows]
        if rules.scored:
            outcomes = [(score, -score)[: rules.players] for (score,) in outcomes]
        return outcomes, which.ravel()
