"""An `.ods` file's sheets. The file counts its repeated blanks, and the libraries that read it spell them all out."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("office", "style", "table", "text")
)
_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_MAX_COLUMNS = 1 << 14  # of any spreadsheet
Runs = list[tuple[Any, int]]  # each thing with how often it repeats


def open_document_tabs(content: IO[bytes]) -> Iterator[tuple[str, bool, Callable[[], Iterator[list[Any]]]]]:
    """Each sheet's name, whether it is shown, and what gives its rows."""
    hiding_styles: set[str | None] = set()
    rows: Runs = []
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            cells = [(_value(cell), int(cell.get(f"{_TABLE}number-columns-repeated", 1))) for cell in element]
            rows.append((_without_blank_end(cells), int(element.get(f"{_TABLE}number-rows-repeated", 1))))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            is_shown = element.get(f"{_TABLE}style-name", "") not in hiding_styles
            yield element.get(f"{_TABLE}name", ""), is_shown, functools.partial(_spelt_out, _without_blank_end(rows))
            rows = []
        elif element.tag == f"{_STYLE}style" and any(part.get(f"{_TABLE}display") == "false" for part in element):
            hiding_styles.add(element.get(f"{_STYLE}name"))


def _without_blank_end(runs: Runs) -> Runs:
    while runs and runs[-1][0] in ("", []):
        runs.pop()
    return runs


def _spelt_out(rows: Runs) -> Iterator[list[Any]]:
    for cells, repeats in rows:
        if sum(count for _, count in cells) > _MAX_COLUMNS:
            raise ValueError(f"a row has more than {_MAX_COLUMNS:,} columns")
        yield from itertools.repeat([value for value, count in cells for _ in range(count)], repeats)


def _value(cell: Element) -> float | bool | str:
    if cell.get(_KIND) != "error":
        if (number := cell.get(f"{_OFFICE}value")) is not None:
            return float(number)
        if truth := cell.get(f"{_OFFICE}boolean-value"):
            return truth.lower() == "true"
        for kind in ("string", "date", "time"):
            if text := cell.get(f"{_OFFICE}{kind}-value"):
                return text
    paragraphs = cell.findall(f"{_TEXT}p")
    if not paragraphs and not cell.get(f"{_OFFICE}value-type") and (formula := cell.get(f"{_TABLE}formula")):
        return formula.removeprefix("of:")  # it has no saved result
    return "\n".join(map(_text_of, paragraphs))


def _text_of(element: Element) -> str:
    inner = (f"{' ' if part.tag in _SPACES else _text_of(part)}{part.tail or ''}" for part in element)
    return (element.text or "") + "".join(inner)
