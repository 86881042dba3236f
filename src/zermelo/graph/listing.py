"""Lists the positions that can be reached, breadth first."""

from array import array
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.compiler.builtins.intrinsics import forget, prefetch, words
from zermelo.compiler.memory import encode
from zermelo.compiler.shapes import INT, INT32, Scalar, Struct, Unsupported
from zermelo.engine.hashing import mixed, slot
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled, Program
from zermelo.graph.positions import Edges, Graph
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.rules import BOTH, DICE, MAX_MOVES, OVER, Walk

_SOLVING = 72  # bytes a position that the arrays here and the methods' own take, beside the state
_INDEXED = Struct.of(4, position=INT32, code=INT32)  # the position plus one, so that 0 is an empty slot


def list_positions(program: Program, walk: Walk, limits: Limits, tally: Callable[[int], None]) -> Graph:
    """`tally` hears the count so far, so that the caller knows it even if a limit ends the listing."""
    if isinstance(program, Compiled):
        return _compiled(program, walk, limits, tally)
    rules, states, index = walk.rules, [walk.state], {walk.state: 0}
    turns, details, first, targets, weights = array("b"), array("i"), array("q", [0]), array("i"), list[int]()
    outcomes: dict[tuple[Any, ...], int] = {}
    with program.watching(lambda: _route(walk, np.array(first), np.array(targets), len(turns))):
        for state in states:  # grows as it is read
            if len(turns) % 256 == 0 or limits.budget:
                tally(len(turns))
                limits.check(f"listing positions: {len(states):,}", len(turns))
                if len(states) * program.bytes_each(program.spot) + 16 * len(targets) > limits.memory:
                    raise Exhausted("memory")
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
    tally(len(states))
    odds = np.array(weights, np.int32 if max(weights, default=0) < 1 << 31 else object)
    edges = Edges(np.array(turns), np.array(details), np.array(first), np.array(targets), odds)
    return Graph(rules, edges, [tuple(map(Fraction, paid)) for paid in outcomes], states, index.__getitem__)


def _route(walk: Walk, first: Any, targets: Any, position: int) -> Walk:
    """The shortest way to a position. Positions are numbered as they are found, so a search finds the finder."""
    reached, choices = np.maximum.accumulate(targets), []
    while position:
        edge = int(np.searchsorted(reached, position))
        position = int(np.searchsorted(first, edge, side="right")) - 1
        choices.append(edge - int(first[position]))
    with walk.copy() as route:
        for choice in reversed(choices):
            route.push(route.rules.possible(route.state)[choice])
    return route


class _Lists(NamedTuple):
    control: Any
    spots: Any
    staged: Any
    codes: Any
    payoffs: Any


def _expand(rules: Any, lists: _Lists, edges: Edges, index: Any, stop: int) -> None:
    control = lists.control[0]
    while control.done < min(stop, control.count):
        forget()
        position = control.done
        state, start, count, turn = lists.spots[position].state, edges.first[position], 0, OVER
        for move in rules.moves(state):
            assert count < len(lists.staged), "too many moves"
            turn = rules.turn(state) if turn == OVER else turn
            weight = rules.weight(state, move) if rules.weighted and turn == DICE else 1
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


def _find(lists: _Lists, index: Any, spot: Any, code: int) -> Any:
    control, place = lists.control[0], slot(code, len(index))
    while index[place].position:
        if index[place].code == code and words(lists.spots[index[place].position - 1]) == words(spot):
            return index[place].position - 1
        place = place + 1 if place + 1 < len(index) else 0
    lists.spots[control.count] = spot
    control.count += 1
    index[place].position, index[place].code = control.count, code
    return control.count - 1


def _seed(rules: Any, lists: _Lists, index: Any) -> None:
    _find(lists, index, lists.staged[0], mixed(words(lists.staged[0])))


def _reindex(rules: Any, old: Any, new: Any) -> None:
    for entry in old:
        if entry.position:
            place = slot(entry.code, len(new))
            while new[place].position:
                place = place + 1 if place + 1 < len(new) else 0
            new[place] = entry


def _compiled(program: Compiled, walk: Walk, limits: Limits, tally: Callable[[int], None]) -> Graph:
    rules, paid = walk.rules, 1 if walk.rules.scored else walk.rules.players
    each, per_edge = program.spot.size + _SOLVING + 8 * (paid - 1), 8 if rules.weighted else 4
    most, most_edges = (limits.memory // size + MAX_MOVES + 1 for size in (each, per_edge))
    control = program.array(Struct.of(done=INT, count=INT, ends=INT, crowded=INT), 1)
    staging = program.array(program.spot, MAX_MOVES), program.array(INT, MAX_MOVES)
    lists = _Lists(control, program.array(program.spot, most), *staging, program.array(INT, most * paid))
    sizes = (1, most), (4, most), (8, most + 1), (4, most_edges), (4, most_edges * rules.weighted)
    edges = Edges(
        *(np.frombuffer(program.array(Scalar("int", size), count + 1).data, f"i{size}") for size, count in sizes)
    )
    index, counts = program.array(_INDEXED, 1 << 12), control[0]
    lists.staged[0].state = walk.state
    program.run(_seed, lists, index)
    pace = slices(500, lambda: counts.done)
    while counts.done < counts.count:
        limits.check(f"listing positions: {counts.count:,}", counts.done)
        if counts.count * each + int(edges.first[counts.done]) * per_edge >= limits.memory or counts.count >= 1 << 30:
            raise Exhausted("memory")
        if counts.crowded:
            old, index, counts.crowded = index, program.array(_INDEXED, 2 * len(index)).scattered(), 0
            program.run(_reindex, old, index)
            del old
        stop = min(counts.done + min(next(pace), 1 + limits.memory // 4096), limits.budget or most)
        with program.watching(
            lambda: _route(walk, edges.first[: counts.done + 1], edges.targets[: edges.first[counts.done]], counts.done)
        ):
            program.run(_expand, lists, edges, index, stop)
        tally(counts.done)
    count, total = counts.count, int(edges.first[counts.count])
    edges = Edges(*(part[:size] for part, size in zip(edges, (count, count, count + 1, total, total * rules.weighted))))
    table = np.frombuffer(lists.payoffs.data, np.int64, counts.ends * paid).reshape(-1, paid)
    different, which = np.unique(
        table[:, 0] if paid == 1 else table, axis=None if paid == 1 else 0, return_inverse=True
    )
    edges.details[edges.turns == OVER] = which.ravel()
    outcomes = [tuple(Fraction(one, program.scale) for one in row) for row in different.reshape(-1, paid).tolist()]
    if rules.scored:
        outcomes = [(score, -score)[: rules.players] for (score,) in outcomes]
    states = _States(program, lists.spots, count)
    return Graph(rules, edges, outcomes, states, states.find)  # type: ignore[arg-type]


class _States:
    """Packed states, unpacked as they are read."""

    def __init__(self, program: Compiled, spots: Any, count: int) -> None:
        self._program, self._spots, self._count = program, spots, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: int) -> Any:
        return self._spots[position].state

    def find(self, state: Any) -> int:
        program, alphabet = self._program, self._spots.alphabet
        try:
            fits = program.layout.with_state(state, alphabet) is program.layout
        except Unsupported:
            fits = False
        if fits:
            packed = encode(state, program.spot.places["state"][1], alphabet).ljust(program.spot.size, b"\0")
            at, end = -1, self._count * len(packed)
            while (at := self._spots.data.find(packed, at + 1, end)) >= 0:
                if at % len(packed) == 0:
                    return int(at // len(packed))
        raise KeyError(state)
