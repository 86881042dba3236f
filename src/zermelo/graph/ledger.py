"""Values that are kept by state, with no moves. Best play is found by playing each move and looking it up."""

import math
import struct
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.engine.totals import Totals
from zermelo.graph.valuation import Range, best_mixes, with_progress
from zermelo.model.errors import LimitError, RulesError
from zermelo.model.limits import amended
from zermelo.model.numbers import approximate
from zermelo.model.policy import Answers, Choice, Policy, hurrying, only
from zermelo.model.results import Detail, GameSolution, Mix, shares, turn_name
from zermelo.model.rules import BOTH, DICE, OVER, Rules
from zermelo.model.walk import Walk

# A column has an integer for each position, or is a list of rows of fractions with an index for each position:
#   whole: added to the value, in units of 1 / scale      floor, ceiling: the bits of a float
#   listed: player 0's value, or everyone's payoffs       ranges: a value, or two bounds
#   distance: -1 for none; with seats after it, if those players hurry
#   progress: the key to move to, modulo MARKS, or -1     mixes: by player, label to share
#   hopeless: 1 where play costs without limit
Columns = dict[str, Any]
HOPELESS = "However it is played, this may go on for ever, and cost without limit."
MARKS = (1 << 31) - 1  # a prime


class Entry(NamedTuple):
    """What is still to be won at a position."""

    bounds: Range
    payoffs: Mix | None  # where they are not zero-sum
    distances: dict[str, int]
    progress: int
    mixes: Any
    hopeless: bool


class _Option(NamedTuple):
    move: Any
    state: Any  # that it leads to
    entry: Entry


def distance_name(players: Iterable[int]) -> str:
    return " ".join(["distance", *map(str, sorted(players))])


def entry_of(columns: Columns, row: int, scale: int, float_scale: int = 1) -> Entry:
    cells: dict[str, Any] = {
        name: column[0][column[1][row]] if isinstance(column, tuple) else int(column[row])
        for name, column in columns.items()
    }
    if "floor" in cells:
        ends = struct.unpack("2d", struct.pack("2q", cells["floor"], cells["ceiling"]))
        least, most = (Fraction(end) / float_scale for end in ends)
    elif "ranges" in cells:
        least, most = cells["ranges"][0], cells["ranges"][-1]
    else:
        least = most = cells.get("listed", (0,))[0] + Fraction(cells.get("whole", 0), scale)
    return Entry(
        bounds=(least, most),
        payoffs=tuple(cells["listed"]) if len(cells.get("listed", ())) > 1 else None,
        distances={name: cell for name, cell in cells.items() if name.startswith("distance")},
        progress=cells.get("progress", -1),
        mixes=cells.get("mixes"),
        hopeless=bool(cells.get("hopeless")),
    )


class Ledger(ABC):
    spelling: Any
    totals: Totals
    positions: int | None  # None if some are not kept
    deciding: int
    alone = False

    @abstractmethod
    def entry(self, state: Any) -> Entry:
        """Raises KeyError."""

    @abstractmethod
    def distance_counts(self) -> list[int] | None: ...


class LedgerAnswers(Answers):
    def __init__(self, ledger: Ledger, rules: Rules, start: Any, model: GameSolution) -> None:
        """`model` has the method, engine, nodes and notes of every position's solution."""
        self.ledger, self.rules, self.start, self.model = ledger, rules, start, model

    @property
    def positions(self) -> int | None:
        return self.ledger.positions

    @property
    def alone(self) -> bool:
        return self.ledger.alone

    def distance_counts(self) -> list[int] | None:
        return self.ledger.distance_counts()

    def at(self, walk: Walk, detail: Detail) -> GameSolution | None:
        try:
            entry = self.ledger.entry(walk.state)
        except KeyError:
            return None
        with walk:
            return self._described(walk.state, entry, detail)

    def _described(self, state: Any, entry: Entry, detail: Detail) -> GameSolution:
        rules = self.rules
        turn = self._turn(state)
        solution = amended(self.model, turn=turn_name(turn), policy=Policy(self))
        if entry.hopeless:
            return hopeless(solution)
        solution = valued(solution, self._bounds(state, entry), self._payoffs(state, entry))
        if entry.distances and max(entry.distances.values()) < 0:
            solution = amended(solution, notes=(never_ends(rules), *solution.notes))
        if detail is Detail.VALUE:
            return solution
        return amended(
            solution,
            best_moves=tuple(map(rules.label, self._best(state, entry))) if turn >= 0 else (),
            line=tuple(self._line(state)) if detail is Detail.LINE else None,
            strategy=self._mixes(state, entry) if turn == BOTH else None,
        )

    def _turn(self, state: Any) -> int:
        return self.rules.turn(state) if self.rules.moves(state) else OVER

    def _bounds(self, state: Any, entry: Entry) -> Range:
        banked = self.ledger.totals.banked(state)
        return entry.bounds[0] + banked, entry.bounds[1] + banked

    def _payoffs(self, state: Any, entry: Entry) -> Mix:
        future = entry.payoffs or (entry.bounds[0], -entry.bounds[0])[: self.rules.players]
        return tuple(paid + self.ledger.totals.banked(state, player) for player, paid in enumerate(future))

    def distance(self, state: Any) -> int | None:
        return self._distance(state, self.ledger.entry(state))

    def _distance(self, state: Any, entry: Entry) -> int | None:
        name = "distance" if "distance" in entry.distances else distance_name(hurrying(self._payoffs(state, entry)))
        return None if entry.distances.get(name, -1) < 0 else entry.distances[name]

    def _options(self, state: Any) -> list[_Option]:
        moves = self.rules.possible(state)
        children = [self.rules.play(state, move) for move in moves]
        try:
            return [_Option(move, child, self.ledger.entry(child)) for move, child in zip(moves, children)]
        except KeyError:
            raise RulesError("a move leads to a position that the solution lacks, so the rules have changed") from None

    def _best(self, state: Any, entry: Entry) -> list[Any]:
        """The one to play comes first."""
        mover = self.rules.turn(state)
        options = [option for option in self._options(state) if not option.entry.hopeless]
        if entry.payoffs:
            paid = [self._payoffs(option.state, option.entry)[mover] for option in options]
            return [option.move for option, payoff in zip(options, paid) if payoff == max(paid)]

        own = self._bounds(state, entry)
        ranges = [self._bounds(option.state, option.entry) for option in options]
        best = with_progress(ranges, mover, own, None)
        if entry.progress >= 0:
            key = self.ledger.spelling.key
            leading = (index for index in best if key(options[index].state) % MARKS == entry.progress)
            best = with_progress(ranges, mover, own, next(leading, None))
        elif (distance := self._distance(state, entry)) is not None:
            best.sort(key=lambda index: self._distance(options[index].state, options[index].entry) != distance - 1)
        return [options[index].move for index in best]

    def _mixes(self, state: Any, entry: Entry) -> Choice:
        if entry.mixes:
            return tuple({label: Fraction(share) for label, share in mix.items()} for mix in entry.mixes)
        ranges = [self._bounds(option.state, option.entry) for option in self._options(state)]
        return labelled(self.rules, self.rules.menus(state), best_mixes(ranges, self.rules.width(state)))

    def _line(self, state: Any) -> Iterator[str]:
        """Best play up to the end, a repeat, or the first chance or simultaneous turn."""
        rules, seen = self.rules, set()
        while self._turn(state) >= 0 and state not in seen:
            seen.add(state)
            move = self._best(state, self.ledger.entry(state))[0]
            yield rules.label(move)
            state = rules.play(state, move)

    def choice(self, key: Any) -> Choice:
        rules = self.rules
        entry = self.ledger.entry(key)
        turn = self._turn(key)
        if turn in (DICE, OVER) or entry.hopeless:
            raise KeyError(key)
        if turn == BOTH:
            return self._mixes(key, entry)
        return only(turn, {rules.label(self._best(key, entry)[0]): Fraction(1)}, rules.players)

    def count(self) -> int:
        if self.ledger.positions is None:
            raise LimitError(f"{self.rules.name} has too many positions to list them all. Raise --memory.")
        return self.ledger.deciding

    def keys(self) -> Iterator[Any]:
        self.count()  # refuses where not all are kept
        rules, key = self.rules, self.ledger.spelling.key
        seen, queue = {key(self.start)}, deque([self.start])
        while queue:
            state = queue.popleft()
            moves = rules.possible(state)
            if moves and rules.turn(state) != DICE and not self.ledger.entry(state).hopeless:
                yield state
            for child in (rules.play(state, move) for move in moves):
                if (own := key(child)) not in seen:
                    seen.add(own)
                    queue.append(child)


def valued(solution: GameSolution, bounds: Range, payoffs: Mix) -> GameSolution:
    least, most = bounds
    if least == most:
        return amended(solution, status="exact", value=payoffs)
    return amended(solution, status="bounded", bounds=bounds, estimate=approximate((least + most) / 2))


def hopeless(solution: GameSolution) -> GameSolution:
    return amended(solution, status="bounded", bounds=(None, None), estimate=-math.inf, notes=(HOPELESS,))


def never_ends(rules: Rules) -> str:
    return f"With best play the game never ends, which pays {'only the rewards on the way' if rules.stepped else 0}."


def labelled(rules: Rules, menus: Sequence[Sequence[Any]], mixes: Sequence[Mix]) -> Choice:
    return tuple(shares([*map(rules.pick_label, menu)], mix) for menu, mix in zip(menus, mixes))
