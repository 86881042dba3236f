"""The contests' input formats, and files of positions."""

import itertools
import re
from collections.abc import Iterator

from zermelo.formats.files import read_text
from zermelo.model.errors import InputError
from zermelo.model.numbers import parse, whole


def _tokens(text: str, path: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        yield from ((word, f"{_name(path)}, line {number}") for word in line.split())


def _name(path: str) -> str:
    return "Standard input" if path == "-" else path


def _take(tokens: Iterator[tuple[str, str]], what: str, path: str, least: int, most: int | None = None) -> int:
    word, place = next(tokens, ("", ""))
    if not word:
        raise InputError(f"{_name(path)} ends before {what}.")
    return whole(word, f"{place}: {what}", least, most)


def read_stones(path: str, most: int) -> tuple[list[int], bool]:
    """`n k`, then n piles; k is 1 if the maximiser starts."""
    text = read_text(path)
    tokens = _tokens(text, path)
    count = _take(tokens, "the number of piles", path, 1, most)
    starter = _take(tokens, "k (who starts, 0 or 1)", path, 0, 1)

    words = text.split()[2:]
    if len(words) != count:
        extra = list(itertools.islice(tokens, count + 1))[-1:]
        place = extra[0][1] if extra else f"{_name(path)}, line 1"
        detail = f'; the first extra one is "{extra[0][0]}"' if len(words) > count else ""
        raise InputError(f"{place}: {count:,} piles were announced, but there are {len(words):,}{detail}.")

    # Millions of plain piles are read at once. Any others are read one by one, so that a fault has its line.
    try:
        piles = list(map(int, words))
    except ValueError:
        piles = [0]
    if min(piles) < 1:
        piles = [_take(tokens, f"pile {place}", path, 1) for place in range(1, count + 1)]
    return piles, starter == 1


def read_pirate_cases(path: str) -> list[tuple[int, int, int]]:
    """A count of cases, then `n m p` for each."""
    tokens, cases = _tokens(read_text(path), path), []
    count = _take(tokens, "the number of cases", path, 0, 10_000_000)
    for case in range(1, count + 1):
        crew, coins = _take(tokens, f"case {case}'s pirates", path, 1), _take(tokens, f"case {case}'s coins", path, 0)
        cases.append((crew, coins, _take(tokens, f"case {case}'s pirate", path, 1, crew)))
    for word, place in tokens:
        raise InputError(f'{place}: "{word}" comes after the {count} cases that were announced.')
    return cases


def read_positions(path: str) -> list[tuple[str, str]]:
    """Each line's place and moves, without a trailing `,score`. A label such as `(0,1)` keeps its comma."""
    found = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.rstrip(" \t,;"):
            split = re.fullmatch(r"(.*)[,;](.*)|([^\t]* [^\t]*)\t(.*)", line)
            scored = split and parse((split[2] or split[4] or "").strip(' "')) is not None
            moves = (split[1] or split[3] or "") if split and scored else line
            found.append((f"{_name(path)}, line {number}", moves.strip(' "')))
    if not found:
        raise InputError(f"{_name(path)} has no positions.")
    return found
