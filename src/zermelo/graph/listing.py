"""Lists the positions that can be reached, breadth first."""

from array import array
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from zermelo.compiler.arrays import Array
from zermelo.compiler.builtins.intrinsics import forget, prefetch, words
from zermelo.compiler.marks import kernel
from zermelo.compiler.memory import Buffer
from zermelo.compiler.shapes import INT, INT32, WORD, Scalar, Struct, Whole
from zermelo.engine.hashing import mixed, slot
from zermelo.engine.kernel_rules import KernelRules, Spot
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled, Program
from zermelo.graph.positions import Edges, Graph, finder_of
from zermelo.graph.states import PackedStates, PlainStates, ReplayedStates
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.outcomes import Proof
from zermelo.model.rules import BOTH, DICE, MAX_MOVES, OVER, Walk

_SOLVING = 72  # bytes a position that the arrays here and the methods' own take, beside the state


def list_positions(program: Program, walk: Walk, limits: Limits, proof: Proof) -> Graph:
    """The proof's nodes count up as the work goes, so that they are known even if a limit ends it."""
    if isinstance(program, Compiled):
        return _CompiledListing(program, walk, limits).finished(proof)
    before = proof.nodes
    rules, states, index = walk.rules, [walk.state], {walk.state: 0}
    turns, details, first, targets, weights = array("b"), array("i"), array("q", [0]), array("i"), list[int]()
    outcomes: dict[tuple[Any, ...], int] = {}
    with program.watching(lambda: _route(walk, np.array(first), np.array(targets), len(turns))):
        for state in states:  # grows as it is read
            if len(turns) % 256 == 0 or limits.budget:
                proof.nodes = before + len(turns)
                limits.check(f"listing positions: {len(states):,}", proof.nodes)
                if len(states) * program.bytes_each(program.spot) + 16 * len(targets) > limits.memory:
                    raise Exhausted(OUT_OF_MEMORY)
            moves = rules.possible(state)
            turn = rules.turn(state) if moves else OVER
            for move in moves:
                child = rules.play(state, move)
                targets.append(index.setdefault(child, len(states)))
                if targets[-1] == len(states):
                    states.append(child)
            if rules.weighted:
                weights += rules.weights(state, moves) if turn == DICE else [0] * len(moves)
            paid = outcomes.setdefault(rules.payoffs(state), len(outcomes)) if turn == OVER else 0
            details.append(rules.width(state) if turn == BOTH else paid)
            turns.append(turn)
            first.append(len(targets))
    proof.nodes = before + len(states)
    odds = np.array(weights, np.int32 if max(weights, default=0) < 1 << 31 else object)
    edges = Edges(np.array(turns), np.array(details), np.array(first), np.array(targets), odds)
    return Graph(rules, edges, [tuple(map(Fraction, paid)) for paid in outcomes], PlainStates(states, index))


def _route(walk: Walk, first: Any, targets: Any, position: int) -> Walk:
    """The shortest way to a position."""
    reached, choices = np.maximum.accumulate(targets), []
    while position:
        position, choice = finder_of(position, first, reached)
        choices.append(choice)
    with walk.copy() as route:
        for choice in reversed(choices):
            route.push(route.rules.possible(route.state)[choice])
    return route


class _Counts:
    done: int
    count: int
    ends: int
    crowded: int


class _Indexed:
    position: int  # plus one, so that 0 is an empty slot
    code: int


_INDEXED = Struct.like(_Indexed, 4, position=INT32, code=INT32)


class _Lists(NamedTuple):
    control: Array[_Counts]
    spots: Array[Spot]
    staged: Array[Spot]
    codes: Array[int]
    payoffs: Array[int]


@kernel
def _expand(rules: KernelRules, lists: _Lists, edges: Edges, index: Array[_Indexed], stop: int) -> None:
    control = lists.control[0]
    while control.done < min(stop, control.count):
        forget()
        position = control.done
        state, start, count, turn = lists.spots[position].state, edges.first[position], 0, OVER
        for move in list(rules.moves(state)):
            assert count < len(lists.staged), "too many moves"
            if turn == OVER:
                turn = rules.turn(state)
                unit = rules.odds_unit(state) if rules.weighted and turn == DICE else 1
            weight = rules.weight_in(state, move, unit) if rules.weighted and turn == DICE else 1
            if weight:
                lists.staged[count].state = rules.play(state, move)
                lists.codes[count] = mixed(words(lists.staged[count]))
                prefetch(index[slot(lists.codes[count], len(index))])
                if rules.weighted:
                    edges.weights[start + count] = weight
                count += 1
        assert count or turn == OVER, "weights that are all 0"
        if 4 * (control.count + count) > 3 * len(index):
            control.crowded = 1
            return
        for child in range(count):
            edges.targets[start + child] = _find(lists, index, lists.staged[child], lists.codes[child])
        if turn == OVER:
            for player, paid in enumerate((rules.score(state),) if rules.scored else rules.payoffs(state)):
                lists.payoffs[control.ends * (1 if rules.scored else rules.players) + player] = paid
            control.ends += 1
        edges.turns[position], edges.first[position + 1] = turn, start + count
        edges.details[position] = rules.width(state) if turn == BOTH else 0
        control.done += 1
        if control.count + len(lists.staged) > len(lists.spots) or start + count + len(lists.staged) > len(
            edges.targets
        ):
            return


@kernel
def _find(lists: _Lists, index: Array[_Indexed], spot: Spot, code: int) -> Any:
    control, place = lists.control[0], slot(code, len(index))
    while index[place].position:
        if index[place].code == code and words(lists.spots[index[place].position - 1]) == words(spot):
            return index[place].position - 1
        place = place + 1 if place + 1 < len(index) else 0
    lists.spots[control.count] = spot
    control.count += 1
    index[place].position, index[place].code = control.count, code
    return control.count - 1


@kernel
def _seed(rules: KernelRules, lists: _Lists, index: Array[_Indexed]) -> None:
    _find(lists, index, lists.staged[0], mixed(words(lists.staged[0])))


@kernel
def _reindex(rules: KernelRules, old: Array[_Indexed], new: Array[_Indexed]) -> None:
    for entry in old:
        if entry.position:
            place = slot(entry.code, len(new))
            while new[place].position:
                place = place + 1 if place + 1 < len(new) else 0
            new[place] = entry


class _CompiledListing:
    """The arrays are as large as the memory limit allows from the start; a page costs nothing until it is touched."""

    def __init__(self, program: Compiled, walk: Walk, limits: Limits) -> None:
        self.program, self.walk, self.limits, rules = program, walk, limits, walk.rules
        self.paid = 1 if rules.scored else rules.players
        self.per_position = program.spot.size + _SOLVING + 8 * (self.paid - 1)
        self.per_edge = 8 if rules.weighted else 4
        most, most_edges = (limits.memory // size + MAX_MOVES + 1 for size in (self.per_position, self.per_edge))

        control = program.array(Struct.like(_Counts), 1)
        staging = program.array(program.spot, MAX_MOVES), program.array(INT, MAX_MOVES)
        self.lists = _Lists(control, program.array(program.spot, most), *staging, program.array(INT, most * self.paid))
        sizes = (1, most), (4, most), (8, most + 1), (4, most_edges), (4, most_edges if rules.weighted else 0)
        self.edges = Edges(
            *(np.frombuffer(program.array(Scalar("int", size), count + 1).data, f"i{size}") for size, count in sizes)
        )
        self.index, self.counts = program.array(_INDEXED, 1 << 12), control[0]

    def finished(self, proof: Proof) -> Graph:
        program, limits, counts, before = self.program, self.limits, self.counts, proof.nodes
        self.lists.staged[0].state = self.walk.state
        program.run(_seed, self.lists, self.index)

        pace = slices(500, lambda: counts.done)
        while counts.done < counts.count:
            limits.check(f"listing positions: {counts.count:,}", proof.nodes)
            self._make_room()
            stop = counts.done + min(next(pace), 1 + limits.memory // 4096)
            if limits.budget:
                stop = min(stop, limits.budget - before)
            with program.watching(self._current):
                program.run(_expand, self.lists, self.edges, self.index, stop)
            proof.nodes = before + counts.done
        return self._graph()

    def _make_room(self) -> None:
        counts = self.counts
        used = counts.count * self.per_position + int(self.edges.first[counts.done]) * self.per_edge
        if used >= self.limits.memory or counts.count >= 1 << 30:
            raise Exhausted(OUT_OF_MEMORY)
        if counts.crowded:
            larger = self.program.array(_INDEXED, 2 * len(self.index)).scattered()
            self.program.run(_reindex, self.index, larger)
            self.index, counts.crowded = larger, 0

    def _current(self) -> Walk:
        done, edges = self.counts.done, self.edges
        return _route(self.walk, edges.first[: done + 1], edges.targets[: edges.first[done]], done)

    def _graph(self) -> Graph:
        rules, spots, count = self.walk.rules, cast(Buffer, self.lists.spots), self.counts.count
        total = int(self.edges.first[count])
        sizes = count, count, count + 1, total, total if rules.weighted else 0
        edges = Edges(*(part[:size] for part, size in zip(self.edges, sizes)))

        outcomes, which = self._outcomes()
        edges.details[edges.turns == OVER] = which

        rows = np.frombuffer(spots.data, np.uint64, count * spots.step // WORD).reshape(count, -1)
        spot = self.program.spot
        if isinstance(spot.places["state"][1], Whole):
            return Graph(
                rules, edges, outcomes, ReplayedStates(rows, spot, spots.alphabet, rules, self.walk.state, edges)
            )
        return Graph(rules, edges, outcomes, PackedStates(rows, spot, spots.alphabet))

    def _outcomes(self) -> tuple[list[tuple[Fraction, ...]], Any]:
        """The different payoffs, and which of them each final position has."""
        rules, paid = self.walk.rules, self.paid
        table = np.frombuffer(cast(Buffer, self.lists.payoffs).data, np.int64, self.counts.ends * paid)
        if paid == 1:
            different, which = np.unique(table, return_inverse=True)
        else:
            different, which = np.unique(table.reshape(-1, paid), axis=0, return_inverse=True)
        rows = different.reshape(-1, paid).tolist()
        outcomes = [tuple(Fraction(one, self.program.scale) for one in row) for row in rows]
        if rules.scored:
            outcomes = [(score, -score)[: rules.players] for (score,) in outcomes]
        return outcomes, which.ravel()
