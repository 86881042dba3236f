"""The page of a two-player table. It holds the edits and sends them all, so the server keeps and writes nothing."""

from collections.abc import Callable, Mapping
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from zermelo.analysis.balance.edits import MOST_ENUMERATED, Draft, Pair
from zermelo.explore.queries import Query
from zermelo.explore.server import Answer
from zermelo.model.enforcing import enforced
from zermelo.model.errors import InputError, LimitError
from zermelo.model.findings import Balance, Option
from zermelo.model.limits import Limits
from zermelo.model.numbers import approximate, rounded, written
from zermelo.model.own_words import side_names
from zermelo.model.table import Table
from zermelo.report.blocks import figure, percent
from zermelo.report.data import csv_text
from zermelo.report.solutions import verdict

MAX_OPTIONS = 120
_OF_ALL = "A must is in every equilibrium, a viable option in some, a dead one in none. Shares are of the most varied."
_OF_ONE = (
    f"The table is not constant-sum and has more than {MOST_ENUMERATED} options, so this is one equilibrium. There may "
    "be others."
)


class SheetPage:
    def __init__(self, table: Table, title: str, limits: Limits) -> None:
        if max(table.shape) > MAX_OPTIONS:
            raise LimitError(
                f"{title} has {max(table.shape):,} options, and the page holds {MAX_OPTIONS} at most. `balance` takes "
                "any size, and --min-games leaves the rare options out of a log."
            )
        self._table, self._title, self._limits, self._unchanged = table, title, limits, Draft(table)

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
            "notes": self._table.source.notes,
        }

    def _sheet(self, query: Query) -> Answer:
        draft = Draft(self._table, query.edits())
        faults = [{"place": place, "text": text, "message": message} for place, (text, message) in draft.faults.items()]
        answer = {"cells": _cells(draft), "faults": faults}
        try:
            now, before = self._solved(draft), self._first_standing
        except LimitError as limit:  # the edits stay in view
            return answer | {"headline": str(limit), "legend": "", "sides": _sides(draft, None, None)}
        headline = verdict(now, side_names(self._table), now.table)
        if now.value != before.value and before.value:
            headline += f" Before the changes: {', '.join(map(figure, before.value[: 1 if draft.total == 0 else 2]))}."
        if draft.unplayed:
            headline += " Blank pairs are unplayed, and count as even."
        legend = _OF_ONE if now.unique is None else _OF_ALL
        return answer | {"headline": headline, "legend": legend, "sides": _sides(draft, now, before)}

    def _solved(self, draft: Draft) -> Balance:
        with enforced(self._limits):
            return draft.standing(self._limits.afresh())

    @cached_property
    def _first_standing(self) -> Balance:
        return self._solved(self._unchanged)

    def _download(self, query: Query) -> Answer:
        draft = Draft(self._table, query.edits())
        if draft.faults:
            raise InputError(f"Mend this first, so that it is not lost. {next(iter(draft.faults.values())).message}")
        rows, columns = draft.kept(0), draft.kept(1)
        # A sheet of single numbers is read as zero-sum, or else as a chart.
        as_numbers = all(_is_one_number(draft, paid) for row in draft.cells for paid in row)
        as_numbers = as_numbers and (draft.mirrored or draft.total == 0)
        blanks = draft.unplayed if draft.is_a_chart(draft.cells) else set()  # no other sheet can have them
        lines = [["", *(draft.names[1][column] for column in columns)]]
        for row in rows:
            cells = [draft.cells[row][column] for column in columns]
            texts = [
                _in_full(mine) if as_numbers else f"({_in_full(mine)}, {_in_full(theirs)})" for mine, theirs in cells
            ]
            blanked = ["" if (row, column) in blanks else text for column, text in zip(columns, texts)]
            lines.append([draft.names[0][row], *blanked])
        return {"name": f"{Path(self._title).stem}-changed.csv", "text": csv_text(lines)}


def _in_full(number: Fraction) -> str:
    """As a decimal where that is exact, since a spreadsheet takes 11/20 for a date."""
    context = Context(prec=40)
    decimal = context.divide(Decimal(number.numerator), number.denominator)
    return written(number) if context.flags[Inexact] else f"{decimal:f}"


def _short(number: Fraction) -> str:
    text = _in_full(number)
    return text if len(text) <= 6 or number.denominator == 1 else f"~{rounded(number, '.3g')}"


def _is_one_number(draft: Draft, paid: Pair) -> bool:
    return paid[0] + paid[1] == draft.total


def _text(draft: Draft, paid: Pair, style: Callable[[Fraction], str]) -> str:
    return style(paid[0]) if _is_one_number(draft, paid) else f"({style(paid[0])}, {style(paid[1])})"


def _cells(draft: Draft) -> list[list[Answer]]:
    """Heat is from -1 to 1: how far the row's payoff is from even, or from the middle of its range."""
    heights = {paid: approximate(paid[0]) for row in draft.cells for paid in row}
    least, most = min(heights.values()), max(heights.values())
    middle = approximate(draft.cells[0][0][0]) if draft.mirrored else least / 2 + most / 2
    reach = max(most - middle, middle - least)
    looks = {
        paid: {
            "text": _text(draft, paid, _short),
            "full": _text(draft, paid, _in_full),
            "heat": round((height - middle) / reach, 3) if 0 < reach < float("inf") else 0,
        }
        for paid, height in heights.items()
    }

    def cell(row: int, column: int) -> Answer:
        paid, first = draft.cells[row][column], draft.first_cells[row][column]
        if (row, column) in draft.unplayed:
            return {"text": "", "full": "", "heat": 0}
        return looks[paid] if paid is first or paid == first else looks[paid] | {"was": _text(draft, first, _short)}

    return [[cell(row, column) for column in range(len(draft.names[1]))] for row in range(len(draft.names[0]))]


def _sides(draft: Draft, now: Balance | None, before: Balance | None) -> list[list[Answer]]:
    sides = []
    for player in (0,) if draft.mirrored else (0, 1):
        rows: list[Answer] = []
        standings = dict(zip(draft.kept(player), now.players[player].actions)) if now else {}
        for option in range(len(draft.names[player])):
            buff = draft.buffs.get((player, option))
            row = {"banned": (player, option) in draft.bans, "buff": _in_full(buff) if buff else ""}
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
