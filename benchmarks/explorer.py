"""How soon a sheet's verdicts follow an edit, from the request to its answer."""

import statistics
import time

import numpy as np

import zermelo
from benchmarks.racing import fact
from zermelo.explore.server import application
from zermelo.explore.sheet_page import SheetPage
from zermelo.model.limits import Limits

PORT = 1  # nothing listens


def tables(size):
    dice = np.random.default_rng(size)
    upper = np.triu(dice.integers(-20, 21, (size, size)), 1)
    yield "a chart", zermelo.Table(upper - upper.T)
    yield "a chart with many ties", zermelo.Table(np.sign(upper - upper.T) * (abs(upper - upper.T) > 15))
    yield "zero-sum", zermelo.Table(dice.integers(-20, 21, (size, size)))
    yield "pairs", zermelo.Table(*dice.integers(0, 100, (2, size, size)))


def seconds_after_each_edit(table):
    client, edits = application(SheetPage(table, "sheet", Limits.of()), PORT).test_client(), []
    for option in range(21):
        began = time.perf_counter()
        answer = client.post("/api/sheet", json={"edits": edits}, base_url=f"http://127.0.0.1:{PORT}")
        assert answer.json["legend"] and not answer.json["faults"]
        yield time.perf_counter() - began
        edits.append(["ban", 0, option, "yes"] if option % 7 == 6 else ["buff", 0, option, "0.5"])


def main():
    for size in 30, 120:
        for name, table in tables(size):
            _, *times = seconds_after_each_edit(table)
            spread = f"a median of {1000 * statistics.median(times):.0f} ms, and at most {1000 * max(times):.0f}"
            fact(f"{name}, {size} options", spread, max(times) <= 0.2 if size == 30 else None)
