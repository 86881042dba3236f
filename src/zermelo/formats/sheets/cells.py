"""What the text of a sheet's cells means. The sheet as a whole settles what one cell cannot."""

import functools
import re
import unicodedata
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from zermelo.model.errors import InputError, suggest
from zermelo.model.numbers import Exact, parse

READINGS = {
    "number": "3,2 is 3.2 and 6/4 is a fraction",
    "pair": "3,2 and 6/4 pay the row player, then the column player",
    "score": "6/4 is six wins to four",
    "thousands": "1,000 and 1.000 are a thousand",
    "wins": "a cell counts the row's wins over the column",
}
_COMMAS = "decimal commas"  # a sheet that has them can have a point only between thousands
BLANKS = {
    "",
    "-",
    "--",
    "---",
    "_",
    "__",
    "x",
    "\N{MULTIPLICATION SIGN}",
    "mirror",
    "mirror match",
    "-.--",
    "-.---",
    "n/a",
    "na",
    "nan",
    "null",
    "?",
    "*",
    "\\",
    "/",
}
DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d|\d+[-/.]\d+[-/.](19|20)\d\d$|\d+-[A-Z][a-z]{2}$|\d+:\d\d:\d\d")
_AMOUNT = r"\d+(?:[.,]\d+)?"
_RECORD = rf"({_AMOUNT})[Ww]? ?[-:] ?({_AMOUNT})[Ll]?(?: ?- ?({_AMOUNT})[DdTt]?)?"
_SHARE = rf"(?:{_AMOUNT}|-+|(?i:nan|n/a)) ?%?"
_SCORE = re.compile(rf"(?:{_SHARE} ?\( ?(?=.*\)$))?{_RECORD}(?: ?\)| ?\({_SHARE}\))?")
_SHARE_OF = re.compile(
    rf"({_AMOUNT}) ?% ?(?:\( ?|(?=.*[a-z]$))(?:(\d+) ?/ ?|[Nn] ?= ?)?(\d[\d,]*)(?: games?| match(?:es)?)? ?\)?"
)
_TRIPLE = re.compile(r"(\d{1,9}) ?/ ?(\d{1,9}) ?/ ?(\d{1,9})")
ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|N/A|SPILL!|CALC!|ERROR!)|Err:\d{3}")
_DIGITS = r"-?[0-9]{1,99}(?:\.[0-9]{1,99})?"
_PLAIN = re.compile(rf"{_DIGITS}|\(({_DIGITS}), ?({_DIGITS})\)")  # most cells, which need no tidying or guessing
_SLASH = re.compile(rf"({_AMOUNT}) ?/ ?({_AMOUNT})")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")


class Score(NamedTuple):
    won: Exact
    lost: Exact
    drawn: Exact

    @property
    def games(self) -> Exact:
        return self.won + self.lost + self.drawn

    def draws_second(self) -> "Score":
        """The same three numbers, read as won, drawn and lost."""
        return Score(self.won, self.drawn, self.lost)


Cell = Exact | Score | tuple[Exact, Exact] | None


class Ambiguous(Exception):
    def __init__(self, text: str, *readings: str) -> None:
        self.text = text
        self.advice = "; or ".join(f"--cells {reading} ({READINGS[reading]})" for reading in readings)


@functools.lru_cache(maxsize=1 << 16)
def _normal(text: str) -> str:
    """Without the differences that never matter: kinds of dash and digit, currency signs, spaces among digits."""
    if _PLAIN.fullmatch(text):
        return text
    if not text.isascii():
        text = re.sub("[\u2010-\u2015\u2212]", "-", re.sub("^([-+]?\\d*)½$", r"\1.5", text))
        text = "".join(
            unicodedata.normalize("NFKC", char) if unicodedata.east_asian_width(char) == "F" else char for char in text
        )
    text = re.sub(r"(?<=[\d%]) ?(±|\+/-) ?[\d.,]+ ?%?$", "", text)  # an error bar
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", re.sub("[$€£¥]|^±(?=0$)", "", text)).strip()
    return re.sub(r"^\(([\d.]+)\)$|^([\d.,]+)-$", r"-\1\2", text)  # how accountants write a loss


def as_count(text: str) -> Exact | str:
    """A count of matches, in which a comma or point can only group thousands; or the text, if it is no number."""
    found = _number(re.sub(r" ?\([\d.,]+ ?%\)$", "", _normal(text)), "thousands")
    return text if found is None else found


def has_draws_second(title: str) -> bool:
    """Whether it says `W-D-L`."""
    return bool(re.search(r"\b(w|wins?|won)\W*(d|t|draws?|drawn|ties?)\W*(l|loss|losses|lost)\b", title, re.I))


def as_number(text: str) -> Exact | None:
    return _number(_normal(text), "number")


@functools.lru_cache(maxsize=1 << 16)
def as_score(text: str) -> Score | None:
    found = _read(_normal(text), "number")
    return found if isinstance(found, Score) else None


def is_blank(text: str) -> bool:
    return _normal(text).lower() in BLANKS


@functools.lru_cache(maxsize=1 << 16)
def is_value(text: str) -> bool:
    """Whether any reading makes a value of this text."""
    if text.isdecimal() or _PLAIN.fullmatch(text):
        return True
    if text.isalpha():
        return False
    text = _normal(text)
    return any(_read(text, reading) is not None for reading in ("plain", *READINGS))


@functools.lru_cache(maxsize=1 << 16)
def _number(text: str, reading: str) -> Exact | None:
    grouped = _GROUPED.fullmatch(text)
    if grouped and (
        reading == "thousands" or (reading == _COMMAS and grouped[1] == ".") or grouped[2] or text.count(grouped[1]) > 1
    ):
        text = text.replace(grouped[1], "")
    return parse(text if reading == "pair" else text.replace(",", "."))


@functools.lru_cache(maxsize=1 << 16)
def _plain_number(text: str) -> Exact:
    return parse(text) or 0


def _read(text: str, reading: str) -> Cell:
    if (plain := _PLAIN.fullmatch(text)) and plain[1]:
        return _plain_number(plain[1]), _plain_number(plain[2])
    if DATE.match(text):
        return None
    if score := _SCORE.fullmatch(text) or (reading == "score" and _SLASH.fullmatch(text)):
        won, lost, drawn = (parse((part or "0").replace(",", ".")) or 0 for part in (*score.groups(), "0")[:3])
        return Score(won, lost, drawn)
    if triple := _TRIPLE.fullmatch(text):
        return Score(*map(int, triple.groups()))
    if counted := _SHARE_OF.fullmatch(text):
        return _share_of_games(*counted.groups())
    bracketed = re.fullmatch(r"[(\[](.*)[)\]]", text)
    if bracketed or reading == "pair":
        inner = bracketed[1] if bracketed else text
        parts = next((found for mark in (";", ", ", ",", "/") if len(found := inner.split(mark)) == 2), ("", ""))
        first, second = (_number(part.strip(), "number") for part in parts)
        return None if first is None or second is None else (first, second)
    return _number(text, "thousands" if reading == "wins" else reading)


def _share_of_games(percent: str, wins: str | None, played: str) -> Score | None:
    """`38% (56/149)`, or `38% (149)`, whose wins are the nearest count that shows as that share."""
    games, share = int(played.replace(",", "")), Fraction(parse(percent.replace(",", ".")) or 0, 100)
    won = int(wins) if wins else round(share * games)
    last_digit = Fraction(1, 10 ** (2 + len(re.split("[.,]", percent + ".")[1])))
    if not wins and abs(won - share * games) > last_digit * games / 2:  # so some games were drawn
        won, drawn = divmod(round(2 * share * games), 2)
        return Score(won, games - won - drawn, drawn) if won + drawn <= games else None
    return Score(won, games - won, 0) if won <= games else None


def require_a_reading(reading: str | None) -> None:
    if reading is not None and reading not in READINGS:
        raise InputError(f'--cells is "{reading}". {suggest(reading, READINGS)}')


def meanings(rows: list[list[str]], reading: str | None) -> dict[str, Cell]:
    """Each text's value, or None. Raises `Ambiguous`."""
    require_a_reading(reading)
    normal = {text: _normal(text) for text in {text for row in rows for text in row} if not is_blank(text)}
    reading = reading or _inferred(rows, normal)
    return {text: _read(plain, reading) for text, plain in normal.items()}


def _inferred(rows: list[list[str]], normal: dict[str, str]) -> str:
    """The reading, where no flag gives one. Only a slash or a comma can be in doubt."""
    doubtful = (text for text, plain in normal.items() if ("," in plain or "/" in plain) and plain[0] not in "([")
    valid = {text: normal[text] for text in sorted(doubtful) if is_value(text)}

    slashes = {text: plain for text, plain in valid.items() if _SLASH.fullmatch(plain)}
    off_diagonal = (text for i, row in enumerate(rows) for j, text in enumerate(row) if i != j and text in normal)
    if slashes and all(text in slashes for text in off_diagonal if is_value(text)):
        if any(re.search("[.,]|/ ?0$", plain) for plain in slashes.values()):  # no fraction is written so
            return "score"
        if _may_be_scores(rows, slashes):
            raise Ambiguous(next(iter(slashes)), "score", "number", "pair")

    commas = {text: plain for text, plain in valid.items() if "," in plain and as_score(plain) is None}
    return _by_commas(rows, normal, commas) if commas else "number"


def _may_be_scores(rows: list[list[str]], slashes: dict[str, str]) -> bool:
    """Whether, as scores, they have one total or mirror each other."""
    scores = {text: _read(plain, "score") for text, plain in slashes.items()}
    totals = {score.games for score in scores.values() if isinstance(score, Score)}
    if len(totals) == 1 and len(slashes) > 1:
        return True
    return len(rows) == len(rows[0]) > 1 and all(
        getattr(scores.get(rows[i][j]), "won", 0) == getattr(scores.get(rows[j][i]), "lost", 0)
        for i in range(len(rows))
        for j in range(i)
    )


def _by_commas(rows: list[list[str]], normal: dict[str, str], commas: dict[str, str]) -> str:
    """Whether the commas part pairs, group thousands, or stand before decimals."""
    if any(_read(plain, "number") is None for plain in commas.values()):
        return "pair"

    if all(_GROUPED.fullmatch(plain) for plain in commas.values()):
        if any("." in plain or plain.count(",") > 1 for plain in normal.values()):
            points_are_last = all(plain.rfind(",") < plain.rfind(".") or "." not in plain for plain in commas.values())
            return "thousands" if points_are_last else "number"
        rival = "thousands"
    elif len(commas) == len(normal) and not any(re.search(r",0\d|%|\.", plain) for plain in commas.values()):
        rival = "pair"
    else:
        rival = None
    if rival and not _adds_up(rows, normal):
        raise Ambiguous(next(iter(commas)), rival, "number")

    has_decimal_points = any("." in plain and not _GROUPED.fullmatch(plain) for plain in normal.values())
    return "number" if has_decimal_points else _COMMAS


def _adds_up(rows: list[list[str]], normal: dict[str, str]) -> bool:
    """Whether decimal commas make the sheet a match-up chart, which pairs would do only by a miracle."""
    if len(rows) != len(rows[0]) or len(rows) < 3:
        return False
    values = [[_number(normal.get(text, ""), "number") for text in row] for row in rows]
    pairs = [(values[i][j], values[j][i]) for i in range(len(rows)) for j in range(i + 1)]
    sums = Counter(Fraction(one + other) for one, other in pairs if one is not None and other is not None)
    return any(total in (0, 1, 10, 100) and count > 0.8 * sums.total() for total, count in sums.items())
