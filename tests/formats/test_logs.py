"""Match logs, as people keep them."""

import csv
import io
import json
import re
import shlex
import zipfile
from fractions import Fraction

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CASES, ROOT

import zermelo
from zermelo.formats.sheets import delimited, match_logs

SHEETS = CASES / "sheets"
USUAL = {"Ember": Fraction(1, 3), "Frost": Fraction(1, 2), "Gale": Fraction(1, 6)}
WITH_DRAWS = {"Ember": Fraction(4, 9), "Frost": Fraction(1, 3), "Gale": Fraction(2, 9)}
EVEN = Fraction(1, 3)
RIGHT = {
    **dict.fromkeys(("header-wins-a-b.csv", "header-extra-text.csv", "winner-by-side.csv"), WITH_DRAWS),
    **dict.fromkeys(
        ("log-spaces.csv", "log-dates.csv", "log-notes.csv"), {"Knight": EVEN, "Mage": EVEN, "Rogue": EVEN}
    ),
    "log-number-in-name.csv": {"Mk 2 Tank": EVEN, "Mage": EVEN, "Rogue": EVEN},
    "false-shift.csv": {"Ember": Fraction(1, 2), "Frost": Fraction(1, 3), "Gale": Fraction(1, 6)},
    "printed-array.txt": {"1": Fraction(2, 5), "2": Fraction(3, 5)},
}
APART = {"README.md", "net-chart-uneven.csv", "float-noise.csv", "formula-row.csv", "field-two-columns.csv"}


def best_play(table):
    solution = zermelo.solve(table)
    return {name: share for name, share in zip(solution.actions[0], solution.equilibria[0].strategies[0]) if share}


def rates(table):
    names = table.actions
    return {(a, b): cell for a, row in zip(names[0], table.payoffs[0]) for b, cell in zip(names[1], row)}


def reading(table):
    return zermelo.solve(table).reading


@pytest.mark.parametrize("name", sorted({path.name for path in SHEETS.iterdir()} - APART))
def test_a_sheet_in_the_shape_of_a_public_one_has_its_listed_best_play(name):
    assert best_play(zermelo.load(SHEETS / name)) == RIGHT.get(name, USUAL)


def test_the_columns_that_were_used_are_in_the_report_and_in_json(run):
    answer = run("solve", SHEETS / "players-not-decks.csv", "--json").json
    columns = {"row": "archetype_a", "column": "archetype_b", "result": "result"}
    assert answer["reading"] == {"kind": "log", "columns": columns, "encoding": "utf-8", "unplayed": [], "uneven": []}
    for command in (["solve"], ["balance"], ["cost"], ["sweep", "--vary", "Ember:Gale=0,1", "--threads", 1]):
        out = run(command[0], SHEETS / "players-not-decks.csv", *command[1:]).out
        assert '"archetype_a" and "archetype_b"' in out and '"player_a", "player_b"' in out
        assert (
            run(command[0], SHEETS / "players-not-decks.csv", *command[1:], "--json").json["reading"]["kind"] == "log"
        )
    assert "archetype_a" in run("convert", SHEETS / "players-not-decks.csv", "chart.csv").err
    people = zermelo.load(SHEETS / "players-not-decks.csv", columns="row=player_a,column=player_b")
    assert sorted(people.actions[0]) == ["seat_e", "seat_n", "seat_s", "seat_w"]


def test_only_pairs_that_are_really_uneven_are_named(write):
    assert reading(zermelo.load(SHEETS / "float-noise.csv")).uneven == ()
    assert len(reading(zermelo.load(SHEETS / "false-shift.csv")).uneven) == 3
    margins = zermelo.solve(zermelo.load(SHEETS / "net-chart-uneven.csv"))
    assert margins.reading.uneven == (("Ember", "Frost"),) and "Ember v Frost (2 and -1)" in " ".join(margins.notes)
    mended = best_play(zermelo.load(SHEETS / "net-chart-uneven.csv", out_of=0))
    assert list(mended.values()) == [Fraction(2, 7), Fraction(2, 7), Fraction(3, 7)]
    noisy = ",A,B,C\nA,0,0.30000000000000004,-0.2\nB,-0.3,0,0.1\nC,0.2,-0.1,0"
    assert (found := reading(zermelo.load(write("t.csv", noisy)))).uneven == () and found.kind == "chart"


# Each way to keep a log: its header, and a row from the two decks and the first one's score of 1, 0 or 1/2.
def pick(first, second, neither):
    return lambda score: {1: first, 0: second}.get(score, neither)


def winner(a, b, score):
    return pick(a, b, "draw")(score)


DRESSES = {
    "player 1,player 2,winner": lambda a, b, s: [a, b, winner(a, b, s)],
    "Winner,Blue,Red": lambda a, b, s: [winner(a, b, s).upper(), a, b],
    "links,rechts,Sieger": lambda a, b, s: [a, b, winner(a, b, s)],
    "": lambda a, b, s: [a, b, winner(a, b, s)],
    "model_a,model_b,winner,turn": lambda a, b, s: [a, b, pick("model_a", "model_b", "tie (bothbad)")(s), 3],
    "Date,HomeTeam,AwayTeam,FTR result": lambda a, b, s: ["01/02/2024", a, b, pick("H", "A", "D")(s)],
    "Black,White,Result,WhiteElo,BlackElo": lambda a, b, s: [b, a, pick("1-0", "0-1", "1/2-1/2")(s), 1500, 1600],
    "my deck,opponent deck,outcome": lambda a, b, s: [a, b, pick("Victory", "Defeat", "Tie")(s)],
    "p1,p2,winner": lambda a, b, s: [a, b, pick(1, 2, 0)(s)],
    "player_0,player_1,winner": lambda a, b, s: [a, b, pick(0, 1, -1)(s)],
    "agent,opponent,result": lambda a, b, s: [a, b, pick(1, 0, 0.5)(s)],
    "a,b,b_won": lambda a, b, s: [a, b, pick("FALSE", "TRUE", "tie")(s)],
    "home_team,away_team,home_score,away_score,country": lambda a, b, s: [a, b, pick(3, 0, 1)(s), pick(1, 2, 1)(s), a],
    "model_a,model_b,winner_model_a,winner_model_b,winner_tie": lambda a, b, s: [
        a,
        b,
        +(s == 1),
        +(s == 0),
        +(0 < s < 1),
    ],
    "match,winner": lambda a, b, s: [f"{a} vs {b}", winner(a, b, s)],
    "winner,loser,draw": lambda a, b, s: [*((b, a) if s == 0 else (a, b)), 0 < s < 1],
    "Player,Deck,Opponent,Opponent Deck,Winner": lambda a, b, s: ["n" + a, a, "n" + b, b, winner("n" + a, "n" + b, s)],
    "round,deck 1,deck 2,score": lambda a, b, s: [1, a, b, pick("2-1", "0-2", "1-1")(s)],
    "Visitor/Neutral,PTS,Home/Neutral,PTS": lambda a, b, s: [b, pick(90, 101, 99)(s), a, 99],
    "R_fighter,B_fighter,R_odds,B_odds,Winner": lambda a, b, s: [a, b, 150, 130, pick("Red", "Blue", "Draw")(s)],
    "HomeTeam,AwayTeam,FTR,HTR,HS,AS,Time": lambda a, b, s: [a, b, pick("H", "A", "D")(s), "H", 6, 4, "15:00"],
    "winnerId,entrant1Id,entrant2Id,entrant1Name,entrant2Name": lambda a, b, s: [
        pick(len(a), 50 + len(b), 0)(s),
        len(a),
        50 + len(b),
        a,
        b,
    ],
    "Player 1,Player 1 Decklist,Player 2,Player 2 Decklist,Result": lambda a, b, s: [
        "n" + a,
        a,
        "n" + b,
        b,
        pick(f"n{a} won 2-1-0", f"n{b} won 2-0-0", "1-1-0 Draw")(s),
    ],
    "rank,opp_rank,main_colors,opp_colors,on_play,won": lambda a, b, s: [
        "gold",
        "silver",
        a,
        b,
        True,
        pick(True, False, "draw")(s),
    ],
    "Playing as,Against,Win,Loss,Draw": lambda a, b, s: [a, b, *("x" if s == one else "" for one in (1, 0, 0.5))],
    "Deck,Opponent Deck,Won?,Went first?": lambda a, b, s: [a, b, pick("✅", "❌", "tie")(s), len(a) % 2],
    "P1,P2,P1_Wins,P2_Wins,Match_Winner": lambda a, b, s: [a, b, *pick((2, 1, "P1"), (0, 2, "P2"), (1, 1, "draw"))(s)],
    "Player,Player Deck,Opponent,Opponent Deck,Winner,Games": lambda a, b, s: [
        "n" + a,
        a,
        "n" + b,
        b,
        winner("n" + a, "n" + b, s),
        "2-1",
    ],
    "black,white,result,moves": lambda a, b, s: [b, a, pick("W+12.5", "B+R", "draw")(s), 200],
    "winner,team1,team2,toss_winner": lambda a, b, s: [winner(a, b, s), a, b, a],
}
DECKS = ["Ember", "Mk 2 Tank", "Gale, the Swift", "Épée", "Red Deck Wins"]
OPENING = [(0, 1, 1), (1, 2, 0), (2, 0, 0.5), (1, 0, 1), (0, 1, 0), (0, 2, 1)]
MATCHES = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.sampled_from([0, 1, 0.5])), max_size=25)


def log_of(header, matches, separator=","):
    decks = [name.replace(",", "") for name in DECKS] if header.startswith("match") else DECKS
    with io.StringIO() as file:
        rows = [DRESSES[header](decks[a], decks[b], score) for a, b, score in matches]
        csv.writer(file, delimiter=separator).writerows([header.split(","), *rows] if header else rows)
        return file.getvalue(), decks


def tallied(matches, decks):
    scores = {}
    for a, b, score in matches:
        scores.setdefault((decks[a], decks[b]), []).append(Fraction(score))
        scores.setdefault((decks[b], decks[a]), []).append(1 - Fraction(score))
    return {pair: sum(found) / len(found) for pair, found in scores.items()}


@pytest.mark.parametrize("header", DRESSES)
def test_a_log_gives_the_same_win_rates_however_it_is_kept(header, tmp_path):
    @given(MATCHES, st.sampled_from(",;\t|"))
    @settings(max_examples=12)
    def holds(more, separator):
        matches = OPENING + [one for one in more if one[0] != one[1]]
        text, decks = log_of(header, matches, separator)
        (tmp_path / "log.csv").write_bytes(text.encode())
        table = zermelo.load(tmp_path / "log.csv")
        played = tallied(matches, decks)
        assert rates(table) == dict.fromkeys(rates(table), Fraction(1, 2)) | played
        assert {frozenset(pair) for pair in table.source.reading.unplayed} == {
            frozenset(pair) for pair in rates(table) if pair not in played and pair[0] != pair[1]
        }

    holds()


def test_a_long_sorted_log_is_judged_by_rows_from_all_over_it(write, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLED", 1000)
    monkeypatch.setattr(match_logs, "_MOST_KEPT", 3)
    monkeypatch.setattr(match_logs, "_BATCH", 100)
    matches = [(a, b, score) for a, b, score in [(0, 1, 1), (0, 2, 0), (1, 2, 1), (2, 1, 0.5)] for _ in range(700)]
    text, decks = log_of("links,rechts,Sieger", matches)
    assert rates(zermelo.load(write("log.csv", text))).items() >= tallied(matches, decks).items()


PLAIN = "deck,versus,won,lost\nEmber,Frost,3,2\nFrost,Gale,7,3\nGale,Ember,4,1\n"
RECORDS = [dict(zip(PLAIN.split()[0].split(","), row.split(","))) for row in PLAIN.split()[1:]]
SAVED = {
    "titled.csv": "Spring league\nExported,2024-05-01\n\n" + PLAIN + "Total,,14,6\n",
    "rounds.csv": PLAIN.replace("Frost,Gale", "\nRound 2\n" + PLAIN.split()[0] + "\nFrost,Gale"),
    "double.csv": PLAIN.replace("\n", "\n\n") + "deck,rating\n\nEmber,1500\n\nFrost,1507\n",
    "byes.csv": PLAIN + "Ember,BYE,2,0\nGale,,2,0\nEmber,Gale,,\nEmber,Ember,5,5\n",
    "psql.txt": PLAIN.replace(",", " | ").replace("\n", "\n------+------+-----+-----\n", 1) + "(3 rows)\n",
    "aligned.txt": PLAIN.replace(",", "    "),
    "table.org": "".join(f"| {line.replace(',', ' | ')} |\n|---+---+---+---|\n" for line in PLAIN.split()),
    "lines.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "lines.json": "".join(
        json.dumps({"side": {"a": r["deck"], "b": r["versus"]}, "w": r["won"], "l": r["lost"]}) + "\n" for r in RECORDS
    ),
    "wrapped.json": json.dumps({"season": 3, "matches": RECORDS}, indent=1),
    "by-column.json": pd.DataFrame(RECORDS).to_json(),
    "indexed.csv": pd.DataFrame(RECORDS).to_csv(),
    "scores.csv": "deck,versus,record\nEmber,Frost,3-2\nFrost,Gale,7-3\nGale,Ember,4-1\n",
    "shares.csv": "deck,versus,win rate\nEmber,Frost,60% (3-2)\nFrost,Gale,70% (10)\nGale,Ember,80% (4/5)\n",
    "rates.csv": "deck,versus,games,win %\nEmber,Frost,5,60%\nFrost,Gale,10,70%\nGale,Ember,5,80%\n",
    "wins.csv": "deck,versus,wins\nEmber,Frost,3\nFrost,Ember,2\nFrost,Gale,7\nGale,Frost,3\nGale,Ember,4\nEmber,Gale,1\n",
    "times.csv": "winner,loser,count\nEmber,Frost,3\nFrost,Ember,2\nFrost,Gale,7\nGale,Frost,3\nGale,Ember,4\nEmber,Gale,1\n",
    "stats.csv": "draw_size,winner_name,winner_hand,loser_name,loser_hand,w_ace,l_ace\n"
    + "".join(
        f"32,{one},R,{other},L,{ace},3\n"
        for record in RECORDS
        for one, other, count in (
            (record["deck"], record["versus"], record["won"]),
            (record["versus"], record["deck"], record["lost"]),
        )
        for ace in range(int(count))
    ),
    "win-counts.csv": "winner \\ loser,Ember,Frost,Gale\nEmber,0,3,1\nFrost,2,0,7\nGale,4,3,0\n",
    "draws-second.md": "| Engine | Opponent | W-D-L |\n|-|-|-|\n|Ember|Frost|5-2-3|\n|Frost|Gale|6/2/2|\n|Gale|Ember|8-0-2|",
    "draws-second.csv": ",Ember,Frost,Gale\nEmber,,5-2-3,2-0-8\nFrost,3-2-5,,6-2-2\nGale,8-0-2,2-2-6,\n",
    "marked.md": "| Match | P1 Wins | P2 Wins |\n|-|-|-|\n|`Ember` vs `Frost`|3|2|\n|**Frost** vs **Gale**|7|3|\n|Gale vs Ember|4|1|",
    "summed-up.csv": "P1,P2,P1 Wins,P2 Wins,Winner\nEmber,Frost,60,40,Ember\nFrost,Gale,70,30,Frost\nGale,Ember,80,20,Gale",
    "merged.csv": "deck,versus,won,lost\nEmber,Frost,3,2\n,Gale,1,4\nFrost,Gale,7,3\n,Ember,2,3\n",
    "printed.txt": pd.DataFrame(RECORDS).to_string(),
    "draw-rates.csv": "bot,opponent,win_rate,draw_rate\nEmber,Frost,0.5,0.2\nFrost,Gale,0.7,0\nGale,Ember,0.6,0.4",
    "keyed.json": json.dumps(
        {f"{r['deck']}_vs_{r['versus']}": {"wins": r["won"], "losses": r["lost"]} for r in RECORDS}
    ),
    "nested.json": json.dumps({r["deck"]: {r["versus"]: {"wins": r["won"], "losses": r["lost"]}} for r in RECORDS}),
    "cross.csv": "#,Engine,1,2,3,Pts\n1,Ember,*,.6 ± .1,.2,1\n2,Frost,.4,*,.7,2\n3,Gale,.8,.3,*,3\n",
    "overall.csv": ",Overall,Ember,Frost,Gale,Role\nEmber,4,,.6,.2,tank\nFrost,5,.4,,.7,mage\nGale,6,.8,.3,,scout\n",
    "second-chart.csv": ",Ember,Frost,Gale\nEmber,,.6,.2\nFrost,.4,,.7\nGale,.8,.3,\n\ndeck,rating\nEmber,1500\nFrost,1507\n",
    "last-season.csv": ",Ember,Frost,Gale\nEmber,,.6,.2\nFrost,.4,,.7\nGale,.8,.3,\n\n,Ember,Frost,Gale\nEmber,,.5,.5\n",
    "ruled-chart.txt": "| | Ember | Frost | Gale |\n|=======|\n| Ember | - | 60% | 20% |\n| Frost | | - | 70% |\n| Gale | | | - |\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_matches_read_the_same_among_other_things(write, name):
    found = rates(zermelo.load(write(name, SAVED[name])))
    assert len(found) == 9 and [found["Ember", "Frost"], found["Frost", "Gale"], found["Gale", "Ember"]] == [
        Fraction(wins, 10) for wins in (6, 7, 8)
    ]


@pytest.mark.parametrize(
    "name, words",
    [
        ("byes.csv", "2 byes or rows with a name missing; 1 row with no result"),
        ("byes.csv", "10 were passed over"),
        ("double.csv", 'a second table ("deck, rating")'),
        ("second-chart.csv", "a second table, from row 6"),
        ("table.org", "4 rule lines"),
    ],
)
def test_what_is_passed_over_is_said_to_be(run, write, name, words):
    assert words in run("solve", write(name, SAVED[name])).out


def test_a_frame_that_is_a_log_or_has_gaps_is_read_as_a_sheet():
    frame = pd.read_csv(io.StringIO(PLAIN))
    assert best_play(zermelo.Table(frame)) == best_play(zermelo.load(frame.set_index(["deck", "versus"]))) == USUAL
    turned = zermelo.load(frame, columns={"row": "deck", "column": "versus", "result": "lost+won"})
    assert rates(turned)["Ember", "Frost"] == Fraction(2, 5)
    gaps = zermelo.Table(pd.read_csv(SHEETS / "unplayed-pair-chart.csv", index_col=0))
    assert best_play(gaps) == USUAL and reading(gaps).unplayed == (("Loam", "Mire"),)
    with pytest.raises(zermelo.InputError, match="two"):
        zermelo.Table(pd.DataFrame([[1, "two"], [3, 4]]))


def test_margins_of_single_matches_are_averaged_from_both_sides(write):
    table = zermelo.load(write("t.csv", "home,away,margin\nA,B,7\nA,B,-1\nB,A,3\nB,C,2\nC,A,5"))
    assert table.payoffs[0] == [[0, 1, -5], [-1, 0, 2], [5, -2, 0]]


def test_sides_with_options_of_their_own_make_a_table_of_two_lists(write):
    rows = "Raid,Wall,W\nRaid,Wall,L\nRaid,Moat,W\nSiege,Wall,W\nSiege,Moat,L\nSpy,Wall,L\n"
    table = zermelo.load(write("t.csv", "attacker,defender,result\n" + rows))
    assert (table.actions, reading(table).unplayed) == (
        (("Raid", "Siege", "Spy"), ("Wall", "Moat")),
        (("Spy", "Moat"),),
    )
    assert table.payoffs[0] == [[0.5, 1], [1, 0], [0, 0.5]]


@pytest.mark.parametrize(
    "text",
    [
        "array([[ 2., -1.],\n       [-1.,  1.]], dtype=float32)",
        "Payoffs, by row:\n[[ 2 -1]\n [-1  1]]",
        "A = np.array([[2, -1], [-1, 1]])",
        "[[ 2.e+00\n  -1.e+00]\n [-1.e+00  1.e+00]]",
    ],
)
def test_a_printed_array_is_a_table(write, text):
    assert zermelo.load(write("t.txt", text)).payoffs[0] == [[2, -1], [-1, 1]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title.startswith("old") else "visible"
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(path)
    return path


def test_a_hidden_sheet_is_read_only_when_it_is_asked_for(run, tmp_path):
    old = (SHEETS / "false-shift.csv").read_text()
    path = workbook(tmp_path / "b.xlsx", notes="version,2", log=(SHEETS / "winner-by-side.csv").read_text(), old=old)
    assert best_play(zermelo.load(path)) == WITH_DRAWS and '"old" (hidden)' in run("solve", path).out
    assert zermelo.load(path, sheet="OLD").shape == zermelo.load(path, sheet=3).shape == (6, 6)
    assert 'Did you mean "log"?' in run("solve", path, "--sheet", "logs").refusal


@pytest.mark.parametrize(
    "text, words",
    [
        (",A,B,C\nA,5,#REF!,4\nB,4,5,7\nC,6,3,5", 'row 2 (A), column C (B): "#REF!"'),
        (",A,B,C\nA,5,6,4\nB,4,5,7\nC,6,3,#DIV/0!", '"#DIV/0!"'),
        (",A,B\nA,#N/A,#N/A\nB,4,5", '"#N/A"'),
        (PLAIN + "#REF!,Gale,1,1", 'row 5: a name is the error "#REF!"'),
        (PLAIN + "Ember,Gale,#VALUE!,1", "row 5: won is '#VALUE!'"),
    ],
)
def test_an_error_cell_is_named_and_never_filled(run, write, tmp_path, text, words):
    for path in (write("t.csv", text), workbook(tmp_path / "t.xlsx", chart=text)):
        assert words in run("solve", path).refusal


@pytest.mark.parametrize(
    "text, flags, words",
    [
        ((SHEETS / "formula-row.csv").read_text(), [], '"(v-c)/2" is not a number'),
        (",L,R\nU,a,b\nD,0,2", [], '"a" is not a number'),
        ("p1,p2,winner\nA,B,A\n\nB,C,B\nC,A,Bob\n", [], 'row 5: the result "Bob"'),
        ("a,b,wins,games\nX,Y,3,5\nY,Z,2,4\nZ,X,6,5", [], "row 4: games is 5"),
        ("[[1 2 ... 3]\n [4 5 ... 6]]", [], '"..."'),
        (PLAIN, ["--columns", "row=deck,column=verses"], 'Did you mean "versus"?'),
        (PLAIN, ["--columns", "deck"], "row=NAME"),
        (PLAIN, ["--columns", "rows=deck"], 'Did you mean "row"?'),
        (PLAIN, ["--sheet", "1"], "is not one"),
        (PLAIN, ["--encoding", "klingon"], "klingon"),
        (PLAIN + "Épée,Gale,1,1", ["--encoding", "ascii"], "not text in the encoding ascii"),
        (PLAIN, ["--min-games", "-1"], "whole number"),
        ("1,2\n3,4", ["--min-games", "5"], "counts of games"),
    ],
)
def test_a_bad_log_or_flag_is_refused_with_its_cause(run, write, text, flags, words):
    assert words in run("solve", write("t.csv", text), *flags).refusal


def test_an_encoding_other_than_utf_8_is_named_and_can_be_overruled(run, write):
    text = "winner,loser\nŁucznik,Żołnierz\nŻołnierz,Łucznik\n"
    path = write("t.csv", text.encode("cp1250"))
    guessed = run("solve", path, "--json").json
    assert guessed["reading"]["encoding"] != "utf-8" and guessed["reading"]["encoding"] in " ".join(guessed["notes"])
    assert run("solve", path, "--encoding", "cp1250", "--json").json["actions"][0] == ["Łucznik", "Żołnierz"]


@given(st.text("é—½×😀Ж重 ,ab1", min_size=1, max_size=8))
def test_sound_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("text") / "t.csv"
    path.write_text(f',x,y\n"n{name}n",1,2\nm,3,4', encoding="utf-8")
    assert zermelo.load(path).actions[0][0] == " ".join(f"n{name}n".split())


ADVICE = re.compile(r"--(?:columns (?:'[^']*'|[^\s;]*[^\s;.])|(?:out-of|min-games|cells) \w+|sheet \"[^\"]+\")")
THIN = PLAIN.replace("4,1", "8,2") + "Zed,Ember,1,0\n"
DOUBTFUL = {
    "two results": ("a,b,winner,result\nX,Y,X,L\nY,Z,Z,W\nZ,X,Z,W", [], 2),
    "two numbers": ("name,opposition,early,late\nX,Y,2,-1\nY,Z,1,3\nZ,X,-2,1", [], 2),
    "two pairs of sides": ("list a,list b,town a,town b,result\nX,Y,P,Q,W\nY,Z,Q,P,L\nZ,X,R,Q,W\nX,Z,P,R,L", [], 2),
    "a side or a flag": ("a,b,winner\nX,Y,0\nY,Z,1\nZ,X,1", [], 2),
    "no header": ("X,Y,3,2\nY,Z,7,3\nZ,X,4,1", [], 2),
    "winners unnamed": ("links,rechts\nX,Y\nY,Z\nX,Z", [], 2),
    "foreign counts": ("Pakka,Vastus,Voitot,Tappiot\nX,Y,3,2\nY,Z,7,3\nZ,X,4,1", [], 2),
    "a slip": ("row,column,payoff\nX,X,0\nX,Y,1\nY,X,-1\nY,Y,0\nX,Y,2", [], 1),
    "half a chart": (",A,B,C\nA,,6,4\nB,,,7\nC,,,", [], 1),
    "half a list": ("row,column,payoff\nA,B,6\nB,C,7\nA,C,4", [], 1),
    "uneven margins": ((SHEETS / "net-chart-uneven.csv").read_text(), [], 1),
    "zeros for mirrors": (",A,B,C\nA,0,6,4\nB,4,0,7\nC,6,3,0", [], 1),
    "two kinds of cell": ("3,2;0,1\n1,1;2,3", [], 2),
    "counts of wins": (",A,B,C\nA,,3,1\nB,2,,7\nC,40,3,", [], 1),
    "thin": (THIN, [], 1),
    "too high a limit": (THIN, ["--min-games", "500"], 1),
    "scores": ("a,b,score\nX,Y,2-1\nX,Y,0-2\nY,Z,2-0\nZ,X,2-1", [], 1),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_every_flag_that_is_advised_gets_an_answer_and_another_one(run, write, name):
    text, flags, choices = DOUBTFUL[name]
    path = write("t.csv", text)
    first = run("solve", path, *flags)
    advice = list(dict.fromkeys(ADVICE.findall(first.out + first.err)))
    answers = [run("solve", path, *flags, *shlex.split(one)) for one in advice]
    assert [answer.status for answer in answers] == [0] * len(advice), (advice, answers)
    assert len({answer.out for answer in answers} - {first.out}) >= choices, first
    assert not any(one in answer.out for one, answer in zip(advice, answers))


HEROES = ROOT / "examples" / "heroes.csv"


@pytest.mark.parametrize(
    "text",
    [
        (SHEETS / "field-two-columns.csv").read_text(),
        "#,Deck,Elo,Players\n1,Knight,1500,90\n2,Mage,1400,50\n3,Rogue,1300,60\n,Total,,200",
        "deck,early,late\nKnight,52%,45%\nMage,48%,25%\nRogue,50%,30%",
        'deck,count,share\nKnight,"4,500",45%\nMage,"2,500",25%\nRogue,"3,000",30%',
        "Knight,Mage,Rogue\n45,25,30",
    ],
)
def test_a_field_is_read_from_its_column_of_shares(write, text):
    assert zermelo.balance(zermelo.load(HEROES), field=write("f.csv", text)).field_reply.payoff == Fraction(26, 5)


def test_a_field_with_two_columns_of_shares_is_refused_until_columns_settles_it(run, write):
    path = write("f.csv", "deck,May share,June share\nKnight,45,10\nMage,25,80\nRogue,30,10")
    advice = ADVICE.findall(run("balance", HEROES, "--field", path).refusal)
    answers = [run("balance", HEROES, "--field", path, "--json", *shlex.split(one)).json for one in advice]
    june = zermelo.balance(zermelo.load(HEROES), field={"Knight": 1, "Mage": 8, "Rogue": 1}).field_reply.payoff
    assert [Fraction(one["field_reply"]["payoff"]) for one in answers] == [Fraction(26, 5), june]


def test_an_error_cell_of_an_open_document_is_named(run, tmp_path):
    pd.read_csv(HEROES, index_col=0).replace(7, "slip").to_excel(tmp_path / "clean.ods", engine="odf")
    error = (
        '<table:table-cell office:value-type="string" office:string-value="" c:value-type="error" '
        'xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"><text:p>#REF!'
    )
    with zipfile.ZipFile(tmp_path / "clean.ods") as clean, zipfile.ZipFile(tmp_path / "t.ods", "w") as spoilt:
        for part in clean.namelist():
            spoilt.writestr(part, re.sub("<table:table-cell[^>]*><text:p>slip", error, clean.read(part).decode()))
    assert 'row 2 (Knight), column F (Bard): "#REF!"' in run("solve", "t.ods").refusal


CELLS = [
    "",
    "A",
    "B",
    "Cy",
    "winner",
    "won",
    "lost",
    "deck",
    "vs",
    "score",
    "1",
    "0",
    "-2",
    "0.5",
    "60%",
    "2-1",
    "(1, 2)",
    "-",
    "W",
]


@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), min_size=1, max_size=5))
@settings(max_examples=400)
def test_any_jumble_of_cells_is_read_or_refused_and_never_a_traceback(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "jumble.csv"
    path.write_text("\n".join(",".join(row) for row in rows))
    try:
        assert reading(zermelo.load(path)).kind in ("log", "chart", "table")
    except zermelo.InputError as refusal:
        assert "jumble.csv" in str(refusal)


@pytest.mark.parametrize(
    ("text", "pair", "rate"),
    [
        ("winner;loser\nB;T\nB;T\nT;B", ("B", "T"), Fraction(2, 3)),
        ("home,away,winner\nB,T,T\nB,T,draw", ("B", "T"), Fraction(1, 4)),
        ("home,away,won,lost\nWin,Draw,7,3\nLose,Win,1,7\nDraw,Lose,9,6", ("Win", "Draw"), Fraction(7, 10)),
        ("foo,bar,result\nB,A,0-1\nC,A,1-0\nC,B,1/2-1/2", ("B", "C"), Fraction(1, 2)),
        (",Hawk,Notes\nHawk,8%,good", ("Hawk", "Hawk"), Fraction(2, 25)),
        ("My game\n\n-1, 3\n-3, 3", ("2", "1"), -3),
    ],
)
def test_names_that_look_like_results_and_very_small_sheets_are_read(write, text, pair, rate):
    assert rates(zermelo.load(write("small.csv", text)))[pair] == rate
