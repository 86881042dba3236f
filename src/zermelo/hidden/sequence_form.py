"""The sequence form of a tree (von Stengel): payoffs by each player's own sequence of moves."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from zermelo.hidden.information_sets import unfold
from zermelo.model.errors import InputError
from zermelo.model.limits import OUT_OF_MEMORY, Exhausted, Limits
from zermelo.model.outcomes import Proof
from zermelo.model.policy import Choice, only
from zermelo.model.results import distinct, shares
from zermelo.model.rules import DICE, OVER
from zermelo.model.walk import Walk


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
    least: tuple[Any, ...] = ()  # of each player's payoffs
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

    def choices(self, plans: Sequence[Sequence[Any]]) -> dict[Any, Choice]:
        """The play at each `(player, seen)`, from each player's weights on sequences."""
        found = {}
        for player, plan in enumerate(plans):
            odds = self.behaviour(player, plan)
            for seen, decision in self.decisions[player].items():
                mix = shares(decision.labels, odds[decision.first : decision.sequences.stop])
                found[player, seen] = only(player, mix, len(plans))
        return found

    def best_replies(self, choices: Mapping[Any, Choice]) -> dict[Any, list[str]]:
        """At each `(player, seen)`, the moves that lose nothing against the others' choices."""
        plans = [self.plan(player, choices) for player in range(len(self.counts))]
        found = {}
        for player, decisions in enumerate(self.decisions):
            worth = [Fraction(0)] * self.counts[player]
            for sequences, leaf in self.leaves.items():
                others = (plans[other][sequence] for other, sequence in enumerate(sequences) if other != player)
                worth[sequences[player]] += leaf[1 + player] * math.prod(others)
            for seen, decision in reversed(decisions.items()):
                worths = worth[decision.first : decision.sequences.stop]
                best = max(worths)
                worth[decision.parent] += best
                found[player, seen] = [label for label, one in zip(distinct(decision.labels), worths) if one == best]
        return found

    def plan(self, player: int, choices: Mapping[Any, Choice]) -> list[Fraction]:
        """The chance that a player's own choices give each of their sequences."""
        plan = [Fraction(1)] * self.counts[player]
        for seen, decision in self.decisions[player].items():
            mix = choices[player, seen][player]
            for sequence, label in zip(decision.sequences, distinct(decision.labels)):
                plan[sequence] = plan[decision.parent] * mix.get(label, 0)
        return plan


def sequence_form(walk: Walk, limits: Limits, proof: Proof | None = None) -> SequenceForm:
    """Unfold the rules from the walk's position. The proof's nodes count up as the work goes."""
    names, proof = walk.rules.player_names, proof or Proof()
    form = SequenceForm([{} for _ in names], [1] * len(names))
    pending: list[tuple[tuple[int, ...], Any]] = [((0,) * len(names), 1)]
    for node in unfold(walk):
        if form.nodes % 256 == 0 or limits.budget:
            proof.nodes = form.nodes
            limits.check(f"unfolding the tree: {form.nodes:,} nodes", form.nodes)
            if 900 * (len(form.leaves) + sum(form.counts)) > limits.memory:
                raise Exhausted(OUT_OF_MEMORY)
        form.nodes += 1
        sequences, chance = pending.pop()
        if node.turn == OVER:
            paid = [chance, *(chance * payoff for payoff in node.payoffs)]
            known = form.leaves.get(sequences)
            form.leaves[sequences] = [one + other for one, other in zip(known, paid)] if known else paid
            form.totals.update([sum(node.payoffs)] if len(form.totals) < 2 else [])
            form.least = tuple(map(min, form.least or node.payoffs, node.payoffs))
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
    proof.nodes = form.nodes
    return form
