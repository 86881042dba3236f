"""Rules to a tree: by compiled code where that pays, and else by the interpreter."""

import array
import random
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zermelo.hidden.atlas import Atlas, Histories, Key, Witnesses
from zermelo.hidden.information_sets import Observer, Seen, forgetful, unfold
from zermelo.hidden.tree import LEAF, MAX_KEPT_NODES, Decisions, Ending, Tree, bytes_to_solve
from zermelo.model.game_tree import Node
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.outcomes import Proof
from zermelo.model.rules import DICE, OVER
from zermelo.model.walk import Walk

if TYPE_CHECKING:
    from zermelo.engine.picking import Engine
    from zermelo.engine.program import Program

SMALL_TREE = 4000  # nodes, which the interpreter unfolds before the compiler has loaded
_PROBES, _PLIES = 8, 200
_A_HISTORY = 700  # bytes, in the interpreter


def unfolded(start: Walk, engine: Callable[[], "Engine"], limits: Limits, proof: Proof) -> Tree:
    """`start` is the start of a game with `sees`."""
    if start.rules.from_data or _seems_small(start):
        tree = _interpreted(start, limits, proof, None if start.rules.from_data else 4 * SMALL_TREE)
        if tree:
            return tree

    from zermelo.engine.program import Compiled
    from zermelo.hidden.compiled_unfolding import Unfolding

    def work(program: "Program") -> Tree:
        if isinstance(program, Compiled):
            return Unfolding(program, start).tree(limits, proof)
        return interpreted_tree(start, limits, proof)

    return engine().run(start, work)


def _seems_small(start: Walk) -> bool:
    """By Knuth's estimate."""
    chooser, total = random.Random(0), 0
    for _ in range(_PROBES):
        with start.copy() as walk:
            level = 1
            for moves in walk.wander(chooser, _PLIES):
                total, level = total + level, level * len(moves)
                if total > _PROBES * SMALL_TREE:
                    return False
    return True


def interpreted_tree(start: Walk, limits: Limits, proof: Proof | None = None) -> Tree:
    """From any position of any rules."""
    tree = _interpreted(start, limits, proof or Proof(), None)
    assert tree
    return tree


def _interpreted(start: Walk, limits: Limits, proof: Proof, most: int | None) -> Tree | None:
    """None where it has more than `most` nodes."""
    from zermelo.engine.rehearsal import check_repeatable

    check_repeatable(start.rules)
    with start.copy() as walk:
        builder = _Builder(walk)
    for count, node in enumerate(unfold(builder.recorder, builder.recorder.places)):
        if count % 256 == 0 or limits.budget:
            proof.nodes = count
            limits.check(f"unfolding the tree: {count:,} nodes", count)
            if builder.nbytes > limits.memory:
                raise Exhausted(OUT_OF_MEMORY)
        if count == most:
            return None
        builder.add(node)
    tree = builder.tree()
    proof.nodes = tree.size
    return tree


class _Recorder(Observer):
    """An observer that numbers the histories, and keeps a witness of each."""

    def __init__(self, walk: Walk) -> None:
        super().__init__(walk)
        self.numbers: dict[tuple[int, Seen], int] = {}  # by the history before, and what has been added to it
        self.witnessed: list[int] = []  # for each history
        self.witnesses, self.labels = [(0, 0, 0)], dict[str, int]()
        self._way: list[tuple[int, list[int]]] = []  # for some of the first depths: the witness, and the histories
        self._begun = len(walk.steps)
        self.places: list[int] = []  # of each move on the way, among the rules' own

    def pop(self) -> None:
        super().pop()
        del self._way[len(self.walk.steps) - self._begun + 1 :]

    def history(self, player: int) -> int:
        """The positions on the way get their numbers only now, since most lead to no new decision."""
        for depth in range(self._begun + len(self._way), len(self.walk.steps) + 1):
            witness = self._new_witness(depth) if self._way else 0
            self._way.append((witness, [self._number(depth, one, witness) for one in range(self.rules.players)]))
        if self.rules.from_data:
            return self._numbered(-1 - player, self.seen(player), self._way[-1][0])
        return self._way[-1][1][player]

    def _new_witness(self, depth: int) -> int:
        state, move = self.walk.steps[depth - 1]
        with self.walk:
            label = self.labels.setdefault(self.rules.label_at(state, move), len(self.labels))
        self.witnesses.append((self._way[-1][0], self.places[depth - 1 - self._begun], label))
        return len(self.witnesses) - 1

    def _number(self, depth: int, player: int, witness: int) -> int:
        if self.rules.from_data:
            return -1
        if not self._way:
            return self._numbered(-1 - player, self.trail[depth][player], witness)
        step = self.trail[depth][player][len(self.trail[depth - 1][player]) :]
        return self._numbered(self._way[-1][1][player], step, witness)

    def _numbered(self, parent: int, step: Seen, witness: int) -> int:
        number = self.numbers.setdefault((parent, step), len(self.numbers))
        if number == len(self.witnessed):
            self.witnessed.append(witness)
        return number


class _Facts(NamedTuple):
    """Of a decision."""

    player: int
    parent: int
    first: int  # of its sequences
    offer: int
    history: int


class _Builder:
    def __init__(self, walk: Walk) -> None:
        self.recorder, self._rules = _Recorder(walk), walk.rules
        players = walk.rules.players
        self._nodes, self._leaves = array.array("i"), array.array("i")
        self._known: dict[Key, int] = {}
        self._facts: list[_Facts] = []
        self._offers: dict[tuple[str, ...], int] = {}
        self._endings: dict[tuple[Fraction, tuple[Any, ...]], int] = {}
        self._sequences = players
        self._pending = [(tuple(range(players)), Fraction(1))]  # for each node to come: the sequences, and the chance

    @property
    def nbytes(self) -> int:
        players = self._rules.players
        solving = bytes_to_solve(players, len(self._leaves) // (players + 1), self._sequences, len(self._endings))
        return solving + _A_HISTORY * len(self.recorder.numbers)

    def add(self, node: Node) -> None:
        sequences, chance = self._pending.pop()
        if node.turn == OVER:
            self._nodes.append(LEAF)
            self._leaves.extend((*sequences, self._endings.setdefault((chance, node.payoffs), len(self._endings))))
        elif node.turn == DICE:
            self._nodes.append(LEAF - len(node.odds))
            self._pending += [(sequences, chance * odds) for odds in reversed(node.odds)]
        else:
            player, decision = node.turn, self._decision(node, sequences[node.turn])
            first = self._facts[decision].first
            self._nodes.append(decision)
            for own in reversed(range(first, first + len(node.labels))):
                self._pending.append(((*sequences[:player], own, *sequences[player + 1 :]), chance))

    def _decision(self, node: Node, parent: int) -> int:
        decision = self._known.setdefault((node.turn, node.seen), len(self._known))  # type: ignore[arg-type]
        if decision == len(self._facts):
            offer = self._offers.setdefault(node.labels, len(self._offers))
            self._facts.append(_Facts(node.turn, parent, self._sequences, offer, self.recorder.history(node.turn)))
            self._sequences += len(node.labels)
        elif self._facts[decision].parent != parent:
            if self._rules.from_data:
                raise forgetful(self._rules, node.turn, self.recorder.walk.state)
            with self.recorder.walk:
                raise forgetful(self._rules, node.turn)
        return decision

    def tree(self) -> Tree:
        rules, recorder = self._rules, self.recorder
        players, parents, firsts, offers, histories = np.array(self._facts, np.int32).reshape(-1, 5).T.copy()
        firsts = np.append(firsts, np.int32(self._sequences))
        decisions = Decisions(players.astype(np.int8), parents, firsts, offers, list(self._offers))

        earlier = np.array([parent for parent, _ in recorder.numbers], np.int32)
        deciding = np.full(len(earlier), -1, np.int32)
        deciding[histories] = np.arange(len(histories))
        trie = Histories(earlier, np.array(recorder.witnessed, np.int32), deciding)
        before, places, moves = np.array(recorder.witnesses, np.int32).T.copy()
        witnesses = Witnesses(before, places, moves, list(recorder.labels))

        size, endings = len(self._nodes), [Ending(*ending) for ending in self._endings]
        nodes = np.asarray(self._nodes) if size <= MAX_KEPT_NODES else None
        leaves = np.asarray(self._leaves).reshape(-1, rules.players + 1)
        atlas = Atlas(rules, trie, witnesses, self._known)
        return Tree(rules.players, size, nodes, [leaves], endings, decisions, atlas)
