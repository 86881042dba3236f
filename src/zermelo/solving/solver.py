"""Solves positions of one game, by whichever method its rules call for."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from zermelo.engine.program import Engine, Program
from zermelo.model.errors import Interrupted, LimitError
from zermelo.model.game import Game
from zermelo.model.limits import Exhausted, Limits, amended
from zermelo.model.policy import Choice, Policy
from zermelo.model.results import Detail, GameSolution, turn_name
from zermelo.model.rules import BOTH, OVER, Rules, Walk
from zermelo.search.prover import NotATree, Proof, Prover
from zermelo.solving.estimates import estimated

EXACT_SHARE = 0.9  # of the time; the rest is for sampling


class Solver:
    def __init__(self, game: Game, limits: Limits) -> None:
        self.rules, self.limits = Rules(game), limits
        self._prover: Prover | None = None
        self._valuation: Any = None  # of the last listing, which answers for every position in it
        self._whole: GameSolution | None = None

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.rules, self.limits.varying)

    def walk(self, moves: str | Iterable[object] = ()) -> Walk:
        return Walk(self.rules).follow(moves)

    def solve(self, walk: Walk, detail: Detail = Detail.LINE, every: bool = False, steps: bool = False) -> GameSolution:
        limits = self.limits.afresh()
        with walk:
            turn = self.rules.turn(walk.state) if self.rules.moves(walk.state) else OVER
        try:
            solution = (
                self._over_the_tree(limits, every, steps)
                if self.rules.hidden or every
                else self._open(walk, limits, detail, steps)
            )
        except Interrupted as stop:
            if not isinstance(stop.result, GameSolution):  # the equilibria of the reduced table, as far as they got
                raise
            raise Interrupted(self._finished(stop.result, walk, turn, detail, every)) from None
        return self._finished(solution, walk, turn, detail, every)

    def _finished(self, solution: GameSolution, walk: Walk, turn: int, detail: Detail, every: bool) -> GameSolution:
        common: dict[str, Any] = {"turn": turn_name(turn), "budget": self.limits.budget}
        if self.rules.hidden or every:
            return replace(solution if detail is Detail.VALUE else _as_seen(solution, walk, turn), **common)
        engine: Any = "interpreted" if self.engine.refusal else "compiled"
        return amended(solution, engine=engine, notes=solution.notes + self.engine.notes, **common)

    def _over_the_tree(self, limits: Limits, every: bool, steps: bool) -> GameSolution:
        """Always from the start: a later position is not a game of its own, as players do not know they are in it."""
        from zermelo.hidden.strategies import by_table, solve_hidden, unfolded

        if self._whole:
            return self._whole
        start, proof = self.walk(), Proof()
        try:
            form = unfolded(start, limits.part(0.5), lambda count: setattr(proof, "nodes", count))
        except (Exhausted, KeyboardInterrupt) as why:
            if every and isinstance(why, Exhausted):
                raise LimitError(f"--all needs the game's whole tree. {why.advice}") from None
            self._whole = estimated(None, start, limits, proof, why)
        else:
            solution = by_table(form, limits, every, steps) if every else solve_hidden(form, limits)
            self._whole = replace(solution, nodes=form.nodes)
        return self._whole

    def _open(self, walk: Walk, limits: Limits, detail: Detail, steps: bool) -> GameSolution:
        proof = Proof()
        try:
            return self._exactly(walk, limits.part(EXACT_SHARE), proof, detail, steps)
        except Interrupted:
            raise
        except (Exhausted, KeyboardInterrupt) as why:
            stopped = why.with_traceback(None)  # lets go of the tables and lists before the sampler takes its own
        if proof.exact and proof.best_moves:
            advice = getattr(stopped, "advice", "")
            note = f"The value is proved, but there may be more best moves, and no best line was found. {advice}"
            solution = replace(self._proved(walk, proof, Detail.MOVES), notes=(note.strip(),))
            if isinstance(stopped, KeyboardInterrupt):
                raise Interrupted(solution)
            return solution
        self._prover = None
        return estimated(self.engine, walk, limits, proof, stopped)

    def attempt(self, walk: Walk, detail: Detail = Detail.VALUE) -> GameSolution:
        """Solve without falling back to sampling: past a limit this raises `Exhausted`."""
        if self.rules.hidden:
            from zermelo.hidden.strategies import unfolded

            return GameSolution(status="exact", method="", nodes=unfolded(walk, self.limits.afresh()).nodes)
        return self._exactly(walk, self.limits.afresh(), Proof(), detail, False)

    def _exactly(self, walk: Walk, limits: Limits, proof: Proof, detail: Detail, steps: bool) -> GameSolution:
        if self._valuation and not steps:
            from zermelo.graph.answers import described

            with contextlib.suppress(KeyError):
                return described(self._valuation, self._valuation.graph.find(walk.state), detail)
        self._valuation = None
        if self.rules.scored and not self.engine.turns and not steps:
            try:
                self._prove(walk, limits, proof, detail)
                return self._proved(walk, proof, detail)
            except NotATree:
                self._prover = None
        return self._listed(walk, limits, proof, detail, steps)

    def _prove(self, walk: Walk, limits: Limits, proof: Proof, detail: Detail) -> None:
        def work(program: Program) -> None:
            if self._prover is None or self._prover.program is not program:
                self._prover = Prover(program, limits)
            self._prover.prove(walk, limits, proof, detail)

        self.engine.run(walk, work)

    def _proved(self, walk: Walk, proof: Proof, detail: Detail) -> GameSolution:
        assert proof.least is not None
        with walk:
            best = None if detail is Detail.VALUE else tuple(map(self.rules.label, proof.best_moves))
        return GameSolution(
            status="exact",
            method="alpha-beta search",
            value=(proof.least, -proof.least)[: self.rules.players],
            best_moves=best,
            line=None if proof.line is None else tuple(proof.line),
            nodes=proof.nodes,
            policy=_SearchedPolicy(self.rules.game, self.limits, walk),
        )

    def _listed(
        self, walk: Walk, limits: Limits, proof: Proof, detail: Detail = Detail.VALUE, steps: bool = False
    ) -> GameSolution:
        from zermelo.graph.answers import described, valued
        from zermelo.graph.listing import list_positions

        before = proof.nodes
        limits = replace(limits, budget=limits.budget and max(1, limits.budget - before))
        graph = self.engine.run(
            walk,
            lambda program: list_positions(
                program, walk, limits, lambda count: setattr(proof, "nodes", before + count)
            ),
        )
        valuation, order = valued(graph, replace(limits, budget=None))
        self._valuation = valuation
        with walk:
            return replace(described(valuation, 0, detail, order if steps else None), nodes=proof.nodes)

    def whole(self, walk: Walk) -> GameSolution:
        """The solution of every position from here on, for those who need more than a search gives."""
        try:
            return self._listed(walk, self.limits.afresh(), Proof())
        except Exhausted as limit:
            raise LimitError(f"{self.rules.name} has too many positions to list them all. {limit.advice}") from None


def _as_seen(solution: GameSolution, walk: Walk, turn: int) -> GameSolution:
    """Add what the players to move do, on what they have seen."""
    from zermelo.model.game_tree import Observer

    players = range(walk.rules.players)
    with walk:
        observer, policy = Observer(walk), solution.policy or {}
        known = [policy.get((player, observer.seen(player))) if turn in (player, BOTH) else None for player in players]
    strategy = tuple(choice[player] if choice else {} for player, choice in enumerate(known))
    notes = ("The value is that of the whole game; the strategy is for what the player has seen by now.",) * bool(
        walk.steps
    )
    best = tuple(sorted(strategy[turn], key=lambda label: -strategy[turn][label])) if turn >= 0 else ()
    return replace(
        solution, best_moves=best, line=(), strategy=strategy if any(strategy) else None, notes=solution.notes + notes
    )


class _SearchedPolicy(Policy):
    """A search visits only the positions that its proof needs, so the others are solved when they are asked for."""

    def __init__(self, game: Game, limits: Limits, walk: Walk) -> None:
        self._game, self._limits, self._walk = game, limits, walk

    @cached_property
    def _listed(self) -> Mapping[Any, Choice]:
        policy = Solver(self._game, self._limits).whole(self._walk).policy
        assert policy is not None
        return policy

    def __getitem__(self, state: Any) -> Choice:
        if "_listed" not in vars(self):
            walk = self._walk.copy()
            walk.state, walk.steps = state, []
            solution = Solver(self._game, self._limits).solve(walk, Detail.MOVES)
            if solution.status != "exact":
                raise LimitError(f"That position was not solved. {solution.notes[0]}")
            if not solution.best_moves:
                raise KeyError(state)
            picked = {solution.best_moves[0]: Fraction(1)}
            return tuple(picked if player == solution.turn else {} for player in range(walk.rules.players))
        return self._listed[state]

    def __len__(self) -> int:
        return len(self._listed)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._listed)

    def _pairs(self) -> Iterator[tuple[Any, Choice]]:
        return iter(self._listed.items())
