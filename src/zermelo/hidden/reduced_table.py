"""A small tree's reduced table: a row for each plan of play that differs where it can be reached."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.graph.valuation import fraction, rational
from zermelo.hidden.assessment import Profile, playing, profile_of
from zermelo.hidden.sequence_form import ZERO, SequenceForm, decisions_of, whole_form
from zermelo.hidden.tree import Tree
from zermelo.model.errors import LimitError
from zermelo.model.own_words import Words
from zermelo.model.readings import Source
from zermelo.model.results import Mix
from zermelo.model.table import Table

MAX_CELLS = 300_000
MAX_DECISIONS = 400
_COUNTLESS = 10**12
Plan = tuple[int, ...]  # of sequences


def plan_counts(form: SequenceForm) -> list[int]:
    ways = [1] * form.count
    for decision in reversed(form.decisions):
        options = sum(ways[move] for move in decision.sequences)
        ways[decision.parent] = min(ways[decision.parent] * options, _COUNTLESS)
    return ways[: form.players]


def has_a_table(form: SequenceForm, most_cells: int = MAX_CELLS) -> bool:
    if len(form.decisions) > MAX_DECISIONS * form.players or math.prod(plan_counts(form)) > most_cells:
        return False
    return all(len(form.own(player)) <= MAX_DECISIONS for player in form.choosers)


def _too_large(shape: str) -> LimitError:
    return LimitError(
        f"This needs the game's reduced table, which is {shape}; the limit is {MAX_CELLS:,} cells and "
        f"{MAX_DECISIONS} information sets a player."
    )


def _plans_in(form: SequenceForm) -> list[list[Plan]]:
    following, plans = form.following(), dict[int, list[Plan]]()
    for sequence in reversed(range(form.count)):
        options = ([plan for move in one.sequences for plan in plans.pop(move)] for one in following[sequence])
        own = (sequence,) if sequence >= form.players else ()
        plans[sequence] = [(*own, *itertools.chain(*parts)) for parts in itertools.product(*options)]
    return [plans[player] for player in range(form.players)]


def plan_name(plan: Plan, labels: Sequence[str]) -> str:
    return ",".join(labels[sequence] for sequence in plan) or "-"


class Reduced:
    def __init__(self, form: SequenceForm) -> None:
        if not has_a_table(form):
            raise _too_large(
                " x ".join(f"{size:,}+" if size == _COUNTLESS else f"{size:,}" for size in plan_counts(form))
            )
        self.form, self.plans = form, _plans_in(form)

    def names(self, labels: Sequence[str]) -> tuple[tuple[str, ...], ...]:
        """A lone player's table has a second side with nothing to pick."""
        names = tuple(tuple(plan_name(plan, labels) for plan in side) for side in self.plans)
        return names if len(names) > 1 else (*names, ("-",))

    def table(self, labels: Sequence[str] | None = None) -> Table:
        form = self.form
        uses = [np.zeros((form.count, len(side)), bool) for side in self.plans]
        for player, side in enumerate(self.plans):
            for row, plan in enumerate(side):
                uses[player][[player, *plan], row] = True
        grids = [self._payoffs(uses, player) for player in range(form.players)]
        if form.players == 1:
            grids = [grids[0][:, None]]
        return Table(*grids, actions=labels and self.names(labels))

    def _payoffs(self, uses: list[Any], player: int) -> Any:
        gains = [paid[1 + player] for paid in self.form.leaves.values()]
        scale = math.lcm(*{int(gain.q) for gain in gains})
        grid = np.zeros(list(map(len, self.plans)), object)
        for sequences, gain in zip(self.form.leaves, gains):
            grid[np.ix_(*(use[sequence] for use, sequence in zip(uses, sequences)))] += int(gain * scale)
        return grid if scale == 1 else grid * Fraction(1, scale)

    def mixes(self, profile: Profile) -> tuple[Mix, ...]:
        """That play as the table's strategies."""
        shares = [Fraction(0) if order else fraction(amount) for amount, order in zip(*profile)]
        mixes = tuple(tuple(_share_of(plan, shares) for plan in side) for side in self.plans)
        return mixes if len(mixes) > 1 else (*mixes, (Fraction(1),))

    def profile(self, mixes: Sequence[Mix]) -> Profile:
        weights = [ZERO] * self.form.count
        for side, mix in zip(self.plans, mixes):
            for plan, share in zip(side, mix):
                if share:
                    for sequence in plan:
                        weights[sequence] += rational(share)
        return profile_of(self.form, weights)

    def at_cell(self, cell: Sequence[int]) -> Profile:
        played = {sequence for side, row in zip(self.plans, cell) for sequence in side[row]}
        return playing(self.form, played)


def reduced_of(tree: Tree) -> Reduced:
    if len(tree.decisions.players) > 100 * MAX_DECISIONS * tree.players or tree.nodes is None:
        raise _too_large(f"from {len(tree.decisions.players):,} information sets and {tree.size:,} nodes")
    # The plans need no leaves, so a tree that has too many is refused before its leaves are weighed.
    reduced = Reduced(SequenceForm(tree.players, decisions_of(tree)))
    reduced.form = whole_form(tree)
    return reduced


def table_of(tree: Tree, words: Words | None = None) -> Table:
    labels = tree.decisions.sequence_labels(tree.players)
    if not words:
        return reduced_of(tree).table(labels)
    return reduced_of(tree).table(list(map(words.move, labels))).read_from(Source(players=words.players))


def _share_of(plan: Plan, shares: Any) -> Fraction:
    odds = [shares[sequence] for sequence in plan]
    return math.prod(odds, start=Fraction(1)) if all(odds) else Fraction(0)
