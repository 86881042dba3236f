"""Unfolds compiled rules, depth first, straight into a tree's arrays."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from zermelo.compiler.arrays import Ints
from zermelo.compiler.marks import kernel
from zermelo.engine.kernel_rules import KernelRules
from zermelo.engine.pacing import slices
from zermelo.engine.program import Compiled
from zermelo.hidden import tracking
from zermelo.hidden.interning import COUNT, CROWDED, Pool, interned, next_run
from zermelo.hidden.tracker import Tracker
from zermelo.hidden.tracking import DONE, GO_ON, NEEDS_ROOM, Track, enter, follow, is_crowded
from zermelo.hidden.tree import LEAF, MAX_KEPT_NODES, Ending, Tree, bytes_to_solve
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.outcomes import Proof
from zermelo.model.rules import BOTH, DICE, OVER
from zermelo.model.walk import Walk

_AT_ONCE = 1 << 19  # nodes


class _Yield(NamedTuple):
    nodes: Ints
    leaves: Ints
    chances: Pool  # each is an earlier one, a weight and the total of the weights. Certainty is -1
    endings: Pool  # each is a chance and the payoffs


@kernel
def _unfold(rules: KernelRules, track: Track, found: _Yield, until: int) -> int:
    control = track.control[0]
    while control.nodes < until:
        if is_crowded(track) or found.chances.tally[CROWDED] | found.endings.tally[CROWDED]:
            return NEEDS_ROOM
        depth = control.depth
        if not control.entered:
            if (status := enter(rules, track, depth)) != GO_ON:
                return status
            control.entered = 1
            _write_position(rules, track, found, depth)
        frame = track.frames[depth]
        while frame.turn == DICE and frame.next < frame.count and not track.weights[frame.first + frame.next]:
            frame.next += 1
        if frame.next < frame.count:
            _go_down(rules, track, found, depth)
        elif depth:
            control.depth = depth - 1
        else:
            return DONE
    return GO_ON


@kernel
def _write(track: Track, found: _Yield, node: int) -> None:
    control = track.control[0]
    found.nodes[control.kept] = node
    control.nodes, control.kept = control.nodes + 1, control.kept + 1


@kernel
def _write_position(rules: KernelRules, track: Track, found: _Yield, depth: int) -> None:
    frame, node = track.frames[depth], LEAF
    if frame.turn == OVER:
        _write_leaf(rules, track, found, depth)
    elif frame.turn == DICE:
        for index in range(frame.first, frame.first + frame.count):
            node -= int(track.weights[index] > 0)
    else:
        node = track.seats[depth * rules.players + max(frame.turn, 0)].decision
    _write(track, found, node)


@kernel
def _write_leaf(rules: KernelRules, track: Track, found: _Yield, depth: int) -> None:
    at, row = next_run(found.endings), track.control[0].leaves * (rules.players + 1)
    found.endings.words[at] = track.frames[depth].chance
    for paid in rules.payoffs(track.spots[depth].state):
        at += 1
        found.endings.words[at] = paid
    for player in range(rules.players):
        found.leaves[row + player] = track.seats[depth * rules.players + player].sequence
    found.leaves[row + rules.players] = interned(found.endings, at + 1)
    track.control[0].leaves += 1


@kernel
def _go_down(rules: KernelRules, track: Track, found: _Yield, depth: int) -> None:
    control, frame, chances = track.control[0], track.frames[depth], found.chances
    chance = frame.chance
    if frame.turn == DICE:
        at = next_run(chances)
        chances.words[at], chances.words[at + 1] = chance, track.weights[frame.first + frame.next]
        chances.words[at + 2] = frame.total
        chance = interned(chances, at + 3)
    elif rules.simultaneous and frame.turn == BOTH and frame.next % track.routes[frame.route + tracking.COLUMNS] == 0:
        _write(track, found, track.seats[depth * rules.players + 1].decision)
    follow(rules, track, depth, frame.next)
    frame.next += 1
    track.frames[depth + 1].chance, control.depth, control.entered = chance, depth + 1, 0


class Unfolding:
    def __init__(self, program: Compiled, start: Walk) -> None:
        self._tracker, self._players = Tracker(program, start), start.rules.players
        nodes, leaves = (np.zeros((_AT_ONCE + 2) * width, np.int32) for width in (1, self._players + 1))
        self._found = _Yield(nodes, leaves, Pool.empty(), Pool.empty())
        self._nodes, self._leaves = list[Ints](), list[Ints]()
        self._tracker.track.frames[0].chance = -1
        self._make_room()

    def tree(self, limits: Limits, proof: Proof) -> Tree:
        tracker, control = self._tracker, self._tracker.control
        pace = slices(1 << 14, lambda: control.nodes)
        try:
            while not self._go_on(next(pace), limits.budget):
                proof.nodes = control.nodes
                limits.check(f"unfolding the tree: {control.nodes:,} nodes", control.nodes)
                if self._nbytes() > limits.memory:
                    raise Exhausted(OUT_OF_MEMORY)
        except Exhausted:
            tracker.require_an_end()
            raise
        self._take()
        proof.nodes = size = control.nodes
        nodes = np.concatenate(self._nodes) if size <= MAX_KEPT_NODES else None
        return Tree(self._players, size, nodes, self._leaves, self._endings(), tracker.decisions(), tracker.atlas())

    def _go_on(self, amount: int, budget: int | None) -> bool:
        """True when the tree is whole."""
        control = self._tracker.control
        if control.kept > _AT_ONCE * 3 // 4:
            self._take()
        until = control.nodes + min(amount, _AT_ONCE - control.kept)
        status = self._tracker.run(_unfold, self._found, min(until, budget or until))
        if status == NEEDS_ROOM:
            self._make_room()
        return status == DONE

    def _make_room(self) -> None:
        self._found.chances.make_room(1, 3)
        self._found.endings.make_room(1, self._players + 1)

    def _take(self) -> None:
        control, width = self._tracker.control, self._players + 1
        self._nodes.append(self._found.nodes[: control.kept].copy())
        if control.nodes > MAX_KEPT_NODES:
            self._nodes.clear()
        self._leaves.append(self._found.leaves[: control.leaves * width].reshape(-1, width).copy())
        control.kept = control.leaves = 0

    def _nbytes(self) -> int:
        """Now, or while the tree is being solved if that is more."""
        leaves, sequences = sum(map(len, self._leaves)), self._tracker.control.sequences
        endings = int(self._found.endings.tally[COUNT] + self._found.chances.tally[COUNT])
        unfolding = 4 * leaves * (self._players + 1) + self._tracker.nbytes * 3 // 2
        return max(unfolding, bytes_to_solve(self._players, leaves, sequences, endings))

    def _endings(self) -> list[Ending]:
        chances, scale = {-1: Fraction(1)}, self._tracker.program.scale
        for number, run in enumerate(self._found.chances.runs()):
            earlier, weight, total = run.tolist()
            chances[number] = chances[earlier] * Fraction(weight, total)
        rows = (run.tolist() for run in self._found.endings.runs())
        return [
            Ending(chances[chance], tuple(paid if scale == 1 else Fraction(paid, scale) for paid in payoffs))
            for chance, *payoffs in rows
        ]
