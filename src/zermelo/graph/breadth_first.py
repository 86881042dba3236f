"""Lists positions with compiled rules: threads, limits, and room in the table."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import Any, cast

import numpy as np

from zermelo.compiler.arrays import Array
from zermelo.compiler.memory import Buffer, integers
from zermelo.compiler.shapes import WORD, Struct
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled
from zermelo.graph.codebook import Codebook, width_of
from zermelo.graph.key_table import KeyTable
from zermelo.graph.lanes import ALONE, CRAMPED, FILL_ONLY, FULL, Batch, Counts, Lane, Lists, advance
from zermelo.graph.positions import Edges, Finders, Graph, Rewards
from zermelo.graph.spelling import Spelling
from zermelo.graph.states import PackedStates
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.outcomes import Proof
from zermelo.model.rules import OVER
from zermelo.model.walk import Walk

_WORTH_SHARING = 1000  # positions for each thread
_MANY_WEIGHTS = 1 << 24  # from here on, small ones are worth a narrower copy
_LANE_BYTES, _LANE_MOVES = 8 << 20, 1 << 18
_FIRST_ROOM, _MOST_POSITIONS = 1 << 12, (1 << 31) - 4


class BreadthFirst:
    def __init__(self, program: Compiled, walk: Walk, limits: Limits, reserve: int) -> None:
        """`reserve` is the bytes a position that solving the list will take."""
        self._program, self._walk, self._limits = program, walk, limits
        rules = program.rules
        self._paid = 1 if rules.scored else rules.players  # numbers in a payoff or a reward
        self._rewarded = self._paid if rules.tallied else 0  # numbers that a move keeps

        value_size = program.layout.value_size
        offset_size = 4 if limits.memory < 8 << 30 else WORD
        detail_size = 4 if rules.simultaneous else 0
        weight_size = 4 if rules.weighted else 0
        self._per_position = 1 + detail_size + offset_size + reserve
        self._per_edge = 4 + weight_size + self._rewarded * value_size

        self._stores: Any = Edges(*(integers(size, 0) for size in (1, 4, offset_size, 4, 4)))  # `_edges` views these
        self._payoffs, self._rewards = integers(value_size, 0), integers(value_size, 0)
        self._queue: Buffer = program.array(program.spot, _FIRST_ROOM)
        self._control: Array[Counts] = program.array(Struct.like(Counts), 1)
        self._counts = self._control[0]
        self._table = KeyTable(own=1)
        self._lanes: list[Lane] = []
        self._make_room(_FIRST_ROOM, _FIRST_ROOM)

        self._queue[0].state = walk.state
        self._book = Codebook.of(self._queue.data[: WORD * program.spot.key_words], limits.memory)
        self._table.add_origin()
        self._counts.count, self._counts.room = 1, self._table.room

    def _make_room(self, positions: int, moves: int) -> None:
        """Only what is in use is copied, so the rest stays untouched."""
        stores, counts, rules = self._stores, self._counts, self._program.rules
        listed = stores.first[counts.done] if counts.done else 0
        stores.turns.grow(positions, counts.count)
        stores.first.grow(positions + 1, counts.count + 1)
        stores.targets.grow(moves, listed)
        if rules.simultaneous:
            stores.details.grow(positions, counts.count)
        if rules.weighted:
            stores.weights.grow(moves, listed)
        self._payoffs.grow(positions * self._paid, counts.ends)
        self._rewards.grow(moves * self._rewarded, listed * self._rewarded)

        self._edges = Edges(*(store.numbers() for store in stores))
        self._lists = Lists(self._control, cast(Any, self._queue), self._payoffs.numbers(), self._rewards.numbers())

    def _make_room_for(self, batch: Batch) -> None:
        counts, edges = self._counts, self._edges
        positions = counts.count + batch.strangers
        moves = int(edges.first[batch.start]) + batch.moves
        if positions > _MOST_POSITIONS:
            raise self._too_large()
        self._keep_to_the_limit()
        self._queue.grow(_doubled(len(self._queue), positions - counts.dropped), counts.count - counts.dropped)
        most_positions = min(_doubled(len(edges.turns), positions), _MOST_POSITIONS)
        most_moves = min(_doubled(len(edges.targets), moves), max(moves, self._limits.memory // self._per_edge))
        self._make_room(most_positions, most_moves)

    def finished(self, proof: Proof, gives_way: Callable[[int], bool]) -> Graph | None:
        limits, counts = self._limits, self._counts
        before = proof.nodes
        pace = slices(500, lambda: counts.done)
        with ThreadPoolExecutor(limits.threads) as pool, proof.showing(self._holding):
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

    def _holding(self, states: list[Any]) -> Iterator[bool]:
        return Spelling.of(self._program.spot, self._queue.alphabet, self._book).found_in(self._table, states)

    def _work(self, pool: ThreadPoolExecutor, until: int) -> None:
        counts = self._counts
        waiting = min(until, counts.count) - counts.done
        threads = min(self._limits.threads, waiting // _WORTH_SHARING)
        if threads < 2:
            self._merge(self._lane(0, counts.done, min(waiting, ALONE)), until)
            return

        recent = min(counts.done, 10_000)
        moves = 1 + int(self._edges.first[counts.done] - self._edges.first[counts.done - recent]) / max(recent, 1)
        share = max(1, min(waiting // threads, int(0.6 * self._lanes[0].enough / moves)))
        lanes = [self._lane(number, counts.done + number * share, share) for number in range(threads)]

        helpers = [pool.submit(self._run, lane, FILL_ONLY) for lane in lanes[1:]]
        self._run(lanes[0], FILL_ONLY)
        for helper in helpers:
            helper.result()

        for lane in lanes:
            if lane.batch[0].start == counts.done:  # or else the lane before it filled up early
                self._merge(lane, 0)

    def _lane(self, number: int, start: int, count: int) -> Lane:
        if number == len(self._lanes):
            self._lanes.append(self._new_lane())
        batch = self._lanes[number].batch[0]
        batch.start, batch.reached, batch.stop = start, start, start + count
        batch.moves = batch.strangers = batch.staged = batch.ends = 0
        return self._lanes[number]

    def _new_lane(self) -> Lane:
        program, rules = self._program, self._program.rules
        memory = min(_LANE_BYTES, self._limits.memory // 32 // self._limits.threads)
        enough = max(100, min(memory // program.spot.size, _LANE_MOVES))
        most = enough + rules.most_moves + 1
        return Lane(
            batch=program.array(Struct.like(Batch), 1),
            spots=program.array(program.spot, most),
            keys=integers(4, most * self._book.room),
            codes=integers(4, most),
            targets=integers(4, most),
            weights=integers(4, most if rules.weighted else 0),
            rewards=integers(program.layout.value_size, most * self._rewarded),
            payoffs=integers(program.layout.value_size, enough + self._paid),
            enough=enough,
        )

    def _run(self, lane: Lane, until: int) -> int:
        with self._program.watching(lambda: self._way_to(lane.batch[0].reached)):
            return self._program.run(advance, self._lists, self._edges, self._book, self._table.slots, lane, until)

    def _merge(self, lane: Lane, until: int) -> None:
        while status := self._run(lane, until):
            if status == CRAMPED:
                self._make_room_for(lane.batch[0])
            elif status == FULL or not self._made_table_room(lane.batch[0]):
                raise self._too_large()

    def _made_table_room(self, batch: Batch) -> bool:
        """Make room in the table for a batch's strangers. False if there is not the memory."""
        counts = self._counts
        width = int(width_of(self._book))
        bytes_each = self._outside_the_table() / counts.count + self._table.bytes_each(width)
        most = int(self._limits.memory / bytes_each)
        if not self._table.make_room(counts.count + batch.strangers, most, width, self._limits):
            return False
        counts.room = self._table.room
        return True

    def _outside_the_table(self) -> int:
        counts = self._counts
        lists = counts.count * self._per_position + int(self._edges.first[counts.done]) * self._per_edge
        return int(lists + counts.ends * self._lists.payoffs.itemsize)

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
        return int(self._outside_the_table() + self._table.nbytes + queued)

    def _too_large(self) -> Exhausted:
        counts = self._counts
        unlisted = (counts.count - counts.done) * int(self._edges.first[counts.done]) // max(counts.done, 1)
        wanted = max(self._used(), self._limits.memory) + unlisted * self._per_edge
        return Exhausted(out_of_memory(counts.count, wanted))

    def _way_to(self, position: int) -> Walk:
        done, edges = self._counts.done, self._edges
        return Finders(edges.first[: done + 1], edges.targets[: edges.first[done]]).route(self._walk, position)

    def _graph(self) -> Graph:
        program, rules = self._program, self._walk.rules
        count = self._counts.count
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
        rules, paid = self._walk.rules, self._paid
        table = self._lists.payoffs[: self._counts.ends]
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


def _doubled(length: int, wanted: int) -> int:
    return length if wanted <= length else max(2 * length, wanted)
