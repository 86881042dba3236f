"""Holds the compiler to CPython on many random programs. PROGRAMS in the environment sets how many."""

import collections
import multiprocessing
import os
import sys
import tempfile

from benchmarks.racing import ROOT, fact

sys.path.append(str(ROOT / "tests"))
from programs import tried

OPTIMISED = 50  # one program in so many goes through LLVM's optimiser too


def outcome(seed):
    try:
        answered = tried(seed, quick=seed % OPTIMISED > 0)
    except Exception as error:
        print(f"seed {seed}: {error!r}".replace("\\n", "\n"), flush=True)
        return "differ"
    return "do not compile" if answered is None else "agree" if answered else "only fault"


def main():
    count = int(os.environ.get("PROGRAMS", 100_000))
    with tempfile.TemporaryDirectory() as cache:
        os.environ["ZERMELO_CACHE"] = cache
        with multiprocessing.Pool(len(os.sched_getaffinity(0)), maxtasksperchild=20) as pool:
            tally = collections.Counter(pool.imap_unordered(outcome, range(count), 100))
    fact(
        f"{count:,} programs", ", ".join(f"{many:,} {kind}" for kind, many in tally.most_common()), not tally["differ"]
    )
