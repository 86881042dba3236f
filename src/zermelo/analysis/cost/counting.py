"""`cost`: the price of best play in computation and in variety."""

import difflib
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zermelo.analysis.cost.formulas import formulas
from zermelo.analysis.cost.variety import with_variety
from zermelo.model.errors import InputError, Interrupted
from zermelo.model.findings import Cost
from zermelo.model.game import Game
from zermelo.model.limits import CTRL_C, Limits
from zermelo.model.numbers import Number, whole
from zermelo.model.results import noted
from zermelo.model.table import Table

DEFAULT_BUDGET = 10_000_000
MAX_DEPTH = 1000
_SIDES = ("playerActions", "enemyStances")
_KEYS = ("nodeBudget", "handSize", "turnLimit", *_SIDES)


def costed(
    game: Game | None,
    table: Table | None,
    branching: Number | None,
    depth: Number | None,
    config: Mapping[str, Any] | None,
    place: str,
    limits: Limits,
) -> Cost:
    began = time.monotonic()
    budget = limits.budget
    shape = table.shape if table else ()
    if config is not None:
        given = (budget, branching or game, depth or game, table, table)
        settings = _settings(config, place, [key for key, flag in zip(_KEYS, given) if flag is None])
        budget = budget or settings["nodeBudget"]
        if branching is None and "handSize" in settings:
            branching = settings["handSize"] + 1
        if depth is None:
            depth = settings.get("turnLimit")
        shape = _shape(settings, shape, place)

    if game is None and (branching is None) != (depth is None):
        raise InputError("--branching and --depth go together; give both.")
    if game is None and branching is None and not shape:
        raise InputError("There is nothing to cost. Give a game, --branching with --depth, --matrix, or --config.")
    width = None if branching is None else whole(branching, "--branching", 1)
    deepest = None if depth is None else whole(depth, "--depth", 1, MAX_DEPTH)

    report = Cost(status="exact", method="counting", budget=budget)
    if game is not None:
        from zermelo.analysis.cost.measuring import measure

        report = measure(game, width, deepest, budget or DEFAULT_BUDGET, limits)
    elif width and deepest:
        report = formulas(width, deepest, budget or DEFAULT_BUDGET)
    if shape:
        try:
            report = with_variety(report, shape, table, replace(limits.afresh(), budget=None))
        except KeyboardInterrupt:
            counted = with_variety(report, shape, None, limits)
            raise Interrupted(noted(counted, CTRL_C.advice)) from None
    return replace(report, elapsedMs=round(1000 * (time.monotonic() - began)))


def _shape(settings: dict[str, int], of_the_table: tuple[int, ...], place: str) -> tuple[int, ...]:
    listed = tuple(settings[key] if key in settings else of_the_table[side] for side, key in enumerate(_SIDES))
    if of_the_table and listed != of_the_table:
        raise InputError(
            f"{place} lists {listed[0]} playerActions and {listed[1]} enemyStances, but the table is "
            f"{of_the_table[0]} by {of_the_table[1]}."
        )
    return listed


def _settings(config: Mapping[str, Any], place: str, needed: list[str]) -> dict[str, int]:
    """The numbers that a configuration gives. A list of names gives its length."""
    inner = config.get("params")
    flat = {**config, **(inner if isinstance(inner, Mapping) else {})}
    unknown = {name.lower() for name in flat if name not in _KEYS}
    for key in _KEYS:
        close = difflib.get_close_matches(key.lower(), unknown, 1, 0.8)
        if key not in flat and (close or key in needed):
            misspelt = "".join(f' Is "{name}" a misspelling of it?' for name in flat if name.lower() in close)
            raise InputError(f'{place} has no "{key}".{misspelt}')

    for key in _SIDES:
        if key in flat:
            if not isinstance(flat[key], list | tuple) or not flat[key]:
                raise InputError(f'{place}: "{key}" must be a list of one or more names.')
            flat[key] = len(flat[key])
    ranges = {"handSize": (0, None), "turnLimit": (1, MAX_DEPTH)}
    return {key: whole(flat[key], f"{place}: {key}", *ranges.get(key, (1, None))) for key in _KEYS if key in flat}
