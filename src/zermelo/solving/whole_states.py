"""The keys of a policy whose positions leave out running totals: every state, with every total that it can have."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.model.limits import Limits, Stop, attempted
from zermelo.model.outcomes import Proof
from zermelo.model.policy import Answers
from zermelo.model.rules import Rules
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.engine.program import Program
    from zermelo.engine.totals import Totals
    from zermelo.graph.positions import Graph

MOST_STATES = 5_000_000


def give_whole_states(answers: Answers, totals: "Totals", start: Any, limits: Limits) -> None:
    if totals.paths and not totals.by_hand:
        answers.whole_states = _WholeStates(answers.rules, start, limits)


class _WholeStates:
    """They are listed when they are first asked for."""

    def __init__(self, rules: Rules, start: Any, limits: Limits) -> None:
        self._rules, self._start = rules, start
        self._limits = replace(limits, progress=None, budget=MOST_STATES)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_graph"}

    def __call__(self) -> "DecidingStates | None":
        return None if self._graph is None else DecidingStates(self._graph)

    @cached_property
    def _graph(self) -> "Graph | None":
        from zermelo.engine.picking import Engine
        from zermelo.graph.listing import list_positions

        engine, walk, limits = Engine(self._rules), Walk(self._rules).placed(self._start), self._limits.afresh()
        while engine.totals.paths:
            engine.keep_totals()

        def work(program: "Program") -> "Graph | None":
            return list_positions(program, walk, limits, Proof(), 0, lambda moves: False)

        graph = attempted(engine.run, walk, work)
        return None if isinstance(graph, Stop) else graph


class DecidingStates:
    def __init__(self, graph: "Graph") -> None:
        self._states, self._positions = graph.states, graph.decides.nonzero()[0]

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Any]:
        return (self._states[int(position)] for position in self._positions)
