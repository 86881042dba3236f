"""The page of a two-player table. It holds the edits and sends them all, so the server keeps none."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from zermelo.analysis.balance.edits import MOST_ENUMERATED, Draft, are_within
from zermelo.explore import captions
from zermelo.explore.queries import Query
from zermelo.explore.server import Answer
from zermelo.explore.sheet_text import as_csv, cell_text, in_full, in_unit, short
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, LimitError
from zermelo.model.findings import Balance, Option
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate, plain, rounded
from zermelo.model.own_words import side_names
from zermelo.model.table import Table
from zermelo.report.blocks import figure, percent

MAX_OPTIONS = 120
_OF_ALL = "A must is in every equilibrium, a viable option in some, a dead one in none. Shares are of the most varied."
_OF_ONE = (
    f"The table is not constant-sum and has more than {MOST_ENUMERATED} options, so this is one equilibrium. There may "
    "be others."
)


class SheetPage:
    def __init__(self, table: Table, title: str, limits: Limits, may_mirror: bool = True) -> None:
        if max(table.shape) > MAX_OPTIONS:
            raise LimitError(
                f"{title} has {max(table.shape):,} options, and the page holds {MAX_OPTIONS} at most. `balance` takes "
                "any size, and --min-games leaves the rare options out of a log."
            )
        self._table, self._title, self._limits, self._may_mirror = table, title, limits, may_mirror
        self._unchanged = Draft(table, (), may_mirror)
        self._stamp = hashlib.sha256(ascii(table.actions).encode()).hexdigest()[:8]  # edits go by the options' places

    @property
    def questions(self) -> Mapping[str, Callable[[Query], Answer]]:
        return {"game": self._introduction, "sheet": self._sheet, "download": self._download}

    def close(self) -> None:
        """No work outlasts a request."""

    def _introduction(self, _: Query) -> Answer:
        mirrored = self._unchanged.mirrored
        return {
            "kind": "sheet",
            "title": self._title,
            "options": self._table.actions,
            "sides": ["Option"] if mirrored else side_names(self._table),
            "mirrored": mirrored,
            "stamp": self._stamp,
            "notes": self._table.source.notes,
        }

    def _draft(self, query: Query) -> Draft:
        edits = query.edits()
        if edits and query.one("stamp", self._stamp) != self._stamp:
            raise InputError("The edits in this address were made to a sheet with other options. Undo all drops them.")
        return Draft(self._table, edits, self._may_mirror)

    def _sheet(self, query: Query) -> Answer:
        draft = self._draft(query)
        faults = [{"place": place, "text": text, "message": message} for place, (text, message) in draft.faults.items()]
        answer = {"cells": _cells(draft), "faults": faults}
        try:
            now, before = self._solved(draft), self._first_standing
        except LimitError as limit:  # the edits stay in view
            return answer | {"headline": str(limit), "legend": "", "sides": _sides(draft, None, None)}
        headline = " ".join(_findings(draft, now, before))
        legend = _OF_ONE if now.unique is None else _OF_ALL
        return answer | {"headline": headline, "legend": legend, "sides": _sides(draft, now, before)}

    def _solved(self, draft: Draft) -> Balance:
        with enforced(self._limits):
            return draft.standing(self._limits.afresh())

    @cached_property
    def _first_standing(self) -> Balance:
        return self._solved(self._unchanged)

    def _download(self, query: Query) -> Answer:
        draft = self._draft(query)
        if draft.faults:
            raise InputError(f"Mend this first, so that it is not lost. {next(iter(draft.faults.values())).message}")
        return {"name": f"{Path(self._title).stem}-changed.csv", "text": as_csv(draft)}


def _findings(draft: Draft, now: Balance, before: Balance) -> Iterator[str]:
    yield captions.headline(now, side_names(draft.original), now.table)
    if now.value != before.value and before.value:
        yield f"Before the changes: {', '.join(map(figure, before.value[: 1 if draft.total == 0 else 2]))}."
    if now.unique is False and not now.table.constant_sum:
        yield "There are other equilibria, which `solve --all` lists."
    if draft.unplayed:
        yield "Unplayed pairs count as even, before any buff."
    if draft.out_of and not are_within(draft.cells, draft.out_of):
        yield f"A buff has taken cells outside 0 to {'100%' if draft.out_of == 1 else plain(draft.out_of)}."


def _cells(draft: Draft) -> list[list[Answer]]:
    """Heat is from -1 to 1: how far the row's payoff is from even, or from the middle of its range."""
    heights = {paid: approximate(paid[0]) for row in draft.cells for paid in row}
    least, most = min(heights.values()), max(heights.values())
    middle = approximate(draft.cells[0][0][0]) if draft.mirrored else least / 2 + most / 2
    reach = max(most - middle, middle - least)
    looks = {
        paid: {
            "text": cell_text(draft, paid, short),
            "full": cell_text(draft, paid, in_full),
            "heat": round((height - middle) / reach, 3) if 0 < reach < float("inf") else 0,
        }
        for paid, height in heights.items()
    }

    def cell(row: int, column: int) -> Answer:
        paid, first = draft.cells[row][column], draft.first_cells[row][column]
        if draft.is_blank(row, column):
            return {"text": "", "full": "", "heat": 0}
        return looks[paid] if paid is first or paid == first else looks[paid] | {"was": cell_text(draft, first, short)}

    return [[cell(row, column) for column in range(len(draft.names[1]))] for row in range(len(draft.names[0]))]


def _sides(draft: Draft, now: Balance | None, before: Balance | None) -> list[list[Answer]]:
    sides = []
    for player in (0,) if draft.mirrored else (0, 1):
        rows: list[Answer] = []
        standings = dict(zip(draft.kept(player), now.players[player].actions)) if now else {}
        for option in range(len(draft.names[player])):
            buff = draft.buffs.get((player, option))
            row = {"banned": (player, option) in draft.bans, "buff": in_unit(draft, buff, in_full) if buff else ""}
            if now and before:
                first = before.players[player].actions[option]
                row |= _standing(standings.get(option), now) | _change(standings.get(option), now, first, before)
            rows.append(row)
        sides.append(rows)
    return sides


def _verdict(option: Option | None, balance: Balance) -> str:
    if option is None:
        return "banned"
    if balance.unique is None:
        return "used" if option.share else "unused"
    return option.verdict


def _standing(option: Option | None, balance: Balance) -> Answer:
    if option is None:
        return {"verdict": "banned", "share": "", "size": 0, "regret": ""}
    return {
        "verdict": _verdict(option, balance),
        "share": percent(option.share),
        "size": float(option.share),
        "regret": rounded(option.regret, ".3g") if option.regret else "",
    }


def _change(option: Option | None, now: Balance, first: Option, before: Balance) -> Answer:
    change = {}
    if _verdict(option, now) != _verdict(first, before):
        change["verdict_was"] = _verdict(first, before)
    if (option.share if option else 0) != first.share:
        change["share_was"] = percent(first.share)
    return change
