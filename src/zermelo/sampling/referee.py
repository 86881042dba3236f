"""Drives the match kernel on one thread, and answers for the players that are written in Python."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.shapes import INT, Struct
from zermelo.engine.hashing import below
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled, Program
from zermelo.model.numbers import approximate
from zermelo.model.walk import Walk
from zermelo.networks.network import Network
from zermelo.sampling import match
from zermelo.sampling.appraisal import Mind
from zermelo.sampling.choosing import Pick
from zermelo.sampling.desk import MAX_PLIES, START, Desk, outputs_of
from zermelo.sampling.look_ahead import frames_for
from zermelo.sampling.match import HABIT_SLOTS, LABEL_SLOTS, MAX_LABELS, Cast, Entry, Means, Seat, Sheet, Umpire
from zermelo.sampling.mcts_tree import Tree, make_room, most_nodes
from zermelo.sampling.players import Kind, Player, Senses

MAX_GAMES = 1 << 15  # in one batch
Move = tuple[int, str]  # a seat and a label


def seed_of(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7])


class Fixture(NamedTuple):
    """Who plays, and on which dice."""

    players: tuple[Player, ...]
    seed: int
    longest: int = MAX_PLIES
    ban: Move | None = None
    counting: bool = False


class Batch(NamedTuple):
    """Games that were played, in order."""

    payoffs: Any  # floats, by game and player
    lengths: Any  # in decisions, or `ENDLESS`
    work: int
    moves: dict[Move, tuple[int, int]]  # how often each was offered, and taken


def joined(batches: Sequence[Batch]) -> Batch:
    moves: dict[Move, tuple[int, int]] = {}
    for batch in batches:
        count_in(moves, batch)
    payoffs, lengths, work, _ = zip(*batches)
    return Batch(np.concatenate(payoffs), np.concatenate(lengths), sum(work), moves)


def count_in(moves: dict[Move, tuple[int, int]], batch: Batch) -> None:
    for move, (offered, taken) in batch.moves.items():
        before = moves.get(move, (0, 0))
        moves[move] = before[0] + offered, before[1] + taken


class Advice(NamedTuple):
    worths: list[float]  # to the seat, of each pick
    odds: list[float]  # of each pick


class Referee:
    def __init__(self, program: Program, walk: Walk, cast: Cast, senses: Senses, memory: int) -> None:
        self._program, self._walk, self._cast = program, walk, cast
        self._desk = Desk.of(program, walk)
        self._numbers: dict[Move, int] = {}
        self._sheet = self._blank_sheet()
        self._umpire = self._sheet.umpire[0]
        self._seats = [self._sheet.seats[number] for number in range(walk.rules.players)]

        needs_a_mind = cast.thinks or cast.searches or cast.greedy
        mind: Any = Mind.of(program, walk.rules, senses.schema, senses.sees_the_end) if needs_a_mind else None
        tree: Any = Tree.of(program) if cast.searches else None
        self._most_nodes = most_nodes(program, memory)
        self._means = Means(mind, frames_for(program), Network.blank(outputs_of(walk.rules)), senses.usual, tree)

        self._fixture: Fixture | None = None
        self._followed: tuple[int, Walk] = -1, walk  # a game's number, and the interpreter's copy of it so far

    def _blank_sheet(self) -> Sheet:
        program = self._program
        entry = Struct.like(Entry)
        return Sheet(
            umpire=program.array(Struct.like(Umpire), 1),
            seats=program.array(Struct.like(Seat), program.rules.players),
            picks=program.array(Struct.like(Pick), program.rules.most_moves),
            labels=program.array(entry, LABEL_SLOTS) if isinstance(program, Compiled) else self._label_number,
            numbers=np.zeros(program.rules.most_moves + 128, np.int32),
            offered=np.zeros(MAX_LABELS + 1, np.int64),
            taken=np.zeros(MAX_LABELS + 1, np.int64),
            habits=program.array(entry, HABIT_SLOTS),
            payoffs=program.array(INT, MAX_GAMES * program.rules.players),
            lengths=np.zeros(MAX_GAMES, np.int32),
        )

    def _set_up(self, fixture: Fixture, games: range) -> None:
        umpire = self._umpire
        umpire.base, umpire.longest, umpire.counting = fixture.seed, fixture.longest, int(fixture.counting)
        umpire.banned = self._number_of(fixture.ban) if fixture.ban else 0
        umpire.first = umpire.game = games.start
        umpire.last = games.stop
        umpire.advising = umpire.begun = 0
        self._desk.clerk[0].work = 0
        self._followed = -1, self._walk

        last, self._fixture = self._fixture, fixture
        if not last or (last.players, last.ban) != (fixture.players, fixture.ban):
            self._seat(fixture.players)

    def _seat(self, players: Sequence[Player]) -> None:
        networks = list({id(one.network): one.network for one in players if one.network}.values())
        for seat, player in zip(self._seats, players):
            seat.kind, seat.effort = int(player.kind), player.effort
            seat.steady = int(bool(player.decider and player.decider.steady))
            seat.which = next((which for which, one in enumerate(networks) if one is player.network), 0)

        if efforts := [int(player.effort) for player in players if player.kind is Kind.TREE]:
            # A node costs a unit of work, and only the root's and the last sample's go unpaid.
            make_room(self._means.tree, min(max(efforts) + 3 * self._program.rules.most_moves, self._most_nodes))
        if networks:
            self._means = self._means._replace(network=Network.stacked(networks))
        self._sheet = self._sheet._replace(habits=self._program.array(Struct.like(Entry), HABIT_SLOTS))
        self._arguments = [self._program.ready(one) for one in (self._cast, self._desk, self._sheet, self._means)]

    def play(self, fixture: Fixture, games: range, gives_up: Callable[[], object]) -> Batch:
        """Fewer games come back if it gives up."""
        self._set_up(fixture, games)
        sheet, clerk = self._sheet, self._desk.clerk[0]
        sheet.offered[:] = sheet.taken[:] = 0
        amounts = slices(20_000 if isinstance(self._program, Compiled) else 200, lambda: clerk.work)
        while self._run(next(amounts)) != match.DONE and not gives_up():
            pass

        played = self._umpire.game - games.start
        return Batch(self._payoffs(played), sheet.lengths[:played].copy(), clerk.work, self._moves_counted())

    def _payoffs(self, played: int) -> Any:
        players, scale = len(self._seats), self._program.scale
        paid: Any = self._sheet.payoffs
        if isinstance(self._program, Compiled) and scale < 1 << 63:
            payoffs = np.frombuffer(paid.data, np.int64, played * players) / scale
        else:
            exact = (Fraction(paid[place], scale) for place in range(played * players))
            payoffs = np.fromiter(map(_keeping_its_sign, exact), float)
        return payoffs.reshape(-1, players)

    def _moves_counted(self) -> dict[Move, tuple[int, int]]:
        offered, taken = self._sheet.offered, self._sheet.taken
        return {move: (int(offered[at]), int(taken[at])) for move, at in self._numbers.items() if offered[at]}

    def positions(self, fixture: Fixture, gaps: Iterator[int]) -> Iterator[Any]:
        """The states that play is at after each amount of work."""
        self._set_up(fixture, range(MAX_GAMES))
        for gap in gaps:
            if self._run(gap) == match.DONE:
                return
            yield self._desk.spots[self._desk.clerk[0].side].state

    def advice(self, fixture: Fixture, walk: Walk, seat: int, size: int) -> Advice:
        """What a compiled player makes of a position in which it has a menu of this size."""
        if size == 1:
            return Advice([0.0], [1.0])
        self._program.admit(walk)
        self._set_up(fixture, range(1))
        self._umpire.advising = seat + 1
        start = self._walk
        self._start_from(walk)
        try:
            self._run(1 << 62)
        finally:
            self._start_from(start)

        picks = [self._sheet.picks[index] for index in range(size)]
        odds = [pick.odds for pick in picks]
        if not any(odds):
            liked = max(range(size), key=lambda index: picks[index].liking)
            odds = [float(index == liked) for index in range(size)]
        return Advice([pick.worth for pick in picks], odds)

    def _start_from(self, walk: Walk) -> None:
        self._walk = walk
        self._desk.spots[START].state = walk.state

    def _run(self, work: int) -> int:
        with self._program.watching(self._where):
            status = self._program.run(match.play_games, *self._arguments, work)
        if status == match.NEW_MOVE:
            self._label()
        elif status == match.ASKING:
            self._ask()
        return status

    def _where(self) -> Walk:
        walk, tree = self._desk.retraced(self._walk.copy()), self._means.tree
        return walk.retrace(tree.trail[ply].move for ply in range(tree.control[0].plies)) if tree else walk

    def _number_of(self, move: Move) -> int:
        if move not in self._numbers and len(self._numbers) + 1 < MAX_LABELS:
            self._numbers[move] = len(self._numbers) + 1
        return self._numbers.get(move, MAX_LABELS)

    def _label_number(self, seat: int, move: Any, together: bool) -> int:
        rules = self._walk.rules
        return self._number_of((seat, rules.pick_label(move[seat]) if together else rules.label(move)))

    def _label(self) -> None:
        umpire = self._umpire
        entry = self._sheet.labels[umpire.place]
        try:
            entry.number = self._label_number(umpire.seat, self._desk.moves[umpire.cell].move, bool(umpire.together))
        except Exception as error:
            with self._where():
                raise error
        entry.code, umpire.known = umpire.code, umpire.known + 1

    def _caught_up(self) -> Walk:
        """The game in play, in the interpreter."""
        game, walk = self._followed
        if game != self._umpire.game:
            walk = self._walk.copy()
            self._followed = self._umpire.game, walk
        return self._desk.retraced(walk, len(walk.steps) - len(self._walk.steps))

    def _ask(self) -> None:
        assert self._fixture
        umpire = self._umpire
        walk = self._caught_up()
        number, rules = umpire.seat, walk.rules
        seat, decider = self._seats[number], self._fixture.players[number].decider
        assert decider
        with walk:
            together = rules.together(walk.state)
            menu = rules.choices(walk.state, number) if together else rules.moves(walk.state)

        liked = decider.picks(walk, number, menu, seat.barred, _Luck(seat.seed))
        seat.answer = 1 + _one_of(seat, liked)
        if umpire.code and max(liked) < match.MOST_LIKED:
            habit = self._sheet.habits[umpire.code % HABIT_SLOTS]
            habit.code, habit.number = umpire.code, sum(1 << index for index in set(liked))


def _keeping_its_sign(payoff: Fraction) -> float:
    """So that the smallest of wins is no draw."""
    return approximate(payoff) or math.ulp(0) * ((payoff > 0) - (payoff < 0))


def _one_of(seat: Any, liked: Sequence[int]) -> int:
    """The same as the kernel would draw from their mask."""
    return sorted(set(liked))[below(seat, len(set(liked)))]


class _Luck(random.Random):
    """A generator that costs nothing to seed."""

    def seed(self, start: Any = None, version: int = 2) -> None:
        self._state: int = start

    def random(self) -> float:
        self._state = seed_of(self._state)
        return (self._state >> 3) / (1 << 53)


def cast_of(players: Sequence[Player], scores_early: bool = True) -> Cast:
    kinds = {player.kind for player in players}
    return Cast(Kind.NETWORK in kinds, Kind.TREE in kinds, Kind.GREEDY in kinds, scores_early)
