"""Two workers beside one, on points of about a second each; and tiny points beside a plain loop."""

import json
import sys
import tempfile

from benchmarks.racing import ZERMELO, process, report

LOOP = """
import zermelo
rules = type(zermelo.load({file!r}))
for stones in range(1, 51):
    for most in range(1, 21):
        print(zermelo.solve(rules(stones=stones, most=most)).value[0])
"""


def tiny_points():
    with tempfile.TemporaryDirectory() as folder:
        process(ZERMELO, "new", file := f"{folder}/heap.py")
        grid = "--vary", "stones=1..50", "--vary", "most=1..20"
        ours, _, output = process(ZERMELO, "sweep", file, *grid, "--json", repeats=2)
        loop, _, values = process(sys.executable, "-c", LOOP.format(file=file), repeats=2)
    assert [point["value"][0] for point in json.loads(output)["points"]] == values.split()
    report("a sweep of 1,000 tiny points", ours, "a loop of solves", loop, 1 / 5)


def main():
    tiny_points()

    def swept(threads, healths):
        with tempfile.TemporaryDirectory() as folder:
            arguments = (
                "sweep",
                "card-duel",
                "--set",
                "turn_limit=8",
                "--vary",
                f"health={healths}",
                "--json",
                "--out",
                folder,
            )
            seconds, _, output = process(ZERMELO, *arguments, "--threads", threads)
        return seconds, [point["value"] for point in json.loads(output)["points"]]

    swept(1, "64")
    (one, alone), (two, together) = swept(1, "64..111"), swept(2, "64..111")
    assert alone == together
    report(f"{len(alone)} points of {one / len(alone):.1f} s, two workers", two, "one worker", one, 1.7)
