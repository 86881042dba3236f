"""What a release offered is still offered, and what it saved still opens."""

import json
import shutil
import sys
from dataclasses import asdict, replace
from fractions import Fraction

import pytest
from oracles import CASES
from release import surface

import zermelo

RELEASES = sorted((CASES / "releases").glob("*.json"))
FORMAT_1 = CASES / "sweep-format-1"
# `--all` gave the play of an arbitrary equilibrium as a `strategy`. The key is now null there, as without the flag.
CORRECTED = {"solve entry --all": {".strategy: list", ".strategy[]", ".strategy[]: dict"}}
HALF_FINISHED = {
    "race": (FORMAT_1 / "race.py", "stones=1..8"),
    "dice-duel": ("dice-duel", "health=2..5"),
    "card-duel": ("card-duel", "turn_limit=1..4"),
    "stale_sweep": (CASES / "faults" / "stale_sweep.py", "k=1..4"),
    "table": ("rock-paper-scissors", "rock:scissors=1..4"),
}


@pytest.mark.parametrize("part", surface.PARTS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
@pytest.mark.interpreted
def test_nothing_that_was_released_has_gone(release, part):
    released, today = json.loads(release.read_text())[part], surface.PARTS[part]()
    assert released and set(released) <= set(today)
    for name, offers in released.items():
        assert set(offers) - CORRECTED.get(name, set()) <= set(today[name]), name
        if part == "policy_keys":
            assert offers == today[name]


def test_a_new_argument_always_has_a_default():
    released, today = json.loads(RELEASES[0].read_text())["arguments"], surface.arguments()
    added = [one for name in released for one in today[name] if one not in released[name]]
    assert not [one for one in added if one.endswith("no default")]


@pytest.mark.parametrize("name", ["nim", "tian-ji", "kuhn-poker", "chicken"])
def test_results_are_frozen_records_that_compare_by_their_contents(name):
    solution = zermelo.solve(zermelo.load(name), threads=1)
    assert replace(solution, notes=("mine",)) != solution == replace(solution)
    assert all(type(payoff) is Fraction for payoff in solution.value)
    with pytest.raises(AttributeError):
        solution.value = None


def test_a_point_of_a_sweep_is_a_plain_record():
    (point,) = zermelo.sweep(zermelo.load("entry"), vary={"monopoly": [4]}, threads=1).points
    assert asdict(point)["parameters"] == {"monopoly": 4}


@pytest.mark.parametrize("name", HALF_FINISHED)
def test_a_half_finished_sweep_of_format_one_resumes(run, tmp_path, name):
    if name != "table" and sys.version_info[:2] != (3, 11):
        pytest.skip("a fingerprint of rules covers their bytecode, and this one was made by Python 3.11")
    (tmp_path / "out").mkdir()
    journal = shutil.copy(FORMAT_1 / f"{name}.jsonl", tmp_path / "out" / "sweep.jsonl")
    before = journal.read_text()
    saved = [json.loads(line) for line in before.splitlines()[1:]]
    game, vary = HALF_FINISHED[name]

    resumed = run("sweep", game, "--vary", vary, "--threads", 1, "--json", "--out", "out").json
    afresh = run("sweep", game, "--vary", vary, "--threads", 1, "--json").json

    assert f"Resumed: {len(saved)} of {2 * len(saved)} points were saved already." in resumed["notes"]
    assert [point["seconds"] for point in resumed["points"][: len(saved)]] == [point["seconds"] for point in saved]
    assert [point["value"] for point in resumed["points"]] == [point["value"] for point in afresh["points"]]
    assert journal.read_text().startswith(before) and journal.read_text().count("\n") == 1 + 2 * len(saved)
