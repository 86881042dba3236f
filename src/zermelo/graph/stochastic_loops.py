"""Zero-sum games with chance or simultaneous turns on a loop: play that makes progress, and exact values if any."""

from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from zermelo.graph.escapes import Play, escapes
from zermelo.graph.induction import weighed
from zermelo.graph.intervals import Intervals
from zermelo.graph.positions import Graph
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation, backed_up, fraction, onward, rational, with_progress
from zermelo.model.limits import Cause, Limits, Stop
from zermelo.model.numbers import simplest_between
from zermelo.model.results import Mix
from zermelo.model.rules import BOTH, DICE, OVER

MAX_POSITIONS = 100_000
MAX_COMPONENT = 5_000
MAX_UNKNOWNS = 300
_TOO_LARGE = Stop(
    Cause.SIZE, f"Exact values are sought in up to {MAX_POSITIONS:,} positions, {MAX_COMPONENT:,} to a loop."
)
_IRRATIONAL = Stop(Cause.SIZE, "No exact value could be proved; where simultaneous turns repeat it can be irrational.")
_UNPROVED = Stop(Cause.SIZE, f"No exact value could be proved; one is sought for up to {MAX_UNKNOWNS} rolls to a loop.")
_Step = tuple[int, Any]  # where a move leads, and its reward


class Bounded(Valuation):
    """Values from float bounds, with play that is sure of them. `make_exact` replaces both with proved fractions."""

    def __init__(self, graph: Graph, order: Order, found: Intervals) -> None:
        super().__init__(graph)
        self._order, self._found = order, found
        self._exact: dict[int, Any] = {}
        self._escapes: dict[tuple[int, int], Play] = {}  # by position and player, where the value is exact

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        if position in self._exact:
            return (fraction(self._exact[position]),) * 2
        return Fraction(self._found.floors[0, position]), -Fraction(self._found.floors[1, position])

    def remarks(self, position: int) -> tuple[str, ...]:
        least, most = self.bounds(position)
        if least == most:
            return ()
        gap = Context(2, ROUND_CEILING).divide(Decimal((most - least).numerator), (most - least).denominator)
        return *self.notes, f"Each player's strategy is sure of their own bound, so it is within {gap:g} of best play."

    def best(self, position: int) -> list[int]:
        player = int(self.graph.edges.turns[position])
        play = self._play(position, player)
        return with_progress(self.after(position), player, self.bounds(position), play if type(play) is int else None)

    def mixes(self, position: int) -> Sequence[Mix]:
        kept = (self._play(position, player) for player in (0, 1))
        return [mix if isinstance(mix, tuple) else usual for mix, usual in zip(kept, super().mixes(position))]

    def columns(self, positions: Any) -> dict[str, Any]:
        if self._exact:
            listed = [tuple(sorted(set(self.bounds(position)))) for position in positions.tolist()]
            return {"ranges": (listed, np.arange(len(listed)))}
        floors = self._found.floors
        return {"floor": floors[0, positions].view(np.int64), "ceiling": (-floors[1, positions]).view(np.int64)}

    def progress(self, positions: Any) -> Any:
        if not self._order.loops:
            return None
        turns = self.graph.edges.turns[positions]
        plays = np.where(turns >= 0, self._found.plays[positions], -1)
        if not self._exact:
            return plays
        for row in np.flatnonzero(turns >= 0).tolist():
            play = self._play(int(positions[row]), int(turns[row]))
            plays[row] = -1 if play is None else play
        return plays

    def _assured(self, position: int, player: int) -> Fraction:
        least, most = self.bounds(position)
        return -most if player else least

    def _play(self, position: int, player: int) -> Play:
        """What the player must do so as not to stall; None where any play that keeps the value will do."""
        if position in self._exact or not self._order.loops:
            return self._escapes.get((position, player))
        place, edges = int(self._found.plays[position]), self.graph.edges
        if edges.turns[position] != BOTH:
            return place if place >= 0 else None
        columns = int(edges.details[position])
        rows = len(self.graph.children(position)) // columns
        both = self._found.mixes[place : place + rows + columns].tolist()
        weights = [*map(Fraction, both[rows:] if player else both[:rows])]
        return tuple(weight / sum(weights) for weight in weights) if any(weights) else None

    def make_exact(self, limits: Limits) -> Stop | None:
        """Prove one component after another, from the ends back. Those that are proved stay so."""
        graph, order, values = self.graph, self._order, self._exact
        turns = graph.edges.turns
        if len(graph) > MAX_POSITIONS or int(np.diff(order.starts).max()) > MAX_COMPONENT:
            return _TOO_LARGE

        for component in range(len(order.starts) - 1):
            if stop := limits.stop(f"solving exactly: {len(values):,} of {len(graph):,}"):
                return stop
            members = order.members(component)
            values.update({end: self._backed_up(end, values.__getitem__) for end in members if turns[end] == OVER})
            members = [position for position in members if position not in values]
            if not members:
                continue
            if len(members) == 1 and members[0] not in graph.children(members[0]):
                values[members[0]] = self._backed_up(members[0], values.__getitem__)
            elif not any(self._adopted(guess(members)) for guess in (self._simplest, self._evaluated)):
                return _IRRATIONAL if (turns[members] == BOTH).any() else _UNPROVED
            weighed(values[members[0]], limits)
        return None

    def _backed_up(self, position: int, value: Callable[[int], Any]) -> Any:
        graph = self.graph
        turn, detail = int(graph.edges.turns[position]), int(graph.edges.details[position])
        if turn == OVER:
            return rational(graph.outcomes[detail][0])
        return backed_up(turn, detail, onward(graph, position, value), graph.weights(position))

    def _simplest(self, members: Iterable[int]) -> dict[int, Any]:
        return {position: rational(simplest_between(*self.bounds(position))) for position in members}

    def _evaluated(self, members: list[int]) -> dict[int, Any] | None:
        """The exact worth of the play that the bounds suggest: one linear equation for each chance position."""
        turns = self.graph.edges.turns
        live = {position for position in members if max(self._assured(position, player) for player in (0, 1)) > 0}
        rolls = [position for position in members if position in live and turns[position] == DICE]
        if len(rolls) > MAX_UNKNOWNS or (turns[members] == BOTH).any():
            return None
        decisions = live.difference(rolls)
        chosen = {position: self._steps(position)[self.best(position)[0]] for position in decisions}

        def landing(position: int, won: Any) -> _Step:
            """Where the chosen moves lead, up to the next roll or way out, and what has been won by then."""
            for _ in members:
                if position not in chosen:
                    break
                position, won = chosen[position][0], won + chosen[position][1]
            return position, won

        found = self._worth_of_rolls(rolls, set(members), landing)
        if found is None:
            return None
        landings = {position: landing(position, fmpq(0)) for position in members}
        return {position: won + found.get(end, self._exact.get(end, 0)) for position, (end, won) in landings.items()}

    def _worth_of_rolls(
        self, rolls: list[int], inside: set[int], landing: Callable[[int, Any], _Step]
    ) -> dict[int, Any] | None:
        """Each is the mean of where its outcomes land. None if those equations do not settle them."""
        rows = {position: row for row, position in enumerate(rolls)}
        system, known = fmpq_mat(len(rolls), len(rolls)), fmpq_mat(len(rolls), 1)
        for position, row in rows.items():
            for step, weight in zip(self._steps(position), self.graph.weights(position)):
                child, won = landing(*step)
                system[row, row] += weight
                known[row, 0] += weight * won
                if child in rows:
                    system[row, rows[child]] -= weight
                elif child not in inside:
                    known[row, 0] += weight * self._exact[child]
        try:
            return dict(zip(rolls, system.solve(known).entries())) if rolls else {}
        except ZeroDivisionError:
            return None

    def _steps(self, position: int) -> list[_Step]:
        return list(zip(self.graph.children(position), map(rational, self.graph.gains(position))))

    def _adopted(self, guess: dict[int, Any] | None) -> bool:
        """Take a guess at a component's values as exact, if it can be proved."""
        if guess is None:
            return False

        def value(position: int) -> Any:
            return guess[position] if position in guess else self._exact[position]

        if any(self._backed_up(position, value) != worth for position, worth in guess.items()):
            return False
        plays = {}
        for player in (0, 1):
            found = escapes(self.graph, list(guess), value, player)
            if found is None:
                return False
            plays.update({(position, player): play for position, play in found.items()})
        self._escapes.update(plays)
        self._exact.update(guess)
        return True
