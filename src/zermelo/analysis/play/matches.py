"""One game against the solution, played a move at a time and then reviewed."""

import contextlib
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from zermelo.analysis.play.routes import drawn, evenly, joint_picks, menus_at
from zermelo.hidden.phrasing import Phrasing
from zermelo.model.game import words_of
from zermelo.model.limits import Exhausted
from zermelo.model.results import Detail, GameSolution, Shares
from zermelo.model.rules import DICE
from zermelo.model.walk import Walk
from zermelo.solving.endings import fastest_play
from zermelo.solving.solver import Solver


@dataclass(frozen=True)
class Slip:
    """A move of the person's that best play would not make."""

    number: int
    label: str
    better: tuple[str, ...]
    before: Fraction | None  # their value before and after, where it is known without peeking
    after: Fraction | None


class Sparring:
    def __init__(self, solver: Solver, seat: int) -> None:
        self.solver, self.seat, self.chooser = solver, seat, random.Random(solver.limits.seed)
        self.rules, self.walk = self.solver.rules, self.solver.walk()
        self._phrasing = Phrasing(self.rules)
        solver.workspace.sparring = True
        if solver.saved:
            solver.saved.required(self.walk, Detail.VALUE)
        self._decisions: list[int] = []  # how many moves had been made when the person was to move
        self._solved: dict[Any, GameSolution] = {}

    def menus(self, walk: Walk | None = None) -> dict[int, dict[str, Any]]:
        """Each deciding player's moves by label; empty at a chance turn or the end."""
        return {player: menu for player, menu in menus_at(walk or self.walk).items() if player != DICE}

    @property
    def payoffs(self) -> tuple[Any, ...] | None:
        with self.walk:
            return None if self.rules.moves(self.walk.state) else self.rules.payoffs(self.walk.state)

    def view(self) -> str:
        """The position, or in a game with hidden information only what the person sees."""
        with self.walk:
            if not self.rules.hidden:
                return self.rules.show(self.walk.state)
            if self.rules.from_data and not self.rules.moves(self.walk.state):  # a file's leaves show nothing
                return f"The moves were: {words_of(self.rules.game).line(self.walk.labels())}"
            return f"You see: {self._phrasing.sight(self.rules.sees(self.walk.state, self.seat)) or 'nothing'}"

    def solution(self, walk: Walk) -> GameSolution:
        key = tuple(walk.steps) if self.rules.hidden else walk.state
        if key not in self._solved:
            self._solved[key] = self.solver.solve(walk, Detail.MOVES)
        return self._solved[key]

    def fastest(self, walk: Walk) -> tuple[list[str], int | None]:
        """The best moves; where the distance is known or quick to find, only those that keep to it."""
        solution, traits = self.solution(walk), self.solver.traits
        if solution.status == "exact" and not (traits.hidden or traits.chance or traits.simultaneous):
            answers = self.solver.attempt(walk).answers
            with contextlib.suppress(Exhausted):
                distance, fastest = fastest_play(self.solver, walk, answers, insist=False) if answers else (None, None)
                if fastest and distance:
                    with walk:
                        return list(map(self.rules.label, fastest(walk, distance))), distance
        return list(solution.best_moves or ()), None

    def advice(self, player: int, walk: Walk | None = None) -> Shares:
        """The solution's mix for a player. Where something is hidden, it hangs only on what that player has seen."""
        walk = walk or self.walk
        solution, labels = self.solution(walk), list(self.menus(walk)[player])
        if solution.strategy and solution.strategy[player]:
            return solution.strategy[player]
        best = [label for label in self.fastest(walk)[0] if label in labels][:1] or labels
        return evenly(best)

    def step(self, label: str | None) -> dict[int, str]:
        """Make one move, with the person's part of it given by `label`. Returns who played what; DICE is chance."""
        menus, rules = self.menus(), self.rules
        picks = {}
        for player, menu in menus.items():
            if player == self.seat and label is not None:
                picks[player] = label
            elif len(menu) == 1:
                picks[player] = next(iter(menu))
            else:
                picks[player] = drawn(self.advice(player), self.chooser)
        if label is not None:
            self._decisions.append(len(self.walk.steps))
        with self.walk as walk:
            moves = [menus[player][pick] for player, pick in picks.items()]
            if not menus:
                moves = [walk.draw(self.chooser, rules.moves(walk.state))]
                picks[DICE] = rules.label(moves[0])
            walk.push(tuple(moves) if rules.together(walk.state) else moves[0])
        return picks

    def undo(self) -> bool:
        if not self._decisions:
            return False
        length = self._decisions.pop()
        while len(self.walk.steps) > length:
            self.walk.pop()
        return True

    def review(self) -> tuple[Slip | None, bool]:
        """The person's first slip, and whether every one of their decisions could be judged."""
        judged = True
        for made in self._decisions:
            before = self.walk.copy()
            while len(before.steps) > made:
                before.pop()
            solution, move = self.solution(before), self.walk.steps[made][1]
            together = solution.turn == "together"
            label = next(
                name
                for name, one in self.menus(before)[self.seat].items()
                if one == (move[self.seat] if together else move)
            )
            better = tuple(self.advice(self.seat, before)) if solution.strategy else solution.best_moves or ()
            if solution.status == "estimated" and solution.regret is None:
                judged = False
            elif label not in better and self.rules.hidden:
                return Slip(made + 1, label, better, None, None), judged
            elif label not in better:
                had, got = self._worth(solution), self._after(before, move, together)
                if had is None or got is None:
                    judged = False
                elif got < had - (0 if solution.value else Fraction(1, 10**9)):
                    return Slip(made + 1, label, better, had, got), judged
        return None, judged

    def _worth(self, solution: GameSolution) -> Fraction | None:
        if solution.value:
            return solution.value[self.seat]
        return Fraction(solution.estimate or 0) * (-1 if self.seat else 1) if solution.status == "bounded" else None

    def _after(self, before: Walk, move: Any, together: bool) -> Fraction | None:
        """What the person's move is worth; at a simultaneous turn, against the others' mixes and not their luck."""
        if not together:
            return self._worth(self.solution(before.retrace([move])))
        menus = self.menus(before)
        others = {player: self.advice(player, before) for player in menus if player != self.seat}
        total = Fraction(0)
        for picks, chance in joint_picks(others):
            moves = tuple(menus[player][picks[player]] if player in picks else move[player] for player in menus)
            worth = self._worth(self.solution(before.retrace([moves])))
            if worth is None:
                return None
            total += worth * chance
        return total
