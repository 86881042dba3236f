"""Limits that hold inside the user's own code."""

import gc
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import highspy
import pytest

import zermelo
from zermelo.model import watchdog
from zermelo.model.enforcing import enforced
from zermelo.model.limits import Limits

FAULTS = Path(__file__).parent.parent / "cases" / "faults"
RULES = """import time
import zermelo

def trouble(place, heap=0):
    while place == {place!r} and heap == 0:
        {body}

trouble("import")

class Heap(zermelo.Game):
    size: int = 2
    def start(self):
        trouble("start")
        return self.size
    def turn(self, heap):
        return heap % 2
    def moves(self, heap):
        trouble("moves", heap)
        return [1] if heap else []
    def play(self, heap, move):
        trouble("play", heap - 1)
        return heap - move
    def score(self, heap):
        trouble("score")
        return 1
"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for name in ("_LEAST_FOR_A_RULE", "_LEAST_FOR_OTHER_CODE", "_LEAST_FOR_ALL"):
        monkeypatch.setattr(watchdog, name, 0.1)


@pytest.mark.parametrize(
    "name, words",
    [
        ("spins.py", r"line 2[01], in play: time ran out.*After the moves: \d"),
        ("spins_compiled.py", r"line 2[23], in play: time ran out.*After the moves:( 0){30}$"),
    ],
)
def test_a_loop_in_a_rule_is_stopped_and_placed(run, name, words):
    assert re.search(words, run("solve", FAULTS / name, "--seconds", 0.5, "--budget", 10**9).refusal)


@pytest.mark.parametrize(
    "place, command",
    [
        ("import", "solve"),
        ("start", "sweep --vary size=2,3"),
        ("moves", "balance"),
        ("play", "convert out.efg"),
        ("play", "cost"),
        ("score", "playtest --player random"),
    ],
)
def test_every_command_stops_a_loop_wherever_it_is(run, write, place, command):
    verb, *flags = command.split()
    outcome = run(verb, write("heap.py", RULES.format(place=place, body="time.time()")), *flags, "--seconds", 0.1)
    assert re.search(r"line [56], in trouble: time ran out", outcome.out + outcome.err)


def test_a_rule_that_catches_every_exception_is_stopped_too(run, write):
    body = "try: time.sleep(0.01)\n        except Exception: pass"
    assert (
        "time ran out"
        in run("solve", write("heap.py", RULES.format(place="play", body=body)), "--seconds", 0.1).refusal
    )


def test_a_rule_that_takes_all_the_memory_is_stopped(run, write):
    body = "place = type('Hoard', (str,), dict(kept=(place, b'x' * 1_000_000)))(place); time.sleep(0.001)"
    message = run("solve", write("heap.py", RULES.format(place="play", body=body)), "--memory", "16M").refusal
    assert "in trouble: the memory limit was reached" in message


def test_a_slow_rule_that_returns_in_time_is_left_alone(write):
    game = zermelo.load(write("heap.py", RULES.format(place="start", body="return time.sleep(0.15)")))
    assert zermelo.solve(game).value == (1, -1)


def test_the_first_ctrl_c_ends_a_loop_that_has_no_limit(write):
    rules = write(
        "heap.py",
        RULES.format(place="play", body="place = place if print('looping', flush=True) else 'play'; time.sleep(0.05)"),
    )
    command = [sys.executable, "-m", "zermelo", "solve", rules, "--seconds", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        complaint = child.communicate(timeout=60)[1]
    assert child.returncode == 130 and complaint.startswith("Stopped.") and "Traceback" not in complaint


@pytest.mark.parametrize("name, command", [("endless.py", "convert out.efg"), ("growing.py", "convert out.nfg")])
@pytest.mark.thinned(2)
def test_convert_keeps_to_the_memory_limit(run, name, command):
    verb, target = command.split()
    assert "memory limit was reached" in run(verb, FAULTS / name, target, "--memory", "16M", "--seconds", 0).refusal


def test_reading_counts_against_the_clock(run, write):
    sheet = write("long.csv", "\n".join(",".join(f"{i}.{j}" for j in range(700)) for i in range(700)))
    assert "could not be read within the limits. Time ran out" in run("solve", sheet, "--seconds", 0.1).refusal


def test_nothing_is_collected_while_other_threads_frames_are_read(monkeypatch):
    """Python 3.11 would let that thread go on, and then use a frame that has ended."""
    seen, looked = [], threading.Event()

    def look(top):
        seen.append(gc.isenabled())
        looked.set()

    monkeypatch.setattr(watchdog, "_users_call", look)
    with enforced(Limits.of()):
        assert looked.wait(60)
    time.sleep(0.05)
    assert not any(seen) and gc.isenabled()


def test_a_programs_own_use_of_highs_neither_breaks_ours_nor_is_broken():
    def own_solve():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 3)
        highs.addVariable(0, 1)
        return highs.run()

    assert own_solve() == highspy.HighsStatus.kOk
    assert zermelo.solve(zermelo.load("leduc-poker"), concept="nash").status == "exact"
    assert own_solve() == highspy.HighsStatus.kOk
