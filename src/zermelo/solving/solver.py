"""Puts positions of one game to the plan, and keeps what one answer can give the next."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from zermelo.model.game import Game
from zermelo.model.limits import CTRL_C, Cause, Limits, Stop, amended
from zermelo.model.outcomes import Outcome, Proof, Traits
from zermelo.model.policy import Answers
from zermelo.model.results import Detail, GameSolution, turn_name
from zermelo.model.rules import BOTH, DICE, OVER, Rules
from zermelo.model.theories import theories
from zermelo.model.walk import Walk
from zermelo.solving.delivery import delivered
from zermelo.solving.lookout import Lookout
from zermelo.solving.plan import Role, follow
from zermelo.solving.tasks import RulesTask, Workspace

if TYPE_CHECKING:
    from zermelo.hidden.tree import Tree

_EVERY_ROLE = frozenset(Role)
_PROVING = _EVERY_ROLE - {Role.SAMPLE}
_GLANCE_NODES = 200_000
_BRIEF = Stop(Cause.TIME, "This is from a short search.")


class Solver:
    def __init__(self, game: Game, limits: Limits) -> None:
        self.rules, self.limits = Rules(game), limits
        self.workspace = Workspace(self.rules, limits)
        self._last: Outcome[GameSolution] = Outcome()
        self.saved: Answers | None = None
        self._saved_traits: Traits | None = None

    def answer_from(self, saved: Answers, traits: Traits) -> None:
        """From now on nothing is solved."""
        self.saved, self._saved_traits = saved, traits

    @property
    def known(self) -> Answers | None:
        """What the last solve knows of other positions."""
        return self.saved or self._last.answers

    @cached_property
    def traits(self) -> Traits:
        """What is known before any position is solved."""
        rules = self.rules
        if self._saved_traits:
            return self._saved_traits
        impartial = rules.impartial or type(rules.game) in theories
        turns = () if rules.hidden or impartial else self.workspace.engine.turns
        return Traits(
            rules.players,
            scored=rules.scored,
            may_pick=rules.simultaneous,
            impartial=impartial,
            hidden=rules.hidden,
            chance=DICE in turns,
            simultaneous=BOTH in turns,
        )

    def forget(self) -> None:
        """Free the memory of the last solve."""
        self._last, self.workspace.prover, self.workspace.tree = Outcome(), None, None

    def tree(self, limits: Limits | None = None) -> "Tree":
        """The whole tree, which a solve of a game with hidden information has kept."""
        from zermelo.hidden.unfolding import interpreted_tree, unfolded

        workspace, limits = self.workspace, limits or self.limits.afresh()
        if not self.rules.hidden:
            return interpreted_tree(self.walk(), limits)
        workspace.tree = workspace.tree or unfolded(self.walk(), lambda: workspace.engine, limits, Proof())
        return workspace.tree

    def walk(self, moves: str | Iterable[object] = ()) -> Walk:
        return Walk(self.rules).follow(moves)

    def solve(self, walk: Walk, detail: Detail = Detail.LINE, steps: bool = False) -> GameSolution:
        with self.limits.ctrl_c:
            return self.delivered(self.outcome(walk, detail, steps))

    def delivered(self, outcome: Outcome[GameSolution]) -> GameSolution:
        return delivered(outcome, self.limits, "The game was not solved, and only zero-sum games get bounds.")

    def outcome(self, walk: Walk, detail: Detail = Detail.LINE, steps: bool = False) -> Outcome[GameSolution]:
        # A search cannot show its working.
        return self._followed(walk, detail, _EVERY_ROLE - {Role.SEARCH} if steps else _EVERY_ROLE, steps)

    def attempt(self, walk: Walk, detail: Detail = Detail.VALUE, limits: Limits | None = None) -> Outcome[GameSolution]:
        """With no sampling, so past a limit there may be no solution."""
        return self._heeding(self._followed(walk, detail, _PROVING, limits=limits))

    def attempt_unless_hopeless(self, walk: Walk) -> Outcome[GameSolution]:
        """As `attempt`, for a caller who has another way to play."""
        return self._heeding(self._followed(walk, Detail.MOVES, _PROVING, yielding=True))

    def glance(self, walk: Walk, seconds: float) -> GameSolution | None:
        """An estimate from a moment of sampling, with no try at a proof."""
        limits = amended(self.limits.afresh(), seconds=seconds, budget=_GLANCE_NODES)
        outcome = self._followed(walk, Detail.MOVES, {Role.SAMPLE}, limits=limits, stop=_BRIEF)
        if limits.ctrl_c.pressed:  # it then has too few samples to mean anything
            raise KeyboardInterrupt
        return outcome.solution

    def survey(self, walk: Walk) -> Outcome[GameSolution]:
        """List or unfold the game, and solve nothing."""
        return self._heeding(self._followed(walk, Detail.VALUE, {Role.SURVEY}))

    def entire(self, walk: Walk, detail: Detail, steps: bool, limits: Limits | None = None) -> Outcome[GameSolution]:
        """Solve every position from here on, for those who need more than a search gives."""
        self._last = Outcome()
        return self._followed(walk, detail, _PROVING - {Role.SEARCH}, steps, limits)

    def whole(self, walk: Walk, limits: Limits | None = None) -> Outcome[GameSolution]:
        return self._heeding(self.entire(walk, Detail.VALUE, False, limits))

    def _heeding(self, outcome: Outcome[GameSolution]) -> Outcome[GameSolution]:
        """For callers that do many solves, and have no use for a part of one."""
        if outcome.stop is CTRL_C:
            raise KeyboardInterrupt
        return outcome

    def _followed(
        self,
        walk: Walk,
        detail: Detail,
        roles: Collection[Role],
        steps: bool = False,
        limits: Limits | None = None,
        yielding: bool = False,
        stop: Stop | None = None,
    ) -> Outcome[GameSolution]:
        if self.saved:
            return Outcome(self.saved.required(walk, detail), traits=self.traits, answers=self.saved)
        limits = limits or self.limits.afresh()
        with walk:
            turn = self.rules.turn(walk.state) if self.has_moves(walk) else OVER

        earlier = None if steps or self._last.stop is CTRL_C else self._last.answers
        if earlier and (known := earlier.at(walk, detail)):
            solution = amended(known, turn=turn_name(turn), budget=limits.budget)
            return self._last._replace(solution=solution, nodes=known.nodes)

        self._last = Outcome()  # lets go of the last listing before another is made
        task = RulesTask(
            limits=limits,
            traits=self.traits,
            stop=stop,
            workspace=self.workspace,
            walk=walk,
            detail=detail,
            steps=steps,
            sampling=Role.SAMPLE in roles or yielding,
            whole=Role.SEARCH not in roles and not (steps and Role.SAMPLE in roles and self.traits.impartial),
        )
        task.watcher = Lookout.on(task)
        self._last = outcome = follow(task, roles)
        if outcome.solution is not None:  # it is the method's own, and nobody else has seen it
            added = {"nodes": outcome.nodes, "grundy": task.proof.grundy, "budget": limits.budget}
            vars(outcome.solution).update(added, turn=turn_name(turn))
        return outcome

    def has_moves(self, walk: Walk) -> bool:
        """A heap can have too many moves to list."""
        if self.traits.impartial:
            return any(True for _ in self.rules.game.moves(self.rules.written(walk.state)))
        return bool(self.rules.moves(walk.state))
