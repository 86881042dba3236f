"""Finds out about a position, its moves and the way to it, in the order that someone who is watching would want."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from zermelo.analysis.play.routes import Halt, Labels
from zermelo.analysis.play.worths import MAX_VALUED, Knowledge, is_bottomless, is_settled
from zermelo.hidden.sketching import is_small, sketch
from zermelo.model.game_tree import Sketch
from zermelo.model.limits import Exhausted, Limits, amended
from zermelo.model.outcomes import Outcome
from zermelo.model.results import Detail, GameSolution
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.solving.endings import MANY, Deepening, listed_if_small
from zermelo.solving.solver import Solver

_FIRST_TRY, _FOR_GLANCES, _FOR_DISTANCES = 3.0, 2.0, 2.0  # seconds
_LONGEST_GLANCE = 0.25
_MOST_GLANCES = 200
Places = dict[Labels, Walk]


class Appraiser:
    """For a game with nothing hidden. What it finds goes into `known` at once, where other threads may read it."""

    def __init__(self, solver: Solver) -> None:
        rules = solver.rules
        self._solver, self._loops = solver, False
        self.known = Knowledge(zero_sum=rules.scored and rules.players == 2)
        self.advised: set[Labels] = set()  # the positions whose first-ranked move is fit to be played
        self.sketches: dict[Labels, Sketch] = {}

    def appraise(self, halts: Sequence[Halt]) -> None:
        """Raises `KeyboardInterrupt` if it is stopped."""
        here, limits = halts[-1], self._solver.limits
        is_solved = self._prove(here.labels, here.walk, Detail.MOVES, self._within(_FIRST_TRY))
        onward = self._onward(here)
        earlier = {halt.labels: halt.walk for halt in reversed(halts[:-1])}
        if not is_solved:
            self._glance_ahead(here, onward)
            self.advised.add(here.labels)
            self._glance_at(earlier)
            self._solve_in_full(here)
        elif not self._loops:  # where play can loop, only the distances tell which best move makes progress
            self.advised.add(here.labels)

        is_solved = is_settled(self.known.at(here.labels))
        self._prove_each(onward, limits.afresh().part(1 if is_solved else 0.1))
        self.advised.add(here.labels)
        if is_solved:
            self._measure_distances(here, onward)
            self._draw(here)
        self._look_back(halts)
        self._glance_at(onward | earlier)

    def _within(self, seconds: float) -> Limits:
        limits = self._solver.limits.afresh()
        return limits if limits.budget else replace(limits, seconds=min(seconds, limits.seconds or math.inf))

    def _onward(self, here: Halt) -> Places:
        """The positions one move on, the best first, since there may be too many for all to be valued."""
        if len(here.menus) == 1:
            (player,) = here.menus
            ways = [{player: label} for label in self.known.ranked(here, player)[:MAX_VALUED]]
        else:
            ways = list(here.cells()) if 0 < here.cell_count <= MAX_VALUED else []
        places = {here.labels_after(picks): here.walk_after(picks) for picks in ways}
        for labels, walk in places.items():
            self._note_if_over(labels, walk)
        return places

    def _note_if_over(self, labels: Labels, walk: Walk) -> bool:
        with walk:
            if self._solver.has_moves(walk):
                return False
            payoffs = tuple(map(Fraction, walk.rules.payoffs(walk.state)))
        self.known.add(labels, GameSolution(status="exact", method="the rules", value=payoffs, distance=0))
        return True

    def _prove(self, labels: Labels, walk: Walk, detail: Detail, limits: Limits) -> bool:
        """Whether it is done."""
        if self._note_if_over(labels, walk) or is_bottomless(self.known.at(labels)):
            return True
        outcome = self._solver.attempt(walk, detail, limits)
        self._note(labels, walk, outcome)
        solution = outcome.solution
        return solution is not None and is_settled(solution) and (outcome.stop is None or solution.value is None)

    def _note(self, labels: Labels, walk: Walk, outcome: Outcome[GameSolution]) -> None:
        solution, traits, answers = outcome.solution, outcome.traits, outcome.answers
        if traits:
            self._loops |= traits.loops
            self.known.chance |= traits.chance
            self.known.lucky |= traits.chance or traits.simultaneous
            self.known.zero_sum |= traits.listed and traits.constant_sum and traits.players == 2
        if answers and not is_settled(solution):
            self._solver.forget()  # or else its loose bounds would answer the next try
        elif answers and answers.positions and solution and not self.known.lucky:
            with walk:
                solution = amended(solution, distance=answers.distance(walk.state))
            if solution.distance is None and self._loops:
                self.known.endless.add(labels)
        if solution:
            self.known.add(labels, solution)

    def _solve_in_full(self, here: Halt) -> None:
        outcome = self._solver.outcome(here.walk, Detail.MOVES)
        if self._solver.limits.ctrl_c.pressed:  # its estimate was made in a hurry, but its bounds are proved
            proved = outcome.solution
            if proved and not is_settled(proved):
                proved = amended(proved, status="bounded")
            self._note(here.labels, here.walk, outcome._replace(solution=proved))
            raise KeyboardInterrupt
        self._note(here.labels, here.walk, outcome)
        self._solver.delivered(outcome)

    def _prove_each(self, places: Places, clock: Limits) -> None:
        """A hard position gets half of the time that is left."""
        wanted = [labels for labels in places if not is_settled(self.known.at(labels))]
        for done, labels in enumerate(wanted):
            if clock.left() <= 0:
                return
            is_last = done == len(wanted) - 1
            self._prove(labels, places[labels], Detail.VALUE, clock.rest().part(1 if is_last else 0.5))

    def _glance_ahead(self, here: Halt, onward: Places) -> None:
        self._glance(here.labels, here.walk, _LONGEST_GLANCE)  # most of a first glance goes on compiling
        self._glance_at(onward)
        found = self._solver.glance(here.walk, _LONGEST_GLANCE)
        is_ranked = all(self.known.worth_of_pick(here, *pick) for pick in _every_pick(here))
        if found:  # the glances at its moves saw more than one glance at the position can
            self.known.add(here.labels, amended(found, best_moves=()) if is_ranked else found)

    def _glance_at(self, places: Places) -> None:
        wanted = [labels for labels in places if _is_vague(self.known.at(labels))][:_MOST_GLANCES]
        for labels in wanted:
            self._glance(labels, places[labels], min(_LONGEST_GLANCE, _FOR_GLANCES / len(wanted)))

    def _glance(self, labels: Labels, walk: Walk, seconds: float) -> None:
        if found := self._solver.glance(walk, seconds):
            self.known.add(labels, found)

    def _measure_distances(self, here: Halt, onward: Places) -> None:
        """A search gives none. A small game is listed for them, and in a larger one only the short ones are found."""
        places = {here.labels: here.walk} | onward
        wanted = {labels: walk for labels, walk in places.items() if self._lacks_a_distance(labels)}
        if not wanted or self.known.lucky or self._solver.saved:
            return
        if listed_if_small(self._solver, here.walk):
            for labels, walk in wanted.items():
                self._prove(labels, walk, Detail.VALUE, self._within(_FOR_DISTANCES))
            return

        search = Deepening(self._solver, self._within(_FOR_DISTANCES), MANY)
        with contextlib.suppress(Exhausted):
            for moves in itertools.count(1):
                for labels in [labels for labels, walk in wanted.items() if search.is_at(walk, moves)]:
                    self.known.add_distance(labels, moves)
                    del wanted[labels]
                if not wanted:
                    return

    def _lacks_a_distance(self, labels: Labels) -> bool:
        solution = self.known.at(labels)
        if solution is None or solution.value is None:
            return False
        return solution.distance is None and labels not in self.known.endless

    def _draw(self, here: Halt) -> None:
        clock = self._within(_FOR_DISTANCES)
        if here.menus and is_small(here.walk, clock):
            answers = self._solver.known
            if answers is None or answers.at(here.walk, Detail.VALUE) is None:
                answers = listed_if_small(self._solver, here.walk)
            self.sketches[here.labels] = sketch(here.walk.copy(), answers, clock.afresh())

    def _look_back(self, halts: Sequence[Halt]) -> None:
        """Value the positions on the way here, up to the first that is too hard, to find the blunders."""
        for later, halt in itertools.pairwise(reversed(halts)):
            known, is_together = self.known.at(halt.labels), len(halt.menus) > 1
            if not is_settled(known) or (is_together and self.known.mixes(halt) is None):
                detail = Detail.MOVES if is_together else Detail.VALUE
                if not self._prove(halt.labels, halt.walk, detail, self._within(_FIRST_TRY)):
                    return
            if is_together:
                played = halt.picks_towards(later).items()
                ways = [picks for pick in played for picks, _ in self.known.outcomes(halt, *pick)]
                places = {halt.labels_after(picks): halt.walk_after(picks) for picks in ways}
                self._prove_each(places, self._within(_FIRST_TRY))


def _every_pick(halt: Halt) -> list[tuple[int, str]]:
    return [(player, label) for player, menu in halt.menus.items() if player != DICE for label in menu]


def _is_vague(solution: GameSolution | None) -> bool:
    return solution is None or (solution.status == "bounded" and not is_settled(solution))
