import inspect
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction

import pytest
from learnable import Boss, Drift
from oracles import CASES, ROOT, float_saddle

import zermelo
from zermelo.cli.file_commands import STARTER
from zermelo.compiler.backend import machine
from zermelo.model.limits import listener

RACE = STARTER.format(name="Race")
SLOW = RACE.replace("import zermelo", "import time\nimport zermelo").replace(
    "    def start(self):\n", "    def start(self):\n        time.sleep(0.05)\n"
)


def values(sweep):
    return [point.value and point.value[0] for point in sweep.points]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def saved(folder):
    path = folder / "sweep.jsonl"
    return max(0, path.read_bytes().count(b"\n") - 1) if path.exists() else 0


@pytest.mark.parametrize("threads", [1, 2])
def test_every_combination_is_solved(write, threads):
    sweep = zermelo.sweep(
        zermelo.load(write("race.py", RACE)), vary={"most": [2, 3], "stones": "1..8"}, threads=threads
    )
    assert values(sweep) == [1 if stones % (most + 1) else -1 for most in (2, 3) for stones in range(1, 9)]
    assert sweep.points[1].parameters == {"most": 2, "stones": 2} and sweep.points[1].viable == ("2",)


def test_one_build_serves_every_point_of_one_shape(write, monkeypatch):
    builds, real = [], machine._compile
    monkeypatch.setattr(machine, "_compile", lambda text, effort: builds.append(effort) or real(text, effort))
    zermelo.sweep(zermelo.load(write("race.py", RACE.replace("-1 if", "-7 if"))), vary={"stones": "10..30"}, threads=1)
    assert builds.count(machine.Effort.RULES) == 1


def test_parameters_read_at_run_time_give_the_same_values(unoptimised):
    game = zermelo.load("connect-four")
    sweep = zermelo.sweep(game, vary={"width": [4, 5], "height": [3, 4]}, threads=1)
    assert values(sweep) == [
        zermelo.solve(type(game)(**point.parameters), value_only=True).value[0] for point in sweep.points
    ]


def test_a_cell_of_a_sheet_shows_where_the_equilibrium_changes(run, tmp_path):
    answer = run(
        "sweep", ROOT / "examples" / "duel.csv", "--vary", "重击:固守=-6..0:2", "--json", "--threads", 1, "--out", "out"
    ).json
    rest = [[-5, -7, 4, -1, 0], [-3, -8, -2, 5, 1], [-7, -3, 0, -4, 2]]
    known = [float_saddle([[2, cell, 1, 3, -2], *rest])[0] for cell in (-6, -4, -2, 0)]
    assert [float(Fraction(point["value"][0])) for point in answer["points"]] == pytest.approx(known)
    assert answer["points"][0]["viable"] != answer["points"][answer["changes"][0]]["viable"]
    assert {"sweep.csv", "sweep.json", "sweep.svg", "sweep.jsonl"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }


@pytest.mark.parametrize(
    "fault, words", [("1 // 0", "ZeroDivisionError"), ("__import__('os')._exit(1)", "worker died")]
)
@pytest.mark.thinned(2)
def test_a_point_that_fails_is_recorded_and_the_rest_go_on(write, fault, words):
    rules = RACE.replace("return Heap(self.stones, 0)", f"return {fault} if self.stones == 3 else Heap(self.stones, 0)")
    sweep = zermelo.sweep(zermelo.load(write("race.py", rules)), vary={"stones": "1..5"}, threads=2)
    assert values(sweep) == [1, 1, None, -1, 1] and words in sweep.points[2].error


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL", "a full disk"])
@pytest.mark.interpreted
def test_a_stopped_sweep_resumes_and_loses_no_point(run, write, tmp_path, stop):
    arguments = [
        "sweep",
        str(write("race.py", SLOW)),
        "--vary",
        "stones=1..12",
        "--out",
        str(tmp_path / "out"),
        "--threads",
        "1",
        "--json",
    ]
    full = (lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1200, 1200))) if stop == "a full disk" else None
    process = subprocess.Popen(
        [sys.executable, "-m", "zermelo", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=full
    )
    if not full:
        wait_for(lambda: saved(tmp_path / "out") >= 2)
        process.send_signal(getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1] and process.returncode == {"SIGINT": 130, "SIGKILL": -9}.get(
        stop, 2
    )
    kept = saved(tmp_path / "out")
    answer = run(*arguments).json
    assert 0 < kept < 12 and f"Resumed: {kept} of 12" in answer["notes"][0] and saved(tmp_path / "out") == 12
    assert [point["value"][0] for point in answer["points"]] == ["1", "1", "1", "-1"] * 3


def test_changed_rules_or_options_are_never_mixed_in(run, write, tmp_path):
    arguments = ["sweep", "race.py", "--vary", "stones=1..2", "--out", "out", "--threads", 1]
    write("race.py", RACE)
    assert run(*arguments).status == 0
    before = (tmp_path / "out" / "sweep.jsonl").read_bytes()
    assert "options changed (seconds, budget)" in run(*arguments, "--budget", 99).refusal
    write("race.py", RACE.replace("else 1", "else 2"))
    assert "rules changed" in run(*arguments).refusal
    write("race.py", "# A new comment.\n" + RACE)
    assert "Resumed: 2 of 2" in run(*arguments).out and (tmp_path / "out" / "sweep.jsonl").read_bytes() == before


def test_a_file_of_format_one_opens(run, tmp_path):
    shutil.copytree(ROOT / "tests" / "cases" / "sweep-format-1", tmp_path / "out")
    arguments = ["sweep", "rock-paper-scissors", "--vary", "rock:scissors=1..3", "--out", "out", "--json"]
    answer = run(*arguments).json
    assert "Resumed: 3 of 3" in answer["notes"][0] and [point["value"][0] for point in answer["points"]] == [
        "0",
        "1/12",
        "2/15",
    ]
    path = tmp_path / "out" / "sweep.jsonl"
    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    assert "newer zermelo" in run(*arguments).refusal


@pytest.mark.parametrize(
    "vary, words",
    [
        ("pits=1..1000 seeds=1..1000", "limit is 100,000"),
        ("pits=1..1e15", "limit"),
        ("pit=1..2", 'Did you mean "pits"'),
        ("pits=5..1", "empty"),
        ("pits", "name=value"),
        ("pits=a,b", "'a'"),
    ],
)
def test_a_bad_grid_is_refused(run, vary, words):
    assert words in run("sweep", "kalah", *(f"--vary={part}" for part in vary.split())).refusal


@pytest.mark.thorough
def test_a_cluster_that_loses_a_worker_gives_the_local_results(write, tmp_path):
    helper = write("helping.py", "def other(player):\n    return 1 - player\n")
    path = write("race.py", "from helping import other\n" + RACE.replace("1 - heap.mover", "other(heap.mover)"))
    game, vary = zermelo.load(path), {"stones": "1..60"}
    local = zermelo.sweep(game, vary=vary, threads=1)
    path.unlink(), helper.unlink()  # the workers cannot read the rules from our disk
    (tmp_path / "away").mkdir()
    card = tmp_path / "scheduler.json"

    def start(part, *flags):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{part}",
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            str(card),
            *flags,
        ]
        return subprocess.Popen(
            command,
            cwd=tmp_path / "away",
            stderr=subprocess.DEVNULL,
            env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(tmp_path)},
        )

    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)),
    ]
    try:
        import distributed

        wait_for(lambda: card.exists() and card.read_text().strip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        token = listener.set(lambda doing: " 10 of" in doing and processes[1].kill())
        remote = zermelo.sweep(game, vary=vary, scheduler=address)
        listener.reset(token)
        playtest = zermelo.playtest(
            game, player=[lambda game, view, moves: moves[0], "random"], games=40, scheduler=address
        )
        assert processes[1].wait(10) == -9
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert playtest == zermelo.playtest(game, player=[lambda game, view, moves: moves[0], "random"], games=40)
    assert [replace(point, seconds=0) for point in remote.points] == [
        replace(point, seconds=0) for point in local.points
    ]


STALE = (CASES / "faults" / "stale_sweep.py").read_text()


def test_a_change_to_a_method_of_the_rules_data_is_a_change_to_the_rules(run, write):
    arguments = ["sweep", "units.py", "--vary", "k=1..2", "--out", "out", "--threads", 1]
    write("units.py", STALE)
    assert run(*arguments).status == 0
    write("units.py", STALE.replace("attack + 1", "attack + 100"))
    assert "rules changed" in run(*arguments).refusal


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the journals hold a hash of Python 3.11's bytecode")
class TestSavedJournals:
    @pytest.fixture
    def resume(self, run, tmp_path):
        def call(journal, rules, vary):
            (tmp_path / "out").mkdir()
            shutil.copy(CASES / journal, tmp_path / "out" / "sweep.jsonl")
            return run("sweep", rules, "--vary", vary, "--out", "out", "--threads", 1, "--json")

        return call

    def test_a_change_that_format_one_did_not_record_is_found_by_solving_again(self, resume, write, tmp_path):
        edited = write("units.py", STALE.replace("attack + 1", "attack + 100"))
        assert "no longer give" in resume("sweep-format-1/stale_sweep.jsonl", edited, "k=1..4").refusal
        assert (tmp_path / "out" / "sweep.jsonl").read_text() == (
            CASES / "sweep-format-1/stale_sweep.jsonl"
        ).read_text()

    def test_points_that_format_one_cannot_vouch_for_resume_with_a_note(self, resume, write):
        notes = resume("sweep-format-1/stale_sweep.jsonl", write("units.py", STALE), "k=1..4").json["notes"]
        assert "2 were solved again and agree" in notes[1]

    @pytest.mark.parametrize("journal", ["sweep-format-1/race.jsonl", "sweep-format-2/race.jsonl"])
    def test_points_that_the_fingerprint_covers_resume_as_they_are(self, resume, journal):
        notes = resume(journal, CASES / "sweep-format-1" / "race.py", "stones=1..8").json["notes"]
        assert notes == ["Resumed: 4 of 8 points were saved already."]


@pytest.mark.interpreted
def test_rules_that_read_a_file_are_not_resumed_after_it_changes(run, write):
    rules = RACE.replace("return -1 if heap.mover == 0 else 1", "return prize()")
    write("race.py", rules + "\n\ndef prize():\n    with open('prize.txt') as file:\n        return int(file.read())\n")
    arguments = ["sweep", "race.py", "--vary", "stones=1..2", "--out", "out", "--threads", 1]
    write("prize.txt", "1")
    assert run(*arguments).status == 0 and "things outside themselves" in run(*arguments).out
    write("prize.txt", "2")
    assert "no longer give" in run(*arguments).refusal


@pytest.mark.parametrize("where", ["at the top", "in a method"])
@pytest.mark.thinned(2)
def test_workers_get_a_helper_that_holds_only_constants(write, where):
    write("stakes.py", "STAKE = 7\n")
    rules = RACE.replace("return -1 if heap.mover == 0 else 1", "return stakes.STAKE")
    rules = (
        "import stakes\n" + rules
        if where == "at the top"
        else rules.replace("return stakes.", "import stakes; return stakes.")
    )
    assert values(zermelo.sweep(zermelo.load(write("race.py", rules)), vary={"stones": "1..2"}, threads=2)) == [7, 7]


class TestTuning:
    BOSS = "import zermelo\n" + inspect.getsource(Boss)

    def test_a_target_ranks_by_nearness(self, run, write):
        arguments = ["sweep", write("boss.py", self.BOSS), "--vary", "health=1..10", "--threads", 1]
        assert "health=4" in run(*arguments, "--target", 0.7).out.splitlines()[0]
        assert "health=10" in run(*arguments).out.splitlines()[0]

    def test_a_player_measures_each_setting_by_playtest(self, write):
        game = zermelo.load(write("boss.py", self.BOSS))
        sweep = zermelo.sweep(game, vary={"health": [3, 9]}, player="random", games=2000, target=0.4, threads=1)
        assert all(
            point.status == "estimated" and point.interval[0] < odds < point.interval[1]
            for point, odds in zip(sweep.points, [0.4, 0.1])
        )

    def test_points_of_another_player_are_not_resumed(self, run, write):
        arguments = ["sweep", write("boss.py", self.BOSS), "--vary", "health=1..2", "--out", "out", "--threads", 1]
        assert run(*arguments, "--player", "random").status == 0
        assert "Resumed: 2 of 2" in run(*arguments, "--player", "random", "--target", 0.5).out
        assert "changed" in run(*arguments, "--player", "greedy").refusal

    @pytest.mark.interpreted
    def test_workers_play_as_this_process_does(self, write):
        game = zermelo.load(write("drift.py", "import zermelo\n" + inspect.getsource(Drift)))
        options = {"vary": {"rounds": [30, 40]}, "player": "best", "games": 50, "budget": 300}
        there, here = (zermelo.sweep(game, threads=threads, **options) for threads in (2, 1))
        assert [replace(one, seconds=0) for one in there.points] == [replace(one, seconds=0) for one in here.points]
        assert "At 2 of 2 points the game was not solved, so the learnt player stands in for best." in here.notes

    def test_a_worker_knows_the_source_of_the_rules(self, write):
        rules = self.BOSS.replace("return -1\n", "return -1 if self.health else 1 // 0\n")
        game = zermelo.load(write("boss.py", rules))
        faulty, hopeless = zermelo.sweep(game, vary={"health": [0, 11]}, player="random", games=9, threads=2).points
        assert "boss.py, line" in faulty.error and hopeless.interval[1] > 0.2

    def test_a_lone_player_has_no_draws_and_a_far_target_is_named(self, run, write):
        arguments = ["sweep", write("boss.py", self.BOSS), "--vary", "health=2..3", "--threads", 1, "--target"]
        report = run(*arguments, "-1/2").out
        assert "draws" not in report and "Every value is above the target" in report
        assert "Every value" not in run(*arguments, 0.85).out
        assert "too large" in run(*arguments, "1e999").refusal


def test_a_value_that_is_no_number_fails_only_its_own_point_of_a_chart(write):
    chart = zermelo.load(write("rates.csv", ",a,b,c\na,50%,40%,55%\nb,60%,50%,45%\nc,45%,55%,50%\n"))
    swept = zermelo.sweep(chart, vary={"a:b": [0.4, "x"]}, threads=1)
    assert [point.status for point in swept.points] == ["exact", "error"]
