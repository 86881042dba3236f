import json
from fractions import Fraction

import pandas as pd
import pytest

import zermelo

NAMES = ("Knight", "Mage", "Rogue", "Cleric")
CHART = [[5, 6, 4, 5.5], [4, 5, 7, 5], [6, 3, 5, 4.5], [4.5, 5, 5.5, 5]]
RIGHT = [[Fraction(str(cell)) for cell in row] for row in CHART]


def sheet(cell=lambda value: f"{value:g}", separator=",", diagonal=None, columns=NAMES, order=range(4), corner=""):
    body = [
        [name, *(diagonal if i == j and diagonal is not None else cell(row[j]) for j in order)]
        for i, (name, row) in enumerate(zip(NAMES, CHART))
    ]
    return "\n".join(separator.join(row) for row in [[corner, *(columns[j] for j in order)], *body]) + "\n"


def with_totals():
    lines = sheet().splitlines()
    return "\n".join(
        [lines[0] + ",Total", *(f"{line},{sum(row)}" for line, row in zip(lines[1:], CHART)), "Average,5,5,5,5,20"]
    )


SAVED = {
    "clean.csv": sheet(),
    "semicolons.csv": sheet(lambda value: f"{value:g}".replace(".", ","), ";"),
    "every-comma.csv": sheet(lambda value: f'"{value:.1f}"'.replace(".", ",")),
    "declared.csv": "sep=;\n" + sheet(separator=";"),
    "tabs.tsv": sheet(separator="\t"),
    "spaces.txt": sheet(separator="   ", corner="vs"),
    "windows.csv": b"\xef\xbb\xbf" + sheet().replace("\n", "\r\n").encode(),
    "unicode.tsv": sheet(separator="\t").encode("utf-16"),
    "titled.csv": "Season 3 chart,,,,\n6-4,slight advantage\n\n" + sheet() + "\nSource,2024\nRead across the rows.\n",
    "spaced.csv": "\n\n".join(",," + line.replace(",", ",,", 2) for line in sheet().splitlines()),
    "totals.csv": with_totals(),
    "reordered.csv": sheet(order=(2, 0, 3, 1), diagonal="-"),
    "abbreviated.csv": sheet(columns=("KNT", "MA", "RG", "CLE"), order=(1, 0, 3, 2), diagonal=""),
    "scores.csv": sheet(lambda value: f"{value:g}-{10 - value:g}", diagonal="mirror"),
    "slashes.csv": sheet(lambda value: f"{value:g}/{10 - value:g}", diagonal="_"),
    "no-corner.csv": sheet()[1:],
    "triangle.csv": ",Knight,Mage,Rogue,Cleric\nKnight,5,6,4,5.5\nMage,,5,7,5\nRogue,,,5,4.5\nCleric,,,,5\n",
    "table.md": "# Chart\n\nSome prose.\n\n"
    + "\n".join(
        f"| {line} |"
        for line in sheet(separator=" | ")
        .replace("\n", "\n--- | --- | --- | --- | ---\n", 1)
        .replace("Mage", "**Mage**")
        .splitlines()
    ),
    "named.json": json.dumps({"actions": NAMES, "row": CHART}),
    "nested.json": json.dumps({name: dict(zip(NAMES, row)) for name, row in zip(NAMES, CHART)}),
    "long.csv": "row,column,score\n"
    + "".join(f"{a},{b},{cell}\n" for a, row in zip(NAMES, CHART) for b, cell in zip(NAMES, row)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_chart_reads_the_same_however_it_was_saved(write, name):
    table = zermelo.load(write(name, SAVED[name]))
    assert (table.payoffs[0], table.actions) == (RIGHT, (NAMES, NAMES))
    assert "4 options, wins out of 10" in zermelo.solve(table).notes[0]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_workbook_is_read_from_its_fullest_sheet(tmp_path, suffix):
    with pd.ExcelWriter(tmp_path / f"book.{suffix}") as book:
        pd.DataFrame({"About": ["a chart"]}).to_excel(book, sheet_name="Read me")
        (1 - pd.DataFrame(CHART, NAMES, NAMES).T / 10).to_excel(book, sheet_name="Chart", startrow=2, startcol=1)
    assert zermelo.load(tmp_path / f"book.{suffix}").payoffs[0] == [[cell / 10 for cell in row] for row in RIGHT]


@pytest.mark.parametrize(
    "encoding, names",
    [
        ("cp1252", ("Épée", "Bâton")),
        ("gbk", ("重击", "格挡")),
        ("cp1251", ("Рыцарь", "Лучник")),
        ("cp932", ("たたかう", "まもる")),
    ],
)
def test_names_survive_a_legacy_encoding(write, encoding, names):
    text = f",{names[0]},{names[1]}\n{names[0]},0,1\n{names[1]},-1,0\n"
    assert zermelo.load(write("old.csv", text.encode(encoding))).actions == (names, names)


@pytest.mark.parametrize(
    "text, cells",
    [
        ("7", [[7]]),
        ("1,2,3\n", [[1, 2, 3]]),
        ("1\n2\n", [[1], [2]]),
        ("a,1,2\nb,3,4", [[1, 2], [3, 4]]),
        ("x,y\n1,2\n3,4", [[1, 2], [3, 4]]),
        (",x\na,1\nb,2", [[1], [2]]),
        (",x,y\na,1,2", [[1, 2]]),
        (",1,2\n1,5,6\n2,7,9", [[5, 6], [7, 9]]),
        ("+2,1/3\n55%,\N{MINUS SIGN}1e-30", [[2, "1/3"], ["11/20", Fraction(-1, 10**30)]]),
        ("0,1\n1,0", [[0, 1], [1, 0]]),
        (",R,P,S\nR,0,-1,2\nP,1,0,-1\nS,-1,1,0", [[0, -1, 2], [1, 0, -1], [-1, 1, 0]]),
        ("1,5;1.200\n-3;4,25", [["3/2", 1200], [-3, "17/4"]]),
        ("b,a,\n2,1,x1\n4,3,y", [[2, 1], [4, 3]]),
        (",a,b,Remarks\nx1,1,2,checked\ny,3,4,", [[1, 2], [3, 4]]),
        ("row,column,payoff,Remarks\nU,L,1,ok\nU,R,2,\nD,L,3,odd\nD,R,4,ok", [[1, 2], [3, 4]]),
        ("Bet,Bookmaker,Win,Draw,Lose\nBack,Bolt,18,14,13\nLay,Nut,1,2,3", [[18, 14, 13], [1, 2, 3]]),
        ("Move,Beats,Rock,Paper\nRock,Paper,1,2\nPaper,Rock,3,5", [[1, 2], [3, 5]]),
        ("Blotto,3-0,2-1\n4-0,4,2\n3-1,1,3", [[4, 2], [1, 3]]),
        (",a,b,Row min\nx1,1,2,1\ny,3,4,3\nCol max,3,4,", [[1, 2], [3, 4]]),
        (",6\n4,", [[5, 6], [4, 5]]),
        ('"1,234.5",2\n"1,000",3', [["2469/2", 2], [1000, 3]]),
    ],
)
def test_plain_tables_are_read_as_written(write, text, cells):
    assert zermelo.load(write("t.csv", text)).payoffs[0] == [[Fraction(cell) for cell in row] for row in cells]


@pytest.mark.parametrize("text", [',a,b\nx,"(3, 2)","(0, -1)"', ",a,b\nx,(3, 2),(0,-1)", ";a;b\nx;3, 2;0,-1"])
def test_pairs_pay_the_row_and_then_the_column(write, text):
    assert zermelo.load(write("t.csv", text)).payoffs == ([[3, 0]], [[2, -1]])


@pytest.mark.parametrize(
    "text, readings",
    [("3,2;0,1\n1,1;2,3", {"pair": 3, "number": "16/5"}), ("5/5,6/4\n4/6,5/5", {"score": 5, "number": 1, "pair": 5})],
)
def test_a_sheet_with_two_readings_is_refused_until_cells_settles_it(run, write, text, readings):
    path = write("t.csv", text)
    assert "--cells" in run("solve", path).refusal
    assert {how: zermelo.load(path, cells=how).payoffs[0][0][0] for how in readings} == {
        how: Fraction(cell) for how, cell in readings.items()
    }


def test_counts_become_win_rates_whichever_way_they_are_listed(write):
    files = {
        "records.csv": ",A,B,C\nA,-,5-6-1 (42%),3-1\nB,6-5-1 (50%),-,2-2\nC,1-3,2-2,-",
        "pairs.csv": "deck,versus,won,lost,drawn\nA,B,5,6,1\nA,C,3,1,0\nC,B,2,2,0",
        "both-ways.csv": "deck,versus,won,lost,drawn\nA,B,5,6,1\nB,A,6,5,1\nA,C,3,1,\nC,B,2,2,",
        "matches.csv": "date,player 1,player 2,winner\n"
        + "".join(
            f"2024-01-02,{row}\n" * n
            for row, n in {
                "A,B,A": 5,
                "B,A,B": 6,
                "A,B,draw": 1,
                "A,C,A": 3,
                "A,C,C": 1,
                "B,C,B": 2,
                "B,C,c": 2,
            }.items()
        ),
    }
    for name, text in files.items():
        table = zermelo.load(write(name, text))
        assert table.payoffs[0][0] == [Fraction(1, 2), Fraction(11, 24), Fraction(3, 4)], name
        assert "20 matches" in zermelo.solve(table).notes[0]


def test_a_blank_and_a_typo_are_reported_with_what_was_done(write):
    notes = " ".join(zermelo.solve(zermelo.load(write("t.csv", sheet().replace("Mage,4,5,7", "Mage,,5,8")))).notes)
    assert "mirror cell: Mage v Knight" in notes and "Mage v Rogue (8 and 3; used 7.5)" in notes
    assert zermelo.load(write("t.csv", sheet().replace("5,7", "5,8")), out_of="none").payoffs[0][1][2] == 8


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "no numbers"),
        (",a,b\nx,1,\ny,2,3\nz,4,5", "row 2 (x), column C (b): the cell has no value"),
        ("1,2,3\n4,5\n", "row 2, column C"),
        ("0,-1,1\n1,0,-1\n-1,1", "row 3, column C"),
        ("1,2\n,1", "row 2, column A"),
        ("1,2\n3,4,5\n6,7", "row 2: 3 values for 2 columns"),
        (",a,b\nx,1,two\ny,2,3", 'row 2 (x), column C (b): "two" is not a number'),
        (",a,b\nx,1,2\ny,three,four\nz,2,3", '"three" is not a number'),
        ("1,x2,3\n4,5,6", '"x2" is not a number'),
        (",-2,12\n-3,4,0", "row 1, column A: the cell has no value"),
        ("#DIV/0!,-2,12\n-3,4,0", '"#DIV/0!" is not a number'),
        ("1,1/0\n2,3", '"1/0"'),
        (sheet().replace("Mage,4,5,7,5", "Mage,4,.5,5,7,5"), "(Mage): 5 values for 4 columns"),
        (sheet().replace("Knight,5,6,4,5.5", "Knight,5,4,5.5"), "(Knight): the row looks shifted"),
        (sheet().replace(",7,", ",2024-07-03,"), "into a date"),
        ("deck,versus,won,lost\nA,B,1,x", "row 2: lost is 'x'"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_place(run, write, text, words):
    assert words in run("solve", write("t.csv", text)).refusal


@pytest.mark.parametrize(
    "name, data",
    [
        ("t.xlsx", b"not a workbook"),
        ("t.json", b"[[1,"),
        ("t.json", b"7"),
        ("t.json", b"[]"),
        ("t.json", b"{}"),
        ("t.csv", bytes(range(256))),
        ("t.pdf", b""),
    ],
)
def test_a_damaged_file_is_refused_by_name(run, write, name, data):
    assert name in run("solve", write(name, data)).refusal


def test_the_four_public_charts(run, public):
    folder = public / "matchups"
    answer = run("solve", folder / "ssf2t.csv", "--json").json
    used = {
        name: share
        for name, share in zip(answer["actions"][0], answer["equilibria"][0]["strategies"][0])
        if share != "0"
    }
    assert (answer["value"], used) == (["5", "-5"], {"Boxer": "1/2", "Claw": "1/4", "Chun-Li": "1/4"})
    assert (
        'row 11 (Argagarg): 13 values for 12 columns. Is the ".5" in column B'
        in run("solve", folder / "fantasy_strike_sheet.csv").refusal
    )
    report = run("solve", folder / "fantasy_strike_table.md").out
    assert "even match" in report and "Grave v Setsuki" in report and "Argagarg v Onimaru" in report
    types = zermelo.load(folder / "pokemon_types.csv")
    assert types.payoffs[0][1][:5] == [1, 0.5, 0.5, 1, 2] and "18 rows by 18 columns" in zermelo.solve(types).notes[0]


def test_the_public_sheet_reads_once_its_typo_is_mended(public, write):
    mended = (public / "matchups" / "fantasy_strike_sheet.csv").read_text().replace("Argagarg,.5,", "Argagarg,")
    table = zermelo.load(write("mended.csv", mended))
    assert table.shape == (12, 12) and table.actions[0] == table.actions[1] and zermelo.solve(table).value[0] == 5
