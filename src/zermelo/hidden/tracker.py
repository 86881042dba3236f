"""Python's side of a compiled track: it makes room, labels the moves, and explains what does not fit."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from zermelo.compiler.memory import Buffer, decode
from zermelo.compiler.shapes import WORD, Struct
from zermelo.engine.program import Compiled
from zermelo.hidden import tracking
from zermelo.hidden.atlas import Atlas, Histories, Witnesses
from zermelo.hidden.information_sets import different_offers, endless, forgetful, labels_of, places_once_each
from zermelo.hidden.interning import COUNT, Pool, lengthen
from zermelo.hidden.tracking import FACTS, NOTES, WITNESS_WORDS, Control, Frame, Seat, Track
from zermelo.hidden.tree import Decisions
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted
from zermelo.model.walk import Walk

_DEPTH, _WIDTH = 64, 1024  # to begin with
_MOST_NUMBERS = 2_000_000_000  # sequences and histories are numbered in 32 bits
_A_MENU = 400  # bytes that Python keeps for it


class Tracker:
    def __init__(self, program: Compiled, start: Walk, may_repeat: bool = False) -> None:
        program.admit(start)
        self._may_repeat = may_repeat
        self.program, self._start, self._players = program, start, start.rules.players
        self._move = Struct.of(move=program.move)
        self._labels: dict[str, int] = {}
        self._offers: dict[tuple[str, ...], int] = {}  # by their labels, sorted
        self._offered: list[tuple[str, ...]] = []  # in the order that each first came
        self._moves: dict[bytes, Any] = {}
        self._routes_end = 0
        self.track = self._new_track()
        self.control = self.track.control[0]

        self.control.sequences, self.control.witnesses = self._players, 1
        self.track.spots[0].state = start.state
        for player in range(self._players):
            seat = self.track.seats[player]
            seat.history, seat.sequence, seat.label = -1 - player, player, -1
        self.make_room()

    def _new_track(self) -> Track:
        array, players = self.program.array, self._players
        return Track(
            control=array(Struct.like(Control), 1),
            frames=array(Struct.like(Frame), _DEPTH),
            seats=array(Struct.like(Seat), _DEPTH * players),
            spots=array(self.program.spot, _DEPTH),
            sights=array(self.program.sight, (_DEPTH + 1) * players),
            moves=array(self._move, _WIDTH),
            weights=np.zeros(_WIDTH, np.int64),
            latest=np.zeros(players, np.int64),
            menus=Pool.empty(),
            steps=Pool.empty(),
            histories=Pool.empty(),
            played=Pool.empty(),
            route_starts=np.zeros(1, np.int32),
            routes=np.zeros(1, np.int32),
            notes=np.zeros(1, np.int32),
            facts=np.zeros(1, np.int32),
            witnesses=np.zeros(1, np.int32),
        )

    def make_room(self) -> None:
        track, players, move_words = self.track, self._players, self._move.size // WORD
        track.menus.make_room(1, 1 + len(track.moves) * move_words)
        track.steps.make_room(players, players * (1 + 2 * self.program.sight.size // WORD))
        track.histories.make_room(players, players)
        track.played.make_room(len(track.frames), len(track.frames) * (1 + move_words))
        lengthen(track.notes, len(track.histories.starts) * NOTES)
        lengthen(track.facts, len(track.histories.starts) * FACTS)
        if (wanted := (self.control.witnesses + len(track.frames)) * WITNESS_WORDS) > len(track.witnesses):
            lengthen(track.witnesses, wanted + wanted // 2)
        if max(self.control.sequences, self.control.witnesses, len(track.histories.starts)) > _MOST_NUMBERS:
            raise Exhausted(OUT_OF_MEMORY)

    @property
    def nbytes(self) -> int:
        arrays: list[Any] = [one for part in self.track for one in (part if isinstance(part, Pool) else [part])]
        held: int = sum(len(one.data) if isinstance(one, Buffer) else one.nbytes for one in arrays)
        return held + _A_MENU * int(self.control.menus)

    def run(self, kernel: Callable[..., int], *arguments: Any) -> int:
        """One call, and whatever it then asks for."""
        with self.program.watching(self._way):
            status = self.program.run(kernel, self.track, *arguments)
        track = self.track
        if status == tracking.NEW_MENU:
            self._add_routes()
        elif status == tracking.TOO_WIDE:
            self.track = track._replace(moves=self._doubled(track.moves))
            lengthen(track.weights, len(self.track.moves))
        elif status == tracking.TOO_DEEP:
            if not self._may_repeat:
                self.require_an_end()
            deep = ("frames", "seats", "spots", "sights")
            self.track = track._replace(**{name: self._doubled(getattr(track, name)) for name in deep})
        elif status in (tracking.OTHER_MOVES, tracking.FORGETS):
            self._refuse(status)
        if status in (tracking.NEEDS_ROOM, tracking.TOO_WIDE, tracking.TOO_DEEP):
            self.make_room()
        return status

    def _doubled(self, old: Any) -> Any:
        new = self.program.array(old.shape, 2 * len(old))
        new.data[: len(old.data)] = old.data
        return new

    def _way(self) -> Walk:
        with self._start.copy() as walk:
            for depth in range(self.control.depth):
                walk.push(walk.rules.moves(walk.state)[self.track.frames[depth].place])
        return walk

    def require_an_end(self) -> None:
        walk, met = self._way(), set[Any]()
        for length, (state, _) in enumerate(walk.steps):
            if state in met:
                del walk.steps[length:]
                raise endless(walk)
            met.add(state)

    def _refuse(self, status: int) -> None:
        facts = self.track.facts[self.control.culprit * FACTS :][:FACTS].tolist()
        with self._way() as walk:
            player = facts[tracking.PLAYER]
            if status == tracking.FORGETS:
                raise forgetful(walk.rules, player)
            menu = dict(walk.rules.deciders(walk.state, walk.rules.moves(walk.state)))[player]
            raise different_offers(player, self._offered[facts[tracking.OFFERED]], labels_of(walk, menu))

    def _decoded(self, words: Any) -> list[Any]:
        data, size, found = words.tobytes(), self._move.size, []
        for part in (data[start : start + size] for start in range(0, len(data), size)):
            if part not in self._moves:
                self._moves[part] = decode(part, self.program.move, self.program.compiler.alphabet)
            found.append(self._moves[part])
        return found

    def _add_routes(self) -> None:
        track, control = self.track, self.control
        for run in track.menus.runs(control.menus):
            try:
                route = self._route(int(run[0]), self._decoded(run[1:]))
            except Exception:
                with self._way():  # so that a fault in `label` is told with its moves
                    raise
            start, self._routes_end = self._routes_end, self._routes_end + len(route)
            for array, length in ((track.routes, self._routes_end), (track.route_starts, control.menus + 1)):
                if length > len(array):
                    lengthen(array, 2 * length)
            track.routes[start : self._routes_end], track.route_starts[control.menus] = route, start
            control.menus += 1

    def _route(self, width: int, moves: list[Any]) -> list[int]:
        """`width` is 0, or at a simultaneous turn the length of a row."""
        rules = self._start.rules
        if width:
            offer, rows = self._offer([row for row, _ in moves[::width]], rules.pick_label)
            other, columns = self._offer([column for _, column in moves[:width]], rules.pick_label)
        else:
            offer, rows = self._offer(moves, rules.label)
            other, columns = 0, [(0, 0)]
        route = [offer, other, len(rows) * len(columns), len(columns)]
        for (row, row_label), (column, column_label) in itertools.product(rows, columns):
            route += row * (width or 1) + column, row_label, column_label
        return route

    def _offer(self, menu: list[Any], label: Callable[[Any], str]) -> tuple[int, list[tuple[int, int]]]:
        """Its number, and each move's place and label, in the order that this set of labels first came in."""
        places: dict[str, list[int]] = {}
        labels = []
        for place in places_once_each(menu):
            labels.append(label(menu[place]))
            places.setdefault(labels[-1], []).append(place)
        offer = self._offers.setdefault(tuple(sorted(labels)), len(self._offers))
        if offer == len(self._offered):
            self._offered.append(tuple(labels))
        numbers = self._labels
        return offer, [(places[one].pop(0), numbers.setdefault(one, len(numbers))) for one in self._offered[offer]]

    def decisions(self) -> Decisions:
        count = self.control.decisions
        players, parents, firsts, offers = self.track.facts[: count * FACTS].reshape(count, FACTS).T
        firsts = np.append(firsts, np.int32(self.control.sequences))
        return Decisions(players.astype(np.int8), parents.copy(), firsts, offers.copy(), list(self._offered))

    def atlas(self) -> Atlas:
        track = self.track
        count = int(track.histories.tally[COUNT])
        parents = (track.histories.words[:count] >> 32).astype(np.int32)
        witnessed, deciding = track.notes[: count * NOTES].reshape(count, NOTES).T.copy()

        rows = track.witnesses[: self.control.witnesses * WITNESS_WORDS].reshape(-1, WITNESS_WORDS)
        earlier, places, moves = rows.T.copy()
        with self._start:
            labels = [self._label(bool(run[0]), *self._decoded(run[1:])) for run in track.played.runs()]
        witnesses = Witnesses(earlier, places, moves, labels)
        return Atlas(self._start.rules, Histories(parents, witnessed, deciding), witnesses)

    def _label(self, together: bool, move: Any) -> str:
        rules = self._start.rules
        return "+".join(map(rules.pick_label, move)) if together else rules.label(move)
