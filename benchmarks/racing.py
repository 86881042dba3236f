"""Timing, and the line that each race prints."""

import functools
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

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


def process(*command, repeats=1):
    """A whole command's best time, its peak memory in MiB, and what it printed."""

    def run():
        child = subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, text=True)
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, command
        return usage.ru_maxrss >> 10, output

    seconds, (memory, output) = timed(run, repeats)
    return seconds, memory, output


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
