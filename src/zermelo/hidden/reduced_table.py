"""A small tree's reduced table: a row for each plan of play that differs where it can be reached."""

import itertools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.hidden.sequence_form import Decision, SequenceForm
from zermelo.model.errors import LimitError
from zermelo.model.table import Table

MAX_CELLS = 300_000
MAX_DECISIONS = 400


def reduced_table(form: SequenceForm) -> tuple[Table, list[Any]]:
    """The table, and for each player a matrix that says which sequences each of their plans plays."""
    following: list[dict[int, list[Decision]]] = [{} for _ in form.counts]
    sizes = []
    for player, decisions in enumerate(form.decisions):
        ways = [1] * form.counts[player]
        for decision in reversed(decisions.values()):
            following[player].setdefault(decision.parent, []).insert(0, decision)
            ways[decision.parent] = min(ways[decision.parent] * sum(ways[one] for one in decision.sequences), 10**12)
        sizes.append(ways[0])
    if math.prod(sizes) > MAX_CELLS or max(map(len, form.decisions)) > MAX_DECISIONS:
        shape = " x ".join(f"{size:,}{'+' * (size == 10**12)}" for size in sizes)
        raise LimitError(
            f"This needs the game's reduced table, which is {shape}; the limit is {MAX_CELLS:,} cells and "
            f"{MAX_DECISIONS} information sets a player. Larger games with hidden information are solved only "
            "for two players whose payoffs have a constant sum."
        )
    uses, names = [], []
    for player, decisions in enumerate(form.decisions):
        plans: dict[int, list[tuple[int, ...]]] = {}
        for sequence in reversed(range(form.counts[player])):
            options = [
                [plan for one in later.sequences for plan in plans[one]]
                for later in following[player].get(sequence, ())
            ]
            plans[sequence] = [(sequence, *itertools.chain(*parts)) for parts in itertools.product(*options)]
        labels = ["", *(label for decision in decisions.values() for label in decision.labels)]
        names.append([",".join(labels[sequence] for sequence in plan[1:]) or "-" for plan in plans[0]])
        uses.append(np.zeros((len(plans[0]), form.counts[player]), bool))
        for row, plan in enumerate(plans[0]):
            uses[-1][row, list(plan)] = True
    grids = [_payoffs(form, uses, player) for player in range(len(uses))]
    if len(grids) == 1:
        return Table(grids[0][:, None], actions=[*names, ["-"]]), uses
    return Table(*grids, actions=names), uses


def _payoffs(form: SequenceForm, uses: list[Any], player: int) -> Any:
    gains, scale = form.scaled(lambda leaf: leaf[1 + player])
    grid = np.zeros([len(use) for use in uses], object)
    for sequences, gain in zip(form.leaves, gains):
        grid[np.ix_(*(use[:, sequence] for use, sequence in zip(uses, sequences)))] += gain
    return grid if scale == 1 else grid * Fraction(1, scale)
