import json
from xml.etree import ElementTree

import pytest
from oracles import ROOT

import zermelo

DUEL = ROOT / "examples" / "duel.csv"
KNOWN = {
    "id": "duel", "branching": 6, "turnLimit": 20, "budget": 10_000_000, "fullLeaves": 3656158440062976, "plainMaxDepth": 8,
    "abMaxDepth": 16, "verdict": "sample", "subgamesAll": 125, "subgames2x2": 60, "playerSupport": 2, "enemySupport": 2,
    "livePermille": 500, "playerEntropy": 919, "enemyEntropy": 812, "uniformPlayer": 2000, "uniformEnemy": 2322,
    "retentionPermille": 459,
}  # fmt: skip
CONFIG = {
    "nodeBudget": 1e7,
    "playerActions": list("abcd"),
    "enemyStances": list("vwxyz"),
    "params": {"handSize": 5, "turnLimit": 20},
}


def test_the_textbooks_figures_and_files(run, tmp_path):
    answer = run(
        "cost", "--branching", 6, "--depth", 20, "--budget", "10_000_000", "--matrix", DUEL, "--json", "--out", "out"
    ).json
    assert (
        {key: answer[key] for key in KNOWN}
        == KNOWN
        == {key: json.loads((tmp_path / "out" / "cost.json").read_text())[key] for key in KNOWN}
    )
    lines = (tmp_path / "out" / "cost.csv").read_text().splitlines()
    assert (lines[0], lines[9], len(lines)) == ("depth,leaves,feasible,abLeaves,abFeasible", "9,10077696,0,7776,1", 21)
    words = set(ElementTree.parse(tmp_path / "out" / "cost.svg").getroot().itertext())
    assert {"重击", "budget 10,000,000"} <= words


def test_the_report_ends_with_the_three_rows(run):
    rows = run("cost", "--matrix", DUEL).out.splitlines()[-3:]
    assert [row.split()[-3:] for row in rows] == [["4", "2000", "1000"], ["2", "919", "500"], ["1", "0", "250"]]


def test_settings_come_from_json_or_toml(run, write):
    toml = "nodeBudget = 10_000_000\nhandSize = 5\nturnLimit = 20\nplayerActions = [1, 2, 3, 4]\nenemyStances = [1, 2, 3, 4, 5]"
    for path in (write("c.json", json.dumps(CONFIG)), write("c.toml", toml)):
        answer = run("cost", "--config", path, "--matrix", DUEL, "--json").json
        assert {key: answer[key] for key in KNOWN} == KNOWN
        assert run("cost", "--config", path, "--json").json["subgamesAll"] == 125


def test_either_half_works_alone():
    computation, variety = zermelo.cost(branching=2, depth=10, budget=32), zermelo.cost(zermelo.Table([[3, 1, 2]]))
    assert (computation.verdict, computation.plainMaxDepth, computation.playerSupport, computation.id) == (
        "exact",
        5,
        None,
        "cost",
    )
    assert (variety.verdict, variety.retentionPermille, variety.playerEntropy, variety.saddle) == (None, None, 0, True)


def test_rounding_does_not_hide_an_action_in_use():
    cost = zermelo.cost(zermelo.Table([[10**6, 0], [0, 1]]))
    assert cost.playerSupport == 2 and 0 < cost.playerEntropyBits < 1e-4


@pytest.mark.interpreted
def test_the_probes_cover_the_size_of_tic_tac_toe():
    cost = zermelo.cost(zermelo.load("tic-tac-toe"))
    assert cost.measured.treeInterval[0] < 549_946 < cost.measured.treeInterval[1] < 600_000
    assert [row.treeNodes for row in cost.depths[:3]] == [9, 72, 504] and all(row.searchNodes for row in cost.depths)
    assert (cost.verdict, cost.measured.solved) == ("exact", True)


@pytest.mark.parametrize("name", ["card-duel", "goofspiel", "leduc-poker", "pursuit"])
@pytest.mark.interpreted
def test_every_kind_of_rules_is_measured(name, unoptimised, monkeypatch):
    monkeypatch.setattr("zermelo.analysis.cost.measuring.PROBES", 100)
    cost = zermelo.cost(zermelo.load(name), budget=100 if name in ("pursuit", "goofspiel") else 1500)
    assert cost.verdict == "sample" and 1 < cost.depths[0].searchNodes < 1500


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--branching 0 --depth 3", "--branching is 0"),
        ("--branching 2 --depth 3 --budget -5", "--budget is -5"),
        ("--branching 2 --depth 1000000", "the limit is 1,000"),
        ("--depth 3", "go together"),
        ("", "nothing to cost"),
    ],
)
def test_bad_arguments_are_named(run, arguments, words):
    assert words in run("cost", *arguments.split()).refusal


def test_a_misspelt_or_missing_setting_is_named(run, write):
    text = json.dumps(CONFIG)
    assert (
        '"turnLimt" a misspelling'
        in run("cost", "--config", write("c.json", text.replace("turnLimit", "turnLimt"))).refusal
    )
    assert 'no "nodeBudget"' in run("cost", "--config", write("c.json", text.replace("nodeBudget", "other"))).refusal


@pytest.mark.parametrize(
    "name, limits, blamed, spared",
    [
        ("connect-four", {"seconds": 1, "budget": 10**12}, "ran out of time", "budget"),
        ("connect-four", {"budget": 1000}, "within the budget of 1,000", "ran out of"),
        ("pig", {"memory": "16M", "budget": 10**6}, "ran out of memory", "budget"),
    ],
)
@pytest.mark.interpreted
def test_the_verdict_blames_the_limit_that_was_reached(name, limits, blamed, spared, monkeypatch):
    monkeypatch.setattr("zermelo.analysis.cost.measuring.PROBES", 100)
    cost = zermelo.cost(zermelo.load(name), depth=2, branching=7, **limits)
    assert cost.verdict == "sample" and blamed in cost.rule and spared not in cost.rule
