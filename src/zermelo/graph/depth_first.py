"""Drives the depth-first kernel: threads, limits, and room in the table."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from zermelo.compiler.memory import integers
from zermelo.compiler.shapes import WORD, Struct
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled
from zermelo.engine.totals import Totals
from zermelo.graph import descent
from zermelo.graph.codebook import Codebook, width_of
from zermelo.graph.descent import BOUNDS, LONG, SHORT, SHORT_BITS, TALLIED, Control, Form, Frame, Halt, Node, Path
from zermelo.graph.key_table import LEAST_HEAD, KeyTable
from zermelo.graph.ledger import Columns, Entry, Ledger, distance_name, entry_of
from zermelo.graph.spelling import Spelling
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.outcomes import Proof
from zermelo.model.walk import Walk

_SOLO_NODES = 30_000  # in these most values of most bytes are met, which only a lone thread may learn
_LEARNING_NODES = 200
_FOR_PATHS = 16  # the paths get one part in so many of the memory
_FIRST_DEPTH = 1024
_SALT = 0x2545F491


class DepthFirst:
    def __init__(self, program: Compiled, form: Form, limits: Limits, may_forget: bool) -> None:
        """With `may_forget`, a full table drops the positions that took the least work."""
        self.program, self.form = program, form
        self._may_forget = may_forget and form is BOUNDS
        self._memory, self._threads = limits.memory, limits.threads
        self._table = KeyTable(form.words)
        self._held = 0  # records in the table
        self._paths: list[Path] = []
        self._book: Any = None  # a `Codebook`, from the first position on
        self.forgot = False

    @staticmethod
    def form_for(program: Compiled, chance: bool) -> Form:
        if chance:
            return BOUNDS
        if program.rules.tallied:
            return TALLIED
        return SHORT if program.layout.value_size == 2 else LONG

    def solve(self, walk: Walk, limits: Limits, proof: Proof) -> int:
        """Gives the kernel's status: `DONE`, or what it met. Raises `Exhausted`."""
        self._walk, self._limits, self._proof = walk, limits, proof
        self.program.admit(walk)
        crew = [self._begun(0)]
        began = proof.nodes
        amounts = slices(2000, lambda: crew[0].control[0].nodes)
        with ThreadPoolExecutor(self._threads) as pool, proof.showing(self._holding):
            while (status := self._round(pool, crew, next(amounts))) == descent.PAUSED:
                limits.check(f"solving depth first: {proof.positions:,} positions", proof.nodes)
                if len(crew) == 1 and proof.nodes - began > _SOLO_NODES:
                    crew += map(self._begun, range(1, self._threads))
        return status

    def _holding(self, states: list[Any]) -> Iterator[bool]:
        return self._spelling().found_in(self._table, states)

    def _spelling(self) -> Spelling:
        return Spelling.of(self.program.spot, self.program.compiler.alphabet, self._book)

    def _begun(self, number: int) -> Path:
        if number == len(self._paths):
            self._paths.append(self._new_path())
        path = self._paths[number]
        path.spots[0].state = self._walk.state
        path.nodes[0].code = descent.NO_CODE
        if self._book is None:
            spots: Any = path.spots
            self._book = Codebook.of(spots.data[: WORD * self.program.spot.key_words], self._memory)

        control, frame = path.control[0], path.frames[0]
        control.depth = 0
        control.salt = (2 * number - 1) * _SALT & 0x7FFFFFFF if number else 0  # thread 0 keeps the rules' order
        frame.first, frame.count, frame.next, frame.left = 0, 1, 0, 1
        return path

    def _new_path(self) -> Path:
        program = self.program
        most = program.rules.most_moves + _FIRST_DEPTH
        return Path(
            program.array(Struct.like(Control), 1),
            program.array(Struct.like(Frame), _FIRST_DEPTH),
            program.array(Struct.like(Node), most),
            program.array(program.spot, most),
            integers(4, most * 2 * program.spot.key_words),
            self._paths[0].halt if self._paths else program.array(Struct.like(Halt), 1, shared=True),
        )

    def _lengthen(self, path: Any) -> None:
        depth, spot = path.control[0].depth, self.program.spot
        used = path.frames[depth].first + path.frames[depth].count
        if max(depth * path.frames.step, used * (path.nodes.step + 2 * spot.size)) > self._memory // _FOR_PATHS:
            raise Exhausted(out_of_memory(self._proof.positions, self._memory))
        most = self.program.rules.most_moves + used * 3 // 2 + 1
        path.frames.grow(depth * 3 // 2 + 2)
        path.nodes.grow(most, used)
        path.spots.grow(most, used)
        path.keys.grow(most * 2 * spot.key_words, used * 2 * spot.key_words)

    def _round(self, pool: ThreadPoolExecutor, crew: list[Path], amount: int) -> int:
        """One slice of work on every thread, and then whatever they paused for."""
        if self._limits.budget is not None:
            amount = min(amount, self._limits.budget - self._proof.nodes)
        statuses = self._work_together(pool, crew, amount)
        if descent.DONE in statuses:
            return descent.DONE

        for number, path in enumerate(crew):
            if statuses[number] == descent.UNSEEN and width_of(self._book) <= self._table.slots.width:
                statuses[number] = self._counted(*self._work(path, _LEARNING_NODES, self._table.room - self._held, 0))
            if statuses[number] == descent.CRAMPED:
                self._lengthen(path)
        if descent.FULL in statuses:
            raise Exhausted(out_of_memory(self._proof.positions, self._memory))
        if descent.CROWDED in statuses:
            self._make_room()
        return next((one for one in statuses if one == descent.DONE or one > descent.FULL), descent.PAUSED)

    def _work_together(self, pool: ThreadPoolExecutor, crew: list[Path], amount: int) -> list[int]:
        """The first thread to pause halts the others."""
        crew[0].halt[0].version = 0
        shared = int(len(crew) > 1)
        room = (self._table.room - self._held) // len(crew)
        helpers = [pool.submit(self._work, path, 4 * amount, room, shared) for path in crew[1:]]
        outcomes = [self._work(crew[0], amount, room, shared), *(helper.result() for helper in helpers)]
        return [self._counted(*outcome) for outcome in outcomes]

    def _work(self, path: Path, amount: int, room: int, shared: int) -> tuple[int, int, int]:
        """Gives the status, and the nodes and records that were added."""
        control = path.control[0]
        nodes, stored = control.nodes, control.stored
        arguments = self.form, path, self._book, self._table.slots, nodes + amount, stored + room, shared
        try:
            with self.program.watching(lambda: self._way_along(path)):
                status = self.program.run(descent.descend, *arguments)
        finally:
            path.halt[0].version = 1
        return status, control.nodes - nodes, control.stored - stored

    def _counted(self, status: int, nodes: int, stored: int) -> int:
        self._held += stored
        self._proof.nodes += nodes
        self._proof.positions = self._held
        return status

    def _way_along(self, path: Path) -> Walk:
        with self._walk.copy() as walk:
            for depth in range(1, path.control[0].depth + 1):
                if path.frames[depth].left:
                    walk.push(walk.rules.possible(walk.state)[path.frames[depth].next])
        return walk

    def _make_room(self) -> None:
        table, width = self._table, int(width_of(self._book))
        most = int((self._memory - self._memory // _FOR_PATHS) / table.bytes_each(width))
        wanted = self._held + max(self._held // 100, 64 * self._threads)
        if table.make_room(wanted, most, width, self._limits):
            return
        if not self._may_forget:
            raise Exhausted(out_of_memory(self._held, self._memory))
        self._forget(width)

    def _forget(self, width: int) -> None:
        """Keep only the positions that took the most work, which is what their heads say."""
        table = self._table
        heads = table.records[:: 1 + table.slots.size // 100_000, 0]
        least = 1 + int(np.quantile(heads[heads > 0], 0.6))
        size = table.nbytes // 4 // (table.slots.own + width)
        self._held = table.rebuild(size, width, self._limits, least)
        self.forgot = True
        table.room = min(table.room, int(0.8 * size))

    @property
    def moves(self) -> int:
        """Of all the positions that were solved."""
        return sum(path.control[0].moves for path in self._paths)

    def ledger(self) -> "TableLedger":
        assert self._book
        program = self.program
        counts = self._held, sum(path.control[0].deciding for path in self._paths)
        ledger = TableLedger(self._table, self.form, self._spelling(), program.layout.totals, program.scale, counts)
        ledger.alone = not any(path.control[0].rivalled for path in self._paths)
        return ledger


class TableLedger(Ledger):
    def __init__(
        self, table: KeyTable, form: Form, spelling: Spelling, totals: Totals, scale: int, counts: tuple[int, int]
    ) -> None:
        self.table, self._form, self.spelling = table, form, spelling
        self.totals, self.scale = totals, scale
        self.positions, self.deciding = counts
        self.lucky = form is BOUNDS

    def entry(self, state: Any) -> Entry:
        record = np.array([self.table.record(self.spelling.key(state))], np.int32)
        return entry_of(self.columns(record), 0, self.scale, self.scale)

    def columns(self, records: Any) -> Columns:
        """From the table's records, a row each."""
        heads = records[:, 0] - LEAST_HEAD
        if self._form is SHORT:
            return {"whole": (heads & (1 << SHORT_BITS) - 1) - (1 << SHORT_BITS - 1), "distance": heads >> SHORT_BITS}
        value = np.ascontiguousarray(records[:, 1:3]).view(np.int64).ravel()
        if self._form is LONG:
            return {"whole": value, "distance": heads}
        if self._form is BOUNDS:
            ceilings = -np.ascontiguousarray(records[:, 3:5]).view(np.float64).ravel()
            return {"floor": value, "ceiling": ceilings.view(np.int64)}
        hurrying = {(0, 1): heads, (0,): records[:, 3], (1,): records[:, 4]}
        return {"whole": value} | {distance_name(players): column for players, column in hurrying.items()}

    def distance_counts(self) -> list[int] | None:
        if self.lucky:
            return None
        counts = np.zeros(0, np.int64)
        for records in self.table.in_chunks():
            columns = self.columns(records)
            name = "distance" if "distance" in columns else distance_name([0])
            found = np.bincount(columns[name], minlength=len(counts))
            found[: len(counts)] += counts
            counts = found
        return list(counts.tolist())
