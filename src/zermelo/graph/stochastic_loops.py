"""Zero-sum games with chance or simultaneous turns on a loop: play that makes progress, and exact values if any."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from zermelo.graph.induction import Exploded, weighed
from zermelo.graph.positions import Graph
from zermelo.graph.strong_components import Order
from zermelo.graph.valuation import Valuation, backed_up, fraction, rational, saddle
from zermelo.model.limits import Limits
from zermelo.model.numbers import simplest_between
from zermelo.model.rules import BOTH, DICE, OVER

MAX_POSITIONS = 100_000
MAX_COMPONENT = 5_000
MAX_UNKNOWNS = 300


class Bounded(Valuation):
    """Values from float bounds. `make_exact` replaces them with proved fractions, or raises `Exploded`."""

    def __init__(self, graph: Graph, order: Order, floors: Any) -> None:
        super().__init__(graph)
        self.method = "iteration from above and below" if order.loops else "backward induction with rounding outward"
        self._order, self._floors = order, floors
        self._exact: dict[int, Any] = {}
        self._progress: dict[tuple[int, int], dict[int, int]] = {}

    def bounds(self, position: int) -> tuple[Fraction, Fraction]:
        if position in self._exact:
            return (fraction(self._exact[position]),) * 2
        return Fraction(self._floors[position, 0]), -Fraction(self._floors[position, 1])

    def remarks(self, position: int) -> tuple[str, ...]:
        return self.notes if len(set(self.bounds(position))) > 1 else ()

    def best(self, position: int) -> list[int]:
        moves, children = super().best(position), self.graph.children(position)
        if len(moves) == 1 or not self._order.loops:
            return moves
        key = int(self._order.components[position]), int(self.graph.edges.turns[position])
        if key not in self._progress:
            self._progress[key] = self._escapes(self._order.members(key[0]), key[1], self._ahead, self._keeping)
        ranks = self._progress[key]
        return sorted(moves, key=lambda move: ranks.get(children[move], 0))

    def _ahead(self, position: int, player: int) -> bool:
        return self.bounds(position)[player] * (-1 if player else 1) > 0

    def _keeping(self, position: int, player: int) -> list[list[int]]:
        turn, children = self.graph.edges.turns[position], self.graph.children(position)
        if turn < 0:
            return [children]
        kept = [children[move] for move in Valuation.best(self, position)]
        return [kept] if turn == player else [[child] for child in kept]

    def _escapes(
        self,
        members: list[int],
        player: int,
        ahead: Callable[[int, int], bool],
        keeping: Callable[[int, int], list[list[int]]],
    ) -> dict[int, int]:
        """For each position where `player` is ahead, how many steps it is from a way out; too many if there is none.

        `keeping` lists, for each reply that costs the opponent nothing, the positions that may follow it.
        """
        never = len(members) + 1
        ranks = {position: never for position in members if ahead(position, player)}
        replies, parents = {position: keeping(position, player) for position in ranks}, dict[int, list[int]]()
        for position, groups in replies.items():
            for child in {child for group in groups for child in group}:
                parents.setdefault(child, []).append(position)
        frontier, rank = list(ranks), 0
        while frontier:
            rank += 1
            freed = {
                position
                for position in frontier
                if ranks[position] == never and all(any(ranks.get(c, 0) < rank for c in g) for g in replies[position])
            }
            ranks.update(dict.fromkeys(freed, rank))
            frontier = [parent for position in freed for parent in parents.get(position, ())]
        return ranks

    def make_exact(self, limits: Limits) -> None:
        graph, order, values = self.graph, self._order, self._exact
        if len(graph) > MAX_POSITIONS or int((order.starts[1:] - order.starts[:-1]).max()) > MAX_COMPONENT:
            raise Exploded(
                f"Exact values are sought in up to {MAX_POSITIONS:,} positions, {MAX_COMPONENT:,} to a loop."
            )
        for component in range(len(order.starts) - 1):
            limits.check(f"solving exactly: {len(values):,} of {len(graph):,}")
            members = order.members(component)
            if len(members) == 1 and members[0] not in graph.children(members[0]):
                values[members[0]] = self._backed_up(members[0], values.__getitem__)
            else:
                guesses = (guess(members) for guess in (self._simplest, self._evaluated))
                proved = next((guess for guess in guesses if guess and self._proves(guess)), None)
                if proved is None:
                    raise Exploded(
                        "No exact value could be proved; where simultaneous turns repeat it can be irrational."
                    )
                values.update(proved)
            weighed(values[members[0]], limits)
        self._progress.clear()
        self.method = "iteration from above and below, then an exact proof"

    def _backed_up(self, position: int, value: Callable[[int], Any]) -> Any:
        graph, turn, detail = self.graph, int(self.graph.edges.turns[position]), int(self.graph.edges.details[position])
        if turn == OVER:
            return rational(graph.outcomes[detail][0])
        return backed_up(turn, detail, [value(child) for child in graph.children(position)], graph.weights(position))

    def _simplest(self, members: Iterable[int]) -> dict[int, Any]:
        return {position: rational(simplest_between(*self.bounds(position))) for position in members}

    def _evaluated(self, members: list[int]) -> dict[int, Any] | None:
        """The exact worth of the play that the bounds suggest: one linear equation for each chance position."""
        turns, inside = self.graph.edges.turns, set(members)
        live = {position for position in members if self._ahead(position, 0) or self._ahead(position, 1)}
        unknowns = {position: row for row, position in enumerate(p for p in members if p in live and turns[p] == DICE)}
        if len(unknowns) > MAX_UNKNOWNS or (turns[members] == BOTH).any():
            return None
        onward = {p: self.graph.children(p)[self.best(p)[0]] for p in live if turns[p] != DICE}

        def landing(position: int) -> int:
            for _ in members:
                if position not in onward:
                    break
                position = onward[position]
            return position

        system, known = fmpq_mat(len(unknowns), len(unknowns)), fmpq_mat(len(unknowns), 1)
        for position, row in unknowns.items():
            for child, weight in zip(map(landing, self.graph.children(position)), self.graph.weights(position)):
                system[row, row] += weight
                if child in unknowns:
                    system[row, unknowns[child]] -= weight
                elif child not in inside:
                    known[row, 0] += weight * self._exact[child]
        try:
            found = dict(zip(unknowns, system.solve(known).entries() if unknowns else ()))
        except ZeroDivisionError:
            return None
        return {p: found.get(end, self._exact.get(end, fmpq(0))) for p, end in zip(members, map(landing, members))}

    def _proves(self, guess: dict[int, Any]) -> bool:
        """A fixed point is the value if each player, where ahead, can keep it and still not be held in the loop."""

        def value(position: int) -> Any:
            return guess[position] if position in guess else self._exact[position]

        def keeping(position: int, player: int) -> list[list[int]]:
            turn, children = self.graph.edges.turns[position], self.graph.children(position)
            if turn == DICE:
                return [children]
            if turn != BOTH:
                kept = [child for child in children if value(child) == guess[position]]
                return [kept] if turn == player else [[child] for child in kept]
            width = int(self.graph.edges.details[position])
            mix = saddle([value(child) for child in children], width)[1 + player]
            rows = [children[start : start + width] for start in range(0, len(children), width)]
            return [
                [reply[own] for own in mix.support()]
                for reply in (rows if player else zip(*rows))
                if sum(top * value(child) for top, child in zip(mix.tops, reply)) == guess[position] * mix.bottom
            ]

        def ahead(position: int, player: int) -> bool:
            return bool(guess[position] < 0 if player else guess[position] > 0)

        if any(self._backed_up(position, value) != worth for position, worth in guess.items()):
            return False
        ranks = (rank for player in (0, 1) for rank in self._escapes(list(guess), player, ahead, keeping).values())
        return all(rank <= len(guess) for rank in ranks)
