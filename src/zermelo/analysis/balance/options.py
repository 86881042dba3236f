"""The balance of a payoff table: each option's standing, and the levers on it."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.analysis.balance import levers
from zermelo.analysis.balance.entropy import bits, most_varied
from zermelo.analysis.balance.optimal_set import Face, faces, is_symmetric
from zermelo.analysis.balance.resampling import RESAMPLES, resampled
from zermelo.analysis.balance.unplayed import Sureness
from zermelo.model.errors import InputError, Interrupted, LimitError, listed, suggest
from zermelo.model.findings import Balance, Option, Reply, Side
from zermelo.model.limits import CTRL_C, Exhausted, Limits
from zermelo.model.numbers import Number, exact
from zermelo.model.results import Mix, distinct, shares
from zermelo.model.table import Table
from zermelo.solving.table_solver import solve_table
from zermelo.tables.dominance import dominator
from zermelo.tables.profiles import assessed, earnings, own_first, vector
from zermelo.tables.zero_sum import solve_zero_sum

Ranges = list[tuple[Fraction, Fraction]]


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
    vectors, sides = [vector(mix) for mix in mixes], []
    proof = assessed(table, vectors)
    if proof.regret:
        raise AssertionError("the most varied mixes failed their proof")
    for player, names in enumerate(table.actions):
        options = (
            Option(
                name,
                "must" if least else "viable" if most else "dead",
                share,
                least,
                most,
                proof.payoffs[player] - earned,
            )
            for name, share, (least, most), earned in zip(
                names, mixes[player], ranges[player], earnings(table, player, vectors)
            )
        )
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


def table_balance(
    table: Table, slack: Number | None, field: Mapping[str, Number] | None, clock: Limits, with_levers: bool = True
) -> Balance:
    margin = None if slack is None else Fraction(exact(slack, "--slack"))
    if margin is not None and (margin < 0 or not table.constant_sum):
        raise InputError(
            f"--slack is {slack}; it must be 0 or more." if margin < 0 else "--slack needs a constant-sum table."
        )
    usage = None if field is None or len(table.shape) != 2 else _usage(table, field)
    report, sides = standing(table, clock)
    extras: list[list[dict[str, Any]]] = [[{} for _ in names] for names in table.actions]
    stop, players = None, (0,) if report.symmetric else (0, 1)
    try:
        if report.symmetric and (table.source.matches or table.source.unplayed):
            report = _with_resampling(table, report, extras[0], clock)
        if report.symmetric and table.source.unplayed:
            report = _with_sureness(table, report, extras[0], clock)
        for player in players:
            _dominance(table, report.players[player], player, extras[player], clock)
        if sides and margin is not None:
            wider = faces(sides[0].matrix, sides[0].saddle, clock, margin * table.denominator)
            for player in players:
                for extra, (least, most) in zip(extras[player], wider[player].ranges):
                    extra |= {"slack_least": least, "slack_most": most}
        if sides and with_levers:
            _levers(table, report, sides, extras, players)
    except Exhausted as limit:
        stop = limit.stop
    except KeyboardInterrupt:
        stop = CTRL_C
    notes = [f"Some suggestions are missing. {stop.advice}"] if stop else []
    extras = [extras[0]] * 2 if report.symmetric else extras
    full = (
        Side(tuple(replace(option, **extra) for option, extra in zip(side.actions, own)), side.entropy)
        for side, own in zip(report.players, extras)
    )
    if absent := [name for name in field or () if _is_left_out(table, name)]:
        notes.append(f"The field is taken without what the table does not have: {listed(absent, 12)}.")
    reply = _reply(table, usage, report) if usage else None
    report = replace(report, players=tuple(full), notes=(*report.notes, *notes), slack=margin, field_reply=reply)
    if stop is CTRL_C:
        raise Interrupted(report)
    return report


def _with_resampling(table: Table, report: Balance, extras: list[dict[str, Any]], clock: Limits) -> Balance:
    found = resampled(table, clock)
    for extra, rate in zip(extras, found.viable_rates):
        extra["viable_rate"] = rate
    return replace(report, resamples=RESAMPLES, seed=clock.seed, test_next=found.test_next)


def _with_sureness(table: Table, report: Balance, extras: list[dict[str, Any]], clock: Limits) -> Balance:
    """It gets half of the time, so that the suggestions after it have some."""
    sureness = Sureness(table, report.players[0].actions, clock.part(0.5))
    for extra, holds in zip(extras, sureness.holds):
        extra["holds"] = holds
    notes = (f"Not every verdict was tried. {sureness.stop.advice}",) if sureness.stop else ()
    return replace(report, shares_hold=sureness.shares_hold, notes=report.notes + notes)


def _is_left_out(table: Table, name: object) -> bool:
    """By --min-games, or as the field's own lump of rare options."""
    is_a_lump = str(name).casefold() in ("other", "others", "rest") and str(name).casefold() not in map(
        str.casefold, table.actions[1]
    )
    return is_a_lump or str(name).casefold() in map(str.casefold, table.source.left_out)


def _dominance(table: Table, side: Side, player: int, extras: list[dict[str, Any]], clock: Limits) -> None:
    payoffs = own_first(table, player)
    for action, option in enumerate(side.actions):
        clock.check(f"looking for dominance: {action} of {len(extras)}")
        if option.verdict == "dead":
            weakly = [row for row, gaps in enumerate(payoffs - payoffs[action]) if gaps.min() >= 0 and gaps.max() > 0]
            if mix := dominator(payoffs, action, clock):
                extras[action]["dominated_by"] = shares(table.actions[player], mix.fractions())
            elif weakly:
                extras[action]["dominated_by"] = {distinct(table.actions[player])[weakly[0]]: Fraction(1)}


def _levers(
    table: Table,
    report: Balance,
    sides: tuple[Face, Face],
    extras: list[list[dict[str, Any]]],
    players: tuple[int, ...],
) -> None:
    unit = table.denominator
    amounts = levers.handicaps(sides[0], unit)
    for player in players:
        face, other, names = sides[player], sides[1 - player], distinct(table.actions[player])
        for action, (option, extra) in enumerate(zip(report.players[player].actions, extras[player])):
            face.clock.check(f"trying bans and buffs: {action} of {len(names)}")
            extra |= {
                "handicap": amounts[player][action],
                "ban": levers.ban(face, action, names, report.symmetric, unit),
            }
            if option.verdict == "dead":
                extra["buff"] = levers.buff(face, other, action, report.symmetric, unit)


def _usage(table: Table, field: Mapping[str, Number]) -> list[Fraction]:
    names = distinct(table.actions[1])
    known = {name.casefold(): place for place, name in enumerate(names)} | {
        name: place for place, name in enumerate(names)
    }
    weights = [Fraction(0)] * len(names)
    for name, given in field.items():
        place = known.get(str(name), known.get(str(name).casefold()))
        if place is None and _is_left_out(table, name):
            continue
        if place is None:
            raise InputError(f'The field names "{name}", which the table does not have. {suggest(str(name), names)}')
        if (share := exact(given, f"The field's share of {name}")) < 0:
            raise InputError(f"The field's share of {name} is {given}; it cannot be negative.")
        weights[place] += share
    total = sum(weights)
    if not total:
        raise InputError("The field's shares are all 0.")
    return [weight / total for weight in weights]


def _reply(table: Table, usage: list[Fraction], report: Balance) -> Reply:
    assert report.value
    earned = dict(zip(distinct(table.actions[0]), earnings(table, 0, [vector(usage)] * 2)))
    most = max(earned.values())
    return Reply(tuple(name for name, got in earned.items() if got == most), most, most - report.value[0], earned)
