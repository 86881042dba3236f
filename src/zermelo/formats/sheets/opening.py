"""Opens any kind of sheet."""

import codecs
import contextlib
import csv
import functools
from collections.abc import Iterator
from pathlib import Path

from zermelo.formats.files import UTF_8, as_text, encoding_of, read_bytes
from zermelo.formats.sheets.cells import is_value
from zermelo.formats.sheets.delimited import delimited, markdown
from zermelo.formats.sheets.grids import Sheet, filled
from zermelo.formats.sheets.records import from_json
from zermelo.formats.sheets.titles import words_of
from zermelo.model.errors import InputError, listed

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON, _MARKDOWN = (".json", ".jsonl", ".ndjson"), (".md", ".org")
SUFFIXES = (".csv", ".tsv", ".txt", *_MARKDOWN, *_JSON, *WORKBOOKS)
_LONGEST_CELL = 1 << 24  # characters; a log may keep each match's whole transcript


@contextlib.contextmanager
def opened(path: Path, sheet: str | None = None, encoding: str | None = None) -> Iterator[Sheet]:
    """Text is decoded and split as it is read, so the sheet's faults are explained until the block ends."""
    name, suffix = str(path), path.suffix.lower()
    if suffix in WORKBOOKS:
        if encoding is not None:
            raise InputError(f"--encoding is for text, but {name} is a workbook.")
        yield _from_workbook(name, read_bytes(path), sheet)
        return
    if sheet is not None:
        raise InputError(f"--sheet picks a sheet of a workbook, but {name} is not one.")
    data = read_bytes(path)
    encoding = encoding_of(path, data) if encoding is None else _known(encoding)
    usual_limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield _from_text(name, suffix, data, encoding)
    except UnicodeError:
        raise InputError(f"{name} is not text in the encoding {encoding}.") from None
    except csv.Error as error:
        raise InputError(f"{name} is not a readable table: {error}. Is a quote left open?") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a table.") from None
    finally:
        csv.field_size_limit(usual_limit)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(
            f'--encoding is "{encoding}", which Python does not know. Some are utf-8, cp1252 and gbk.'
        ) from None


def _from_text(name: str, suffix: str, data: bytes, encoding: str) -> Sheet:
    text = functools.partial(as_text, data, encoding)
    if suffix in _JSON:
        sheet = from_json(name, text)
    elif suffix in _MARKDOWN:
        sheet = Sheet.of(name, markdown(text().read()))
    else:
        sheet = delimited(name, text, len(data))
    sheet.encoding = encoding
    if encoding != UTF_8:
        sheet.notes.append(f"The text was read as {encoding}. (--encoding overrules this.)")
    return sheet


def _from_workbook(name: str, data: bytes, wanted: str | None) -> Sheet:
    from zermelo.formats.sheets.workbooks import worksheets

    sheets, hidden = worksheets(name, data, wanted)
    title = max(sheets, key=lambda one: _promise(one, sheets[one])) if len(sheets) > 1 else next(iter(sheets))
    sheet = sheets[title]
    others = [f'"{one}"' + (" (hidden)" if one in hidden else "") for one in (*sheets, *hidden) if one != title]
    if wanted is not None:
        sheet.notes.append(f'The sheet "{title}" was read.')
    elif others:
        sheet.notes.append(f'The sheet "{title}" was read, and not {listed(others, 8)}. (--sheet overrules this.)')
    return sheet


def _promise(title: str, sheet: Sheet) -> float:
    """A log counts for its matches, and any other sheet for its numbers: less, if they are titled as counts."""
    from zermelo.formats.sheets.roles import looks_like_a_log

    rows = sheet.grid()
    numbers = sum(is_value(cell) for row in rows for cell in row)
    words = words_of(title)
    weight = 0.5 if words & {"played", "count", "sample", "n"} else 1
    return max(numbers * weight, sum(filled(row) > 1 for row in rows) if looks_like_a_log(sheet) else 0)
