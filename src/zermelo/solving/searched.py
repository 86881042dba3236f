"""The whole strategy of a game that was searched. A search visits only what its proof needs, so the rest waits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.model.errors import LimitError, RulesError
from zermelo.model.limits import Exhausted, Limits, Stop
from zermelo.model.policy import Answers, Choice, only
from zermelo.model.results import Detail, GameSolution
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.solving.solver import Solver

SMALL = 250_000  # positions


class SearchedAnswers(Answers):
    """A small game is listed once, at the first question. In a larger one, one solver searches each position asked for.

    There a state counts as a key if the rules offer a decision in it, since only a listing could show that it never
    arises. Which of the two holds is settled once, so the keys never change.
    """

    def __init__(self, rules: Rules, limits: Limits, start: Any, value: Fraction, best: Sequence[str]) -> None:
        self.rules, self._limits, self._start, self._value, self._best = rules, limits, start, value, best

    @cached_property
    def _chosen(self) -> dict[Any, Choice]:
        return {}

    @cached_property
    def _onward(self) -> dict[Any, list[Any]]:
        """Where the side that is ahead next decides, after its chosen move."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in ("_solver", "_whole")}
        return state | {"_limits": replace(self._limits, progress=None)}

    def at(self, walk: Walk, detail: Detail) -> None:
        return None

    def solution_at(self, walk: Walk) -> GameSolution:
        from zermelo.solving.questions import Question, answer

        if self._small:
            return self._small.solution_at(walk)
        solution = answer(self._solver, self._solver.walk().placed(walk.state), Question(each=True)).solution
        assert solution
        return solution

    def in_full(self) -> Answers:
        return self._whole

    def choice(self, key: Any) -> Choice:
        if self._small:
            return self._small.choice(key)
        if key not in self._chosen:
            self._chosen[key] = self._searched(key)
        return self._chosen[key]

    def count(self) -> int:
        return self._whole.count()

    def keys(self) -> Iterator[Any]:
        return self._whole.keys()

    def pairs(self) -> Iterator[tuple[Any, Choice]]:
        return self._whole.pairs()

    @cached_property
    def _solver(self) -> "Solver":
        return self._solver_with(self._limits)

    @cached_property
    def _small(self) -> Answers | None:
        listed = self._listed(replace(self._limits, budget=SMALL))
        return listed if isinstance(listed, Answers) else None

    @cached_property
    def _whole(self) -> Answers:
        listed = self._small or self._listed(self._limits)
        if isinstance(listed, Stop):
            raise Exhausted(listed, f"{self.rules.name} has too many positions to list them all.")
        return listed

    def _solver_with(self, limits: Limits) -> "Solver":
        from zermelo.solving.solver import Solver

        return Solver(self.rules.game, limits)

    def _listed(self, limits: Limits) -> Answers | Stop:
        from zermelo.graph.answers import ListedAnswers

        solver = self._solver_with(limits)
        outcome = solver.whole(solver.walk().placed(self._start))
        if not (outcome.solution and outcome.traits and outcome.answers):
            assert outcome.stop
            return outcome.stop
        root = outcome.answers.at(solver.walk().placed(self._start), Detail.MOVES)
        assert root
        if root.value and (root.value[0] != self._value or not set(self._best) <= set(root.best_moves or ())):
            raise RulesError(
                f"{self.rules.name} no longer has the value and best moves that it was solved with. Either the rules "
                "have changed since, or a hint lies."
            )
        if isinstance(outcome.answers, ListedAnswers):
            outcome.answers.in_the_rules_order = not outcome.traits.loops  # as in the search's own `best_moves`
        return outcome.answers

    def _searched(self, state: Any) -> Choice:
        walk = self._solver.walk().placed(state)
        try:
            outcome = self._solver.attempt(walk, Detail.MOVES)
        except RulesError as error:  # the rules make no sense of it
            raise KeyError(state) from error
        solution = outcome.solution
        if solution is None:
            assert outcome.stop
            raise Exhausted(outcome.stop, "That position was not solved.")
        if solution.strategy:
            return solution.strategy
        if not solution.best_moves or not isinstance(solution.turn, int):
            raise KeyError(state)
        return only(solution.turn, {self._progressing(walk, solution, solution.turn): Fraction(1)}, self.rules.players)

    def _progressing(self, walk: Walk, solution: GameSolution, player: int) -> str:
        """The first best move that closes no loop with the moves already given out, since a loop would pay 0."""
        assert solution.best_moves
        if not solution.value or solution.value[player] <= 0:
            return solution.best_moves[0]
        for label in solution.best_moves:
            onward = self._next_decisions(walk.copy().follow([label]), player)
            if not self._leads_to(onward, walk.state):
                self._onward[walk.state] = onward
                return label
        raise LimitError(
            f"{self.rules.name} has positions that repeat, and is too large to list, so no move that makes progress "
            "was found here. `solve` from this position lists what is left of it."
        )

    def _next_decisions(self, walk: Walk, player: int) -> list[Any]:
        found, seen, queue, limits = [], {walk.state}, [walk.state], self._limits.afresh()
        with walk:
            for state in queue:  # grows as it is read
                limits.check("following the replies")
                moves = self.rules.possible(state)
                if moves and self.rules.turn(state) == player:
                    found.append(state)
                    continue
                children = {self.rules.play(state, move) for move in moves} - seen
                seen |= children
                queue += children
        return found

    def _leads_to(self, states: list[Any], target: Any) -> bool:
        seen, queue = set(states), list(states)
        for state in queue:  # grows as it is read
            fresh = set(self._onward.get(state, ())) - seen
            seen |= fresh
            queue += fresh
        return target in seen
