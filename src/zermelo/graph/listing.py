"""Lists the positions that can be reached, breadth first."""

import math
import operator
from array import array
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.engine.program import Compiled, Program
from zermelo.engine.totals import Totals
from zermelo.graph.breadth_first import BreadthFirst
from zermelo.graph.positions import Edges, Finders, Graph, Rewards
from zermelo.graph.states import PlainStates
from zermelo.model.limits import Exhausted, Limits, out_of_memory
from zermelo.model.outcomes import Proof
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk


def list_positions(
    program: Program, walk: Walk, limits: Limits, proof: Proof, reserve: int, gives_way: Callable[[int], bool]
) -> Graph | None:
    """The proof's nodes count up as the work goes, so that they are known even if a limit ends it.

    Compiled, it leaves `reserve` bytes a position for solving the list, and gives None once it `gives_way` at some
    number of moves.
    """
    if isinstance(program, Compiled):
        return BreadthFirst(program, walk, limits, reserve).finished(proof, gives_way)
    return _Interpreted(program, walk).finished(limits, proof)


class _Interpreted:
    def __init__(self, program: Program, walk: Walk) -> None:
        self._program, self._walk, self._rules = program, walk, walk.rules
        self._states = [walk.state]
        self._index = {walk.rules.position(walk.state): 0}
        self._turns, self._details, self._first, self._targets = array("b"), array("i"), array("q", [0]), array("i")
        self._weights: list[int] = []
        self._rewards: list[Any] = []
        self._outcomes: dict[tuple[Any, ...], int] = {}

    def finished(self, limits: Limits, proof: Proof) -> Graph:
        before, states = proof.nodes, self._states
        with self._program.watching(self._way_here), proof.showing(self._holding):
            for done, state in enumerate(states):  # grows as it is read
                if done % 256 == 0 or limits.budget:
                    proof.nodes, proof.positions = before + done, len(states)
                    limits.check(f"listing positions: {len(states):,}", proof.nodes)
                    if self._used() > limits.memory:
                        raise Exhausted(out_of_memory(len(states), self._used()))
                self._expand(state)
        proof.nodes = before + len(states)
        return self._graph()

    def _holding(self, states: list[Any]) -> Iterator[bool]:
        return (self._rules.position(state) in self._index for state in states)

    def _used(self) -> int:
        states = len(self._states) * self._program.bytes_each(self._program.spot)
        return states + 16 * len(self._targets) + 40 * len(self._rewards)

    def _way_here(self) -> Walk:
        return Finders(np.array(self._first), np.array(self._targets)).route(self._walk, len(self._turns))

    def _expand(self, state: Any) -> None:
        rules, states, targets = self._rules, self._states, self._targets
        moves = rules.possible(state)
        turn = rules.turn(state) if moves else OVER
        for move in moves:
            child = rules.play(state, move)
            targets.append(self._index.setdefault(rules.position(child), len(states)))
            if targets[-1] == len(states):
                states.append(child)
            if rules.stepped:
                self._rewards += map(operator.sub, rules.points(child), rules.points(state))
        if rules.weighted:
            self._weights += rules.weights(state, moves) if turn == DICE else [0] * len(moves)
        self._details.append(self._detail(state, turn))
        self._turns.append(turn)
        self._first.append(len(targets))

    def _detail(self, state: Any, turn: int) -> int:
        if turn == OVER:
            return self._outcome(state)
        return self._rules.width(state) if turn == BOTH else 0

    def _outcome(self, state: Any) -> int:
        rules = self._rules
        paid = rules.payoffs(rules.entered(rules.written(state)) if rules.stepped else state)
        return self._outcomes.setdefault(paid, len(self._outcomes))

    def _graph(self) -> Graph:
        rules = self._rules
        odds = np.array(self._weights, np.int32 if max(self._weights, default=0) < 1 << 31 else object)
        turns, details, first, targets = map(np.array, (self._turns, self._details, self._first, self._targets))
        edges = Edges(turns, details, first, targets, odds)
        outcomes = [tuple(map(Fraction, paid)) for paid in self._outcomes]
        states = PlainStates(rules, self._states, self._index)
        return Graph(rules, edges, outcomes, states, Totals.of_steps(rules), self._whole_rewards(), key_bytes=0)

    def _whole_rewards(self) -> Rewards | None:
        if not any(self._rewards):
            return None
        scale = math.lcm(*{reward.denominator for reward in self._rewards})
        amounts = [int(reward * scale) for reward in self._rewards]
        kind = np.int64 if max(map(abs, amounts)) < 1 << 60 else object
        return Rewards(np.array(amounts, kind).reshape(len(self._targets), -1), scale)
