"""Whole games with the default limits, each as a command with a warm cache; and a saved one, reopened."""

import json
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

from benchmarks.racing import ROOT, ZERMELO, fact, finished, process

RULES = ROOT / "tests" / "cases" / "rules"
FOUR = ROOT / "benchmarks" / "plain_four.py"
MORRIS_SECONDS = 26
# The work, its rules and flags, the value, how near it must be, and the positions where their count is known.
WORKS = (
    ("six men's morris", [RULES / "six_mens_morris.py", "--whole"], "0", 0, 47_957_097),
    ("the same, with no flags", [RULES / "six_mens_morris.py"], "0", 0, None),
    ("Ur, 4 pieces", [RULES / "ur.py", "--set=pieces=4"], "0.516159234", 1e-9, None),
    ("Dots and Boxes, 3x3", [RULES / "dots_and_boxes.py", "--set=rows=3", "--set=cols=3"], "-3", 0, None),
    ("5,000 coins in a row", [RULES / "coins_in_a_row.py", "--set=n=5000"], "20329740074", 0, None),
    ("Yahtzee, 9 boxes", [RULES / "yahtzee.py", "--set=boxes=9"], "178.9713451446", 1e-6, None),
    ("the 2x2x2 cube", [ROOT / "examples" / "pocket_cube.py", "--whole"], "1", 0, 3_674_160),
)


def solved(*arguments):
    subprocess.run([ZERMELO, "solve", *arguments, "--budget=20000"], capture_output=True)  # fills the cache
    run = finished(ZERMELO, "solve", *arguments, "--json")
    return run, json.loads(run.output) if run.status == 0 else {"status": "refused"}


def is_right(answer, value, tolerance):
    ends = [answer["value"][0]] if answer["status"] == "exact" else answer.get("bounds") or [None]
    return all(end is not None and abs(Fraction(end) - Fraction(value)) <= tolerance for end in ends)


def figures(run):
    return f"{run.seconds:.1f} s, {run.memory:,} MiB"


def games():
    for work, arguments, value, tolerance, positions in WORKS:
        run, answer = solved(*arguments)
        is_met = is_right(answer, value, tolerance) and answer["positions"] == positions
        fact(work, f"{answer['status']}, {answer.get('nodes', 0):,} nodes, {figures(run)}", is_met)
        if work == WORKS[0][0]:
            fact(f"{work} within {MORRIS_SECONDS} s", f"{run.seconds:.1f} s", run.seconds <= MORRIS_SECONDS)


def growth():
    each = []
    for width, height, positions in ((5, 4, 3_945_711), (4, 6, 15_835_683), (6, 4, 94_910_577)):
        run, answer = solved(FOUR, f"--set=width={width}", f"--set=height={height}", "--whole")
        fact(
            f"Connect Four, {width}x{height}",
            f"{positions:,} positions, {figures(run)}",
            answer["positions"] == positions,
        )
        each.append((run.seconds / positions, run.memory / positions))
    seconds, memory = (large / small for small, large in zip(*each[-2:]))
    fact(
        "for each position, at 10^8 against 10^7",
        f"time x{seconds:.2f}, memory x{memory:.2f}",
        max(seconds, memory) < 1.5,
    )


def saving(path):
    run = finished(ZERMELO, "solve", FOUR, "--save", path, "--json")
    size = path.stat().st_size / json.loads(run.output)["positions"]
    fact("Connect Four, 6x4, solved and saved", f"{figures(run)}, {size:.2f} bytes a position", size <= 3)
    seconds, memory, _ = process(ZERMELO, "solve", FOUR, "--saved", path, "--moves", "2 3 2", "--each", repeats=5)
    small = process(ZERMELO, "solve", "tic-tac-toe", repeats=5)[0]
    figure = f"{seconds:.2f} s and {memory} MiB, against {small:.2f} s for tic-tac-toe"
    fact("a position from the file", figure, seconds <= 2 * small and memory <= 200)


def main():
    games()
    growth()
    with tempfile.TemporaryDirectory() as folder:
        saving(Path(folder) / "four.zermelo")
