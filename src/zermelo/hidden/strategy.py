"""Every player's mix at every decision of a tree, in arrays, as a mapping from what they have seen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from zermelo.compiler.arrays import Floats, Ints
from zermelo.graph.valuation import fraction, rational
from zermelo.hidden.assessment import Profile, profile_of
from zermelo.hidden.atlas import Atlas, Key
from zermelo.hidden.sequence_form import SequenceForm
from zermelo.hidden.tree import Decisions, Tree
from zermelo.model.policy import Choice, only
from zermelo.model.results import Shares, distinct

Tremble = tuple[Fraction, int]  # a move's amount and order, as in a profile


@dataclass(eq=False)
class Strategy(Mapping[Key, Choice]):
    decisions: Decisions
    atlas: Atlas
    amounts: Ints  # by sequence: an index into `fractions`, or with none, a weight
    fractions: list[Fraction] | None = None
    orders: "Ints | None" = None
    has_beliefs: bool = False  # whether its mistakes give beliefs that support it, off the path too
    likeliest: tuple[tuple[int, float], ...] | None = None  # of a large tree: its most reached decisions, and how often

    @classmethod
    def exact(cls, tree: Tree, profile: Profile, has_beliefs: bool) -> "Strategy":
        numbers: dict[object, int] = {}
        amounts = np.array([numbers.setdefault(amount, len(numbers)) for amount in profile.amounts], np.int32)
        values, orders = list(map(fraction, numbers)), np.array(profile.orders, np.int32)
        return cls(tree.decisions, tree.atlas, amounts, values, orders, has_beliefs)

    def trembles(self, decision: int) -> dict[str, Tremble]:
        labels, span = distinct(self.decisions.labels_at(decision)), self.decisions.span(decision)
        amounts = self.amounts[span.start : span.stop].tolist()
        if self.fractions is None or self.orders is None:
            total = sum(amounts)
            return {label: (Fraction(one or 1, total), int(not one)) for label, one in zip(labels, amounts)}
        orders = self.orders[span.start : span.stop].tolist()
        return {label: (self.fractions[amount], order) for label, amount, order in zip(labels, amounts, orders)}

    def mix(self, decision: int) -> Shares:
        return {label: amount for label, (amount, order) in self.trembles(decision).items() if not order}

    def profile(self, form: SequenceForm) -> Profile:
        """`form` is the whole tree's."""
        if self.fractions is None or self.orders is None:
            return profile_of(form, self.amounts.tolist())
        values = list(map(rational, self.fractions))
        return Profile([values[amount] for amount in self.amounts.tolist()], self.orders.tolist())

    def weights(self) -> Floats:
        """By sequence. At a decision they are as the mix is, to within rounding."""
        if self.fractions is None:
            return self.amounts.astype(np.float64)
        played = np.array([float(value) if value < 1 else 1.0 for value in self.fractions])[self.amounts]
        return np.where(self.orders == 0, played, 0.0)

    def decision_at(self, key: Key) -> int:
        decision = self.atlas.find(key)
        if decision is None:
            raise KeyError(key)
        return decision

    def keys_of(self, decisions: list[int]) -> Iterator[Key]:
        return self.atlas.keys(np.array(decisions, np.int32), self.decisions.players)

    def __getitem__(self, key: Key) -> Choice:
        return only(key[0], self.mix(self.decision_at(key)), self.atlas.rules.players)

    def __len__(self) -> int:
        return len(self.decisions.players)

    def __iter__(self) -> Iterator[Key]:
        return self.atlas.keys(self.in_order, self.decisions.players)

    def pairs(self) -> Iterator[tuple[Key, Choice]]:
        players = self.atlas.rules.players
        return ((key, only(key[0], self.mix(one), players)) for key, one in zip(self, self.in_order.tolist()))

    @cached_property
    def in_order(self) -> Ints:
        """The decisions, by player."""
        return np.argsort(self.decisions.players, kind="stable")
