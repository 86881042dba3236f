"""Seeded damage to sound files and settings: whatever comes of it, a reader gives a result or one message."""

import io
import random
import re
import zipfile

import pandas
import pytest

import zermelo
from zermelo.formats import contest, settings
from zermelo.formats.sheets.usage import read_field

PIECES = [
    *' \n\t,;|"{}[]()-/%.:=#\\\x00\ufeff½²٣',
    "",
    "0",
    "-1",
    "1e9999",
    "1/0",
    "9" * 30,
    "nan",
    "null",
    "x",
    "6-4",
    "\r",
    "c",
    "t",
]
CHART = pandas.DataFrame([[5, 6.5, 4], [3.5, 5, 6], [6, 4, 5]], [*"ABC"], [*"ABC"])
TEXTS = {
    "chart.csv": CHART.to_csv(),
    "pairs.csv": ',l,r\nu,"(3, 2)","(0, 0)"\nd,"(0, 0)","(2, 3)"\n',
    "scores.tsv": "\tA\tB\tC\nA\t-\t6-4\t38% (56/149)\nB\t4-6\t-\t2-2-1\nC\t93-56\t2-2-1\t-\n",
    "log.csv": "date,deck,opponent,result,games\n"
    + "2024-01-02,A,B,win,2\n2024-01-03,B,C,loss,1\n2024-01-04,C,A,draw,3\n" * 2,
    "counts.csv": "a,b,wins,losses\nA,B,3,1\nB,C,2,2\nC,A,0,5\n",
    "chart.md": "| | A | B |\n|---|---|---|\n| A | 50% | 60% |\n| B | 40% | 50% |\n",
    "array.txt": "[[ 1. -2.]\n [-3.  4.]]",
    "table.json": '{"actions": [["u", "d"], ["l", "r"]], "row": [[1, 0], [0, 2]], "column": [[2, 0], [0, 1]]}',
    "nested.json": CHART.to_json(),
    "log.jsonl": '{"a": {"deck": "A"}, "b": {"deck": "B"}, "winner": "A"}\n{"a": {"deck": "B"}, "b": {"deck": "C"}, "winner": "C"}\n',
    "table.nfg": 'NFG 1 R "t" { "a" "b" } { { "u" "d" } { "l" } } "" { { "x" 1, 2 } { "y" 1/2 -3 } } 1 2',
    "tree.efg": 'EFG 2 R "t" { "a" "b" }\nc "" 1 "" { "h" 0.5 "t" 1/2 } 0\np "" 1 1 "s" { "x" "y" } 0\nt "" 1 "" { 1, -1 }\nt "" 2 "" { 0 0 }\np "" 1 1 0\nt "" 2\nt "" 1\n',
}
OTHERS = {
    "field.csv": ("deck,share\nA,50%\nB,30%\nC,20%\n", lambda path: read_field(path, None)),
    "piles.txt": ("4 0\n1 2 3 4\n", lambda path: contest.read_stones(path, 100)),
    "crews.txt": ("2\n3 100 2\n4 100 2\n", lambda path: list(contest.read_pirate_cases(path))),
    "moves.txt": ("4 4 5,1\n3 2,-2\n", lambda path: list(contest.read_positions(path))),
    "settings.toml": (
        "nodeBudget = 100\nturnLimit = 4\nhandSize = 3\nplayerActions = ['a', 'b']\nenemyStances = ['c']\n",
        lambda path: zermelo.cost(config=path),
    ),
    "range.txt": ("0..1:0.25,3", lambda path: settings.swept(None, "x", path.read_text(encoding="utf-8"))),
    "heaps.txt": ("(3, 4, 5)", lambda path: zermelo.load("nim", set={"heaps": path.read_text(encoding="utf-8")})),
}


@pytest.fixture
def rounds(request):
    return 3000 if request.config.getoption("--thorough") else 60


def damaged(text, chooser):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(chooser.choice((1, 1, 2, 4))):
        start = chooser.randrange(len(parts) + 1)
        end = start + chooser.choice((0, 1, 1, 3, 12, 999))
        other = chooser.randrange(len(parts) + 1)
        parts[start:end] = chooser.choice(([chooser.choice(PIECES)], parts[other : other + 5], parts[start:end] * 2))
    return "".join(parts)


def outcome(read, path):
    try:
        read(path)
    except zermelo.InputError as error:
        return "refused" if "\n" not in str(error) else f"several lines: {error}"
    return "read"


@pytest.mark.parametrize("name", [*TEXTS, *OTHERS])
def test_damaged_text_is_read_or_refused(write, rounds, name):
    text, read = OTHERS.get(name) or (TEXTS[name], zermelo.load)
    assert outcome(read, write(name, text)) == "read"
    chooser = random.Random(name)
    assert {outcome(read, write(name, damaged(text, chooser))) for _ in range(rounds)} <= {"read", "refused"}


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_damaged_workbooks_are_read_or_refused(tmp_path, rounds, name):
    CHART.to_excel(path := tmp_path / name)
    sound, chooser, found = zipfile.ZipFile(io.BytesIO(path.read_bytes())), random.Random(name), set()
    for _ in range(rounds):
        victim = chooser.choice([part for part in sound.namelist() if re.search("sheet1|workbook|content", part)])
        with zipfile.ZipFile(path, "w") as archive:
            for part in sound.namelist():
                archive.writestr(
                    part, damaged(sound.read(part).decode(), chooser) if part == victim else sound.read(part)
                )
        found.add(outcome(zermelo.load, path))
    assert found == {"read", "refused"}
