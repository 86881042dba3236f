"""Games with hidden information, solved over the whole tree."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.engine.pacing import slices
from zermelo.hidden.cfr import Regret
from zermelo.hidden.reduced_table import reduced_table
from zermelo.hidden.sequence_form import SequenceForm, sequence_form
from zermelo.model.errors import Interrupted
from zermelo.model.game_tree import unfold
from zermelo.model.limits import Exhausted, Limits
from zermelo.model.numbers import approximate
from zermelo.model.results import GameSolution
from zermelo.model.rules import Walk
from zermelo.model.table import compact
from zermelo.tables.equilibria import solve_table
from zermelo.tables.linear_program import LinearProgram

MAX_PROGRAM = 10_000_000  # cells
CLOSE_ENOUGH = Fraction(1, 10**7)  # of the first gap between the bounds


def unfolded(walk: Walk, limits: Limits, tally: Callable[[int], None] = lambda _: None) -> SequenceForm:
    return sequence_form(unfold(walk), walk.rules.player_names, limits, tally)


def solve_hidden(form: SequenceForm, limits: Limits) -> GameSolution:
    if not form.constant_sum:
        return by_table(form, limits, every=False, steps=False)
    advice = "The tree is past the size of an exact program."
    size = (form.counts[0] + len(form.decisions[1]) + 1) * (form.counts[1] + len(form.decisions[0]) + 1)
    if size <= min(MAX_PROGRAM, limits.memory // 64):
        try:
            return _by_program(form, limits.part(0.8))
        except Exhausted as limit:
            advice = limit.advice
    return replace(by_regret(form, limits), notes=(advice,))


def _by_program(form: SequenceForm, limits: Limits) -> GameSolution:
    """Maximize what player 0 is sure of at the root of player 1's decisions; the prices are player 1's plan.

    Payoffs are shifted to be positive, so that "at most" can stand for "equal" in every constraint on a plan.
    """
    gains, scale = form.scaled(lambda leaf: leaf[1] + leaf[0] * (1 - form.least))
    mine, theirs = (list(decisions.values()) for decisions in form.decisions)
    own, other = form.counts
    matrix = np.zeros((other + 1 + len(mine), own + 1 + len(theirs)), np.int64 if max(gains) < 1 << 62 else object)
    matrix[0, own] = matrix[other, 0] = 1
    for (sequence, reply), gain in zip(form.leaves, gains):
        matrix[reply, sequence] = -gain
    for column, decision in enumerate(theirs, own + 1):
        matrix[decision.parent, column], matrix[decision.first : decision.sequences.stop, column] = -1, 1
    for row, decision in enumerate(mine, other + 1):
        matrix[row, decision.parent], matrix[row, decision.first : decision.sequences.stop] = -1, 1
    height, width = matrix.shape
    program = LinearProgram(compact(matrix), [int(row == other) for row in range(height)], limits)
    plan, prices = (side.fractions() for side in program.maximize([int(column == own) for column in range(width)]))
    value = plan[own] / scale - 1 + form.least
    return GameSolution(
        status="exact",
        method="sequence-form linear program",
        value=(value, next(iter(form.totals)) - value),
        policy=form.policy([form.behaviour(0, plan), form.behaviour(1, prices)]),
    )


def by_regret(form: SequenceForm, limits: Limits, gap: Fraction | None = None) -> GameSolution:
    """Iterate until the bounds are within `gap`, or a limit. They are checked each time the rounds grow by half."""
    regret, checked, interrupted = Regret(form), 0, False
    pace = slices(4, lambda: regret.rounds)
    most_rounds = max(100, 100 * limits.budget // form.nodes) if limits.budget else 1_000_000
    while True:
        try:
            regret.iterate(
                min(max(8, checked // 2), most_rounds - regret.rounds, *([] if limits.budget else [next(pace)]))
            )
            limits.tell(f"minimizing regret: {regret.rounds:,} rounds")
        except KeyboardInterrupt:
            interrupted = True
        over = interrupted or limits.left() <= 0 or regret.rounds >= most_rounds
        if over or 2 * regret.rounds >= 3 * checked:
            checked, plans = regret.rounds, regret.plans()
            least, most = regret.bounds(plans)
            gap = (most - least) * CLOSE_ENOUGH if gap is None else gap
            if over or most - least <= gap:
                break
    solution = GameSolution(
        status="bounded",
        method="predictive CFR+, with bounds from best replies",
        bounds=(least, most),
        estimate=approximate((least + most) / 2),
        samples=regret.rounds,
        policy=form.policy([form.behaviour(player, plan) for player, plan in enumerate(plans)]),
    )
    if interrupted:
        raise Interrupted(solution)
    return solution


def by_table(form: SequenceForm, limits: Limits, every: bool, steps: bool) -> GameSolution:
    table, uses = reduced_table(form)
    solved = solve_table(table, limits, every, steps, pure_suffices=not every)
    plans: list[Any] = [np.array(mix, object) @ use for mix, use in zip(solved.equilibria[0].strategies, uses)]
    return GameSolution(
        status=solved.status,
        method=f"the reduced table, by {solved.method}",
        notes=(
            *solved.notes,
            "These are Nash equilibria of the whole game; they may rest on threats that nobody would carry out.",
        ),
        value=solved.value and solved.value[: len(uses)],
        bounds=solved.bounds,
        estimate=solved.estimate,
        actions=solved.actions,
        equilibria=solved.equilibria,
        steps=solved.steps,
        policy=form.policy([form.behaviour(player, plan) for player, plan in enumerate(plans)]),
    )
