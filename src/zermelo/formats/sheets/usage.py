"""A field: how often each option is played."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from zermelo.formats.sheets.cells import is_blank, is_value, meanings
from zermelo.formats.sheets.grids import read_grid, read_json
from zermelo.model.errors import InputError


def read_field(path: Path) -> dict[str, Any]:
    """A name and a share or count on each row; or names in one row above their shares; or a JSON object."""
    if path.suffix.lower() == ".json" and isinstance(data := read_json(path, numbers_as_text=True), dict):
        return data
    rows = [
        (line, cells) for line, row in enumerate(read_grid(path)[0], 1) if (cells := [cell for cell in row if cell])
    ]
    if len(rows) > 1:
        (_, names), (line, shares) = rows[-2:]
        if len(names) == len(shares) > 1 and all(map(is_value, shares)) and not any(map(is_value, names)):
            rows = [(line, list(pair)) for pair in zip(names, shares)]
    # A header is words alone, and only titles stand above it. Any other row without a share is a fault.
    first = next((at for at, (_, cells) in enumerate(rows) if len(cells) > 1 and any(map(is_value, cells))), len(rows))
    headers = [at for at, (_, cells) in enumerate(rows[:first]) if len(cells) > 1 and not _looks_mistyped(cells[1])]
    field: dict[str, Any] = {}
    for line, cells in rows[headers[-1] + 1 if headers else 0 :]:
        name = next((cell for cell in cells if not is_value(cell)), cells[0])
        after = cells[cells.index(name) + 1 :] or cells[: cells.index(name)] or [""]
        share = meanings([after[:1]], "number")[0].get(after[0])
        if not isinstance(share, int | Fraction) or name in field:
            fault = "it is listed twice" if name in field else "the share is not a number"
            raise InputError(f"{path}, row {line} ({name}): {fault}.")
        if name.lower() != "total":
            field[name] = share
    if not field:
        raise InputError(f"{path} has no shares; give a name and a number on each row.")
    return field


def _looks_mistyped(text: str) -> bool:
    return is_blank(text) or bool(re.search(r"\d|^#|^inf", text))
