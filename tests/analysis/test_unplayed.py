"""What `balance` says of charts with unplayed pairs and few games."""

import itertools
import json
import random
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CASES, ROOT

import zermelo
from zermelo.analysis.balance import resampling
from zermelo.analysis.balance.options import standing
from zermelo.formats.sheets import evidence
from zermelo.model.limits import Limits
from zermelo.report.blocks import decimals
from zermelo.report.charts import _match_ups

LEAGUE = ROOT / "examples" / "league.csv"


@st.composite
def charts(draw):
    """Each pair's wins out of 10, and the pairs that are left unplayed."""
    pairs = list(itertools.combinations(range(draw(st.integers(3, 5))), 2))
    unplayed = draw(st.sets(st.sampled_from(pairs[1:]), min_size=1, max_size=2))
    return {pair: draw(st.integers(2, 8)) for pair in pairs}, sorted(unplayed)


def filled_in(wins):
    size = 1 + max(wins)[1]
    return [[5 if i == j else wins.get((i, j)) if i < j else 10 - wins[j, i] for j in range(size)] for i in range(size)]


@given(charts())
@settings(max_examples=40)
def test_a_verdict_that_holds_is_the_same_however_the_chart_is_filled_in(tmp_path_factory, chart):
    wins, unplayed = chart
    rows = filled_in(wins)
    for i, j in unplayed:
        rows[i][j] = rows[j][i] = ""
    names, path = "ABCDE"[: len(rows)], tmp_path_factory.mktemp("chart") / "t.csv"
    path.write_text(
        "\n".join(",".join(map(str, row)) for row in [["", *names], *([n, *r] for n, r in zip(names, rows))])
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resampling, "RESAMPLES", 2)
        found = zermelo.balance(zermelo.load(path))
    options, seen, shares_held = found.players[0].actions, [], True

    for guess in itertools.product((0, 2, 5, 9, 10), repeat=len(unplayed)):
        cells = filled_in(wins | dict(zip(unplayed, guess)))
        seen.append([one.verdict for one in standing(zermelo.Table(cells), Limits())[0].players[0].actions])
        shares_held &= all(sum(cell * one.share for cell, one in zip(row, options)) <= 5 for row in cells)
    assert found.shares_hold == shares_held
    for option, verdicts in zip(options, zip(*seen)):
        assert option.holds in (None, set(verdicts) == {option.verdict})


@pytest.mark.parametrize("name", ["list", "chart", "0-0"])
def test_an_unplayed_pair_of_dead_options_changes_nothing(run, name):
    path = CASES / "sheets" / f"unplayed-pair-{name}.csv"
    answer, report = run("balance", path, "--json").json, run("balance", path).out
    assert answer["reading"]["unplayed"] == [["Loam", "Mire"]] and answer["shares_hold"]
    assert [one["holds"] for one in answer["players"][0]["actions"]] == [True] * 5
    assert "unplayed pair is counted as even" in report.splitlines()[0] and "Loam v Mire" in report


def test_the_pair_that_decides_is_tested_next_and_is_resampled(write):
    text = ",A,B,C,D,E\nA,,,70%,80%,90%\nB,,,70%,80%,90%\nC,30%,30%,,60%,60%\nD,20%,20%,40%,,\nE,10%,10%,40%,,"
    found = zermelo.balance(zermelo.load(write("t.csv", text)))
    options = found.players[0].actions
    assert [one.pair for one in found.test_next] == [("A", "B")]
    assert [(one.verdict, one.holds) for one in options] == [("viable", False)] * 2 + [("dead", True)] * 3
    assert 0.3 < options[0].viable_rate < 0.7 and options[0].viable_rate + options[1].viable_rate == 1


def test_a_deck_that_went_one_and_nought_is_not_crowned_without_a_word(run):
    for command in ("solve", "balance", "cost"):
        first = run(command, LEAGUE).out.splitlines()[0]
        assert "too thin" in first and "Nettle (1-0)" in first and "--min-games 10" in first
    trimmed = run("balance", LEAGUE, "--min-games", 10).out
    assert "too thin" not in trimmed and "fewer than 10 games: Nettle" in trimmed


def test_a_field_may_name_an_option_that_was_left_out():
    table = zermelo.load(LEAGUE, min_games=10)
    found = zermelo.balance(table, field={"Ember": 3, "nettle": 1})
    assert found.field_reply == zermelo.balance(table, field={"Ember": 1}).field_reply and "nettle" in found.notes[-1]


def test_too_many_unplayed_pairs_are_refused_with_a_limit_that_helps(run, monkeypatch):
    monkeypatch.setattr(evidence, "MAX_UNPLAYED", 3)
    advice = re.search(r"--min-games (\d+)", run("solve", LEAGUE).refusal)
    assert run("solve", LEAGUE, "--min-games", advice[1]).status == 0


def test_a_long_report_shows_the_head_and_saves_the_rest(run, write, tmp_path, monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 2)
    chooser = random.Random(0)
    rows = [f"d{one},d{(one + step) % 45},{chooser.randint(1, 9)},5" for one in range(45) for step in (1, 7)]
    report = run("balance", write("t.csv", "\n".join(["deck,versus,won,lost", *rows])), "--out", "out").out
    assert report.count("and 25 more; --out") == 2 and len(report.splitlines()) < 110
    assert len(json.loads((tmp_path / "out/balance.json").read_text())["reading"]["unplayed"]) == 990 - 90
    assert (tmp_path / "out/balance.html").read_text().count("<td>d44</td>") == 2


def test_the_heat_map_is_in_the_order_of_the_verdicts_and_marks_unplayed_pairs(run, monkeypatch):
    monkeypatch.setattr("zermelo.report.charts.heat_map", lambda *drawn: drawn)
    _, rows, columns, cells, _ = _match_ups(zermelo.balance(zermelo.load(LEAGUE, min_games=10)))
    listed = re.findall(r"^  (\w+) +(?:must|dead)", run("balance", LEAGUE, "--min-games", 10).out, re.MULTILINE)
    assert rows == columns == listed
    marked = {(row, column) for row, line in zip(rows, cells) for column, cell in zip(columns, line) if cell[1] == "?"}
    assert marked == {("Mire", "Frost"), ("Frost", "Mire")}


@given(st.lists(st.fractions(-1000, 1000, max_denominator=10**5), min_size=1, max_size=6))
def test_a_column_has_one_style_and_never_shows_a_number_as_zero(numbers):
    texts = decimals(numbers)
    assert len({len(text.partition(".")[2].partition("e")[0]) for text in texts}) == 1
    for number, text in zip(numbers, texts):
        shown = Fraction(text.lstrip("<>"))
        assert bool(shown) == bool(number) and abs(shown - number) <= max(map(abs, numbers)) / 100
