"""Results as JSON and CSV."""

import csv
import dataclasses
import enum
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from zermelo.model.findings import Balance, Cost, Sweep
from zermelo.model.numbers import approximate, parse, written
from zermelo.model.playtests import Playtest
from zermelo.model.policy import Choice, Policy, with_values
from zermelo.model.results import GameSolution, TableSolution, public_fields
from zermelo.report.blocks import harmless
from zermelo.report.state_columns import cells_of

Rows = Iterable[Iterable[Any]]
_OF_A_CHOICE = ("position", "player", "move", "share", "decimal")


def plain_data(thing: Any) -> Any:
    """Exact numbers become strings that `Fraction` reads; counts stay integers."""
    if isinstance(thing, Fraction):
        return written(thing)
    if isinstance(thing, enum.Enum):
        return thing.name
    if isinstance(thing, float):
        return thing if math.isfinite(thing) else None
    if thing is None or isinstance(thing, str | int):
        return thing
    if dataclasses.is_dataclass(thing):
        return {name: plain_data(value) for name, value in public_fields(thing)}
    if isinstance(thing, Mapping):
        return {str(key): plain_data(value) for key, value in thing.items()}
    return [plain_data(part) for part in thing] if isinstance(thing, tuple | list) else str(thing)


def json_text(thing: Any, ascii_only: bool = False) -> str:
    """Half of a surrogate pair, which a JSON file can bring in, is escaped again."""
    return json.dumps(plain_data(thing), ensure_ascii=ascii_only).encode(errors="backslashreplace").decode()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return _never_a_formula(harmless(value))
    if isinstance(value, Fraction):
        return written(value)
    return str(int(value) if isinstance(value, bool) else value)


def _never_a_formula(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, so an apostrophe marks it as text."""
    risky = text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] == "\t"
    return f"'{text}" if risky and (text[0] == "+" or parse(text) is None) else text


def csv_text(rows: Rows) -> str:
    """With a byte-order mark where it is needed for a spreadsheet to read names as UTF-8."""
    with io.StringIO() as file:
        csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)
        text = file.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def strategy_rows(solution: TableSolution | GameSolution) -> Iterator[list[Any]]:
    if isinstance(solution, TableSolution) and solution.distribution:
        yield [*(f"player {player}" for player in range(len(solution.actions))), "share", "decimal"]
        yield from ([*one.actions, one.share, approximate(one.share)] for one in solution.distribution)
        return
    if isinstance(solution, TableSolution):
        yield ["equilibrium", "player", "action", "share", "decimal"]
        for number, equilibrium in enumerate(solution.equilibria):
            for player, (names, mix) in enumerate(zip(solution.actions, equilibrium.strategies)):
                yield from ([number, player, name, share, approximate(share)] for name, share in zip(names, mix))
        return
    if solution.policy is not None and not solution.policy.by_sight:
        yield from _position_rows(solution.policy)
        return
    yield [*_OF_A_CHOICE]
    decisions = solution._words.decisions
    for (player, seen), choice in (solution.policy or {}).items():
        name = decisions.get((player, seen[-1])) if decisions else None
        yield from _choice_rows(name or " | ".join(map(str, seen)), choice)


def _choice_rows(place: str, choice: Choice) -> Iterator[list[Any]]:
    for player, own in enumerate(choice):
        yield from ([place, player, label, share, approximate(share)] for label, share in own.items())


def _position_rows(policy: Policy) -> Iterator[list[Any]]:
    rows, names = [], dict[str, None]()
    for state, choice, solution, distance in with_values(policy):
        value, fields = solution.value[0] if solution.value else None, cells_of(state)
        worth = value, solution.estimate if value is None else approximate(value), distance
        rows += [([*row, *worth], fields) for row in _choice_rows(repr(state), choice)]
        names.update(dict.fromkeys(fields))
    taken = (*_OF_A_CHOICE, "value", "estimate", "distance")
    yield [*taken, *(f"state.{name}" if name in taken else name for name in names)]
    yield from ([*row, *map(fields.get, names)] for row, fields in rows)


def cost_rows(cost: Cost) -> Rows:
    names = ["depth", "leaves", "feasible", "abLeaves", "abFeasible"]
    if cost.measured:
        names += ["treeNodes", "searchNodes"]
    return [names, *([getattr(row, name) for name in names] for row in cost.depths)]


def balance_rows(balance: Balance) -> Iterator[list[Any]]:
    names = [
        "name",
        "verdict",
        "share",
        "least",
        "most",
        "regret",
        "slack_least",
        "slack_most",
        "handicap",
        "viable_rate",
    ]
    last = [] if balance.rationality is None else ["quantal_share"]
    yield ["player", *names, "dominated_by", "buff", "ban_loss", "holds", *last]
    for player, side in enumerate(balance.players):
        for option in side.actions:
            by = " + ".join(f"{written(share)} {name}" for name, share in (option.dominated_by or {}).items())
            yield [
                player,
                *(getattr(option, name) for name in names),
                by,
                option.buff and option.buff.least,
                option.ban and option.ban.loss,
                option.holds,
                *(getattr(option, name) for name in last),
            ]


def sweep_rows(sweep: Sweep) -> Iterator[list[Any]]:
    is_tested = any(point.interval for point in sweep.points)
    names = ["unfairness", "nodes", "seconds", "options", "entropy", "length", "draw_rate", "one_right_move", "error"]
    if is_tested:
        names += ["win_rate", "endless"]
    if any(point.grundy is not None for point in sweep.points):
        names.append("grundy")

    parameters = sweep.points[0].parameters if sweep.points else ()
    header = [*parameters, "status", "value", "estimate", "viable", *names]
    yield [*header, "least", "most"] if is_tested else header

    for point in sweep.points:
        value = point.value[0] if point.value else None
        estimate = point.estimate if value is None else approximate(value)
        row = [*point.parameters.values(), point.status, value, estimate, point.viable and "; ".join(point.viable)]
        row += (getattr(point, name) for name in names)
        if is_tested:
            row += point.interval or (None, None)
        yield row


def seat_rows(playtest: Playtest) -> Iterator[list[Any]]:
    yield ["seat", "player", "games", "mean", "least", "most", "wins", "draws", "losses", "endless"]
    for number, seat in enumerate(playtest.seats):
        results = seat.wins, seat.draws, seat.losses, playtest.endless
        yield [number, seat.player, playtest.games, seat.mean, *(seat.interval or (None, None)), *results]


def move_rows(playtest: Playtest) -> Iterator[list[Any]]:
    yield ["seat", "move", "offered", "taken", "ban_loss", "least", "most", "ban_games", "matters"]
    for use in playtest.moves:
        ban = (use.ban.loss, *use.ban.interval, use.ban.games, use.ban.matters) if use.ban else (None,) * 5
        yield [use.seat, use.move, use.offered, use.taken, *ban]
