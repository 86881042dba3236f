"""The sequence form of a tree or a subgame (von Stengel): exact payoffs by each player's own sequence of moves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.graph.valuation import rational
from zermelo.hidden.tree import Tree

ZERO, ONE = fmpq(0), fmpq(1)


class Decision(NamedTuple):
    """An information set."""

    player: int
    parent: int
    sequences: range
    number: int  # in the tree


@dataclass
class SequenceForm:
    """Sequences are numbered as in a tree."""

    players: int
    decisions: list[Decision] = field(default_factory=list)
    leaves: dict[tuple[int, ...], list[Any]] = field(default_factory=dict)  # chance, then chance times each payoff

    @property
    def count(self) -> int:
        """Of sequences."""
        return self.decisions[-1].sequences.stop if self.decisions else self.players

    def add_leaf(self, sequences: tuple[int, ...], paid: list[Any]) -> None:
        known = self.leaves.get(sequences)
        self.leaves[sequences] = [one + other for one, other in zip(known, paid)] if known else paid

    @cached_property
    def choosers(self) -> list[int]:
        """The players who have a decision."""
        return sorted({decision.player for decision in self.decisions})

    def own(self, player: int) -> list[Decision]:
        return [decision for decision in self.decisions if decision.player == player]

    @cached_property
    def constant_sum(self) -> bool:
        if len(self.choosers) != 2:
            return False
        first, second = self.choosers
        totals = ((paid[1 + first] + paid[1 + second]) / paid[0] for paid in self.leaves.values())
        total = next(totals)
        return all(one == total for one in totals)

    def following(self) -> list[list[Decision]]:
        """For each sequence, its player's next decisions."""
        found: list[list[Decision]] = [[] for _ in range(self.count)]
        for decision in self.decisions:
            found[decision.parent].append(decision)
        return found

    def extremes(self, player: int) -> tuple[Any, Any]:
        """The player's least and most."""
        payoffs = [paid[1 + player] / paid[0] for paid in self.leaves.values()]
        return min(payoffs), max(payoffs)


def weighed_leaves(tree: Tree) -> Iterator[tuple[tuple[int, ...], list[Any]]]:
    """In the tree's order, as a form holds them."""
    weighed = [[rational(chance * paid) for paid in (1, *payoffs)] for chance, payoffs in tree.endings]
    for part in tree.leaves:
        yield from zip(zip(*part[:, :-1].T.tolist()), map(weighed.__getitem__, part[:, -1].tolist()))


def decisions_of(tree: Tree) -> list[Decision]:
    players, parents, firsts = (column.tolist() for column in tree.decisions[:3])
    return list(map(Decision, players, parents, map(range, firsts, firsts[1:]), range(len(players))))


def whole_form(tree: Tree) -> SequenceForm:
    form = SequenceForm(tree.players, decisions_of(tree))
    for sequences, paid in weighed_leaves(tree):
        form.add_leaf(sequences, paid)
    return form
