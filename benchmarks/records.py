"""Whole games from their first position, on every core. This takes some minutes."""

import json

from benchmarks.racing import ZERMELO, fact, process

KALAH = "kalah --set pits=6 --set seeds=4"
KNOWN = {"connect-four": "1", KALAH: "8", f"{KALAH} --set empty_capture=true": "10"}


def main():
    for game, known in KNOWN.items():
        seconds, memory, output = process(
            ZERMELO, "solve", *game.split(), "--value-only", "--seconds", 0, "--memory", "8G", "--json"
        )
        answer = json.loads(output)
        fact(
            f"`{game}`",
            f"value {answer['value'][0]}, {answer['nodes']:,} nodes, {seconds:.0f} s, {memory} MiB",
            answer["value"][0] == known,
        )
