"""Gambit's files of trees. A tree that is read becomes rules like any others, whose states number its nodes."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from zermelo.formats.gambit.tokens import Tokens, braced, quoted
from zermelo.model.errors import LimitError
from zermelo.model.game import CHANCE, DataGame, Game
from zermelo.model.game_tree import Node
from zermelo.model.numbers import Exact, written
from zermelo.model.results import distinct
from zermelo.model.rules import DICE, OVER

MAX_NODES = 2_000_000


class TreeGame(DataGame):
    def __init__(self, title: str, players: list[str], nodes: list[Node], children: list[dict[str, int]]) -> None:
        super().__init__(title, players)
        self._nodes, self._children = nodes, children

    def start(self) -> int:
        return 0

    def turn(self, node: int) -> Any:
        return CHANCE if self._nodes[node].turn == DICE else max(0, self._nodes[node].turn)

    def moves(self, node: int) -> tuple[str, ...]:
        return self._nodes[node].labels

    def play(self, node: int, move: str) -> int:
        return self._children[node][move]

    def weight(self, node: int, move: str) -> int:
        odds = self._nodes[node].odds
        return int(odds[self.moves(node).index(move)] * math.lcm(*(share.denominator for share in odds)))

    def payoffs(self, node: int) -> tuple[Exact, ...]:
        return self._nodes[node].payoffs

    def show(self, node: int) -> str:
        return f"node {node + 1}"

    def information_set(self, node: int) -> Hashable:
        return self._nodes[node].seen


class HiddenTreeGame(TreeGame):
    def sees(self, node: int, player: int) -> str:
        return f"information set {self._nodes[node].seen}" if self._nodes[node].turn == player else ""


def read_efg(path: Path) -> Game:
    tokens = Tokens(path, "EFG", "2")
    tokens.optional_string()
    sets: dict[tuple[int, int], Node] = {}
    outcomes: dict[int, tuple[Exact, ...]] = {0: (0,) * len(tokens.players)}
    nodes: list[Node] = []
    children: list[dict[str, int]] = []
    pending: list[tuple[dict[str, int], str, tuple[Exact, ...]]] = [({}, "", outcomes[0])]
    while pending:
        siblings, label, earned = pending.pop()
        siblings[label] = len(nodes)
        if tokens.ahead not in ("c", "p", "t"):
            tokens.unexpected("a node (c, p or t)")
        kind = tokens.take()
        tokens.string()
        node = Node(OVER) if kind == "t" else _decision(tokens, kind, sets)
        earned = tuple(one + other for one, other in zip(earned, _outcome(tokens, outcomes)))
        nodes.append(node._replace(payoffs=earned) if kind == "t" else node)
        children.append({})
        pending += [(children[-1], label, earned) for label in reversed(node.labels)]
        if len(nodes) > MAX_NODES:
            tokens.fail(f"the tree has more than {MAX_NODES:,} nodes, which is the limit")
    tokens.finish()
    hidden = max(Counter((node.turn, node.seen) for node in nodes if node.turn >= 0).values(), default=0) > 1
    names = [name or f"player {number}" for number, name in enumerate(tokens.players)]
    return (HiddenTreeGame if hidden else TreeGame)(path.stem, names, nodes, children)


def _decision(tokens: Tokens, kind: str, sets: dict[tuple[int, int], Node]) -> Node:
    turn = DICE if kind == "c" else tokens.natural() - 1
    if kind == "p" and not 0 <= turn < len(tokens.players):
        tokens.fail(f"there is no player {turn + 1}")
    number = tokens.natural()
    if tokens.at_string() or tokens.ahead == "{":
        tokens.optional_string()
        actions = tokens.braced(lambda: (tokens.string(), Fraction(tokens.number() if kind == "c" else 0)))
        labels = tuple(distinct(["".join(label.split()) or str(at) for at, (label, _) in enumerate(actions, 1)]))
        odds = tuple(share for _, share in actions) if kind == "c" else ()
        if not actions:
            tokens.fail("a node needs one or more actions")
        if odds and (min(odds) < 0 or sum(odds) != 1):
            tokens.fail(
                f"chance's probabilities must be 0 or more and add up to 1, but they add up to {written(sum(odds))}"
            )
        known = sets.setdefault((turn, number), Node(turn, number, labels, odds))
        if len(known.labels) != len(labels) or known.odds != odds:
            tokens.fail(f"information set {number} was described differently before")
    elif (turn, number) not in sets:
        tokens.fail(f"information set {number} has not been described")
    return sets[turn, number]


def _outcome(tokens: Tokens, outcomes: dict[int, tuple[Exact, ...]]) -> tuple[Exact, ...]:
    number = tokens.natural()
    tokens.optional_string()
    if tokens.ahead == "{":
        payoffs = tokens.payoffs(tokens.braced(tokens.number))
        if outcomes.setdefault(number, payoffs) != payoffs:
            tokens.fail(f"outcome {number} was described differently before")
    elif number not in outcomes:
        tokens.fail(f"outcome {number} has not been described")
    return outcomes[number]


def efg_text(nodes: Iterable[Node], players: list[str], title: str) -> str:
    lines = [f"EFG 2 R {quoted(title)} {braced(map(quoted, distinct(players)))}", '""', ""]
    sets: list[dict[Hashable, int]] = [{} for _ in players]
    outcomes: dict[tuple[Exact, ...], int] = {}
    chances = 0
    for node in nodes:
        labels = [quoted(label) for label in distinct(node.labels)]
        if node.turn == OVER:
            lines.append(
                f't "" {outcomes.setdefault(node.payoffs, len(outcomes) + 1)} "" {braced(map(written, node.payoffs))}'
            )
        elif node.turn == DICE:
            chances += 1
            lines.append(
                f'c "" {chances} "" {braced(f"{label} {written(share)}" for label, share in zip(labels, node.odds))} 0'
            )
        else:
            number = sets[node.turn].setdefault(node.seen, len(sets[node.turn]) + 1)
            lines.append(f'p "" {node.turn + 1} {number} "" {braced(labels)} 0')
        if len(lines) > MAX_NODES:
            raise LimitError(f"The tree has more than {MAX_NODES:,} nodes, which is the limit for an .efg file.")
    return "\n".join([*lines, ""])
