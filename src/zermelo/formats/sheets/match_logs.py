"""Long lists: a row for each pair of options, or for each match."""

import re
from collections import Counter

from zermelo.formats.sheets.cells import as_count, is_value
from zermelo.formats.sheets.grids import Grid
from zermelo.formats.sheets.regions import Block
from zermelo.model.errors import InputError
from zermelo.model.numbers import parse, whole

_COLUMNS = {
    "won": r"won|wins?|w",
    "lost": r"lost|loss(es)?|l",
    "drawn": r"drawn|draws?|ties?|tied|d",
    "winner": r"winner|winning \w+",
    "loser": r"loser|losing \w+",
    "result": r"result|outcome",
    "value": r"payoff|value|score|win ?(rate|%)",
    "first": r"(deck|player|character|team|side|p) ?(1|a)|deck|player|character|row|home|a",
    "second": r"(deck|player|character|team|side|p) ?(2|b)|versus|vs\.?|against|opponent( \w+)?|column|away|b",
}
_DRAWS = ("draw", "drawn", "tie", "tied", "d", "0.5", "1/2", "1/2-1/2")
_RESULTS = {
    **dict.fromkeys(("w", "win", "won", "1", "1-0"), 0),
    **dict.fromkeys(("l", "loss", "lost", "lose", "0", "0-1"), 1),
}


def _roles(header: list[str], below: list[list[str]]) -> dict[str, int] | None:
    roles: dict[str, int] = {}
    for role, pattern in _COLUMNS.items():
        places = [at for at, title in enumerate(header) if re.fullmatch(pattern, title.replace("_", " "), re.I)]
        roles |= {role: places[0]} if places else {}
    words = [at for at in range(len(header)) if all(row[at] and not is_value(row[at]) for row in below[:3])]
    sides = [
        at
        for at in words
        if at not in (roles.get("winner"), roles.get("result"))
        and not re.fullmatch(r"date|day|time|event|round", header[at], re.I)
    ]
    if {"winner", "loser"} <= set(roles):
        return roles | {"first": roles["winner"], "second": roles["loser"]}
    if not (roles.get("first") in sides and roles.get("second") in sides):
        if len(sides) != 2:
            return None
        roles |= {"first": sides[0], "second": sides[1]}
    return roles if {"won", "lost"} <= set(roles) or {"winner", "result", "value"} & set(roles) else None


def long_list(path: str, grid: Grid) -> Block | None:
    """The list as a square block of scores, or None if the sheet is not such a list."""
    width = max(map(len, grid), default=0)
    rows = [(line, row + [""] * (width - len(row))) for line, row in enumerate(grid) if any(row)]
    for top, (_, header) in enumerate(rows[: min(20, len(rows) - 1)]):
        if roles := _roles(header, [row for _, row in rows[top + 1 : top + 4]]):
            entries = [(line, row) for line, row in rows[top + 1 :] if row != header and len(row) - row.count("") > 1]
            return _tallied(
                path,
                roles,
                [(line, row) for line, row in entries if not re.fullmatch(r"totals?", row[roles["first"]], re.I)],
            )
    return None


def _tallied(path: str, roles: dict[str, int], rows: list[tuple[int, list[str]]]) -> Block:
    spelled: dict[str, str] = {}
    tallies: dict[tuple[str, str], Counter[int]] = {}
    given: dict[tuple[str, str], str] = {}
    counted = {"won", "lost"} <= set(roles)
    for line, row in rows:
        place, field = f"{path}, row {line + 1}", {role: row[at] for role, at in roles.items()}
        if not field["first"] or not field["second"]:
            raise InputError(f"{place}: a name is missing.")
        first, second = (spelled.setdefault(field[side].casefold(), field[side]) for side in ("first", "second"))
        if counted:
            counts = {
                at: whole(as_count(field.get(role) or "0" * (at == 2)), f"{place}: {role}")
                for at, role in enumerate(("won", "lost", "drawn"))
            }
            tallies.setdefault((first, second), Counter()).update(counts)
        elif outcome := field.get("winner", field.get("result")):
            known = {**_RESULTS, **dict.fromkeys(_DRAWS, 2), second.casefold(): 1, first.casefold(): 0}
            if outcome.casefold() not in known:
                raise InputError(f'{place}: the result "{outcome}" is not {first}, {second}, win, loss or draw.')
            tallies.setdefault((first, second), Counter())[known[outcome.casefold()]] += 1
        elif "value" not in field or not is_value(field["value"]):
            raise InputError(f"{place}: {first} v {second} has no result.")
        elif parse(given.setdefault((first, second), field["value"])) != parse(field["value"]):
            raise InputError(f"{place}: {first} v {second} is listed twice, with different values.")
    down = across = list(spelled.values())
    notes = []
    if tallies:
        twice = [(mine, tallies[b, a]) for (a, b), mine in tallies.items() if a != b and (b, a) in tallies]
        echoed = (
            counted
            and bool(twice)
            and all((one[0], one[1], one[2]) == (other[1], other[0], other[2]) for one, other in twice)
        )
        if twice and counted:
            notes.append(
                "Pairs listed from both sides "
                + ("agree, so they count once." if echoed else "differ, so their matches are added.")
            )
        for first, second in ((a, b) for a in down for b in down if a != b):
            mine, theirs = tallies.get((first, second), Counter()), tallies.get((second, first), Counter())
            theirs = Counter() if echoed and (first, second) in tallies else theirs
            if not mine.total() + theirs.total():
                raise InputError(
                    f"{path} has no match between {first} and {second}. Add one, or leave one of them out."
                )
            given[first, second] = f"{mine[0] + theirs[1]}-{mine[1] + theirs[0]}-{mine[2] + theirs[2]}"
    elif not {a for a, _ in given} & {b for _, b in given}:
        down, across = (list(dict.fromkeys(side)) for side in zip(*given))
    cells = [[given.get((first, second), "") for second in across] for first in down]
    return Block(path, cells, [], [], down, across, len(across), notes)
