"""A whole solution as the header and blocks of a file, and such a file as answers again."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.engine.signature import Signature
from zermelo.graph.answers import ListedAnswers, choice_at
from zermelo.graph.depth_first import TableLedger
from zermelo.graph.key_order import in_order, keys_of, order_of
from zermelo.graph.key_table import LEAST_HEAD, KeyTable
from zermelo.graph.ledger import MARKS, Columns, Entry, Ledger, LedgerAnswers, distance_name, entry_of
from zermelo.graph.saved_keys import DIGEST_BYTES, Digests, Names, Unnamed, spelling_as_data, spelling_from
from zermelo.graph.states import PackedStates
from zermelo.graph.subgame_perfect import Subgame
from zermelo.model.errors import InputError
from zermelo.model.limits import Limits
from zermelo.model.numbers import clipped
from zermelo.model.outcomes import Outcome, Traits
from zermelo.model.results import GameSolution
from zermelo.model.rules import BOTH, Rules
from zermelo.model.walk import Walk
from zermelo.solving.same_rules import File, identity, require_same_play, require_same_rules
from zermelo.solving.sample_games import digest_of_play
from zermelo.solving.solver import Solver
from zermelo.solving.whole_states import give_whole_states

Block = tuple[Any, Columns]
_BLOCK = 1 << 15  # positions
_MOST_SEATS = 4  # for whom distances are kept
_TRAITS = ("scored", "chance", "simultaneous", "loops", "constant_sum", "costs")
_CHECKED = 300  # positions


def contents(
    outcome: Outcome[GameSolution], walk: Walk, signature: Signature, limits: Limits
) -> tuple[dict[str, Any], Iterator[Block]]:
    """`walk` is where the solve began, and `signature` was taken before it."""
    answers, solution, traits = outcome.answers, outcome.solution, outcome.traits
    assert solution and traits and isinstance(answers, ListedAnswers | LedgerAnswers)
    rules, names = answers.rules, Names(signature)
    try:
        source: _FromList | _FromTable
        if isinstance(answers, ListedAnswers):
            source = _FromList(answers, signature, limits.threads)
        else:
            source = _FromTable(answers.ledger, limits.threads)
        keys = {"spelling": spelling_as_data(source.spelling, names), "totals": names.written(source.totals)}
    except Unnamed as thing:
        raise InputError(
            f"{rules.name} cannot be saved: its states hold a {thing}, which another run could not recognise."
        ) from None
    header = {
        **identity(rules, signature),
        "play": digest_of_play(walk, source.spelling.key, source.totals),
        "moves": walk.labels(),
        "method": solution.method,
        "engine": solution.engine,
        "traits": {name: getattr(traits, name) for name in _TRAITS},
        "positions": answers.positions,
        "deciding": answers.count(),
        "at_distance": answers.distance_counts() if answers.alone else None,
        "alone": bool(answers.alone),
        "words": source.words,
        "scale": hex(source.scale),
        "float_scale": hex(source.float_scale),
        **keys,
    }
    return header, _in_blocks(source, answers.positions or 0, limits)


def _in_blocks(source: "_FromList | _FromTable", count: int, limits: Limits) -> Iterator[Block]:
    done = 0
    for keys, rows in source.parts():
        for start in range(0, len(keys), _BLOCK):
            limits.tell(f"saving: {done + start:,} of {count:,} positions")
            yield keys[start : start + _BLOCK], source.columns(rows[start : start + _BLOCK])
        done += len(keys)


class _FromTable:
    def __init__(self, ledger: Ledger, threads: int) -> None:
        assert isinstance(ledger, TableLedger)
        self._ledger, self._threads = ledger, threads
        self.spelling, self.totals, self.columns = ledger.spelling, ledger.totals, ledger.columns
        self.words = (ledger.table.slots.width + 1) // 2
        self.scale = self.float_scale = ledger.scale

    def parts(self) -> Iterator[tuple[Any, Any]]:
        table = self._ledger.table
        for records in in_order(table, self._ledger.positions or 0, self._threads):
            yield keys_of(records, table.slots.own), records


class _FromList:
    def __init__(self, answers: ListedAnswers, signature: Signature, threads: int) -> None:
        self._answers, self._threads = answers, threads
        self._valuation, self._graph = answers.valuation, answers.valuation.graph
        self.totals = self._graph.totals
        self.scale, self.float_scale = self._graph.scale, 1

        states = self._graph.states
        if isinstance(states, PackedStates):
            self._table: KeyTable | None = states.table
            self.words = (states.table.slots.width + 1) // 2
            self.spelling: Any = states.spelling
        else:
            self._table, self.words = None, DIGEST_BYTES // 8
            self.spelling = Digests(answers.rules, signature)
            self._keys = self._digests()

    def _digests(self) -> Any:
        graph, rules = self._graph.original or self._graph, self._answers.rules
        keys = [self.spelling.key(graph.states[position]) for position in range(len(graph))]
        for position in range(0, len(graph), 1 + len(graph) // _CHECKED):
            children = (rules.play(graph.states[position], move) for move in graph.moves(position))
            if list(map(self.spelling.key, children)) != [keys[child] for child in graph.children(position)]:
                raise Unnamed("class whose `==` overlooks some of what it holds")
        if len(set(keys)) < len(keys):
            raise Unnamed("value that prints as another does")
        rows = b"".join(key.to_bytes(DIGEST_BYTES, "big") for key in keys)
        return np.frombuffer(rows, ">u8").astype(np.uint64).reshape(len(keys), -1)

    def parts(self) -> Iterator[tuple[Any, Any]]:
        """Keys in order, with their positions."""
        if self._table is None:
            positions = order_of(self._keys)
            yield self._keys[positions], positions
            return
        for records in in_order(self._table, len(self._graph), self._threads):
            yield keys_of(records, 1), records[:, 0] - LEAST_HEAD

    @cached_property
    def _marks(self) -> Any:
        """Each position's key, modulo `MARKS`."""
        marks = np.zeros(len(self._graph), np.int32)
        for keys, positions in self.parts():
            found = np.zeros(len(keys), np.uint64)
            for word in keys.T:
                found = (found * np.uint64((1 << 64) % MARKS) + word % np.uint64(MARKS)) % np.uint64(MARKS)
            marks[positions] = found
        return marks

    def columns(self, positions: Any) -> Columns:
        valuation, edges = self._valuation, self._graph.edges
        columns = valuation.columns(positions) | self._distances(positions)
        plays = valuation.progress(positions)
        if plays is not None and (plays >= 0).any():
            columns["progress"] = np.full(len(plays), -1)
            columns["progress"][plays >= 0] = self._marks[edges.targets[(edges.first[positions] + plays)[plays >= 0]]]
        tables = edges.turns[positions] == BOTH
        if tables.any() and (plays is not None or isinstance(valuation, Subgame)):  # the values alone do not give these
            mixes = [choice_at(valuation, position) for position in positions[tables].tolist()]
            columns["mixes"] = [(), *mixes], np.where(tables, np.cumsum(tables), 0)
        if self._graph.hopeless is not None:
            columns["hopeless"] = self._graph.hopeless[positions]
        return columns

    def _distances(self, positions: Any) -> Columns:
        valuation, seats = self._valuation, range(self._answers.rules.players)
        if self._answers.lucky or len(seats) > _MOST_SEATS:
            return {}
        if valuation.has_one_distance or len(seats) == 1:
            return {"distance": valuation.distances(frozenset([0]))[positions]}
        groups = (group for size in seats for group in itertools.combinations(seats, size + 1))
        return {distance_name(group): valuation.distances(frozenset(group))[positions] for group in groups}


class _SavedLedger(Ledger):
    def __init__(self, file: File, rules: Rules, signature: Signature) -> None:
        header, self._file = file.header, file
        self.spelling = spelling_from(header["spelling"], rules, signature)
        self.totals = Names(signature).read(header["totals"])
        self.positions, self.deciding = header["positions"], header["deciding"]
        self.alone = header["alone"]
        self._scales = int(header["scale"], 16), int(header["float_scale"], 16)

    def key(self, state: Any) -> int:
        try:
            return int(self.spelling.key(state))
        except Unnamed:
            raise KeyError(state) from None

    def entry(self, state: Any) -> Entry:
        return entry_of(*self._file.row(self.key(state)), *self._scales)

    def distance_counts(self) -> list[int] | None:
        counts: list[int] | None = self._file.header["at_distance"]
        return counts


def reopen(file: File, solver: Solver) -> None:
    rules = solver.workspace.frozen_rules
    header, signature = file.header, Signature(rules.game)
    notes = require_same_rules(file, rules, signature)
    start = Walk(rules).follow(header["moves"])
    ledger = _SavedLedger(file, rules, signature)
    require_same_play(file, digest_of_play(start, ledger.key, ledger.totals))
    model = GameSolution(status="exact", method=header["method"], engine=header["engine"], notes=notes)
    answers = LedgerAnswers(ledger, rules, start.state, model)
    since = f', which was solved from the moves "{clipped(" ".join(header["moves"]), 200)}"' if start.steps else ""
    answers.missing = f"That position is not in {file.path}{since}."
    if not header["traits"]["costs"]:
        give_whole_states(answers, answers.ledger.totals, start.state, solver.limits)
    solver.answer_from(answers, Traits(rules.players, **{name: header["traits"][name] for name in _TRAITS}))
