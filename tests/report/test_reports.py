import csv
import json
import os
import shutil
import subprocess
from html import unescape

import pytest

import zermelo
from zermelo.model.findings import MoveBan
from zermelo.report.balances import balance_blocks
from zermelo.report.blocks import Grid, as_text

NASTY = ["<b>bold</b>", "=1+1", "</svg><script>document.title='run'</script>", '@"A&B"']


@pytest.fixture
def page(run, tmp_path):
    with (tmp_path / "chart.csv").open("w", newline="") as file:
        cells = [[5, 6, 4, 7], [4, 5, 6, 7], [6, 4, 5, 7], [3, 3, 3, 5]]
        csv.writer(file).writerows([["", *NASTY], *([name, *row] for name, row in zip(NASTY, cells))])
    assert run("balance", "chart.csv", "--out", "out").status == 0
    return tmp_path / "out" / "balance.html"


def test_names_stay_text_in_csv_and_json(page):
    rows = list(csv.DictReader(page.with_suffix(".csv").open()))
    assert [row["name"] for row in rows[:4]] == [NASTY[0], "'=1+1", NASTY[2], "'" + NASTY[3]]
    assert [one["name"] for one in json.loads(page.with_suffix(".json").read_text())["players"][0]["actions"]] == NASTY


def test_the_page_works_offline_in_a_real_browser(page, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("no Chromium on PATH")
    probe = """<script>const count = (what) => document.querySelectorAll(what).length;
    document.body.innerText = "FACTS" + JSON.stringify({title: document.title, markup: count("b") + count("script") - 1,
      fetched: count("[src], link, [href]"), cells: count("svg [id^=QuadMesh] path"), width: document.querySelector("svg").clientWidth,
      names: [...document.querySelectorAll("td:first-child")].map((cell) => cell.textContent)}) + "FACTS";</script>"""
    page.write_text(page.read_text().replace("</body>", probe + "</body>"))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split()
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    dom = subprocess.run([browser, *flags, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    facts = json.loads(unescape(dom.split("FACTS")[1]))
    assert (facts["title"], facts["markup"], facts["fetched"]) == ("Balance of chart.csv", 0, 0)
    assert set(facts["names"]) == set(NASTY) and facts["cells"] == 16 and facts["width"] > 200


def test_wide_characters_line_up_and_escapes_do_nothing():
    assert as_text([Grid(["a", "b"], [["重击", "1"], ["\x1b[2J", "2"]])]).splitlines() == [
        "  a      b",
        "  重击   1",
        "  \ufffd[2J   2",
    ]


def test_every_result_has_a_short_repr_and_shows_in_a_notebook():
    table = zermelo.load("rock-paper-scissors")
    charted = [
        zermelo.solve(table),
        zermelo.balance(table),
        zermelo.cost(table, branching=3, depth=4),
        zermelo.sweep(table, vary={"1:2": [0, 1]}, threads=1),
    ]
    for result in (
        *charted,
        zermelo.solve(zermelo.load("kuhn-poker")),
        zermelo.classics.pirates(500, 100),
        zermelo.classics.bargain(0.5),
        zermelo.classics.stones([1, 2]),
    ):
        assert len(repr(result)) < 140 and "exact" in repr(result) and "<p" in result._repr_html_()
    assert all("<svg" in result._repr_html_() and "<table" in result._repr_html_() for result in charted)


def test_a_ban_whose_interval_holds_zero_is_counted_and_not_listed():
    bans = MoveBan(0, "dear", "estimated", 2.0, (1.0, 3.0)), MoveBan(0, "unclear", "estimated", 0.5, (-1.0, 2.0))
    blocks = list(
        balance_blocks(zermelo.Balance(status="estimated", method="", estimate=1.0, edge=1.0, move_bans=bans))
    )
    (table,) = (block for block in blocks if isinstance(block, Grid))
    assert [row[1] for row in table.rows] == ["dear"]
    assert "For 1 of the 2 bans, the games show no clear loss." in blocks
