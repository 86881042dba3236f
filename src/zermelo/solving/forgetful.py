"""The values of a game whose table kept only the costly positions. Any other is solved again when it is asked for."""

from dataclasses import replace
from typing import Any

from zermelo.engine.picking import Engine
from zermelo.engine.program import Compiled, Program
from zermelo.graph import descent
from zermelo.graph.depth_first import DepthFirst
from zermelo.graph.ledger import Entry, Ledger
from zermelo.model.errors import RulesError
from zermelo.model.limits import Limits
from zermelo.model.outcomes import Proof
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk


class ForgetfulLedger(Ledger):
    positions = None

    def __init__(self, solver: DepthFirst, rules: Rules, limits: Limits) -> None:
        self._solver: DepthFirst | None = solver
        self._rules = rules
        self._limits = replace(limits, progress=None, budget=None)
        self._kept = solver.ledger()
        self.totals, self.spelling = self._kept.totals, self._kept.spelling

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_solver": None}

    def entry(self, state: Any) -> Entry:
        try:
            return self._kept.entry(state)
        except KeyError:
            return self._solved(state)

    def _solved(self, state: Any) -> Entry:
        walk, limits = Walk(self._rules).placed(state), self._limits.afresh()

        def work(program: Program) -> Entry:
            if not isinstance(program, Compiled) or program.layout.totals != self.totals:
                raise KeyError(state)
            if self._solver is None or self._solver.program.layout != program.layout:
                self._solver = DepthFirst(program, descent.BOUNDS, limits, may_forget=True)
            if self._solver.solve(walk, limits, Proof()) != descent.DONE:
                raise KeyError(state)
            self._kept = self._solver.ledger()
            return self._kept.entry(state)

        try:
            return Engine(self._rules).run(walk, work)
        except RulesError as error:  # the rules make no sense of it
            raise KeyError(state) from error

    def distance_counts(self) -> None:
        return None
