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
                "turn_limit=9",
                "--vary",
                f"health={healths}",
                "--json",
                "--out",
                folder,
            )
            seconds, _, output = process(ZERMELO, *arguments, "--threads", threads)
        return seconds, [point["value"] for point in json.loads(output)["points"]]

    swept(1, "64")
    (one, alone), (two, together) = swept(1, "64..83"), swept(2, "64..83")
    assert alone == together
    report(f"{len(alone)} points on two workers", two, "one worker", one, 1.7)
