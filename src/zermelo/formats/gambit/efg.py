"""Gambit's files of trees. A tree that is read becomes rules like any others, whose states number its nodes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from zermelo.formats.gambit.chances import chances, printed
from zermelo.formats.gambit.tokens import STRING, Tokens, braced, quoted
from zermelo.model.collector import collector_paused
from zermelo.model.errors import LimitError, listed
from zermelo.model.game import CHANCE, DataGame, Game
from zermelo.model.game_tree import Node
from zermelo.model.numbers import Exact, written
from zermelo.model.own_words import Words
from zermelo.model.results import distinct
from zermelo.model.rules import DICE, OVER

MAX_NODES = 2_000_000
_NODE = re.compile(rf'[cpt][^"cpt]*(?:{STRING}[^"cpt]*)*', re.DOTALL)  # outside strings, these letters start nodes
_NO_CHILDREN: dict[str, int] = {}
Payoffs = tuple[Exact, ...]
Actions = tuple[tuple[str, ...], tuple[Fraction, ...]]  # labels and odds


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
        name = self.words.decisions.get((self._nodes[node].turn, self._nodes[node].seen))
        return f"{name} (node {node + 1})" if name else f"node {node + 1}"

    def information_set(self, node: int) -> Hashable:
        return self._nodes[node].seen


class HiddenTreeGame(TreeGame):
    def sees(self, node: int, player: int) -> str:
        return self.words.decision(player, self._nodes[node].seen) if self._nodes[node].turn == player else ""


@collector_paused()
def read_efg(path: Path) -> Game:
    tokens = Tokens(path, "EFG", "2")
    tokens.optional_string()
    if tokens.has_more_than(MAX_NODES, _NODE):
        raise LimitError(f"{path}: the tree has more than {MAX_NODES:,} nodes, which is the limit.")
    sets, outcomes = _Sets(tokens), _Outcomes(tokens)
    nodes: list[Node] = []
    children: list[dict[str, int]] = []
    pending: list[tuple[dict[str, int], str, tuple[Exact, ...]]] = [({}, "", outcomes.nothing)]
    while pending:
        siblings, label, earned = pending.pop()
        siblings[label] = len(nodes)
        if tokens.ahead not in ("c", "p", "t"):
            tokens.unexpected("a node (c, p or t)")
        kind = tokens.take()
        tokens.string()
        if kind == "t":
            nodes.append(Node(OVER, payoffs=outcomes.added_to(earned)))
            children.append(_NO_CHILDREN)
            continue
        nodes.append(sets.read(kind))
        children.append({})
        earned = outcomes.added_to(earned)
        pending += [(children[-1], label, earned) for label in reversed(nodes[-1].labels)]
    tokens.finish()
    hidden = max(Counter((node.turn, node.seen) for node in nodes if node.turn >= 0).values(), default=0) > 1
    names = [name or f"player {number}" for number, name in enumerate(tokens.players)]
    game = (HiddenTreeGame if hidden else TreeGame)(path.stem, names, nodes, children)
    game.words, game.notes = sets.words(), list(sets.notes)
    return game


class _Sets:
    """The information sets that have been described so far."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._nodes = tokens, dict[tuple[int, int], Node]()
        self._names: dict[tuple[int, Hashable], str] = {}
        self._spellings: dict[str, set[str]] = {}  # by label
        self._lists: dict[str, dict[str, Actions]] = {"c": {}, "p": {}}
        self.notes: dict[str, None] = {}

    def read(self, kind: str) -> Node:
        tokens = self._tokens
        turn = DICE if kind == "c" else tokens.natural() - 1
        if kind == "p" and not 0 <= turn < len(tokens.players):
            tokens.fail(f"there is no player {turn + 1}")
        number = tokens.natural()
        if tokens.at_string() or tokens.ahead == "{":
            if name := " ".join(tokens.optional_string().split()):
                self._names.setdefault((turn, number), name)
            node = Node(turn, number, *tokens.remembered(lambda: self._actions(turn), self._lists[kind]))
            known = self._nodes.setdefault((turn, number), node)
            if known.labels != node.labels:
                now, before = (listed(min(self._spellings[label]) for label in one.labels) for one in (node, known))
                tokens.fail(
                    f"information set {number} has the actions {now}, but was described differently before, with "
                    f"{before}"
                )
            if known.odds != node.odds:
                tokens.fail(f"information set {number} was described differently before")
        elif (turn, number) not in self._nodes:
            tokens.fail(f"information set {number} has not been described")
        return self._nodes[turn, number]

    def _actions(self, turn: int) -> Actions:
        tokens = self._tokens
        actions = tokens.braced(lambda: (tokens.string().split(), printed(tokens) if turn == DICE else None))
        if not actions:
            tokens.fail("a node needs one or more actions")
        labels = distinct(["".join(words) or str(at) for at, (words, _) in enumerate(actions, 1)])
        for label, (words, _) in zip(labels, actions):
            self._spellings.setdefault(label, set()).add(" ".join(words) if "".join(words) == label else label)
        odds, note = chances([chance for _, chance in actions if chance], tokens)
        if note:
            self.notes[note] = None
        return tuple(labels), odds

    def words(self) -> Words:
        """A name that stands for two things is not used."""
        uses = Counter((turn, name) for (turn, _), name in self._names.items())
        names = {
            (turn, number): name if uses[turn, name] == 1 else f"{name} ({number})"
            for (turn, number), name in self._names.items()
        }
        spelt = {
            label: min(forms) for label, forms in self._spellings.items() if len(forms) == 1 and label not in forms
        }
        players = self._tokens.players
        return Words(tuple(players) if len(set(players)) == len(players) else (), spelt, names)


class _Outcomes:
    """The outcomes that have been described so far."""

    def __init__(self, tokens: Tokens) -> None:
        self.nothing: Payoffs = (0,) * len(tokens.players)
        self._by_number: dict[int, Payoffs] = {0: self.nothing}
        self._tokens, self._lists = tokens, dict[str, Payoffs]()

    def added_to(self, earned: Payoffs) -> Payoffs:
        tokens = self._tokens
        number = tokens.natural()
        tokens.optional_string()
        if tokens.ahead == "{":
            payoffs = tokens.remembered(self._payoffs, self._lists)
            if self._by_number.setdefault(number, payoffs) != payoffs:
                tokens.fail(f"outcome {number} was described differently before")
        elif number not in self._by_number:
            tokens.fail(f"outcome {number} has not been described")
        paid = self._by_number[number]
        return paid if earned is self.nothing else tuple(one + other for one, other in zip(earned, paid))

    def _payoffs(self) -> Payoffs:
        return self._tokens.payoffs(self._tokens.braced(self._tokens.number))


def efg_text(
    nodes: Iterable[Node], players: list[str], title: str, words: Words, name_of: Callable[[Node], str]
) -> str:
    """`name_of` names a decision."""
    lines = [f"EFG 2 R {quoted(title)} {braced(map(quoted, distinct(players)))}", '""', ""]
    sets: list[dict[Hashable, str]] = [{} for _ in players]
    outcomes: dict[tuple[Exact, ...], int] = {}
    rolls = 0
    for node in nodes:
        labels = [quoted(words.move(label)) for label in distinct(node.labels)]
        if node.turn == OVER:
            number = outcomes.setdefault(node.payoffs, len(outcomes) + 1)
            lines.append(f't "" {number} "" {braced(map(written, node.payoffs))}')
        elif node.turn == DICE:
            rolls += 1
            branches = (f"{label} {written(share)}" for label, share in zip(labels, node.odds))
            lines.append(f'c "" {rolls} "" {braced(branches)} 0')
        else:
            own = sets[node.turn]
            if node.seen not in own:
                own[node.seen] = f"{len(own) + 1} {quoted(name_of(node))}"
            lines.append(f'p "" {node.turn + 1} {own[node.seen]} {braced(labels)} 0')
        if len(lines) > MAX_NODES:
            raise LimitError(f"The tree has more than {MAX_NODES:,} nodes, which is the limit for an .efg file.")
    return "\n".join([*lines, ""])
