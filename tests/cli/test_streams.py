"""Closed and full streams, failed writes, and numbers or nesting that no float or stack can hold."""

import json
import os
import subprocess
import sys

import pytest

posix = pytest.mark.skipif(sys.platform != "linux", reason="it needs a shell and /dev/full")


def in_a_shell(line, folder):
    return subprocess.run(f"{sys.executable} -m zermelo {line}", shell=True, cwd=folder, capture_output=True, text=True)


@posix
@pytest.mark.parametrize(
    "line, words",
    [
        ("pirates 5 100 >/dev/full", "Standard output cannot be written: No space left"),
        ("--help >/dev/full", "Standard output cannot be written"),
        ("pirates 5 100 --json >&-", "Standard output is closed"),
        ("sweep nim --vary heaps=2,3 --threads 2 >&-", "Standard output is closed"),
        ("stones <&-", "Standard input is closed"),
        ("play nim <&-", "Standard input is closed"),
    ],
)
def test_a_stream_that_fails_gets_one_message(tmp_path, line, words):
    done = in_a_shell(line, tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and words in done.stderr


@posix
def test_a_useless_standard_error_changes_no_status(tmp_path):
    assert [in_a_shell(f"pirates {line}", tmp_path).returncode for line in ("5 9 2>&-", "0 9 2>/dev/full")] == [0, 2]


@posix
def test_the_files_are_written_though_nobody_reads_the_answer(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "zermelo", "solve", "chicken", "--out", tmp_path]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"") and (tmp_path / "solution.json").exists()


def test_the_answer_is_printed_though_a_file_cannot_be_written(run, tmp_path):
    (tmp_path / "out" / "strategy.csv").mkdir(parents=True)
    outcome = run("solve", "rock-paper-scissors", "--out", "out")
    assert outcome.status == 2 and "An even game" in outcome.out and "strategy.csv cannot be written" in outcome.err


@pytest.mark.parametrize(
    "table",
    [
        "5e8509,-1\n-1e8509,2e8509",
        "5e-8509,0\n0,2e-8509",
        "1e308,-1e308\n-1e308,1e-400",
        '"(5e8509, 1)","(0, 0)"\n"(0, 0)","(1, 3e-999)"',
    ],
)
@pytest.mark.parametrize(
    "command", ["solve --all --steps", "balance --slack 1", "cost", "sweep --vary 1:2=0,1e400 --threads 1"]
)
@pytest.mark.thinned(3)
@pytest.mark.interpreted
def test_payoffs_past_the_range_of_floats_are_reported(run, write, table, command):
    verb, *flags = command.split()
    outcome = run(verb, write("table.csv", table), *flags, "--out", "out")
    assert outcome.status == 0 or outcome.refusal
    assert not {"inf", "nan"} & set(outcome.out.replace("(", " ").replace(")", " ").replace("~", " ").split())


def test_a_huge_value_is_shown_by_its_first_digits(run, write):
    assert "wins ~2.5e+8509" in run("solve", write("table.csv", "5e8509,0\n0,5e8509")).out.replace("2.50000000", "2.5")


def test_deep_nesting_gets_a_message(run, write):
    deep = "[" * 100_000 + "]" * 100_000
    rules = "import zermelo.games.nim as nim\nclass Own(nim.Nim):\n    extra: object = 0\n"
    for command in (
        ("cost", "--config", write("deep.toml", f"a = {deep}")),
        ("cost", "--config", write("deep.json", deep)),
        ("solve", write("cells.json", "[" * 900 + "1" + "]" * 900)),
        ("solve", write("keys.json", "[" + '{"a": ' * 9000 + "1" + "}" * 9000 + "]")),
        ("solve", write("own.py", rules), "--set", "extra=" + "-" * 100_000 + "x"),
    ):
        assert len(run(*command).refusal) < 400


def test_control_characters_reach_no_file_but_json(run, write, tmp_path):
    names = ["be\x07ll", "es\x1b[2Jc", "lone\ud800"]
    sheet = write("chart.json", json.dumps({"row": [[5, 6, 4], [4, 5, 6], [6, 4, 5]], "actions": names}))
    assert run("balance", sheet, "--out", "out").status == 0
    for name in ("balance.csv", "balance.html"):
        text = (tmp_path / "out" / name).read_text(encoding="utf-8")
        assert "be\ufffdll" in text and "\x07" not in text and "\x1b" not in text
    saved = json.loads((tmp_path / "out" / "balance.json").read_text(encoding="utf-8"))
    assert [one["name"] for one in saved["players"][0]["actions"]] == names
