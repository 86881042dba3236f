"""The sequence form of a tree (von Stengel): payoffs by each player's own sequence of moves."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.model.errors import InputError
from zermelo.model.game_tree import Node
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.policy import Choice
from zermelo.model.results import shares
from zermelo.model.rules import DICE, OVER


class Decision(NamedTuple):
    """An information set. Its moves are the sequences from `first` on; sequence 0 is the empty one."""

    parent: int
    first: int
    labels: tuple[str, ...]

    @property
    def sequences(self) -> range:
        return range(self.first, self.first + len(self.labels))


@dataclass
class SequenceForm:
    decisions: list[dict[Hashable, Decision]]  # by player, parents before their children
    counts: list[int]  # of sequences
    leaves: dict[tuple[int, ...], list[Any]] = field(default_factory=dict)  # chance, then chance times each payoff
    totals: set[Any] = field(default_factory=set)
    least: Any = None  # of player 0's payoffs
    nodes: int = 0

    @property
    def constant_sum(self) -> bool:
        return len(self.counts) == 2 and len(self.totals) == 1

    def scaled(self, entry: Callable[[list[Any]], Any]) -> tuple[list[int], int]:
        """A number for each leaf, as integers over one denominator."""
        entries = [Fraction(entry(leaf)) for leaf in self.leaves.values()]
        scale = math.lcm(*{one.denominator for one in entries})
        return [one.numerator * (scale // one.denominator) for one in entries], scale

    def behaviour(self, player: int, weights: Sequence[Any]) -> list[Fraction]:
        """Each sequence's last move's probability, from weights on sequences. Where all are 0, the first move."""
        odds = [Fraction(1)] * self.counts[player]
        for decision in self.decisions[player].values():
            total = sum(weights[sequence] for sequence in decision.sequences)
            for sequence in decision.sequences:
                odds[sequence] = Fraction(weights[sequence]) / total if total else Fraction(sequence == decision.first)
        return odds

    def policy(self, behaviours: Sequence[Sequence[Fraction]]) -> dict[Any, Choice]:
        players = range(len(self.counts))
        return {
            (player, seen): tuple(
                shares(decision.labels, behaviours[player][decision.first : decision.sequences.stop])
                if one == player
                else {}
                for one in players
            )
            for player in players
            for seen, decision in self.decisions[player].items()
        }


def sequence_form(
    nodes: Iterable[Node], names: Sequence[str], limits: Limits, tally: Callable[[int], None]
) -> SequenceForm:
    form = SequenceForm([{} for _ in names], [1] * len(names))
    pending: list[tuple[tuple[int, ...], Any]] = [((0,) * len(names), 1)]
    for node in nodes:
        if form.nodes % 256 == 0 or limits.budget:
            tally(form.nodes)
            limits.check(f"unfolding the tree: {form.nodes:,} nodes", form.nodes)
            if 900 * (len(form.leaves) + sum(form.counts)) > limits.memory:
                raise Exhausted("memory")
        form.nodes += 1
        sequences, chance = pending.pop()
        if node.turn == OVER:
            paid = [chance, *(chance * payoff for payoff in node.payoffs)]
            known = form.leaves.get(sequences)
            form.leaves[sequences] = [one + other for one, other in zip(known, paid)] if known else paid
            form.totals.update([sum(node.payoffs)] if len(form.totals) < 2 else [])
            form.least = node.payoffs[0] if form.least is None else min(form.least, node.payoffs[0])
        elif node.turn == DICE:
            pending += [(sequences, chance * odds) for odds in reversed(node.odds)]
        else:
            player, fresh = node.turn, Decision(sequences[node.turn], form.counts[node.turn], node.labels)
            decision = form.decisions[player].setdefault(node.seen, fresh)
            form.counts[player] += len(node.labels) * (decision is fresh)
            if decision.parent != fresh.parent:
                raise InputError(
                    f"The game has imperfect recall: {names[player]} reaches one information set, {node.seen}, after "
                    "different moves of their own. No method here solves such a game."
                )
            pending += [
                ((*sequences[:player], own, *sequences[player + 1 :]), chance) for own in decision.sequences[::-1]
            ]
    tally(form.nodes)
    return form
