"""Reports of `cost`, `balance`, `sweep` and `check`."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from zermelo.model.errors import listed
from zermelo.model.findings import Balance, Check, Cost, Option, Point, Sweep
from zermelo.model.numbers import brief, clipped, plain
from zermelo.report.blocks import Block, Grid, Heading, Lines, figure, mixture, percent
from zermelo.report.solutions import MAX_ROWS, side_names, verdict


def count(number: int | float | None) -> str:
    if number is None:
        return ""
    return (
        f"{number:,.0f}"
        if isinstance(number, float) and number < 1e6
        else f"{number:,}"
        if isinstance(number, int) and number < 10**18
        else f"{Decimal(number):.2e}"
    )


def _duration(seconds: float) -> str:
    unit, size = next(
        (
            (unit, size)
            for unit, size in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60))
            if seconds >= 2 * size
        ),
        ("seconds", 1),
    )
    return f"{seconds / size:.3g} {unit}"


def cost_blocks(cost: Cost) -> Iterator[Block]:
    yield Heading("Computation")
    if cost.depths:
        shown = cost.depths if len(cost.depths) <= 60 else (*cost.depths[:59], cost.depths[-1])
        rows = [
            [
                str(row.depth),
                count(row.leaves),
                "fits" if row.feasible else "over",
                count(row.abLeaves),
                "fits" if row.abFeasible else "over",
            ]
            + [count(row.treeNodes), count(row.searchNodes)] * bool(cost.measured)
            for row in shown
        ]
        yield Grid(
            [
                "depth",
                "minimax leaves",
                "",
                "alpha-beta at best",
                "",
                *["real tree (estimated)", "our search"] * bool(cost.measured),
            ],
            rows,
        )
    facts = []
    if cost.depths:
        facts.append(
            f"With branching {cost.branching} and a budget of {count(cost.budget)} nodes, plain minimax reaches "
            f"depth {cost.plainMaxDepth} and alpha-beta at best depth {cost.abMaxDepth}, of {cost.turnLimit}."
        )
    if measured := cost.measured:
        low, high = map(count, measured.treeInterval)
        facts.append(
            f"The real tree has about {count(measured.treeSize)} nodes (99% interval {low} to {high}, from "
            f"{measured.probes:,} probes with seed {measured.seed}); its branching is {measured.branching:.2f}."
        )
        facts.append('"Our search" is cut off at each depth, where it scores 0.')
        if measured.solveSeconds is not None:
            how = (
                "took"
                if measured.solved
                else "would take, by a rough extrapolation that can be off by orders of magnitude,"
            )
            facts.append(
                f"An exact solve {how} {count(measured.solveNodes)} nodes and {_duration(measured.solveSeconds)} "
                "on one thread here."
            )
    if cost.subgamesAll is not None:
        facts.append(
            f"Support enumeration would try {count(cost.subgamesAll)} square sub-tables, "
            f"{count(cost.subgames2x2)} of them 2x2."
        )
    if cost.verdict:
        facts.append(f"Verdict: {'search exactly' if cost.verdict == 'exact' else 'sample'}, because {cost.rule}.")
    yield Lines(facts)
    if not (cost.strategies and cost.actions and cost.value):
        yield Lines(cost.notes)
        return
    yield Heading("Variety")
    sides = (
        (
            "Row",
            cost.playerSupport,
            cost.livePermille,
            cost.playerEntropy,
            cost.uniformPlayer,
            cost.retentionPermille,
            cost.playerEntropyBits,
        ),
        (
            "Column",
            cost.enemySupport,
            cost.enemyLivePermille,
            cost.enemyEntropy,
            cost.uniformEnemy,
            cost.enemyRetentionPermille,
            cost.enemyEntropyBits,
        ),
    )
    plays = [
        f"{side[0]} plays {clipped(mixture({n: s for n, s in zip(names, mix) if s}), 300)}."
        for side, names, mix in zip(sides, cost.actions, cost.strategies)
    ]
    solved = ["There is a pure saddle point, so this is a solved game: one action is always enough."] * bool(
        cost.saddle
    )
    yield Lines([f"The value to Row is {brief(cost.value[0])} (exact).", *plays, *solved])
    rows = [
        [name, f"{used} of {len(names)}", *("-" if part is None else str(part) for part in parts), f"{exact:.4f}"]
        for (name, used, *parts, exact), names in zip(sides, cost.actions)
    ]
    yield Grid(["", "in use", "liveness", "entropy", "if uniform", "retention", "unrounded bits"], rows)
    yield Lines(
        [
            *cost.notes,
            "Liveness and retention are in permille, entropy in millibits.",
            "Entropy and liveness are proxies: good for comparing versions of one game, and not a measure of fun.",
        ]
    )
    options = len(cost.actions[0])
    plays_compared: list[list[object]] = [
        ["uniform play", options, cost.uniformPlayer, 1000],
        ["this equilibrium", cost.playerSupport, cost.playerEntropy, cost.livePermille],
        ["a pure saddle point", 1, 0, 1000 // options],
    ]
    yield Grid(["Row", "support", "entropy", "liveness"], [list(map(str, row)) for row in plays_compared])


def _span(least: Fraction | None, most: Fraction | None) -> str:
    return (
        ""
        if least is None or most is None
        else percent(most)
        if least == most
        else f"{percent(least)} to {percent(most)}"
    )


def _standing(name: str, options: tuple[Option, ...], balance: Balance) -> Grid:
    columns: dict[str, Any] = {
        name: lambda one: one.name,
        "verdict": lambda one: one.verdict,
        "share": lambda one: percent(one.share),
        "over all equilibria": lambda one: _span(one.least, one.most),
        "regret": lambda one: figure(one.regret),
        f"within {figure(balance.slack)}": lambda one: _span(one.slack_least, one.slack_most),
        "viable if resampled": lambda one: "" if one.viable_rate is None else f"{one.viable_rate:.0%}",
        "dominated by": lambda one: clipped(mixture(one.dominated_by or {}), 70),
    }
    return _filled(columns, sorted(options, key=lambda one: (-one.share, one.regret)))


def _filled(columns: dict[str, Any], items: list[Any]) -> Grid:
    """A table without the columns that have nothing in them."""
    cells = {title: [cell(item) for item in items] for title, cell in columns.items()}
    cells = {title: column for title, column in cells.items() if any(column)}
    return Grid(list(cells), list(zip(*cells.values())))


def _suggestions(name: str, options: tuple[Option, ...]) -> Grid:
    def moved(one: Option) -> str:
        parts = (("in", one.ban.enters), ("out", one.ban.leaves)) if one.ban else ()
        return "; ".join(f"{word}: {listed(names, 4)}" for word, names in parts if names)

    columns: dict[str, Any] = {
        name: lambda one: one.name,
        "least buff": lambda one: f"+{figure(one.buff.least)}".replace("+~", "~+") if one.buff else "",
        "checked": lambda one: f"+{plain(one.buff.tried)} gives {percent(one.buff.share)}" if one.buff else "",
        "handicap": lambda one: figure(one.handicap),
        "a ban costs": lambda one: figure(one.ban.loss) if one.ban else "",
        "after a ban": moved,
    }
    return _filled(columns, sorted(options, key=lambda one: (-one.share, one.regret)))


def balance_blocks(balance: Balance) -> Iterator[Block]:
    rules = balance.edge is not None
    names = (
        [f"Player {number}" for number in range(max(2, len(balance.value or ())))]
        if rules
        else side_names(balance._table)
    )
    yield verdict(balance, names, None if rules else balance._table)
    sides = [
        ("Option" if balance.symmetric else name, side.actions)
        for name, side in zip(names, balance.players)
        if side.actions
    ][: 1 if balance.symmetric else 2]
    if sides:
        yield Heading("Which options matter" + " at the first decision" * rules)
    for name, options in sides:
        tally = ", ".join(
            f"{sum(one.verdict == kind for one in options)} {kind}" for kind in ("must", "viable", "dead")
        )
        yield f"{'Options' if balance.symmetric else name}: {tally}."
        yield _standing(name, options, balance)
    if sides:
        yield (
            "A must is in every equilibrium, a viable option in some, a dead one in none. Shares are those of the "
            "most varied one; regret is the loss from playing an option against it."
        )
    if any(one.handicap is not None for _, options in sides for one in options):
        yield Heading("What to change")
        yield from (_suggestions(name, options) for name, options in sides)
        yield (
            "A buff or handicap is added to all of an option's payoffs. The handicaps together make every option "
            "equally viable. Each was checked by solving the changed game."
        )
    if reply := balance.field_reply:
        yield Heading("Against the field")
        yield (
            f"Play {listed(reply.best)}: it earns {figure(reply.payoff)}, which is {figure(reply.gain)} more than the "
            "value."
        )
    if rules:
        yield Heading("Best play")
        facts = [f"The first player's edge is {figure(balance.edge)}."]
        if play := balance.play:
            narrow = (
                ""
                if play.one_right_move is None
                else f", and {percent(play.one_right_move)} of its decisions have one right move"
            )
            facts.append(
                f"It lasts {figure(play.length)} decisions on average and draws {percent(play.draw_rate)} of "
                f"games{narrow} ({play.status})."
            )
        facts += [
            f"Player {player} never needs (each banned alone): {listed(moves)}."
            for player, moves in enumerate(balance.never_needed or ())
            if moves
        ]
        yield Lines(facts)
        if costly := [ban for ban in balance.move_bans or () if ban.loss]:
            yield Grid(
                ["player", "without the move", "loses", ""],
                [[str(ban.player), ban.move, figure(ban.loss), ban.status] for ban in costly],
            )
    yield Lines(
        [
            *balance.notes,
            *[f"Resampled {balance.resamples} times with seed {balance.seed} (estimated)."] * bool(balance.resamples),
        ]
    )


def setting(value: Any) -> str:
    return (
        plain(value)
        if isinstance(value, Fraction)
        else ",".join(map(str, value))
        if isinstance(value, tuple)
        else str(getattr(value, "name", value))
    )


def _points(points: list[Point]) -> Grid:
    columns: dict[str, Any] = {
        f"{name} ": lambda one, name=name: setting(one.parameters[name]) for name in points[0].parameters
    }
    columns |= {
        "value": lambda one: figure(one.value[0] if one.value else one.estimate),
        "status": lambda one: one.status,
        "viable": lambda one: "" if one.viable is None else f"{len(one.viable)} of {one.options}",
        "entropy": lambda one: "" if one.entropy is None else f"{one.entropy:.2f}",
        "length": lambda one: "" if one.length is None else f"{one.length:.1f}",
        "draws": lambda one: "" if one.draw_rate is None else f"{one.draw_rate:.0%}",
        "one right move": lambda one: "" if one.one_right_move is None else f"{one.one_right_move:.0%}",
        "nodes": lambda one: count(one.nodes),
        "seconds": lambda one: "" if one.seconds is None else f"{one.seconds:.2f}",
        "error": lambda one: one.error or "",
    }
    return _filled(columns, points)


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    def named(point: Point) -> str:
        return ", ".join(f"{name}={setting(value)}" for name, value in point.parameters.items())

    if sweep.fairest:
        best = sweep.points[sweep.fairest[0]]
        yield (
            f"The fairest of {len(sweep.points):,} settings is {named(best)}: player 0 gets "
            f"{figure(best.value[0] if best.value else best.estimate)} ({best.status})."
        )
        yield Heading("Fairest first, then most varied")
        yield _points([sweep.points[at] for at in sweep.fairest[:MAX_ROWS]])
        yield f"The first {MAX_ROWS} are shown; --json and --out have them all." * (len(sweep.fairest) > MAX_ROWS)
    if sweep.changes:
        yield Heading("Where the equilibrium changes")
        yield Lines(
            [
                f"At {named(sweep.points[at])}, the viable options become: {listed(sweep.points[at].viable or ())}."
                for at in sweep.changes[:12]
            ]
        )
    if failed := [point for point in sweep.points if point.error]:
        yield Heading("Failed")
        yield Lines([f"{named(point)}: {point.error}" for point in failed[:12]])
    yield Lines(sweep.notes)


def check_blocks(check: Check) -> Iterator[Block]:
    found = f"{len(check.faults)} fault{'s' * (len(check.faults) != 1)} found" if check.faults else "No faults found"
    yield f"{found} in {check.positions:,} positions of random games (seed {check.seed})."
    yield Lines([*check.faults, *check.notes])
