"""Timing, and the line that each race prints."""

import functools
import multiprocessing
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PUBLIC = ROOT.parent / "shared" / "public"
ZERMELO = str(Path(sys.executable).with_name("zermelo"))


def timed(work, repeats=1):
    """The best time of a few, and the last answer."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - began)
    return min(times), answer


def timed_within(patience, work, *arguments):
    """The time and answer of work done in a child, or `patience` and None if it is still running by then."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(timed, (functools.partial(work, *arguments),)).get(patience)
        except multiprocessing.TimeoutError:
            return patience, None


def race(ours, theirs, repeats):
    """Each side's best time and its answer, from the same number of runs, made by turns."""
    runs = [(timed(ours), timed(theirs)) for _ in range(repeats)]
    return [min(side, key=lambda run: run[0]) for side in zip(*runs)]


class Run(NamedTuple):
    seconds: float
    memory: int  # the peak, in MiB
    output: str
    status: int


_MEASURING = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\0", time.perf_counter() - began, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


def finished(*command):
    """A child's peak memory starts at its parent's, so a small process stands between."""
    child = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURING, *map(str, command)], stdout=subprocess.PIPE, text=True
    )
    output, _, figures = child.stdout.rpartition("\0")
    seconds, memory, status = figures.split()
    return Run(float(seconds), int(memory) >> 10, output, int(status))


def process(*command, repeats=1):
    """A whole command's best time, its peak memory in MiB, and what it printed."""
    runs = [finished(*command) for _ in range(repeats)]
    assert not any(run.status for run in runs), command
    return min(runs)[:3]


def report(work, ours, peer, theirs, at_least):
    """`at_least` is the target for their time over ours."""
    ratio = theirs / ours
    print(
        f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {ratio:.3g} | {at_least:.3g} | "
        f"{verdict(ratio >= at_least)} |",
        flush=True,
    )


def fact(work, figure, met=None):
    print(f"- {work}: {figure}" + ("" if met is None else f" ({verdict(met)})"), flush=True)


def verdict(met):
    return "met" if met else "MISSED"


def connect_four(name, count=None):
    """Each position's moves, and its score for the player to move."""
    rows = (line.split(",") for line in (PUBLIC / "connect-four" / f"{name}.csv").read_text().splitlines()[:count])
    return [(moves.split(), int(score)) for moves, score in rows]
