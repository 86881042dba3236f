"""Two workers beside one, on points of about a second each."""

import json
import tempfile

from benchmarks.racing import ZERMELO, process, report


def main():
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
