"""`cost`: the price of best play in computation and in variety. The permille figures use integers alone."""

import difflib
import math
import time
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from zermelo.analysis.balance.options import standing
from zermelo.model.errors import InputError, Interrupted, LimitError
from zermelo.model.findings import Cost, Depth
from zermelo.model.game import Game
from zermelo.model.limits import CTRL_C, Limits
from zermelo.model.numbers import Number, whole
from zermelo.model.results import Mix
from zermelo.model.table import Table
from zermelo.tables.profiles import pure_equilibria

DEFAULT_BUDGET = 10_000_000
MAX_DEPTH = 1000
MAX_DIGITS = 4000
_KEYS = ("nodeBudget", "handSize", "turnLimit", "playerActions", "enemyStances")


def costed(
    game: Game | None,
    table: Table | None,
    branching: Number | None,
    depth: Number | None,
    config: Mapping[str, Any] | None,
    place: str,
    limits: Limits,
) -> Cost:
    began, budget, shape = time.monotonic(), limits.budget, table.shape if table else ()
    if config is not None:
        given = (budget, branching or game, depth or game, table, table)
        settings = _settings(config, place, [key for key, flag in zip(_KEYS, given) if flag is None])
        budget = budget or settings["nodeBudget"]
        branching = settings["handSize"] + 1 if branching is None and "handSize" in settings else branching
        depth = settings.get("turnLimit") if depth is None else depth
        listed = tuple(settings[key] if key in settings else shape[side] for side, key in enumerate(_KEYS[3:]))
        if shape and listed != shape:
            raise InputError(
                f"{place} lists {listed[0]} playerActions and {listed[1]} enemyStances, but the table is "
                f"{shape[0]} by {shape[1]}."
            )
        shape = listed
    if game is None and (branching is None) != (depth is None):
        raise InputError("--branching and --depth go together; give both.")
    if game is None and branching is None and not shape:
        raise InputError("There is nothing to cost. Give a game, --branching with --depth, --matrix, or --config.")
    width = None if branching is None else whole(branching, "--branching", 1)
    deepest = None if depth is None else whole(depth, "--depth", 1, MAX_DEPTH)
    report = Cost(status="exact", method="counting", budget=budget)
    if game is not None:
        from zermelo.analysis.cost.measuring import measure

        report = measure(game, width, deepest, budget or DEFAULT_BUDGET, limits, formulas)
    elif width and deepest:
        report = formulas(width, deepest, budget or DEFAULT_BUDGET)
    if shape:
        try:
            report = _variety(report, shape, table, replace(limits.afresh(), budget=None))
        except KeyboardInterrupt:
            counted = _variety(report, shape, None, limits)
            raise Interrupted(replace(counted, notes=(*counted.notes, CTRL_C.advice))) from None
    return replace(report, elapsedMs=round(1000 * (time.monotonic() - began)))


def _settings(config: Mapping[str, Any], place: str, needed: list[str]) -> dict[str, int]:
    inner = config.get("params")
    flat = {**config, **(inner if isinstance(inner, Mapping) else {})}
    for key in _KEYS:
        close = difflib.get_close_matches(
            key.lower(), {name.lower(): name for name in flat if name not in _KEYS}, 1, 0.8
        )
        if key not in flat and (close or key in needed):
            misspelt = "".join(f' Is "{name}" a misspelling of it?' for name in flat if name.lower() in close)
            raise InputError(f'{place} has no "{key}".{misspelt}')
    for key in _KEYS[3:]:
        if key in flat and (not isinstance(flat[key], list | tuple) or not flat[key]):
            raise InputError(f'{place}: "{key}" must be a list of one or more names.')
        if key in flat:
            flat[key] = len(flat[key])
    ranges = {"handSize": (0, None), "turnLimit": (1, MAX_DEPTH)}
    return {key: whole(flat[key], f"{place}: {key}", *ranges.get(key, (1, None))) for key in _KEYS if key in flat}


def formulas(branching: int, depth: int, budget: int) -> Cost:
    if depth * math.log10(branching) > MAX_DIGITS:
        raise LimitError(
            f"--branching {branching} to --depth {depth} has more than {MAX_DIGITS:,} digits, which is the limit."
        )
    counts = [(ply, branching**ply, branching ** -(-ply // 2)) for ply in range(1, depth + 1)]
    depths = tuple(Depth(ply, plain, plain <= budget, pruned, pruned <= budget) for ply, plain, pruned in counts)
    plain, pruned = sum(row.feasible for row in depths), sum(row.abFeasible for row in depths)
    return Cost(
        status="exact",
        method="counting",
        branching=branching,
        turnLimit=depth,
        budget=budget,
        fullLeaves=branching**depth,
        plainMaxDepth=plain,
        abMaxDepth=pruned,
        verdict="exact" if pruned == depth else "sample",
        rule=f"alpha-beta's best case reaches depth {pruned} of {depth} within {budget:,} nodes",
        depths=depths,
    )


def millibits(mix: Mix) -> int:
    """The entropy of a mix that is first rounded to permille counts."""

    def log(number: int) -> int:
        return int(number**1000).bit_length() - 1

    counts = [math.floor(1000 * share) for share in mix if share]
    spare = 1000 - sum(counts)
    counts = [count + (place < spare) for place, count in enumerate(counts)]
    return log(1000) - sum(count * log(count) for count in counts if count) // 1000


def _variety(report: Cost, shape: tuple[int, ...], table: Table | None, limits: Limits) -> Cost:
    balance = table and standing(table, limits)[0]
    rows, columns = shape
    uniform = [millibits((Fraction(1, count),) * count) for count in shape]
    report = replace(
        report,
        subgamesAll=math.comb(rows + columns, rows) - 1,
        subgames2x2=math.comb(rows, 2) * math.comb(columns, 2),
        uniformPlayer=uniform[0],
        uniformEnemy=uniform[1],
    )
    if not balance or not table:
        return report
    mixes = tuple(tuple(option.share for option in side.actions) for side in balance.players)
    support, entropy = [sum(map(bool, mix)) for mix in mixes], [millibits(mix) for mix in mixes]
    which = (
        "The equilibrium is unique."
        if balance.unique
        else "There are many equilibria; the most varied one was measured."
    )
    return replace(
        report,
        id=table.source.name or "cost",
        notes=(*report.notes, *balance.notes, which),
        reading=table.source.reading,
        table=table,
        actions=table.actions,
        strategies=mixes,
        value=balance.value,
        saddle=table.constant_sum and len(pure_equilibria(table)) > 0,
        playerSupport=support[0],
        enemySupport=support[1],
        livePermille=support[0] * 1000 // rows,
        enemyLivePermille=support[1] * 1000 // columns,
        playerEntropy=entropy[0],
        enemyEntropy=entropy[1],
        playerEntropyBits=balance.players[0].entropy,
        enemyEntropyBits=balance.players[1].entropy,
        retentionPermille=entropy[0] * 1000 // uniform[0] if rows > 1 else None,
        enemyRetentionPermille=entropy[1] * 1000 // uniform[1] if columns > 1 else None,
    )
