"""The balance of a payoff table: each option's standing, and the levers on it."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.analysis.balance import levers
from zermelo.analysis.balance.entropy import bits, most_varied
from zermelo.analysis.balance.field_reply import best_reply, is_left_out, usage_of
from zermelo.analysis.balance.optimal_set import Face, faces, is_symmetric
from zermelo.analysis.balance.resampling import RESAMPLES, resampled
from zermelo.analysis.balance.unplayed import Sureness
from zermelo.model.errors import InputError, Interrupted, LimitError, listed
from zermelo.model.findings import Balance, Option, Side
from zermelo.model.limits import CTRL_C, Exhausted, Limits
from zermelo.model.numbers import Number, exact
from zermelo.model.results import Mix, Span, distinct, noted, shares
from zermelo.model.table import Table
from zermelo.solving.table_solver import solve_table
from zermelo.tables.dominance import dominator
from zermelo.tables.profiles import assessed, earnings, own_first, vector
from zermelo.tables.zero_sum import solve_zero_sum

Ranges = list[Span]
Extras = list[dict[str, Any]]  # for each of a player's options, the fields that have been worked out so far


def standing(table: Table, clock: Limits) -> tuple[Balance, tuple[Face, Face] | None]:
    """Each option's share in the most varied equilibrium, its range over all of them, and its regret."""
    if len(table.shape) != 2:
        raise InputError(
            f"Variety is measured for two players, but this table has {len(table.shape)}. `solve` can solve it."
        )
    try:
        return _over_faces(table, clock) if table.constant_sum else (_over_extremes(table, clock), None)
    except Exhausted as limit:
        raise LimitError(f"The table's equilibria were not all explored. {limit.stop.advice}") from None


def _over_faces(table: Table, clock: Limits) -> tuple[Balance, tuple[Face, Face]]:
    matrix, method = table.numerators[0], "linear programs over all equilibria"
    saddle = solve_zero_sum(matrix, clock)
    try:
        sides = faces(matrix, saddle, clock)
        first = most_varied(*sides)
        second = first if sides[0] is sides[1] else most_varied(*sides[::-1])
    except KeyboardInterrupt:
        value = assessed(table, [saddle.rows, saddle.columns]).payoffs
        notes = (*table.source.notes, f"The options were not ranked. {CTRL_C.advice}")
        raise Interrupted(Balance(status="exact", method=method, notes=notes, value=value)) from None
    ranges = [side.ranges for side in sides]
    return _described(table, (first[0], second[0]), ranges, method, first[1] or second[1]), sides


def _over_extremes(table: Table, clock: Limits) -> Balance:
    try:
        solution = solve_table(table, clock, every=True)
    except Interrupted:  # no verdict follows from some of the equilibria
        raise KeyboardInterrupt from None
    if not solution.complete:
        raise LimitError(solution.notes[-1])
    profiles = [one.strategies for one in solution.equilibria]
    ranges = [[(min(option), max(option)) for option in zip(*side)] for side in zip(*profiles)]
    note = (
        "The table is not constant-sum: shares are those of the most varied extreme equilibrium, and there are no "
        "levers."
    )
    return _described(table, max(profiles, key=lambda pair: sum(map(bits, pair))), ranges, solution.method, (note,))


def of_one_equilibrium(table: Table, clock: Limits) -> Balance:
    """For when there is no time to find them all. Its verdicts are of that one alone, so `unique` is None."""
    solution = solve_table(table, clock)
    mixes = solution.equilibria[0].strategies
    ranges = [[(share, share) for share in mix] for mix in mixes]
    return replace(_described(table, mixes, ranges, solution.method, ()), unique=None)


def _described(
    table: Table, mixes: tuple[Mix, ...], ranges: list[Ranges], method: str, notes: tuple[str, ...]
) -> Balance:
    vectors = [vector(mix) for mix in mixes]
    proof = assessed(table, vectors)
    if proof.regret:
        raise AssertionError("the most varied mixes failed their proof")

    sides = []
    for player, names in enumerate(table.actions):
        regrets = [proof.payoffs[player] - earned for earned in earnings(table, player, vectors)]
        options = map(_option, names, mixes[player], ranges[player], regrets)
        sides.append(Side(tuple(options), bits(mixes[player])))
    return Balance(
        status="exact",
        method=method,
        notes=table.source.notes + notes,
        value=proof.payoffs,
        players=tuple(sides),
        symmetric=table.constant_sum and is_symmetric(table.numerators[0]) and table.actions[0] == table.actions[1],
        unique=all(least == most for side in ranges for least, most in side),
        reading=table.source.reading,
        table=table,
    )


def _option(name: str, share: Fraction, span: Span, regret: Fraction) -> Option:
    least, most = span
    if least:
        return Option(name, "must", share, least, most, regret)
    return Option(name, "viable" if most else "dead", share, least, most, regret)


def table_balance(
    table: Table, slack: Number | None, field: Mapping[str, Number] | None, clock: Limits, with_levers: bool = True
) -> Balance:
    """The standing, and as many suggestions as the limits allow. Raises `Interrupted` at Ctrl-C, with those so far."""
    margin = None if slack is None else _margin(table, slack)
    usage = None if field is None or len(table.shape) != 2 else usage_of(table, field)
    report, sides = standing(table, clock)

    players = (0,) if report.symmetric else (0, 1)
    extras: list[Extras] = [[{} for _ in table.actions[player]] for player in players]
    stop = None
    try:
        if report.symmetric and (table.source.matches or table.source.unplayed):
            report = _with_resampling(table, report, extras[0], clock)
        if report.symmetric and table.source.unplayed:
            report = _with_sureness(table, report, extras[0], clock)
        for player in players:
            _add_dominance(table, report.players[player], player, extras[player], clock)
        if sides and margin is not None:
            _add_slack(sides[0], margin * table.denominator, extras)
        if sides and with_levers:
            _add_levers(table, report, sides, extras)
    except Exhausted as limit:
        stop = limit.stop
    except KeyboardInterrupt:
        stop = CTRL_C

    report = replace(_with_extras(report, extras), slack=margin)
    if stop:
        report = noted(report, f"Some suggestions are missing. {stop.advice}")
    if absent := [name for name in field or () if is_left_out(table, name)]:
        report = noted(report, f"The field is taken without what the table does not have: {listed(absent, 12)}.")
    if usage:
        report = replace(report, field_reply=best_reply(table, usage, report))
    if stop is CTRL_C:
        raise Interrupted(report)
    return report


def _margin(table: Table, slack: Number) -> Fraction:
    margin = Fraction(exact(slack, "--slack"))
    if margin < 0:
        raise InputError(f"--slack is {slack}; it must be 0 or more.")
    if not table.constant_sum:
        raise InputError("--slack needs a constant-sum table.")
    return margin


def _with_extras(report: Balance, extras: list[Extras]) -> Balance:
    """In a symmetric game, the first player's serve for both."""
    sides = (
        Side(tuple(replace(option, **extra) for option, extra in zip(side.actions, own)), side.entropy)
        for side, own in zip(report.players, itertools.cycle(extras))
    )
    return replace(report, players=tuple(sides))


def _with_resampling(table: Table, report: Balance, extras: Extras, clock: Limits) -> Balance:
    found = resampled(table, clock)
    for extra, rate in zip(extras, found.viable_rates):
        extra["viable_rate"] = rate
    return replace(report, resamples=RESAMPLES, seed=clock.seed, test_next=found.test_next)


def _with_sureness(table: Table, report: Balance, extras: Extras, clock: Limits) -> Balance:
    """It gets half of the time, so that the suggestions after it have some."""
    sureness = Sureness(table, report.players[0].actions, clock.part(0.5))
    for extra, holds in zip(extras, sureness.holds):
        extra["holds"] = holds
    notes = (f"Not every verdict was tried. {sureness.stop.advice}",) if sureness.stop else ()
    return replace(report, shares_hold=sureness.shares_hold, notes=report.notes + notes)


def _add_dominance(table: Table, side: Side, player: int, extras: Extras, clock: Limits) -> None:
    payoffs = own_first(table, player)
    for action, option in enumerate(side.actions):
        clock.check(f"looking for dominance: {action} of {len(extras)}")
        if option.verdict == "dead":
            weakly = [row for row, gaps in enumerate(payoffs - payoffs[action]) if gaps.min() >= 0 and gaps.max() > 0]
            if mix := dominator(payoffs, action, clock):
                extras[action]["dominated_by"] = shares(table.actions[player], mix.fractions())
            elif weakly:
                extras[action]["dominated_by"] = {distinct(table.actions[player])[weakly[0]]: Fraction(1)}


def _add_slack(face: Face, slack: Fraction, extras: list[Extras]) -> None:
    for own, wider in zip(extras, faces(face.matrix, face.saddle, face.clock, slack)):
        for extra, (least, most) in zip(own, wider.ranges):
            extra |= {"slack_least": least, "slack_most": most}


def _add_levers(table: Table, report: Balance, sides: tuple[Face, Face], extras: list[Extras]) -> None:
    unit = table.denominator
    amounts = levers.handicaps(sides[0], unit)
    for player, own in enumerate(extras):
        face, other = sides[player], sides[1 - player]
        names = distinct(table.actions[player])
        for action, (option, extra) in enumerate(zip(report.players[player].actions, own)):
            face.clock.check(f"trying bans and buffs: {action} of {len(names)}")
            extra |= {
                "handicap": amounts[player][action],
                "ban": levers.ban(face, action, names, report.symmetric, unit),
            }
            if option.verdict == "dead":
                extra["buff"] = levers.buff(face, other, action, report.symmetric, unit)
